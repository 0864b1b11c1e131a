"""Any CSV or TSV file with a column of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from models.errors import BadInput
from models.importing.readers.chats.columns import TEXT_NAMES, is_sentence
from models.importing.readers.chats.records import read_records
from models.importing.readers.fields import Record
from models.importing.readers.source import Source
from models.importing.readers.tables import (
    DELIMITERS,
    MAX_COLUMNS,
    MAX_TITLE_LINES,
    column_name,
    numbered_rows,
)
from models.message import Message

_SAMPLE_ROWS = 100
_MAX_NAME_CHARS = 60
# Lower numbers would take more damaged tables for tables, and some chat too.
_EVEN_SHARE = 0.9
_FEWEST_ROWS = 3
_BARE_HEADER = re.compile(r'"?[^\W\d][\w.-]*+"?(?:[,;|]"?[^\W\d][\w.-]*+"?)++\n')
_STRAY_QUOTE = re.compile(r'(?:^|\t)"(?![^"]*+(?:""[^"]*+)*+(?:"(?:\t|$)|\Z))(?!\t|$)', re.MULTILINE)
_DATA = re.compile(r"[\d\s.,:/+TZ-]*\d[\d\s.,:/+TZ-]*")


@dataclass(frozen=True, slots=True)
class _Shape:
    """How a file's start reads with one delimiter."""

    delimiter: str
    quote: str | None  # Most tools that write tabs take a quotation mark for plain text.
    start: int  # How many rows of titles come first.
    first_row: list[str]
    names_text: bool  # The first row has a name that is known for text.
    evenness: float  # The share of the other rows that are as wide as the first.
    rows: int


def recognises(source: Source) -> bool:
    """Whether a file is named as a table is, or has a header for text above rows of one width."""
    shape = _best_shape(source)
    if shape is None or source.head.startswith("[Script Info]"):  # ASS subtitles hold a table.
        return False
    if source.has_suffix(".csv", ".tsv"):
        return shape.names_text or len(shape.first_row) > 1
    return shape.names_text and len(shape.first_row) > 1 and shape.evenness > _EVEN_SHARE


def resembles_table(source: Source) -> bool:
    """Whether a file has rows of one width, which tabs, a header or a hint show to be more than chance."""
    shape = _best_shape(source)
    if shape is None or shape.evenness <= _EVEN_SHARE or sum(map(bool, shape.first_row)) < 2:
        return False
    if source.hints.text_column:
        return True
    has_header = bool(_BARE_HEADER.match(source.head))
    return shape.rows >= _FEWEST_ROWS and (has_header or shape.delimiter == "\t")


def read(source: Source) -> Iterator[Message]:
    """Yields a message for each row. Raises BadInput."""
    shape = _best_shape(source)
    assert shape
    return read_records(source, _records(source, shape))


def _records(source: Source, shape: _Shape) -> Iterator[Record]:
    has_header = shape.names_text or not any(map(_is_value, shape.first_row))
    names = _names(shape.first_row if has_header else [""] * len(shape.first_row))
    rows = numbered_rows(source.numbered_lines(), shape.delimiter, shape.quote)
    filled = ((number, row) for number, row in rows if "".join(row).strip())
    for number, row in islice(filled, shape.start + has_header, None):
        if len(names) == 1:
            row = [shape.delimiter.join(row)]  # Whoever types one column leaves its commas unquoted.
        if "".join(row[len(names) :]).strip():
            raise BadInput(f"line {number:,}: the row has more cells than the first")
        yield dict(zip(names, row, strict=False))


def _names(header: list[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, is called by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, header), 1):
        names[cell if cell and cell not in names else f"column {number}"] = None
    return list(names)


def _is_value(cell: str) -> bool:
    return bool(_DATA.fullmatch(cell[:_MAX_NAME_CHARS])) or is_sentence(cell)


def _best_shape(source: Source) -> _Shape | None:
    shapes = filter(None, (_shape(source, delimiter) for delimiter in DELIMITERS))
    return max(
        shapes,
        key=lambda shape: (shape.names_text, len(shape.first_row) > 1, shape.evenness, len(shape.first_row)),
        default=None,
    )


def _shape(source: Source, delimiter: str) -> _Shape | None:
    quote = None if delimiter == "\t" and _STRAY_QUOTE.search(source.head) else '"'
    reader = csv.reader(
        source.head.splitlines(True), delimiter=delimiter, quotechar=quote, skipinitialspace=True
    )
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice((row for row in reader if "".join(row).strip()), _SAMPLE_ROWS))
    if not rows:
        return None

    usual_width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    wanted = {column_name(source.hints.text_column)} if source.hints.text_column else set()
    headers, others = [], []
    for position, row in enumerate(row[:MAX_COLUMNS] for row in rows[:MAX_TITLE_LINES]):
        is_title = sum(bool(cell.strip()) for cell in row) < 2
        if is_title and position:
            continue
        if not any(map(_is_value, row)) and not (TEXT_NAMES | wanted).isdisjoint(map(column_name, row)):
            headers.append(position)
        elif not is_title and len(rows[position]) == usual_width:
            others.append(position)
    # A row of data may hold the word "text" too, but not before all the others.
    names_text = bool(headers) and not any(
        any(map(_is_value, rows[other])) for other in others if other < headers[0]
    )
    start = headers[0] if names_text else next(iter(others), 0)
    widths = [len(row) for row in rows[start + 1 :]]
    evenness = widths.count(len(rows[start])) / max(len(widths), 1)
    return _Shape(delimiter, quote, start, rows[start], names_text, evenness, len(widths))
