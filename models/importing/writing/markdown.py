"""Finds the paragraphs of a Markdown document, parsing a stretch of lines at a time."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from models.importing.files.source import Source, take_sample
from models.importing.writing import layout, web_page
from models.importing.writing.markup import Paragraph
from models.patterns import lazy_re
from models.text.cleaning import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Parsed between two breaks. With less, more of the long lists and paragraphs are cut in two.
_STRETCH_LINES = 200
_STRETCH_CHARS = 8_000
_MAX_NESTED_LINKS = 3  # A picture in a link is two. The time for unmatched brackets grows with this.

_FRONT_MATTER = lazy_re(r"(---|\+\+\+)[ \t]*\n[\w-]+ ?[:=].*?\n(\1|\.\.\.)[ \t]*(\n|$)", re.DOTALL)
_TITLE = lazy_re(r"#{1,3} \S.*\n[ \t]*\n")
_MARK = lazy_re(r"^(#{1,6} |> |```|<!--|[-*] )|\]\(\S|\*\*\w", re.MULTILINE)
_CODE_LINE = lazy_re(r"^(import |from \S+ import |def |\w+ ?= ?\S|[a-z_]+: ?\S*$)|[{;]$", re.MULTILINE)
_INLINE_MARK = lazy_re(r"[*_`~<&\[\\]|  \n")

# What popular dialects add, and links whose addresses are defined far away. Each with what it stands for.
_EXTENSIONS = [
    (lazy_re(r"\[\^[^\]\s]{1,50}\]|!\[\[[^\]\n]{1,200}\]\]|^\[![A-Za-z]+\]|^\[[ xX]\] "), ""),
    (lazy_re(r"\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]\n]{1,200})\]\]"), r"\1"),
    (lazy_re(r"(?<![\w\]])(\[[^\[\]]{1,200}\])\[[^\[\]\n]{0,100}\]"), r"\1()"),
]
_TEMPLATE_TAG = lazy_re(r"\{[{%][^{}]{0,500}[%}]\}|^:::.*|\{[#.][\w-][^{}\n]{0,200}\}|\$\$[^$]+\$\$", re.M)
_TABLE_RULE = lazy_re(r"[\s>|:]*+-[\s|:-]*+")
_FOOTNOTE = lazy_re(r"\[\^[^\]\s]+\]:")


def recognises(source: Source) -> bool:
    """Whether a file is named as Markdown, or opens with a title and has paragraphs of prose.

    Chat has the same marks, so they are not enough by themselves.
    """
    head = source.head
    if source.has_suffix(".md", ".markdown", ".mdown", ".mkd"):
        if "\n\n" in head.strip():
            return True
        # Without paragraphs it may be one message a line, a few of which have marks.
        marked = sum(bool(_MARK.search(line) or _INLINE_MARK.search(line)) for line in head.splitlines(True))
        return marked > head.count("\n") // 4
    opening = _FRONT_MATTER.match(head) or _TITLE.match(head)
    if not opening:
        return False
    outside_fences = "".join(head[opening.end() :].split("```")[::2])
    lines = outside_fences.count("\n") + 1
    return (
        outside_fences.count("\n\n") >= lines // 15
        and len(_CODE_LINE.findall(outside_fences)) <= lines / 10
        and any(map(layout.ends_sentence, outside_fences.splitlines()))
    )


def paragraphs(source: Source) -> Iterator[Paragraph]:
    """Yields headings and paragraphs, those in lists and quotes too, without code, tables or comments."""
    inside = ""
    for token in _block_tokens(source):
        if token.type == "html_block":
            yield from web_page.paragraphs_in(source, [token.content], is_page=True)
        elif token.type == "code_block":  # Some writers indent their paragraphs.
            for part in filter(web_page.is_prose, map(str.strip, token.content.split("\n\n"))):
                yield from _inline_paragraphs(source, part, "p")
        elif token.type != "inline":
            inside = token.tag
        elif not _FOOTNOTE.match(token.content):
            yield from _inline_paragraphs(source, token.content, inside)


def _inline_paragraphs(source: Source, text: str, tag: str) -> Iterator[Paragraph]:
    if "{" in text or ":::" in text or "$$" in text:
        text = _TEMPLATE_TAG.sub("", text)
    if "\n" in text and _is_line_for_line(text):
        text = text.replace("\\\n", "\n").replace("\n", "  \n")
    if not _INLINE_MARK.search(text):  # Most paragraphs have none, and the parser is slow.
        yield Paragraph(" ".join(layout.join_lines([text]).split()), is_heading=tag != "p")
        return
    for extension, meaning in _EXTENSIONS:
        text = extension.sub(meaning, text)
    html = _parser("inline").renderInline(text).replace("<s>", "<del>").replace("</s>", "</del>")
    yield from web_page.paragraphs_in(source, [f"<{tag}>{html}"])


def _is_line_for_line(text: str) -> bool:
    """Whether a paragraph is verse or dialogue, whose writer relies on an editor that keeps line breaks."""
    starts = [line.lstrip(" *_[") for line in text.split("\n")[1:]]
    if not all(start[:1].isupper() for start in starts):
        return False
    return len(starts) > 1 or ":" in starts[0].partition(" ")[0]


def _block_tokens(source: Source) -> Iterator["Token"]:
    """Yields the document's blocks. A stretch's last block may go on, so the next stretch starts with it."""
    lines = _without_tables(_body_lines(source))
    held: list[str] = []
    while fresh := take_sample(lines, _STRETCH_LINES, _STRETCH_CHARS):
        source.take_break()
        stretch = [*held, *fresh]
        tokens = _parser("block").parse("".join(stretch))
        done, held = _without_unfinished(tokens, stretch)
        yield from done
    yield from _parser("block").parse("".join(held))


def _without_unfinished(tokens: list["Token"], stretch: list[str]) -> tuple[list["Token"], list[str]]:
    """Parts a stretch into the tokens that are sure, and the lines to parse again with what follows."""
    starts = [
        (index, token.map[0])
        for index, token in enumerate(tokens)
        if token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open"))
    ]
    if not starts:
        return [], []
    index, first_line = starts[-1]
    last = stretch[first_line:]
    if len(last) <= _STRETCH_LINES and sum(map(len, last)) <= _STRETCH_CHARS:
        return tokens[:index], last
    # The block is too long to hold. What opens it is enough to read the rest in the same way.
    block = tokens[index]
    if block.type == "fence" and block.content.count("\n") == len(last) - 1:
        return tokens, [block.markup[:_STRETCH_CHARS] + "\n"]
    if (
        block.type == "html_block"
        and block.content.lstrip().startswith("<!--")
        and "-->" not in block.content
    ):
        return tokens[:index], ["<!--\n"]
    return tokens, []


def _body_lines(source: Source) -> Iterator[str]:
    """Yields the lines after the front matter, none too long to parse at once."""
    lines = map(printable, source.lines())  # The parser would show a NUL as a damaged character.
    if front_matter := _FRONT_MATTER.match(source.head):
        next(filter(str.strip, lines))
        for _ in range(front_matter[0].rstrip().count("\n")):
            next(lines, None)
    without_pictures = (
        web_page.without_embedded_files(line) if "base64," in line else line for line in lines
    )
    return chain.from_iterable(layout.cut_long_lines([line], _STRETCH_CHARS) for line in without_pictures)


def _without_tables(lines: Iterator[str]) -> Iterator[str]:
    """Blanks the rows of tables. The parser would fill in every missing cell, at great cost."""
    in_table = False
    for line, following in pairwise(chain(lines, [""])):
        in_table = "|" in line and (in_table or ("|" in following and bool(_TABLE_RULE.fullmatch(following))))
        yield "\n" if in_table else line


@cache
def _parser(level: str) -> "MarkdownIt":
    """Returns the parser of what is within a paragraph ("inline"), or that of the blocks alone ("block")."""
    from markdown_it import MarkdownIt

    if level == "inline":
        return MarkdownIt("commonmark", {"maxNesting": _MAX_NESTED_LINKS}).enable("strikethrough")
    return MarkdownIt("commonmark").disable(["inline", "text_join"])
