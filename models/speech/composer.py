"""Default speech: a bounded search for a splice that reads well, is new, and grants what was asked.

Each round takes a few seed lines, asks the index where else their words were said, and scores every splice
in sight. Later rounds settle for less context at the joint, and the last resort is a learned line.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import inf
from operator import itemgetter
from random import Random
from typing import NamedTuple

from models.memo import Memo
from models.speech.lines import MAX_SENTENCE_CHARS, Line, within_limit
from models.speech.recent import Recent
from models.speech.scoring import NEAR_COPY, NEAR_COPY_COST, read_of_line, read_of_splice
from models.speech.splices import Pool, Splice, plain_words
from models.speech.wishes import Granter, Wish
from models.storage.corpus import Corpus, Stored
from models.storage.grams import Codes, span_of
from models.text.marks import is_presentable, presentable
from models.text.words import bare


class Round(NamedTuple):
    sample: int  # Random messages to choose seeds from, when the request brings none.
    seeds: int
    context: int  # How many words a probe asks to share.
    good_enough: float


ROUNDS = (Round(8, 4, 3, 0.4), Round(16, 5, 3, 0.0), Round(16, 5, 2, -2.5), Round(80, 12, 1, -1e9))
MEDIAN_WORDS = 11
LENGTH_SPREAD = 0.3
RETRY_COST = 100.0
PROBES_PER_SEED = 10
PROBED_MESSAGES = 30_000
PROBED_SHELVES = 6
COMPARED_SHELVES = 50
FINALISTS = 40
LUCK = 0.5
STYLE_LUCK = 12.0
SLACK = 3.0  # A topic or a style is worth a rougher joint.
ECHO = 0.6

# What each flaw costs. A sentence with any of them is only said when the search finds none without.
STUTTER_COST = 3.0
SAID_LATELY_COST = 1_000.0  # Up to twice this.
UNPRESENTABLE_COST = 4_000.0
COPY_COST = 8_000.0
ECHO_COST = 16_000.0


class Choice(NamedTuple):
    score: float
    line: Line
    reads: float  # How well it reads, or minus infinity if it has a flaw or lacks something.


class Composer:
    """The search for one sentence."""

    def __init__(
        self, corpus: Corpus, wish: Wish, recent: Recent, is_blocked: Callable[[str], bool], rng: Random
    ) -> None:
        self.pool = Pool()
        self._corpus = corpus
        self._wish = wish
        self._granter = Granter(wish)
        self._recent = recent
        self._is_blocked = is_blocked
        self._rng = rng
        self._length = MEDIAN_WORDS * rng.lognormvariate(0, LENGTH_SPREAD)
        # A style sets lines far apart, and without more luck a small author's best would win every time.
        most_luck = STYLE_LUCK if wish.style else LUCK
        self._luck = Memo[Line, float](lambda line: most_luck * rng.random() - recent.fatigue(line))
        self._tried: set[Line] = set()

    async def compose(self, given: Sequence[Line] = ()) -> Line | None:
        """The best sentence from the given seeds, or from random ones. None if nothing can be said."""
        best: Choice | None = None
        slack = SLACK if self._wish.topics or self._wish.style else 0
        for round in ROUNDS:
            is_last = round is ROUNDS[-1]
            lines = list(given)
            if not given or is_last or self._wish.authors:
                lines += self.pool.add(await self._corpus.sample(round.sample, self._rng))
            seeds = self._seeds(given if self._wish.start else lines, round.seeds)
            if best and any(self._granter.unmet(best.line)):
                seeds.append(best.line)  # A second splice may bring in what the first lacks.
            self._tried.update(seeds)
            self.pool.add(await self._partners(seeds, round.context))
            pairs = (splice for seed in seeds for splice in self.pool.splices(seed))
            splices = self._ranked(self.pool.loose_splices(seeds) if is_last else pairs)
            best = await self._choose(splices, best)
            if best and best.reads >= round.good_enough - slack:
                return best.line
        copies = [(self._promise(line), within_limit(line)) for line in given or self.pool.lines]
        copies.sort(key=itemgetter(0), reverse=True)
        best = await self._choose(((score, score, line) for score, line in copies), best)
        return best.line if best else None

    def _promise(self, line: Line) -> float:
        return read_of_line(line, self._length) + self._granter.of_line(line) + self._luck[line]

    def _seeds(self, lines: Iterable[Line], amount: int) -> list[Line]:
        return heapq.nlargest(
            amount,
            dict.fromkeys(lines),
            key=lambda line: self._promise(line) - RETRY_COST * (line in self._tried),
        )

    async def _partners(self, seeds: Sequence[Line], context: int) -> list[Stored]:
        """Other messages that say some of the seeds' words in a row."""
        codes, rng, start = Codes(), self._rng, len(self._wish.start)
        spans = []
        for seed in seeds:
            places = range(max(start - context, 0), len(seed) - context + 1)
            if context > 1 and len(places) > 4 and not start:
                places = places[1:-1]  # A joint at the very edge leaves one line with nothing to give.
            chosen = rng.sample(places, PROBES_PER_SEED) if len(places) > PROBES_PER_SEED else places
            spans += [span_of(seed.words[at : at + context], codes) for at in chosen]
        shelves = self._corpus.some_shelves(PROBED_MESSAGES, PROBED_SHELVES, rng)
        return await self._corpus.probe(spans, shelves, [seed.sources[0].id for seed in seeds], rng)

    def _ranked(self, splices: Iterable[Splice]) -> Iterator[tuple[float, float, Line]]:
        """The best splices first, each with its score and the part of that which is for reading well."""
        if start := len(self._wish.start):
            splices = (s for s in splices if s.head_at + s.shared >= start and s.head in self._tried)
        scored = []
        for splice in dict.fromkeys(splices):
            reads = read_of_splice(splice, self._length)
            score = (
                reads + self._granter.of_splice(splice) + self._luck[splice.head] + self._luck[splice.tail]
            )
            scored.append((score, reads, splice))
        for score, reads, splice in heapq.nlargest(FINALISTS, scored, key=itemgetter(0)):
            yield score, reads, splice.line()

    async def _choose(
        self, ranked: Iterable[tuple[float, float, Line]], best: Choice | None
    ) -> Choice | None:
        """The best of these once their flaws are counted. Those are costly to find, so it stops early."""
        for score, reads, line in ranked:
            if best and best.score >= score:
                break
            to_beat = best.score if best else -inf
            cost = self._cost_of_flaws(line)
            if cost < COPY_COST and score - cost > to_beat and await self._was_said(line):
                cost += COPY_COST  # Of a message that the search did not come across.
            if score - cost > to_beat:
                is_whole = not cost and not any(self._granter.unmet(line))
                best = Choice(score - cost, line, reads if is_whole else -inf)
        return best

    async def _was_said(self, line: Line) -> bool:
        shelves = self._corpus.some_shelves(self._corpus.size, COMPARED_SHELVES, self._rng)
        return await self._corpus.has_said(" ".join(line.words), [line.sources[0].shelf, *shelves])

    def _cost_of_flaws(self, line: Line) -> float:
        text = line.text
        if not text or len(text) > MAX_SENTENCE_CHARS or self._is_blocked(text):
            return inf
        cost = SAID_LATELY_COST * self._recent.staleness(line)
        if not is_presentable(text):
            if not (mended := presentable(text)) or self._is_blocked(mended):
                return inf
            cost += UNPRESENTABLE_COST
        if self._wish.prompt and _echoes(line, self._wish.prompt):
            cost += ECHO_COST
        words = plain_words(" ".join(line.words))
        if self.pool.has_run(words, int(len(words) * NEAR_COPY) + 1):
            cost += COPY_COST if self.pool.has_run(words, len(words)) else NEAR_COPY_COST
        if len(set(pairwise(line.states))) < len(line) - 1:
            cost += STUTTER_COST
        return cost


def _echoes(line: Line, prompt: Sequence[str]) -> bool:
    said, heard = set(map(bare, line.words)), set(map(bare, prompt))
    return len(said & heard) > ECHO * len(said)
