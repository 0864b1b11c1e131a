"""Blocked phrases: storing them, testing text for them, and erasing the messages that hold them.

A block stops its phrase being said at once. The caller decides which stored messages it also erases. Those
get no tombstone, so they can be learned again once the block is lifted.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from random import Random
from typing import NamedTuple

from cachetools import LRUCache

from models.chain.ngrams import span_of_stem
from models.errors import BadInput
from models.message import now
from models.scope import Scope
from models.storage.bot_data.settings import filters_slurs
from models.storage.engine.database import Database, Reader, Row, Transaction
from models.storage.forgetting import erasing
from models.storage.forgetting.rules import FOREVER, Tombstone
from models.storage.reading import records
from models.storage.reading.corpus import Corpus, FindWithheld
from models.storage.schema import keys, state
from models.storage.schema.conditions import LIVE_IN_CHANNELS, Where, channels_in
from models.text.finding import WholeWords
from models.text.links import gif_words
from models.text.phrases import MAX_BLOCKS, finder_through_disguises, normal_pattern, normal_phrase
from models.text.slurs import holds_slur

CACHED_SERVERS = 256  # More spares more servers a query for each request, and costs memory.
SAMPLED_MESSAGES = 5_000  # For doubtful matches. More notice a rarer word, and take longer.
# An estimate lists so many messages that may match, and reads so many of those. More is surer, and slower.
LISTED_TO_ESTIMATE = 10_000
READ_TO_ESTIMATE = 200
MOST_SCANNED_FOR = 20  # Phrases. For more, reading every message is quicker than asking the database.
WORDS_KEPT = 20  # Of each message that matches, so that a wildcard cannot fill the memory with long ones.


class Match(NamedTuple):
    """A stored message that surely holds a phrase."""

    id: int
    key: int
    segment: int
    words: list[str]  # Those that matched and may be shown.


@dataclass(slots=True)
class Found:
    """What one search for some phrases found."""

    newest: int  # The highest id of a message when it began.
    channels: dict[int, int]  # The channel's key of each segment that it searched.
    matches: list[Match] = field(default_factory=list)
    is_whole: bool = True  # Or it stopped early, and there may be any number more.

    def within(self, scope: Scope) -> list[Match]:
        """Returns the matches in a scope's channels, which are given by their ids, newest first."""
        wanted = {*(scope.channels or ()), *([keys.VOICES] if scope.voices else [])}
        return sorted(
            (match for match in self.matches if self.channels[match.segment] in wanted), reverse=True
        )


class BlockTests(NamedTuple):
    """A server's blocks, ready to test text with."""

    counters: dict[str, int]  # As they were when this was read. A change of blocks or settings moves one.
    holds_phrase: Callable[[str], bool] | None  # Whether text may hold a blocked phrase. None if none is.
    filters_slurs: bool

    def is_blocked(self, text: str) -> bool:
        """Returns whether text must not be said: it may hold a blocked phrase, or holds a slur."""
        return (self.filters_slurs and holds_slur(text)) or bool(
            self.holds_phrase and self.holds_phrase(text)
        )


