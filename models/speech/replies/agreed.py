"""How a server answers a prompt: the lines like it, and what different people said to them alike.

Nothing here knows a greeting from a ritual. Both are lines that keep getting the same answer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, exp, lgamma, log
from random import Random

from models.chain.ngrams import stem_span
from models.patterns import lazy_re
from models.storage.reading.conversations import ChatMessage, Conversations, Pair
from models.text.words import GAP, bare, stem

LIKENESS = 0.6  # The share of two lines' words that both have. Less finds more answers, which fit less often.
COMPARED_WORDS = 24  # The first of a line. More tell more long lines apart, and take longer.
LIKENED_WORDS = 12  # A longer prompt is only looked up whole.
LOOKED_UP_WORDS = 5  # The longest of a prompt's.
MOST_PROMPTS = 32  # Lines whose answers are read. More find rarer agreements, and take longer.

# Of the answers that were read. Lower limits take more coincidences for agreement.
SAME_LINE_SHARE = 0.25
SAME_WORD_SHARE = 0.15
SAME_WORD_PEOPLE = 3  # So many who share a rare word agree, whatever the rest said.
CALLING_SHARE = 0.3  # That agree, after a line that calls for an answer. Less would take "lol" for one.
OPENING_WORDS = 3  # Of an answer. Later words are its subject more than its manner.
COINCIDENCE = 0.003  # The highest chance that answers share a word by accident. More would let "the" agree.
COMMONEST = 0.08  # Uses of a word for each message, past which it is never agreed on. It bounds the count.
CHECKED_WORDS = 3  # Each takes a query.

_ENDINGS = ("", ".", "!", "?", "!!", "!!!", "??")
_DRAWN_OUT = lazy_re(r"(\D)\1{2,}")

Gist = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Agreement:
    """Answers that are alike."""

    words: Gist  # Those that they all have.
    pairs: list[Pair]

    @property
    def size(self) -> int:
        """How many answers agree."""
        return _answers_in(self.pairs)


def gist(words: Sequence[str]) -> Gist:
    """Words as they are compared here: without case or punctuation, and with "hiii" as "hi"."""
    return tuple(_DRAWN_OUT.sub(r"\1", stem(word)) for word in words[:COMPARED_WORDS] if word != GAP)


def people_in(messages: Iterable[ChatMessage]) -> int:
    """How many different people said these messages."""
    return len({message.person for message in messages})


async def find_agreements(
    conversations: Conversations, prompt: Sequence[str], rng: Random
) -> tuple[list[Agreement], list[Pair]]:
    """The ways in which people agree on answering lines like a prompt, and all the answers that were read.

    Lines that only resemble the prompt count when those with its very words lead to no agreement.
    """
    wanted = gist(prompt)
    if not wanted:
        return [], []
    found = await conversations.reading([spellings(prompt)])
    if len(found) < MOST_PROMPTS and len(wanted) <= LIKENED_WORDS:
        found = sorted({*found, *await _sharing_words(conversations, prompt)})
    gists = {text: gist(text.split()) for text in {said.text for said in found}}
    same = [said for said in found if gists[said.text] == wanted]
    similar = [said for said in found if gists[said.text] != wanted and _are_alike(gists[said.text], wanted)]

    pairs: list[Pair] = []
    for lines in (same, similar):
        if more := await conversations.pairs(_some_of(lines, rng)):
            pairs += more
            if agreements := await _agreements(conversations, pairs):
                return agreements, pairs
    return [], pairs


async def calls_for_answer(conversations: Conversations, sayings: Sequence[ChatMessage], rng: Random) -> bool:
    """Whether people agree on answering these sayings of one line, as they do for a greeting or thanks."""
    pairs = await conversations.pairs(_some_of(sayings, rng))
    agreeing = [pair for agreement in await _agreements(conversations, pairs) for pair in agreement.pairs]
    return _answers_in(agreeing) > CALLING_SHARE * _answers_in(pairs)


def spellings(words: Sequence[str]) -> list[str]:
    """The likeliest ways for a line with these words to be stored."""
    plain = _DRAWN_OUT.sub(r"\1", " ".join(bare(word) for word in words[:COMPARED_WORDS] if word != GAP))
    return [" ".join(words), *(plain + ending for ending in _ENDINGS)]


async def _sharing_words(conversations: Conversations, prompt: Sequence[str]) -> list[ChatMessage]:
    """Lines of about the prompt's length that have enough of its words to be like it, perhaps."""
    words = sorted(dict.fromkeys(gist(prompt)), key=len, reverse=True)[:LOOKED_UP_WORDS]
    least = ceil(len(words) * LIKENESS / (2 - LIKENESS))
    longest = 2 * len(" ".join(prompt)) + 10
    return await conversations.holding(list(map(stem_span, words)), least, longest)


