"""Twitch chat, as Chatterino and justlog log it and as TwitchDownloader saves it."""

import re
from collections.abc import Iterator

from models.importing.authors import AuthorNames
from models.importing.chats import whatsapp
from models.importing.files.fields import as_record, text_at
from models.importing.files.json_stream import open_json
from models.importing.files.refusals import is_program_log
from models.importing.files.source import Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import Message, Origin
from models.patterns import lazy_re
from models.text.cleaning import printable

_OPENING = "# Start logging at "
_STAMP = lazy_re(r"(?:#\w+ )?\[(?P<time>(?:\d{4}-\d\d-\d\d? )?\d\d?:\d\d:\d\d)\] (?:#(?P<channel>\w+) )?")
# Chatterino puts a name in another script before the login.
_SAID = lazy_re(rf"{_STAMP.pattern}(?: |[^\x00-\x7f]\S* )?(?P<login>\w{{1,25}}): (?P<text>.*)")
_DOWNLOAD = lazy_re(r'"(?:streamer|commenter)"\s*:\s*\{')
_COMMENTS = lazy_re(r'"comments"\s*:\s*\[')
_BOTS = {"nightbot", "streamelements", "streamlabs", "moobot", "fossabot", "wizebot", "sery_bot", "supibot"}
# A download has these as if the viewer had typed them. The viewer's own words may follow.
_NOTICE = lazy_re(
    r"""\S+\ (?: subscribed\ (?:with\ (?:Twitch\ )?Prime|at\ Tier\ \d)\.(?:\ They've\ subscribed\ [^!]*!)?
               | (?:is\ gifting|gifted)\ [^!]*Tier\ \d\ [Ss]ub.*
               | is\ (?:continuing|paying\ forward)\ the\ Gift.*
               | converted\ from\ a\ [^!]*sub! | watched\ \d+\ consecutive\ streams[^!]*!
               | raiders\ from\ \S+\ have\ joined! | anonymous\ user\ (?:is\ gifting|gifted)\ .* )""",
    re.VERBOSE,
)


def is_log(source: Source) -> bool:
    """Whether a file opens as Chatterino's do, or its lines have a time, maybe a channel, and a login."""
    lines = list(filter(None, map(_plain, source.head.split("\n"))))
    if not lines or lines[0].startswith(_OPENING):
        return bool(lines)
    # With a date and no channel, it may as well be WhatsApp's.
    stamps = [
        stamp
        for stamp in map(_STAMP.match, lines)
        if stamp and (stamp["channel"] or "-" not in stamp["time"])
    ]
    said = [stamp.string for stamp in stamps if _SAID.match(stamp.string)]
    return len(stamps) >= 0.9 * len(lines) and len(said) > len(lines) / 3 and not is_program_log(said)


def read_log(source: Source) -> Iterator[Message]:
    """Yields what viewers said, and counts the notices."""
    people, day = AuthorNames(), ""
    for written in filter(str.strip, source.lines()):
        line = _plain(written)
        if line.startswith(_OPENING):
            day = line.removeprefix(_OPENING)[:11]
        elif not (said := _SAID.match(line)):
            source.skipped[Skip.SYSTEM] += 1
        elif message := _message(source, people.name(said["login"]), said["text"], day + said["time"]):
            message.channel, message.channel_varies = said["channel"], True
            # Such a log was once read as WhatsApp's, and keeps those fingerprints.
            message.original = whatsapp.written_by_author(written.partition(": ")[2].strip())
            yield message


def is_download(source: Source) -> bool:
    """Whether a file is TwitchDownloader's JSON, and no other columns are asked for."""
    head, hints = source.head, source.hints
    is_as_usual = hints.text_column in (None, "message.body") and not hints.author_column
    return is_as_usual and head.startswith("{") and bool(_DOWNLOAD.search(head) and _COMMENTS.search(head))


def read_download(source: Source) -> Iterator[Message]:
    """Yields the comments, without those that announce subscriptions and raids. Raises BadInput."""
    people = AuthorNames()
    with open_json(source) as cursor:
        for _ in cursor.fields_named("comments"):
            for comment in map(as_record, cursor.items()):
                name = text_at(comment, "commenter.name", "commenter.display_name")
                text, date = text_at(comment, "message.body"), text_at(comment, "_id", "created_at")
                if (notice := _NOTICE.match(text)) and not (text := text[notice.end() :].strip()):
                    source.skipped[Skip.SYSTEM] += 1
                elif message := _message(source, people.name(name), text, date):
                    yield message
        cursor.finish()


def _plain(line: str) -> str:
    return printable(line).replace("\xa0", " ").strip()


def _message(source: Source, author: str, text: str, date: str) -> DatedMessage | None:
    if author.lower() in _BOTS:
        source.skipped[Skip.BOT] += 1
        return None
    text = text.rstrip("\U000e0000\u034f ")  # Clients add these to get a repeat past Twitch's filter.
    return DatedMessage(text, author=author, origin=Origin.FILE, date=date, author_varies=True)
