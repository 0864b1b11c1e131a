"""What was said lately from one scope. It holds hashes and ids, never words."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count
from math import sqrt
from zlib import crc32

from models.chain.lines import Line
from models.speech.pool import plain_words

# Uses of a message that are remembered, at 16 bytes each. Most sentences have two. Fewer would let
# sentences and their sources come round sooner.
SOURCES = 3_000
RUN_WORDS = 6  # So many words in a row are heard as a repeat. Fewer would rule out everyday phrases.
RUNS = 1_000  # Remembered, at 4 bytes each: those of about 150 sentences. More take longer to search.


class Recent:
    """Starts from `rows` of (sentence hash, source id), oldest first. `on_note` is told of each new one."""

    def __init__(self, rows: Iterable[Sequence[int]], on_note: Callable[[int, list[int]], None]) -> None:
        self._on_note = on_note
        # Each has the newest first. The first two have an entry for each source of each sentence.
        newest_first = list(rows)[::-1]
        self._sentences = array("q", [row[0] for row in newest_first])
        self._sources = array("q", [row[1] for row in newest_first])
        self._runs = array("I")

    def note(self, line: Line) -> None:
        """Records that a line was said."""
        sentence, sources = _hash(line.states), list(dict.fromkeys(source.id for source in line.sources))
        self._sentences = (array("q", [sentence] * len(sources)) + self._sentences)[:SOURCES]
        self._sources = (array("q", sources) + self._sources)[:SOURCES]
        self._runs = (array("I", _runs(line)) + self._runs)[:RUNS]
        self._on_note(sentence, sources)

    def forget(self, ids: set[int]) -> None:
        """Drops every sentence that one of these messages was a source of."""
        if ids.isdisjoint(self._sources):
            return
        gone = set(compress(self._sentences, map(ids.__contains__, self._sources)))
        kept = [sentence not in gone for sentence in self._sentences]
        self._sentences = array("q", compress(self._sentences, kept))
        self._sources = array("q", compress(self._sources, kept))
        self._runs = array("I")  # They are not kept by source.

    def staleness(self, line: Line) -> float:
        """0 for a line that was not said lately, else from 1 up to 2 for the very last one."""
        at = _index(self._sentences, _hash(line.states))
        return 0.0 if at is None else 1 + 1 / sqrt(at + 1)

    def repeats_a_run(self, line: Line) -> bool:
        """Whether the line shares RUN_WORDS words in a row with one of the last sentences."""
        return any(_index(self._runs, run) is not None for run in _runs(line))

    def ages(self, most: int) -> dict[int, int]:
        """For the messages among the last `most` sources, by id: how many sources were used since."""
        sources = self._sources[:most]
        return dict(zip(reversed(sources), count(len(sources) - 1, -1), strict=False))


def _index(hashes: "array[int]", wanted: int) -> int | None:
    """Where a hash first stands. Searching the bytes is many times quicker than `array.index`."""
    stored, sought = hashes.tobytes(), array(hashes.typecode, [wanted])
    at = stored.find(sought)
    while at > 0 and at % hashes.itemsize:  # That match straddles two hashes.
        at = stored.find(sought, at + 1)
    return None if at < 0 else at // hashes.itemsize


def _hash(words: Sequence[str]) -> int:
    """A hash that is the same in every process, as `hash` is not."""
    return crc32(" ".join(words).encode())


def _runs(line: Line) -> list[int]:
    words = plain_words(line.text)
    return [_hash(words[at : at + RUN_WORDS]) for at in range(len(words) - RUN_WORDS + 1)]