def _are_alike(one: Gist, other: Gist) -> bool:
    ours, theirs = set(one), set(other)
    return 2 * len(ours & theirs) >= LIKENESS * (len(ours) + len(theirs))


def _some_of(lines: Sequence[ChatMessage], rng: Random) -> Sequence[ChatMessage]:
    """Up to MOST_PROMPTS of the lines. People take turns, so that one who repeats a line hides nobody's."""
    if len(lines) <= MOST_PROMPTS:
        return lines
    taken: Counter[int] = Counter()
    turns = {}
    for line in rng.sample(lines, len(lines)):
        taken[line.person] += 1
        turns[line] = taken[line.person]
    return sorted(turns, key=turns.__getitem__)[:MOST_PROMPTS]


async def _agreements(conversations: Conversations, pairs: Sequence[Pair]) -> list[Agreement]:
    """The groups of answers that are the same line, or that open with a word which is rare elsewhere."""
    by_line: defaultdict[Gist, list[Pair]] = defaultdict(list)
    by_word: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        words = gist(pair.answer.text.split())
        by_line[words].append(pair)
        for word in dict.fromkeys(words[:OPENING_WORDS]):
            by_word[word].append(pair)
    total = _answers_in(pairs)
    groups = [
        group
        for words, group in by_line.items()
        if words and _answerers(group) > 1 and _answers_in(group) >= SAME_LINE_SHARE * total
    ]
    shared = [word for word, group in by_word.items() if len(group) > 1 and _is_widely_shared(group, total)]
    for word in sorted(shared, key=lambda word: -len(by_word[word]))[:CHECKED_WORDS]:
        group = by_word[word]
        if group not in groups:
            ceiling = _highest_frequency(_answers_in(group), total)
            answers = [pair.answer for pair in group]
            if await conversations.frequency(stem_span(word), answers, ceiling) <= ceiling:
                groups.append(group)
    return [Agreement(_shared_words(group), group) for group in groups]


def _is_widely_shared(pairs: Sequence[Pair], total: int) -> bool:
    """Whether enough people gave these answers, which share a word, out of `total` answers."""
    people = _answerers(pairs)
    if people >= SAME_WORD_PEOPLE:
        return True
    # The word that two answers to one asker share is often the asker's name.
    if people < 2 or people_in(pair.prompt for pair in pairs) < 2:
        return False
    is_one_line = len({gist(pair.answer.text.split()) for pair in pairs}) == 1
    return is_one_line or _answers_in(pairs) >= SAME_WORD_SHARE * total


def _highest_frequency(agreeing: int, total: int) -> float:
    """How common a word may be, if so many answers out of `total` are not to have it by chance.

    That chance is at most (total * frequency) ** agreeing / agreeing!.
    """
    return min(exp((log(COINCIDENCE) + lgamma(agreeing + 1)) / agreeing) / total, COMMONEST)


def _answerers(pairs: Iterable[Pair]) -> int:
    return people_in(pair.answer for pair in pairs)


def _answers_in(pairs: Iterable[Pair]) -> int:
    """One message can answer several, and counts once."""
    return len({pair.answer.id for pair in pairs})


def _shared_words(pairs: Sequence[Pair]) -> Gist:
    """The words that all the answers have, in the first one's order."""
    first, *others = (gist(pair.answer.text.split()) for pair in pairs)
    everyones = set(first).intersection(*others)
    return tuple(word for word in first if word in everyones)
