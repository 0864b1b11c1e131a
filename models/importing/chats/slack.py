"""Slack's export, zipped or unpacked: a folder for each channel, with a JSON file for each day."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from models.importing.authors import AuthorNames
from models.importing.chats.conversations import LoggedMessage, with_reply_positions
from models.importing.chats.twitter import unescaped
from models.importing.files.bundle import Bundle, file_name, reading_member
from models.importing.files.fields import Record, as_record, optional_text, text_at
from models.importing.files.json_stream import read_array
from models.importing.files.source import Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import Message, Origin
from models.patterns import lazy_re
from models.text.words import GAP

_DAY_FILE = lazy_re(r"(?:^|/)([^/]+)/\d{4}-\d\d-\d\d\.json$")
_USER_FILES = ("users.json", "org_users.json")
_INDEX_FILES = ("channels.json", *_USER_FILES)
_DIRECT_FOLDER = lazy_re(r"D[A-Z\d]{2,}|mpdm-.*")  # A channel's name has no capitals.
_SPOKEN_SUBTYPES = (None, "", "thread_broadcast", "file_share")
_MARKUP = lazy_re(r"<(?:[@#!]|https?:|mailto:|tel:)[^<>]*>")
_NAMES = ("profile.display_name", "real_name", "profile.real_name", "name")
_MAX_USERS = 200_000  # Past these, a user is named as in the message, or else Person N. Each takes memory.


def is_export(source: Source) -> bool:
    """Whether a zip or folder has a list of channels or users, and days in the folders beside that."""
    bundle = Bundle(source, "*/????-??-??.json")
    if bundle.folder:
        has_index = any((bundle.folder / name).is_file() for name in _INDEX_FILES)
    else:
        has_index = any(file_name(name) in _INDEX_FILES for name in bundle.names())
    return has_index and any(map(_DAY_FILE.search, bundle.names()))


def read(source: Source) -> Iterator[Message]:
    """Yields people's messages, channel by channel, without direct messages. Raises BadInput."""
    people, users = AuthorNames(), {"USLACKBOT": ("", True)}
    with Bundle(source).open(lambda name: _DAY_FILE.search(name) or file_name(name) in _USER_FILES) as files:
        for file in (files[name] for name in files if file_name(name) in _USER_FILES):
            with reading_member(file):
                for user in read_array(file, partial(as_record, what="a user")):
                    if len(users) < _MAX_USERS:
                        users[text_at(user, "id")] = text_at(user, *_NAMES)[:200], bool(user.get("is_bot"))
        days = filter(None, map(_DAY_FILE.search, sorted(files)))
        for channel, its_days in groupby(days, lambda day: day[1]):
            lines = (line for day in its_days for line in _lines(files[day.string], channel, users, people))
            yield from with_reply_positions(lines)


def as_typed(record: Record) -> str | None:
    """Returns a message's text without mentions and links, or None for a join, a topic and the like."""
    text = optional_text(record, "text") or ""
    if record.get("subtype") not in _SPOKEN_SUBTYPES or "> uploaded a file: <" in text:
        return None
    return unescaped(_MARKUP.sub(GAP, text))


def _lines(
    day: Source, channel: str, users: dict[str, tuple[str, bool]], people: AuthorNames
) -> Iterator[LoggedMessage]:
    with reading_member(day):
        for record in read_array(day, as_record):
            user, time, thread = (text_at(record, key) for key in ("user", "ts", "thread_ts"))
            name, is_bot = users.get(user) or (text_at(record, "user_profile.real_name"), False)
            if _DIRECT_FOLDER.fullmatch(channel):
                day.skipped[Skip.DIRECT] += 1
            elif is_bot or record.get("bot_id"):
                day.skipped[Skip.BOT] += 1
            elif (text := as_typed(record)) is None:
                day.skipped[Skip.SYSTEM] += 1
            else:
                author = people.name(name) if name else people.unnamed(user)
                message = DatedMessage(text, channel=channel, author=author, origin=Origin.FILE, date=time)
                message.author_varies = message.channel_varies = True  # A day's file alone names neither.
                yield LoggedMessage(message, time, thread if thread not in ("", time) else None)
