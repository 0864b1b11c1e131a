"""The search for a splice that reads well, is new, and meets the constraints.

Each round takes a few seed lines, asks the index where else their words were said, and scores every splice
in sight. Later rounds settle for less, and the last resort is a learned line, or a part of one.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from operator import attrgetter, itemgetter
from typing import NamedTuple

from models.chain.index import Stored
from models.chain.lines import FULL_STOPS, Line, within_limit
from models.chain.ngrams import Codes, spans_along
from models.patterns import lazy_re
from models.request import WILD
from models.speech.constraints import STYLE
from models.speech.lengths import FEWEST_WORDS, MOST_QUOTED_WORDS, off_length
from models.speech.pool import plain_words
from models.speech.search import Search
from models.speech.splicing.splices import (
    NEAR_COPY,
    NEAR_COPY_COST,
    Splice,
    line_fluency,
    splice_fluency,
    splices,
)
from models.text.words import GLUE


class Round(NamedTuple):
    """How widely one round searches, and what it settles for. Stricter rounds take longer."""

    sample: int  # Random messages to choose seeds from, when the request brings none.
    seeds: int
    context: int  # How many words in a row to look up.
    shortlist: int  # How many of the best splices become candidates.
    fluency: float  # How well a splice must read for the search to end with it,
    typical: float  # and how typical of its author it must be.


ROUNDS = (
    Round(12, 5, 3, 12, 0.0, 0.35),
    Round(12, 5, 3, 12, -1.5, 0.25),
    Round(16, 5, 2, 24, -3.5, 0.15),
    Round(24, 6, 1, 80, -inf, -inf),
)
SLACK = 2.0  # Of fluency, given up for a topic or a style. More ends the search sooner, on a rougher joint.
FEW_WORDS = 6  # Up to this length, two lines that share three words leave too little to differ in.
# Missing a length costs this many times more if it was asked for, or is so long that shorter splices would
# always win. More gives rougher joints.
INSISTENCE = 2.0
TOPIC_SEEDS = 4  # The most in a round of a reply, which has spent time on its prompt. More read better.
READ_WHOLE = 100  # Messages. With so few, every possible splice counts.
RETRY_COST = 100.0  # For a seed that an earlier round tried, which puts it behind any other.
FINALISTS = 40  # Checked for flaws in one round. Fewer would repeat a sentence sooner on little text.
MOST_SPLICES = 1_500  # Scored in one round. Ordinary text seldom has as many.
SPARE_LINES = 200  # Taken when the messages' fair shares make no sentence.
PROBES_PER_SEED = 8  # More find more partners, and each is a seek in the index.
SHORTENED = 6  # Lines that are cut short, when even the best one quotes too much. More take longer.

_PAUSE = lazy_re(rf"(?:[,;:，、；：]|([.!?{FULL_STOPS}]\W*?)){GLUE}?$")


class Candidate(NamedTuple):
    """A splice with its points: in all, for how it reads, and for the constraints that it meets."""

    score: float
    fluency: float
    fit: float
    splice: Splice


_score = attrgetter("score")


class Splicer:
    """The search for one splice."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._constraints = search.constraints
        self._scorer = search.scorer
        self._seeds: set[Line] = set()
        self._candidates: dict[Splice, Candidate] = {}
        self._judged: dict[Splice, tuple[float, Line]] = {}  # Each one's score once its flaws are counted.

    async def splice(self, given: Sequence[Line] = ()) -> Line | None:
        """The best sentence from the given seeds, or from random ones. None if nothing can be said."""
        await self._search.start_pool()
        for round in ROUNDS[2:] if self._constraints.wildness == WILD else ROUNDS:
            is_last = round is ROUNDS[-1]
            lines = list(given)
            if not given or is_last or self._constraints.authors:
                lines += self._search.pool.add(await self._sample(round))
            if line := await self._round(given if self._constraints.start else lines, round):
                return line
        if spare := self._search.pool.add_spare_lines(SPARE_LINES):
            lines = list(given) if self._constraints.start else [*given, *spare]
            if line := await self._round(lines, ROUNDS[-1]):
                return line
        return await self._least_flawed(given or self._search.pool.lines)

    async def _round(self, lines: Sequence[Line], round: Round) -> Line | None:
        """One round, with the most promising of these lines as its seeds."""
        seeds = self._next_seeds(
            lines, min(round.seeds, TOPIC_SEEDS) if self._constraints.topics else round.seeds
        )
        context = min(round.context, 2) if self._search.length.words <= FEW_WORDS else round.context
        self._search.pool.add(await self._partners(seeds, context))
        found = splices(seeds, self._search.pool.lines, loose=round is ROUNDS[-1])
        self._shortlist(islice(found, MOST_SPLICES), round.shortlist)
        return await self._flawless(round)

    async def _sample(self, round: Round) -> Sequence[Stored]:
        if round is ROUNDS[0]:
            return self._search.pool.sample
        if round is ROUNDS[-1] and self._search.corpus.size <= READ_WHOLE:
            return await self._search.corpus.sample(READ_WHOLE, self._search.rng)
        return await self._search.corpus.sample(round.sample, self._search.rng)

    def _next_seeds(self, lines: Iterable[Line], amount: int) -> list[Line]:
        def rank(line: Line) -> float:
            return self._seed_score(line) - RETRY_COST * (line in self._seeds)

        seeds = sorted(dict.fromkeys(lines), key=rank, reverse=True)[:amount]
        if self._scorer.needs and self._candidates:
            best = max(self._candidates.values(), key=_score).splice.line()
            if any(self._scorer.unmet(best)):
                seeds.append(best)  # A second splice may bring in what the first lacks.
        self._seeds.update(seeds)
        return seeds

    def _seed_score(self, line: Line) -> float:
        return (
            line_fluency(line, self._search.length.words)
            + self._scorer.of_line(line)
            + self._search.bias(line)
        )

    async def _partners(self, seeds: Sequence[Line], context: int) -> list[Stored]:
        """Other messages that say some of the seeds' words in a row."""
        codes, rng, start = Codes(), self._search.rng, len(self._constraints.start)
        spans = []
        for seed in seeds:
            # A joint at the very edge would leave one line with nothing to give.
            is_roomy = context > 1 and len(seed) > context + 3 and not start
            along = spans_along(
                seed.words[1:-1] if is_roomy else seed.words[max(start - context, 0) :], context, codes
            )
            spans += rng.sample(along, PROBES_PER_SEED) if len(along) > PROBES_PER_SEED else along
        segments = self._search.segments()
        avoid = [seed.sources[0].id for seed in seeds]
        return await self._search.corpus.probe(spans, segments, avoid, rng)

    def _shortlist(self, found: Iterable[Splice], most: int) -> None:
        """Scores splices, and keeps the best as candidates."""
        length, bias = self._search.length, self._search.bias
        if start := len(self._constraints.start):
            found = (s for s in found if s.head in self._seeds and s.head_at + s.shared >= start)
        scored = []
        for splice in dict.fromkeys(found):
            if splice not in self._candidates:
                fluency, fit = splice_fluency(splice, length.words), self._scorer.of_splice(*splice)
                score = fluency + fit + bias(splice.head) + bias(splice.tail)
                if self._constraints.length:
                    fluency -= INSISTENCE * off_length(splice.length, length.words)
                if self._constraints.length or length.may_be_long:
                    score -= INSISTENCE * off_length(splice.length, length.words)
                scored.append(Candidate(score, fluency, fit, splice))
        self._candidates |= {one.splice: one for one in heapq.nlargest(most, scored, key=_score)}

    async def _flawless(self, round: Round) -> Line | None:
        """The best candidate that is good enough for this round. Flaws are slow to find."""
        constraints = self._constraints
        fluency = round.fluency - (SLACK if constraints.topics or constraints.style else 0)
        fit = self._scorer.needs + STYLE * round.typical if constraints.style else self._scorer.needs
        good = [c for c in self._candidates.values() if c.fluency >= fluency and c.fit >= fit]
        if round is not ROUNDS[-1] and constraints.topics:  # Reading well is no reason to leave the topic.
            good = [c for c in good if c.fit > self._scorer.needs]
        # A request for certain words may have no sources but those that it used before.
        if round is not ROUNDS[-1] and not (constraints.topics or constraints.words or constraints.start):
            good = [c for c in good if not self._reuses_a_source(c.splice)]
        for candidate in heapq.nlargest(
            FINALISTS, (c for c in good if c.splice not in self._judged), key=_score
        ):
            line = candidate.splice.line()
            cost = await self._search.cost_with_look_up(line) + self._near_copy_cost(line)
            self._judged[candidate.splice] = candidate.score - cost, line
            if not cost and not any(self._scorer.unmet(line)):
                return line
        return None

    def _near_copy_cost(self, line: Line) -> float:
        words = plain_words(" ".join(line.words))
        return NEAR_COPY_COST * self._search.pool.has_run(words, int(len(words) * NEAR_COPY) + 1)

    def _reuses_a_source(self, splice: Splice) -> bool:
        ages = self._search.ages
        return splice.head.sources[0].id in ages or splice.tail.sources[-1].id in ages

    async def _least_flawed(self, learned: Sequence[Line]) -> Line | None:
        choices = list(self._judged.values())
        unjudged = (c for c in self._candidates.values() if c.splice not in self._judged)
        others = [(c.score, c.splice.line()) for c in heapq.nlargest(FINALISTS, unjudged, key=_score)]
        others += [
            (self._seed_score(line), within_limit(line))
            for line in heapq.nlargest(FINALISTS, learned, key=self._seed_score)
        ]
        choices += [(score - await self._search.cost_of(line), line) for score, line in others]
        best = [line for score, line in heapq.nlargest(SHORTENED, choices, key=itemgetter(0)) if score > -inf]
        if best and self._search.flaws.quotes_too_much(best[0]):
            parts = [max(self._parts(line), key=self._seed_score, default=line) for line in best]
            scores = {part: self._seed_score(part) - await self._search.cost_of(part) for part in parts}
            return max(scores, key=scores.__getitem__)
        return best[0] if best else None

    def _parts(self, line: Line) -> Iterator[Line]:
        """Runs of a line that are short enough to quote. Those between two pauses count as whole."""
        pauses = {0, len(line), *(at for at, word in enumerate(line.words, 1) if _PAUSE.search(word))}
        opening = len(self._constraints.start)
        for start in [0] if opening else sorted({*pauses, *range(0, len(line), MOST_QUOTED_WORDS // 2)}):
            last = min(start + MOST_QUOTED_WORDS, len(line))
            for end in range(start + max(opening, FEWEST_WORDS), last + 1):
                if end in pauses or end == last:
                    part = line.cut(start, end, opens=start in pauses, closes=end in pauses)
                    part.words[-1] = _PAUSE.sub(r"\1", part.words[-1]) or part.words[-1]
                    yield part
