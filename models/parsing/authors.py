"""Telling the authors' names in a request from its other words."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import dropwhile
from random import Random

from models.errors import NothingLearned
from models.names import JOINERS, Names
from models.parsing.phrasings import Imitation
from models.parsing.requests import TypedRequest, mentions_in
from models.patterns import lazy_re
from models.scope import EVERYONE, Kind, Speaker
from models.speech.factory import MAX_AUTHORS

PICKED_SPEAKERS = 2  # For a scene that names nobody.
BUSIEST = 8  # They come from among these if they can, as people know how they talk.
MOST_ASKED = 30  # Each can be a request to Discord. More finds a cast where many have left.

_BEFORE_A_NAME = ("a", "an", "the", "for", "with", "between")
_MENTIONS = lazy_re(r"(?:<@!?\d+>(?:[\s,+&.!?]|and\b)*)*", re.IGNORECASE)


async def take_names(
    names: Names, words: Sequence[str], *, partly: bool = False
) -> tuple[list[Speaker], list[str]]:
    """Splits words into the speakers that they open with, and the rest. "a pirate!" finds Pirate.

    `partly` is as in `Names.take`. It is for words that can only be meant as names.
    """
    bare = _after(JOINERS, words)
    readings = [tuple(bare), tuple(word.rstrip(".!?") or word for word in bare)]
    readings += [tuple(_after(_BEFORE_A_NAME, reading)) for reading in readings]
    for reading in dict.fromkeys(readings):
        named, rest = await names.take(reading, partly=partly)
        if named:
            return named, _after(JOINERS, words[len(words) - len(rest) :])
    return [], list(words)


async def take_all_names(
    names: Names, words: Sequence[str], *, partly: bool = False
) -> tuple[list[Speaker], list[str]]:
    """Does what `take_names` does, for names that need no "and" between them."""
    taken: list[Speaker] = []
    rest = list(words)
    while rest and len(taken) <= MAX_AUTHORS:
        named, rest = await take_names(names, rest, partly=partly and not taken)
        if not named:
            break
        taken += named
    return taken, rest


async def with_implied_names(names: Names, request: TypedRequest) -> TypedRequest:
    """Reads "like jake", "and Pirate" and "Jane Austen" as names. A lone word that is one stays a topic."""
    words = request.words
    first = words[0].lower() if words else ""
    is_joined = first in JOINERS and bool(request.authors)
    if first == "like" or is_joined:
        named, rest = await take_names(names, words[1:])
    else:
        named, unused = await names.take(words)
        named, rest = named if len(words) - len(unused) > 1 else [], _after(JOINERS, unused)
    if named:
        return replace(request, authors=[*request.authors, *named], words=rest)
    return replace(request, words=words[1:]) if is_joined else request


async def imitation_request(names: Names, asked: Imitation) -> TypedRequest | None:
    """Returns a request for whom a prompt asks to hear, or None if it names nobody and is only talk."""
    authors, text = _take_mentions(asked.who or asked.rest)
    words = text.split()
    is_slang = len(words) > 1 and words[0].lower() == "me" and words[1].lower() not in JOINERS
    if asked.is_order or not is_slang:  # As in "like me some pizza".
        named, words = await take_names(names, words, partly=asked.is_order and not authors)
        more, text = _take_mentions(" ".join(words))  # As in "like Pirate and @jake".
        authors, words = [*authors, *named, *more], text.split()
    if asked.who:
        return TypedRequest(authors, words=asked.rest.split()) if authors and not words else None
    if authors:
        return TypedRequest(authors, words=words)
    return TypedRequest(names=words) if asked.is_order else None  # To be refused as an unknown name.


def _take_mentions(text: str) -> tuple[list[int | Speaker], str]:
    """Returns the members whose mentions open a text, and the rest of it."""
    opening = _MENTIONS.match(text)
    assert opening
    return mentions_in(opening[0]).authors, text[opening.end() :]


def with_everyone(authors: Sequence[int | Speaker], request: TypedRequest) -> list[int | Speaker]:
    """Adds EVERYONE to voices that come with a channel or `server`. Those could not narrow a voice's text."""
    are_voices = {isinstance(author, Speaker) and author.kind for author in authors} == {Kind.VOICE}
    return [*authors, EVERYONE] if are_voices and (request.channels or request.whole_server) else [*authors]


def wants_a_cast(request: TypedRequest) -> bool:
    """Returns whether a request for a scene names nobody: it has no words, or only a topic after "about"."""
    return not request.is_imitation and (not request.words or request.words[0].lower() == "about")


async def pick_cast(
    speakers: Sequence[Speaker], is_willing: Callable[[Speaker], Awaitable[bool]], rng: Random
) -> list[int | Speaker]:
    """Picks two willing `speakers`, who go busiest first, people before voices. Raises NothingLearned."""
    people = [speaker for speaker in speakers if speaker.kind is not Kind.VOICE]
    voices = [speaker for speaker in speakers if speaker.kind is Kind.VOICE]
    cast: list[int | Speaker] = []
    for group in (people, voices):
        busiest = group[:BUSIEST]
        rng.shuffle(busiest)
        for speaker in [*busiest, *group[BUSIEST:MOST_ASKED]]:
            if await is_willing(speaker):
                cast.append(speaker)
            if len(cast) == PICKED_SPEAKERS:
                return cast
    raise NothingLearned("A scene needs two people or voices that I can imitate here. Keep talking!")


def topic_of(words: Sequence[str]) -> str:
    """Joins a request's words into its topic, without an opening "about"."""
    return " ".join(words[1:] if len(words) > 1 and words[0].lower() == "about" else words)


def _after(skipped: Sequence[str], words: Sequence[str]) -> list[str]:
    return list(dropwhile(lambda word: word.lower() in skipped, words))
