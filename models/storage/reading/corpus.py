"""The text of one scope, read on demand. Nothing is cached, so what is forgotten is gone at once."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import accumulate, pairwise
from math import ceil
from random import Random
from typing import NamedTuple, Self

from models.chain.budget import work_on
from models.chain.index import IndexRow, Stored
from models.chain.ngrams import TEXT_HASHES, Span, text_hash_of
from models.message import Origin
from models.scope import Scope
from models.storage.engine.database import Reader, Row
from models.storage.reading import records
from models.storage.reading.addressees import Addressees
from models.storage.schema.conditions import Where, channels_in, speaker_ids

_SELECT = "SELECT id, key, segment, speaker, text_hash, text FROM live"
_GIFS = f"FROM live WHERE origin = '{Origin.GIF}' AND"

# The most rows of the index that a look-up passes in search of an author's, or of other words. Higher limits
# find more in a crowd, and hold a reader longer. A full segment of chat has its commonest word 20,000 times.
PROBED_ROWS = 5_000
SEARCHED_ROWS = 200_000
COUNTED_MESSAGES = 200_000  # In the segments that one query counts.
PORTION = 250  # Messages of a large sample that are read at once.
# The messages and the segments that an even sample is picked from. More cover more, and take longer.
MOST_PASSED = 1_000_000
MOST_SEGMENTS = 2_000
MOST_GIFS = 200  # Read to choose among. More find a fitting one more often, and take longer.
# Messages drawn again when most of a sample is blocked. More find rarer ones that are not, and take longer.
MOST_REDRAWN = 5_000  # For one sample.
MOST_REDRAWN_IN_ALL = 20_000  # For one request.

# Given a server and some segments: the (id, segment, speaker) of their messages that await erasure.
FindWithheld = Callable[[int, list[int]], Awaitable[Sequence[Row]]]


class Gif(NamedTuple):
    """A stored GIF: its message's id and key, and its link."""

    id: int
    key: int
    link: str


class Borrowed(NamedTuple):
    """Text in a second database, which shares no id with the first. The lists are as in `Corpus.of`."""

    reader: Reader
    cells: list[Row]
    withheld: list[Row]


class _Both(NamedTuple):
    """Two databases, read as one."""

    first: Reader
    second: Reader

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        return [*await self.first.fetch(sql, *arguments), *await self.second.fetch(sql, *arguments)]


