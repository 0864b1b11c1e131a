"""Leaves out what Project Gutenberg wraps around a book, and what Aozora Bunko adds to a Japanese one."""

import re
from collections.abc import Iterator
from itertools import chain

from models.importing.files.source import Source, take_sample
from models.importing.writing import layout
from models.patterns import lazy_re

_MAX_HEADER_LINES = 1_000
_MAX_HEADER_CHARS = 200_000
_START = lazy_re(r"\s*+\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG", re.IGNORECASE)
_END_OF_SMALL_PRINT = lazy_re(r"\s*+\**END[* ]?THE SMALL PRINT", re.IGNORECASE)  # Ends an old header.
_END = lazy_re(r"\s*+(\*{3} ?)?End of (the |this )?Project Gutenberg", re.IGNORECASE)
_CREDIT = lazy_re(
    r"\s*+(Produced|Transcribed|(This )?(?i:e-?text|e-?book) (was )?(prepared|produced|created)) (by|from)\s"
)

# A reading is in kana, while Chinese has the same brackets around titles.
_READING = r"(?<=[^\W\u3040-\u309f]|[］〕])《[\u3040-\u30ff／″＼ ]{1,50}》"
_AOZORA_MARK = lazy_re(rf"※?［＃[^［］]{{0,300}}］|{_READING}")
_AOZORA_TEXT = lazy_re(r"※?［＃[^［］]{0,300}］|《[^《》]{0,50}》|｜")
_AOZORA_RULE = lazy_re(r"-{20,}\s*$")


def has_header(lines: Iterator[str]) -> bool:
    """Whether a text opens with Project Gutenberg's header."""
    return _header_length(take_sample(lines, _MAX_HEADER_LINES, _MAX_HEADER_CHARS)) is not None


def is_mark(line: str) -> bool:
    """Whether a line says that the book starts or ends here."""
    return any(mark.match(line) for mark in (_START, _END_OF_SMALL_PRINT, _END))


def book_lines(lines: Iterator[str]) -> Iterator[str]:
    """Yields the lines between each start and end mark. Text without the marks passes whole."""
    start = take_sample(lines, _MAX_HEADER_LINES, _MAX_HEADER_CHARS)
    lines = chain(start[_header_length(start) :], lines)
    in_book = True
    for line in lines:
        if _START.match(line) or _END_OF_SMALL_PRINT.match(line):
            while line.strip() and not line.rstrip().endswith("*"):  # A long title wraps the mark.
                line = next(lines, "")
            yield from _opening(lines)
            in_book = True
        elif _END.match(line):
            in_book = False
        elif in_book:
            yield line


def is_from_aozora(source: Source) -> bool:
    """Whether a text has Aozora Bunko's notes, or gives readings as it does, and not just once."""
    marks = _AOZORA_MARK.findall(source.head)
    return len(marks) > source.head.count("\n") / 20 and (len(marks) > 1 or "［＃" in "".join(marks))


def text_lines(source: Source) -> Iterator[str]:
    """Yields the lines of a text file, without what either library added."""
    return _without_aozora_notes(source) if is_from_aozora(source) else book_lines(source.lines())


def _without_aozora_notes(source: Source) -> Iterator[str]:
    """Leaves out the readings, notes and headings, the key to those marks, and the colophon."""
    rules_of_key = 2 if "【テキスト中に現れる記号について】" in source.head else 0
    for line in source.lines():
        if line.startswith("底本："):
            return
        if rules_of_key:
            rules_of_key -= bool(_AOZORA_RULE.match(line))
        elif "見出し］" not in line:
            yield _AOZORA_TEXT.sub("", line)


def _header_length(start: list[str]) -> int | None:
    """Returns how many lines come before the mark that ends the header, or None if there is no header."""
    for number, line in enumerate(start):
        if _START.match(line) or _END_OF_SMALL_PRINT.match(line):
            return number
        if _END.match(line):  # Some books have the small print after them.
            break
    return None


def _opening(lines: Iterator[str]) -> Iterator[str]:
    """Yields the first line after the start mark, or skips the transcribers' credit if that begins there."""
    line = next(filter(str.strip, lines), "")
    if _CREDIT.match(line):
        while line.strip():
            line = next(lines, "")
    elif not _END.match(line):
        yield line


def opening_lines(source: Source) -> list[str]:
    """Returns a text's first lines, after any Project Gutenberg header, to judge its kind by."""
    if "gutenberg" not in source.head.lower() and not is_from_aozora(source):
        return source.head.split("\n")[: layout.SAMPLE_LINES]
    lines = layout.cut_long_lines(text_lines(source))
    return take_sample(lines, layout.SAMPLE_LINES, layout.SAMPLE_CHARS)
