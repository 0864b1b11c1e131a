"""Reads any CSV or TSV file with a column of text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from models.importing.chats.records import TEXT_NAMES, is_sentence, read_records
from models.importing.files.csv_tables import (
    MAX_COLUMNS,
    MAX_TITLE_ROWS,
    Table,
    column_name,
    possible_tables,
    read_rows,
)
from models.importing.files.source import Source, once_per_file
from models.message import Message
from models.patterns import lazy_re

_MAX_NAME_CHARS = 60
# Lower numbers would take more damaged tables for tables, and some chat too.
_EVEN_SHARE = 0.9
_FEWEST_ROWS = 3
_BARE_HEADER = lazy_re(r'"?[^\W\d][\w.-]*+"?(?:[,;|]"?[^\W\d][\w.-]*+"?)++\n')
_DATA = lazy_re(r"[\d\s.,:/+TZ-]*\d[\d\s.,:/+TZ-]*")


class _Fit(NamedTuple):
    """How well a file reads as one of its possible tables."""

    table: Table
    names_text: bool  # The header has a name that is known for text.
    evenness: float  # The share of the later rows that are as wide as the first.
    width: int


def is_table(source: Source) -> bool:
    """Whether a file is named as a table is, or has a header for text above rows of one width."""
    fit = _best_fit(source)
    if fit is None or source.head.startswith("[Script Info]"):  # ASS subtitles hold a table.
        return False
    if source.has_suffix(".csv", ".tsv"):
        return fit.names_text or fit.width > 1
    return fit.names_text and fit.width > 1 and fit.evenness > _EVEN_SHARE


def resembles_table(source: Source) -> bool:
    """Whether a file has rows of one width, which tabs, a header or a hint show to be more than chance."""
    fit = _best_fit(source)
    if fit is None or fit.evenness <= _EVEN_SHARE or sum(map(bool, fit.table.first_row)) < 2:
        return False
    if source.hints.text_column:
        return True
    has_rows = len(fit.table.sample) - fit.table.start > _FEWEST_ROWS
    return has_rows and (bool(_BARE_HEADER.match(source.head)) or fit.table.delimiter == "\t")


def read_table(source: Source) -> Iterator[Message]:
    """Yields a message for each row. Raises BadInput."""
    fit = _best_fit(source)
    assert fit
    # Whether tabs come with quoting is a guess, and it decides where such a cell ends.
    may_split_otherwise = fit.table.delimiter == "\t" and any(
        "\n" in "".join(row) for row in fit.table.sample
    )
    rows = read_rows(source, fit.table, lambda row: row, as_written=True)
    for message in read_records(source, rows, is_table=True):
        message.known_by_words = may_split_otherwise
        yield message


@once_per_file
def _best_fit(source: Source) -> _Fit | None:
    text_names = (
        TEXT_NAMES | {column_name(source.hints.text_column)} if source.hints.text_column else TEXT_NAMES
    )
    fits = (_fit(table, text_names) for table in possible_tables(source))
    return max(fits, key=lambda fit: (fit.names_text, fit.width > 1, fit.evenness, fit.width), default=None)


def _fit(table: Table, text_names: frozenset[str]) -> _Fit:
    """Finds the row that a table starts with, below any titles, and judges how well the rest follow it."""
    rows = table.sample
    usual_width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    headers, others = [], []
    for position, row in enumerate(row[:MAX_COLUMNS] for row in rows[:MAX_TITLE_ROWS]):
        is_title = sum(bool(cell.strip()) for cell in row) < 2
        if is_title and position:
            continue
        if not _has_values(row) and not text_names.isdisjoint(map(column_name, row)):
            headers.append(position)
        elif not is_title and len(rows[position]) == usual_width:
            others.append(position)
    # A row of data may hold the word "text" too, but not before all the others.
    names_text = bool(headers) and not any(_has_values(rows[other]) for other in others if other < headers[0])
    start = headers[0] if names_text else next(iter(others), 0)
    width, *later_widths = map(len, rows[start:])
    table = replace(table, start=start, has_header=names_text or not _has_values(rows[start]))
    return _Fit(table, names_text, later_widths.count(width) / max(len(later_widths), 1), width)


def _has_values(row: list[str]) -> bool:
    """Whether a row holds a number, a date or a sentence, as no header does."""
    return any(_DATA.fullmatch(cell[:_MAX_NAME_CHARS]) or is_sentence(cell) for cell in row)
