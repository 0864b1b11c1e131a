"""Recognises writing that is already stored, even if it was split, cleaned or credited in another way.

A fingerprint changes with the way that a file is read, so this goes by words: it looks for the same runs of
words in what earlier files put in the same channel, across the ends of messages.
"""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from models.chain.ngrams import Codes, span_of
from models.message import MAX_ID, Origin, Outcome
from models.patterns import lazy_re
from models.storage.engine.database import Reader
from models.storage.learning.entries import Entry
from models.storage.schema import keys, state
from models.text.words import as_written, fold

# Shorter runs are shared by chance more often. Longer ones miss the words between two changes.
RUN_WORDS = 8
# A sentence is only known if this many words within NEARBY_WORDS of it are known too, or most of a shorter
# file. That keeps the phrases and quotations that two books share. More would miss a stored excerpt.
ENOUGH_WORDS = 400
ENOUGH_SHARE = 0.6
NEARBY_WORDS = 600
PROMISING_RUNS = 50  # A page that shares this many runs with a batch has its neighbours compared too.

PAGE = 256  # Stored messages are compared a page at a time: those whose ids share `id // PAGE`.
MOST_PAGES = 100  # For one batch. More finds a text that is more scattered, and takes longer.
PROBES = 24  # Phrases of a batch that are looked up in the index, in case no sentence is stored as it is.
PROBED_ROWS = 16  # For each. A phrase that has more tells little of where a passage is.
PROBED_PAGES = 8
DISTINCTIVE_CHARS = 30  # A shorter sentence occurs in too many places to tell where a passage is.
MOST_ANCHORS = 2_000  # Looked up at once. More find more earlier copies, and take longer.
MOST_MATCHED_RANGES = 1_000  # Remembered for one file. More take more memory.

# Each character of a script without spaces counts as a word, since the breaks depend on the segmenter.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WORD = lazy_re(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

_READERS_NOTE = lazy_re(
    r"《[^《》]{1,50}》|［＃[^［］]{0,300}］"
)  # In Japanese books. They may have been stored.
_CLAUSE_END = lazy_re(r"[.!?:…。！？：\n]")

_ANY_SPEAKER = -1
# "+ 0" keeps the planner on the index that the rest of each query is written for.
_FROM_FILES = (
    f"m.speaker + 0 BETWEEN ? AND ? AND m.key + 0 < 0 AND m.origin IN ('{Origin.PROSE}', '{Origin.FILE}')"
)
_EARLIER_PROSE = f"m.segment + 0 IN ? AND {_FROM_FILES}"


@dataclass(slots=True)
class StoredProse:
    """What one speaker had in one channel before an import began, and how far the import has come."""

    segments: list[int]
    speakers: tuple[int, int]  # The lowest and the highest id: one speaker's twice, or else everyone's.
    last_id: int
    last_page: int | None = None  # The last that matched the previous batch.
    last_texts: list[str] = field(default_factory=list)  # The end of the previous batch.
    # Ids of messages that this file matched by fingerprint. They cannot also stand for its later repeats.
    matched: deque[range] = field(default_factory=lambda: deque(maxlen=MOST_MATCHED_RANGES))


class Comparison:
    """Compares consecutive new sentences with stored text, and remembers which of their words it found."""

    def __init__(self, texts: Sequence[str]) -> None:
        words: list[int] = []
        self._sentences: list[tuple[int, int]] = []  # Each one's start and end.
        self._clauses: list[tuple[int, int, int]] = []  # Each one's start, end and hash.
        for text in texts:
            start = len(words)
            for clause in _clauses(text):
                self._clauses.append((len(words), len(words) + len(clause), hash(clause)))
                words += clause
            self._sentences.append((start, len(words)))
        self._size = len(words)
        self._runs = _run_hashes(words)
        self._wanted = set(self._runs)
        self._found_runs: set[int] = set()
        self._found_clauses: set[int] = set()

    def look_in(self, stored: Iterable[str]) -> bool:
        """Takes note of what consecutive stored sentences share with ours. True if that is a passage."""
        clauses = [clause for text in stored for clause in _clauses(text)]
        shared = self._wanted.intersection(_run_hashes([word for clause in clauses for word in clause]))
        self._found_runs |= shared
        self._found_clauses.update(map(hash, clauses))
        return len(shared) >= min(PROMISING_RUNS, len(self._wanted) or 1)

    def known(self, matched: Sequence[bool]) -> list[bool]:
        """Returns, for each sentence, whether it was found whole within a passage that was found too.

        `matched` tells which were found by their fingerprints.
        """
        spans = [span for span, is_matched in zip(self._sentences, matched, strict=True) if is_matched]
        spans += [(at, at + RUN_WORDS) for at, run in enumerate(self._runs) if run in self._found_runs]
        spans += [(start, end) for start, end, clause in self._clauses if clause in self._found_clauses]
        is_found = bytearray(self._size)
        for start, end in spans:
            is_found[start:end] = b"\1" * (end - start)
        enough = min(ENOUGH_WORDS, max(ENOUGH_SHARE * self._size, RUN_WORDS))
        return [
            0 not in is_found[start:end]
            and is_found[max(start - NEARBY_WORDS, 0) : end + NEARBY_WORDS].count(1) >= enough
            for start, end in self._sentences
        ]


