"""Reads CSV as exporters write it and as spreadsheets save it again: any delimiter, with titles above."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

from models.errors import BadInput
from models.importing.files.fields import Record, optional_number
from models.importing.files.options import MAX_ROW_CHARS
from models.importing.files.source import Source, once_per_file
from models.patterns import lazy_re

T = TypeVar("T")

MAX_TITLE_ROWS = 10
MAX_COLUMNS = 500  # Later ones are not looked at.
_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 100
# A cell that is rightly quoted, or else a quotation mark that opens a cell and is part of its text.
_QUOTE = lazy_re(r'(?:^|\t)(?:"[^"]*+(?:""[^"]*+)*+(?:"(?=\t|$)|\Z)|(")(?!\t|$))', re.MULTILINE)
_ROUNDED = lazy_re(r"\d([.,]\d+)?E\+?\d+|\d+[.,]0+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Table:
    """One way to read a file as CSV, and the rows that its start then gives."""

    delimiter: str
    quote: str | None  # Most tools that write tabs take a quotation mark for plain text.
    sample: list[list[str]]  # The first rows that are not blank.
    start: int = 0  # How many of those are titles above the table.
    has_header: bool = True

    @property
    def first_row(self) -> list[str]:
        """The row below the titles, which is the header if there is one."""
        return self.sample[self.start]

    @property
    def columns(self) -> set[str]:
        """The names in the header, as `column_name` spells them."""
        return set(map(column_name, self.first_row[:MAX_COLUMNS])) - {""}


@once_per_file
def possible_tables(source: Source) -> list[Table]:
    """Splits the start of a file into rows, once with each delimiter. The readers choose among these."""
    tables = []
    for delimiter in _DELIMITERS:
        quote = None if delimiter == "\t" and any(_QUOTE.findall(source.head)) else '"'
        rows = csv.reader(
            source.head.splitlines(True), delimiter=delimiter, quotechar=quote, skipinitialspace=True
        )
        sample: list[list[str]] = []
        with suppress(csv.Error):
            sample.extend(islice(filter(_has_content, rows), _SAMPLE_ROWS))
        if sample:
            tables.append(Table(delimiter, quote, sample))
    return tables


def table_with_columns(source: Source, needed: Set[str]) -> Table | None:
    """Returns the file's table if one of its first rows is a header with these columns."""
    for table in possible_tables(source):
        for start, row in enumerate(table.sample[:MAX_TITLE_ROWS]):
            if len(row) >= len(needed) and needed <= replace(table, start=start).columns:
                return replace(table, start=start, quote='"')  # The programs with known columns all quote.
    return None


def read_rows(
    source: Source, table: Table, convert: Callable[[Record], T], *, as_written: bool = False
) -> Iterator[T]:
    """Converts each row, which it gives as a record by column name. Any BadInput gains its line.

    The names are spelled by `column_name` and the cells are stripped, unless `as_written` is true.
    """
    lines = source.numbered_lines()
    # A title that was typed by hand need not be valid CSV.
    list(islice(_numbered_rows(lines, table, strict=False), table.start))
    rows = _numbered_rows(lines, table, strict=True)
    if not (first := next(rows, None)):
        return
    header = first[1] if table.has_header else [""] * len(first[1])
    names = _distinct_names(header) if as_written else list(map(column_name, header))
    for number, row in rows if table.has_header else chain([first], rows):
        if len(names) == 1:
            row = [table.delimiter.join(row)]  # Whoever types one column leaves its commas unquoted.
        try:
            if len(row) > len(names) and _has_content(row[len(names) :]):
                raise BadInput(f"the row has more cells than the {'header' if table.has_header else 'first'}")
            yield convert(dict(zip(names, row if as_written else map(str.strip, row), strict=False)))
        except BadInput as error:
            raise BadInput(f"line {number:,}: {error}") from None


def _distinct_names(header: list[str]) -> list[str]:
    """Returns the columns' names. One with no name, or with that of an earlier one, is called by number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, header), 1):
        names[cell if cell and cell not in names else f"column {number}"] = None
    return list(names)


def _has_content(cells: Sequence[str]) -> bool:
    return bool("".join(cells).strip())


def _numbered_rows(
    lines: Iterator[tuple[int, str]], table: Table, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yields each row that is not blank, with the number of its first line. Raises BadInput."""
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

    rows = csv.reader(
        measured_lines(),
        delimiter=table.delimiter,
        quotechar=table.quote,
        strict=strict,
        skipinitialspace=True,
    )
    try:
        for row in rows:
            if _has_content(row):
                yield start, row
            size = 0
    except csv.Error as error:
        raise BadInput(f"line {start:,}: not valid CSV ({error})") from None


def id_unless_rounded(source: Source, row: Record, column: str) -> int | None:
    """Returns the id in a column, unless a spreadsheet rounded it to the likes of 1.2E+18."""
    if _ROUNDED.fullmatch(row.get(column, "")):
        source.notes.add(
            "a spreadsheet rounded its ids, so opt-outs and deletions cannot find these messages"
        )
        return None
    return optional_number(row, column)


def column_name(written: str) -> str:
    """Returns a column's name in lower case, and without spaces, quotes or the like."""
    return re.sub(r"[\s\"._-]", "", written).lower()
