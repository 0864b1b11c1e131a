"""The start of a text, which is what its kind is judged by."""

from models.importing.readers import gutenberg, layout
from models.importing.readers.source import Source


def opening_lines(source: Source) -> list[str]:
    """The first lines, after Project Gutenberg's header if there is one."""
    if "gutenberg" not in source.head.lower():
        return source.head.split("\n")[: layout.SAMPLE_LINES]
    lines = layout.cut_long_lines(gutenberg.book_lines(source.lines()))
    return layout.first_lines(lines, layout.SAMPLE_LINES, layout.SAMPLE_CHARS)