class Blocks:
    """Each server's blocked phrases. Methods take them as `normal_phrase` or `normal_pattern` spells them.

    `on_erasure` is called when messages have been erased. Every failure is a BabbleError.
    """

    def __init__(
        self, database: Database, find_withheld: FindWithheld, on_erasure: Callable[[], None]
    ) -> None:
        self._obeys_slur_setting = False
        self._database = database
        self._find_withheld = find_withheld
        self._on_erasure = on_erasure
        self._cache: LRUCache[int, BlockTests] = LRUCache(CACHED_SERVERS)
        # By server. The sweeper leaves these alone, or it would search a second time and spoil the count.
        self._under_way: Counter[int] = Counter()

    def obey_slur_setting(self) -> None:
        """Counts slurs as blocked wherever FILTER_SLURS is on. The terminal and Python filter none."""
        self._obeys_slur_setting = True
        self._cache.clear()

    async def phrases(self, server: int) -> tuple[str, ...]:
        """Returns a server's blocked phrases, in order."""
        return await _phrases(self._database, keys.checked_id(server))

    async def tests(self, server: int) -> BlockTests:
        """Returns a server's blocks as they are now, ready to test text with."""
        numbers = await state.read_all(self._database)
        counters = {name: numbers.get(name, 0) for name in (state.ERASURES, state.CHOICES)}
        cached = self._cache.get(server)
        if cached is None or cached.counters != counters:
            phrases = await self.phrases(server)
            test = await asyncio.to_thread(finder_through_disguises, phrases) if phrases else None
            no_slurs = self._obeys_slur_setting and await filters_slurs(self._database, server)
            cached = self._cache[server] = BlockTests(counters, test, no_slurs)
        return cached

    async def find(self, phrases: Sequence[str], within: Scope, *, enough: float = inf) -> Found:
        """Searches a scope's channels for the messages that a block of these phrases could erase.

        It stops soon after it has `enough`.
        """
        found = Found(await state.read(self._database, "messages"), await _segments(self._database, within))

        async def drop_withheld() -> None:
            withheld = {row[0] for row in await self._find_withheld(within.server, list(found.channels))}
            found.matches = [match for match in found.matches if match.id not in withheld]

        async for page in _matches(self._database, phrases, found.channels, Where("m.id <= ?", found.newest)):
            found.matches += page
            if len(found.matches) >= enough:
                await drop_withheld()
            if len(found.matches) >= enough:
                return replace(found, is_whole=False)
        await drop_withheld()
        return found

    async def estimate(self, phrases: Sequence[str], within: Scope) -> int:
        """Estimates how many messages `find` would find, from a sample of those that may match."""
        corpus = await Corpus.of(self._database, within, self._find_withheld)
        search, rng = await asyncio.to_thread(_Search, phrases), Random(0)
        ids: list[int] = []
        covered = 0
        for segment in rng.sample(list(corpus.segments), len(corpus.segments)):
            ids += await search.candidates(self._database, segment, Where("true"))
            covered += corpus.segments[segment]
            if len(ids) >= LISTED_TO_ESTIMATE:
                break
        sample = sorted(rng.sample(ids, min(len(ids), READ_TO_ESTIMATE)))
        matches = sum([len(page) async for page in search.matches_among(self._database, sample)])
        return matches and matches * len(ids) * corpus.size // (len(sample) * covered)

    async def count_in_sample(self, phrases: Sequence[str], within: Scope) -> int:
        """Counts the messages in a sample that may hold a phrase, even in a disguise that `find` misses."""
        corpus = await Corpus.of(self._database, within, self._find_withheld)
        portions = corpus.sample_in_portions(SAMPLED_MESSAGES, Random(0))
        texts = {message.id: message.text async for portion in portions for message in portion}
        return await asyncio.to_thread(
            lambda: sum(map(finder_through_disguises(tuple(phrases)), texts.values()))
        )

    async def silence(self, server: int, phrases: Sequence[str]) -> None:
        """Blocks all the phrases or none, and erases nothing."""
        async with self._database.transaction() as tx:
            await _insert(tx, server, phrases)

    async def add(self, server: int, phrases: Sequence[str], found: Found | None = None) -> int:
        """Blocks all the phrases or none, and erases their matches in the whole server. Returns how many.

        What a whole `found` covered is not searched again. If this is cut short, the sweeper finishes it.
        """
        self._under_way[keys.checked_id(server)] += 1
        try:
            async with self._database.transaction() as tx:
                await _insert(tx, server, phrases)
                make_due = "UPDATE blocks SET enforced = 0, erases_until = ? WHERE server = ? AND phrase = ?"
                for phrase in phrases:
                    await tx.execute(make_due, now(), server, phrase)
            found = found if found and found.is_whole else Found(0, {})
            erased = await self.erase(found.matches)
            unsearched = Where("m.id > ? OR NOT m.segment IN ?", found.newest, list(found.channels))
            erased += await _enforce(self._database, server, phrases, unsearched)
        finally:
            self._under_way -= Counter([server])
        self._on_erasure()
        return erased

    async def erase(self, matches: Sequence[Match]) -> int:
        """Erases these very messages, and returns how many of them were still stored."""
        erased = 0
        for start in range(0, len(matches), records.PAGE):
            async with self._database.transaction() as tx:
                erased += await _mark_erased(tx, matches[start : start + records.PAGE])
        if erased:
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
                await erasing.schedule_scrub(tx)
        return len(lifted)

    async def finish_interrupted(self) -> None:
        """Erases the matches of blocks that were cut short or restored, but none said after the block."""
        unenforced = defaultdict(list)
        for server, until, phrase in await self._database.fetch(
            "SELECT server, erases_until, phrase FROM blocks WHERE enforced = 0"
        ):
            if server not in self._under_way:
                unenforced[server, until].append(phrase)
        for (server, until), phrases in unenforced.items():
            older = Where("COALESCE(m.said_at, 0) <= ?", until) if until else None
            await _enforce(self._database, server, phrases, older)


