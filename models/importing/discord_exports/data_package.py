"""The data package that Discord sends its users: zipped, unpacked, or one of its message files.

Folder names are translated, so everything is found by shape: `<any>/c<id>/messages.json`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath

from models.importing.files.bundle import Bundle, file_name, reading_member
from models.importing.files.csv_tables import id_unless_rounded, read_rows, table_with_columns
from models.importing.files.fields import Record, as_record, optional_number, optional_text, required_text
from models.importing.files.json_stream import first_keys, open_json, read_array
from models.importing.files.source import Skip, Source
from models.message import LOCAL, Message, Origin
from models.patterns import lazy_re

_COLUMNS = {"id", "timestamp", "contents"}

_CHANNEL_FOLDER = lazy_re(r"c?[0-9]{17,20}")
_MESSAGE_FILES = ("messages.json", "messages.csv")
_FILES_READ = (*_MESSAGE_FILES, "channel.json", "user.json")
_SERVER_CHANNEL_TYPE = lazy_re(r"0|2|5|1[0-356]|GUILD_\w+|\w+_THREAD")


def is_unpacked_package(source: Source) -> bool:
    """Whether a folder is a package's top folder, its folder of messages, or one channel's."""
    assert source.path
    paths = (path for depth in range(3) for path in source.path.glob("*/" * depth + "messages.*"))
    return any(map(_is_message_file, paths))


def is_zipped_package(source: Source) -> bool:
    """Whether a zip file holds a package's messages."""
    names = (name for name in Bundle(source).names() if name.endswith(_MESSAGE_FILES))
    return any(_is_message_file(PurePath(name)) for name in names)


def read_bundle(source: Source) -> Iterator[Message]:
    """Yields the messages of a whole package, zipped or unpacked, without its direct messages."""
    bundle = Bundle(source)
    root = bundle.folder.absolute() if bundle.folder else ""  # A channel's folder is known by its own name.
    # The activity logs beside these files are huge, and are never opened.
    with bundle.open(lambda name: file_name(name) in _FILES_READ) as by_name:
        members = {PurePath(root, name): member for name, member in by_name.items()}
        message_files = list(filter(_is_message_file, members))
        author, author_id = _owner(members, top=message_files[0].parent.parent.parent)
        for path in message_files:
            template = _channel_template(members.get(path.with_name("channel.json")), author, author_id)
            with reading_member(members[path]):
                yield from _in_channel(members[path], template)
            source.notes |= members[path].notes


def is_loose_file(source: Source) -> bool:
    """Whether one file has a package's fields. With others instead, its ids may not be Discord's."""
    table = table_with_columns(source, _COLUMNS)
    fields = table.columns if table else {key.lower() for key in first_keys(source)}
    return "contents" in fields and (fields <= _COLUMNS or "attachments" in fields) and "id" in fields


def read_loose(source: Source) -> Iterator[Message]:
    """Yields the messages of one file. Only a channel.json beside it can say whether they are private."""
    about = source.beside("channel.json")
    if source.path and about and _is_message_file(source.path.absolute()):
        return _in_channel(source, _channel_template(about))
    return _messages(source)


def _is_message_file(path: PurePath) -> bool:
    return path.name in _MESSAGE_FILES and bool(_CHANNEL_FOLDER.fullmatch(path.parent.name))


def _in_channel(file: Source, template: Message | None) -> Iterator[Message]:
    """Yields a file's messages with the template's channel and author. Without one, all are skipped."""
    for message in _messages(file):
        if template:
            yield replace(template, text=message.text, id=message.id)
        else:
            file.skipped[Skip.DIRECT] += 1


def _owner(members: Mapping[PurePath, Source], top: PurePath) -> tuple[str | None, int | None]:
    """Returns the name and id of the user whose package it is, if it has a user.json."""
    for path, member in members.items():
        if path.name == "user.json" and path.parent.parent == top:
            with reading_member(member):
                user = _load(member)
                return optional_text(user, "username"), optional_number(user, "id")
    return None, None


def _channel_template(
    about: Source | None, author: str | None = None, author_id: int | None = None
) -> Message | None:
    """Reads a channel.json into a message with no text. None unless the channel is known to be a server's."""
    if about is None:
        return None
    with reading_member(about):
        channel = _load(about)
        if not _SERVER_CHANNEL_TYPE.fullmatch(str(channel.get("type"))):
            return None
        return Message(
            "",
            server=optional_number(as_record(channel.get("guild") or {}, '"guild"'), "id") or LOCAL,
            channel=optional_text(channel, "name"),
            channel_id=optional_number(channel, "id"),
            author=author,
            author_id=author_id,
            origin=Origin.FILE,
        )


def _messages(source: Source) -> Iterator[Message]:
    def from_row(row: Record) -> Message:
        return Message(
            required_text(row, "contents"), id=id_unless_rounded(source, row, "id"), origin=Origin.FILE
        )

    def from_json(item: object) -> Message:
        record = as_record(item)
        text = optional_text(record, "Contents") or ""
        return Message(text, id=optional_number(record, "ID"), origin=Origin.FILE)

    table = table_with_columns(source, _COLUMNS)
    return read_rows(source, table, from_row) if table else read_array(source, from_json)


def _load(member: Source) -> Record:
    with open_json(member) as cursor:
        return as_record(cursor.value(), "the file")
