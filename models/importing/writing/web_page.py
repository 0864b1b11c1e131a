"""Finds the paragraphs of a web page or other HTML, without menus, notes, code and the like."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from html.entities import html5
from html.parser import HTMLParser

from models.errors import BadInput
from models.importing.files.source import Source, visible_size
from models.importing.writing import gutenberg, layout
from models.importing.writing.markup import (
    DECLARES_ENTITIES,
    MAX_DEPTH,
    MAX_TAG_SIZE,
    PIECE_SIZE,
    Paragraph,
    ParagraphText,
    check_tag_count,
)
from models.patterns import lazy_re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREAMBLE = r"(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+"
_PAGE = lazy_re(rf"{_PREAMBLE}<(!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL)
_FRAGMENT = lazy_re(
    rf"{_PREAMBLE}<(head|body|title|p|div|h[1-6]|article|section|main)[\s>].*?</\1>\s*+(<|$)",
    re.IGNORECASE | re.DOTALL,
)
_TAG = lazy_re(r"<[a-zA-Z!]")
# As prose, these would give their names and times as speech, and nobody's messages could be erased.
_CHAT_EXPORTS = {
    lazy_re(r"""\.chatlog__|class=["']?chatlog(__|["'>])"""): "Discord",
    lazy_re(r'class="page_body chat_page"'): "Telegram",
}

_HEADINGS = _names("h1 h2 h3 h4 h5 h6 hgroup summary dt")
_TEXT_BLOCKS = _names("p li dd blockquote")
_OTHER_BLOCKS = _names("""
    html body main article section header div center form fieldset details figure
    ul ol dl table tr td pre""")
_BLOCKS = _HEADINGS | _TEXT_BLOCKS | _OTHER_BLOCKS
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_NO_END_TAG_NEEDED = {
    "li": ("li",),
    "dd": ("dd", "dt"),
    "dt": ("dd", "dt"),
    "td": ("td", "th"),
    "th": ("td", "th"),
    "tr": ("td", "th", "tr"),
    "rt": ("rt", "rp"),
    "rp": ("rt", "rp"),
}
_LEFT_OUT = _names("""
    title script style noscript template xml svg math iframe object audio video canvas nav menu aside footer
    address dialog button label select textarea th caption figcaption rt rp del""")
# Values of `class`, `id`, `role` and `epub:type`. A role's "doc-" is taken off.
_NOTE_KINDS = _names("""
    noteref fnanchor footnote footnote-ref footnote-reference pagebreak pagenum linenum headerlink
    mw-editsection sr-only screen-reader-text z3998:stage-direction""")
# These count only on a block, since a word within a sentence may have such a class as well.
_LEFT_OUT_KINDS = _NOTE_KINDS | _names("""
    navigation nav navbar navbox navheader navfooter menu sidebar sphinxsidebar banner footer contentinfo
    complementary search breadcrumb breadcrumbs cookie-banner cookie-notice toc landmarks page-list infobox
    footnotes endnote endnotes rearnotes reference-list references bibliography titlepage halftitlepage
    copyright-page copyright legalnotice imprint colophon pg-boilerplate
    code sourcecode programlisting screen""")
_KIND_ATTRIBUTES = _names("class id role epub:type")
_NEVER_LEFT_OUT = _names("html main article")

_HIDDEN = lazy_re(r"display\s*:\s*none|mso-list\s*:\s*ignore", re.IGNORECASE)
_EMBEDDED_FILE = lazy_re(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200,}")
_ENTITY_DECLARATION = lazy_re(r"(?:^|<!)ENTITY\s+(\S+)")
_NOTE_MARK = lazy_re(r"\[?(\d{1,4}|[*†‡]+)\]?")
_GAP_BEFORE_STOP = lazy_re(r" (?<![.,] )(?=[,.](?: (?!\.)|$))")  # Where the mark of a note stood.
_CODE = lazy_re(r"[{}=<>$\\|#]|\w\(|;$")
_LOOSE_TEXT_CHARS = 80  # Shorter unfinished text outside paragraphs is a label. Less keeps more labels.
_MOST_LINKED_SHARE = 0.5  # Of an unfinished paragraph. More keeps more menus, and more linked fragments.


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
    yield from read_paragraphs(source, is_page=True)


@dataclass(frozen=True, slots=True)
class _Element:
    """An open element, and what it and those around it mean for the text within."""

    tag: str = ""
    block: str = ""  # The innermost.
    is_left_out: bool = False
    is_link: bool = False
    is_raised: bool = False
    in_heading: bool = False
    in_table: bool = False
    in_pre: bool = False


def read_paragraphs(source: Source, *, is_page: bool) -> Iterator[Paragraph]:
    """Yields the paragraphs of an HTML file. A web page, unlike a chapter, has labels to leave out."""
    with source.open_text() as text:
        yield from paragraphs_in(source, iter(partial(text.read, PIECE_SIZE), ""), is_page=is_page)


def paragraphs_in(source: Source, pieces: Iterable[str], *, is_page: bool = False) -> Iterator[Paragraph]:
    """Yields the paragraphs of HTML that comes in pieces. Raises BadInput if it is past a limit."""
    parser = _Parser(source.limits.line_chars, is_page)
    for piece in pieces:
        source.take_break()
        yield from parser.read(without_embedded_files(piece))
    yield from parser.read("<hr>")  # Not `close`, whose time grows with the square of an unfinished tag.
    source.text_chars = max(source.text_chars, parser.text_chars)


def without_embedded_files(text: str) -> str:
    """Takes out pictures and fonts in base64, which can run to megabytes."""
    return _EMBEDDED_FILE.sub("", text)


