"""What a sentence is asked to be, and how far a line or a splice grants it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import sqrt
from operator import or_
from typing import NamedTuple

from models.speech.lines import Line
from models.speech.splices import Splice
from models.text.words import is_form_of, stem

NEED = 100.0  # Outweighs everything about how a sentence reads.
STYLE = 3.0


@dataclass(slots=True)
class Wish:
    words: Sequence[str] = ()  # It needs each of these,
    authors: Sequence[Sequence[int]] = ()  # and words from a speaker in each of these groups.
    start: Sequence[str] = ()
    prompt: Sequence[str] = ()  # What it answers, and must not echo.
    topics: dict[str, float] = field(default_factory=dict)  # Stems worth having, with their worth.
    style: Callable[[str], float] | None = None  # How typical of the authors a word is.


class Marks(NamedTuple):
    """Running totals over a line's words, so that any head or tail is scored at once."""

    before: list[int]  # A bit for each need and topic met before each place,
    after: list[int]  # and from each place on.
    style: list[float]


class Granter:
    def __init__(self, wish: Wish) -> None:
        self._wish = wish
        needs = len(wish.words) + len(wish.authors)
        self._needs = (1 << needs) - 1
        self._worths = [NEED] * needs + list(wish.topics.values())
        self._topic_bits = {topic: 1 << at for at, topic in enumerate(wish.topics, needs)}
        self._speaker_bits: dict[int, int] = {}
        for at, speakers in enumerate(wish.authors, len(wish.words)):
            for speaker in speakers:
                self._speaker_bits[speaker] = self._speaker_bits.get(speaker, 0) | 1 << at
        self._word_bits: dict[str, int] = {}
        self._marks: dict[Line, Marks] = {}
        self._totals = {0: 0.0}
        self._is_free = not (self._worths or wish.style)

    def of_line(self, line: Line) -> float:
        if self._is_free:
            return 0.0
        marks = self._marks_of(line)
        return self._worth(marks.after[0]) + STYLE * marks.style[-1] / sqrt(len(line))

    def of_splice(self, splice: Splice) -> float:
        if self._is_free:
            return 0.0
        head, tail = self._marks_of(splice.head), self._marks_of(splice.tail)
        # Shared words are in both lines, so they show nobody's hand.
        shared = 0
        for word in splice.head.states[splice.head_at : splice.head_at + splice.shared]:
            shared |= self._bits_of(word)
        met = head.before[splice.head_at] | shared | tail.after[splice.tail_at + splice.shared]
        style = head.style[splice.head_at] + tail.style[-1] - tail.style[splice.tail_at]
        return self._worth(met) + STYLE * style / sqrt(splice.length)

    def unmet(self, line: Line) -> tuple[list[str], list[Sequence[int]]]:
        """The words and the authors that the line lacks."""
        met = self._marks_of(line).after[0] if self._needs else 0
        words, authors = self._wish.words, self._wish.authors
        return (
            [word for at, word in enumerate(words) if not met >> at & 1],
            [speakers for at, speakers in enumerate(authors, len(words)) if not met >> at & 1],
        )

    def _marks_of(self, line: Line) -> Marks:
        if (marks := self._marks.get(line)) is None:
            bits = list(map(self._bits_of, line.states)) if self._worths else [0] * len(line)
            if speaker_bits := self._speaker_bits:
                bits = [
                    bit | speaker_bits.get(s.speaker, 0) for bit, s in zip(bits, line.sources, strict=True)
                ]
            style = map(self._wish.style, line.words) if self._wish.style else [0.0] * len(line)
            marks = self._marks[line] = Marks(
                list(accumulate(bits, or_, initial=0)),
                list(accumulate(reversed(bits), or_, initial=0))[::-1],
                list(accumulate(style, initial=0.0)),
            )
        return marks

    def _bits_of(self, state: str) -> int:
        if (bits := self._word_bits.get(state)) is None:
            bits = self._topic_bits.get(stem(state), 0) if self._topic_bits else 0
            for at, word in enumerate(self._wish.words):
                bits |= is_form_of(state, word) << at
            self._word_bits[state] = bits
        return bits

    def _worth(self, met: int) -> float:
        if (total := self._totals.get(met)) is None:
            total = self._totals[met] = sum(worth for at, worth in enumerate(self._worths) if met >> at & 1)
        return total
