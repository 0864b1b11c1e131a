"""What is typical of an author: the words that they use more than the people around them."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from math import log
from random import Random

from models.storage.corpus import Corpus, Stored

OWN_SAMPLE = 400
OTHERS_SAMPLE = 600
KEPT = 32
PRIOR = 2.0
MOST_TYPICAL = 1.5

Style = Callable[[str], float]


class Styles:
    """Remembers a few styles. They hold hashes, never words."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, Style] = OrderedDict()

    async def of(self, own: Corpus, everyone: Callable[[], Awaitable[Corpus]], erasures: int) -> Style:
        # Any erasure, in any process, outdates a style. So does the author's text doubling.
        key = (tuple(own.speakers or ()), tuple(own.shelves), own.size.bit_length(), erasures)
        if key not in self._kept:
            rng = Random(0)  # Not the caller's, or a seed would give another sentence once this is kept.
            others = await (await everyone()).sample(OTHERS_SAMPLE, rng)
            others = [message for message in others if message.speaker not in (own.speakers or ())]
            self._kept[key] = await asyncio.to_thread(_style, await own.sample(OWN_SAMPLE, rng), others)
        self._kept.move_to_end(key)
        while len(self._kept) > KEPT:
            self._kept.popitem(last=False)
        return self._kept[key]


def _style(own: Sequence[Stored], others: Sequence[Stored]) -> Style:
    if not others:
        return lambda _word: 0.0
    ours, theirs = _users(own), _users(others)
    scale = ours.total() / theirs.total()
    weights = {
        word: min(log((ours[word] + PRIOR) / (theirs[word] * scale + PRIOR)), MOST_TYPICAL)
        for word in ours.keys() | theirs.keys()
    }
    return lambda word: weights.get(hash(word), 0.0)


def _users(messages: Sequence[Stored]) -> Counter[int]:
    """How many messages use each word as it was written, since case and punctuation are part of a style."""
    return Counter(hash(word) for message in messages for word in set(message.text.split()))
