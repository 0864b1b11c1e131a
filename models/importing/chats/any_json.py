"""Reads JSON that no known chat program wrote: an array of texts or objects, bare or wrapped, or lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from models.errors import BadInput
from models.importing.chats import json_lines
from models.importing.chats.records import TEXT_NAMES, is_sentence, listed, read_records
from models.importing.files.csv_tables import MAX_COLUMNS, column_name
from models.importing.files.fields import DISCORD_ID, Record, as_record, required_text
from models.importing.files.json_stream import (
    UNKNOWN_FORMAT,
    JsonCursor,
    first_keys,
    open_json,
    opens_array,
    read_array,
)
from models.importing.files.source import NotSpeech, Source, once_per_file
from models.message import ID_FIELDS, Message, Origin
from models.patterns import lazy_re

_OUR_KEYS = json_lines.to_record(Message("")).keys()
_AUTHOR_KEYS = {"user", "username", "sender", "speaker", "from"}
_TRIED_ITEMS = 200  # Of each array in an object. A chat can open with many pictures, which have no text.
_MAX_PATH_CHARS = 200
_MAX_LIST_ITEMS = 10  # Of a list in a record, those that a path can name by their number.
_MAX_WRAPPERS = 4  # Objects around the array.
_ARRAY_OF_TEXTS = lazy_re(r'\[\s*+"(?:[^"\\\n]|\\.)*+"\s*+(?:,\s*+(?:"|null)|\]\s*$)')


def is_markov_discord(source: Source) -> bool:
    """Whether a file is the markov-discord bot's training data: an array of {"message": text}."""
    is_nested = source.hints.text_column or re.search(r'"message"\s*:\s*[{\[]', source.head)
    return not is_nested and first_keys(source) - {"attachments"} == {"message"}


def read_markov_discord(source: Source) -> Iterator[Message]:
    """Yields a message for each object of the array. Raises BadInput."""
    texts = read_array(source, lambda item: required_text(as_record(item), "message"))
    return (Message(text, origin=Origin.FILE) for text in texts)


def is_array(source: Source) -> bool:
    """Whether a file opens as an array of objects or of texts does."""
    return opens_array(source) or bool(_ARRAY_OF_TEXTS.match(source.head))


def read_any_array(source: Source) -> Iterator[Message]:
    """Yields a message for each item. Raises BadInput."""
    with_more_fields = "message" in first_keys(source)  # As markov-discord's files may have.
    return read_records(source, read_array(source, _record), text_only_fingerprints=with_more_fields)


def wraps_array(source: Source) -> bool:
    """Whether a file is one object, with an array of objects that hold text."""
    return bool(_wrapped_arrays(source))


def read_wrapped(source: Source) -> Iterator[Message]:
    """Yields a message for each item of the array. Raises BadInput unless one array is evidently meant."""
    arrays, hint = _wrapped_arrays(source), source.hints.text_column
    if hint:
        meant = [path for path, keys in arrays.items() if hint in keys or hint.removeprefix(path) in keys]
    else:
        meant = [path for path, keys in arrays.items() if _is_evident(path, keys)]
    meant = meant or [path for path, keys in arrays.items() if hint and _is_evident(path, keys)]
    if len(meant) == 1:
        return read_records(source, _wrapped_records(source, meant[0]))
    paths = listed([path + key for path, keys in arrays.items() for key in keys])
    advice = f"; choose its text with --text-column, from {paths}" if source.hints.in_terminal else ""
    raise NotSpeech(UNKNOWN_FORMAT + advice)


def is_other_lines(source: Source) -> bool:
    """Whether a file is JSON Lines that some other program wrote, going by its first record."""
    if not json_lines.recognises(source):
        return False
    if source.hints.text_column not in (None, "text") or source.hints.author_column not in (None, "author"):
        return True
    first = _first_line(source)
    keys, ids = first.keys(), _ids(first)
    if "text" not in keys:
        return not keys <= _OUR_KEYS
    if keys & {"server", "fingerprint"}:
        return False
    # Twitter's ids look like Discord's, so only the fields beside an id can tell whose it is.
    has_channel = bool(keys & {"channel", "channel_id"})
    if isinstance(first.get("author"), dict):
        return True
    if ids and all(map(DISCORD_ID.fullmatch, ids)):
        return not (has_channel or keys <= _OUR_KEYS)
    if ids:
        return keys <= {"id", "author", "text"} or not keys <= _OUR_KEYS
    return bool(keys & _AUTHOR_KEYS) and not (has_channel or "author" in keys)


