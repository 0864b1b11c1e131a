"""Readers of books, documents, subtitles, plays and verse."""

from models.importing.readers.format import Format

# Each list is tried in order, after the chats.
ARCHIVES: list[Format] = []  # Zip files.
TEXTS: list[Format] = []
