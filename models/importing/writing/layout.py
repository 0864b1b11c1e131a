"""Tells prose from one message a line, and joins prose's lines back into paragraphs."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from models.patterns import lazy_re

SAMPLE_LINES = 1_500  # Looked at to tell prose from lines. More is surer, and slower.
SAMPLE_CHARS = 200_000

_WRAP_COLUMNS = range(30, 140)
_FEW_LINES = 30  # With fewer, the first and last lines count as evidence too.
_FEWEST_LINES_WITH_A_STRAY = 4  # With fewer, overlooking the longest line would turn chat into prose.
MAX_PARAGRAPH_CHARS = 20_000
_MAX_LINE_CHARS = 2 * MAX_PARAGRAPH_CHARS
_LONG_LINE_CHARS = 500  # Less would take a few lines of chat around one long message for prose.

_OTHER_STOPS = "。！？।॥۔؟։።፧။។៕།"  # Those of other scripts. None of them also marks an abbreviation.
_CLOSED = lazy_re(rf"[.!?…{_OTHER_STOPS}][\"'”’“»«」』)\]_]*$")
_INNER_END = lazy_re(rf"[.!?][\"'”’“»«)_]*\s\W{{0,5}}[^\W\da-z]|[{_OTHER_STOPS}].")
_INNER_STOP = lazy_re(r"[^\W\d]{2}\. \w")
_UNSPACED = (
    r"[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\ufe30-\ufe6f\uff00-\uffef\U00020000-\U0003ffff]"
)
_BREAK_IN_UNSPACED = lazy_re(rf"(?<={_UNSPACED})\n|\n(?={_UNSPACED})")


def cut_long_lines(lines: Iterable[str], most_chars: int = _MAX_LINE_CHARS) -> Iterator[str]:
    """Cuts a line that is too long to work on at once, if possible after a sentence, or else a word."""
    for line in lines:
        start = 0
        while len(line) - start > most_chars:
            window = line[start + most_chars // 2 : start + most_chars]
            last_end = max(window.rfind(mark) for mark in (". ", "! ", "? ", *_OTHER_STOPS))
            kept = last_end + 1 or window.rfind(" ") + 1 or len(window)
            end = start + most_chars // 2 + kept
            yield line[start:end]
            start = end
        yield line[start:]


def is_hard_wrapped(sample: Sequence[str]) -> bool:
    """Whether sentences run on from one full line into the next, as they do in a book and never in chat."""
    lines = [line.strip() for line in sample if line.strip()]
    if len(lines) < 2:
        return False
    # A few lines of chat can look wrapped by chance, so they must also begin and end like prose.
    if len(lines) < _FEW_LINES and not (_begins_like_prose(lines) and _CLOSED.search(lines[-1])):
        return False
    if sum(bool(_CLOSED.search(line) or _INNER_END.search(line)) for line in lines) < len(lines) / 10:
        return False
    widths = sorted(map(_columns, lines))
    if _count_run_on(lines, widths[len(lines) * 9 // 10]) >= len(lines) / 4:
        return True
    # Among a few lines, one that missed the wrap would set the margin. Without it, more must run on.
    run_on = _count_run_on(lines, widths[-2], widest=widths[-1])
    return len(lines) > _FEWEST_LINES_WITH_A_STRAY and run_on >= len(lines) / 2


def _begins_like_prose(lines: list[str]) -> bool:
    """Whether it opens with a capital, or else has several sentences that end in the midst of a line."""
    return (
        not lines[0][0].islower()
        or sum(bool(_INNER_STOP.search(line)) for line in lines) > len(lines) / 4 > 1
    )


def _count_run_on(lines: list[str], margin: int, widest: int = 0) -> int:
    """Counts the lines that reach the margin and stop in the midst of a sentence."""
    if margin not in _WRAP_COLUMNS:
        return 0
    return sum(
        0.8 * margin <= _columns(line) <= max(1.2 * margin, widest)
        and not (_CLOSED.search(line) or following[0].isupper())
        for line, following in pairwise(lines)
    )


def ends_sentence(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return bool(_CLOSED.search(text[-10:]))


def has_a_paragraph_on_each_line(sample: Sequence[str]) -> bool:
    """Whether most lines end as sentences do, and much of the text is in long lines that hold several."""
    lines = [line.strip() for line in sample if line.strip()]
    finished = [line for line in lines if _is_finished(line) or len(line) > MAX_PARAGRAPH_CHARS]
    paragraphs = [
        line for line in finished if _columns(line) > _WRAP_COLUMNS.stop and _INNER_END.search(line)
    ]
    return len(finished) > len(lines) * 0.6 and sum(map(len, paragraphs)) > sum(map(len, lines)) / 4


def is_mostly_long_lines(sample: Sequence[str]) -> bool:
    """Whether nearly all of the text is in lines that hold many sentences, whatever the other lines are."""

    def is_running_text(line: str) -> bool:
        is_unpunctuated = len(line) > MAX_PARAGRAPH_CHARS and " " in line
        return is_unpunctuated or bool(_INNER_END.search(line) or _INNER_STOP.search(line))

    long_lines = [line for line in sample if _columns(line) > _LONG_LINE_CHARS and is_running_text(line)]
    return sum(map(len, long_lines)) > 0.8 * sum(map(len, sample))


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence evidently goes on from one stripped line to the next."""
    return bool(line) and following[:1].islower() and not ends_sentence(line)


def is_double_spaced(sample: Sequence[str]) -> bool:
    """Whether no two lines of text stand next to each other."""
    return not any(line.strip() and following.strip() for line, following in pairwise(sample))


def unwrap(lines: Iterable[str], *, double_spaced: bool = False) -> Iterator[str]:
    """Yields each paragraph as one line."""
    blanks_to_part = 2 if double_spaced else 1
    paragraph: list[str] = []
    blanks = size = 0
    for line in map(str.strip, lines):
        if not line:
            blanks += 1
            continue
        if paragraph and (blanks >= blanks_to_part or _must_be_parted(size, paragraph[-1])):
            yield join_lines(paragraph)
            paragraph, size = [], 0
        paragraph.append(line)
        blanks, size = 0, size + len(line)
    if paragraph:
        yield join_lines(paragraph)


def _is_finished(line: str) -> bool:
    return not (line[0].islower() or line[0] == "@") and ends_sentence(line)


def _must_be_parted(size: int, last_line: str) -> bool:
    """Whether to end a very long paragraph here, so that a text with no blank lines is not held whole."""
    return size > MAX_PARAGRAPH_CHARS and (size > 2 * MAX_PARAGRAPH_CHARS or bool(_CLOSED.search(last_line)))


def join_lines(lines: Iterable[str]) -> str:
    """Joins lines with a space, or with nothing in a script that has no spaces."""
    text = "\n".join(lines)
    return (text if text.isascii() else _BREAK_IN_UNSPACED.sub("", text)).replace("\n", " ")


def _columns(line: str) -> int:
    """Returns how wide a line is on a screen. Far beyond any margin, it is only roughly right."""
    if line.isascii():
        return len(line)
    return len(line) + sum(unicodedata.east_asian_width(character) in "WF" for character in line[:1_000])
