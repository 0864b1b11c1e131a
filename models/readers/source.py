"""A file as the readers see it: named, unpacked, decoded, and readable any number of times."""

import gzip
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from typing import IO, cast

from models.errors import BadInput
from models.readers.decoding import encoding_of, telling_sample
from models.readers.limits import MAX_RECORD_CHARS, MAX_UNPACKED_BYTES, MEGABYTE
from models.text.cleaning import printable

_GZIP = b"\x1f\x8b"
_HEAD_CHARS = 1 << 14


class Skip(StrEnum):
    """Why a reader left a message out."""

    DIRECT = "direct messages"
    BOT = "by bots"
    SYSTEM = "system messages"
    NO_TEXT = "without text"


@dataclass
class Source:
    """Readers raise BadInput with the place and the cause. `formats` adds the name."""

    name: str
    open_stored: Callable[[], IO[bytes]]
    path: Path | None = None  # None for a member of an archive.
    max_unpacked_bytes: int = MAX_UNPACKED_BYTES
    skipped: Counter[Skip] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "Source":
        return cls(name or str(path), lambda: path.open("rb"), path)

    def has_suffix(self, *suffixes: str) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(suffixes)

    def check_unpacked_size(self, size: int) -> None:
        if size > self.max_unpacked_bytes:
            raise BadInput(f"unpacks to more than {self.max_unpacked_bytes // MEGABYTE:,} MB")

    @cached_property
    def is_gzipped(self) -> bool:
        with self.open_stored() as stored:
            if stored.read(len(_GZIP)) != _GZIP:
                return False
            stored.seek(0)
            # The size that a gzip file declares wraps at 4 GB and may lie, so measure it.
            self.check_unpacked_size(gzip.GzipFile(fileobj=stored).seek(self.max_unpacked_bytes + 1))
            return True

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        with self.open_stored() as stored:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if self.is_gzipped else stored

    @cached_property
    def encoding(self) -> str:
        with self.open_bytes() as stream:
            return encoding_of(telling_sample(stream))

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Every kind of line ending reads as a line feed."""
        try:
            with self.open_bytes() as stream, io.TextIOWrapper(stream, self.encoding) as text:
                yield text
        except UnicodeError:
            raise BadInput(f"line {self._first_damaged_line():,}: damaged text; save it as UTF-8") from None

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell the format, without leading white space."""
        with self.open_text() as text:
            while start := text.read(_HEAD_CHARS):
                if not start.isspace():
                    return start.lstrip() + text.read(_HEAD_CHARS)
        return ""

    def lines(self) -> Iterator[str]:
        """Each line, with its line feed."""
        with self.open_text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_CHARS + 1), ""), 1):
                if len(line) > MAX_RECORD_CHARS:
                    raise BadInput(f"line {number:,}: longer than {MAX_RECORD_CHARS:,} characters")
                yield line

    def _first_damaged_line(self) -> int:
        # Text is decoded a block ahead of its reader, so the error itself cannot say.
        number = 1
        with self.open_bytes() as stream, io.TextIOWrapper(stream, self.encoding, "replace") as text:
            while block := text.read(_HEAD_CHARS):
                sound, damage, _ = block.partition("\N{REPLACEMENT CHARACTER}")
                number += sound.count("\n")
                if damage:
                    break
        return number


def one_line(text: str) -> str:
    """Text from outside, such as a file's name, made safe to show."""
    return " ".join(printable(text).splitlines())
