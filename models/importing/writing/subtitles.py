"""SRT and WebVTT subtitles, and captions without times, which give their sentences, joined across cues."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, pairwise

from models.errors import BadInput
from models.importing.files.source import Source
from models.importing.writing import layout
from models.importing.writing.sentences import guess_language, split_sentences
from models.message import Message, Origin
from models.patterns import lazy_re

_SAMPLE_CUES = 200  # Looked at to tell how the captions are written. More is surer, and takes memory.
_MAX_CUE_LINES = 20  # A cue with more is read as several.
_MAX_LINE_CHARS = 2_000  # So is a longer line.
_PAUSE_SECONDS = 3  # A longer silence ends a sentence. Less cuts more of those that are spoken slowly.
_MAX_SENTENCE_CHARS = 400  # Cues are joined no further, since the full stops must be missing.
_CAPTION_CHARS = 50  # Of one line. A whole caption on one line may have twice as many.
_FEWEST_UNTIMED_LINES = 8

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,4}))?"
_TIMING = lazy_re(rf"\s*+{_TIME}\s*+--?>\s*+{_TIME}")
_OPENING = lazy_re(rf"WEBVTT(\s|$)|(\d+\s*\n)?{_TIMING.pattern}")
_UNREAD_FORMATS = lazy_re(r"\[Script Info\]|\{\d+\}\{\d*\}|\d:\d\d:\d\d\.\d{3},\d:")  # ASS, MicroDVD, SBV.
_OTHER_BLOCK = lazy_re(r"(NOTE|STYLE|REGION)(\s|$)")

_VOICE = lazy_re(r"<v(?:\.[^\s>]*)? ([^<>]{1,100})>")
_TAG = lazy_re(
    r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\{[a-zA-Z]:[^{}]*\}|[\u200e\u200f\u202a-\u202e]"
)
_SOUND = lazy_re(r"\[[^\[\]]*\]:?|\([^()]*\):?|（[^（）]*）|【[^【】]*】|^\*[^*]+\*$", re.MULTILINE)
_MUSIC = lazy_re(r"[♪♫♬]+|^# | #$")
_NEW_SPEAKER = lazy_re(r"(?:[-–—‐]+|>>+)\s*")
_SECOND_SPEAKER = lazy_re(r"(?<=[.!?…]) (?=[-–—] ?\w|>>)")
_NAME = lazy_re(r"([^\W\d][\w.'’-]*(?: [\w.'’#-]+){0,3}):(?:\s+|$)")
_CREDIT = lazy_re(
    r"(?m)(\b(subtitle[sd]|subs|caption(s|ed|ing)|sync(ed|hronized)?)|^\W*+ripped)( (and|&) \w+)? by\b"
    r"|www\.\w"
)
_CREDIT_CLUES = (" by", "www.")  # Much faster to look for than the pattern.
_SITES = ("opensubtitles", "addic7ed", "amara.org")
# A cue without any of these is all speech, which saves looking for each kind of label.
_MARK = lazy_re(r"[\[(（【*♪♫♬#:>–—‐-]")
_ELLIPSES = ("...", "…")


@dataclass(slots=True)
class _Cue:
    """One caption: the lines that are on the screen from `start` to `end`."""

    start: float  # In seconds.
    end: float
    lines: list[str] = field(default_factory=list)
    voices: list[str | None] = field(default_factory=list)  # Who says each line.


@dataclass(frozen=True, slots=True)
class _Line:
    """One speaker's part of a line of a caption."""

    text: str
    speaker: str | None
    is_new_turn: bool  # It cannot be more of the sentence before it.


def recognises(source: Source) -> bool:
    """Whether a file opens as subtitles do, or is named as subtitles and has their times."""
    if source.has_suffix(".srt", ".vtt") and _TIMING.search(source.head):
        return True
    return bool(_OPENING.match(source.head) or _UNREAD_FORMATS.match(source.head))


