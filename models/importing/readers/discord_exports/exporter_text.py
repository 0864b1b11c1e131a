"""DiscordChatExporter's plain text."""

import re
from collections.abc import Iterator

from models.errors import BadInput
from models.importing.readers.discord_exports.exporter import DIRECT_MESSAGES, dated_message, human_messages
from models.importing.readers.discord_exports.mentions import Names
from models.importing.readers.fingerprints import DatedMessage
from models.importing.readers.source import Source
from models.message import MAX_MESSAGE_CHARS, Message

_MAX_LINE_CHARS = 2 * MAX_MESSAGE_CHARS  # A longer message is skipped anyway.
_RULE = "=" * 62
_PREAMBLE = re.compile(rf"{_RULE}\s+Guild:(?P<guild>.*)\s+(?:Channel:(?P<channel>.*))?")
_HEADER = re.compile(r"\[(?P<date>(?:[^\d\]]*+\d++){3,}[^\d\]]*)\]\s(?P<author>.+?)(?: \(pinned\))?")
_FOOTER = re.compile(rf"{_RULE}\s+Exported \d.* message\(s\)\s+{_RULE}\s*$")
_EXTRAS = {"{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}"}


def recognises(source: Source) -> bool:
    """Whether a file opens as a text export does."""
    return bool(_PREAMBLE.match(source.head))


def read(source: Source) -> Iterator[Message]:
    """Yields people's messages from a file that `recognises` accepts."""
    preamble = _PREAMBLE.match(source.head)
    assert preamble
    channel = (preamble["channel"] or "").rpartition(" / ")[2].strip() or None
    direct = preamble["guild"].strip() == DIRECT_MESSAGES
    names = Names()
    for message in _messages(source):
        names.notice(message.author or "", message.text)
    return human_messages(source, _messages(source), names, channel=channel, direct=direct)


def _messages(source: Source) -> Iterator[DatedMessage]:
    lines = (line.rstrip() for line in source.lines())
    if _RULE not in lines or _RULE not in lines:  # Reads past both rules of the preamble.
        raise BadInput("the export is cut short in its preamble")

    header, body = None, ""
    after_blank, in_extras = True, False
    for line in lines:
        if after_blank and (next_header := _HEADER.fullmatch(line[:_MAX_LINE_CHARS])):
            if header:
                yield dated_message(header["author"], header["date"], body)
            header, body, in_extras = next_header, "", False
        elif line in _EXTRAS:
            in_extras = True
        elif not in_extras and len(body) <= _MAX_LINE_CHARS:
            body += line[:_MAX_LINE_CHARS] + "\n"
        after_blank = not line
    if header:
        yield dated_message(header["author"], header["date"], _FOOTER.sub("", body))
