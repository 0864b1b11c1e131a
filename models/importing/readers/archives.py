"""Opens zip files within the limits, for every format that comes in one."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO

from models.errors import BadInput
from models.importing.readers.source import Source
from models.importing.readers.streams import View

UNKNOWN_PACKING = "is packed in a way that cannot be read; unpack it first"

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def is_zip(source: Source) -> bool:
    """Whether the content is a zip file, whatever the name says."""
    with source.open_stored() as stored:
        return stored.read(4) in _SIGNATURES


def member_names(source: Source) -> list[str]:
    """The paths of the files in a zip. Raises BadInput if there are too many."""
    if source.zip_names is None:  # Each format asks, and a long list takes seconds to read.
        with _open_zip(source) as archive:
            source.zip_names = archive.namelist()
    return source.zip_names


@contextmanager
def open_members(source: Source, wanted: Callable[[str], object]) -> Iterator[dict[str, Source]]:
    """The files of a zip whose paths are `wanted`, by path. The others are never unpacked or counted.

    Raises BadInput if they need a password, or would unpack to more than the limit.
    """
    with _open_zip(source) as archive:
        entries = [entry for entry in archive.infolist() if wanted(entry.filename)]
        if any(entry.flag_bits & 1 for entry in entries):
            raise BadInput("is a zip file with a password; unpack it first")
        # zipfile unpacks the other methods without any bound on memory.
        if any(entry.compress_type not in _METHODS for entry in entries):
            raise BadInput(UNKNOWN_PACKING)
        source.check_unpacked_size(sum(entry.file_size for entry in entries))
        yield {
            entry.filename: source.member(
                entry.filename,
                partial(_open_member, archive, entry),
                replace(source.limits, unpacked_bytes=entry.file_size),
            )
            for entry in entries
        }


@contextmanager
def naming(member: Source) -> Iterator[None]:
    """Adds a member's name to any BadInput, and frees the start of its text afterwards."""
    try:
        yield
    except BadInput as error:
        raise type(error)(f"{member.name}: {error}") from None
    finally:
        member.forget_head()


class _ZipStream(io.BufferedReader):
    """Refuses a read of more than `most_bytes`. zipfile takes the list of files in one read."""

    def __init__(self, stored: IO[bytes], most_bytes: int) -> None:
        super().__init__(View(stored))
        self._most_bytes = most_bytes

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self._most_bytes:
            raise BadInput("is a zip file with too many files in it; zip only the messages")
        return super().read(size)


@contextmanager
def _open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    with source.open_stored() as stored:
        with _as_damage():
            archive = zipfile.ZipFile(_ZipStream(stored, source.limits.zip_list_bytes))
        with archive:
            yield archive


def _open_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    with _as_damage():
        return archive.open(entry)


@contextmanager
def _as_damage() -> Iterator[None]:
    """zipfile lets these errors through for a name or an offset that is damaged."""
    try:
        yield
    except BadInput:
        raise
    except (ValueError, OverflowError) as error:
        raise zipfile.BadZipFile from error
