"""How many words a sentence aims for: few, unless a long one is asked for or a wordy member is imitated."""

from math import log
from random import Random
from statistics import median_low
from typing import NamedTuple

from models.request import LONG, SHORT
from models.speech.survey import Survey

FEWEST_WORDS = 4  # With fewer, a line is a quote and not a new sentence.
MOST_QUOTED_WORDS = 12  # In a row from one message, unless the sentence may be long.
MOST_USUAL_WORDS = 10  # That a sentence aims for, likewise.
MOST_WORDS = 50  # Even a long one seldom has more.
USUAL_WORDS = 9  # For a sample that has no message long enough to go by.
DRAWN = 12  # Messages that one sentence goes by. With more, an author would be wordy always or never.
COMPARED = 3  # Messages whose median is taken. One would follow every outlier, and many would never vary.
LEAST_OF_LENGTH = 2 / 3  # The share of a long sentence's length that a swap needs.
SHORT_RANGE = (4, 6)
LONG_RANGE = (20, 30)  # Or half as many again as usual, if that is more.
# Points for each factor of e away from the wanted length. Long lines have more joints and slots to choose
# from, and would win if the two were equal.
TOO_SHORT = 5.0
TOO_LONG = 8.0


class Length(NamedTuple):
    """The length that one sentence aims for."""

    words: int
    may_be_long: bool = False


def wanted_length(survey: Survey, asked: str | None, rng: Random, *, is_imitation: bool) -> Length:
    """Draws a length from those of the source. `asked` is SHORT, LONG or None."""
    if asked == SHORT:
        return Length(rng.randint(*SHORT_RANGE))
    drawn = rng.sample(survey.lengths, min(len(survey.lengths), DRAWN))
    lengths = [words for words in drawn if words >= FEWEST_WORDS] or [USUAL_WORDS]
    usual = min(median_low(rng.choices(lengths, k=COMPARED)), MOST_WORDS)
    if asked == LONG:
        return Length(min(max(rng.randint(*LONG_RANGE), usual * 3 // 2), MOST_WORDS), may_be_long=True)
    if is_imitation and not survey.has_prose and median_low(lengths) > MOST_QUOTED_WORDS:
        return Length(usual, may_be_long=True)
    return Length(min(usual, MOST_USUAL_WORDS))


def off_length(length: int, wanted: int) -> float:
    """The points that it costs to miss the wanted length."""
    off = log(length / wanted)
    return TOO_LONG * off if off > 0 else -TOO_SHORT * off
