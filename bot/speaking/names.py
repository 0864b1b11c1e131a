"""Telling the names in a request from its other words, in Discord and in `babblebot chat`."""

from collections.abc import Sequence
from dataclasses import replace

from bot.speaking.requests import TypedRequest
from models import Names, Speaker

_ARTICLES = ("a", "an", "the")


async def take_names(names: Names, words: Sequence[str]) -> tuple[list[Speaker], list[str]]:
    """The speakers that the words open with, and the rest. "a pirate!" finds the voice Pirate."""
    readings = [tuple(words), tuple(word.rstrip(".!?") or word for word in words)]
    if len(words) > 1 and words[0].lower() in _ARTICLES:
        readings += [reading[1:] for reading in readings]
    for reading in dict.fromkeys(readings):
        named, rest = await names.take(reading)
        if named:
            return named, list(words[len(words) - len(rest) :])
    return [], list(words)


async def with_implied_names(names: Names, request: TypedRequest) -> TypedRequest:
    """Reads "like jake" and "Jane Austen" as asking for them. A lone word that is a name stays a topic."""
    words = request.words
    is_like = bool(words) and words[0].lower() == "like"
    named, rest = await (take_names(names, words[1:]) if is_like else names.take(words))
    if named and (is_like or len(words) - len(rest) > 1):
        return replace(request, authors=[*request.authors, *named], words=list(rest))
    return request


def topic_of(words: Sequence[str]) -> str:
    """The words to work in, without an opening "about"."""
    return " ".join(words[1:] if len(words) > 1 and words[0].lower() == "about" else words)
