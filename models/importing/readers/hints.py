"""What the user has said about a file, which overrules the readers' guesses."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Hints:
    """Each field that is None is guessed from the file's content."""

    text_column: str | None = None  # Of a table, or the key in JSON records.
    author_column: str | None = None
    encoding: str | None = None
    layout: Literal["lines", "prose"] | None = None  # Reads any text file as plain text.
    in_terminal: bool = False  # If not, advice says how to save the file, and names no option.
