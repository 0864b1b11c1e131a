"""The grammar of a swap: a line's sentences, the slots in them, and their noun phrases.

The patterns here match a sentence's tags, which `english.tagger` explains.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from models.chain.lines import Line
from models.patterns import lazy_re
from models.speech.english.lexicon import lexicon
from models.speech.english.tagger import Word, tagger

_PHRASE = r"(?:d?#?m*[ns]|p)"
# How a whole sentence starts: as a statement, an order or a question.
_OPENING = lazy_re(rf"(?:x{{0,2}}|c|n(?=[pb]))(?:b|{_PHRASE}(?:r{_PHRASE})?x{{0,2}}v|w?v|wb)")
_SLOT = lazy_re(r"(?P<determiner>d)?(?<![#m])m*[ns](?![ns])|p|x?a$")
_NOUN_PHRASE = lazy_re(r"(?P<determiner>d)?(?<![#m])m{0,2}[ns](?![ns])(?=(?P<place>rd?m?[ns](?![ns]))?)")
# What may follow the last noun phrase of a sentence, and can therefore be left out.
_AFTERTHOUGHT = lazy_re(rf"(?:x|r{_PHRASE})*(?:$|[cwb]|pv)")
_DANGLING = "dmrcwb"  # Tags that no sentence ends on.

_STOP = lazy_re(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\b\w)\.[\"”')]*$|[!?;…][\"”')]*$")
_PLAIN_WORDS = lazy_re(r"[a-z]+(?:[ -][a-z]+|'s)*(?:[.,!?]|\.\.\.|!!+|\?\?+)?")
_LAST_MARKS = {"?": ("?", ""), ".": (".", "")}  # That a filler may end a sentence with, by its own.
_SUBJECTS = frozenset({"i", "i'm", "im", "i've", "i'll", "i'd", "we", "we're", "you", "you're", "my"})
_CONJUNCTIONS = frozenset({"but", "so", "because", "cause", "cuz", "and"})
_QUESTION_WORDS = frozenset({"who", "why", "how", "where", "what's", "where's"})
_OBJECT_PRONOUNS = frozenset({"it", "you", "them", "him", "this", "that", "something", "everything"})
_AUXILIARIES = frozenset({"is", "are", "am", "was", "were", "has", "does", "did", "can", "will", "would"})
_SOMEONE_IS = frozenset({"am", "i'm", "are", "you're", "he's", "she's"})
_FORMS_OF_BE = _SOMEONE_IS | {"is", "was", "were", "be", "been", "it's", "that's", "there's"}
_JOINING_SIGNS = frozenset("-–—=&+/\\<>*,:;")
_ODD_PLURALS = frozenset({"feet", "teeth", "geese", "mice", "cattle", "people"})
_FOR_ANY_NUMBER = frozenset({"the", "my", "your", "our", "his", "her", "their", "no"})
ARTICLES = ("a", "the", "my", "your", "an", "our", "his", "her")  # Commonest first.


class PhraseType(IntEnum):
    """How a noun phrase starts."""

    AFTER_DETERMINER = auto()  # "goldfish", from "my goldfish".
    WITH_ARTICLE = auto()  # "my goldfish".
    BARE = auto()  # "coffee", or "kittens".


@dataclass(slots=True, eq=False)
class Sentence:
    """Tagged words of a line, from `offset` on."""

    line: Line
    offset: int
    words: list[Word]
    tags: str
    doubts: list[bool]  # For each tag. A garbled sentence has more.
    is_finished: bool  # Whether its author's sentence ends where these words do.


class Slot(NamedTuple):
    """The words from `start` up to `end` of a sentence, and the noun phrases that could replace them."""

    start: int
    end: int
    stop: int  # Where what is said ends: at `end` if the rest of the sentence is left out.
    phrase_types: tuple[PhraseType, ...]
    is_plural: bool | None  # None if either number will do.
    marks: tuple[str, ...]  # That the phrase may end in. The first reads best.


class NounPhrase(NamedTuple):
    """The words from `start` up to `end` of a sentence, which have their noun at `noun`."""

    start: int
    noun: int
    end: int
    phrase_type: PhraseType


def sentence_spans(line: Line) -> list[tuple[int, int]]:
    """Where each of a line's sentences starts and ends. A clause such as "…, but I lost" counts as one."""
    starts = [
        at
        for at, (before, word) in enumerate(pairwise(line.states), 1)
        if (word in _SUBJECTS and (before[-1] in ",:" or before in _CONJUNCTIONS))
        or (not before[-1].isalpha() and _STOP.search(before))
    ]
    return list(pairwise([0, *starts, len(line)]))


def tagged(line: Line, start: int, stop: int, end: int) -> Sentence:
    """Tags the words from `start` up to `stop` of a line, in a sentence that goes on up to `end`."""
    words = tagger().read(line.states[start:stop])
    is_finished = stop == end and (end < len(line) or line.closes)
    return Sentence(line, start, words, *tagger().tag(words), is_finished)


