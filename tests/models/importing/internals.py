"""The parts of `models.importing` that some tests need, though it does not export them.

Tests take them from here, so that moving one changes this file alone.
"""

import io
from dataclasses import replace

from models.importing import Destination, Hints, authors, reading
from models.importing.destination import PlacementTotals, placed_messages
from models.importing.files import json_stream
from models.importing.files.decoding import SAMPLE_BYTES
from models.importing.files.options import ATTACHMENT_LIMITS, MAX_NESTING, MAX_RECORD_CHARS, MAX_ROW_CHARS
from models.importing.files.source import Source
from models.importing.reading import SteppedReader, read_messages
from models.importing.writing import markdown, plain_text, plays, sentences
from models.importing.writing.sentences import guess_language
from models.storage.learning import known_prose

__all__ = [
    "MAX_NESTING",
    "MAX_RECORD_CHARS",
    "MAX_ROW_CHARS",
    "SAMPLE_BYTES",
    "Source",
    "SteppedReader",
    "authors",
    "guess_language",
    "json_stream",
    "known_prose",
    "markdown",
    "plain_text",
    "plays",
    "read_messages",
    "reading",
    "sentences",
]


def source_of(content, name="file", **hints):
    """A file that holds this text or these bytes."""
    data = content.encode() if isinstance(content, str) else content
    return Source(name, lambda: io.BytesIO(data), hints=Hints(**hints))


def attached(content, name="file", **limits):
    """The same, under the limits of an upload, or these lower ones."""
    return replace(source_of(content, name), limits=replace(ATTACHMENT_LIMITS, **limits))


def ready_to_learn(source, **destination):
    """A file's messages, with their places and fingerprints."""
    return list(placed_messages(read_messages(source), Destination(**destination), PlacementTotals()))


def sentences_in(paragraph, language=None):
    return list(sentences.split_sentences(paragraph, language or guess_language(paragraph)))
