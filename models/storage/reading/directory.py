"""The channels and speakers that have stored text."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from models.message import LOCAL, Message, Origin
from models.scope import EVERYONE, Kind, Scope, Speaker
from models.storage.bot_data import settings
from models.storage.bot_data.samples import Samples
from models.storage.engine.database import Database, Row
from models.storage.forgetting.pending import Pending
from models.storage.reading import records
from models.storage.schema import keys
from models.storage.schema.conditions import (
    SEGMENTS,
    Where,
    channels_in,
    messages_in,
    speaker_ids,
    speakers_where,
)

# The counts `t` of all but nobody. A condition on them and their `channels c` completes it.
_SPEAKER_COUNTS = """channels c CROSS JOIN segments s CROSS JOIN speaker_counts t
                     WHERE s.channel = c.id AND t.segment = s.id AND t.speaker <> 0 AND"""


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    """A channel with stored text. One that came from a file may have no id."""

    id: int | None
    name: str | None
    parent_id: int | None  # Set for a private thread.
    messages: int


class Directory:
    """Lists what has stored text. Every failure is a StorageError."""

    def __init__(self, database: Database, pending: Pending) -> None:
        self.samples = Samples(database)  # Which only `messages` and `with_keys` take in.
        self._database = database
        self._pending = pending

    async def servers(self) -> list[int]:
        """Returns the ids of the servers with stored text, LOCAL included."""
        rows = await self._database.fetch("SELECT DISTINCT server FROM channels ORDER BY 1")
        return [server for (server,) in rows]

    async def channels(self, server: int = LOCAL) -> list[ChannelInfo]:
        """Lists a server's channels with stored text."""
        rows = await self._database.fetch(
            """SELECT c.key, c.name, c.parent, SUM(s.messages)
               FROM channels c JOIN segments s ON s.channel = c.id
               WHERE c.server = ? AND c.key <> ? AND s.messages > 0 GROUP BY c.id ORDER BY c.id""",
            server,
            keys.VOICES,
        )
        return [
            ChannelInfo(key if key > 0 else None, name, parent, int(size)) for key, name, parent, size in rows
        ]

    async def speakers(self, scope: Scope, *, most: int | None = None) -> list[Speaker]:
        """Lists those with text in a scope, busiest first. `Scope(server, [], voices=True)` gives voices."""
        withheld: Counter[int] = Counter()
        wanted = await self._speaker_counts_in(scope)
        sql = f"SELECT t.speaker, SUM(t.messages) AS size FROM {_SPEAKER_COUNTS} {wanted.sql} GROUP BY 1"
        arguments = wanted.arguments
        if self._pending.has_erasures_for(scope.server):
            in_scope = channels_in(scope)
            segments = await self._database.fetch(f"{SEGMENTS} {in_scope.sql}", *in_scope.arguments)
            found = await self._pending.withheld(scope.server, [id for (id,) in segments])
            withheld.update(speaker for _, _, speaker in found)
        if most:  # It keeps all that tie for the last place, and all that could once `withheld` is taken off.
            sql = f"""WITH totals AS ({sql}) SELECT * FROM totals WHERE size >=
                      COALESCE((SELECT size FROM totals ORDER BY size DESC LIMIT 1 OFFSET ?), 0)"""
            arguments += (most + len(withheld) - 1,)
        rows = await self._database.fetch(
            f"""SELECT p.id, p.kind, p.name, p.key, p.nickname, t.size
                FROM ({sql}) AS t CROSS JOIN speakers p WHERE p.id = t.speaker""",
            *arguments,
        )
        return (await asyncio.to_thread(_busiest_first, rows, withheld))[:most]

    async def count_speakers(self, scope: Scope) -> int:
        """Returns how many `speakers` lists."""
        if self._pending.has_erasures_for(scope.server):
            return len(await self.speakers(scope))
        wanted = await self._speaker_counts_in(scope)
        select = f"SELECT COUNT(DISTINCT t.speaker) FROM {_SPEAKER_COUNTS} {wanted.sql}"
        [(found,)] = await self._database.fetch(select, *wanted.arguments)
        return int(found)

    async def messages(
        self, server: int, message_keys: Sequence[int], *, only_ids: Collection[int] | None = None
    ) -> list[Message]:
        """Returns those of a babble's sources, or of some Discord ids, that are still stored.

        `only_ids` are row ids, which tell a message from its copies.
        """
        ids = await records.ids_of(self._database, server, message_keys)
        if only_ids is not None:
            ids = [id for id in ids if id in only_ids]
        remaining = await self._pending.still_stored(server, ids)
        stored = await records.by_id(self._database, [id for id in ids if id in remaining])
        return [*await self.samples.messages(server, message_keys), *stored]

    async def has_ownerless(self, server: int) -> bool:
        """Returns whether a server holds imports that no member's id can erase."""
        rows = await self._database.fetch(
            """SELECT 1 FROM channels c CROSS JOIN segments s CROSS JOIN speaker_counts t CROSS JOIN live m
               WHERE c.server = ? AND s.channel = c.id AND t.segment = s.id
                 AND NOT EXISTS (SELECT 1 FROM speakers p WHERE p.id = t.speaker AND p.key > 0)
                 AND m.segment = t.segment AND m.speaker = t.speaker AND m.owner IS NULL LIMIT 1""",
            server,
        )
        return bool(rows)

    async def was_taught(self, server: int, channel: int) -> bool:
        """Returns whether a channel holds a line or a file from `learn`. It may read all its messages."""
        in_channel = messages_in(Scope(server, [channel]))
        rows = await self._database.fetch(
            f"""SELECT 1 FROM live m
                WHERE {in_channel.sql} AND (m.origin IN (?, ?) OR m.upload + 0 > 0) LIMIT 1""",
            *(*in_channel.arguments, Origin.LEARN.value, Origin.SLASH.value),
        )
        return bool(rows)

    @staticmethod
    def key_of(author: int | Speaker) -> int:
        """Returns a number that stands for a member or a speaker without holding a name. See `with_keys`."""
        return keys.author_key(author)

    async def with_keys(self, server: int, speaker_keys: Sequence[int]) -> list[Speaker]:
        """Returns those of these speakers who still have text in a server, or who need none stored."""
        where = Where("server = ? AND key IN ?", server, list(speaker_keys))
        built_in = [*await self.samples.offered(server), EVERYONE]
        return [
            *await speakers_where(self._database, where),
            *(one for one in built_in if self.key_of(one) in speaker_keys),
        ]

    async def unwilling(self, servers: Collection[int] | None) -> set[int]:
        """Returns the ids of the members whose lines must not go into a voice in these servers, or in any."""
        return await settings.unwilling_members(self._database, servers)

    async def names_of(self, servers: Collection[int], members: Collection[int]) -> list[str]:
        """Returns the usernames and nicknames under which these servers last learned from these members."""
        select = "SELECT name, nickname FROM speakers WHERE server IN ? AND key IN ?"
        rows = await self._database.fetch(select, list(servers), list(members))
        return [name for row in rows for name in row if name]

    async def count_channels(self, segments: list[int]) -> int:
        """Returns how many channels these segments belong to."""
        select = "SELECT COUNT(DISTINCT channel) FROM segments WHERE id IN ?"
        [(channels,)] = await self._database.fetch(select, segments)
        return int(channels)

    async def _speaker_counts_in(self, scope: Scope) -> Where:
        if scope.authors:
            return channels_in(scope) & Where("t.speaker IN ?", await speaker_ids(self._database, scope))
        return channels_in(scope)


def _busiest_first(rows: Sequence[Row], withheld: Counter[int]) -> list[Speaker]:
    found = [
        Speaker(Kind(kind), name or str(key), key if key > 0 else None, nickname, int(size) - withheld[id])
        for id, kind, name, key, nickname, size in rows
        if size > withheld[id]
    ]
    # Ties go by name, since the order in which speakers were first stored can come from another channel.
    return sorted(found, key=lambda speaker: (-speaker.messages, speaker.name, speaker.id or 0))
