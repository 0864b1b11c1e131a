"""Finds the mentions that DiscordChatExporter spells out, as `@Ann Smith` and `#kitchen`.

Cleaning knows `@ann` for a mention, but cannot tell where a name with spaces ends.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from models.importing.readers.fields import MENTION
from models.message import MAX_MESSAGE_CHARS

_MAX_NAME_CHARS = 32  # Discord's limit.
_MAX_NAMES = 20_000  # Past these, only the first word of a newcomer's name is left out. Each takes memory.
_FEWEST_USES = 3  # Fewer would take "@ann Thanks" for a name.

_AT = re.compile(rf"@(?<![\w<]@)(?=([^\s@][^\n@]{{0,{_MAX_NAME_CHARS}}}))")
_NAME_END = re.compile(r"(?<=\S)(?!\w)")
_SEPARATORS = re.compile(r"[\s._-]+")
_ONE_WORD = re.compile(r"[\w./-]*\w")
_CHANNEL = re.compile(r"(?<![^\s(])#(?![\d#]|[\da-f]{6}\b)[^\sA-Z,.:;!?()]++(?![A-Z])(?: \[voice\])?")


class Names:
    """The names that an export's messages may mention."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._known = set(map(_key, names))
        self._followers: dict[
            str, tuple[list[str], int]
        ] = {}  # The words always after a first, and its uses.

    def notice(self, author: str, text: str) -> None:
        """Takes in a message's author, and the words after each of its @ signs."""
        if len(self._known) < _MAX_NAMES:
            self._known.add(_key(author))
        for at in _AT.finditer(text, 0, MAX_MESSAGE_CHARS):
            first, *rest = at[1].split()
            if first in self._followers or len(self._followers) < _MAX_NAMES:
                rest = [word.rstrip(",.:;!?") for word in takewhile(lambda word: word[0].isupper(), rest)]
                earlier, uses = self._followers.get(first, (rest, 0))
                shared = takewhile(lambda pair: pair[0] == pair[1], zip(earlier, rest, strict=False))
                self._followers[first] = [word for word, _ in shared], uses + 1

    def marked(self, text: str) -> str:
        """The text with MENTION for each channel, and for each name that is more than one word."""
        if "#" in text:
            text = _CHANNEL.sub(MENTION, text)
        kept, done = [], 0
        for at in _AT.finditer(text, 0, MAX_MESSAGE_CHARS):
            name = self._name_opening(at[1])
            if name and not _ONE_WORD.fullmatch(name):
                kept.append(text[done : at.start()])
                done = at.end() + len(name)
        return MENTION.join([*kept, text[done:]])

    def _name_opening(self, text: str) -> str | None:
        """The longest name that a text opens with."""
        first = text.split()[0]
        followers, uses = self._followers.get(first, ([], 0))
        habitual = " ".join([first, *followers]) if followers and uses >= _FEWEST_USES else None
        for end in reversed([found.start() for found in _NAME_END.finditer(text)]):
            name = text[:end]
            if name == habitual or (name[-1] not in "._-" and _key(name) in self._known):
                return name
        return None


def _key(name: str) -> str:
    """An export may give only the username ann.smith of whoever is mentioned as Ann Smith."""
    return _SEPARATORS.sub("", name[: 2 * _MAX_NAME_CHARS]).casefold()
