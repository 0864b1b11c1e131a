"""A message made ready to store, outside any transaction: cleaned, keyed and indexed."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, repeat
from operator import attrgetter

from models.chain.ngrams import Codes, ngrams_of, text_hash_of
from models.errors import BadInput
from models.message import (
    DEFAULT_CHANNEL,
    ID_FIELDS,
    MAX_MESSAGE_CHARS,
    TIME_FIELDS,
    Message,
    Origin,
    Outcome,
    first_position,
    time_of,
)
from models.scope import Kind
from models.storage.schema import keys
from models.text.cleaning import clean, is_command
from models.text.links import gif_words, is_gif
from models.text.words import GAP

BATCH_MESSAGES = 4_096  # Larger batches learn faster, and keep live messages waiting longer.
BATCH_CHARS = 400_000  # The same limit, for long messages.

_numbers = attrgetter("server", *ID_FIELDS, *TIME_FIELDS)


@dataclass(slots=True)
class Entry:
    """A message with all that storing it takes. `outcome` ends up saying what became of it."""

    message: Message
    text: str
    text_hash: int
    ngrams: str  # In JSON, made here to spare the transaction the work.
    key: int
    channel: int  # A key, as is `speaker`.
    speaker: int
    kind: Kind | None
    said_at: int | None
    position: int | None
    outcome: Outcome
    edit_only: bool = False  # It may replace an earlier version, but is not to be learned afresh.
    is_correction: bool = False  # It replaces even the same version, which was cleaned by older rules.

    @property
    def identity(self) -> tuple[int, int, int]:
        """Its server, key and voice or 0. A Discord message is stored once in channels, and once a voice."""
        is_in_a_voice = self.key > 0 and self.kind is Kind.VOICE
        return self.message.server, self.key, self.speaker if is_in_a_voice else 0

    @property
    def version(self) -> int:
        """When it was last edited, or 0."""
        return self.message.edited_at or 0

    @property
    def link(self) -> str | None:
        """A GIF's link, which is stored apart from the text that speech reads."""
        return self.message.text if self.message.origin is Origin.GIF else None

    @property
    def words(self) -> str:
        """The text in which blocked phrases are looked for."""
        return gif_words(self.link) if self.link else self.text

    @property
    def is_import(self) -> bool:
        """Whether it comes from a file, and so must not replace what the bot heard."""
        return self.message.imported or self.message.origin in (Origin.FILE, Origin.PROSE)


def checked(message: Message) -> Message:
    """Returns the message, or raises BadInput if it cannot be stored, before it can spoil a whole batch."""
    if not isinstance(message, Message):
        raise BadInput(f"Expected a Message, not {type(message).__name__}. Use Message(text).")
    if not isinstance(message.text, str):
        raise BadInput(f"A message's text must be a string, not {type(message.text).__name__}.")
    for number in _numbers(message):
        if number is not None:
            keys.checked_id(number)
    return message


def next_batch(messages: Iterator[Message]) -> list[Message]:
    """Takes as many messages as make one short transaction."""
    batch, size = [], 0
    for message in islice(messages, BATCH_MESSAGES):
        batch.append(message)
        size += len(message.text)
        if size > BATCH_CHARS:
            break
    return batch


def prepare(messages: Sequence[Message], codes: Codes, positions: Iterable[int] = ()) -> list[Entry]:
    """Cleans messages and works out their keys. It takes a while, so call it in a thread.

    `positions` are their places in a log. Without those, each message is a log of its own.
    """
    name_key, speaker_of = cache(keys.name_key), cache(_speaker_of)

    def entry(message: Message, position: int) -> Entry:
        text, outcome = _text_of(message)
        text_hash = text_hash_of(text)
        kind, speaker = speaker_of(message.author, message.author_id, message.voice, message.upload_id)
        channel = message.channel_id or name_key(message.channel or DEFAULT_CHANNEL)
        said_at = message.said_at or (time_of(message.id) if message.id else None)
        needs_position = said_at is None and message.origin is not Origin.PROSE
        return Entry(
            message,
            text,
            text_hash,
            str(ngrams_of(text, text_hash, codes)),
            message.id or -(message.fingerprint or secrets.randbits(62) + 1),
            keys.VOICES if kind is Kind.VOICE else channel,
            speaker,
            kind,
            said_at,
            (message.position or position or first_position([message])) if needs_position else None,
            outcome,
        )

    return list(map(entry, messages, positions or repeat(0)))


def _text_of(message: Message) -> tuple[str, Outcome]:
    typed, origin = message.text, message.origin
    if len(typed) > MAX_MESSAGE_CHARS:
        return "", Outcome.TOO_LONG
    if origin is Origin.GIF:
        return (GAP, Outcome.LEARNED) if is_gif(typed) else ("", Outcome.EMPTY)
    text = clean(typed, keep_quotes=origin is Origin.PROSE)
    if not text:
        return "", Outcome.EMPTY
    if _is_a_command(text, origin) or (typed != text and _is_a_command(typed, origin)):
        return "", Outcome.COMMAND
    return text, Outcome.LEARNED


def _is_a_command(text: str, origin: Origin) -> bool:
    """Tells whether text is an order to some bot. A taught sentence may open with ".NET" or "$HOME"."""
    if origin is Origin.PROSE or not is_command(text):
        return False
    if origin not in (Origin.LEARN, Origin.SLASH):
        return True
    first, *rest = text.split(maxsplit=2)
    is_a_sentence = len(rest) == 2 or (len(rest) == 1 and first.isupper())
    return "!" in first or not is_a_sentence


def _speaker_of(
    author: str | None, author_id: int | None, is_voice: bool, upload: int | None
) -> tuple[Kind | None, int]:
    """Returns the kind and the key of the speaker who is credited with a message."""
    if is_voice and author:
        return Kind.VOICE, keys.named_speaker_key(Kind.VOICE, author)
    if author_id and not upload:  # Anyone can type any id or name into a file.
        return Kind.MEMBER, author_id
    if author and not upload:
        return Kind.NAME, keys.named_speaker_key(Kind.NAME, author)
    return None, keys.NOBODY
