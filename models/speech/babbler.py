"""From a request to a finished babble."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from random import Random

from models.chain.index import Stored
from models.chain.lines import FULL_STOPS, Line, ends_unspaced, lines_of, spaced, within_limit
from models.chain.walks import MOST_STEPS, OutOfSteps, Walker
from models.errors import NeverSaid, NothingLearned
from models.memo import Memo
from models.request import DEFAULT_LETTERS, NORMAL, Request
from models.speech import lookups, spelling
from models.speech.constraints import Constraints, ConstraintScorer
from models.speech.lengths import USUAL_WORDS, Length, wanted_length
from models.speech.memory import Memory
from models.speech.search import Search
from models.speech.splicing.splicer import Splicer
from models.speech.style import Style
from models.speech.survey import Survey, take_survey
from models.speech.swapping.stock import Stock
from models.speech.swapping.swapper import Swapper
from models.storage.reading.corpus import Corpus
from models.text.cleaning import has_link_mention_or_secret, words_in
from models.text.marks import presentable, smiley_places
from models.text.words import as_written, is_form_of

TRIES = 50  # Of a plain walk, to get one that can be said.
TRIES_TO_FIT = 8  # Sayable walks to choose among. More meet the constraints more often, and take longer.

_ENDINGS = tuple(f".!?…{FULL_STOPS}")


@dataclass(frozen=True, slots=True)
class Babble:
    """Something to say, and the messages that it came from."""

    text: str
    sources: tuple[int, ...] = ()  # For `Brain.why` and `Brain.delete`.
    unknown: tuple[str, ...] = ()  # Words that were asked for, but that the sources never said.
    # The row id of every message that the text was drawn from, to check that none has since been erased.
    message_ids: tuple[int, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, *lines: Line) -> "Babble":
        """Some sentences in a row as a babble, with their quotes and brackets balanced."""
        *firsts, last = (presentable(line.text) for line in lines)
        text = " ".join([*(first + "." * first[-1:].isalnum() for first in firsts), last])
        return cls(text, _sources(lines), message_ids=_message_ids(lines))

    def __str__(self) -> str:
        return self.text


@dataclass(slots=True)
class Babbler:
    """Answers one request."""

    corpus: Corpus
    memory: Memory
    stock_for: Callable[[Hashable], Stock]  # The scope's frames and fillers for one kind of swap.
    is_blocked: Callable[[str], bool]
    rng: Random
    authors: Sequence[Corpus] = ()  # Each one's own text, when several are to be blended.
    style: Style = field(default_factory=dict)
    wildness: str = NORMAL
    _found: dict[str, list[Stored]] = field(default_factory=dict)

    async def answer(self, request: Request) -> Babble:
        """One babble. Raises NeverSaid for an unknown start, and NothingLearned if nothing can be said."""
        if request.letters:
            length = request.length if isinstance(request.length, int) else DEFAULT_LETTERS
            return await self._letters(request.letters, length, request.start)
        return await self._sentences(request)

    def constraints(self) -> Constraints:
        """What is asked of every sentence: words from each blended author, their style, and the wildness."""
        authors = [author.speakers or () for author in self.authors]
        return Constraints(authors=authors, style=self.style, wildness=self.wildness)

    async def compose(self, constraints: Constraints, messages: Sequence[Stored] = ()) -> Line:
        """The best new sentence under the constraints, noted as said. Raises NothingLearned if there is none.

        The search starts from `messages`, or else from random ones.
        """
        survey, is_imitation = await self._survey(), self.corpus.speakers is not None
        length = wanted_length(survey, constraints.length, self.rng, is_imitation=is_imitation)
        search = self._search(constraints, length, is_foreign=bool(survey.ids) and not survey.english)
        seeds = await search.seeds_in(messages)
        async for holders in self._holders(constraints):
            seeds += await search.seeds_in(holders)
        if constraints.start:
            seeds = await self._openings(constraints.start)
            search.pool.note(line.sources[0] for line in seeds)
        line, splicer, is_english = None, Splicer(search), constraints.is_english
        if is_english is None:
            # The root leans towards English, since terse chat has few of the words that it is known by.
            is_english = sqrt(survey.english) > self.rng.random()
        if is_english:
            stock = self.stock_for((constraints.wildness, length.may_be_long))
            line = await Swapper(search, stock).swap(seeds)
        line = line or await splicer.splice(seeds)
        if line is None and seeds and not constraints.start:
            line = await splicer.splice()
        if line is None:
            raise _nothing_to_say()
        self.note(line)
        return line

    def swapper(self) -> Swapper:
        """The scope's stock of short swaps and of noun phrases, for a reply to draw on."""
        length = Length(USUAL_WORDS)
        search = self._search(self.constraints(), length, is_foreign=False)
        return Swapper(search, self.stock_for((self.wildness, length.may_be_long)))

    def note(self, line: Line) -> None:
        """Records that a line was said, so that it and its sources are avoided for a while."""
        self.memory.recent.note(line)

    def said_lately(self, line: Line) -> bool:
        """Whether this line was noted not long ago, in this scope."""
        return self.memory.recent.staleness(line) > 0

    def may_say(self, text: str) -> bool:
        """Whether text is free of blocked phrases, links and secrets, which can form across a joint."""
        return not (self.is_blocked(text) or has_link_mention_or_secret(text))

    async def _survey(self) -> Survey:
        """The survey that the next sentence goes by. In a blend with a lead, it is of the lead's messages."""
        corpus, memory = self.corpus.lead or self.corpus, self.memory
        if not (memory.survey and memory.survey.serves(corpus)):
            memory.survey = await take_survey(corpus, self.rng)
        memory.survey.uses += 1
        return memory.survey

    def _search(self, constraints: Constraints, length: Length, *, is_foreign: bool) -> Search:
        recent = self.memory.recent
        return Search(self.corpus, constraints, length, recent, self.is_blocked, self.rng, is_foreign)

    async def _sentences(self, request: Request) -> Babble:
        order, sentences = request.order, request.sentences
        asked = list(dict.fromkeys(words_in(request.words)))[: lookups.MAX_WORDS]
        for word in asked:
            self._found[word] = (
                [] if self.is_blocked(word) else await lookups.with_words(self.corpus, [word], self.rng)
            )
        constraints = replace(
            self.constraints(),
            words=[word for word in asked if self._found[word]],
            start=self._start_of(request.start),
            length=request.length if isinstance(request.length, str) else None,
        )
        # What does not fit in one sentence gets another.
        lines: list[Line] = []
        walker = Walker(self.corpus, self.rng, MOST_STEPS * (sentences or 1))
        while True:
            try:
                lines.append(
                    await (
                        self.compose(constraints) if order is None else self._walk(constraints, order, walker)
                    )
                )
            except OutOfSteps:
                if lines:
                    break
                raise
            left_words, left_authors = ConstraintScorer(constraints).unmet(lines[-1])
            is_stuck = (left_words, left_authors) == (
                constraints.words,
                constraints.authors,
            ) and not constraints.start
            if len(lines) >= (sentences or 1) and (is_stuck or not (left_words or left_authors)):
                break
            constraints = replace(constraints, words=left_words, authors=left_authors, start=())
        texts = [
            line.text if order is not None and not sentences else presentable(line.text) for line in lines
        ]
        while self.is_blocked(text := _paragraph(texts) if sentences else "\n".join(texts)):
            del texts[-1], lines[-1]  # A blocked phrase can form across two sentences.
        unknown = tuple(map(as_written, _unsaid(asked, lines)))
        return Babble(text, _sources(lines), unknown, _message_ids(lines))

    async def _letters(self, order: int, length: int, start: str) -> Babble:
        phrase = self._start_of(start)
        openings = await self._openings(phrase) if phrase else []
        texts = await spelling.sample_of(self.authors or [self.corpus], self.rng)
        if not texts:
            raise _nothing_to_say()
        text, ids = await asyncio.to_thread(self._spell, texts, order, length, as_written(" ".join(phrase)))
        return Babble(text, message_ids=tuple(dict.fromkeys([*_message_ids(openings[:1]), *ids])))

    def _spell(self, texts: Mapping[int, str], order: int, length: int, start: str) -> tuple[str, list[int]]:
        speller = spelling.Speller(texts, self.rng)
        for attempt in range(TRIES_TO_FIT):
            text, ids = speller.spell(order, length, start)
            if self.may_say(text):
                return text, ids
            # Only now, since testing every text takes longer than spelling from them.
            if not attempt and (clean := {id: one for id, one in texts.items() if not self.is_blocked(one)}):
                speller = spelling.Speller(clean, self.rng)
        raise _nothing_to_say()

    async def _walk(self, constraints: Constraints, order: int, walker: Walker) -> Line:
        scorer = ConstraintScorer(constraints)
        if constraints.start:
            starts = [
                line.cut(0, len(constraints.start), opens=True, closes=True)
                for line in await self._openings(constraints.start)
            ]
        elif constraints.words:
            starts = _starts_at(constraints.words[0], self._found[constraints.words[0]], order, self.rng)
        else:
            starts = []
        lines: list[Line] = []
        for _ in range(TRIES):
            start = within_limit(self.rng.choice(starts)) if starts else None
            try:
                line = await walker.walk(order, start, backwards_too=bool(start) and not constraints.start)
            except OutOfSteps:
                if lines:
                    break
                raise
            if line.words and self.may_say(line.text) and presentable(line.text):
                lines.append(line)
                if len(lines) == TRIES_TO_FIT or not any(scorer.unmet(line)):
                    break
        if not lines:
            raise _nothing_to_say()
        return max(lines, key=scorer.of_line)

    async def _holders(self, constraints: Constraints) -> AsyncIterator[list[Stored]]:
        """Messages that have what the constraints need, for one need at a time."""
        for word in constraints.words:
            yield self._found.get(word, [])
            await asyncio.sleep(0)
        if len(constraints.words) > 1:
            yield await lookups.with_words(self.corpus, constraints.words, self.rng)
        for author in self.authors:
            if author.speakers in constraints.authors:
                yield await author.sample(lookups.ENOUGH, self.rng)

    def _start_of(self, start: str) -> list[str]:
        phrase = words_in(start)
        if start.strip() and (not phrase or self.is_blocked(start)):
            raise _never_said()
        return phrase

    async def _openings(self, phrase: Sequence[str]) -> list[Line]:
        if lines := await lookups.starting_with(self.corpus, phrase, self.rng):
            return lines
        raise _never_said()


