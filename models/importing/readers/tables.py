"""CSV, as exporters write it and as spreadsheets save it again."""

import csv
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from models.errors import BadInput
from models.importing.readers.fields import Record, optional_number
from models.importing.readers.limits import MAX_ROW_CHARS
from models.importing.readers.source import Source

T = TypeVar("T")

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 10
MAX_COLUMNS = 500  # Later ones are not looked at.
_MAX_HEADER_CHARS = 50_000
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+?\d+|\d+[.,]0+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Header:
    """Where a table's header is, and what parts its columns."""

    line: int  # How many lines that are not blank come before it.
    delimiter: str
    columns: frozenset[str]  # As `column_name` spells them.


def find_header(source: Source, needed: Set[str]) -> Header | None:
    """The header, if one of the first lines names these columns."""
    first_lines = source.head.split("\n")[:MAX_TITLE_LINES]
    for position, line in enumerate(filter(str.strip, first_lines)):
        for delimiter in DELIMITERS:
            columns = frozenset(_columns(line, delimiter)) - {""}
            if needed <= columns:
                return Header(position, delimiter, columns)
    return None


def read_rows(source: Source, header: Header, convert: Callable[[Record], T]) -> Iterator[T]:
    """Converts each row below the header. Any BadInput gains its line."""
    lines = source.numbered_lines()
    header_line = next(islice((line for _, line in lines if line.strip()), header.line, None), "")
    columns = _columns(header_line[:_MAX_HEADER_CHARS], header.delimiter)
    for number, row in numbered_rows(lines, header.delimiter):
        if not "".join(row).strip():
            continue
        try:
            if "".join(row[len(columns) :]).strip():
                raise BadInput("the row has more cells than the header")
            yield convert(dict(zip(columns, map(str.strip, row), strict=False)))
        except BadInput as error:
            raise BadInput(f"line {number:,}: {error}") from None


def numbered_rows(
    lines: Iterator[tuple[int, str]], delimiter: str, quote: str | None = '"'
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its first line. Raises BadInput."""
    start = size = 0

    def measured_lines() -> Iterator[str]:
        nonlocal start, size
        for number, line in lines:
            if not size:
                start = number
            size += len(line)
            if size > MAX_ROW_CHARS:
                raise BadInput(f"line {start:,}: the row is longer than {MAX_ROW_CHARS:,} characters")
            yield line

    try:
        for row in csv.reader(
            measured_lines(), delimiter=delimiter, quotechar=quote, strict=True, skipinitialspace=True
        ):
            yield start, row
            size = 0
    except csv.Error as error:
        raise BadInput(f"line {start:,}: not valid CSV ({error})") from None


def surviving_id(source: Source, row: Record, column: str) -> int | None:
    """The id in a column, unless a spreadsheet rounded it to the likes of 1.2E+18."""
    if _ROUNDED.fullmatch(row.get(column, "")):
        source.notes.add(
            "a spreadsheet rounded its ids, so opt-outs and deletions cannot find these messages"
        )
        return None
    return optional_number(row, column)


def column_name(written: str) -> str:
    """A column's name in lower case, and without spaces, quotes or the like."""
    return re.sub(r"[\s\"._-]", "", written).lower()


def _columns(line: str, delimiter: str) -> list[str]:
    return list(map(column_name, line.split(delimiter, MAX_COLUMNS)))
