"""What a prompt is about: its rarer words, and the messages richest in them."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from math import log
from random import Random

from models.storage.corpus import Corpus, Stored
from models.storage.grams import stem_span
from models.text.words import stem

MAX_TOPICS = 16
SEARCHED_MESSAGES = 100_000
SEARCHED_SHELVES = 48
COMMON = 400  # A word said this often in what is searched says little about a topic.
BEST_MESSAGES = 30
WORTH = 1.0


async def find_topics(
    corpus: Corpus, prompt: Sequence[str], rng: Random
) -> tuple[dict[str, float], list[Stored]]:
    """Each stem's worth in a reply, and the messages to start from."""
    stems = sorted(dict.fromkeys(map(stem, prompt)), key=len, reverse=True)[:MAX_TOPICS]
    if not stems:
        return {}, []
    shelves = corpus.some_shelves(SEARCHED_MESSAGES, SEARCHED_SHELVES, rng)
    searched = sum(corpus.shelves[shelf] for shelf in shelves)
    users = await corpus.users(list(map(stem_span, stems)), shelves, COMMON)

    topics: dict[str, float] = {}
    richness: defaultdict[int, float] = defaultdict(float)
    for topic, messages in zip(stems, users, strict=True):
        if messages:
            topics[topic] = worth = _worth(topic, len(messages), searched)
            for message in set(messages):
                richness[message] += worth
    best = heapq.nlargest(BEST_MESSAGES, richness, key=lambda message: richness[message] + rng.random() / 2)
    return topics, await corpus.load(best)


def _worth(topic: str, uses: int, messages: int) -> float:
    rarity = log(1 + messages / uses)
    if uses >= COMMON:
        rarity = min(len(topic), 6) / 4
    return WORTH * rarity