def _starts_at(word: str, messages: Sequence[Stored], order: int, rng: Random) -> list[Line]:
    """Random places of a word, each with enough neighbours for a walk of this order to set out both ways."""
    width, is_wanted = max(order, 1), Memo[str, bool](lambda said: is_form_of(said, word))
    lines = [line for message in messages for line in lines_of(message, keep_whole=True)]
    places = [(line, at) for line in lines for at, said in enumerate(line.words) if is_wanted[said]]
    starts = []
    for line, at in rng.sample(places, min(len(places), TRIES)):
        first = max(min(at, len(line) - width), 0)
        starts.append(line.cut(first, first + width, opens=True, closes=True))
    return starts


def _unsaid(words: Sequence[str], lines: Sequence[Line]) -> Sequence[str]:
    """Those of the words that none of the lines has."""
    for line in lines:
        words, _ = ConstraintScorer(Constraints(words=words)).unmet(line)
    return words


def _sources(lines: Sequence[Line]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(source.key for line in lines for source in line.sources))


def _message_ids(lines: Sequence[Line]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(source.id for line in lines for source in line.sources))


def _paragraph(sentences: Sequence[str]) -> str:
    return "".join(spaced(_finished(text[:1].upper() + text[1:])) for text in sentences).rstrip()


def _finished(sentence: str) -> str:
    if sentence.endswith(("(", ")")) and len(sentence) - 1 in smiley_places(sentence):
        return sentence
    if sentence.rstrip("\"'”’»«」』)*_").endswith(_ENDINGS):
        return sentence
    sentence = sentence.rstrip(",;:-—，、；：")
    return sentence + ("。" if ends_unspaced(sentence) else ".")


def _never_said() -> NeverSaid:
    return NeverSaid("A sentence can only start with words that were really said, and those were not.")


def _nothing_to_say() -> NothingLearned:
    return NothingLearned("Nothing that was learned makes a sentence that can be said. Teach it some more.")
