"""Turns a document's paragraphs into messages: a play's speeches, or else sentences."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from models.errors import BadInput
from models.importing.files import refusals
from models.importing.files.options import Hints
from models.importing.files.source import Source, take_sample
from models.importing.writing import cues, gutenberg, layout, plain_text, plays, verse
from models.importing.writing.markup import Paragraph
from models.message import Message, Origin
from models.patterns import lazy_re

_HEADING = "\0"  # Starts a heading's line. No document's own text has it, since it is taken out.
_BRACKETED = lazy_re(r"\[[^\[\]]*\]")


@dataclass(frozen=True, slots=True)
class DocumentReader:
    """Reads one kind of document, given the function that finds its paragraphs."""

    paragraphs: Callable[[Source], Iterator[Paragraph]]

    def __call__(self, source: Source) -> Iterator[Message]:
        """Yields a document's messages. Raises BadInput if it has no text."""
        return _messages(source, self.paragraphs(source))

    def whole_text(self, source: Source) -> str:
        """Returns a document's text, one line a paragraph with blank lines between, headings included."""
        lines = gutenberg.book_lines(_lines(self.paragraphs(source)))
        return "\n\n".join(layout.unwrap(line.removeprefix(_HEADING) for line in lines))


def _messages(source: Source, paragraphs: Iterable[Paragraph]) -> Iterator[Message]:
    lines = layout.cut_long_lines(gutenberg.book_lines(_lines(paragraphs)))
    start = take_sample(lines, layout.SAMPLE_LINES, layout.SAMPLE_CHARS)
    if not any(line and not line.startswith(_HEADING) for line in start) and len(start) < layout.SAMPLE_LINES:
        raise BadInput(f"is {source.format} with no running text to learn")
    lines = chain(start, lines)
    sample = [line.removeprefix(_HEADING) for line in start]
    script = cues.find_script(sample) or cues.find_script_after_preface(sample)
    if source.hints.layout == "lines":
        yield from (Message(line, origin=Origin.FILE) for line in lines if line and line[0] != _HEADING)
    elif not source.hints.layout and script:
        source.format = f"{script.name} in {source.format}"
        yield from plays.speeches(source, (line.removeprefix(_HEADING) for line in lines), script)
    else:
        if not source.hints.layout:
            _refuse_structure(source, sample)
        yield from plain_text.sentences_of(_passages(source, lines), " ".join(sample))


def _refuse_structure(source: Source, sample: list[str]) -> None:
    """Raises BadInput if a document's text is itself a log, code or data, such as a pasted chat."""
    text = "\n".join(filter(None, sample)).encode(errors="replace")
    # No option is advised: it would read a web page with its tags.
    extracted = Source("text", lambda: io.BytesIO(text), hints=Hints(encoding="utf-8"))
    try:
        refusals.refuse_structure(extracted)
    except BadInput as error:
        raise type(error)(f"is {source.format} whose text {error}") from None


def _lines(paragraphs: Iterable[Paragraph]) -> Iterator[str]:
    """Lays a document out as a plain text is, with a blank line after each paragraph."""
    for paragraph in paragraphs:
        text = paragraph.text.replace(_HEADING, "")
        if paragraph.is_heading:
            yield _HEADING + text.replace("\n", " ")
        else:
            yield from text.split("\n")
        yield ""


def _passages(source: Source, lines: Iterable[str]) -> Iterator[str]:
    """Yields the text to split into sentences. A line break ends a passage, unless the sentence runs on."""
    passage: list[str] = []
    size = 0
    for line in chain(lines, [""]):
        runs_on = passage and layout.runs_on(passage[-1], line)
        if passage and (not runs_on or size > layout.MAX_PARAGRAPH_CHARS):
            source.take_break()
            yield layout.join_lines(passage)
            passage, size = [], 0
        if line and not (line[0] == _HEADING or _BRACKETED.fullmatch(line) or verse.is_label(line)):
            passage.append(line)
            size += len(line)
