"""What a sentence is asked to be, and how far a line or a splice meets that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import accumulate, repeat
from math import sqrt
from operator import or_
from typing import NamedTuple

from models.chain.lines import Line
from models.memo import Memo
from models.request import NORMAL
from models.speech.style import Style, typicality
from models.text.words import is_form_of, stem, stems

NEED = 1e6  # For each word or author that was asked for. It outweighs everything about how a sentence reads.
TOPIC = 25.0  # More keeps a reply closer to its prompt, with a rougher joint.
STYLE = 32.0  # For a wholly typical line. More is easier to recognise, and rougher and less true to length.


@dataclass(slots=True)
class Constraints:
    """What one sentence is asked to be."""

    words: Sequence[str] = ()  # It needs each of these,
    authors: Sequence[Sequence[int]] = ()  # and words from a speaker in each of these groups.
    start: Sequence[str] = ()
    length: str | None = None  # SHORT or LONG. None follows the source.
    wildness: str = NORMAL
    is_english: bool | None = None  # None follows the source.
    prompt: Sequence[str] = ()  # What it answers, and must not echo.
    topics: dict[str, float] = field(default_factory=dict)  # Stems worth having, with their worth.
    style: Style = field(default_factory=dict)  # How typical of the authors each word is.


class Met(NamedTuple):
    """What some words do for the constraints."""

    bits: int  # One for each word, author and topic that they have.
    style: float


class ConstraintScorer:
    """Gives points for meeting constraints.

    It keeps running totals over each line's words, so that any head or tail is scored at once.
    Each word, author and topic of the constraints is one bit. Topics and style count by their density, or the
    longest sentence would always win.
    """

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints
        self._needs = len(constraints.words) + len(constraints.authors)
        self.needs = NEED * self._needs  # What meeting them all scores.
        self._has_bits = bool(self._needs or constraints.topics)
        self.is_active = self._has_bits or bool(constraints.style)
        topic_bits = {topic: 1 << at for at, topic in enumerate(constraints.topics, self._needs)}
        self._speaker_bits: dict[int, int] = {}
        for at, speakers in enumerate(constraints.authors, len(constraints.words)):
            for speaker in speakers:
                self._speaker_bits[speaker] = self.bits_of_speaker(speaker) | 1 << at
        words_by_stem: dict[str, list[tuple[int, str]]] = {}
        for at, word in enumerate(constraints.words):
            words_by_stem.setdefault(stem(word), []).append((at, word))
        # Methods here would make a cycle, and leave every line for the garbage collector's long pauses.
        self._word_bits = Memo(partial(_bits_of_word, words_by_stem, topic_bits))
        self._bits = Memo(partial(_running_bits, self._word_bits, self._speaker_bits))
        self._styles = Memo(partial(_running_style, constraints.style))
        self._worths = Memo(partial(_worth_of, self._needs, list(constraints.topics.values())))

    def of_line(self, line: Line) -> float:
        """What a line scores in words, authors, topics and style."""
        met = self._bits[line][0][-1] if self._has_bits else 0
        return self.points(met, self._styles[line][-1] if self._constraints.style else 0.0, len(line))

    def of_words(self, line: Line) -> float:
        """What a line scores in words and topics alone."""
        return self.points(self._bits[line][0][-1], 0.0, len(line)) if self._has_bits else 0.0

    def of_splice(
        self, head: Line, head_at: int, tail: Line, tail_at: int, shared: int, length: int
    ) -> float:
        """As `of_line`, for the fields of a splice whose line is not built yet."""
        met, style = 0, 0.0
        if self._has_bits:
            met = self._bits[head][0][head_at] | self._bits[tail][1][tail_at + shared]
            for state in head.states[head_at : head_at + shared]:  # In both lines, so no author's own.
                met |= self._word_bits[state]
        if self._constraints.style:
            tail_style = self._styles[tail]
            style = self._styles[head][head_at] + tail_style[-1] - tail_style[tail_at]
        return self.points(met, style, length) if met or style else 0.0

    def met_by(self, line: Line, start: int, end: int) -> Met:
        """What the words from `start` up to `end` of a line do for the words, the topics and the style."""
        bits = (
            reduce(or_, map(self._word_bits.__getitem__, line.states[start:end]), 0) if self._has_bits else 0
        )
        return Met(
            bits, self._styles[line][end] - self._styles[line][start] if self._constraints.style else 0.0
        )

    def points(self, bits: int, style: float, length: int, typical: float = STYLE) -> float:
        """What a line of so many words scores if it meets this, and a typical one gets `typical` points."""
        needs, topics = self._worths[bits]
        return needs + topics / sqrt(length) + typical * min(typicality(style, length), 1)

    def points_for_word(self, state: str) -> float:
        """What one word scores in words and topics."""
        return self.points(self._word_bits[state], 0.0, 1) if self._has_bits else 0.0

    def bits_of_speaker(self, speaker: int) -> int:
        """The bit of the blended author that a speaker stands for, or 0."""
        return self._speaker_bits.get(speaker, 0)

    def is_enough_for_swap(self, bits: int) -> bool:
        """Whether they have all the words, two of the authors or the only one, and a topic if any."""
        if not self._has_bits:
            return True
        needs, topics = self._worths[bits]
        words, authors = len(self._constraints.words), len(self._constraints.authors)
        has_words = ~bits % (1 << words) == 0
        return (
            has_words
            and needs >= NEED * (words + min(authors, 2))
            and bool(topics) == bool(self._constraints.topics)
        )

    def unmet(self, line: Line) -> tuple[list[str], list[Sequence[int]]]:
        """The words and the authors that the line lacks."""
        met = self._bits[line][0][-1] if self._needs else 0
        words, authors = self._constraints.words, self._constraints.authors
        return (
            [word for at, word in enumerate(words) if not met >> at & 1],
            [speakers for at, speakers in enumerate(authors, len(words)) if not met >> at & 1],
        )


def _worth_of(needs: int, topics: Sequence[float], met: int) -> tuple[float, float]:
    worth = sum(worth for at, worth in enumerate(topics, needs) if met >> at & 1)
    return NEED * (met % (1 << needs)).bit_count(), TOPIC * worth


def _bits_of_word(
    words_by_stem: Mapping[str, Sequence[tuple[int, str]]], topic_bits: Mapping[str, int], state: str
) -> int:
    bits = 0
    for root in (state,) if state.isascii() and state.isalnum() else stems(state):
        bits |= topic_bits.get(root, 0)
        for at, word in words_by_stem.get(root, ()):
            bits |= is_form_of(state, word) << at
    return bits


def _running_bits(
    word_bits: Mapping[str, int], speaker_bits: Mapping[int, int], line: Line
) -> tuple[list[int], list[int]]:
    """The bits met before each place, and from each place on."""
    bits = list(map(word_bits.__getitem__, line.states))
    if speaker_bits:
        bits = list(map(or_, bits, (speaker_bits.get(source.speaker, 0) for source in line.sources)))
    return list(accumulate(bits, or_, initial=0)), list(accumulate(reversed(bits), or_, initial=0))[::-1]


def _running_style(style: Mapping[int, float], line: Line) -> list[float]:
    return list(accumulate(map(style.get, map(hash, line.words), repeat(0.0)), initial=0.0))
