"""What the search for one sentence has to go on, whether it makes a swap or a splice."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random

from models.chain.index import Stored
from models.chain.lines import SPLIT_ABOVE_WORDS, Line
from models.speech.constraints import Constraints, ConstraintScorer
from models.speech.flaws import COPY_COST, FlawFinder
from models.speech.lengths import Length
from models.speech.pool import Pool
from models.speech.recent import Recent
from models.storage.reading.corpus import Corpus

SAMPLE = 12  # Random messages that a splice starts with. More take longer.
NOISE = 0.5  # The most points that a line gets at random. More varies what is said, and reads worse.
STYLE_NOISE = 4.0  # A style sets lines far apart, so it takes more.
REUSE_COST = 8.0  # For a source that was just used. It halves by the time all the others could have been.
STYLE_REUSE = 1.5  # How many times that an imitation pays, or its most typical lines would come round again.
TOPIC_REUSE = 0.4  # The part of that which a reply pays. More leaves a topic that few messages have.
CHECKED_AT_ONCE = 8  # Lines that are checked for flaws before other requests get a turn.

# The look-ups in the index. More find more, and each is a seek.
PROBED_MESSAGES = 30_000
PROBED_SEGMENTS = 6
COMPARED_SEGMENTS = 20  # Searched for a message that a sentence happens to equal,
COINCIDENCE_WORDS = 8  # which one of more words than this hardly ever does.


class Search:
    """The messages read for one sentence, and the checks on it."""

    def __init__(
        self,
        corpus: Corpus,
        constraints: Constraints,
        length: Length,
        recent: Recent,
        is_blocked: Callable[[str], bool],
        rng: Random,
        is_foreign: bool,
    ) -> None:
        self.corpus = corpus
        self.constraints = constraints
        self.length = length
        self.recent = recent
        self.rng = rng
        self.pool = Pool(rng, keep_whole=length.words > SPLIT_ABOVE_WORDS)
        self.scorer = ConstraintScorer(constraints)
        self.flaws = FlawFinder(
            self.pool,
            recent,
            is_blocked,
            constraints.prompt,
            length.may_be_long,
            constraints.is_english,
            is_foreign,
        )
        self._biases: dict[Line, float] = {}
        self._checked = 0

    @cached_property
    def ages(self) -> dict[int, int]:
        """For the messages that were sources lately, by id: how many sources were used since."""
        return self.recent.ages(self.corpus.size)

    async def start_pool(self) -> None:
        """Gives the pool the random messages that it needs before any is added. A plain swap does without."""
        if not self.pool.sample:
            self.pool.sample = await (self.corpus.lead or self.corpus).sample(SAMPLE, self.rng)

    async def seeds_in(self, messages: Sequence[Stored]) -> list[Line]:
        """Reads messages looked up for the constraints, and returns the lines that meet most of them."""
        if not messages:
            return []
        await self.start_pool()
        return self.pool.add(messages, self.scorer.of_words)

    def segments(self) -> list[int]:
        """A few segments to look words up in."""
        return self.corpus.some_segments(PROBED_MESSAGES, PROBED_SEGMENTS, self.rng)

    def bias(self, line: Line) -> float:
        """The points that a line brings to any sentence: some at random, less its handicap and recent use."""
        if line not in self._biases:
            style, topics = self.constraints.style, self.constraints.topics
            points = (STYLE_NOISE if style else NOISE) * self.rng.random() - self.pool.handicaps.get(line, 0)
            age = self.ages.get(line.sources[0].id)
            if age is not None:
                times = TOPIC_REUSE if topics else STYLE_REUSE if style else 1
                points -= REUSE_COST * times * (1 - age / self.corpus.size / 2)
            self._biases[line] = points
        return self._biases[line]

    async def cost_of(self, line: Line) -> float:
        """What a line's flaws cost: 0 if it has none, and infinity if it must not be said."""
        self._checked += 1
        if self._checked % CHECKED_AT_ONCE == 0:
            await asyncio.sleep(0)
        return self.flaws.cost_of(line)

    async def cost_with_look_up(self, line: Line) -> float:
        """As `cost_of`, but also asks whether the line is a message that the search did not come across."""
        cost = await self.cost_of(line)
        # Among so many messages, a long line is too unlikely to be one, and nobody could tell.
        if cost or (len(line) > COINCIDENCE_WORDS and self.corpus.size > PROBED_MESSAGES):
            return cost
        segments = self.corpus.some_segments(self.corpus.size, COMPARED_SEGMENTS, self.rng)
        return COPY_COST * await self.corpus.has_said(
            " ".join(line.words), [line.sources[0].segment, *segments]
        )
