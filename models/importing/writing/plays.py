"""Plays, scripts and screenplays, which give each speech as a message by its character."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

from models.errors import BadInput
from models.importing.files.source import Source, once_per_file, take_sample
from models.importing.writing import cues, gutenberg, layout, plain_text
from models.importing.writing.cues import Cue, Script
from models.importing.writing.gutenberg import opening_lines
from models.importing.writing.sentences import guess_language, split_sentences
from models.message import Message, Origin
from models.patterns import lazy_re
from models.text.cleaning import printable

# A longer speech gives its sentences. More keeps more speeches whole, and makes the voice long-winded.
_WHOLE_SPEECH_CHARS = 300
# Searched for a first act. More finds the play after a longer preface, and slows the start of other text.
_PREFACE_LINES = 6_000
_PREFACE_CHARS = 400_000

_BRACKETED = lazy_re(r"\[[^\[\]]*+(?:\]\.?|$)|（[^（）]*+）|【[^【】]*+】")  # Old editions leave it open.
_PARENTHESIS = lazy_re(r"\([^()]*+\)\.?")
# In the midst of a sentence on stage, a parenthesis is spoken unless it is in italics.
_PARENTHESIS_APART = lazy_re(r"(?:^|(?<=[.!?…\n])|(?<=[.!?…] ))\([^()]*+\)\.?|\(_[^()]*+\)|\([^()]*+\)$")
_ENTRANCE = lazy_re(r"_?(?:Enter|Re-enter|Exit|Exeunt|Manet|Manent|Flourish|Alarums?)\b(?![,!?])")
_TRAILING_EXIT = lazy_re(r"(?<=\s\s)(?:Exit|Exeunt)\b.{0,60}$")
_SPACE_BEFORE_STOP = lazy_re(r" (?=[,.](?: |$))(?<![.,] )")
_TIME_OR_PAGE = lazy_re(r"\d\d?(:\d\d){1,2}( ?[AP]M)?|\d{1,3}")
_PHONE_AS_NAME = lazy_re(r"\W{0,3}\d[\d ()-]{7,20}\W?:\s")  # No cue has such a name: its line is left out.
_OPEN_ASIDE = lazy_re(r"[^(\[]{1,60}[(\[][^)\]]*+$")
_MAX_CUE_LINES = 6
_SPACES = lazy_re(" +")
_FOUNTAIN_COMMENT = lazy_re(r"/\*|\*/|\[\[|\]\]")
_FOUNTAIN_EMPHASIS = lazy_re(r"\\([*_])|\*+|^~")


@dataclass(slots=True)
class _Turn:
    """What one speaker has said since their cue. Between turns, the speaker is ""."""

    speaker: str
    lines: list[str] = field(default_factory=list)
    size: int = 0
    indent: int = 0  # Of the last line that was spoken.
    in_direction: bool = False  # Within a paragraph that is a stage direction without brackets.

    def add(self, line: str, script: Script) -> None:
        """Adds a line, unless it is a direction or a blank one that parts nothing."""
        text = line.strip()
        is_spare_blank = not text and not (self.lines and self.lines[-1])
        comes_before_speech = script.has_gap_after_cue and not self.lines and _PARENTHESIS.fullmatch(text)
        if self.in_direction or is_spare_blank or comes_before_speech or _TIME_OR_PAGE.fullmatch(text):
            return
        self.lines.append(text)
        self.size += len(text) + 1
        if text and not (text.startswith("(") or text.endswith(")")):
            self.indent = _indent(line)

    def is_ended_by(self, line: str) -> bool:
        """Whether a screenplay's line is blank, or is further left. Two spaces are Fountain's pause."""
        if not self.lines or line.rstrip("\n") == "  ":
            return False
        return not line.strip() or _indent(line) < self.indent - 2

    def is_followed_by_action(self, line: str, width: int) -> bool:
        """Whether a line is too wide for speech, or starts afresh though the last one had room for more."""
        text, last = line.strip(), next(filter(None, reversed(self.lines)), "")
        if not (text and last) or text[0] == "(" or last[-1] == ")" or layout.runs_on(last, text):
            return False
        had_room = len(last) + 1 + len(text.split()[0]) <= width
        return len(text) > 1.15 * width or (had_room and (layout.ends_sentence(last) or last[-1] in "-—"))


def recognises(source: Source) -> bool:
    """Whether a text is mostly speeches under the names of a few speakers."""
    return _find_script(source) is not None


def read(source: Source) -> Iterator[Message]:
    """Yields the speeches of a text file."""
    script = _find_script(source)
    assert script
    source.format = script.name
    lines = _lines(source)
    if script.is_screenplay:
        lines = _from_first_text(_without_comments(lines))
    messages = speeches(source, lines, script)
    first = next(messages, None)
    if not first:
        raise BadInput(f"is {script.name} in which nobody speaks; write each name in capitals, or after @")
    yield from chain([first], messages)


def speeches(source: Source, lines: Iterable[str], script: Script) -> Iterator[Message]:
    """Yields what is said in these lines, without directions. A long speech gives its sentences."""
    language = guess_language(script.sample)
    for speaker, speech_lines in _turns(
        _with_whole_cues(islice(lines, script.first_line, None), script), script
    ):
        source.take_break()
        if not speech_lines:
            continue
        text = _spoken(speech_lines, script)
        pieces = split_sentences(text, language) if len(text) > _WHOLE_SPEECH_CHARS else [text]
        yield from (
            Message(piece, author=speaker, origin=Origin.FILE, known_by_words=True)
            for piece in pieces
            if piece
        )


@once_per_file
def _find_script(source: Source) -> Script | None:
    sample = list(_from_first_text(map(_plain, opening_lines(source))))
    script = cues.find_script(sample, is_fountain=source.has_suffix(".fountain", ".spmd"))
    return script or cues.find_script_after_preface(
        take_sample(_lines(source), _PREFACE_LINES, _PREFACE_CHARS)
    )


def _lines(source: Source) -> Iterator[str]:
    return _from_first_text(map(_plain, layout.cut_long_lines(gutenberg.text_lines(source))))


def _plain(line: str) -> str:
    """Returns a line with plain spaces, and without colour codes, whose "[" would open a direction."""
    return printable(line).replace("\xa0", " ").replace("\u202f", " ")


def _from_first_text(lines: Iterable[str]) -> Iterator[str]:
    """Skips blank lines at the start, so that lines are numbered as in `Source.head`."""
    lines = iter(lines)
    return chain(islice(filter(str.strip, lines), 1), lines)


def _with_whole_cues(lines: Iterable[str], script: Script) -> Iterator[str]:
    """Joins the lines of a cue whose direction is wrapped before the colon or full stop."""
    held: list[str] = []
    for line in lines:
        if held or (_OPEN_ASIDE.match(line) and not cues.cue_in(line.strip(), script.style)):
            held.append(line)
            joined = " ".join([held[0].rstrip(), *map(str.strip, held[1:])])
            if cues.cue_in(joined.strip(), script.style):
                yield joined
                held = []
            elif not (line.strip() and _OPEN_ASIDE.match(joined)) or len(held) == _MAX_CUE_LINES:
                yield from held
                held = []
        else:
            yield line
    yield from held


def _turns(lines: Iterable[str], script: Script) -> Iterator[tuple[str, list[str]]]:
    """Yields each speaker with the lines of their speech, in which a blank one ends a paragraph."""
    turn, previous = _Turn(""), ""
    for line, following in pairwise(chain(lines, [""])):
        awaits_speech = bool(turn.speaker and not turn.lines)
        if cue := _cue(line, previous, following, script, awaits_speech=awaits_speech):
            yield turn.speaker, turn.lines
            turn = _Turn(cue.name)
            turn.add(cue.speech, script)
        elif (
            cues.SCENE.match(line.strip())
            or _PHONE_AS_NAME.match(line)
            or (script.is_screenplay and turn.is_ended_by(line))
            or (script.speech_width and turn.is_followed_by_action(line, script.speech_width))
        ):
            yield turn.speaker, turn.lines
            turn = _Turn("")
        elif turn.speaker:
            if turn.size > layout.MAX_PARAGRAPH_CHARS:
                yield turn.speaker, turn.lines
                turn = _Turn(turn.speaker)
            if not line.strip():
                turn.in_direction = False
            elif turn.lines and not script.is_screenplay and _is_direction(line, previous, script):
                turn.in_direction = True
            turn.add(line, script)
        previous = line
    yield turn.speaker, turn.lines


def _cue(raw: str, previous: str, following: str, script: Script, *, awaits_speech: bool) -> Cue | None:
    """Returns the cue on a line, unless its place shows it to be speech, a heading or action."""
    cue = cues.cue_in(raw.strip(), script.style)
    if cue is None and script.labels != frozenset():
        cue = cues.cue_in(raw.strip(), cues.ANY_LABEL)
        cue = cue if cue and (script.labels is None or cue.name in script.labels) else None
    if cue is None:
        opens_speech = following.strip() and not (previous.strip() or awaits_speech or script.is_screenplay)
        return cues.cue_in(raw.strip(), cues.MINOR_NAME) if opens_speech else None
    if not (cue.speech or following.strip() or script.has_gap_after_cue or script.style.is_distinct):
        return None
    if script.is_screenplay:
        is_other_text = (
            (previous.strip() and script.is_spaced)
            or cue.speech
            or (awaits_speech and cue.name not in script.cast)
        )
        return None if is_other_text else cue
    if awaits_speech and previous.strip() and not cue.speech:  # A speech of one word, such as a name.
        return None
    is_in_place = cues.is_set_off(raw, previous) or not script.is_spaced
    return cue if is_in_place or (script.style.is_distinct and cue.name in script.cast) else None


def _is_direction(raw: str, previous: str, script: Script) -> bool:
    """Whether a line opens a stage direction that has no brackets."""
    line = raw.strip()
    if not cues.is_set_off(raw, previous):
        return False
    if _ENTRANCE.match(line):
        return True
    if previous.strip():
        return False
    words = line.split(maxsplit=2)
    tells_of_character = words[0].upper() in script.cast or words[0] in script.cast
    return line[0] == "_" or line.isupper() or (tells_of_character and "".join(words[1:2]).islower())


def _spoken(lines: list[str], script: Script) -> str:
    """Returns a speech as one line, without the directions within it."""
    parenthesis = _PARENTHESIS if script.is_screenplay else _PARENTHESIS_APART
    text = "\n".join(_TRAILING_EXIT.sub("", line) if "Ex" in line else line for line in lines)
    if script.is_screenplay:
        text = "\n".join(_FOUNTAIN_EMPHASIS.sub(r"\1", line) for line in text.split("\n"))
    if any(mark in text for mark in "[(（【"):
        paragraphs = (parenthesis.sub(" ", _BRACKETED.sub(" ", part).strip()) for part in text.split("\n\n"))
        text = _SPACE_BEFORE_STOP.sub("", _SPACES.sub(" ", " ".join(paragraphs)))
    return " ".join(plain_text.without_italics(layout.join_lines([text])).split())


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    """Leaves out Fountain's /* comments */ and [[notes]]. A note also ends at a blank line."""
    closer = ""
    for line in lines:
        kept, start = "", 0
        for mark in _FOUNTAIN_COMMENT.finditer(line):
            if not closer and mark[0] in ("/*", "[["):
                kept += line[start : mark.start()]
                closer = "*/" if mark[0] == "/*" else "]]"
            elif mark[0] == closer:
                closer, start = "", mark.end()
        if closer == "]]" and line == "\n":
            closer = ""
        kept += "" if closer else line[start:]
        if kept.strip() or kept == line:
            yield kept


def _indent(line: str) -> int:
    line = line.expandtabs()
    return len(line) - len(line.lstrip())
