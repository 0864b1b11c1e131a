"""Leaves out what Project Gutenberg wraps around a book."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

_MAX_HEADER_LINES = 1_000
_START = re.compile(r"\s*\*{3} ?START OF (THE|THIS) PROJECT GUTENBERG", re.IGNORECASE)
_END = re.compile(r"\s*(\*{3} ?)?End of (the |this )?Project Gutenberg", re.IGNORECASE)
_CREDIT = re.compile(r"\s*(Produced|E-?text prepared|Transcribed) (by|from) ")


def has_header(lines: Iterable[str]) -> bool:
    return any(map(_START.match, islice(lines, _MAX_HEADER_LINES)))


def book_lines(lines: Iterator[str]) -> Iterator[str]:
    """The lines between each start and end mark. Text without the marks passes whole."""
    first_lines = list(islice(lines, _MAX_HEADER_LINES))
    in_book = not has_header(first_lines)
    lines = chain(first_lines, lines)
    for line in lines:
        if _START.match(line):
            while line.strip() and not line.rstrip().endswith("***"):  # A long title wraps the mark.
                line = next(lines, "")
            yield from _opening(lines)
            in_book = True
        elif _END.match(line):
            in_book = False
        elif in_book:
            yield line


def _opening(lines: Iterator[str]) -> Iterator[str]:
    """The first line after the start mark, unless it begins the transcribers' credit."""
    line = next(filter(str.strip, lines), "")
    if _CREDIT.match(line):
        while line.strip():
            line = next(lines, "")
    elif not _END.match(line):
        yield line
