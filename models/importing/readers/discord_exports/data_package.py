"""The data package that Discord sends its users: zipped, unpacked, or one of its message files.

Folder names are translated, so everything is found by shape: `<any>/c<id>/messages.json`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath

from models.importing.readers.archives import member_names, naming, open_members
from models.importing.readers.fields import Record, as_record, optional_number, optional_text, required_text
from models.importing.readers.json_stream import first_keys, open_json
from models.importing.readers.source import Skip, Source
from models.importing.readers.tables import find_header, read_rows, surviving_id
from models.message import LOCAL, Message, Origin

_COLUMNS = {"id", "timestamp", "contents"}

_CHANNEL_FOLDER = re.compile(r"c?[0-9]{17,20}")
_MESSAGE_FILES = ("messages.json", "messages.csv")
_FILES_READ = (*_MESSAGE_FILES, "channel.json", "user.json")
_SERVER_CHANNEL_TYPE = re.compile(r"0|2|5|1[0-356]|GUILD_\w+|\w+_THREAD")

Members = Mapping[PurePath, Source]


def is_unpacked_package(source: Source) -> bool:
    """Whether this is a package's top folder, its folder of messages, or one channel's."""
    folder = source.path
    assert folder
    return any(
        _is_message_file(path) for depth in range(3) for path in folder.glob("*/" * depth + "messages.*")
    )


def is_zipped_package(source: Source) -> bool:
    """Whether a zip file holds a package's messages."""
    names = (name for name in member_names(source) if name.endswith(_MESSAGE_FILES))
    return any(_is_message_file(PurePosixPath(name)) for name in names)


def read_zip(source: Source) -> Iterator[Message]:
    """Yields the messages of a zipped data package."""
    # Only these count: the activity logs beside them are huge, and are never opened.
    with open_members(source, lambda name: name.rpartition("/")[2] in _FILES_READ) as members:
        yield from _read_package(source, {PurePosixPath(name): member for name, member in members.items()})


def read_folder(source: Source) -> Iterator[Message]:
    """Yields the messages of an unpacked data package."""
    assert source.path
    folder = source.path.absolute()
    paths = sorted(path for path in folder.rglob("*.*") if path.name in _FILES_READ)
    members: Members = {path: _file_in(source, path, str(path.relative_to(folder))) for path in paths}
    return _read_package(source, members)


def is_loose_file(source: Source) -> bool:
    """Whether a file has a package's fields. With others instead, its ids may not be Discord's."""
    header = find_header(source, _COLUMNS)
    fields = header.columns if header else {key.lower() for key in first_keys(source)}
    return "contents" in fields and (fields <= _COLUMNS or "attachments" in fields) and "id" in fields


def read_loose(source: Source) -> Iterator[Message]:
    """One file of messages. Only a channel.json beside it can say whether they are private."""
    if source.path and _is_message_file(path := source.path.absolute()):
        about = path.with_name("channel.json")
        if about.exists():
            return _read_package(source, {path: source, about: _file_in(source, about, about.name)})
    return _messages(source)


def _file_in(package: Source, path: Path, name: str) -> Source:
    return package.member(name, lambda: path.open("rb"), package.limits)


def _is_message_file(path: PurePath) -> bool:
    return path.name in _MESSAGE_FILES and bool(_CHANNEL_FOLDER.fullmatch(path.parent.name))


def _read_package(package: Source, members: Members) -> Iterator[Message]:
    message_files = [path for path in members if _is_message_file(path)]
    top = message_files[0].parent.parent.parent
    author, author_id = _owner(members, top)
    for path in message_files:
        blank = _blank_message(members.get(path.with_name("channel.json")))
        with naming(members[path]):
            for message in _messages(members[path]):
                if blank:
                    yield replace(blank, text=message.text, id=message.id, author=author, author_id=author_id)
                else:
                    package.skipped[Skip.DIRECT] += 1
        package.notes |= members[path].notes


def _owner(members: Members, top: PurePath) -> tuple[str | None, int | None]:
    for path, member in members.items():
        if path.name == "user.json" and path.parent.parent == top:
            with naming(member):
                user = _load(member)
                return optional_text(user, "username"), optional_number(user, "id")
    return None, None


def _blank_message(about: Source | None) -> Message | None:
    """Holds what a channel's messages share. None unless the channel is known to be a server's."""
    if about is None:
        return None
    with naming(about):
        channel = _load(about)
        if not _SERVER_CHANNEL_TYPE.fullmatch(str(channel.get("type"))):
            return None
        return Message(
            "",
            server=optional_number(as_record(channel.get("guild") or {}, '"guild"'), "id") or LOCAL,
            channel=optional_text(channel, "name"),
            channel_id=optional_number(channel, "id"),
            origin=Origin.FILE,
        )


def _messages(source: Source) -> Iterator[Message]:
    def from_row(row: Record) -> Message:
        return Message(required_text(row, "contents"), id=surviving_id(source, row, "id"), origin=Origin.FILE)

    if header := find_header(source, _COLUMNS):
        yield from read_rows(source, header, from_row)
        return
    with open_json(source) as cursor:
        for record in map(as_record, cursor.items()):
            text = optional_text(record, "Contents") or ""
            yield Message(text, id=optional_number(record, "ID"), origin=Origin.FILE)
        cursor.finish()


def _load(member: Source) -> Record:
    with open_json(member) as cursor:
        return as_record(cursor.value(), "the file")
