"""Our own format, which `export` writes: JSON Lines of {"channel", "author", "text"} and any other field."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, TypeVar

from models.errors import BadInput
from models.importing.authors import AuthorNames, name_without_numbers
from models.importing.files.fields import (
    DISCORD_ID,
    Record,
    as_record,
    flag,
    optional_number,
    optional_text,
    required_text,
)
from models.importing.files.json_stream import opens_document, parse_value, syntax_fault
from models.importing.files.source import Source
from models.importing.fingerprints import DatedMessage
from models.message import ID_FIELDS, LOCAL, TIME_FIELDS, Message, Origin
from models.patterns import lazy_re

T = TypeVar("T")

_OPENING = lazy_re(r'\{\s*"')
_BASICS = {"channel", "author", "text"}


def to_record(message: Message) -> dict[str, Any]:
    """Returns a message as a record for `from_record`. Ids are strings, which no JSON tool rounds."""
    ids = {key: getattr(message, key) for key in ("server", *ID_FIELDS)}
    return {
        "channel": message.channel,
        "author": message.author,
        "text": message.text,
        "nickname": message.nickname,
        "voice": message.voice,
        "moved": message.moved,
        "origin": message.origin.value,
        **{key: None if value is None else str(value) for key, value in ids.items()},
        **{key: getattr(message, key) for key in TIME_FIELDS},
    }


def from_record(record: Record) -> Message:
    """Returns the message of one line's object. Raises BadInput for a wrong field."""
    message = Message(
        "" if record.get("text", "") is None else required_text(record, "text"),
        channel=_name(record, "channel"),
        author=_name(record, "author"),
        origin=Origin.FILE,
    )
    if not record.keys() <= _BASICS:
        _restore_details(message, record)
    if message.channel and message.channel_id is None and DISCORD_ID.fullmatch(message.channel):
        message.channel, message.channel_id = None, optional_number(record, "channel")
    if message.author and not (message.author_id or message.voice) and DISCORD_ID.fullmatch(message.author):
        message.author, message.author_id = None, optional_number(record, "author")
    return message


def recognises(source: Source) -> bool:
    """Whether a file opens with an object on one line."""
    return bool(_OPENING.match(source.head)) and not opens_document(source)


def read(source: Source) -> Iterator[Message]:
    """Yields a message for each line. A phone number as an author becomes Person N. Raises BadInput."""
    people = AuthorNames()
    for message in read_objects(source, from_record):
        author = message.author or ""
        is_phone_number = author.startswith("+") and not name_without_numbers(author)
        if is_phone_number and not message.fingerprint:  # An export is restored exactly.
            message.author, message.position = people.name(author), None
            yield DatedMessage(**asdict(message), original_author=author)
        else:
            yield message


def read_objects(source: Source, convert: Callable[[Record], T]) -> Iterator[T]:
    """Converts the object on each line that is not blank. Any BadInput gains its line."""
    for number, line in source.numbered_lines():
        if not (line := line.strip()):
            continue
        try:
            if len(line) > source.limits.json_chars:
                raise BadInput(f"longer than {source.limits.json_chars:,} characters")
            record, end = parse_value(line)
            if end < len(line):
                raise BadInput("a line must hold one JSON object and nothing else")
            yield convert(as_record(record))
        except json.JSONDecodeError as error:
            raise BadInput(f"line {number:,}: {syntax_fault(error)}") from None
        except BadInput as error:
            raise BadInput(f"line {number:,}: {error}") from None


def _name(record: Record, key: str) -> str | None:
    name = record.get(key)
    if type(name) is not str or not name.isascii():  # Nearly every name is spared this slow path.
        name = str(name) if type(name) is int else optional_text(record, key) or ""
    return name.strip() or None


def _restore_details(message: Message, record: Record) -> None:
    for key in ID_FIELDS:
        setattr(message, key, optional_number(record, key))
    for key in TIME_FIELDS:
        setattr(message, key, optional_number(record, key, lowest=0))
    message.nickname = optional_text(record, "nickname")

    server = optional_number(record, "server", lowest=LOCAL)
    if server and (message.id or message.fingerprint):  # Otherwise Discord's deletions could not reach it.
        message.server = server

    message.voice, message.moved = flag(record, "voice"), flag(record, "moved")
    if message.voice and not message.author:
        raise BadInput('a voice needs an "author"')

    origin = optional_text(record, "origin") or Origin.FILE
    try:
        message.origin = Origin(origin)
    except ValueError:
        raise BadInput(f'"origin" must be one of {", ".join(Origin)}') from None
