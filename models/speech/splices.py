"""Splicing: the head of one line and the tail of another, joined where they say the same words."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from models.speech.lines import Line, lines_of
from models.storage.corpus import Stored

MAX_PLACES = 12  # Per pair or word, which bounds the work on text like "ha ha ha ha".

Place = tuple[Line, int]


class Splice(NamedTuple):
    head: Line
    head_at: int  # Where the shared words start in each line.
    tail: Line
    tail_at: int
    shared: int

    @property
    def length(self) -> int:
        return self.head_at + len(self.tail.words) - self.tail_at

    def line(self) -> Line:
        # The last shared word comes from the tail, which knows whether a space follows it.
        head, tail = self.head, self.tail
        cut, resume = self.head_at + self.shared - 1, self.tail_at + self.shared - 1
        return Line(
            head.words[:cut] + tail.words[resume:],
            head.states[:cut] + tail.states[resume:],
            head.sources[:cut] + tail.sources[resume:],
            head.opens,
            tail.closes,
        )


class Pool:
    """The lines read so far for one sentence, with the places of their pairs."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._by_lot: dict[int, list[Line]] = {}
        self._pairs: dict[tuple[str, str], list[Place]] = {}

    def add(self, messages: Iterable[Stored]) -> list[Line]:
        """The lines of these messages. Copies of a message count once."""
        lines: dict[int, list[Line]] = {}
        for message in messages:
            identity = hash((message.lot, message.speaker))
            if identity not in self._by_lot:
                self._by_lot[identity] = list(lines_of(message))
                for line in self._by_lot[identity]:
                    self._index(line)
            lines[identity] = self._by_lot[identity]
        return [line for group in lines.values() for line in group]

    def splices(self, seed: Line) -> Iterator[Splice]:
        """Every way to join the seed with another line at two or more shared words."""
        for at, pair in enumerate(pairwise(seed.states)):
            for other, other_at in self._pairs.get(pair, ()):
                if other is not seed:
                    yield from _both_ways(seed, at, other, other_at)

    def loose_splices(self, seeds: Iterable[Line]) -> Iterator[Splice]:
        """The same where one shared word is enough."""
        words: dict[str, list[Place]] = {}
        for line in self.lines:
            for at, state in enumerate(line.states):
                words.setdefault(state, []).append((line, at))
        for seed in seeds:
            for at, state in enumerate(seed.states):
                for other, other_at in words.get(state, [])[-MAX_PLACES:]:
                    if other is not seed:
                        yield from _both_ways(seed, at, other, other_at)

    def longest_copy(self, states: list[str]) -> int:
        """The most words in a row that also stand in a row in one line."""
        longest = 1
        for at, pair in enumerate(pairwise(states)):
            for other, other_at in self._pairs.get(pair, ()):
                while at + longest < len(states) and (
                    states[at : at + longest + 1] == other.states[other_at : other_at + longest + 1]
                ):
                    longest += 1
        return longest

    def _index(self, line: Line) -> None:
        self.lines.append(line)
        for at, pair in enumerate(pairwise(line.states)):
            places = self._pairs.setdefault(pair, [])
            if len(places) < MAX_PLACES:
                places.append((line, at))


def _both_ways(one: Line, at: int, other: Line, other_at: int) -> Iterator[Splice]:
    ours, theirs = one.states, other.states
    if at and other_at and ours[at - 1] == theirs[other_at - 1]:
        return  # The same shared words were found from their start.
    shared, most = 1, min(len(ours) - at, len(theirs) - other_at)
    while shared < most and ours[at + shared] == theirs[other_at + shared]:
        shared += 1
    if at and other_at + shared < len(theirs):
        yield Splice(one, at, other, other_at, shared)
    if other_at and at + shared < len(ours):
        yield Splice(other, other_at, one, at, shared)