class Corpus:
    """The messages of a scope, and the look-ups that speech makes in them. Make one with `of`.

    `cells` count its messages, as (segment, speaker or 0, messages). `withheld` are ids that it must not see.
    """

    def __init__(
        self,
        reader: Reader,
        cells: Sequence[Sequence[int]],
        speakers: list[int] | None,
        withheld: list[int],
        is_blocked: Callable[[str], bool] | None,
        addressees: Addressees | None,
    ) -> None:
        self._reader = reader
        self._cells = cells
        self._ends = list(accumulate(cell[2] for cell in cells))
        self.speakers = speakers
        self.lead: Corpus | None = None  # In a blend with EVERYONE: the others' part, which gives the frames.
        self.size = self._ends[-1] if cells else 0
        self.segments: dict[int, int] = {}  # The number of messages in each.
        for segment, _, messages in cells:
            self.segments[segment] = self.segments.get(segment, 0) + messages
        self._withheld = withheld
        self._addressees = addressees
        self._is_blocked = is_blocked
        self._blocked: set[int] = set()  # The ids of the messages that were found to be blocked.
        self._redraws_left = MOST_REDRAWN_IN_ALL
        # Every query takes one of these two conditions, or ids that came from one that did.
        self._own_occurrences = self._own_messages = (
            Where("true") if speakers is None else Where("speaker IN ?", speakers)
        )
        if withheld:
            self._own_occurrences &= Where("NOT message IN ?", withheld)
            self._own_messages &= Where("NOT id IN ?", withheld)

    @classmethod
    async def of(
        cls,
        reader: Reader,
        scope: Scope,
        find_withheld: FindWithheld,
        is_blocked: Callable[[str], bool] | None = None,
        *,
        without_addressees: bool = False,
        borrowed: Borrowed | None = None,
    ) -> Self:
        """Counts a scope's messages, and returns the corpus. Three things can be left out of what it reads:

        - the messages that `find_withheld` lists, which its sizes leave out too;
        - the messages that `is_blocked` refuses, which its sizes still count;
        - the names that lines open with, as in "tess: hello". `rows` keeps those, so that walks stay exact.
        """
        cells = await _cells(reader, scope)
        # In this order, an erasure that is committed between the two is not subtracted twice.
        withheld = await find_withheld(scope.server, [cell[0] for cell in cells])
        addressees = Addressees(reader, scope) if without_addressees else None
        if borrowed:
            reader = _Both(reader, borrowed.reader)
            cells, withheld = [*cells, *borrowed.cells], [*withheld, *borrowed.withheld]
        if withheld:
            gone = Counter((segment, speaker if scope.authors else 0) for _, segment, speaker in withheld)
            left = [(segment, speaker, size - gone[segment, speaker]) for segment, speaker, size in cells]
            cells = [cell for cell in left if cell[2] > 0]
        speakers = sorted({cell[1] for cell in cells}) if scope.authors else None
        return cls(reader, cells, speakers, [row[0] for row in withheld], is_blocked, addressees)

    def some_segments(self, messages: int, most: int, rng: Random) -> list[int]:
        """Draws a few segments, big ones more often, that hold about this many messages between them."""
        if len(self.segments) <= most and self.size <= messages:
            return list(self.segments)
        chosen: dict[int, int] = {}
        for segment, _, _ in rng.choices(self._cells, cum_weights=self._ends, k=most):
            chosen[segment] = self.segments[segment]
            if sum(chosen.values()) >= messages:
                break
        return list(chosen)

    async def sample(self, amount: int, rng: Random) -> list[Stored]:
        """Draws up to this many messages at random, and draws again if over half of them are blocked."""
        found, drawn = await self._draw(amount, rng), amount
        most = min(self.size, MOST_REDRAWN, self._redraws_left)
        while self._blocked and len(found) < amount / 2 and drawn < most:
            drawn = min(drawn * 8, most)
            self._redraws_left -= drawn
            found = await self._draw(drawn, rng)
        return sorted(rng.sample(found, amount)) if len(found) > amount else found

    async def sample_in_portions(self, amount: int, rng: Random) -> AsyncIterator[list[Stored]]:
        """Yields a large `sample` in parts, for a caller that may stop early. A message can recur."""
        if self.size > amount:
            for _ in range(0, amount, PORTION):
                yield await self.sample(min(amount, PORTION), rng)
            return
        ids = [id async for page in self.pages_of_ids() for id in page]
        rng.shuffle(ids)
        for first in range(0, len(ids), PORTION):
            yield await self.load(ids[first : first + PORTION])

    async def probe(
        self, spans: Sequence[Span], segments: list[int], avoid: list[int], rng: Random
    ) -> list[Stored]:
        """Draws a message from each segment with an occurrence in each span. Spans must be of one width."""
        if not spans:
            return []
        own, mask = self._own_occurrences, spans[0][1] - spans[0][0]
        near = _first_occurrences("segment = s.id AND ngram BETWEEN {}", PROBED_ROWS)
        first = f"SELECT message FROM {near} WHERE {own.sql} AND NOT message IN ? LIMIT 1"
        after = first.format(f"p.start AND p.start | {mask}")
        before = first.format(f"p.start - (p.start & {mask}) AND p.start")
        return await self._messages(
            f"""id IN (SELECT DISTINCT COALESCE(({after}), ({before}))
                       FROM rows(? AS id) AS s CROSS JOIN rows(? AS start) AS p)""",
            *(*own.arguments, avoid, *own.arguments, avoid, segments),
            [low + int(rng.random() * mask) for low, _ in spans],
        )

    async def messages_containing(
        self, spans: Sequence[Span], segments: list[int], most: int
    ) -> list[list[int]]:
        """Finds, for each span, the ids of up to `most` messages with an occurrence in it."""
        own = self._own_occurrences
        near = _first_occurrences("segment IN ? AND ngram BETWEEN ? AND ?", SEARCHED_ROWS)
        select = f"SELECT message FROM {near} WHERE {own.sql} LIMIT ?"
        rows = await self._reader.fetch(
            " UNION ALL ".join(f"SELECT {at}, message FROM ({select}) AS few" for at in range(len(spans))),
            *(value for span in spans for value in (segments, *span, *own.arguments, most)),
        )
        found: list[list[int]] = [[] for _ in spans]
        for at, message in rows:
            found[at].append(message)
        return found

    async def with_all(self, spans: Sequence[Span], segments: list[int], most: int) -> list[int]:
        """Returns the ids of up to `most` messages with an occurrence in every span."""
        own = self._own_occurrences
        near = _first_occurrences("segment IN ? AND ngram BETWEEN ? AND ?", SEARCHED_ROWS)
        select = f"SELECT DISTINCT message FROM {near} WHERE {own.sql}"
        rows = await self._reader.fetch(
            f"{' INTERSECT '.join([select] * len(spans))} ORDER BY 1 LIMIT ?",
            *(value for span in spans for value in (segments, *span, *own.arguments)),
            most,
        )
        return [message for (message,) in rows]

    async def count_occurrences(self, span: Span) -> AsyncIterator[Counter[int]]:
        """Counts a span's occurrences in each segment, and yields the counts of a few segments at a time."""
        own = self._own_occurrences
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for segment, messages in zip(self.segments, accumulate(self.segments.values()), strict=True):
            groups[(messages - 1) // COUNTED_MESSAGES].append(segment)
        for segments in groups.values():
            rows = await self._reader.fetch(
                f"""SELECT segment, COUNT(*) FROM occurrences
                    WHERE segment IN ? AND ngram BETWEEN ? AND ? AND {own.sql}
                    GROUP BY segment ORDER BY segment""",
                *(segments, *span, *own.arguments),
            )
            yield Counter({row[0]: row[1] for row in rows})

    async def rows(
        self, segment: int, start: tuple[int, int], end: int, skip: int, most: int
    ) -> list[IndexRow]:
        """Reads up to `most` rows of a segment: `skip` on from the (ngram, message) `start`, up to `end`.

        The row of a message that is erased or blocked comes without the message.
        """
        own = self._own_occurrences
        rows = await self._reader.fetch(
            f"""SELECT p.ngram, p.message, m.key, m.segment, m.speaker, m.text_hash, m.text
                FROM (SELECT ngram, message FROM occurrences
                      WHERE segment = ? AND (ngram, message) >= (?, ?) AND ngram <= ? AND {own.sql}
                      ORDER BY ngram, message LIMIT ? OFFSET ?) AS p
                LEFT JOIN live m ON m.id = p.message ORDER BY p.ngram, p.message""",
            *(segment, *start, end, *own.arguments, most, skip),
        )
        messages = await self._unblocked([Stored(*row[1:]) for row in rows if row[2] is not None])
        by_id = {message.id: message for message in messages}
        return [IndexRow(row[0], row[1], by_id.get(row[1])) for row in rows]

    async def has_said(self, text: str, segments: list[int]) -> bool:
        """Returns whether a whole message reads like this, as far as a hash can tell."""
        sql = "SELECT 1 FROM live WHERE segment IN ? AND text_hash = ? AND NOT id IN ? LIMIT 1"
        return bool(await self._reader.fetch(sql, segments, text_hash_of(text), self._withheld))

    async def any_prose(self, ids: list[int]) -> bool:
        """Returns whether one of these messages is a sentence of a book."""
        return bool(await self._reader.fetch("SELECT 1 FROM live WHERE id IN ? AND origin = 'prose'", ids))

    async def count_gifs(self) -> int:
        """Counts its GIFs. Each is a message with no words, so the chain never sees one."""
        return await self._count_gifs(Where("segment IN ?", list(self.segments)) & self._own_messages)

    async def some_gifs(self, rng: Random) -> list[Gif]:
        """Returns some GIFs as often as a message drawn at random would be one, and otherwise none."""
        [(segment, messages)] = rng.choices(list(self.segments.items()), list(self.segments.values()))
        where = Where("segment = ?", segment) & self._own_messages
        count = await self._count_gifs(where)
        if rng.random() * messages >= count:
            return []
        rows = await self._reader.fetch(
            f"SELECT id, key, original {_GIFS} {where.sql} ORDER BY key LIMIT ? OFFSET ?",
            *(*where.arguments, MOST_GIFS, rng.randrange(max(count - MOST_GIFS, 0) + 1)),
        )
        return list(map(Gif._make, rows))

    async def load(self, ids: list[int]) -> list[Stored]:
        """Reads those of these messages that are still stored, and not blocked."""
        return await self._messages("id IN ?", ids)

    async def load_own(self, ids: list[int]) -> list[Stored]:
        """As `load`, for ids from an earlier request: only those that are still in this scope."""
        own = self._own_messages
        found = await self._messages(f"id IN ? AND {own.sql}", ids, *own.arguments)
        return [message for message in found if message.segment in self.segments]

    async def pages_of_ids(self, segments: Sequence[int] | None = None) -> AsyncIterator[list[int]]:
        """Yields the ids of all its messages, or of those in some segments, a page at a time."""
        own = self._own_messages
        # No read stays open between pages, since that would keep forgotten text in the write-ahead log.
        for segment in segments or list(self.segments):
            rows = await self._reader.fetch(
                f"SELECT m.id FROM live m WHERE m.segment = ? AND ({own.sql}) ORDER BY m.id + 0",
                *(segment, *own.arguments),
            )
            for start in range(0, len(rows), records.PAGE):
                yield [id for (id,) in rows[start : start + records.PAGE]]

    async def pages(self, segments: Sequence[int] | None = None) -> AsyncIterator[list[Stored]]:
        """Yields all its messages, or those in some segments, a page at a time."""
        async for ids in self.pages_of_ids(segments):
            yield await self.load(ids)

    async def even_sample(self, most: int) -> list[int]:
        """Lists the ids of up to `most` messages from all over, for `texts`.

        Unlike in `sample`, a repeated line gets its full share.
        """
        segments = self.some_segments(MOST_PASSED, MOST_SEGMENTS, Random(0))
        stride = ceil(sum(self.segments[segment] for segment in segments) / most)
        if stride <= 1:
            return [id async for page in self.pages_of_ids(segments) for id in page]
        chosen = set(segments)
        cells = [cell for cell in self._cells if cell[0] in chosen]
        shares = pairwise(end // stride for end in accumulate((cell[2] for cell in cells), initial=0))
        wanted = [
            (*cell[:2], high - low) for cell, (low, high) in zip(cells, shares, strict=True) if high > low
        ]
        # It steps through an index by the hash of the text, and reads only the messages that it stops at.
        alike = "n.segment = m.segment" + ("" if self.speakers is None else " AND n.speaker = m.speaker")
        first = f"SELECT n.id FROM messages n WHERE {alike} {{}} ORDER BY n.text_hash, n.id LIMIT 1"
        after = first.format("AND (n.text_hash, n.id) > (m.text_hash, m.id)")
        rows = await self._reader.fetch(
            f"""WITH RECURSIVE picked (id, wanted) AS (
                    SELECT ({first.format("")}), m.wanted FROM rows(? AS segment, speaker, wanted) AS m
                    UNION ALL
                    SELECT ({after} OFFSET ?), wanted - 1
                    FROM picked CROSS JOIN messages m WHERE m.id = picked.id AND wanted > 1)
                SELECT id FROM picked WHERE id IS NOT NULL ORDER BY id""",
            wanted,
            stride - 1,
        )
        return [id for (id,) in rows]

    async def texts(self, ids: list[int], but_speakers: Sequence[int] = ()) -> list[str]:
        """Reads only the texts of some of its messages, blocked ones too. It is quicker than `load`."""
        own = self._own_messages & Where("NOT speaker IN ?", list(but_speakers))
        rows = await self._reader.fetch(
            f"SELECT text FROM live WHERE id IN ? AND {own.sql} ORDER BY id", ids, *own.arguments
        )
        texts = [text for (text,) in rows]
        return await self._addressees.left_out_of_texts(texts) if self._addressees else texts

    async def _draw(self, amount: int, rng: Random) -> list[Stored]:
        """Draws messages by the hash of their text. So a repeated line is no likelier than any other."""
        if self.size <= amount:
            return [message async for page in self.pages() for message in page]
        cells = rng.choices(self._cells, cum_weights=self._ends, k=amount)
        own = "" if self.speakers is None else "AND m.speaker = p.speaker"
        own += " AND NOT m.id IN ?"
        first = f"""SELECT m.id FROM live m WHERE m.segment = p.segment {own} AND m.text_hash >= {{}}
                    ORDER BY m.text_hash LIMIT 1"""
        # Without DISTINCT, here and in `probe`, PostgreSQL can repeat every look-up for each stored message.
        return await self._messages(
            f"""id IN (SELECT DISTINCT COALESCE(({first.format("p.text_hash")}), ({first.format(0)}))
                       FROM rows(? AS segment, speaker, text_hash) AS p)""",
            self._withheld,
            self._withheld,
            [(segment, speaker, rng.randrange(TEXT_HASHES)) for segment, speaker, _ in cells],
        )

    async def _messages(self, condition: str, *arguments: object) -> list[Stored]:
        """Reads the messages that meet a condition, without blocked ones and addressees."""
        rows = await self._reader.fetch(f"{_SELECT} WHERE {condition}", *arguments)
        messages = await self._unblocked(sorted(map(Stored._make, rows)))
        return await self._addressees.left_out_of(messages) if self._addressees else messages

    async def _unblocked(self, messages: list[Stored]) -> list[Stored]:
        is_blocked = self._is_blocked
        if not is_blocked:
            return messages
        new = [message for message in messages if message.id not in self._blocked]
        self._blocked |= await work_on(new, lambda: {one.id for one in new if is_blocked(one.text)})
        return [message for message in messages if message.id not in self._blocked]

    async def _count_gifs(self, where: Where) -> int:
        rows = await self._reader.fetch(f"SELECT COUNT(*) {_GIFS} {where.sql}", *where.arguments)
        return sum(count for (count,) in rows)


def _first_occurrences(condition: str, most: int) -> str:
    """Returns SQL for a table of the first `most` matching occurrences, which bounds any filter on it."""
    return f"""(SELECT message, speaker FROM occurrences WHERE {condition}
                ORDER BY segment, ngram, message LIMIT {most}) AS near"""


async def _cells(reader: Reader, scope: Scope) -> Sequence[Row]:
    """Counts the messages in each segment of a scope: in all, or by each of its authors if it names any."""
    channels = channels_in(scope)
    if not scope.authors:
        return await reader.fetch(
            f"""SELECT s.id, 0, s.messages FROM channels c CROSS JOIN segments s
                WHERE s.channel = c.id AND {channels.sql} AND s.messages > 0 ORDER BY c.id, s.id""",
            *channels.arguments,
        )
    # Speakers go by key, since the order of their ids tells who spoke first anywhere in the server.
    return await reader.fetch(
        f"""SELECT t.segment, t.speaker, t.messages
            FROM speaker_counts t CROSS JOIN segments s CROSS JOIN channels c
            WHERE t.speaker IN ? AND s.id = t.segment AND c.id = s.channel AND {channels.sql}
            ORDER BY c.id, s.id, (SELECT key FROM speakers WHERE id = t.speaker)""",
        await speaker_ids(reader, scope),
        *channels.arguments,
    )
