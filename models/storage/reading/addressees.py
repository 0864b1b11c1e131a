"""Reading messages without the names that they open with, as in "tess: your bike is here"."""

from collections.abc import Sequence
from typing import Protocol, Self, TypeVar

from models.chain.budget import work_on_chars
from models.scope import Scope
from models.storage.engine.database import Reader
from models.storage.schema import keys
from models.storage.schema.conditions import channels_in
from models.text.noise import possible_addressees, without_addressees


class HasText(Protocol):
    """A message as a named tuple."""

    @property
    def text(self) -> str:
        """The stored text."""

    def _replace(self, *, text: str) -> Self: ...


AnyMessage = TypeVar("AnyMessage", bound=HasText)


class Addressees:
    """Looks up whether a word is a speaker's name, for one request. Only the scope's channels count."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        self._reader = reader
        self._server = scope.server
        self._channels = channels_in(scope)
        self._asked: set[str] = set()
        self._names: set[str] = set()

    async def left_out_of(self, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        """Removes the speakers' names that the messages' lines open with. It takes at most one query."""
        texts = await self.left_out_of_texts([message.text for message in messages])
        return [
            message if text is message.text else message._replace(text=text)
            for message, text in zip(messages, texts, strict=True)
        ]

    async def left_out_of_texts(self, texts: list[str]) -> list[str]:
        """As `left_out_of`, for bare texts."""

        def find() -> tuple[list[set[str]], dict[str, int]]:
            possible = list(map(possible_addressees, texts))
            return possible, {word: keys.name_key(word) for word in set().union(*possible) - self._asked}

        def remove() -> list[str]:
            return [
                text if self._names.isdisjoint(names) else without_addressees(text, self._names)
                for text, names in zip(texts, possible, strict=True)
            ]

        chars = sum(map(len, texts))
        possible, new = await work_on_chars(chars, find)
        if new:
            self._names |= await self._names_among(new)
            self._asked.update(new)
        return await work_on_chars(chars, remove)

    async def _names_among(self, key_of: dict[str, int]) -> set[str]:
        has_spoken = f"""EXISTS (
            SELECT 1 FROM speaker_counts t CROSS JOIN segments s CROSS JOIN channels c
            WHERE t.speaker = p.id AND t.messages > 0 AND s.id = t.segment AND c.id = s.channel
            AND c.key <> {keys.VOICES} AND {self._channels.sql})"""
        rows = await self._reader.fetch(
            " UNION ".join(
                f"SELECT p.{column} FROM speakers p WHERE p.server = ? AND p.{column} IN ? AND {has_spoken}"
                for column in ("name_key", "nickname_key")
            ),
            *(self._server, list(key_of.values()), *self._channels.arguments) * 2,
        )
        found = {key for (key,) in rows}
        return {word for word, key in key_of.items() if key in found}
