"""Looking words and phrases up. The index proposes messages, and their text has the last say."""

from collections.abc import Callable, Sequence
from random import Random

from models.speech.lines import Line, lines_of
from models.storage.corpus import Corpus, Stored
from models.storage.grams import EDGE, Codes, Span, span_of, stem_span
from models.text.cleaning import clean
from models.text.words import GAP, bare, is_form_of, stretches

MAX_WORDS = 12  # Of one request. Any more are not looked up.
ENOUGH = 24
MOST_READ = 2_000
SHELVES_AT_ONCE = 8
PAGE = 100


def words_in(text: str) -> list[str]:
    """What someone typed, split as a learned message is."""
    return [word for word in clean(text).split() if word != GAP]


async def with_words(corpus: Corpus, words: Sequence[str], rng: Random) -> list[Stored]:
    """Some of the messages that hold all these words, in any case and punctuation."""

    def holds_all(message: Stored) -> bool:
        said = message.text.split()
        return all(any(is_form_of(word, wanted) for word in said) for wanted in words)

    if len(words) == 1 and (found := await _by_chance(corpus, stem_span(words[0]), rng)):
        found = list(filter(holds_all, found))
        if len(found) >= ENOUGH // 4:
            return found
    return await _by_search(corpus, words, holds_all, rng)


async def starting_with(corpus: Corpus, phrase: Sequence[str], rng: Random) -> list[Line]:
    """Lines cut to start at a phrase. Those that really began with it come first."""

    def holds_phrase(message: Stored) -> bool:
        return any(_places_of(phrase, stretch.split()) for stretch in stretches(message.text))

    codes = Codes()
    found = await _by_chance(corpus, span_of([EDGE, *phrase[:2]], codes), rng)
    found += await _by_chance(corpus, span_of(phrase[:3], codes), rng)
    found = list(filter(holds_phrase, found))
    if len(found) < ENOUGH // 4:
        found += await _by_search(corpus, phrase[:MAX_WORDS], holds_phrase, rng)
    lines = [line for message in dict.fromkeys(found) for line in lines_of(message, keep_whole=True)]
    places = [(line, at) for line in lines for at in _places_of(phrase, line.words)]
    places = [(line, at) for line, at in places if at == 0] or places
    return [line.from_word(at, len(phrase)) for line, at in places[:ENOUGH]]


def _places_of(phrase: Sequence[str], words: Sequence[str]) -> list[int]:
    wanted, said = list(map(bare, phrase)), list(map(bare, words))
    return [at for at in range(len(said)) if said[at : at + len(wanted)] == wanted]


async def _by_chance(corpus: Corpus, span: Span, rng: Random) -> list[Stored]:
    shelves = corpus.some_shelves(corpus.size, SHELVES_AT_ONCE, rng)
    return await corpus.probe([span] * (ENOUGH // len(shelves)), shelves, [], rng)


async def _by_search(
    corpus: Corpus, words: Sequence[str], is_wanted: Callable[[Stored], bool], rng: Random
) -> list[Stored]:
    spans = list(dict.fromkeys(map(stem_span, words)))
    shelves = rng.sample(list(corpus.shelves), len(corpus.shelves))
    found: list[Stored] = []
    read = 0
    for first in range(0, len(shelves), SHELVES_AT_ONCE):
        ids = await corpus.with_all(spans, shelves[first : first + SHELVES_AT_ONCE], MOST_READ)
        rng.shuffle(ids)
        for start in range(0, len(ids), PAGE):
            found += filter(is_wanted, await corpus.load(ids[start : start + PAGE]))
            read += PAGE
            if len(found) >= ENOUGH or read >= MOST_READ * 2:
                return rng.sample(found, min(len(found), ENOUGH))
    return found
