"""Counting a scope's words and pairs as a reader would: without case or punctuation."""

import asyncio
import heapq
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from math import ceil, log
from typing import TypeVar

import regex

from models.memo import Memo
from models.patterns import lazy_re, lazy_regex
from models.storage.reading.corpus import Corpus
from models.text.grammar_words import grammar_words
from models.text.noise import spoken
from models.text.words import bare, fold, stretches

# Of the text that signature words are found against. More make them surer, and take longer.
COMPARED_MESSAGES = 50_000
COMPARED_SHARE = 0.25  # Of `most`, if there is one.
# The budget of a sample. Higher numbers make it larger or more even, and cost time or memory.
CHARS_PER_MESSAGE = 150
MOST_KEPT = 600_000  # Different words and pairs, at some 100 bytes each.
PORTION = 500  # Messages counted between two looks at the budget.

SIGNATURE_WORDS = 50
SIGNATURE_MIN_USES = 2  # More keeps chance words out, and leaves quiet members none.
SIGNATURE_MIN_ODDS = 1.5  # Times the rest's rate. More lists fewer words that everyone uses.

T = TypeVar("T")

_DASH = lazy_re(r"[-\u2012-\u2015](?:(?<!-)|-+)")  # `re` finds a class far sooner than a choice.
# No number, emoji or markup, and no lone character, which in Chinese is mostly grammar or half a word.
_WORD = lazy_regex(r"(?=.*\p{L})[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c'-]+")
_PICTURE = r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
_EMOJI = lazy_regex(
    rf"""
      <a?:[A-Za-z0-9_]{{1,32}}:[0-9]{{1,20}}>                       # a server's own
    | \p{{Regional_Indicator}}{{2}} | [0-9\#*]\ufe0f?\u20e3         # a flag, a key
    | (?=\p{{Emoji_Presentation}}|.[\ufe0f\p{{Emoji_Modifier}}])    # but not a plain sign such as ©
      {_PICTURE}(?:\u200d{_PICTURE}){{0,4}}
    """,
    regex.VERBOSE,
)
_HAS_CONTENT = lazy_regex(r"[\p{L}\p{N}\p{So}]")


@dataclass(slots=True)
class Stats:
    """The counts of a scope."""

    messages: int
    authors: int
    channels: int  # The voices of a server count as one.
    counted: int = 0  # How many of the messages the figures below are from.
    word_counts: Counter[str] = field(default_factory=Counter)
    pair_counts: Counter[str] = field(default_factory=Counter)  # Each key is two words with a space between.
    emoji_counts: Counter[str] = field(default_factory=Counter)  # A custom one is `<:name:id>`.
    signature: list[str] = field(default_factory=list)  # The authors' most telling words, if any were named.

    @property
    def words(self) -> int:
        """How many words were counted."""
        return self.word_counts.total()

    @property
    def unique_words(self) -> int:
        """How many different ones."""
        return len(self.word_counts)

    @property
    def top_tenth_share(self) -> float:
        """How much of the text the commonest tenth of the words covers."""
        counts = sorted(self.word_counts.values(), reverse=True)
        return sum(counts[: ceil(len(counts) / 10)]) / max(self.words, 1)

    def unlisted(self, dictionary: Iterable[str]) -> list[tuple[str, int]]:
        """Lists the words that a dictionary lacks, commonest first, leaving out numbers and emoji."""
        listed = set(map(bare, dictionary))
        common = self.word_counts.most_common()
        return [(word, count) for word, count in common if word not in listed and any(map(str.isalpha, word))]


