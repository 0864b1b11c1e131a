"""Keys for messages that have no id, so that a file is learned once while its real repeats all count.

A dated message is known by its date, its text and which repeat of them it is, so exports may overlap. Any
other is known by its text, its author and all before it in its channel, so a file may grow at its end.
Fingerprints are stored: a change to how they are made would have every file learned a second time.
"""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b

from models.message import DEFAULT_CHANNEL, MAX_ID, Message
from models.patterns import lazy_re, lazy_regex

_DATE_PART = lazy_re(r"[1-9]\d*|0(?!\d)|[^\W\dT]+")  # Spreadsheets change separators and padding.
_MAX_DATE_CHARS = 200
_MAX_PER_DATE = 10_000  # Keeps memory flat when a whole file has one date.
_MAX_NORMALISED_CHARS = 100_000  # Normalising can make text 18 times as long.
_PILE_OF_MARKS = lazy_regex(r"(?<![\p{M}\uff9e\uff9f])[\p{M}\uff9e\uff9f]{200}")


@dataclass(slots=True)
class DatedMessage(Message):
    """A message with no id, and what its fingerprint is made from where that differs from what is stored."""

    date: str = ""  # As the file spells it. Locales differ too much for it to be parsed.
    original: str | None = None  # Stands for `text`, if the reader made that in a way that may change.
    author_varies: bool = False  # A later export may call the same author something else.
    original_author: str | None = None  # Stands for `author` as `original` does for `text`, outside a voice.
    channel_varies: bool = False  # Its file names a channel, but another copy of the same log may not.
    part: int = 0  # Counts from 1, if the reader made several messages of `original`.


class Fingerprints:
    """Makes the fingerprints of one file. Give it the messages in order, each in its final channel."""

    def __init__(self, *, channel_is_given: bool) -> None:
        self._channel_is_given = channel_is_given
        self._whole = 0
        self._chains: dict[str, blake2b] = {}
        self._date = ""
        self._said_on_date = 0
        self._repeats: Counter[bytes] = Counter()  # By a hash, since a message may be long.

    def add_to(self, message: Message) -> None:
        """Gives the file's next message its fingerprint."""
        part = message.part if isinstance(message, DatedMessage) else 0
        if part <= 1:
            self._whole = self._next_for(message)
        message.fingerprint = (self._whole + part - 1) % MAX_ID + 1
        message.part_of = self._whole if part else None

    def _next_for(self, message: Message) -> int:
        author = str(message.author or message.author_id or "").casefold()
        place = f"@{author}" if message.voice else f"#{message.channel_id or message.channel}".casefold()
        text = message.text
        if isinstance(message, DatedMessage):
            text = message.original or text
            if message.channel_varies and not (message.voice or self._channel_is_given):
                place = f"#{DEFAULT_CHANNEL}"
            if message.author_varies:
                author = ""
            elif message.original_author is not None and not message.voice:
                author = message.original_author.casefold()
        said = _normalised(f"{place}\0{author}\0{text}\0")
        if isinstance(message, DatedMessage) and message.date:
            # Needs nothing that came before its date, so exports that start at different times agree.
            hashed = blake2b(self._dated(said, message.date).encode(), digest_size=8)
        else:
            hashed = self._chains.get(place) or self._chains.setdefault(place, blake2b(digest_size=8))
            hashed.update(said.encode())
        return int.from_bytes(hashed.digest()) % MAX_ID + 1

    def _dated(self, said: str, date: str) -> str:
        """Returns the text to hash for a dated message: with its date, and which repeat of it this is."""
        date = " ".join(_DATE_PART.findall(date[:_MAX_DATE_CHARS]))
        if date != self._date:
            self._date, self._said_on_date = date, 0
        batch, position = divmod(self._said_on_date, _MAX_PER_DATE)
        if not position:
            self._repeats.clear()
        self._said_on_date += 1
        key = blake2b(said.encode(), digest_size=16).digest()
        self._repeats[key] += 1
        return f"{said}{date}\0{batch}.{self._repeats[key]}"


def _normalised(text: str) -> str:
    """Returns text in NFKC, unless that is costly: sorting a pile of accents takes quadratic time."""
    if text.isascii() or len(text) > _MAX_NORMALISED_CHARS or _PILE_OF_MARKS.search(text):
        return text
    return unicodedata.normalize("NFKC", text)
