"""The messages read so far for one sentence."""

import re
from collections.abc import Iterable, Sequence

from models.speech.lines import Line, lines_of
from models.storage.corpus import Stored

_PLAIN_WORD = re.compile(r"\w+")


class Pool:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._lines_by_text: dict[tuple[str, int], list[Line]] = {}

    def add(self, messages: Iterable[Stored]) -> list[Line]:
        """The lines of these messages. What one speaker repeated counts once."""
        added: list[Line] = []
        for identity, message in {(message.text, message.speaker): message for message in messages}.items():
            if identity not in self._lines_by_text:
                self._lines_by_text[identity] = lines = lines_of(message)
                self.lines += lines
            added += self._lines_by_text[identity]
        return added

    def has_run(self, words: Sequence[str], length: int) -> bool:
        """Whether one message says that many of these plain words in a row."""
        # Every such run holds the words in the middle, which rules out most messages cheaply.
        middle = max(words[len(words) - length : length], key=len, default="")
        texts = [text for text, _ in self._lines_by_text if middle in text.casefold()]
        said = f" {' '.join(plain_words(' _ '.join(texts)))} "
        return any(f" {' '.join(words[at : at + length])} " in said for at in range(len(words) - length + 1))


def plain_words(text: str) -> list[str]:
    """What a reader compares to tell a copy: neither case, punctuation nor emoji make a line new."""
    return _PLAIN_WORD.findall(text.casefold())
