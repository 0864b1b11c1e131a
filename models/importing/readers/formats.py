"""Tells formats apart by content, and hands each file to its reader."""

import gzip
import os
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from models.errors import BadInput
from models.importing.readers import (
    archives,
    data_package,
    exporter_csv,
    exporter_json,
    exporter_text,
    json_lines,
    markov_discord,
    plain_text,
    writing,
)
from models.importing.readers.format import Format, NotSpeech
from models.importing.readers.json_stream import UNKNOWN_FORMAT, open_json
from models.importing.readers.source import Skip, Source, one_line
from models.importing.readers.tables import find_header
from models.message import Message

_NOT_TEXT = {
    rb"%PDF-": "is a PDF; save its text as a .txt file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|BM....\0\0|....ftyp(hei|avif)": "is an image",
    rb"\{\\rtf|\xd0\xcf\x11\xe0": "is an office document; save its text as a .txt file",
    rb"\x1f\x8b|PK\x03\x04": "is an archive inside an archive; unpack it first",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "is an archive; unpack it first",
}
_HTML = re.compile(r"<(!doctype html|html)\b", re.IGNORECASE)
_JSON_ARRAY = re.compile(r"\[\s*+(\{\s*[\"}]|\]\s*$|\[\s*\[|$)")
_JSON_DOCUMENT = re.compile(r'\{[^\S\n]*+\n\s*+"|\{.*"messages"\s*:\s*\[')
_JSON_LINE = re.compile(r'\{\s*"')


def read_messages(source: Source) -> Generator[Message, None, None]:
    """Streams a file's messages, counting those left out in `source.skipped`.

    Raises BadInput with one line that names the file, the place and the cause.
    """
    source.skipped.clear()
    with _explaining(source):
        for message in _read(source):
            message.text = message.text.replace("\r\n", "\n").strip()
            if message.text:
                yield message
            else:
                source.skipped[Skip.NO_TEXT] += 1


def read_text(path: str | os.PathLike[str]) -> str:
    """A book's text, cleaned as it is for learning: one line a paragraph, with blank lines between."""
    source = Source.at(Path(path))
    with _explaining(source):
        _require_text(source)
        return plain_text.read_whole(source)


def find_files(path: Path) -> Iterator[Path]:
    """What there is to read at a path, in order of name. An unpacked data package counts as one file."""
    if not path.is_dir() or data_package.is_unpacked_package(path):
        yield path
        return
    for child in sorted(path.glob("[!.]*")):
        if child.is_file() or (child.is_dir() and not child.is_symlink()):  # A linked folder could loop.
            yield from find_files(child)


def _read(source: Source) -> Iterator[Message]:
    if source.path and source.path.is_dir():
        if not data_package.is_unpacked_package(source.path):
            raise BadInput("is a folder with no files to learn")
        return data_package.read_folder(source, source.path.absolute())
    if archives.is_zip(source):
        package = Format("a Discord data package", data_package.is_zipped_package, data_package.read_zip)
        if found := _first_that_fits([package, *writing.ARCHIVES], source):
            return found.read(source)
        raise BadInput("is a zip file, but not a Discord data package with messages")
    _require_text(source)
    source.format = "plain text"
    if source.hints.layout:
        return plain_text.read(source)

    if _JSON_ARRAY.match(source.head):
        return _read_array(source)
    if _JSON_DOCUMENT.match(source.head):
        return exporter_json.read(source)
    if _JSON_LINE.match(source.head):
        return json_lines.read(source)
    if exporter_text.recognises(source):
        return exporter_text.read(source)
    if header := find_header(source, exporter_csv.COLUMNS):
        return exporter_csv.read(source, header)
    if find_header(source, data_package.COLUMNS):
        return data_package.read_loose(source)

    if found := _first_that_fits(writing.TEXTS, source):
        return found.read(source)
    if _HTML.match(source.head):
        raise BadInput("is a web page; export the chat as JSON, or save the text as a .txt file")

    # Anything passes for plain text, so here the name counts: data must not be learned as chat.
    if source.has_suffix(".jsonl", ".ndjson"):
        return json_lines.read(source)
    if source.has_suffix(".json") and (source.head[0] in "[{" or _JSON_LINE.search(source.head)):
        raise BadInput(UNKNOWN_FORMAT)
    if source.has_suffix(".csv", ".tsv") and re.match(r".*[,;\t]", source.head):
        raise BadInput("is a table, but has no header with Author, Date and Content")
    return plain_text.read(source)


def _first_that_fits(formats: list[Format], source: Source) -> Format | None:
    for candidate in formats:
        if candidate.recognises(source):
            source.format = candidate.name
            return candidate
    return None


def _read_array(source: Source) -> Iterator[Message]:
    with open_json(source) as cursor:
        first = next(cursor.items(), {"message": ""})
    if isinstance(first, dict) and "Contents" in first:
        return data_package.read_loose(source)
    if isinstance(first, dict) and "message" in first:
        return markov_discord.read(source)
    raise BadInput(UNKNOWN_FORMAT)


def _first_bytes(source: Source) -> bytes:
    with source.open_bytes() as stream:
        return stream.read(16)


def _require_text(source: Source) -> None:
    start = _first_bytes(source)
    for signature, complaint in _NOT_TEXT.items():
        if re.match(signature, start, re.DOTALL):
            raise (NotSpeech if complaint == "is an image" else BadInput)(complaint)
    if not source.head:
        raise BadInput("is empty")
    if source.head.count("\0") > len(source.head) / 200:
        raise NotSpeech("is not text")
    if _HTML.match(source.head) and "chatlog" in source.head:
        raise BadInput("is a web page; export the chat as JSON, or save the text as a .txt file")


@contextmanager
def _explaining(source: Source) -> Iterator[None]:
    """Turns a failure into BadInput that names the file, and closes the file however the reading ends."""
    kind = BadInput
    try:
        yield
    except BadInput as error:
        kind, cause = type(error), str(error)
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile):
        cause = "is an archive that is damaged or cut short"
    except NotImplementedError:
        cause = archives.UNKNOWN_PACKING
    except OSError as error:
        cause = f"cannot be read ({error.strerror or error})"
    else:
        return
    finally:
        source.close()  # An error's traceback keeps the readers alive, and with them their files.
    raise kind(one_line(f"{source.name}: {cause}"))
