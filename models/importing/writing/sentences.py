"""Splits a paragraph into sentences that can each stand alone, long speeches included."""

import re
from collections.abc import Iterator
from itertools import chain

from models.patterns import lazy_re, lazy_regex

# The segmenter's time can grow with the square of what it is given. Less would cut more long sentences.
WINDOW_CHARS = 4_000

# A language is told from pieces spread over the sample, as its start may be a notice in another.
SAMPLED_PIECES = 10
PIECE_CHARS = 100

# Full stops that the segmenter takes for ends, though they are not. Each pattern matches backwards.
_FOREIGN_TITLE = r"Srt?a|Mmes?|Mlles?|Mgr"
_INITIAL_OR_TITLE = rf"\p{{Lu}}|[Pp]rof|Dra?|Sr|MM|Mrs?|MRS?|Ms|Messrs|Capt|Rev|St|{_FOREIGN_TITLE}|डॉ|प्रो"
_ORDINAL = r"\d{1,2}|[IVX]{1,5}"
_GERMAN_ARTICLE = r"(?i:[ai]m|ins|vom|zu[mr]|beim|d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|jed|unser)\w{0,3})"
_ABBREVIATIONS = {
    "de": rf"(?:^|{_GERMAN_ARTICLE} )(?:\d{{1,3}}\.(?: und | bis |[/–]))?\d{{1,3}}",
    "el": "κ|κα",
    "fr": "Me|Ste",
    "nl": r"[Dd]hr|[Mm]evr|o\.a",
    "uk": "вул|проф",
    **dict.fromkeys(("cs", "da", "et", "fi", "hr", "hu", "is", "lv", "no", "sk", "sl", "sr", "tr"), _ORDINAL),
}
_NO_END = {
    language: lazy_regex(rf"(?r)(?<![\w'’°-])(?:{_INITIAL_OR_TITLE}|{shortened})\.")
    for language, shortened in _ABBREVIATIONS.items()
}
_NO_END["en"] = lazy_regex(rf"(?r)\b(?:{_FOREIGN_TITLE})\.")  # The segmenter knows the others.
_NO_END_ELSEWHERE = lazy_regex(rf"(?r)(?<![\w'’°-])(?:{_INITIAL_OR_TITLE})\.")
_STOP_BEFORE_WORD = lazy_re(r"[.!?\n][^\w.!?\n]*+\w")
_MISSED_END = lazy_re("[។៕།༎]+")  # Khmer and Tibetan.

_CLOSER_OF = {"“": "”", "‘": "’", "„": "“", "«": "»", "»": "«", "「": "」", "『": "』", '"': '"'}
_QUOTE_MARK = lazy_re(r"[“”‘„«»「」『』\"]|’(?!\w)")
_QUOTE_MARK_OR_DASH = lazy_re(rf"{_QUOTE_MARK.pattern}|(?<!\w)'|'(?!\w)|—|-(?=-)|(?<=-)-")
_CLOSING_MARKS = lazy_re(r"(?:[”’“»«\"')\]]+(?=[\s—-]|$)|[”’」』]+|\s»(?=\s|$))?")
_SHORT_QUOTATION = lazy_re(r"‘(\w+ ){0,3}\w+$")
_GOES_ON = lazy_re(r"[\s—-]{0,9}[,;:]|\W{0,40}(\w)")


