"""The paragraph that every kind of document is read into."""

from dataclasses import dataclass

from models.errors import BadInput


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A document's paragraph, without markup."""

    text: str  # It has a line feed only where the writer broke the line.
    is_heading: bool = False


class ParagraphText:
    """Gathers the pieces of one paragraph. Raises BadInput if they come to more than `most_chars`."""

    def __init__(self, most_chars: int) -> None:
        self._most_chars = most_chars
        self._pieces: list[str] = []
        self.size = 0

    def add(self, piece: str) -> None:
        """Adds text. A line feed in it breaks the line."""
        self.size += len(piece)
        if self.size > self._most_chars:
            raise BadInput(f"has a paragraph longer than {self._most_chars:,} characters")
        self._pieces.append(piece)

    def take(self) -> str:
        """Returns the text, evenly spaced and without soft hyphens, and starts afresh."""
        text = "".join(self._pieces).replace("\N{SOFT HYPHEN}", "").replace("\N{WORD JOINER}", "")
        self._pieces, self.size = [], 0
        return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()
