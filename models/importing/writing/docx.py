"""A Word document: a zip whose text is in one XML file. Its notes, comments and headers are in others."""

import re
from collections.abc import Iterator

from models.importing.files.bundle import Bundle, reading_member
from models.importing.files.source import Source, visible_size
from models.importing.writing import layout
from models.importing.writing.markup import Paragraph, ParagraphText, check_tag_count, xml_events
from models.patterns import lazy_re

_BODY = lazy_re(r"word/document\d?\.xml")  # Word for the web adds the digit.
_STYLES = "word/styles.xml"
_MAX_STYLES = 10_000  # Remembered by name. Word allows about 4,000.
# Tracked deletions, former formatting, text boxes, formulas and readings above Japanese words.
_LEFT_OUT = frozenset({"del", "moveFrom", "pPrChange", "rPrChange", "txbxContent", "Fallback", "oMath", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = lazy_re(r"heading ?\d|(sub)?title$|author$|date$", re.IGNORECASE)
_LEFT_OUT_STYLE = lazy_re(
    r"toc|index ?\d|table ?of|(image |table )?caption|source ?code|html ?pre|biblio", re.I
)


def recognises(source: Source) -> bool:
    """Whether a zip file is a Word document."""
    return any(map(_BODY.fullmatch, Bundle(source).names()))


def paragraphs(source: Source) -> Iterator[Paragraph]:
    """Yields the paragraphs, with tracked changes accepted. Raises BadInput if it is damaged or too large."""
    path = min(filter(_BODY.fullmatch, Bundle(source).names()))
    with Bundle(source).open({path, _STYLES}.__contains__) as members:
        check_tag_count(source, members.values())
        style_names = _style_names(members[_STYLES]) if _STYLES in members else {}
        source.text_chars = 0
        with reading_member(members[path]):
            for text, style_id, in_table in _styled_paragraphs(members[path]):
                source.text_chars += visible_size(text)
                style = style_names.get(style_id, style_id)
                if text and not _LEFT_OUT_STYLE.match(style) and (layout.ends_sentence(text) or not in_table):
                    yield Paragraph(text, is_heading=bool(_HEADING_STYLE.match(style)))


def _style_names(styles: Source) -> dict[str, str]:
    """Returns the name of each style by its id. Word translates the ids, and keeps the names in English."""
    names: dict[str, str] = {}
    style_id = ""
    with reading_member(styles):
        for name, attributes in xml_events(styles):
            if isinstance(attributes, dict) and len(names) < _MAX_STYLES:
                if name == "style":
                    style_id = attributes.get("styleId", "")[:100]
                elif name == "name":
                    names[style_id] = attributes.get("val", "")[:100]
    return names


def _styled_paragraphs(body: Source) -> Iterator[tuple[str, str, bool]]:
    """Yields each paragraph's text, the id of its style, and whether it is in a table."""
    text = ParagraphText(body.limits.line_chars)
    style_id, in_text, is_hidden = "", False, False
    left_out_depth = table_depth = 0
    for name, content in xml_events(body):
        if isinstance(content, str):
            if in_text and not is_hidden:
                text.add(content.replace("\n", " "))
        elif name in _LEFT_OUT:
            left_out_depth += -1 if content is None else 1
        elif left_out_depth:
            continue
        elif name == "t":
            in_text = content is not None
        elif name == "tbl":
            table_depth += -1 if content is None else 1
        elif name == "r":
            is_hidden = False
        elif content is None:
            if name == "p":
                yield text.take(), style_id, table_depth > 0
                style_id = ""
        elif name == "pStyle":
            style_id = content.get("val", "")
        elif name == "vanish":
            is_hidden = content.get("val") not in ("0", "false", "off")
        elif name in _CHARACTERS:
            text.add(_CHARACTERS[name])
