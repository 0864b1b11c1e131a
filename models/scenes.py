"""A scene: a short dialogue in which each line is a reply to the one before."""

from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from models.errors import BadInput
from models.scope import Scope
from models.speech.babbler import Babble

if TYPE_CHECKING:
    from models.brain import Brain

LEAST_SPEAKERS, MOST_SPEAKERS = 2, 4
LEAST_LINES, MOST_LINES = 4, 8
LINE_CHARS = 160  # A longer line is tried again. More allows speeches, and fewer of them fit in one post.
TRIES = 4  # For one line. More avoid more echoes and speeches, and take longer.


class SceneLine(NamedTuple):
    """One line of a scene, and who says it."""

    speaker: int  # Their place among the scope's authors.
    babble: Babble


async def scene(brain: "Brain", scope: Scope, words: str = "", rng: Random | None = None) -> list[SceneLine]:
    """A dialogue among a scope's authors, which opens on the words.

    Raises BadInput for too few or too many authors, and NothingLearned if one of them has no text.
    """
    if not LEAST_SPEAKERS <= len(set(scope.authors)) == len(scope.authors) <= MOST_SPEAKERS:
        raise BadInput(f"A scene takes {LEAST_SPEAKERS} to {MOST_SPEAKERS} different speakers.")
    rng = rng or Random()
    lines: list[SceneLine] = []
    for speaker in _turns(len(scope.authors), rng):
        own = replace(scope, authors=[scope.authors[speaker]])
        lines.append(SceneLine(speaker, await _next_line(brain, own, words, lines, rng)))
    return lines


def _turns(speakers: int, rng: Random) -> list[int]:
    """Who says each line: everyone in order, and then anyone but the last to speak."""
    turns, length = list(range(speakers)), rng.randint(max(LEAST_LINES, speakers + 2), MOST_LINES)
    while len(turns) < length:
        turns.append(rng.choice([speaker for speaker in range(speakers) if speaker != turns[-1]]))
    return turns


async def _next_line(brain: "Brain", own: Scope, words: str, before: list[SceneLine], rng: Random) -> Babble:
    """A line that is brief and new to the scene, or else the nearest to that."""
    said = {line.babble.text.casefold() for line in before}

    def flaws(babble: Babble) -> tuple[bool, int]:
        return babble.text.casefold() in said, max(len(babble.text) - LINE_CHARS, 0)

    tried: list[Babble] = []
    while len(tried) < TRIES and (not tried or any(flaws(tried[-1]))):
        tried.append(await brain.reply(before[-1].babble.text if before else words, own, rng=rng))
    return min(tried, key=flaws)
