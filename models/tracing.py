"""Tracing a babble: which of its words each of its sources gave.

It is worked out by comparing the two texts, so nothing need be stored. Only the babble's own words are ever
shown, and of those only the ones that one of the given sources holds.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from models.message import Message
from models.patterns import lazy_regex
from models.text.segmenting import UNSPACED
from models.text.words import bare

LEFT_OUT = "…"

# Scripts without spaces are compared letter by letter, as a new line may be broken into words differently.
_UNSPACED = f"{UNSPACED}ー"
_WORD = lazy_regex(rf"(?:[{_UNSPACED}]\p{{P}}*|[^\s{_UNSPACED}]+)\s*")


@dataclass(frozen=True, slots=True)
class Part:
    """What one source gave to one line of a babble."""

    source: Message
    line: int  # Counted from 0.
    words: tuple[str | None, ...]  # The line's, each with the space after it. None if no source has it.
    own: tuple[int, ...]  # The places of this source's words.

    def marked(
        self,
        opening: str = "[",
        closing: str = "]",
        *,
        around: int | None = None,
        escape: Callable[[str], str] = str,
    ) -> str:
        """Writes the line with this source's words between two marks, and all others or so many `around`."""
        own, reach = set(self.own), len(self.words) if around is None else around

        def role(at: int) -> str:
            if self.words[at] is None or not self.own[0] - reach <= at <= self.own[-1] + reach:
                return LEFT_OUT
            return "own" if at in own else "other"

        text = ""
        for kind, places in groupby(range(len(self.words)), role):
            run = f"{LEFT_OUT} " if kind == LEFT_OUT else "".join(self.words[at] or "" for at in places)
            words, space = escape(run.rstrip()), " " * run[-1].isspace()
            text += f"{opening}{words}{closing}{space}" if kind == "own" else words + space
        return text.rstrip()


class _Run(NamedTuple):
    """Words in a row that a line shares with a source."""

    source: int
    line: int
    places: range


def trace(lines: Sequence[str], sources: Sequence[Message]) -> list[Part]:
    """Works out each source's part in each line, in the order of the lines and then of the sources.

    A word goes to the source that has the longest run around it. A source that is left with none, because it
    only shows that one word may follow another, gets its own longest run.
    """
    words = [_WORD.findall(line) for line in lines]
    runs = sorted(_shared_runs(words, sources), key=lambda run: -len(run.places))
    untaken = [set(range(len(line))) for line in words]
    taken: dict[tuple[int, int], set[int]] = {}  # By line and source.
    for run in runs:
        if untaken[run.line] and (places := untaken[run.line].intersection(run.places)):
            untaken[run.line] -= places
            taken.setdefault((run.line, run.source), set()).update(places)
    placed = {source for _, source in taken}
    for run in runs:
        if run.source not in placed:
            placed.add(run.source)
            taken[run.line, run.source] = set(run.places)
    shown = [
        tuple(None if at in left else word for at, word in enumerate(line))
        for line, left in zip(words, untaken, strict=True)
    ]
    return [
        Part(sources[source], line, shown[line], tuple(sorted(places)))
        for (line, source), places in sorted(taken.items())
    ]


def _shared_runs(lines: Sequence[Sequence[str]], sources: Sequence[Message]) -> Iterator[_Run]:
    """Finds the longest runs of words that each source shares with each line.

    Each word becomes one character, so that `in` does the search.
    """
    codes: dict[str, str] = {}
    coded = ["".join(codes.setdefault(_key(word), chr(len(codes) + 1)) for word in line) for line in lines]
    for source, message in enumerate(sources):
        held = "".join(codes.get(_key(word), "\0") for word in _WORD.findall(message.text))
        for number, line in enumerate(coded):
            end = 0
            for start in range(len(line)):
                end = before = max(end, start)
                while end < len(line) and line[start : end + 1] in held:
                    end += 1
                if end > before:
                    yield _Run(source, number, range(start, end))


def _key(word: str) -> str:
    return bare(unicodedata.normalize("NFKC", word.strip()))
