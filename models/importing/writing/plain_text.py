"""Plain text: a book, which gives its sentences, or one message a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

from models.importing.files.source import Source, take_sample
from models.importing.writing import gutenberg, layout
from models.importing.writing.sentences import guess_language, split_sentences
from models.message import MAX_MESSAGE_CHARS, Message, Origin
from models.patterns import lazy_re, lazy_regex

_ITALIC = lazy_re(r"(?<!\w)_([^_]+)_|(?<![^\W_])_|_(?![^\W_])")
_HEADING = lazy_re(r"(?i:chapter|volume|book|part) (\d+|[IVXLC]+)(\.|:|$)|第[\w○]{1,6}[回章]\s")
_MAX_HEADING_CHARS = 150
_PIECE_CHARS = 300  # Text with no full stops is cut so, where it would be too long to learn.
_CONTENTS = lazy_re(
    r"(?i)\W*+(?:(?:table of )?contents|[ií]ndice|sommario|sumário|sommaire|table(?: des matières)?"
    r"|inhalt(?:sverzeichnis)?|inhoud|innehåll|indhold|sisällys|spis treści|содержание|оглавление)\W*$"
)
# A number and a title, or a title and a page.
_ENTRY = lazy_re(
    r"(?:\w+\.? )?(?:[IVXLC]+|\d{1,3})(?:\s\s|\t|[.:)]\s|\.?\s?[—–-]).|.*(?:\s{3}|\. ?\. ?)\d{1,4}$"
)
_MAX_ENTRY_CHARS = 90
_FEWEST_ENTRIES = 3
_PAGE_REFERENCE = lazy_re(r"\d|\bsee\b", re.IGNORECASE)
_LETTER = lazy_re(r"[^\W\d_]")
_SMALL_START = lazy_regex(r"(?<!\.)[.!?][\"”’)]? \p{Ll}")
_CAPITAL_START = lazy_regex(r"[.!?][\"”’)]?\s+\W?[\p{Lu}\p{Lo}]")


def read(source: Source) -> Iterator[Message]:
    """Yields the sentences of prose, or else the lines. `source.hints.layout` overrules the guess."""
    is_prose, passages = _passages(source)
    source.format = "prose" if is_prose else "one message a line"
    if is_prose:
        yield from sentences_of(passages, source.head)
    else:
        yield from (Message(line, origin=Origin.FILE) for line in passages)


def read_whole(source: Source) -> str:
    """Returns prose as one line a paragraph with blank lines between, or any other text line for line."""
    is_prose, passages = _passages(source)
    return ("\n\n" if is_prose else "\n").join(passages)


def sentences_of(paragraphs: Iterable[str], sample: str) -> Iterator[Message]:
    """Yields the sentences of paragraphs, without headings. `sample` is enough text to tell the language."""
    language = guess_language(sample)
    has_few_capitals = len(_SMALL_START.findall(sample)) > 2 * len(_CAPITAL_START.findall(sample)) + 1
    split = _split_without_capitals if has_few_capitals else split_sentences
    for paragraph in _running_text(paragraphs):
        for sentence in split(paragraph, language):
            most_chars = _PIECE_CHARS if len(sentence) > MAX_MESSAGE_CHARS else MAX_MESSAGE_CHARS
            for piece in layout.cut_long_lines([sentence], most_chars):
                yield Message(piece, origin=Origin.PROSE)


def _split_without_capitals(paragraph: str, language: str) -> Iterator[str]:
    """Splits text whose writer opens sentences with small letters, which the splitter takes to go on."""
    start = 0
    for found in _SMALL_START.finditer(paragraph):
        # With capitals, the splitter can tell the end of a sentence from an abbreviation.
        last_word = paragraph[max(found.start() - 20, start) : found.start()].rpartition(" ")[2]
        trials = (f"So {word}{found[0][0]} Pell went." for word in (last_word, last_word.title()))
        if all(len(list(split_sentences(trial, language))) > 1 for trial in trials):
            yield from split_sentences(paragraph[start : found.end() - 1], language)
            start = found.end() - 1
    yield from split_sentences(paragraph[start:], language)


def _passages(source: Source) -> tuple[bool, Iterator[str]]:
    """Returns whether the text is prose, and its clean paragraphs if so, or else its lines."""
    if source.hints.layout == "lines":
        return False, filter(None, map(str.strip, gutenberg.book_lines(source.lines())))
    lines = gutenberg.text_lines(source)
    start = take_sample(lines, layout.SAMPLE_LINES, layout.SAMPLE_CHARS)
    lines = chain(start, lines)
    sample = [line[-layout.SAMPLE_CHARS :] for line in _without_contents(start)]
    prose = layout.cut_long_lines(_without_contents(lines))
    if layout.is_hard_wrapped(sample):
        paragraphs = layout.unwrap(prose, double_spaced=layout.is_double_spaced(sample))
    elif layout.has_a_paragraph_on_each_line(sample) or gutenberg.is_from_aozora(source):
        paragraphs = prose
    elif source.hints.layout == "prose" or gutenberg.has_header(source.lines()):
        paragraphs = layout.unwrap(prose)
    elif layout.is_mostly_long_lines(sample):
        paragraphs = dropwhile(lambda line: _is_title(line.strip(), _MAX_HEADING_CHARS), prose)
    else:
        return False, filter(None, map(str.strip, lines))
    return True, _clean_paragraphs(source, paragraphs)


def _is_title(line: str, most_chars: int) -> bool:
    return len(line) <= most_chars and not (line[:1].islower() or layout.ends_sentence(line))


def _without_contents(lines: Iterable[str]) -> Iterator[str]:
    """Leaves out tables of contents: runs of numbered titles, or of any titles under such a heading."""
    held: list[str] = []  # Lines that may turn out to be such a table, with the blank ones among them.
    entries, has_heading = 0, False
    for line in lines:
        text = line.strip()
        in_first_block = has_heading and not (entries and not held[-1].strip())
        is_entry = _is_entry(text, has_heading) or (in_first_block and _is_title(text, _MAX_ENTRY_CHARS // 2))
        if (is_entry or (held and not text)) and len(held) < layout.SAMPLE_LINES:
            held.append(line)
            entries += bool(text)
            continue
        yield from held if entries < _FEWEST_ENTRIES else ["", ""]
        entries, has_heading = 0, bool(_CONTENTS.match(text))
        held = [line] if has_heading else []
        if not has_heading:
            yield line
    yield from held if entries < _FEWEST_ENTRIES else []


def _is_entry(line: str, has_heading: bool) -> bool:
    """Whether a line is a numbered title. With no heading above, a sentence is an item of a list instead."""
    if len(line) > _MAX_ENTRY_CHARS or line.endswith((",", ";")) or not _ENTRY.match(line):
        return False
    return has_heading or not layout.ends_sentence(line)


def without_italics(text: str) -> str:
    """Takes out the underscores that mark _italics_."""
    return _ITALIC.sub(r"\1", text) if "_" in text else text


def _clean_paragraphs(source: Source, paragraphs: Iterable[str]) -> Iterator[str]:
    """Yields each paragraph that has any text, evenly spaced and without the marks of italics."""
    for paragraph in paragraphs:
        source.take_break()
        if words := without_italics(paragraph).split():
            yield " ".join(words)


def _running_text(paragraphs: Iterable[str]) -> Iterator[str]:
    """Leaves out headings, rows of stars and the entries of an index."""
    in_index = False
    for paragraph in paragraphs:
        if is_heading(paragraph):
            in_index = paragraph.rstrip(".") == "INDEX"
        elif _LETTER.search(paragraph) and not (in_index and _PAGE_REFERENCE.search(paragraph)):
            yield paragraph


def is_heading(paragraph: str) -> bool:
    """Whether a paragraph is short, and is in capitals or numbers a chapter."""
    if len(paragraph) > _MAX_HEADING_CHARS:
        return False
    in_capitals = paragraph.isupper() and (paragraph[-1].isalnum() or paragraph[-1] in ".:")
    return in_capitals or bool(_HEADING.match(paragraph))
