"""A web page."""

import re
from collections.abc import Iterator

from models.errors import BadInput
from models.importing.readers.source import Source
from models.importing.readers.writing import html_text
from models.importing.readers.writing.markup import check_tag_count
from models.importing.readers.writing.paragraphs import Paragraph

_PREAMBLE = r"(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+"
_PAGE = re.compile(rf"{_PREAMBLE}<(!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL)
_FRAGMENT = re.compile(
    rf"{_PREAMBLE}<(head|body|title|p|div|h[1-6]|article|section|main)[\s>].*?</\1>\s*+(<|$)",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"<[a-zA-Z!]")
# As prose, these would give their names and times as speech, and nobody's messages could be erased.
_CHAT_EXPORTS = {
    re.compile(r"""\.chatlog__|class=["']?chatlog(__|["'>])"""): "Discord",
    re.compile(r'class="page_body chat_page"'): "Telegram",
}


def recognises(source: Source) -> bool:
    """Whether a file opens as a web page does, or is named as one and has tags."""
    if source.has_suffix(".html", ".htm", ".xhtml"):
        return bool(_TAG.search(source.head))
    return bool(_PAGE.match(source.head) or _FRAGMENT.match(source.head))


def paragraphs(source: Source) -> Iterator[Paragraph]:
    """Yields a page's paragraphs. Raises BadInput if it is an exported chat, or is past a limit."""
    for markup, service in _CHAT_EXPORTS.items():
        if markup.search(source.head):
            raise BadInput(f"is a {service} chat saved as a web page; export the chat as JSON")
    check_tag_count(source, [source])
    yield from html_text.read_paragraphs(source, is_page=True)
