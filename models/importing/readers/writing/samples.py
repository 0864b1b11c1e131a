"""The start of a text, which is what its kind is judged by."""

from pathlib import PurePath

from models.importing.readers import gutenberg, layout
from models.importing.readers.source import Source

# Code and settings have comments, labels and sections that look like headings, speakers and choruses.
_TEXT_SUFFIXES = ("", ".txt", ".text", ".fountain", ".spmd", ".lrc", ".lyrics", ".play", ".script", ".log")
_LONGEST_SUFFIX = 10


def may_be_writing(source: Source) -> bool:
    """Whether the file's name allows a guess from its content alone."""
    suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix
    return suffix in _TEXT_SUFFIXES or not suffix[1:].isalpha() or len(suffix) > _LONGEST_SUFFIX


def opening_lines(source: Source) -> list[str]:
    """The first lines, after Project Gutenberg's header if there is one."""
    if "gutenberg" not in source.head.lower():
        return source.head.split("\n")[: layout.SAMPLE_LINES]
    lines = layout.cut_long_lines(gutenberg.book_lines(source.lines()))
    return layout.first_lines(lines, layout.SAMPLE_LINES, layout.SAMPLE_CHARS)
