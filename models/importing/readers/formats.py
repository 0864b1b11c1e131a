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
from models.importing.readers import archives, json_lines, plain_text, refusals, structure, writing
from models.importing.readers.chats import any_json, any_table, irc, telegram, twitter, whatsapp
from models.importing.readers.discord_exports import (
    data_package,
    exporter_csv,
    exporter_json,
    exporter_text,
    markov_discord,
)
from models.importing.readers.format import Format, NotSpeech
from models.importing.readers.json_stream import UNKNOWN_FORMAT, opens_document
from models.importing.readers.source import Skip, Source, one_line
from models.message import Message

# In each table the first format that recognises a file reads it, so the more particular come first.
FOLDERS = [
    Format("a Discord data package", data_package.is_unpacked_package, data_package.read_folder),
    Format("a Twitter archive", twitter.is_unpacked_archive, twitter.read_folder),
]
ARCHIVES = [
    Format("a Discord data package", data_package.is_zipped_package, data_package.read_zip),
    Format("a Twitter archive", twitter.is_zipped_archive, twitter.read_zip),
    Format("a Telegram export", telegram.is_zipped_export, telegram.read_zip),
    Format("a WhatsApp chat", whatsapp.is_zipped_chat, whatsapp.read_zip),
    *writing.ARCHIVES,
]
CHATS = [
    Format("a Telegram export", telegram.recognises, telegram.read),
    Format("DiscordChatExporter JSON", opens_document, exporter_json.read),
    Format("JSON Lines", any_json.is_other_lines, any_json.read_lines),
    Format("JSON Lines", json_lines.recognises, json_lines.read),
    Format("a Discord data package", data_package.is_loose_file, data_package.read_loose),
    Format("markov-discord JSON", markov_discord.recognises, markov_discord.read),
    Format("a JSON array", any_json.is_array, any_json.read_array),
    Format("a Twitter archive", twitter.recognises, twitter.read),
    Format("DiscordChatExporter text", exporter_text.recognises, exporter_text.read),
    Format("DiscordChatExporter CSV", exporter_csv.recognises, exporter_csv.read),
    Format("a table", any_table.recognises, any_table.read),
    Format("an IRC log", irc.recognises, irc.read),
    Format("a WhatsApp chat", whatsapp.recognises, whatsapp.read),
    Format("JSON Lines", lambda source: source.has_suffix(".jsonl", ".ndjson"), json_lines.read),
]
# These go by looser signs, so files that call themselves code are refused before them.
OTHER_TEXTS = [
    *writing.TEXTS,
    Format("a table", any_table.resembles_table, any_table.read),
]
PLAIN_TEXT = Format("plain text", lambda source: True, lambda source: plain_text.read(source))


def read_messages(source: Source) -> Generator[Message, None, None]:
    """Streams a file's messages, counting those left out in `source.skipped`.

    Raises BadInput with one line that names the file, the place and the cause.
    """
    source.skipped.clear()
    with _explaining(source):
        found = _format_of(source)
        source.format = found.name
        for message in found.read(source):
            message.text = message.text.replace("\r\n", "\n").strip()
            if message.text:
                yield message
            else:
                source.skipped[Skip.NO_TEXT] += 1


def read_text(path: str | os.PathLike[str]) -> str:
    """A book's text, cleaned as it is for learning: one line a paragraph, with blank lines between."""
    source = Source.at(Path(path))
    with _explaining(source):
        if not archives.is_zip(source):
            refusals.require_text(source)
        return writing.read_whole(source)


def find_files(path: Path) -> Iterator[Path]:
    """What there is to read at a path, in order of name. An unpacked export counts as one file."""
    if not path.is_dir() or _first_to_recognise(FOLDERS, Source.at(path)):
        yield path
        return
    for child in sorted(path.glob("[!.]*")):
        if child.is_file() or (child.is_dir() and not child.is_symlink()):  # A linked folder could loop.
            yield from find_files(child)


def _format_of(source: Source) -> Format:
    """Raises BadInput if the file is in no format that can be read."""
    if source.path and source.path.is_dir():
        if found := _first_to_recognise(FOLDERS, source):
            return found
        raise BadInput("is a folder with no files to learn")
    if archives.is_zip(source):
        return _first_to_recognise(ARCHIVES, source) or refusals.refuse_zip(source)

    refusals.require_text(source)
    if source.hints.layout:
        return PLAIN_TEXT
    if found := _first_to_recognise(CHATS, source):
        return found
    if source.has_suffix(".json") and re.search(r'^[\[{]|\{\s*"', source.head):
        raise NotSpeech(UNKNOWN_FORMAT)
    structure.refuse_declared_code(source)
    if found := _first_to_recognise(OTHER_TEXTS, source):
        return found
    structure.refuse_structure(source)
    return PLAIN_TEXT


def _first_to_recognise(formats: list[Format], source: Source) -> Format | None:
    return next((candidate for candidate in formats if candidate.recognises(source)), None)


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
