"""Tells formats apart by content."""

import re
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
from models.importing.readers.source import Source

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
    Format("a JSON array", any_json.wraps_array, any_json.read_wrapped),
    Format("DiscordChatExporter JSON", opens_document, exporter_json.read),
    Format("JSON Lines", any_json.is_other_lines, any_json.read_lines),
    Format("JSON Lines", json_lines.recognises, any_json.read_our_lines),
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


def is_unpacked_export(folder: Path) -> bool:
    """Whether a folder is read as one file."""
    return _first_to_recognise(FOLDERS, Source.at(folder)) is not None


def format_of(source: Source) -> Format:
    """A file's format. Raises BadInput if it has none that can be read."""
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
    structure.refuse_declared_log(source)
    return PLAIN_TEXT


def _first_to_recognise(formats: list[Format], source: Source) -> Format | None:
    return next((candidate for candidate in formats if candidate.recognises(source)), None)