async def count(corpus: Corpus, stats: Stats, most: int | None, is_blocked: Callable[[str], bool]) -> None:
    """Fills in the counts, from no more than about `most` messages taken evenly from all over.

    With `most`, fewer are counted if they are long or their words are nearly all different.
    """
    plain = Memo(_plain)

    def add(texts: list[str]) -> None:
        stats.counted += len(texts)
        texts = _speech(texts, is_blocked)
        rows = _rows_of_words(texts, plain)
        stats.word_counts.update(_chained(rows))
        stats.pair_counts.update(map(" ".join, _chained(map(pairwise, rows))))
        for text in texts:
            if "<" in text or not text.isascii():
                stats.emoji_counts.update(_EMOJI.findall(text))

    async for texts in _portions(corpus, most):
        await asyncio.to_thread(add, texts)
        kept = len(plain) + len(stats.word_counts) + len(stats.pair_counts) + len(stats.emoji_counts)
        if most and kept > MOST_KEPT:
            return


async def usual_words(
    corpus: Corpus, most: int | None, is_blocked: Callable[[str], bool], but_speakers: Sequence[int]
) -> Counter[str]:
    """Counts the words of a sample, for `signature` to compare with. `most` is as given to `count`."""
    most = ceil(most * COMPARED_SHARE) if most else COMPARED_MESSAGES
    counts: Counter[str] = Counter()
    plain = Memo(_plain)

    def add(texts: list[str]) -> None:
        counts.update(_chained(_rows_of_words(_speech(texts, is_blocked), plain)))

    async for texts in _portions(corpus, most, but_speakers):
        await asyncio.to_thread(add, texts)
        if len(plain) + len(counts) > MOST_KEPT:
            break
    return counts


def signature(own: Counter[str], others: Counter[str]) -> list[str]:
    """Returns the words that a text uses most surprisingly often beside the rest, leaving out grammar.

    With no rest to compare with, they are its commonest.
    """
    scale = own.total() / max(others.total(), 1)
    grammar = grammar_words(own)

    def expected(word: str) -> float:
        return others[word] * scale + 1  # The 1 keeps a rare word from winning by chance.

    def surprise(word: str) -> float:
        """Half the Poisson deviance, which grows both with the uses and with their excess."""
        return own[word] * log(own[word] / expected(word)) - own[word] + expected(word)

    def is_telling(word: str) -> bool:
        is_frequent = own[word] >= max(SIGNATURE_MIN_USES, SIGNATURE_MIN_ODDS * expected(word))
        return is_frequent and word not in grammar and bool(_WORD.fullmatch(word))

    return heapq.nlargest(SIGNATURE_WORDS, filter(is_telling, own), key=surprise)


async def _portions(
    corpus: Corpus, most: int | None, but_speakers: Sequence[int] = ()
) -> AsyncIterator[list[str]]:
    """Yields the texts of all the messages, or of an even sample of about `most`."""
    if not most:
        async for page in corpus.pages_of_ids():
            yield await corpus.texts(page, but_speakers)
        return
    ids = await corpus.even_sample(most)
    chars = 0
    for first in range(0, len(ids), PORTION):
        # The budget has to last to the end.
        if chars <= most * CHARS_PER_MESSAGE * min((first + PORTION) / len(ids), 1):
            texts = await corpus.texts(ids[first : first + PORTION], but_speakers)
            chars += sum(map(len, texts))
            yield texts


def _speech(texts: list[str], is_blocked: Callable[[str], bool]) -> list[str]:
    return [spoken(text) for text in texts if not is_blocked(text)]


def _rows_of_words(texts: list[str], plain: Memo[str, str]) -> list[list[str]]:
    """Returns the `_plain` words of each stretch."""
    return [
        list(filter(None, map(plain.__getitem__, stretch.split())))
        for text in texts
        for stretch in stretches(_DASH.sub(" ", fold(text)))
    ]


def _plain(word: str) -> str:
    """Returns a folded word without the punctuation around it, or "" if it has nothing else."""
    return word if word.isalnum() else bare(word) if _HAS_CONTENT.search(word) else ""


def _chained(rows: Iterable[Iterable[T]]) -> Iterator[T]:
    """Chains the rows through a generator, which lets other threads have the GIL between two of them."""
    return chain.from_iterable(row for row in rows)
