"""CSV, as exporters write it and as spreadsheets save it again."""

import csv
import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from models.errors import BadInput
from models.readers.fields import Record, optional_number
from models.readers.source import Source

T = TypeVar("T")

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 10
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+?\d+|\d+[.,]0+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Header:
    columns: list[str]  # In lower case, letters only.
    delimiter: str


def find_header(source: Source, needed: Set[str]) -> Header | None:
    """The header, if one of the first lines names these columns."""
    for line in source.head.split("\n")[:_MAX_TITLE_LINES]:
        for delimiter in _DELIMITERS:
            if needed <= set(columns := _columns(line, delimiter)):
                return Header(columns, delimiter)
    return None


def read_rows(source: Source, header: Header, convert: Callable[[Record], T]) -> Iterator[T]:
    """Converts each row below the header. Any BadInput gains its line."""
    lines = source.lines()
    header_line = next(
        number for number, line in enumerate(lines, 1) if _columns(line, header.delimiter) == header.columns
    )
    rows = csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=True)
    start = header_line + 1
    try:
        for row in rows:
            if "".join(row).strip():
                if any(cell.strip() for cell in islice(row, len(header.columns), None)):
                    raise BadInput("the row has more cells than the header")
                yield convert(dict(zip(header.columns, map(str.strip, row), strict=False)))
            start = header_line + rows.line_num + 1
    except csv.Error as error:
        raise BadInput(f"line {start:,}: not valid CSV ({error})") from None
    except BadInput as error:
        raise BadInput(f"line {start:,}: {error}") from None


def surviving_id(source: Source, row: Record, column: str) -> int | None:
    """The id in a column, unless a spreadsheet rounded it to the likes of 1.2E+18."""
    if _ROUNDED.fullmatch(row.get(column, "")):
        source.notes.add(
            "a spreadsheet rounded its ids, so opt-outs and deletions cannot find these messages"
        )
        return None
    return optional_number(row, column)


def _columns(line: str, delimiter: str) -> list[str]:
    return [re.sub(r"[\s\"_-]", "", cell).lower() for cell in line.split(delimiter)]