def slots_in(sentence: Sentence) -> Iterator[Slot]:
    """The ways in which a whole sentence can take another noun phrase."""
    words, tags = sentence.words, sentence.tags
    opening = _OPENING.match(tags)
    if not opening or ("w" in opening[0] and words[tags.index("w")].known not in _QUESTION_WORDS):
        return
    # In "is the bus late?", the phrase after the verb is its subject.
    is_inverted = not set(opening[0]) & set("pnsb") and words[opening.end() - 1].known in _AUXILIARIES
    first_object = opening.end() + (is_inverted and words[0].known != "who")
    can_go_on = sentence.is_finished and tags[-1] not in _DANGLING and words[-1].mark != ","
    last_marks = _LAST_MARKS.get(ending_of(sentence, len(tags)), ("", "."))
    for found in _SLOT.finditer(tags):
        start, end = found.span()
        if not _is_replaceable(sentence, start, end):
            continue
        is_object = start >= first_object and tags[start - 1] in "vibrt" and not words[start - 1].mark
        is_plural = tags[end - 1] == "s"
        whole = (PhraseType.WITH_ARTICLE, PhraseType.BARE)
        if is_object and _can_stop_at(sentence, end):
            number = is_plural if words[start - 1].known in _FORMS_OF_BE else None  # Not "it is my knees".
            if found["determiner"]:
                kept = number if words[start].known in _FOR_ANY_NUMBER else is_plural
                yield Slot(start + 1, end, end, (PhraseType.AFTER_DETERMINER,), kept, last_marks)
            if tags[end - 1] == "a":
                yield Slot(start, end, end, (PhraseType.WITH_ARTICLE,), False, last_marks)  # "I am a rat".
            elif words[start - 1].bare != "of" or tags[start - 2] in "via":  # Not "one of it".
                yield Slot(start, end, end, whole, number, last_marks)
        if can_go_on and end < len(tags):
            marks = (ending_of(sentence, end),)
            if found["determiner"]:
                yield Slot(start + 1, end, len(tags), (PhraseType.AFTER_DETERMINER,), is_plural, marks)
            elif is_object:
                yield Slot(start, end, len(tags), whole, is_plural, marks)


def noun_phrases_in(sentence: Sentence) -> Iterator[NounPhrase]:
    """A sentence's noun phrases: with and without a determiner, and a place ("in the sink") or an emoji."""
    words, tags, offset = sentence.words, sentence.tags, sentence.offset
    for found in _NOUN_PHRASE.finditer(tags):
        start, noun = found.start(), found.end() - 1
        ends = {noun + 1, max(noun + 1, found.end("place"))}
        if (
            sentence.is_finished
            and 0 < len(words) - noun - 1 <= 2
            and all(map(is_flourish, words[noun + 1 :]))
        ):
            ends.add(len(words))
        for end in sorted(ends):
            plain_end = noun + 1 if is_flourish(words[end - 1]) else end
            if end == len(tags) and not sentence.is_finished:
                continue
            if not _PLAIN_WORDS.fullmatch(
                " ".join(sentence.line.states[offset + start : offset + plain_end])
            ):
                continue
            if words[noun].bare in lexicon().fixed or words[end - 1].bare in lexicon().fixed:
                continue
            if words[start].known in ("a", "an") and (tags[noun] == "s" or words[noun].bare in _ODD_PLURALS):
                continue
            if found["determiner"]:
                yield NounPhrase(start + 1, noun, end, PhraseType.AFTER_DETERMINER)
                if words[start].known in ARTICLES:
                    yield NounPhrase(start, noun, end, PhraseType.WITH_ARTICLE)
            elif start and tags[start - 1] in "vir" and (tags[noun] == "s" or _needs_no_article(words[noun])):
                yield NounPhrase(start, noun, end, PhraseType.BARE)


def ending_of(sentence: Sentence, end: int) -> str:
    """The punctuation on the word before `end`: "?", "." for any other stop, "," for a pause, or ""."""
    return "?" if "?" in sentence.line.states[sentence.offset + end - 1] else sentence.words[end - 1].mark


def is_flourish(word: Word) -> bool:
    """Whether a word is an emoji, a smiley or a "lol", which can end any sentence."""
    return word.known == "oh" or (word.shape == "<symbol>" and word.bare not in _JOINING_SIGNS)


def _needs_no_article(noun: Word) -> bool:
    """Whether a singular noun is like "coffee", or may be a name such as "Minecraft"."""
    return noun.bare in lexicon().uncountable or not noun.is_everyday


def _is_replaceable(sentence: Sentence, start: int, end: int) -> bool:
    words, tag = sentence.words, sentence.tags[end - 1]
    if any(word.mark for word in words[start : end - 1]):
        return False
    if tag == "p":
        return words[start].known in _OBJECT_PRONOUNS
    if tag == "a":
        return words[start - 1].known in _SOMEONE_IS  # As in "I am broke".
    if tag == "n" and end - start == 1 and words[start - 1].bare == "to":
        return False  # It may well be a verb that the tagger does not know.
    return words[end - 1].bare not in lexicon().fixed


def _can_stop_at(sentence: Sentence, end: int) -> bool:
    if end == len(sentence.tags):
        return sentence.is_finished
    return bool(sentence.words[end - 1].mark or _AFTERTHOUGHT.match(sentence.tags, end))
