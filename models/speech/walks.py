"""Plain walks: the exact Markov chain of any order, with no preference for anything."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from random import Random
from typing import NamedTuple

from models.speech.lines import MAX_SENTENCE_CHARS, Line
from models.storage.corpus import Corpus, Stored
from models.storage.grams import EDGE, EVERY_WORD, Codes, Span, position_of, span_of
from models.text.words import GLUE, fold, stretches

MAX_ORDER = 4
QUICK_DRAWS = 8
PAGE = 1_000


class Occurrence(NamedTuple):
    """One place where something was said: `words[at]`, in a sentence with an EDGE at each end."""

    words: list[str]
    at: int
    message: Stored

    def says(self, states: Sequence[str], offset: int = 0) -> bool:
        start = self.at - offset
        return start >= 0 and list(map(fold, self.words[start : start + len(states)])) == list(states)


class Walker:
    """Draws a place where the last words were said, each as likely as another, and says what came next."""

    def __init__(self, corpus: Corpus, rng: Random) -> None:
        self._corpus = corpus
        self._rng = rng
        self._codes = Codes()
        self._counts: dict[Span, Counter[int]] = {}

    async def walk(self, order: int, start: Line | None = None, *, backwards_too: bool = False) -> Line:
        """A sentence that goes on from `start`, and if asked also leads up to it."""
        words, sources = (list(start.words), list(start.sources)) if start else ([], [])
        if backwards_too and order:
            await self._extend_back(order, words, sources)
        opening = [EDGE] if backwards_too or not words else []
        while True:
            context = [*opening, *words][-order:] if order else []
            if (found := await self.draw(list(map(fold, context)))) is None:
                break
            following = found.at + len(context)
            word = found.words[following]
            if word == EDGE or not _fits([*words, word]):
                break
            if order and words:
                words[-1] = _spaced_like(words[-1], found.words[following - 1])
            words.append(word)
            sources.append(found.message)
            if not order and found.words[following + 1] == EDGE:
                break
        return Line(words, list(map(fold, words)), sources)

    async def _extend_back(self, order: int, words: list[str], sources: list[Stored]) -> None:
        while found := await self.draw(list(map(fold, words[:order]))):
            word = found.words[found.at - 1]
            if word == EDGE or not _fits([word, *words], MAX_SENTENCE_CHARS // 2):
                return
            words.insert(0, word)
            sources.insert(0, found.message)

    async def draw(self, states: Sequence[str]) -> Occurrence | None:
        """One of the places where these words were said in a row. With none, the place of any word."""
        span, offset = await self._narrowest(states)
        counts = await self._count(span)
        if not counts:
            return None
        for _ in range(QUICK_DRAWS):
            [shelf] = self._rng.choices(list(counts), list(counts.values()))
            for gram, message in await self._corpus.places(
                span, shelf, self._rng.randrange(counts[shelf]), 1
            ):
                if (found := _occurrence(gram, message)) and found.says(states, offset):
                    return found._replace(at=found.at - offset)
        # The span is mostly other words that share its hash, so go through all of it.
        chosen, seen = None, 0
        async for found in self.occurrences(states):
            seen += 1
            chosen = found if self._rng.randrange(seen) == 0 else chosen
        return chosen

    async def occurrences(self, states: Sequence[str]) -> AsyncIterator[Occurrence]:
        """Every place where these words were said in a row."""
        span, offset = await self._narrowest(states)
        for shelf, places in (await self._count(span)).items():
            for skip in range(0, places, PAGE):
                for gram, message in await self._corpus.places(span, shelf, skip, PAGE):
                    if (found := _occurrence(gram, message)) and found.says(states, offset):
                        yield found._replace(at=found.at - offset)

    async def _narrowest(self, states: Sequence[str]) -> tuple[Span, int]:
        """The index knows three words in a row, so of a longer phrase it looks up the rarest three."""
        if not states:
            return EVERY_WORD, 0
        spans = [span_of(states[at : at + 3], self._codes) for at in range(max(len(states) - 2, 1))]
        sizes = [(await self._count(span)).total() for span in spans]
        offset = sizes.index(min(sizes))
        return spans[offset], offset

    async def _count(self, span: Span) -> Counter[int]:
        if span not in self._counts:
            self._counts[span] = await self._corpus.count_places(span)
        return self._counts[span]


def _occurrence(gram: int, message: Stored) -> Occurrence | None:
    at = position_of(gram, message.lot)
    for stretch in stretches(message.text):
        words = [EDGE, *stretch.split(), EDGE]
        if at < len(words) - 1:
            return Occurrence(words, at, message)
        at -= len(words) - 1
    return None


def _fits(words: Sequence[str], limit: int = MAX_SENTENCE_CHARS) -> bool:
    return sum(map(len, words)) + len(words) - 1 <= limit


def _spaced_like(word: str, model: str) -> str:
    return word.removesuffix(GLUE) + (GLUE if model.endswith(GLUE) else "")