def is_untimed(source: Source) -> bool:
    """Whether a text is short lines through which sentences run on, with capitals only where one starts."""
    sample = [line.strip() for line in source.head.split("\n")]
    lines = list(filter(None, sample))
    if len(lines) < _FEWEST_UNTIMED_LINES or "gutenberg" in source.head.lower():
        return False
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    blocks = [list(block) for has_text, block in groupby(sample, bool) if has_text]
    cut_blocks = sum(layout.runs_on(block[-1], following[0]) for block, following in pairwise(blocks))
    is_cut_into_cues = width <= _CAPTION_CHARS and cut_blocks > len(blocks) / 10
    if layout.is_hard_wrapped(sample):
        return is_cut_into_cues
    starts = [following for line, following in pairwise(lines) if layout.ends_sentence(line)]
    run_on = sum(layout.runs_on(*pair) for pair in pairwise(lines))
    return (
        width <= 2 * _CAPTION_CHARS
        and len(starts) > len(lines) / 7
        and sum(start[0].islower() for start in starts) < len(starts) / 10
        and run_on > max(len(lines) / 5, 0.6 * (len(lines) - len(starts)))
    )


def read_untimed(source: Source) -> Iterator[Message]:
    """Yields the sentences of captions that have no times."""
    lines = map(_without_markup, layout.cut_long_lines(source.lines(), _MAX_LINE_CHARS))
    return _sentences(source, (_Cue(0, 0, [line], [None]) for line in lines if line))


def read(source: Source) -> Iterator[Message]:
    """Yields the sentences, or each cue if there is no punctuation. Raises BadInput for other formats."""
    if _UNREAD_FORMATS.match(source.head):
        raise BadInput("is subtitles in a format that is not read; save them as SRT or WebVTT")
    return _sentences(source, _cues(source))


def _sentences(source: Source, cues: Iterator[_Cue]) -> Iterator[Message]:
    sample = list(islice(cues, _SAMPLE_CUES))
    cues = chain(sample, cues)
    texts = [" ".join(cue.lines) for cue in sample]
    has_sentences = sum(layout.ends_sentence(text) or ". " in text for text in texts) > len(texts) / 5
    names_everyone = sum(bool(_NAME.match(text)) for text in texts) > len(texts) * 0.8
    language = guess_language(" ".join(texts))
    lines = _spoken_lines(
        _without_repeated_text(cues) if _is_rolling(sample) else cues, has_sentences, names_everyone
    )
    for speaker, passage in _passages(lines):
        source.take_break()
        for sentence in split_sentences(passage, language):
            if any(map(str.isalnum, sentence)):
                yield Message(sentence, author=speaker, origin=Origin.PROSE)


def _cues(source: Source) -> Iterator[_Cue]:
    """Yields each cue that has text, without its tags."""
    is_vtt = source.head.startswith("WEBVTT")
    cue: _Cue | None = None
    voice: str | None = None
    for line in _without_cue_names(layout.cut_long_lines(source.lines(), _MAX_LINE_CHARS), is_vtt):
        timing = _TIMING.match(line)
        if cue and cue.lines and (timing or not line or len(cue.lines) == _MAX_CUE_LINES):
            yield cue
            cue = _Cue(cue.start, cue.end)
        if timing:
            cue, voice = _Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])), None
        elif cue and line:
            if named := _VOICE.search(line):
                voice = html.unescape(named[1]).strip()
            if text := _without_markup(line):
                cue.lines.append(text)
                cue.voices.append(voice)
    if cue and cue.lines:
        yield cue


def _without_markup(line: str) -> str:
    if "<" in line or "{" in line or not line.isascii():
        line = _TAG.sub("", line)
    line = html.unescape(line).replace("\\N", " ").replace("\\h", " ")
    return " ".join(line.strip("\u200e\u200f").split())


def _without_cue_names(lines: Iterable[str], is_vtt: bool) -> Iterator[str]:
    """Yields the lines of times and of text: not the cues' numbers or names, nor notes and styles."""
    held, held_opens_block = "", False
    after_blank = in_other_block = False
    for line in map(str.strip, lines):
        if not line:
            after_blank = True
            continue
        if "->" in line and _TIMING.match(line):
            in_other_block = False
            if not after_blank and (held.lstrip("\ufeff").isdigit() or (is_vtt and held_opens_block)):
                held = "" if not _TIMING.match(held) else held
        elif is_vtt and after_blank and _OTHER_BLOCK.match(line):
            in_other_block = True
        elif after_blank and line.isdigit():  # The number of a cue, even if its times are damaged.
            continue
        if held:
            yield held
        held, held_opens_block, after_blank = "" if in_other_block else line, after_blank, False
    if held:
        yield held


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")


def _is_rolling(sample: Sequence[_Cue]) -> bool:
    """Whether cues show the last one's text again above their own, as automatic captions do."""
    repeats = [cue for previous, cue in pairwise(sample) if _repeated_chars(previous, cue)]
    goes_on = any(len(cue.lines) > 1 or " " in cue.lines[0] for cue in repeats)
    return goes_on and len(repeats) >= len(sample) / 3