def read_lines(source: Source) -> Iterator[Message]:
    """Yields a message for each line. Raises BadInput."""
    first = _first_line(source)
    passes_for_ours = "text" in first and "author" not in first and not _ids(first)
    return read_records(
        source, json_lines.read_objects(source, _flattened), text_only_fingerprints=passes_for_ours
    )


@once_per_file
def _first_line(source: Source) -> Record:
    with suppress(BadInput):  # The reader names the fault.
        return next(json_lines.read_objects(source, dict), {})
    return {}


def _ids(record: Record) -> list[str]:
    """Returns the values of a record's fields that would be Discord ids in our own format."""
    return [str(record[key]) for key in ID_FIELDS if record.get(key) is not None]


@once_per_file
def _wrapped_arrays(source: Source) -> dict[str, list[str]]:
    """Returns the path of each array of messages in a file that is one object, with the keys of its texts."""
    found: dict[str, list[str]] = {}
    hint = source.hints.text_column or ""
    if not source.head.startswith("{"):
        return {}
    with suppress(BadInput), open_json(source) as cursor:  # Another reader names the fault.
        is_a_record = False
        for path in _walk(cursor):
            if path.startswith("guild.") or (path == "text." and hint in ("", "text")):
                return {}  # DiscordChatExporter's file, and a record of ours.
            if cursor.peek() != "[":
                is_a_record |= path == f"{hint}." or (
                    cursor.peek() == '"' and column_name(path) in TEXT_NAMES
                )
                cursor.skip()
                continue
            keys: dict[str, None] = {}
            for number, item in enumerate(cursor.items()):
                if number < _TRIED_ITEMS and isinstance(item, dict) and len(keys) < MAX_COLUMNS:
                    keys |= dict.fromkeys(_text_keys(item, {hint, hint.removeprefix(path)}))
            if keys and len(found) < MAX_COLUMNS:
                found[path] = list(keys)
        cursor.finish()
        return found if not is_a_record or any(_is_evident(*array) for array in found.items()) else {}
    return {}


def _walk(cursor: JsonCursor, path: str = "") -> Iterator[str]:
    """Stops before each value in and below an object, with a path such as "data.posts.". Read the value."""
    for key in cursor.fields():
        inner = f"{path}{key[:_MAX_PATH_CHARS]}."
        if cursor.peek() == "{" and inner.count(".") < _MAX_WRAPPERS:
            yield from _walk(cursor, inner)
        else:
            yield inner


def _text_keys(item: Record, hinted: set[str]) -> Iterator[str]:
    for key, value in _flattened(item).items():
        if isinstance(value, str) and (key in hinted or column_name(key) in TEXT_NAMES or is_sentence(value)):
            yield key


def _is_evident(path: str, keys: list[str]) -> bool:
    """Whether an array is right in the file's object, and its items have a key such as "text"."""
    return path.count(".") == 1 and any("." not in key and column_name(key) in TEXT_NAMES for key in keys)


def _wrapped_records(source: Source, wanted: str) -> Iterator[Record]:
    """Yields the records of one array. A hint may name a key with the array's own path before it."""
    hints = [hint for hint in (source.hints.text_column, source.hints.author_column) if hint]
    whole_paths = [hint for hint in hints if hint.startswith(wanted)]
    with open_json(source) as cursor:
        for path in _walk(cursor):
            if path != wanted:
                cursor.skip()
                continue
            for record in map(_record, cursor.items()):
                yield {hint: record.get(hint.removeprefix(path)) for hint in whole_paths} | dict(record)


def _record(item: object) -> Record:
    if isinstance(item, list):
        raise NotSpeech(UNKNOWN_FORMAT)
    return _flattened(item) if isinstance(item, dict) else {"text": item}


def _flattened(record: Record, path: str = "") -> Record:
    """Turns {"user": {"names": ["ann"]}} into {"user.names.0": "ann"}."""
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, list):
            value = {str(number): item for number, item in enumerate(islice(value, _MAX_LIST_ITEMS))}
        if not isinstance(value, dict):
            flat[path + key] = value
        elif len(path) + len(key) < _MAX_PATH_CHARS:
            flat |= _flattened(value, f"{path}{key}.")
    return flat
