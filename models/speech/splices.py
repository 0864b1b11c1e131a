"""Splicing: the head of one line and the tail of another, joined where they say the same words."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from models.speech.lines import Line, lines_of
from models.storage.corpus import Stored

MAX_PLACES = 12  # Per pair or word, which bounds the work on text like "ha ha ha ha".

_PLAIN_WORD = re.compile(r"\w+")

Place = tuple[Line, int]
Key = TypeVar("Key")


class Splice(NamedTuple):
    head: Line
    head_at: int  # Where the shared words start in each line.
    tail: Line
    tail_at: int
    shared: int
    length: int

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
        self._texts: list[str] = []
        self._plain: str | None = None

    def add(self, messages: Iterable[Stored]) -> list[Line]:
        """The lines of these messages. Copies of a message count once."""
        lines: dict[int, list[Line]] = {}
        for message in messages:
            identity = hash((message.lot, message.speaker))
            if identity not in self._by_lot:
                self._texts.append(message.text)
                self._plain = None
                self._by_lot[identity] = list(lines_of(message))
                for line in self._by_lot[identity]:
                    self.lines.append(line)
                    _note_places(self._pairs, pairwise(line.states), line)
            lines[identity] = self._by_lot[identity]
        return [line for group in lines.values() for line in group]

    def splices(self, seed: Line) -> list[Splice]:
        """Every way to join the seed with another line at two or more shared words."""
        return _splices(seed, map(self._pairs.get, pairwise(seed.states)))

    def loose_splices(self, seeds: Iterable[Line]) -> list[Splice]:
        """The same where one shared word is enough."""
        words: dict[str, list[Place]] = {}
        for line in self.lines:
            _note_places(words, line.states, line)
        return [splice for seed in seeds for splice in _splices(seed, map(words.get, seed.states))]

    def has_run(self, words: Sequence[str], length: int) -> bool:
        """Whether one message says that many of these plain words in a row."""
        if self._plain is None:
            self._plain = f" {' '.join(plain_words(' _ '.join(self._texts)))} "
        runs = (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))
        return any(f" {run} " in self._plain for run in runs)


def plain_words(text: str) -> list[str]:
    """What a reader compares to tell a copy: neither case, punctuation nor emoji make a line new."""
    return _PLAIN_WORD.findall(text.casefold())


def _note_places(places: dict[Key, list[Place]], keys: Iterable[Key], line: Line) -> None:
    for at, key in enumerate(keys):
        if key not in places:
            places[key] = [(line, at)]
        elif len(places[key]) < MAX_PLACES:
            places[key].append((line, at))


def _splices(seed: Line, matches: Iterable[list[Place] | None]) -> list[Splice]:
    """`matches` says where else each of the seed's places was said."""
    splices = []
    ours = seed.states
    for at, places in enumerate(matches):
        for other, other_at in places or ():
            theirs = other.states
            if other is seed or (at and other_at and ours[at - 1] == theirs[other_at - 1]):
                continue  # Shared words are taken from their start, once.
            ours_left, theirs_left = len(ours) - at, len(theirs) - other_at
            shared = 1
            while (
                shared < ours_left and shared < theirs_left and ours[at + shared] == theirs[other_at + shared]
            ):
                shared += 1
            if at and shared < theirs_left:
                splices.append(Splice(seed, at, other, other_at, shared, at + theirs_left))
            if other_at and shared < ours_left:
                splices.append(Splice(other, other_at, seed, at, shared, other_at + ours_left))
    return splices