def _repeated_chars(previous: _Cue, cue: _Cue) -> int:
    """Returns how many characters at a cue's start repeat the end of the previous one."""
    if cue.start - previous.end > _PAUSE_SECONDS:
        return 0
    text = " ".join(cue.lines) + " "
    for first in range(len(previous.lines)):
        shown = " ".join(previous.lines[first:]) + " "
        if text.startswith(shown):
            return len(shown)
    return 0


def _without_repeated_text(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Yields what is new in each cue."""
    previous = _Cue(0, 0)
    for cue in cues:
        repeated, new = _repeated_chars(previous, cue), _Cue(cue.start, cue.end)
        for line, voice in zip(cue.lines, cue.voices, strict=True):
            if repeated < len(line):
                new.lines.append(line[max(repeated, 0) :])
                new.voices.append(voice)
            repeated -= len(line) + 1
        yield new
        previous = cue


def _spoken_lines(cues: Iterable[_Cue], has_sentences: bool, names_everyone: bool) -> Iterator[_Line]:
    """Yields the lines without sounds, dashes and labels. If `names_everyone`, a label gives the speaker."""
    last_end, named, was_sung = 0.0, None, False
    for cue in cues:
        is_new_turn = not has_sentences or cue.start - last_end > _PAUSE_SECONDS
        last_end = cue.end
        text = "\n".join(cue.lines)
        if not text or _is_credit(text):
            continue
        if not (was_sung or _MARK.search(text)):
            for line, voice in zip(cue.lines, cue.voices, strict=True):
                yield _Line(line, voice or named, is_new_turn)
                is_new_turn = False
            continue
        text = _SOUND.sub(lambda sound: "\n" * sound[0].count("\n"), text)
        for line, voice in zip(text.split("\n"), cue.voices, strict=True):
            for part in _SECOND_SPEAKER.split(line):
                is_new_turn |= part.startswith(("♪", "♫", "♬")) or (was_sung and not _MUSIC.search(part))
                was_sung = part.endswith(("♪", "♫", "♬"))
                part = _MUSIC.sub("", part).strip()
                if dash := _NEW_SPEAKER.match(part):
                    part, is_new_turn = part[dash.end() :], True
                label = _NAME.match(part)
                if label and names_everyone:
                    part, named = part[label.end() :], label[1]
                elif label and label[1].isupper():
                    part, is_new_turn = part[label.end() :], True
                if part:
                    yield _Line(" ".join(part.split()), voice or named, is_new_turn)
                    is_new_turn = False


def _is_credit(text: str) -> bool:
    text = text.lower()
    may_match = any(clue in text for clue in _CREDIT_CLUES)
    return any(site in text for site in _SITES) or (may_match and bool(_CREDIT.search(text)))


def _passages(lines: Iterable[_Line]) -> Iterator[tuple[str | None, str]]:
    """Joins lines until a sentence or a turn ends. Yields each passage with its speaker."""
    parts: list[str] = []
    speaker, size = None, 0
    for line in lines:
        text = line.text
        if parts and (line.is_new_turn or line.speaker != speaker or not _goes_on(parts[-1], text, size)):
            yield speaker, layout.join_lines(parts)
            parts, size = [], 0
        if parts and parts[-1].endswith(_ELLIPSES) and text.startswith(_ELLIPSES):  # They mark the break.
            parts[-1], text = parts[-1].rstrip(".… "), text.lstrip(".… ")
        parts.append(text)
        speaker, size = line.speaker, size + len(text)
    if parts:
        yield speaker, layout.join_lines(parts)


def _goes_on(last: str, text: str, size: int) -> bool:
    """Whether `text` may be more of the sentence that `last` is in. A full stop may be that of "Mr."."""
    if not layout.ends_sentence(last):
        return size < 5 * _MAX_SENTENCE_CHARS and (
            size < _MAX_SENTENCE_CHARS or ". " in last or text[0].islower()
        )
    if last.endswith(_ELLIPSES):
        return size < _MAX_SENTENCE_CHARS and (text.startswith(_ELLIPSES) or text[0].islower())
    last_word = last.rpartition(" ")[2]
    return size < _MAX_SENTENCE_CHARS and last_word.istitle() and last_word[-1] == "." and len(last_word) <= 5