def guess_language(sample: str) -> str:
    """Returns the code of a sample's language, which decides what is an abbreviation."""
    import chardet

    step = max(len(sample) // SAMPLED_PIECES, PIECE_CHARS)
    pieces = "".join(sample[start : start + PIECE_CHARS] for start in range(0, len(sample), step))
    return chardet.detect(pieces.encode(errors="ignore"))["language"] or "en"


def split_sentences(paragraph: str, language: str = "en") -> Iterator[str]:
    """Yields a paragraph's sentences, each with its quotation marks balanced."""
    open_marks: list[str] = []
    start = 0
    for end in chain(_inner_ends(paragraph, language), [len(paragraph)]):
        sentence = paragraph[start:end].lstrip(" —-").rstrip()
        start = end
        if sentence := _with_balanced_quotes(sentence, open_marks):
            yield sentence


def _inner_ends(paragraph: str, language: str) -> Iterator[int]:
    """Yields where each sentence of a paragraph ends, other than the last."""
    if paragraph.isascii() and not _STOP_BEFORE_WORD.search(paragraph):  # Most cues of subtitles.
        return
    # The segmenter never splits a quotation, though one can fill a page, and misses the "Mr." in "so--Mr.".
    ends = set(_segment_ends(_QUOTE_MARK_OR_DASH.sub(" ", paragraph), language))
    ends.update(stop.end() for stop in _MISSED_END.finditer(paragraph))
    for end in sorted(ends):
        closing = _CLOSING_MARKS.match(paragraph, end)
        assert closing
        following = _GOES_ON.match(paragraph, closing.end())
        is_start = (
            following and following[1] and not _is_lower_case(following[1])
        )  # "Oh! no" is one sentence.
        if is_start and not _is_abbreviation(paragraph, end, language):
            yield closing.end()


def _is_abbreviation(paragraph: str, end: int, language: str) -> bool:
    """Whether the full stop before `end` belongs to an initial, a title or an ordinal number."""
    return _NO_END.get(language, _NO_END_ELSEWHERE).match(paragraph, 0, end) is not None


def _is_lower_case(letter: str) -> bool:
    """Whether a sentence would start with another form of this letter. Georgian ones never do."""
    return letter.islower() and letter.title() != letter


def _segment_ends(text: str, language: str) -> Iterator[int]:
    """Yields where the segmenter ends each sentence, giving it one window of the text at a time."""
    import sentencex

    start = 0
    while start < len(text):
        window = text[start : start + WINDOW_CHARS]
        ends = [0]
        for piece in filter(None, map(str.strip, sentencex.segment(language, window))):
            ends.append(window.find(piece, ends[-1]) + len(piece))
        is_last = start + WINDOW_CHARS >= len(text)
        sure_ends = ends[1:] if is_last else ends[1:-1]  # The window may have cut its last sentence short.
        yield from (start + end for end in sure_ends)
        # The next window starts with that sentence, unless that would make too little headway.
        is_far_enough = sure_ends and sure_ends[-1] > WINDOW_CHARS // 2
        start += sure_ends[-1] if is_far_enough and not is_last else WINDOW_CHARS


def _with_balanced_quotes(sentence: str, open_marks: list[str]) -> str:
    """Mends the quotations that the split cut. `open_marks` carries them from sentence to sentence."""

    def unless_stray(found: re.Match[str]) -> str:
        mark = found[0]
        if mark == "’" and _is_apostrophe(sentence[max(found.start() - 80, 0) : found.start()], open_marks):
            return mark
        if open_marks and mark == _CLOSER_OF[open_marks[-1]]:
            open_marks.pop()
        elif mark in _CLOSER_OF and mark not in open_marks:
            open_marks.append(mark)
        else:
            return ""
        return mark

    inherited = "".join(open_marks)
    sentence = _QUOTE_MARK.sub(unless_stray, sentence).strip()
    if not inherited and not open_marks:
        return sentence

    sentence = inherited + sentence + "".join(_CLOSER_OF[mark] for mark in reversed(open_marks))
    # A sentence from the midst of a speech reads best with no marks at all.
    while (closer := _CLOSER_OF.get(sentence[:1])) and _is_enclosed(sentence, closer):
        sentence = sentence[1:-1].strip()
    return sentence


def _is_apostrophe(before: str, open_marks: list[str]) -> bool:
    """Whether the ’ after this text belongs to its last word, as in "the cats’ turn"."""
    if "‘" not in open_marks:
        return before[-1:].isalpha()
    return before.endswith(("s", "in")) and not _SHORT_QUOTATION.search(before)


def _is_enclosed(sentence: str, closer: str) -> bool:
    return sentence[1:].endswith(closer) and not re.search(rf"{sentence[0]}|\W{closer}", sentence[1:-1])
