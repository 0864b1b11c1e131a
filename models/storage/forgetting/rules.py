"""Which stored messages each kind of erasure covers, as conditions on `live m`, and what it records.

Each rule is stated once, here. It hides messages while their erasure is pending, erases them, and erases them
again in a restored backup.
"""

from collections.abc import Sequence
from typing import NamedTuple

from models.errors import BadInput
from models.message import LOCAL, MAX_ID, first_id_at
from models.scope import Author, Erasure, Kind, Scope, Speaker
from models.storage.engine.database import Reader
from models.storage.schema import keys
from models.storage.schema.conditions import (
    SEGMENTS,
    Where,
    channels_in,
    find_speakers,
    in_segments,
    of_servers,
)

EVERY_SERVER = -1
EVERYTHING = 0  # The subject of an erasure that names no author and no channel.
FOREVER = MAX_ID
MOST_LISTED = 10


class PastErasure(NamedTuple):
    """A row of `erasures`: what a reset or an opt-out covered, so that it is not learned again."""

    subject: int  # What it is looked up by: its author, else its channel, else EVERYTHING.
    server: int
    channel: int | None
    author: int | None
    since: int | None
    until: int
    relearnable: int  # 1 if an import or a backfill that is asked for later may bring the text back.

    @property
    def is_deletion(self) -> bool:
        """Whether its channel was deleted in Discord."""
        return self.until == FOREVER


class Tombstone(NamedTuple):
    """A row of `tombstones`: the versions of a message from before `outdated_at` must not be learned."""

    key: int
    server: int
    outdated_at: int
    stored_at: int  # The last time at which the message is known to have been stored, or 0.


def deleted(server: int, message_keys: Sequence[int]) -> Where:
    """Selects these messages with their copies, local ones too, and whatever their attachments taught.

    A negated key selects the copies alone: a file can lie about where a message was said, so being missing
    from there must not cost the original.
    """
    named = either(Where("m.key IN ?", list(message_keys)), Where("m.upload IN ?", list(message_keys)))
    copies = Where("m.key IN ? AND COALESCE(m.home, m.upload) > 0", [-key for key in message_keys if key < 0])
    return either(named & of_servers(server, LOCAL), copies & of_servers(server))


def outdated(server: int, edits: dict[int, int]) -> Where:
    """Selects the versions of messages from before their edits, given as times by message key."""
    older = """SELECT old.id FROM rows(? AS key, edited_at) AS edit CROSS JOIN messages old
               WHERE old.key = edit.key AND COALESCE(old.edited_at, 0) < edit.edited_at"""
    return Where(f"m.id IN ({older})", list(edits.items())) & of_servers(server)


def owned_by(members: Sequence[int]) -> Where:
    """Selects the messages that carry these members' ids, in every server."""
    return Where("m.owner IN ?", list(members))


def in_deleted_channels(server: int, channels: list[int], segments: list[int] | None = None) -> Where:
    """Selects what was said in these channels or threads, or in their threads, wherever it is stored.

    `segments` narrows the search. For the uploads that were made there, pass `uploads_in` to `deleted`.
    """
    searched = Where("c.server = ?", server)
    if segments is not None:
        searched &= Where("s.id IN ?", segments)
    copies = Where("m.home IS NOT NULL AND (m.home + 0 IN ? OR m.home_parent IN ?)", channels, channels)
    return either(
        _in_channels(searched, channels), _in_threads(searched, channels), in_segments(searched) & copies
    )


async def uploads_in(reader: Reader, server: int, channels: list[int]) -> list[int]:
    """Returns the ids of the uploads that were made in these channels, or in their threads."""
    select = "SELECT id FROM uploads WHERE server = ? AND (channel IN ? OR parent IN ?)"
    return [id for (id,) in await reader.fetch(select, server, channels, channels)]


async def covered_by_reset(reader: Reader, erasure: Erasure) -> Where:
    """Selects the messages that a reset covers, its phrase aside. Raises BadInput for a doubtful name."""
    server, channel, author = erasure.server, erasure.channel, erasure.author
    if server is None:
        if not isinstance(author, int) or erasure != Erasure(None, author=author):
            raise BadInput("Only one author's id, and nothing else, can be erased from every server.")
        return owned_by([keys.checked_id(author)])
    server = keys.checked_id(server)
    key = None if channel is None else keys.channel_key(channel)
    if isinstance(channel, str):
        _require_one("channels", channel, await channels_named(reader, server, keys.name_key(channel)))
    authors = [] if author is None else list(await speakers_named(reader, server, author))
    return await _reset(reader, server, key, authors, erasure.since)


