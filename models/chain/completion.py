"""What follows a phrase, and a check that the chain's draws agree with the counts."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import inf
from random import Random

from models.chain.budget import work_on
from models.chain.index import Index, Stored
from models.chain.ngrams import EDGE
from models.chain.walks import MOST_STEPS, Walker
from models.errors import BadInput, NeverSaid
from models.in_memory.fit import Fit, check_fit
from models.in_memory.trie import FrequencyTrie
from models.text.cleaning import words_in
from models.text.finding import Phrase
from models.text.words import as_written, bare, fold, is_form_of, join, stretches

END = "(end of sentence)"  # No word holds a space, so no word is mistaken for it.
MAX_DEPTH = 10
MAX_PHRASE_WORDS = 30


@dataclass(frozen=True, slots=True)
class Verification:
    """What followed a word in the messages, what walks drew after it, and whether the two agree."""

    word: str  # Empty for the start of a sentence.
    learned: Counter[str]
    observed: Counter[str]
    fit: Fit


class Completions(FrequencyTrie[str]):
    """What followed a phrase."""

    is_sample = False  # Whether only some of the times that it was said are counted.


async def complete(
    index: Index, phrase: str, depth: int, is_blocked: Callable[[str], bool], most: int | None = None
) -> Completions:
    """Counts what followed a phrase every time, or with `most`, in an even sample of about that many.

    A phrase that was never said just so is looked for with particles, elisions or emoji on its words.
    Raises BadInput for a phrase of no words or too many, and NeverSaid if it is not found.
    """
    words = words_in(phrase)
    if not 0 < len(words) <= MAX_PHRASE_WORDS:
        raise BadInput(f"Give a phrase of 1 to {MAX_PHRASE_WORDS} words to complete.")
    paths: Counter[tuple[str, ...]] = Counter()
    walker, states = Walker(index, Random(), MOST_STEPS if most else inf), list(map(fold, words))
    async for found in walker.occurrences(states, most):
        following = found.at + len(words)
        paths[tuple(found.words[following : following + depth])] += 1
    rows = await walker.count(states)
    if not paths:
        rows, span = await walker.rarest(words)
        forms = Phrase(words, _is_form_punctuated_like)
        async for page in walker.messages(span, most):
            paths += await work_on(page, partial(_paths_after, forms, len(words), depth, page))

    def grow() -> Completions:
        trie = Completions()
        spellings = {EDGE: END}  # The commonest spelling stands for a word's others.
        for path, count in paths.most_common():
            if not is_blocked(join([*words, *path])):
                trie.insert([spellings.setdefault(fold(word), as_written(word)) for word in path], count)
        return trie

    trie = await asyncio.to_thread(grow)
    trie.is_sample = most is not None and rows > most
    if not trie.count:
        raise NeverSaid("That phrase was never said.")
    return trie


def _paths_after(
    phrase: Phrase, length: int, depth: int, messages: Sequence[Stored]
) -> Counter[tuple[str, ...]]:
    """Counts the `depth` words that follow a phrase of `length` words."""
    paths: Counter[tuple[str, ...]] = Counter()
    for stretch in (stretch for message in messages for stretch in stretches(message.text)):
        words = stretch.split()
        ends = [start + length for start in phrase.places(words)]
        words.append(EDGE)
        paths.update(tuple(words[end : end + depth]) for end in ends)
    return paths


def _is_form_punctuated_like(word: str, wanted: str) -> bool:
    return is_form_of(word, wanted) and fold(word).split(bare(word), 1) == fold(wanted).split(bare(wanted), 1)


async def verify(index: Index, word: str, draws: int, rng: Random) -> Verification:
    """Counts what follows a word in the messages themselves, then draws through the index as a walk does."""
    words = words_in(word)
    if len(words) > 1 or (word.strip() and not words):
        raise BadInput("Give one word to verify, or none for the start of a sentence.")
    state = fold(words[0]) if words else EDGE
    learned: Counter[str] = Counter()
    async for page in index.pages():
        texts = (text for message in page if state in (text := fold(message.text)))
        for stretch in (stretch for text in texts for stretch in stretches(text)):
            states = [EDGE, *stretch.split(), EDGE]
            learned.update(after or END for before, after in pairwise(states) if before == state)
    if not learned:
        raise NeverSaid("That word was never said. Its punctuation counts, but not its case.")
    walker = Walker(index, rng)
    observed: Counter[str] = Counter()
    for _ in range(draws):
        found = await walker.draw([state])
        observed[(fold(found.words[found.at + 1]) or END) if found else "(nothing drawn)"] += 1
    return Verification(state, learned, observed, check_fit(learned, observed))
