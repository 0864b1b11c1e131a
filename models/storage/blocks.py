"""Blocked phrases, and erasing the messages that hold a phrase."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from models.errors import BadInput
from models.scope import Erasure, Scope
from models.storage import erasing, keys, records, selecting, state
from models.storage.admission import FOREVER, Tombstone
from models.storage.conditions import Where, messages_in
from models.storage.database import Database, Reader, Row
from models.text.gifs import gif_words
from models.text.phrases import MAX_BLOCKS, finder, finder_through_disguises, normal_pattern, normal_phrase
from models.text.slurs import holds_slur

CACHED_SERVERS = 256  # More spares more servers a query for each request, and costs memory.


class Cached(NamedTuple):
    """A server's blocks, ready to test text with."""

    erasures: int  # The database's count of erasures when these were read. A change of blocks moves it.
    holds_phrase: Callable[[str], bool]


async def _nowhere(_server: int) -> bool:
    return False


class Blocks:
    """Each server's blocked phrases. Methods take them as `normal_phrase` or `normal_pattern` spells them.

    `on_erasure` is called when messages have been erased. Every failure is a BabbleError.
    """

    def __init__(self, database: Database, on_erasure: Callable[[], None]) -> None:
        # Whether slurs count as blocked in a server's speech. The bot replaces it, since it has the setting.
        self.filters_slurs: Callable[[int], Awaitable[bool]] = _nowhere
        self._database = database
        self._on_erasure = on_erasure
        self._cache: LRUCache[int, Cached] = LRUCache(CACHED_SERVERS)
        # By server. Without it the sweeper could erase a new block's messages first, and spoil the count.
        self._enforcing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def phrases(self, server: int) -> tuple[str, ...]:
        """A server's blocked phrases, in order."""
        return await _phrases(self._database, keys.checked_id(server))

    async def unsayable(self, server: int) -> Callable[[str], bool]:
        """A test for text that must not be said in a server: a blocked phrase in any disguise, or a slur."""
        erasures = await state.read(self._database, state.ERASURES)
        cached = self._cache.get(server)
        if cached is None or cached.erasures != erasures:
            phrases = await self.phrases(server)
            test = await asyncio.to_thread(finder_through_disguises, phrases) if phrases else finder(())
            cached = self._cache[server] = Cached(erasures, test)
        holds_phrase = cached.holds_phrase
        if await self.filters_slurs(server):
            return lambda text: holds_slur(text) or holds_phrase(text)
        return holds_phrase

    async def count(self, phrases: Sequence[str], within: Scope) -> int:
        """How many messages in a scope's channels hold any of the phrases."""
        return await count(self._database, phrases, messages_in(within))

    async def add(self, server: int, phrases: Sequence[str]) -> int:
        """Blocks all the phrases or none, and returns how many messages that erased."""
        async with self._enforcing[keys.checked_id(server)]:
            async with self._database.transaction() as tx:
                blocked = set(await _phrases(tx, server))
                if len(blocked.union(phrases)) > MAX_BLOCKS:
                    raise BadInput(f"A server can block up to {MAX_BLOCKS:,} phrases. Unblock some first.")
                await tx.insert("blocks", [(server, phrase, 0) for phrase in set(phrases) - blocked])
                await state.take_numbers(tx, state.ERASURES, 1)
            erased = await _enforce(self._database, server, phrases)
        self._on_erasure()
        return erased

    async def lift(self, server: int, typed: Sequence[str]) -> int:
        """Lifts the blocks of phrases as they were typed, and returns how many of them were blocked."""
        spellings = [(normal_pattern(phrase), normal_phrase(phrase)) for phrase in typed]
        async with self._database.transaction() as tx:
            blocked = set(await _phrases(tx, keys.checked_id(server)))
            lifted = {pattern if pattern in blocked else literal for pattern, literal in spellings} & blocked
            for phrase in lifted:
                await tx.execute("DELETE FROM blocks WHERE server = ? AND phrase = ?", server, phrase)
            if lifted:
                await erasing.owe_scrub(tx)
        return len(lifted)

    async def finish_interrupted(self) -> None:
        """Erases the messages of blocks whose search was cut short."""
        for (server,) in await self._database.fetch("SELECT DISTINCT server FROM blocks WHERE enforced = 0"):
            async with self._enforcing[server]:
                rows = await self._database.fetch(
                    "SELECT phrase FROM blocks WHERE server = ? AND enforced = 0", server
                )
                if rows:
                    await _enforce(self._database, server, [phrase for (phrase,) in rows])


async def count(reader: Reader, phrases: Sequence[str], where: Where) -> int:
    """How many of the messages that meet `where` hold any of the phrases."""
    return sum([len(page) async for page in _holders(reader, phrases, where)])


async def erase(database: Database, server: int, phrases: Sequence[str], where: Where) -> int:
    """Erases for good a server's messages that meet `where` and hold any of the phrases. Returns how many."""
    erased = 0
    async for page in _holders(database, phrases, where):
        async with database.transaction() as tx:
            await erasing.add_tombstones(tx, [Tombstone(key, server, FOREVER, 0) for _, key, _ in page])
            erased += (await erasing.mark_erased(tx, Where("m.id IN ?", [id for id, _, _ in page])))[0]
    return erased


async def _phrases(reader: Reader, server: int) -> tuple[str, ...]:
    rows = await reader.fetch("SELECT phrase FROM blocks WHERE server = ?", server)
    return tuple(sorted(phrase for (phrase,) in rows))


async def _enforce(database: Database, server: int, phrases: Sequence[str]) -> int:
    erased = await erase(database, server, phrases, await selecting.select(database, Erasure(server)))
    async with database.transaction() as tx:
        for phrase in phrases:
            await tx.execute("UPDATE blocks SET enforced = 1 WHERE server = ? AND phrase = ?", server, phrase)
    return erased


async def _holders(reader: Reader, phrases: Sequence[str], where: Where) -> AsyncIterator[list[Row]]:
    """Pages of (id, key, text). The index cannot help, as punctuation can split a phrase anywhere."""
    holds_phrase = await asyncio.to_thread(finder, tuple(phrases))
    segments = await reader.fetch(
        f"SELECT DISTINCT m.segment FROM live m WHERE {where.sql}", *where.arguments
    )
    async for ids in records.pages_of_ids(reader, [segment for (segment,) in segments], where):
        rows = await reader.fetch("SELECT id, key, COALESCE(original, text) FROM live WHERE id IN ?", ids)
        if holders := await asyncio.to_thread(_matching, rows, holds_phrase):
            yield holders


def _matching(rows: Sequence[Row], holds_phrase: Callable[[str], bool]) -> list[Row]:
    return [row for row in rows if holds_phrase(gif_words(row[2]) or row[2])]
