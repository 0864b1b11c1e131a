"""The messages read so far for one sentence, and the lines that each may give."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import log
from random import Random
from statistics import median_low

from models.chain.budget import LOOP_CHARS, affordable
from models.chain.index import Stored
from models.chain.lines import MAX_LINE_WORDS, Line, lines_of
from models.memo import Memo
from models.patterns import lazy_re

MOST_LINES = 40  # That one message ever gives to a sentence. Each is compared with every seed.
# A message with up to this many times the usual number of lines gives them all, at a handicap. With fewer,
# ordinary chat has fewer good joints to choose from. With more, long messages are heard more than others.
LEEWAY = 4
MILD_HANDICAP = 0.4  # At 1, such a message loses even when it has the better joint.
FULL_HANDICAP = 2.0  # For a longer one that a word led to. With less, it wins by having lines to pick from.

_PLAIN_WORD = lazy_re(r"\w+")


class Pool:
    """A message weighs as one: a long one gives only as many of its lines as the usual message has.

    The usual number is the median of a random `sample`, so a channel of poems keeps its lines.
    With `keep_whole`, a line of several sentences stays in one piece, which a long splice needs.
    """

    def __init__(self, rng: Random, *, keep_whole: bool) -> None:
        self.sample: Sequence[Stored] = ()
        self.lines: list[Line] = []
        self.handicaps: dict[Line, float] = {}  # For coming from a message with more lines than usual.
        self._rng = rng
        self._keep_whole = keep_whole
        self._spare: list[list[Line]] = []  # Of each message that has lines left over.
        self._lines_by_text: dict[tuple[str, int], list[Line]] = {}
        self._folded: list[str] = []
        self._plain = Memo[str, str](lambda text: " ".join(plain_words(text)))

    @cached_property
    def _usual(self) -> int:
        counts = [len(self._lines_of(message)) for message in affordable(self.sample, LOOP_CHARS)]
        return min(median_low([count for count in counts if count] or [1]), MOST_LINES)

    def note(self, messages: Iterable[Stored]) -> None:
        """Adds messages only as text that a sentence must not copy."""
        self._folded += (message.text.casefold() for message in messages)

    def add(self, messages: Iterable[Stored], worth: Callable[[Line], float] | None = None) -> list[Line]:
        """Adds messages and returns the lines that they give: those of most `worth`, or else any.

        What one speaker repeated counts once. The longest messages are left out if there is too much text.
        """
        distinct = {(message.text, message.speaker): message for message in messages}
        new = [message for identity, message in distinct.items() if identity not in self._lines_by_text]
        split = [(message, self._lines_of(message)) for message in affordable(new, LOOP_CHARS)]
        for message, lines in split:
            given = lines if len(lines) <= self._usual else self._choose(lines, worth)
            self._lines_by_text[message.text, message.speaker] = given
            self._folded.append(message.text.casefold())
            self.lines += given
        return [line for identity in distinct for line in self._lines_by_text.get(identity, ())]

    def add_spare_lines(self, most: int) -> list[Line]:
        """Adds and returns up to `most` of the lines that messages had left over."""
        spare = [line for lines in self._spare for line in lines]
        added = self._rng.sample(spare, min(most, len(spare)))
        self._spare = []
        self.lines += added
        return added

    def has_run(self, words: Sequence[str], length: int) -> bool:
        """Whether one message says that many of these plain words in a row."""
        # Every such run holds the words in the middle, which rules out most messages cheaply.
        middle = max(words[len(words) - length : length], key=len, default="")
        said = f" {' _ '.join([self._plain[text] for text in self._folded if middle in text])} "
        return any(f" {' '.join(words[at : at + length])} " in said for at in range(len(words) - length + 1))

    def _lines_of(self, message: Stored) -> list[Line]:
        if self._keep_whole:
            lines = lines_of(message, keep_whole=True)
            if all(len(line) <= MAX_LINE_WORDS for line in lines):
                return lines
        return lines_of(message)

    def _choose(self, lines: list[Line], worth: Callable[[Line], float] | None) -> list[Line]:
        handicap = log(len(lines) / self._usual)
        if len(lines) <= min(self._usual * LEEWAY, MOST_LINES):
            self.handicaps |= dict.fromkeys(lines, MILD_HANDICAP * handicap)
            return lines
        if worth:
            ranked = heapq.nlargest(MOST_LINES, lines, key=lambda line: (worth(line), self._rng.random()))
            self.handicaps |= dict.fromkeys(ranked, FULL_HANDICAP * handicap)
        else:
            ranked = self._rng.sample(lines, min(len(lines), MOST_LINES))
            self.handicaps |= dict.fromkeys(ranked, MILD_HANDICAP * handicap)  # Look-ups find it more often.
        self._spare.append(ranked[self._usual :])
        return ranked[: self._usual]


def plain_words(text: str) -> list[str]:
    """What a reader compares to tell a copy: neither case, punctuation nor emoji make a line new."""
    return _PLAIN_WORD.findall(text.casefold())
