"""What DiscordChatExporter's CSV and text have in common: dates, but no message ids or types."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from models.importing.readers.discord_exports.mentions import Names
from models.importing.readers.fingerprints import DatedMessage
from models.importing.readers.source import Skip, Source
from models.message import MAX_ID, Message, Origin

DIRECT_MESSAGES = "Direct Messages"  # Stands where the server's name would.

_CHANNEL_IN_FILE_NAME = re.compile(r"(?:.* - (?P<name>.+) |.*)\[(?P<id>[0-9]{17,20})\]")
_DISCRIMINATOR = re.compile(r"#\d{4}$")
_SYSTEM_MESSAGE = re.compile(
    r"(Joined the server|Pinned a message|Started a thread|Started a call( that lasted [\d,.]+ minutes)?"
    r"|(Added|Removed) a recipient|Added .+ to the group|Removed .+ from the group|Left the group"
    r"|Changed the channel (icon|name))\.|Changed the channel name: .+"
)


def dated_message(author: str, date: str, text: str, author_id: int | None = None) -> DatedMessage:
    """Returns an exported message, whose date stays as the file spells it."""
    return DatedMessage(
        text.strip(),
        author=_DISCRIMINATOR.sub("", author) or None,
        author_id=author_id,
        origin=Origin.FILE,
        date=date,
    )


def human_messages(
    source: Source,
    messages: Iterable[DatedMessage],
    names: Names,
    *,
    channel: str | None = None,
    direct: bool = False,
) -> Iterator[Message]:
    """What people said, with its mentions marked, in the channel that the file's name gives."""
    file_name = PureWindowsPath(source.name).name  # Understands both kinds of slash.
    direct = direct or file_name.startswith(f"{DIRECT_MESSAGES} - ")
    channel_id = None
    if (named := _CHANNEL_IN_FILE_NAME.match(file_name)) and 0 < int(named["id"]) <= MAX_ID:
        channel, channel_id = channel or named["name"], int(named["id"])

    for message in messages:
        if direct:
            source.skipped[Skip.DIRECT] += 1
        elif _SYSTEM_MESSAGE.fullmatch(message.text):
            source.skipped[Skip.SYSTEM] += 1
        else:
            message.channel, message.channel_id = channel, channel_id
            message.original, message.text = message.text, names.marked(message.text)
            yield message
