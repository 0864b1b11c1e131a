"""Lines: the pieces of messages that sentences are made from, and the sentences themselves."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from models.chain.index import Stored
from models.patterns import lazy_re, lazy_regex
from models.text.noise import spoken
from models.text.words import GAP, GLUE, fold, join

MAX_SENTENCE_CHARS = 2_000  # As much as one post can hold.
SPLIT_ABOVE_WORDS = 18  # A longer line is split into sentences. More keeps long lines whole.
MAX_LINE_WORDS = 60  # A longer run is cut. More allows longer sentences, and slows the search.

FULL_STOPS = "。！？｡．।॥۔؟։።፧။។៕།"  # Of the scripts that have their own.

# A full stop after a short word may be "Mr." or "e.g.", though not in Korean. Greek asks with a semicolon.
_SENTENCE_END = lazy_re(
    rf"(?:(?:\w{{4}}|[가-힣])\.|[\w\u0900-\u0dff][!?]+|[ά-ώ];|[{FULL_STOPS}])[\"”’»«」』)]*{GLUE}?$"
)
_ENDS_UNSPACED = lazy_regex(r"(?r)[\p{Han}\p{Hiragana}\p{Katakana}ー。！？，、；：][」』”]*")


@dataclass(slots=True, eq=False)
class Line:
    """A run of words, each with the message that it is from."""

    words: list[str]
    states: list[str]  # The words as the chain sees them.
    sources: list[Stored]  # The message that each word is from.
    opens: bool = True  # False if something was left out before it.
    closes: bool = True  # False if its sentence went on, as into a mention or a link.

    def __len__(self) -> int:
        return len(self.words)

    @property
    def text(self) -> str:
        """The words as they were written."""
        return join(self.words)

    def cut(self, start: int, end: int, *, opens: bool, closes: bool) -> "Line":
        """Takes the words from `start` up to `end`. `opens` and `closes` say if a sentence does so there."""
        return Line(self.words[start:end], self.states[start:end], self.sources[start:end], opens, closes)

    def from_word(self, start: int, at_least: int) -> "Line":
        """Returns the line from a word to the end of its sentence, but no shorter than `at_least` words."""
        ends = (at for at in _sentence_ends(self) if at >= start + at_least)
        end = next(ends, len(self))
        limit = start + max(at_least, MAX_LINE_WORDS)
        return self.cut(
            start, min(end, limit), opens=True, closes=end <= limit and (end < len(self) or self.closes)
        )


def lines_of(message: Stored, *, keep_whole: bool = False) -> list[Line]:
    """Splits a message into unbroken runs of words, and long ones into their sentences. Noise gives none."""
    lines: list[Line] = []
    for row in spoken(message.text).split("\n"):
        parts = row.split(GAP)
        for number, part in enumerate(parts, 1):
            if words := part.split():
                if number < len(parts):
                    closes = bool(_SENTENCE_END.search(words[-1]))
                else:  # A link or code on a line of its own leaves no gap, but often a colon before it.
                    closes = not (words[-1].endswith(":") and words[-1][:-1].isalpha() and len(words[-1]) > 2)
                line = Line(words, fold(part).split(), [message] * len(words), number == 1, closes)
                lines += [line] if keep_whole or len(words) <= SPLIT_ABOVE_WORDS else _sentences(line)
    return lines


def within_limit(line: Line) -> Line:
    """Cuts a line after its last word that fits in MAX_SENTENCE_CHARS."""
    size = -1
    for count, word in enumerate(line.words):
        size += len(word) + 1
        if size > MAX_SENTENCE_CHARS:
            return line.cut(0, count, opens=line.opens, closes=False)
    return line


def ends_unspaced(sentence: str) -> bool:
    """Returns whether a sentence ends in Chinese or Japanese, which put no space before the next."""
    return _ENDS_UNSPACED.match(sentence) is not None  # The pattern matches backwards from the end.


def spaced(sentence: str) -> str:
    """Returns a sentence with the space, if any, that goes between it and the next."""
    return sentence if ends_unspaced(sentence) else f"{sentence} "


def _sentence_ends(line: Line) -> list[int]:
    return [at for at, word in enumerate(line.words, 1) if not word.isalnum() and _SENTENCE_END.search(word)]


def _sentences(line: Line) -> Iterator[Line]:
    ends = _sentence_ends(line)
    for first, last in pairwise(sorted({0, *ends, len(line)})):
        for start in range(first, last, MAX_LINE_WORDS):
            end = min(start + MAX_LINE_WORDS, last)
            opens = start == first and (start > 0 or line.opens)
            yield line.cut(start, end, opens=opens, closes=end == last and (last in ends or line.closes))
