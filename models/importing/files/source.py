"""A file as the readers see it: named, unpacked, decoded, and readable any number of times."""

import gzip
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from models.errors import BadInput
from models.importing.files.decoding import encoding_of
from models.importing.files.options import MEGABYTE, Hints, Limits
from models.importing.files.streams import BLOCK_BYTES, BlockReader, buffered
from models.patterns import lazy_re
from models.text.cleaning import printable

T = TypeVar("T")

_GZIP = b"\x1f\x8b"
_HEAD_CHARS = 1 << 14
_MOST_PADDING_BYTES = 300_000  # Of a gzip file. Python skips padding very slowly.
_BLOCK_CHARS = 1 << 14
_LINE = lazy_re(r".*\n|.+")


class Skip(StrEnum):
    """Why a reader left a message out."""

    DIRECT = "direct messages"
    BOT = "by bots"
    SYSTEM = "system messages"
    FORWARDED = "forwarded or retweeted"
    EDITED = "earlier versions of edited messages"
    NO_TEXT = "without text"


class NotSpeech(BadInput):
    """The file is a picture, code or the like. If it was found in a folder, it is only skipped."""


def once_per_file(find: Callable[["Source"], T]) -> Callable[["Source"], T]:
    """Decorates a function of a Source, so that its result is worked out once and kept with that Source.

    `cached_property` would not do: in Python 3.11 all instances share its lock, which a paused reader holds.
    """

    @wraps(find)
    def remembered(source: "Source") -> T:
        if find not in source.findings:
            source.findings[find] = find(source)
        return cast(T, source.findings[find])

    return remembered