async def count(reader: Reader, server: int, phrase: str, where: Where) -> int:
    """Returns how many of a server's messages meet `where` and surely hold a phrase, or its possessive."""
    return sum([len(page) async for page in _matches_in(reader, server, [phrase, f"{phrase} s"], where)])


async def erase_for_good(database: Database, server: int, phrase: str, where: Where) -> int:
    """Erases the messages that `count` counts. No block keeps them out, so each gets a tombstone."""
    erased = 0
    async for page in _matches_in(database, server, [phrase, f"{phrase} s"], where):
        async with database.transaction() as tx:
            await erasing.add_tombstones(tx, [Tombstone(match.key, server, FOREVER, 0) for match in page])
            erased += await _mark_erased(tx, page)
    return erased


async def _phrases(reader: Reader, server: int) -> tuple[str, ...]:
    rows = await reader.fetch("SELECT phrase FROM blocks WHERE server = ?", server)
    return tuple(sorted(phrase for (phrase,) in rows))


async def _insert(tx: Transaction, server: int, phrases: Sequence[str]) -> None:
    """Adds the blocks that are new, with no right to erase."""
    blocked = set(await _phrases(tx, keys.checked_id(server)))
    if len(blocked.union(phrases)) > MAX_BLOCKS:
        raise BadInput(f"A server can block up to {MAX_BLOCKS:,} phrases. Unblock some first.")
    await tx.insert("blocks", [(server, phrase, 1, 0) for phrase in set(phrases) - blocked])
    await state.take_numbers(tx, state.ERASURES, 1)


async def _enforce(database: Database, server: int, phrases: Sequence[str], where: Where | None) -> int:
    """Erases the matches that meet `where`, or none without it, and marks the blocks as enforced."""
    erased = 0
    if where:
        async for page in _matches_in(database, server, phrases, where):
            async with database.transaction() as tx:
                erased += await _mark_erased(tx, page)
    async with database.transaction() as tx:
        for phrase in phrases:
            await tx.execute("UPDATE blocks SET enforced = 1 WHERE server = ? AND phrase = ?", server, phrase)
    return erased


async def _mark_erased(tx: Transaction, matches: Sequence[Match]) -> int:
    ids = [match.id for match in matches]
    # The stored version may be learned again, but not one from before its last edit.
    edits = await tx.fetch(
        f"""SELECT m.key, c.server, m.edited_at, 0 FROM {LIVE_IN_CHANNELS}
            WHERE m.id IN ? AND m.edited_at > 0 AND m.upload + 0 IS NULL""",
        ids,
    )
    newest = {(row[0], row[1]): Tombstone(*row) for row in sorted(map(tuple, edits))}
    await erasing.add_tombstones(tx, list(newest.values()))
    erased, _ = await erasing.mark_erased(tx, Where("m.id IN ?", ids))
    return erased


