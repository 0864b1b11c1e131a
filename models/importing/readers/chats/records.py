"""Messages from records of any shape: the rows of a table, or JSON objects."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from models.importing.readers.chats.columns import Columns, choose_columns
from models.importing.readers.chats.people import People
from models.importing.readers.chats.services import as_typed
from models.importing.readers.chats.twitter import own_words
from models.importing.readers.fields import Record, optional_text
from models.importing.readers.fingerprints import DatedMessage
from models.importing.readers.source import Skip, Source, quoted
from models.importing.readers.tables import MAX_COLUMNS
from models.message import Message, Origin
from models.storage.answers_order import LOG_LINES, first_position

# The columns are judged from this much. More is surer, and takes more memory.
_SAMPLE_RECORDS = 200
_SAMPLE_CHARS = 300_000
# A row's number, Slack's and Telegram's ids, and a hash or UUID. Longer numbers may be phone numbers.
_ID = re.compile(r"\d{1,6}|[UW](?=[A-Z]*\d)[A-Z\d]{8,10}|user\d{6,}|[\da-f-]{24,}")
_SORTABLE_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d{9,}(\.\d+)?")


def read_records(source: Source, records: Iterable[Record], *, by_order: bool = False) -> Iterator[Message]:
    """Yields a message for each record. Raises BadInput unless one column is evidently the text.

    `by_order` keeps authors and dates out of the fingerprints, since databases hold such files without them.
    """
    remaining = iter(records)
    sample = _first_records(remaining)
    if not sample:
        return
    names = list(islice(dict.fromkeys(chain.from_iterable(sample)), MAX_COLUMNS))
    columns = choose_columns(sample, names, source.hints)
    source.format += f" with its text in {quoted(columns.text, 30)}"

    messages = _messages(source, chain(sample, remaining), columns, by_order=by_order)
    yield from _numbered_backwards(messages) if _is_newest_first(sample, columns) else messages


def _first_records(records: Iterator[Record]) -> list[Record]:
    sample, size = [], 0
    for record in islice(records, _SAMPLE_RECORDS):
        sample.append(record)
        size += len(repr(record))
        if size > _SAMPLE_CHARS:
            break
    return sample


def _messages(
    source: Source, records: Iterable[Record], columns: Columns, *, by_order: bool
) -> Iterator[Message]:
    people = People()
    for record in map(as_typed, records):
        if record is None:
            source.skipped[Skip.SYSTEM] += 1
            continue
        text: str | None = _cell(record, columns.text)
        if text and columns.of_tweets:
            text = own_words(text)
        if text is None:
            source.skipped[Skip.FORWARDED] += 1
            continue
        message = DatedMessage(text, origin=Origin.FILE)
        if written := _cell(record, columns.author).strip():
            message.author = people.unnamed(written) if _ID.fullmatch(written) else people.name(written)
            message.original_author = "" if by_order else None
        if not by_order:
            message.date = _cell(record, columns.date)
            message.author_varies = bool(message.date)
        yield message


def _cell(record: Record, key: str | None) -> str:
    """A value as text. A tool that writes JSON may have made a number of the message "42"."""
    if key is None:
        return ""
    value = record.get(key)
    if isinstance(value, str):
        return optional_text(record, key) or ""
    return str(value) if type(value) in (int, float) and value == value else ""  # NaN is unequal to itself.


def _is_newest_first(sample: Sequence[Record], columns: Columns) -> bool:
    dates = [_cell(record, columns.date) for record in sample]
    if not all(map(_SORTABLE_DATE.fullmatch, dates)):
        return False
    return dates[0] > dates[-1] and all(date >= following for date, following in pairwise(dates))


def _numbered_backwards(messages: Iterable[Message]) -> Iterator[Message]:
    """Gives positions that fall, so that an answer still comes after what it answers."""
    position = 0
    for message in messages:
        position = (position or first_position([message]) + LOG_LINES) - 1
        message.position = position
        yield message
