"""The search for a swap: top up the stock, pair its best frames and fillers, and say the best pair."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count, islice
from math import inf
from operator import attrgetter, itemgetter
from typing import NamedTuple

from models.chain.lines import Line
from models.memo import Memo
from models.request import TAME, WILD
from models.speech.english.tagger import load_tagger
from models.speech.lengths import LEAST_OF_LENGTH, off_length
from models.speech.recent import RUN_WORDS
from models.speech.search import Search
from models.speech.swapping import scoring
from models.speech.swapping.gathering import Gatherer
from models.speech.swapping.grammar import PhraseType
from models.speech.swapping.stock import (
    MOST_FILLERS,
    Excerpt,
    Filler,
    Fillers,
    Frame,
    Piece,
    Stock,
    check_of,
    noun_hash,
)
from models.text.words import bare

TRIES = 3  # Each but the first tops the stock up, or looks for frames that take a word which was asked for.
ASKED_TRIES = 2  # For a swap with given words or of great length, which a top-up seldom helps.
EAGER_SWAPS = 4  # A new stock is topped up before each of so many swaps,
SWAPS_PER_TOP_UP = 5  # and then this often. More is faster, and says less that is new.
SWAPS_PER_LOOK_UP = 4  # Likewise, for more nouns after a word that a reply needs.
SAMPLE = 16  # Random messages that a top-up reads.
READINGS = 2  # How many times over top-ups have read a source before it is taken to have no more frames.
FILLERS_PER_FRAME = 2
FINALISTS = 8  # Pairs that are checked for flaws in one try.

# In points.
LEAST_FRAME = -10.0  # A worse frame is not kept in stock,
LEAST_ASKED_FRAME = -20.0  # and one that has what was asked for is passed over below this.
LEAST_OPENING_FRAME = -15.0  # Likewise, when tired, for one with a first word that was asked for.
GOOD_NOUN = 16.0  # With no filler this good after a word, more are looked up,
FAIR_NOUN = 9.0  # and a choosy search takes none below this.
ASKED_KIND = 10.0  # For a noun of the kind that a question is about, such as a food.
TIRED_FRAME = 40.0  # For a frame that was just used,
TIRED_NOUN = 28.0  # or a noun.
LONG_FRAME = 6.0  # How many times as tired one is that would be refused for repeating a run of words.
FLAWED = 3.0  # For a frame that made a flawed line, since the flaw may be its own.
UNFILLED = 5.0  # For a frame that nothing in a full stock fits, so that it makes way.
USED_BEFORE = 0.3  # How tired a frame stays once its message has been a source.
INSISTENCE = 3.0  # How many times it costs to miss a length that was asked for, or is an author's own.
BEST_WORDS = 7  # Of a frame, in a line whose length is free.
EXTRA_WORD = 0.8
OTHER_MARK = 2.0  # For a filler that ends the sentence in another way than its author did.
LINKED = 2.0  # For a filler that followed another word in its own message.


class Swap(NamedTuple):
    """A frame, and the filler to put into it."""

    score: float
    frame: Frame
    filler: Filler


class Swapper:
    """The search for one swap."""

    def __init__(self, search: Search, stock: Stock) -> None:
        self.search = search
        self._stock = stock
        self._is_topped_up = False
        self._gatherer = Gatherer(search)
        self._taste = scoring.TASTES[search.constraints.wildness]
        self._numbers = count(-1, -1)  # For lines that are not a message's own, as `lines_of` numbers them.

    async def swap(self, seeds: Sequence[Line]) -> Line | None:
        """A swap that meets the constraints and has no flaw, or None. `seeds` have what they ask for."""
        await load_tagger()
        gatherer = self._gatherer
        clauses = gatherer.clauses_in(gatherer.keep(zip(self._numbers, seeds, strict=False)))
        frames = [frame for frame in gatherer.frames_in(clauses) if frame.points > LEAST_ASKED_FRAME]
        fillers = Fillers(gatherer.fillers_in(clauses))
        await gatherer.link(frames)
        for attempt in range(ASKED_TRIES if seeds or self.search.length.may_be_long else TRIES):
            if attempt and (wanted := [filler for filler in fillers.all if filler.wanted]):
                found = gatherer.frames_in(gatherer.clauses_in(gatherer.read(await gatherer.hosts(wanted))))
                frames += [frame for frame in found if frame.points > LEAST_ASKED_FRAME]
            elif attempt or self._needs_top_up():
                await self._top_up()
            for swap in heapq.nlargest(FINALISTS, self._swaps(frames, fillers), key=attrgetter("score")):
                if line := await self._flawless(swap):
                    return await self._again(line, swap) if self.search.constraints.wildness == WILD else line
        return None

    async def starting_with(self, word: str) -> Line | None:
        """A swap from the stock that is a statement and starts with a word, or None."""
        if self._needs_top_up():
            await self._top_up()
        frames = [one for one in self._stock.frames if one.first == hash(word) and one.marks[0] != "?"]
        frames = [one for one, points in self._frame_points(frames).items() if points > LEAST_OPENING_FRAME]
        swaps = self._paired(frames, [self._stock.fillers])
        for swap in heapq.nlargest(FINALISTS, swaps, key=attrgetter("score")):
            if line := await self._flawless(swap):
                return line
        return None

    async def noun_after(self, word: str, *, may_be_plural: bool, kind: str, is_choosy: bool) -> Line | None:
        """A word such as "my" and the best filler that followed it, which is of a `kind` if one will do.

        A choosy search takes only a noun that makes a picture, and has rested.
        """
        stock, gatherer, is_comic = self._stock, self._gatherer, self.search.constraints.wildness != TAME
        if self._needs_top_up() and (stock.swaps < EAGER_SWAPS or not is_comic):
            await self._top_up()

        def ranked() -> list[tuple[float, Filler]]:
            left = hash(word)
            scored = (
                (one.worth + ASKED_KIND * (one.kind == kind) - TIRED_NOUN * stock.tiredness(one.noun), one)
                for one in stock.fillers.all
                if one.left == left and one.mark in ("", ".") and (may_be_plural or not one.is_plural)
            )
            return heapq.nlargest(FINALISTS, scored, key=itemgetter(0))

        best = ranked()
        if is_comic and stock.swaps >= stock.next_look_up and all(score < GOOD_NOUN for score, _ in best):
            stock.next_look_up = stock.swaps + SWAPS_PER_LOOK_UP
            stocked = {filler.excerpt.message for filler in stock.fillers.all}
            if messages := [one for one in await gatherer.look_up_after(word) if one.id not in stocked]:
                fillers = gatherer.fillers_in(gatherer.clauses_in(gatherer.read(messages)))
                stock.add([], fillers, self.search.scorer.bits_of_speaker)
                best = ranked()
        for score, filler in best:
            if is_choosy and is_comic and score < FAIR_NOUN:
                break
            message, number, start, end, _ = filler.excerpt
            found = await self.search.corpus.load_own([message])
            gatherer.read(found)
            if found and self._words_at(filler.excerpt):
                stock.use(None, filler)
                return gatherer.lines[message, number].cut(start - 1, end, opens=True, closes=True)
            stock.drop([message])
        return None

    def _needs_top_up(self) -> bool:
        stock = self._stock
        may_find_more = stock.top_ups * SAMPLE < READINGS * self.search.corpus.size
        is_due = stock.swaps < EAGER_SWAPS or stock.swaps % SWAPS_PER_TOP_UP == 0
        return not self._is_topped_up and (is_due or (stock.is_running_low and may_find_more))

    async def _top_up(self) -> None:
        """Adds to the stock from messages that it has nothing of."""
        self._is_topped_up = True
        self._stock.top_ups += 1
        search, gatherer, stock = self.search, self._gatherer, self._stock
        is_tame = search.constraints.wildness == TAME
        messages = [
            *await search.corpus.sample(SAMPLE, search.rng),
            *([] if is_tame else await gatherer.look_up()),
        ]
        if lead := search.corpus.lead:  # A draw from the whole would hardly ever meet its few messages.
            messages += await lead.sample(SAMPLE, search.rng)
        framed = {frame.excerpt.message for frame in stock.frames}
        filling = {filler.excerpt.message for filler in stock.fillers.all}
        clauses = gatherer.clauses_in(gatherer.read(messages))
        frames = gatherer.frames_in(one for one in clauses if one.line.sources[0].id not in framed)
        frames = [frame for frame in frames if frame.worth > LEAST_FRAME]
        await gatherer.link(frames)
        if is_tame:
            clauses = gatherer.clauses_in(gatherer.read(await gatherer.partners(frames))) or clauses
        unstocked = (one for one in clauses if one.line.sources[0].id not in filling)
        # In a blend each author has a share of the stock, and so a worst filler of their own.
        fillers = gatherer.fillers_in(unstocked, -inf if search.constraints.authors else stock.least_filler)
        for piece in (*frames, *fillers):
            piece.wanted = 0
        stock.add(frames, fillers, search.scorer.bits_of_speaker)

    def _swaps(self, own_frames: Sequence[Frame], own_fillers: Fillers) -> Iterator[Swap]:
        """The best fillers for the best frames. Those found for this request are paired with the stock's."""
        constraints, stock = self.search.constraints, self._stock
        if start := len(constraints.start):
            own_frames = [one for one in own_frames if not one.excerpt.start and one.slot[0] >= start]
        is_asked = bool(constraints.words or constraints.topics)
        both = (own_fillers, stock.fillers)
        yield from self._paired(own_frames, both)
        wanted = [Fillers(filler for filler in own_fillers.all if filler.wanted)]
        if not start and (wanted[0].all or not is_asked):
            yield from self._paired(stock.frames, wanted if is_asked else both)

    def _paired(self, frames: Sequence[Frame], sources: Sequence[Fillers]) -> Iterator[Swap]:
        length, scorer = self.search.length, self.search.scorer
        fewest = length.words * LEAST_OF_LENGTH if length.may_be_long else 0
        frames = [frame for frame in frames if frame.words >= fewest]
        points = self._frame_points(frames)
        ranks = points
        if scorer.is_active:
            ranks = {one: own + self._worth(one) for one, own in points.items()}
        ranked = sorted(frames, key=ranks.__getitem__, reverse=True)
        choices = (self._filled(frame, points[frame], sources) for frame in ranked)
        for swaps in islice(filter(None, choices), self._taste.frames):
            yield from swaps

    def _filled(self, frame: Frame, points: float, sources: Sequence[Fillers]) -> list[Swap]:
        """The best swaps that a frame with these points can make."""
        scorer, stock, scores = self.search.scorer, self._stock, {}
        for fillers in sources:
            fitting = fillers.fitting(frame)
            if not fitting and fillers is stock.fillers and len(fillers.all) >= MOST_FILLERS:
                frame.points -= UNFILLED
            for filler in fitting:
                if filler.noun in frame.had or filler.excerpt.message == frame.excerpt.message:
                    continue
                score = filler.points - TIRED_NOUN * stock.tiredness(filler.noun)
                if frame.lead_in == filler.lead_in or (frame.kind and frame.kind == filler.kind):
                    score += self._taste.expected
                if filler.left != frame.left:
                    score -= LINKED
                if filler.mark != frame.marks[0]:
                    score -= OTHER_MARK
                if scorer.is_active:
                    bits = self._bits(filler)
                    if not scorer.is_enough_for_swap(self._bits(frame) | bits):
                        continue
                    score += self._worth(frame, bits, filler.style)
                scores[filler] = score
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:FILLERS_PER_FRAME]
        return [Swap(points + scores[filler], frame, filler) for filler in best]

    def _frame_points(self, frames: Sequence[Frame]) -> dict[Frame, float]:
        """Each frame's points in this request: less for its length, and for having been used lately."""
        length, tiredness, points = self.search.length, self._stock.tiredness, {}
        if length.may_be_long or self.search.constraints.length:
            off = Memo[int, float](lambda words: INSISTENCE * off_length(words + 1, length.words))
        else:
            off = Memo[int, float](lambda words: EXTRA_WORD * max(words - BEST_WORDS, 0))
        for frame in frames:
            tired = tiredness(frame.lead_in)
            if frame.was_used:
                own = tiredness(frame.excerpt.message) * (LONG_FRAME if frame.words >= RUN_WORDS else 1)
                tired = max(tired, own) or USED_BEFORE
            points[frame] = frame.points - off[frame.words] - TIRED_FRAME * tired
        return points

    def _bits(self, piece: Piece) -> int:
        return piece.wanted | self.search.scorer.bits_of_speaker(piece.speaker)

    def _worth(self, frame: Frame, bits: int = 0, style: float = 0.0) -> float:
        """What a frame does for the constraints, with a filler that has these bits and this style."""
        return self.search.scorer.points(
            self._bits(frame) | bits, frame.style + style, frame.words + 1, scoring.STYLE
        )

    async def _flawless(self, swap: Swap) -> Line | None:
        """The line that a swap makes, noted as used. None if it has a flaw, or a source of it is gone."""
        search, gatherer, (_, frame, filler) = self.search, self._gatherer, swap
        frame.had.append(filler.noun)
        link = None if filler.left == frame.left else frame.articles[filler.first]
        ids = [frame.excerpt.message, filler.excerpt.message, *([link] if link else [])]
        messages = {message.id: message for message in await search.corpus.load_own(ids)}
        search.pool.note(messages.values())
        gatherer.read(messages.values())
        outer, inner = self._words_at(frame.excerpt), self._words_at(filler.excerpt)
        if not (outer and inner and messages.keys() >= set(ids)):
            self._stock.drop(set(ids) - messages.keys() or ids)
            return None
        line = _filled_in(outer, frame.slot, inner, has_article=filler.phrase_type is PhraseType.WITH_ARTICLE)
        if link:
            line.sources[frame.slot[0]] = messages[link]  # It shows that this word can follow the one before.
        if any(noun_hash(bare(state)) == filler.noun for state in outer.states):
            return None
        if await search.cost_with_look_up(line):
            frame.points -= FLAWED
            return None
        self._stock.use(frame, filler)
        return line

    async def _again(self, line: Line, first: Swap) -> Line:
        """The line with a second swap after its first, if it has room for one."""
        gatherer = self._gatherer
        clauses = gatherer.clauses_in(gatherer.keep([(next(self._numbers), line)]))
        after = first.frame.slot[0] + 1
        frames = [one for one in gatherer.frames_in(clauses) if not one.excerpt.start and one.slot[0] > after]
        for swap in heapq.nlargest(
            FINALISTS, self._paired(frames, [self._stock.fillers]), key=attrgetter("score")
        ):
            if again := await self._flawless(swap):
                return again
        return line

    def _words_at(self, excerpt: Excerpt) -> Line | None:
        """An excerpt's words, or None if its message no longer reads as it did."""
        line = self._gatherer.lines.get((excerpt.message, excerpt.line))
        words = line and line.cut(excerpt.start, excerpt.end, opens=True, closes=True)
        return words if words and check_of(words.states) == excerpt.check else None


def _filled_in(frame: Line, slot: tuple[int, int], filler: Line, *, has_article: bool) -> Line:
    """A frame with a filler in its slot, which shouts only if the frame does."""
    start, end = slot
    if frame.text.isupper():
        words = [word.upper() for word in filler.words]
    elif filler.text.isupper():
        words = [word.lower() for word in filler.words]
    else:
        words = [filler.words[0].lower(), *filler.words[1:]] if has_article else filler.words
    return Line(
        frame.words[:start] + words + frame.words[end:],
        frame.states[:start] + filler.states + frame.states[end:],
        frame.sources[:start] + filler.sources + frame.sources[end:],
    )
