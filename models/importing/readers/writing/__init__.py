"""Readers of books, documents, subtitles, plays and verse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from models.errors import BadInput
from models.importing.readers import archives, plain_text
from models.importing.readers.format import Format
from models.importing.readers.source import Source
from models.importing.readers.writing import (
    documents,
    docx,
    epub,
    markdown,
    plays,
    subtitles,
    verse,
    web_page,
)
from models.importing.readers.writing.paragraphs import Paragraph


@dataclass(frozen=True, slots=True)
class _Document:
    """A kind of file that has paragraphs."""

    name: str
    recognises: Callable[[Source], bool]
    paragraphs: Callable[[Source], Iterator[Paragraph]]

    def as_format(self) -> Format:
        return Format(
            self.name, self.recognises, lambda source: documents.read(source, self.paragraphs(source))
        )


_ZIPPED_DOCUMENTS = [
    _Document("an EPUB book", epub.recognises, epub.paragraphs),
    _Document("a Word document", docx.recognises, docx.paragraphs),
]
_TEXT_DOCUMENTS = [
    _Document("a web page", web_page.recognises, web_page.paragraphs),
    _Document("Markdown", markdown.recognises, markdown.paragraphs),
]

# Each list is tried in order, after the chats.
ARCHIVES = [document.as_format() for document in _ZIPPED_DOCUMENTS]
TEXTS = [
    Format("subtitles", subtitles.recognises, subtitles.read),
    *(document.as_format() for document in _TEXT_DOCUMENTS),
    Format("a play or script", plays.recognises, plays.read),
    Format("verse", verse.recognises, verse.read),
]


def read_whole(source: Source) -> str:
    """The text of a document or a plain text. Raises BadInput for any other zip file."""
    is_zip = archives.is_zip(source)
    for document in _ZIPPED_DOCUMENTS if is_zip else _TEXT_DOCUMENTS:
        if document.recognises(source):
            return documents.read_whole(document.paragraphs(source))
    if is_zip:
        raise BadInput("is a zip file, but not an EPUB book or a Word document")
    return plain_text.read_whole(source)