class KnownProse:
    """Finds the sentences of one import that are already stored. Give it each batch before storing that."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._last_id: int | None = None
        self._earlier: dict[tuple[int, int, int], StoredProse | None] = {}

    async def mark(self, entries: Sequence[Entry]) -> None:
        """Sets the outcome of each sentence that an earlier import stored to KNOWN."""
        await self._mark_parts([entry for entry in entries if entry.message.part_of])
        groups = defaultdict(list)
        for entry in entries:
            message = entry.message
            if (
                message.known_by_words or message.origin is Origin.PROSE
            ) and entry.outcome is Outcome.LEARNED:
                # Who says which words of a play is itself a matter of how it is read.
                by_anyone = message.known_by_words and not message.voice
                groups[message.server, entry.channel, _ANY_SPEAKER if by_anyone else entry.speaker].append(
                    entry
                )
        for origin, sentences in groups.items():
            if origin not in self._earlier:
                self._earlier[origin] = await self._find_earlier(*origin)
            if earlier := self._earlier[origin]:
                await self._mark_known(sentences, earlier)

    async def _mark_parts(self, parts: list[Entry]) -> None:
        """Sets the outcome of each part of a row that is stored whole to KNOWN."""
        if not parts:
            return
        whole_keys = [-(part.message.part_of or 0) for part in parts]
        stored = await self._reader.fetch(
            """SELECT c.server, m.key FROM live m JOIN segments s ON s.id = m.segment
               JOIN channels c ON c.id = s.channel WHERE m.key IN ? AND m.origin = ?""",
            *(list(set(whole_keys)), Origin.FILE.value),
        )
        wholes = set(map(tuple, stored))
        for part, key in zip(parts, whole_keys, strict=True):
            if (part.message.server, key) in wholes:
                part.outcome = Outcome.KNOWN

    async def _find_earlier(self, server: int, channel: int, speaker: int) -> StoredProse | None:
        if self._last_id is None:
            self._last_id = await state.read(self._reader, "messages")
        if speaker not in (keys.NOBODY, _ANY_SPEAKER):
            ids = await self._reader.fetch(
                "SELECT id FROM speakers WHERE server = ? AND key = ?", server, speaker
            )
            if not ids:
                return None
            speaker = ids[0][0]
        speakers = (keys.NOBODY, MAX_ID) if speaker == _ANY_SPEAKER else (speaker, speaker)
        segments = await self._reader.fetch(
            """SELECT DISTINCT s.id FROM channels c CROSS JOIN segments s CROSS JOIN speaker_counts t
               WHERE c.server = ? AND c.key = ? AND s.channel = c.id AND t.segment = s.id
               AND t.speaker BETWEEN ? AND ? ORDER BY s.id""",
            *(server, channel, *speakers),
        )
        return (
            StoredProse([segment for (segment,) in segments], speakers, self._last_id) if segments else None
        )

    async def _mark_known(self, entries: list[Entry], earlier: StoredProse) -> None:
        context, texts = earlier.last_texts, [entry.text for entry in entries]
        earlier.last_texts = _last_sentences([*context, *texts])
        same = await self._reader.fetch(
            f"SELECT m.id, m.key FROM live m WHERE m.key IN ? AND {_EARLIER_PROSE} ORDER BY m.id + 0",
            *([entry.key for entry in entries], earlier.segments, *earlier.speakers),
        )
        _extend_ranges(earlier.matched, [id for id, _ in same])
        if len(same) < len(entries):  # Otherwise their fingerprints will tell.
            same_keys = {key for _, key in same}
            comparison = await asyncio.to_thread(Comparison, [*context, *texts])
            pages = await self._likely_pages([e for e in entries if e.key not in same_keys], earlier)
            await self._search(comparison, [*(id // PAGE for id, _ in same[-1:]), *pages], earlier)
            matched = [False] * len(context) + [entry.key in same_keys for entry in entries]
            known = await asyncio.to_thread(comparison.known, matched)
            for entry, is_known in zip(entries, known[len(context) :], strict=True):
                if is_known:
                    entry.outcome = Outcome.KNOWN

    async def _likely_pages(self, entries: list[Entry], earlier: StoredProse) -> list[int]:
        """Returns the pages where a stored copy of the batch may be, likeliest first."""
        text_hashes = list({entry.text_hash for entry in entries if len(entry.text) >= DISTINCTIVE_CHARS})
        anchors = await self._reader.fetch(
            f"""SELECT m.id FROM live m WHERE m.segment IN ? AND m.text_hash IN ?
                AND m.id + 0 <= ? AND {_FROM_FILES} LIMIT {MOST_ANCHORS}""",
            *(earlier.segments, text_hashes, earlier.last_id, *earlier.speakers),
        )
        pages = [page for page, _ in Counter(id // PAGE for (id,) in anchors).most_common()]
        if earlier.last_page is not None:
            pages.insert(0, earlier.last_page)
        return [*pages, *await self._pages_with_phrases(entries, earlier)]

    async def _pages_with_phrases(self, entries: list[Entry], earlier: StoredProse) -> list[int]:
        """Returns the pages that have most of a few phrases from all over the batch. Rare ones count most."""
        votes: defaultdict[int, float] = defaultdict(float)
        for entry in entries[:: len(entries) // PROBES + 1]:
            words = entry.text.split(maxsplit=2 * RUN_WORDS)
            found = await self._reader.fetch(
                f"""SELECT message FROM occurrences WHERE segment IN ? AND ngram BETWEEN ? AND ?
                    AND speaker + 0 BETWEEN ? AND ? AND message + 0 <= ? LIMIT {PROBED_ROWS}""",
                *(earlier.segments, *span_of(words[len(words) // 3 :][:3], Codes())),
                *(*earlier.speakers, earlier.last_id),
            )
            for page in {id // PAGE for (id,) in found}:
                votes[page] += 1 / len(found)
        return sorted(votes, key=votes.__getitem__, reverse=True)[:PROBED_PAGES]

    async def _search(self, comparison: Comparison, pages: list[int], earlier: StoredProse) -> None:
        """Compares these pages, and the neighbours of each that holds a passage of the batch."""
        waiting, seen, matching = deque(pages), set[int](), []
        while waiting and len(seen) < MOST_PAGES:
            page = waiting.popleft()
            if page in seen:
                continue
            seen.add(page)
            texts = await self._texts(page, earlier)
            if await asyncio.to_thread(comparison.look_in, texts):
                matching.append(page)
                waiting.extendleft([page - 1, page + 1])
        earlier.last_page = max(matching, default=None)

    async def _texts(self, page: int, earlier: StoredProse) -> list[str]:
        """Returns a page's sentences, after enough of those before it for a run that crosses into it."""
        first, last = page * PAGE - RUN_WORDS, min((page + 1) * PAGE - 1, earlier.last_id)
        rows = await self._reader.fetch(
            f"SELECT m.id, m.text FROM live m WHERE m.id BETWEEN ? AND ? AND {_EARLIER_PROSE} ORDER BY m.id",
            *(first, last, earlier.segments, *earlier.speakers),
        )
        taken = [ids for ids in earlier.matched if ids.start <= last and ids.stop > first]
        return [text for id, text in rows if not any(id in ids for ids in taken)]


def _clauses(text: str) -> list[tuple[int, ...]]:
    """Returns the hashes of the words between each two stops or colons, in any case and punctuation."""
    clauses = _CLAUSE_END.split(_READERS_NOTE.sub("", fold(as_written(text))))
    return [tuple(map(hash, words)) for words in map(_WORD.findall, clauses) if words]


def _run_hashes(words: list[int]) -> list[int]:
    """Returns a hash of each run of RUN_WORDS words, by where it starts."""
    return list(map(hash, zip(*(words[offset:] for offset in range(RUN_WORDS)), strict=False)))


def _last_sentences(texts: list[str]) -> list[str]:
    """Returns the last sentences, with at least NEARBY_WORDS words if there are that many."""
    last = texts[-NEARBY_WORDS:]
    sizes = accumulate(sum(map(len, _clauses(text))) for text in reversed(last))
    count = next((count for count, size in enumerate(sizes, 1) if size >= NEARBY_WORDS), len(last))
    return last[-count:]


def _extend_ranges(ranges: deque[range], ids: list[int]) -> None:
    for id in ids:
        start = ranges.pop().start if ranges and ranges[-1].stop == id else id
        ranges.append(range(start, id + 1))
