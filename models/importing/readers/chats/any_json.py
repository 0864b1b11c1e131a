"""Any JSON array, of texts or of objects that hold one, and JSON Lines that have fields of their own."""

import re
from collections.abc import Iterator
from contextlib import suppress

from models.errors import BadInput
from models.importing.readers import json_lines
from models.importing.readers.chats.columns import TEXT_NAMES
from models.importing.readers.chats.records import read_records
from models.importing.readers.fields import Record
from models.importing.readers.format import NotSpeech
from models.importing.readers.json_stream import UNKNOWN_FORMAT, open_json, opens_array
from models.importing.readers.source import Source
from models.importing.readers.tables import column_name
from models.message import Message

# Twitter's and Slack's records have "text" as ours do, and Twitter's ids would pass for Discord's.
_FOREIGN_KEYS = {"id_str", "edit_history_tweet_ids", "conversation_id", "public_metrics", "client_msg_id"}
_ARRAY_OF_TEXTS = re.compile(r'\[\s*+"(?:[^"\\\n]|\\.)*+"\s*+(?:,\s*+(?:"|null)|\]\s*$)')


def is_array(source: Source) -> bool:
    """Whether a file opens as an array of objects or of texts does."""
    return opens_array(source) or bool(_ARRAY_OF_TEXTS.match(source.head))


def read_array(source: Source) -> Iterator[Message]:
    """Yields a message for each item. Raises BadInput."""
    return read_records(source, _items(source))


def is_other_lines(source: Source) -> bool:
    """Whether a file is JSON Lines with its text under some other name, or from some other service."""
    if not json_lines.recognises(source):
        return False
    if source.hints.text_column not in (None, "text") or source.hints.author_column not in (None, "author"):
        return True
    with suppress(BadInput):  # The usual reader names the fault.
        first = next(json_lines.read_objects(source, dict), {})
        if "text" in first:
            return not _FOREIGN_KEYS.isdisjoint(first)
        return any(column_name(key) in TEXT_NAMES for key in first)
    return False


def read_lines(source: Source) -> Iterator[Message]:
    """Yields a message for each line. Raises BadInput."""
    return read_records(source, json_lines.read_objects(source, _flattened))


def _items(source: Source) -> Iterator[Record]:
    with open_json(source) as cursor:
        for item in cursor.items():
            if isinstance(item, list):
                raise NotSpeech(UNKNOWN_FORMAT)
            yield _flattened(item) if isinstance(item, dict) else {"text": item}
        cursor.finish()


def _flattened(record: Record) -> Record:
    """Turns {"user": {"name": "ann"}} into {"user.name": "ann"}. Lists and deeper objects are dropped."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {
                f"{key}.{name}": inner for name, inner in value.items() if not isinstance(inner, dict | list)
            }
        elif not isinstance(value, list):
            flat[key] = value
    return flat