async def covered_by_record(reader: Reader, past: PastErasure) -> Where:
    """Selects the messages that a recorded erasure would take, if it were carried out now."""
    authors = [] if past.author is None else [past.author]
    if past.server == EVERY_SERVER:
        return owned_by(authors)
    if past.is_deletion and past.channel:
        return in_deleted_channels(past.server, [past.channel])
    return await _reset(reader, past.server, past.channel, authors, past.since)


def either(*conditions: Where) -> Where:
    """Selects the messages that meet any of the conditions. Unlike OR, it lets each use its own index."""
    selects = " UNION ".join(f"SELECT m.id FROM messages m WHERE {one.sql}" for one in conditions)
    return Where(f"m.id IN ({selects})", *(argument for one in conditions for argument in one.arguments))


def in_scope(scope: Scope) -> Where:
    """Narrows another rule to a scope's channels."""
    return _only_in_segments(channels_in(scope))


async def count(reader: Reader, where: Where) -> int:
    """Returns how many stored messages meet a condition."""
    [(messages,)] = await reader.fetch(f"SELECT COUNT(*) FROM live m WHERE {where.sql}", *where.arguments)
    return int(messages)


async def channels_named(reader: Reader, server: int, key: int) -> list[int]:
    """Returns a channel's key and, if that is a name's, the keys of the stored channels with that name."""
    rows = await reader.fetch("SELECT key FROM channels WHERE server = ? AND name_key = ?", server, key)
    return list({key, *(key for (key,) in rows)})


async def speakers_named(reader: Reader, server: int, author: Author) -> dict[int, Kind]:
    """Returns the key and kind of each speaker that an author stands for, even one with nothing stored."""
    found = {key: kind for _, key, kind in await find_speakers(reader, server, author)}
    if isinstance(author, str):
        _require_one("members", author, list(found))
        # Or erasing a name twice would go on to whoever has taken it as a nickname.
        if not found and (nicknamed := await find_speakers(reader, server, author, by_nickname=True)):
            ids = ", ".join(str(key) for _, key, _ in nicknamed[:MOST_LISTED])
            raise BadInput(f"{author} is only a nickname, which anyone can take. Give an id instead: {ids}.")
        author = Speaker(Kind.NAME, author)  # A file can bring the same words back under the bare name.
    elif isinstance(author, int):
        author = Speaker(Kind.MEMBER, "", author)
    found.setdefault(keys.speaker_key(author), author.kind)
    return found


async def _reset(
    reader: Reader, server: int, channel: int | None, authors: list[int], since: int | None
) -> Where:
    """Selects a server's messages, narrowed to a channel's key, speakers' keys and a time, where given."""
    in_server = Where("c.server = ?", server)
    where = in_segments(in_server)
    if channel is not None:
        where = _in_channels(in_server, await channels_named(reader, server, channel))
        # A public thread shares its parent's chain, though an import may have given it one of its own too.
        if await reader.fetch("SELECT 1 FROM live WHERE thread = ? LIMIT 1", channel):
            where = either(where, _in_threads(in_server, [channel]))
    if authors:
        said = Where("m.speaker IN (SELECT id FROM speakers WHERE server = ? AND key IN ?)", server, authors)
        where = either(where & said, where & owned_by(authors))
    if since is not None:
        where &= Where("m.said_at >= ? OR m.upload >= ?", since, first_id_at(since))
    return where


def _in_channels(searched: Where, channels: list[int]) -> Where:
    return in_segments(searched & Where("c.key IN ? OR c.parent IN ?", channels, channels))


def _in_threads(searched: Where, threads: list[int]) -> Where:
    return Where("m.thread IN ?", threads) & _only_in_segments(searched)


def _only_in_segments(searched: Where) -> Where:
    """As `in_segments`, but it leaves the choice of index to the condition that it narrows."""
    return Where(f"m.segment + 0 IN ({SEGMENTS} {searched.sql})", *searched.arguments)


def _require_one(what: str, name: str, found: Sequence[int]) -> None:
    """Raises BadInput if a name belongs to several members or channels, rather than erase the wrong one."""
    if len(ids := sorted(key for key in found if key > 0)) > 1:
        listed = ", ".join(map(str, ids[:MOST_LISTED]))
        raise BadInput(f"{len(ids):,} {what} are named {name}. Give an id instead: {listed}.")