class _Parser(HTMLParser):
    """Gathers the paragraphs of HTML that is fed to it in pieces."""

    def __init__(self, most_chars: int, is_page: bool) -> None:
        super().__init__()
        self._most_chars = most_chars
        self._is_page = is_page
        self._open = [_Element()]
        self._text = ParagraphText(most_chars)
        self._linked_chars = 0
        self._found: list[Paragraph] = []
        self.text_chars = 0

    def read(self, piece: str) -> list[Paragraph]:
        """Returns the paragraphs that end in this piece."""
        try:
            self.feed(piece)
        except AssertionError:  # The parser's way to reject a declaration.
            raise BadInput(f"line {self.getpos()[0]:,}: damaged HTML") from None
        is_tag = self._open[-1].tag not in ("script", "style") and not self.rawdata.startswith("<!--")
        most = MAX_TAG_SIZE if is_tag else self._most_chars
        if len(self.rawdata) > most:
            kind = "tag" if is_tag else "script or comment"
            raise BadInput(f"line {self.getpos()[0]:,}: a {kind} longer than {most:,} characters")
        found, self._found = self._found, []
        return found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS or tag == "hr":
            self._end_paragraph()
            if self._open[-1].block == "p":
                self.handle_endtag("p")
        while self._open[-1].tag in _NO_END_TAG_NEEDED.get(tag, ()):
            self._open.pop()
        if tag == "br" and not self._open[-1].is_left_out:
            self._text.add("\n")
        if tag not in _VOID:
            if len(self._open) > MAX_DEPTH:  # Old pages leave thousands of elements open.
                del self._open[1 : MAX_DEPTH // 2]
            self._open.append(_child_element(self._open[-1], tag, attrs))

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag == tag:
                del self._open[depth:]
                break

    def handle_data(self, data: str) -> None:
        element = self._open[-1]
        self.text_chars += 0 if element.tag in ("script", "style") else visible_size(data)
        is_note_mark = (
            element.is_link and element.is_raised and _NOTE_MARK.fullmatch(data.strip("[] \n") or "*")
        )
        if element.is_left_out or is_note_mark:
            return
        if element.is_link:
            self._linked_chars += len(data.strip())
        self._text.add(data if element.in_pre else layout.join_lines([data]))

    def handle_decl(self, decl: str) -> None:
        # Some books declare HTML's own entities again. Any other would be learned by its name.
        if any(f"{name};" not in html5 for name in _ENTITY_DECLARATION.findall(decl)):
            raise BadInput(DECLARES_ENTITIES)

    handle_comment = handle_decl  # type: ignore[assignment]  # Each declaration after the first comes as one.

    def _end_paragraph(self) -> None:
        if not self._text.size:
            return
        text, element = self._text.take(), self._open[-1]
        linked_chars, self._linked_chars = self._linked_chars, 0
        if element.in_pre:
            parts = (layout.join_lines(part.split("\n")).strip() for part in text.split("\n\n"))
            self._found += [Paragraph(part) for part in parts if is_prose(part) or gutenberg.is_mark(part)]
        elif text and element.in_heading:
            self._found.append(Paragraph(text.replace("\n", " "), is_heading=True))
        elif text and self._is_running_text(text, element, linked_chars):
            self._found.append(Paragraph(_GAP_BEFORE_STOP.sub("", text)))

    def _is_running_text(self, text: str, element: _Element, linked_chars: int) -> bool:
        if layout.ends_sentence(text):
            return linked_chars < len(text) - 1
        if linked_chars > _MOST_LINKED_SHARE * len(text):
            return False
        is_loose = element.in_table or (self._is_page and element.block not in _TEXT_BLOCKS)
        return not is_loose or len(text) >= _LOOSE_TEXT_CHARS or gutenberg.is_mark(text)


def _child_element(outer: _Element, tag: str, attrs: list[tuple[str, str | None]]) -> _Element:
    """Returns the element that a start tag opens inside another."""
    if (
        outer.is_left_out
        or tag in _LEFT_OUT
        or (tag == "code" and outer.in_pre)
        or _is_hidden_or_not_text(tag, attrs)
    ):
        return replace(outer, tag=tag, block=tag if tag in _BLOCKS else outer.block, is_left_out=True)
    names_speaker = tag == "td" and ("epub:type", "z3998:persona") in attrs  # A play set as a table.
    return _Element(
        tag,
        block=tag if tag in _BLOCKS else outer.block,
        is_link=any(name == "href" for name, _ in attrs) if tag == "a" else outer.is_link,
        is_raised=outer.is_raised or tag == "sup",
        in_heading=tag in _HEADINGS or names_speaker or (outer.in_heading and tag not in _BLOCKS),
        in_table=outer.in_table or tag == "td",
        in_pre=outer.in_pre or tag == "pre",
    )


def _is_hidden_or_not_text(tag: str, attrs: list[tuple[str, str | None]]) -> bool:
    """Whether an element's attributes hide it, or say that it is a menu, a note or the like."""
    if tag in _NEVER_LEFT_OUT:
        return False
    for name, value in attrs:
        # A page's own classes and styles describe its layout, or hide it until it has loaded.
        if tag == "body" and name != "epub:type":
            continue
        if name == "hidden" or (name == "style" and _HIDDEN.search(value or "")):
            return True
        if name in _KIND_ATTRIBUTES and value:
            kinds = value.lower().replace("doc-", "").split()
            if not (_LEFT_OUT_KINDS if tag in _BLOCKS else _NOTE_KINDS).isdisjoint(kinds):
                return True
    return False


def is_prose(text: str) -> bool:
    """Whether preformatted text is a paragraph, and not code or a table."""
    return layout.ends_sentence(text) and " " in text and not _CODE.search(text)