@dataclass
class Source:
    """A file or folder to import. It unpacks and decodes the content, and can be read any number of times.

    Readers also leave here what the report needs: the format's name, skipped messages and notes.
    """

    name: str
    opener: Callable[[], IO[bytes]]
    path: Path | None = None  # None for a member of a bundle, or a temporary copy.
    limits: Limits = field(default_factory=Limits)
    hints: Hints = field(default_factory=Hints)
    format: str = ""  # What it was read as, such as "a WhatsApp chat". Set once reading has begun.
    skipped: Counter[Skip] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)
    text_chars: int = 0  # How much text it has besides white space and tags, once all of that was read.
    take_break: Callable[[], None] = lambda: None  # Called between pieces of work. It may wait, or raise.
    findings: dict[object, Any] = field(default_factory=dict)  # Kept by `once_per_file`.
    _opened: set[IO[bytes]] = field(default_factory=set)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "Source":
        """Returns the source of a file on disk. Errors and reports call it `name`, or else by its path."""
        return cls(name or str(path), lambda: path.open("rb"), path)

    def member(self, name: str, opener: Callable[[], IO[bytes]], limits: Limits) -> "Source":
        """Returns another file that is read as a part of this one, and adds to its `skipped`."""
        return replace(self, name=name, opener=opener, path=None, limits=limits, notes=set(), findings={})

    def beside(self, name: str) -> "Source | None":
        """Returns the file of this name in the same folder on disk, if there is one."""
        path = self.path and self.path.with_name(name)
        return self.member(name, Source.at(path).opener, self.limits) if path and path.is_file() else None

    @contextmanager
    def taking_breaks(self, take_break: Callable[[], None]) -> Iterator[None]:
        """Has the readers call `take_break` before each block of the file, for the length of a `with`."""
        earlier, self.take_break = self.take_break, take_break
        try:
            yield
        finally:
            self.take_break = earlier

    def close(self) -> None:
        """Closes whatever a reader still has open. The source can be read again."""
        while self._opened:
            self._opened.pop().close()

    def has_suffix(self, *suffixes: str) -> bool:
        """Whether the name ends in one of these, with or without `.gz` after it."""
        return self.name.lower().removesuffix(".gz").endswith(suffixes)

    def check_unpacked_size(self, size: int) -> None:
        """Raises BadInput if so many bytes are over the limit."""
        if size > self.limits.unpacked_bytes:
            raise BadInput(f"unpacks to more than {self.limits.unpacked_bytes // MEGABYTE:,} MB")

    @contextmanager
    def open_stored(self) -> Iterator[IO[bytes]]:
        """Opens the bytes as they are stored, which may be packed."""
        with self.opener() as file:
            self._opened.add(file)
            try:
                yield buffered(BlockReader(file, self.take_break))
            finally:
                self._opened.discard(file)

    @once_per_file
    def _is_gzipped(self) -> bool:
        with self.open_stored() as stored:
            if stored.read(len(_GZIP)) != _GZIP:
                return False
            self._check_gzip(stored)
        return True

    def _check_gzip(self, stored: IO[bytes]) -> None:
        """Unpacks the file once to measure it. The size that it declares wraps at 4 GB, and may lie."""
        size = lines = 0

        def refuse_padding() -> None:
            if stored.tell() > 2 * size + _MOST_PADDING_BYTES:
                raise BadInput("is an archive that is mostly padding; unpack it first")

        stored.seek(0)
        unpacked = self._unpacked(buffered(BlockReader(stored, refuse_padding)))
        for block in iter(partial(unpacked.read, BLOCK_BYTES), b""):
            size += len(block)
            lines += block.count(b"\n")
            self.check_unpacked_size(size)
            self._check_lines(lines // 5)  # JSON, which is not read by the line, may have that many more.

    def _check_lines(self, lines: int) -> None:
        if lines > self.limits.lines:
            raise BadInput(f"has more than {self.limits.lines:,} lines")

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """Opens the content, unpacked if it is gzip."""
        with self.open_stored() as stored:
            yield self._unpacked(stored) if self._is_gzipped() else stored

    def _unpacked(self, stored: IO[bytes]) -> IO[bytes]:
        return buffered(
            BlockReader(cast(IO[bytes], gzip.GzipFile(fileobj=stored, mode="rb")), self.take_break)
        )

    @property
    @once_per_file
    def encoding(self) -> str:
        """The codec of its text. A guess at a legacy one is noted. Raises BadInput if it is not text."""
        if self.hints.encoding:
            return self.hints.encoding
        with self.open_bytes() as stream:
            encoding = encoding_of(stream)
        if not encoding.startswith("utf"):
            cure = "give --encoding" if self.hints.in_terminal else "save it as UTF-8"
            self.notes.add(f"its encoding was taken for {encoding} (if that is wrong, {cure})")
        return encoding

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Opens the text, with every kind of line ending as a line feed. Raises BadInput if it is damaged."""
        try:
            with self.open_bytes() as stream, io.TextIOWrapper(stream, self.encoding) as text:
                yield text
        except UnicodeError:
            cause = f"is not in {self.encoding}" if self.hints.encoding else "damaged text; save it as UTF-8"
            raise BadInput(f"line {self._first_damaged_line():,}: {cause}") from None

    @property
    @once_per_file
    def head(self) -> str:
        """The start of the text, without leading white space. It is enough to tell most formats by."""
        with self.open_text() as text:
            while start := text.read(_HEAD_CHARS):
                if not start.isspace():
                    return start.lstrip() + text.read(_HEAD_CHARS)
        return ""

    def lines(self) -> Iterator[str]:
        """Yields each line with its line feed. Of thousands of blank lines in a row, most are left out."""
        return (line for _, line in self.numbered_lines())

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Yields the same lines as `lines`, each with its number in the file."""
        number, given, size, longest = 1, 0, 0, self.limits.line_chars
        with self.open_text() as text:
            while block := text.read(_BLOCK_CHARS):
                block += text.readline(longest)
                if len(block) - block.rfind("\n", 0, -1) - 1 > longest:
                    number += block.count("\n", 0, -1)
                    raise BadInput(f"line {number:,}: longer than {longest:,} characters")
                if len(block) > _BLOCK_CHARS and block.isspace():
                    lines = ["\n"] * min(block.count("\n"), 2)  # Enough to end any paragraph.
                else:
                    lines = _LINE.findall(block)
                given += len(lines)
                self._check_lines(given)
                self.take_break()
                yield from enumerate(lines, number)
                number += block.count("\n")
                size += visible_size(block)
        self.text_chars = size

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


def take_sample(
    items: Iterator[T], most_items: int, enough_chars: int, size_of: Callable[[Any], int] = len
) -> list[T]:
    """Takes items until there are `most_items`, or their sizes come to more than `enough_chars`."""
    taken, size = [], 0
    for item in islice(items, most_items):
        taken.append(item)
        size += size_of(item)
        if size > enough_chars:
            break
    return taken


def visible_size(text: str) -> int:
    """Counts the characters other than spaces and line feeds."""
    return len(text) - text.count(" ") - text.count("\n")


def quoted(text: str, most_chars: int = 80) -> str:
    """Returns the start of some text from a file, in quotation marks, to show in a message."""
    shown = " ".join(one_line(text[:most_chars]).split())
    return f'"{shown}…"' if len(text) > most_chars else f'"{shown}"'


def one_line(text: str) -> str:
    """Returns text from outside, such as a file's name, as one line that is safe to show."""
    return " ".join(printable(text).splitlines())
