"""What a reader tells the table of formats about itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from models.errors import BadInput
from models.importing.readers.source import Source
from models.message import Message


@dataclass(frozen=True, slots=True)
class Format:
    """A kind of file: how to tell it by its content, and how to read it."""

    name: str  # Completes "read as ...". It becomes `Source.format`, which the reader may refine.
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterator[Message]]


class NotSpeech(BadInput):
    """A picture, code or the like. It is an error in a file that was named, and is skipped in a folder."""
