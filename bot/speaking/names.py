"""Telling the names in a request from its other words, in Discord and in `babblebot chat`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from bot.speaking.requests import TypedRequest
from models import JOINERS, MAX_AUTHORS, Names, Speaker

_BEFORE_A_NAME = ("a", "an", "the", "for", "with", "between")


async def take_names(names: Names, words: Sequence[str]) -> tuple[list[Speaker], list[str]]:
    """The speakers that the words open with, and the rest. "a pirate!" finds the voice Pirate."""
    bare = _after(JOINERS, words)
    readings = [tuple(bare), tuple(word.rstrip(".!?") or word for word in bare)]
    readings += [tuple(_after(_BEFORE_A_NAME, reading)) for reading in readings]
    for reading in dict.fromkeys(readings):
        named, rest = await names.take(reading)
        if named:
            return named, _after(JOINERS, words[len(words) - len(rest) :])
    return [], list(words)


async def take_all_names(names: Names, words: Sequence[str]) -> tuple[list[Speaker], list[str]]:
    """As `take_names`, where names need no "and" between them."""
    taken: list[Speaker] = []
    rest = list(words)
    while rest and len(taken) <= MAX_AUTHORS:
        named, rest = await take_names(names, rest)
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


def topic_of(words: Sequence[str]) -> str:
    """The words to work in, without an opening "about"."""
    return " ".join(words[1:] if len(words) > 1 and words[0].lower() == "about" else words)


def _after(skipped: Sequence[str], words: Sequence[str]) -> list[str]:
    return list(dropwhile(lambda word: word.lower() in skipped, words))
