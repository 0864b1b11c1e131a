"""Lyrics and poems, which give their lines without labels, numbers or titles."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

from models.importing.files.source import Source
from models.importing.writing import gutenberg, layout, plain_text
from models.importing.writing.gutenberg import opening_lines
from models.message import Message, Origin
from models.patterns import lazy_re

_PARTS = (
    "verse|(?:pre|post)[ -]?chorus|chorus|refrain|bridge|hook|intro|outro|interlude|instrumental|solo|stanza"
    "|couplet|pont|strophe|verso|estrofa|coro|estribillo|puente|refrão|strofa|ritornello|refrein|zwrotka"
    "|refren|куплет|припев|サビ|副歌|主歌|후렴"
)
_TIMES = r"(?:[x×] ?\d{1,2}|\d{1,2} ?[x×])"
_PART = rf"(?:repeat )?(?:{_PARTS})(?: ?\d{{1,2}}| [IVX]{{1,4}}| one| two| three)?(?: \(?{_TIMES}\)?)?"
_LABEL = lazy_re(rf"\[{_PART}\s?(?:[:–-][^\]]*)?\]:?|\({_PART}\)|{_PART} ?:|(?-i:(?![a-z])){_PART}", re.I)
_BRACKETED = lazy_re(r"\[[^\[\]]*\]:?")
_REPEAT = lazy_re(rf"[(\[](?:{_TIMES}|repeat|bis)[)\]]$| [x×]\d$", re.IGNORECASE)
_LINE_NUMBER = lazy_re(r"(?<=\s{3})\d{1,5}$")
_NUMBER = lazy_re(r"[\W\d_]*|[IVXLC]+\.?")
_TIMED = lazy_re(r"(?:\[\d\d:\d\d[.:]\d{2,3}\])+|<\d\d:\d\d\.\d{2,3}>")  # An LRC file's times.
# What comes along when lyrics are copied from Genius.
_SITE_TEXT = lazy_re(r"^\d+ Contributors?.*?Lyrics|You might also like|(?<![\d ])\d*+Embed$")
_SETTING = lazy_re(r"[\w.-]+ ?=")

_MAX_LINE_CHARS = 90  # Nine in ten lines are shorter. More takes in longer metres, and more of chat.
_FEWEST_UNLABELLED_LINES = 8  # Fewer can look like a poem by chance.
_LINES_PER_LABEL = 40  # With more lines to each label, the labels may be remarks in a chat.


def is_label(line: str) -> bool:
    """Whether a line names a part of a song, as "[Chorus]" and "Verse 2:" do."""
    return bool(_LABEL.fullmatch(line))


def recognises(source: Source) -> bool:
    """Whether a text has short lines, and either a song's labels or a poem's shape."""
    sample = [line.strip() for line in opening_lines(source)]
    lines = list(filter(None, sample))
    if not lines or sorted(map(len, lines))[len(lines) * 9 // 10] > _MAX_LINE_CHARS:
        return False
    return _is_song(source, lines) or _is_poem(sample)


def read(source: Source) -> Iterator[Message]:
    """Yields each line that is sung or spoken."""
    is_song = _is_song(source, list(filter(None, map(str.strip, opening_lines(source)))))
    source.format = "lyrics" if is_song else "verse"
    lines = chain(map(str.strip, layout.cut_long_lines(gutenberg.text_lines(source))), [""])
    follows_blank = True
    for line, following in pairwise(lines):
        source.take_break()
        is_title = (
            follows_blank and not is_song and (plain_text.is_heading(line) or _is_title(line, following))
        )
        follows_blank = not line or is_title
        if not is_title and (text := _words_of(_SITE_TEXT.sub("", line) if is_song else line)):
            yield Message(text, origin=Origin.PROSE)


def has_label(lyrics: str) -> bool:
    """Whether a text names a part of a song in brackets, or on a line of its own."""
    return any(map(is_label, _BRACKETED.findall(lyrics) + lyrics.split("\n")[:-1]))


def sung_lines(lyrics: str) -> list[str]:
    """Returns the lines of one song, such as a table's cell holds. Its labels may be within lines."""
    lyrics = _BRACKETED.sub(lambda found: "\n" if is_label(found[0]) else found[0], lyrics)
    return list(filter(None, (_words_of(_SITE_TEXT.sub("", line.strip())) for line in lyrics.splitlines())))


def _words_of(line: str) -> str:
    """Returns a line without its times, number and count of repeats, or "" if it is only a label."""
    text = _REPEAT.sub("", _LINE_NUMBER.sub("", _TIMED.sub("", line))).strip()
    is_sung = not (is_label(text) or _BRACKETED.fullmatch(text) or _NUMBER.fullmatch(text))
    return plain_text.without_italics(text) if is_sung else ""


def _is_title(line: str, following: str) -> bool:
    return bool(line) and not following and line[-1].isalnum()


def _is_song(source: Source, lines: list[str]) -> bool:
    """Whether lines have the times of an LRC file, or enough labels such as "[Chorus]"."""
    timed = sum(bool(_TIMED.match(line)) for line in lines)
    if timed > len(lines) / 2:  # A log has such times too, but does not start at zero.
        return source.has_suffix(".lrc") or any(line.startswith("[00:") for line in lines[:15])
    labels = [line for line in lines if is_label(line)]
    is_marked = len(labels) > 1 or any(not label[-1].isalnum() for label in labels)
    has_settings = sum(bool(_SETTING.match(line)) for line in lines) > len(lines) / 10
    return is_marked and len(lines) / _LINES_PER_LABEL <= len(labels) < len(lines) and not has_settings


def _is_poem(sample: Sequence[str]) -> bool:
    """Whether lines stand in stanzas, and start with capitals even where a sentence goes on."""
    stanzas = [list(lines) for has_text, lines in groupby(sample, bool) if has_text]
    breaks = [pair for stanza in stanzas for pair in pairwise(stanza)]
    if len(breaks) < _FEWEST_UNLABELLED_LINES - 2 or len(breaks) < len(stanzas):
        return False
    capitals = sum(following.lstrip("\"'‘’“(_")[:1].isupper() for _, following in breaks)
    pauses = sum(line.endswith((",", ";", ":", "—", "--")) for line, _ in breaks)
    return capitals >= 0.85 * len(breaks) and pauses >= 0.25 * len(breaks)