async def _segments(reader: Reader, scope: Scope) -> dict[int, int]:
    """Returns the channel's key of each segment of a scope."""
    channels = channels_in(scope)
    rows = await reader.fetch(
        f"SELECT s.id, c.key FROM channels c CROSS JOIN segments s WHERE s.channel = c.id AND {channels.sql}",
        *channels.arguments,
    )
    return {row[0]: row[1] for row in rows}


async def _matches_in(
    reader: Reader, server: int, phrases: Sequence[str], where: Where
) -> AsyncIterator[list[Match]]:
    async for page in _matches(reader, phrases, await _segments(reader, Scope(server, voices=True)), where):
        yield page


async def _matches(
    reader: Reader, phrases: Sequence[str], segments: Collection[int], where: Where
) -> AsyncIterator[list[Match]]:
    """Yields pages of the messages in these segments that meet `where` and surely hold a phrase."""
    search = await asyncio.to_thread(_Search, phrases)
    for segment in segments:
        async for page in search.matches_among(reader, await search.candidates(reader, segment, where)):
            yield page


class _Search:
    """Finds the messages that hold some phrases. The index narrows them down, and their text decides."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._may_hold = finder_through_disguises(tuple(phrases))
        self._whole_words = WholeWords(phrases)
        self._edges = [sorted(map(span_of_stem, roots)) for roots in self._whole_words.stems_at_edges()]
        self._clues = {max(phrase.replace("*", "").split(), key=len) for phrase in phrases}

    async def candidates(self, reader: Reader, segment: int, where: Where) -> list[int]:
        """Lists the ids of a segment's messages that meet `where` and may match."""
        wanted = Where("m.segment = ?", segment)
        if self._edges:
            with_stem = """SELECT message FROM rows(? AS low, high) AS span CROSS JOIN occurrences
                           WHERE segment = ? AND ngram BETWEEN span.low AND span.high"""
            # The index lacks the words of a GIF's link, and of a secret that an upgrade hid.
            wanted = Where(
                f"""m.id IN ({" INTERSECT ".join([with_stem] * len(self._edges))}
                             UNION SELECT id FROM messages WHERE segment = ? AND original IS NOT NULL)""",
                *(value for spans in self._edges for value in (spans, segment)),
                segment,
            )
        elif 0 < len(self._clues) <= MOST_SCANNED_FOR:
            # The index holds hashes, which no wildcard can use. The engines agree on case only in ASCII,
            # and there not on I, whose small form depends on PostgreSQL's locale.
            wanted &= Where(
                "m.original IS NOT NULL OR non_ascii(m.text)" + " OR LOWER(m.text) LIKE ?" * len(self._clues),
                *(f"%{clue.replace('i', '_')}%" for clue in self._clues),
            )
        wanted &= where
        rows = await reader.fetch(f"SELECT m.id FROM live m WHERE {wanted.sql}", *wanted.arguments)
        return sorted(id for (id,) in rows)

    async def matches_among(self, reader: Reader, ids: list[int]) -> AsyncIterator[list[Match]]:
        """Reads these messages, and yields pages of those that match."""
        for start in range(0, len(ids), records.PAGE):
            rows = await reader.fetch(
                "SELECT id, key, segment, text, original FROM live WHERE id IN ?",
                ids[start : start + records.PAGE],
            )
            if page := await asyncio.to_thread(self._matches, rows):
                yield page

    def _matches(self, rows: Sequence[Row]) -> list[Match]:
        """Returns those of the rows (id, key, segment, text, original) that match."""
        found = []
        for id, key, segment, text, original in rows:
            words = self._said_in(gif_words(original or "") or text)
            if words or (original and not gif_words(original) and self._said_in(original)):
                found.append(Match(id, key, segment, sorted(words)[:WORDS_KEPT]))
        return found

    def _said_in(self, text: str) -> set[str]:
        return self._whole_words.said_in(text) if self._may_hold(text) else set()
