"""How well a line or a splice reads, before anything that was asked of it."""

from math import log

from models.speech.lines import Line
from models.speech.splices import Splice

SHARED_WORDS = (0.0, -2.0, 0.0, 1.4, 1.9)  # By how many the two lines share at the joint.
AGREEMENT = 0.35
FRAGMENT = 3.0
OFF_LENGTH = 2.0
FAIR_SHARE = 0.7  # The most that one line should give.
UNFAIR_SHARE = 25.0
SHORT_WORD = 3  # Letters. In most languages the words that carry grammar are the short ones.


def read_of_splice(splice: Splice, wanted_length: float) -> float:
    head, head_at, tail, tail_at, shared = splice
    length = splice.length
    share = max(head_at + shared, length - head_at) / length
    score = SHARED_WORDS[min(shared, len(SHARED_WORDS) - 1)]
    score -= UNFAIR_SHARE * max(share - FAIR_SHARE, 0) + OFF_LENGTH * abs(log(length / wanted_length))
    score -= FRAGMENT * ((not head.opens) + (not tail.closes))
    # If the words around the joint are alike in both lines, it plays the same part in both.
    if tail_at:
        score += _agreement(head.states[head_at - 1], tail.states[tail_at - 1])
    if head_at + shared < len(head.states):
        score += _agreement(head.states[head_at + shared], tail.states[tail_at + shared])
    return score


def read_of_line(line: Line, wanted_length: float) -> float:
    return -OFF_LENGTH * abs(log(len(line) / wanted_length)) - FRAGMENT * (
        (not line.opens) + (not line.closes)
    )


def _agreement(one: str, other: str) -> float:
    return AGREEMENT * (len(one) > SHORT_WORD and len(other) > SHORT_WORD)
