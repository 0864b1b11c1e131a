"""Tells a play or a script from other text by its cues: the labels, such as `ANN:`, that name a speaker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import regex

from models.importing.writing import layout, verse
from models.patterns import lazy_regex

_TITLE = r"(?:(?:Mrs?|Ms|Dr|St|Mme|Mlle|M|MRS?|MS|DR|ST|MME|MLLE)\. )"
_UPPER_WORD = r"\p{Lu}[\p{Lu}\p{M}'’-]{0,25}+"
_WORD = r"\p{Lu}[\p{L}\p{M}'’-]{0,25}+"
_UPPER = rf"(?:\d )?{_TITLE}?(?:Ma?c)?{_UPPER_WORD}(?: (?:{_TITLE}?{_UPPER_WORD}|&|and|#?\d{{1,2}})){{0,4}}"
_CAPITALISED = rf"(?:\d )?{_TITLE}?{_WORD}(?: (?:{_WORD}|&|and|of|de|\d{{1,2}})){{0,3}}"
_PARTICLE = r"&|and|of|the|in|at|on|to|with|from|d[aeiou]|de[lnrs]|l[ae]|v[ao]n|und|et|y|\#?\d{1,2}"
_LONG_NAME = rf"(?:\d )?{_TITLE}?{_WORD}(?:(?: (?:{_PARTICLE})){{0,3}} {_WORD}){{0,5}}(?: \#?\d{{1,2}})?"
_ANY_LABEL = (
    rf"(?:{_TITLE}(?:and |& )?){{0,2}}\p{{Lu}}[\w'’-]{{0,25}}+(?:,? (?:{_TITLE}|)[\w'’&#/-]{{1,25}}+){{0,7}}"
)
_ANY_CASE = r"[\p{L}][\w'’.-]{0,25}+(?: [\w'’.-]{1,25}+){0,2}"
_ASIDE = r"(?:,? ?[(\[（][^()\[\]（）]{0,400}+[)\]）]){0,2}"
_COLON = r"(?: ?:_?(?=\s|$)| ?：)"


def _cue(name: str, ending: str) -> regex.Pattern[str]:
    return lazy_regex(rf"_?(?P<name>{name})_?{_ASIDE}{ending}")


@dataclass(frozen=True, slots=True)
class Style:
    """One way to write a cue, and how much evidence it needs."""

    pattern: regex.Pattern[str]  # Matches the start of a line, up to the speech.
    # Of the paragraphs, how many must open with a cue. The more a cue is like ordinary text, the more.
    least_share: float
    fewest_cues: int = 2
    is_distinct: bool = False  # A line of speech hardly ever looks like such a cue.


# A short speech may follow after two spaces.
NAME_ALONE = Style(
    lazy_regex(rf"(?:@(?P<name>[^(^]{{1,50}}+)|(?P<name>{_UPPER})){_ASIDE}(?:\s*+\^?$|  (?=\S))"), 0.25
)
# Editions that have the main names in capitals often have "First Witch" and "Nurse" without.
MINOR_NAME = Style(_cue(_CAPITALISED, ":?$"), 0.5, fewest_cues=10)
# Any few words before a colon. They are a name only in a text that has other cues with colons.
ANY_LABEL = Style(_cue(_ANY_LABEL, _COLON), 1)
_STYLES = [
    Style(_cue(_UPPER, rf"(?:{_COLON}|\t)"), 0.4, is_distinct=True),
    Style(_cue(_UPPER, r"(?:, [^.]{1,60}+)?\._?(?: ?(?:--|[—–])|(?=\s|$))"), 0.4, is_distinct=True),
    NAME_ALONE,
    Style(_cue(f"{_CAPITALISED}|{_LONG_NAME}", _COLON), 0.6),
    Style(_cue(_CAPITALISED, r"\._?$"), 0.5),
    Style(_cue(_CAPITALISED, r"\._?(?=\s)"), 0.55),
    MINOR_NAME,
    Style(_cue(_ANY_CASE, rf"(?:{_COLON}|(?=「.*」$))"), 0.95, fewest_cues=10),
]

SCENE = lazy_regex(
    r"(?:\d+\w?\s+)?(?:INT|EXT|EST|I/E|INT\.?/EXT)[. ]"
    r"|(?:ACT|Act|SCENE|Scene|ACTE|SCÈNE|ACTO|ESCENA|ATTO|SCENA|AKT|SZENE|ДЕЙСТВИЕ|ЯВЛЕНИЕ|Actus|Sco?ena)"
    r"(?: (?:[IVX]+|\d+|\p{Lu}\p{L}+))?(?:[.:]|$| [-–—])"
    r"|(?:THE )?(?:FIRST|SECOND|THIRD|FOURTH|FIFTH) ACT|THE END\W?$|CURTAIN\W?$|FINIS\W?$"
    r"|第\w{1,3}[幕场場](?:\s|$)"
)
_FIRST_ACT = lazy_regex(r"(?i)\W*+(?:(?:acte?|acto|atto|akt) (?:i|1|one)|(?:the )?first act)\W*$")
_SLUGLINE = lazy_regex(r"(?:\d+\w?\s+)?(?:INT|EXT|I/E)[./ ]")
_CAST_LIST = lazy_regex(
    r"(?i)(the )?(dramatis person|persons (represented|of the)|characters( in the play)?\W*$"
    r"|cast( of characters)?\W*$|personnages\W*$|personen\W*$|personajes\W*$|contents\W*$)"
)
# What else stands before a colon or a full stop: the fields of records, the levels of logs, and numbering.
_NOT_A_NAME = lazy_regex(
    r"(?i:name|id|date|time|title|author|from|to|cc|subject|type|url|https?|text|content|message|description"
    r"|version|status|key|value|path|file|note|todo|tip|example|error|warn(ing)?|info|debug|trace|edit"
    r"|p?ps|btw|fyi|nb|imh?o|lol|omg|.* by"
    r"|(chapter|part|book|volume|section|step|figure|fig|table|exit|exeunt|enter)( .*)?|page \d+|finis"
    r"|alarums?|flourish|song|mrs?|ms|dr|st|mme|mlle|yes|no|ok"
    r"|setting|place|(.* )?(cut|dissolve|fade|back) (to|in|out)( .*)?|continued)|[IVX]+|[LC]+[IVX]*"
)

_MAX_CUE_CHARS = 1_000  # Above the longest name with its asides.
_FEW_CUES = 10  # Chat has so few by chance, so with fewer they must open most lines.
_FEWEST_LINES_AFTER_PREFACE = 500  # With fewer, a book that quotes a scene would be read as that scene.
_MANY_CUES = 30  # So many hardly come by chance, so they need not alternate as strictly.
_LINES_PER_CUE = 15  # At most, on average. More takes in plays of long speeches, and more of other text.
_MAX_SPEECH_WIDTH = 50  # In a screenplay. Books are wrapped wider.
_WIDER = 1.25  # Times the width of speech, which a line of speech never reaches.
_FEWEST_WORDY = 0.5  # Of the speeches, those that are several words or end as a sentence does.
_WORDY = lazy_regex(r"\p{L}[,;]? \p{L}|[.!?…。！？]\W{0,3}$|\p{Lo}{2}")


@dataclass(frozen=True, slots=True)
class Cue:
    """A line that names a speaker."""

    name: str
    speech: str  # The rest of the line.


@dataclass(frozen=True, slots=True)
class Script:
    """How one play or script is written."""

    style: Style
    cast: frozenset[str]  # Those who speak more than once in the sample.
    first_line: int  # The title and the list of characters come before it.
    is_screenplay: bool  # Text without a cue is action, not more of the last speech.
    is_spaced: bool  # Its cues open paragraphs, or are indented.
    has_gap_after_cue: bool
    sample: str
    labels: frozenset[str] | None  # Names of no usual shape that recur. None if any label is a name.
    speech_width: int | None  # Where speech is wrapped, if only that tells it from the wider action.

    @property
    def name(self) -> str:
        """What it is called in a report."""
        return "a screenplay" if self.is_screenplay else "a play or script"


def cue_in(line: str, style: Style) -> Cue | None:
    """Returns the cue that a stripped line opens with, if any."""
    found = style.pattern.match(line[:_MAX_CUE_CHARS])
    if not found or SCENE.match(line):
        return None
    name = found["name"].strip()
    if _NOT_A_NAME.fullmatch(name):
        return None
    speech = line[found.end() :].strip()
    is_quoted = speech.startswith("「") and speech.find("」") == len(speech) - 1
    return Cue(name, speech[1:-1] if is_quoted else speech)


def is_set_off(line: str, previous: str) -> bool:
    """Whether a line opens a paragraph or is indented."""
    return not previous.strip() or line[:1].isspace()


def find_script(sample: Sequence[str], *, is_fountain: bool = False) -> Script | None:
    """Finds how the text that starts with these lines marks its speakers. None if it is no play or script."""
    first_line = 0 if is_fountain else _end_of_cast_list(sample)
    lines = sample[first_line:]
    stripped = [line.strip() for line in lines]
    has_sluglines = is_fountain or any(map(_SLUGLINE.match, stripped))
    best: Script | None = None
    most_cues = -1
    for style in [NAME_ALONE] if is_fountain else _STYLES:
        found = ((number, cue_in(line, style)) for number, line in enumerate(stripped) if line)
        cues = {number: cue for number, cue in found if cue}
        set_off = {
            number for number in cues if is_set_off(lines[number], lines[number - 1] if number else "")
        }
        is_spaced = len(set_off) > 0.7 * len(cues)
        counted = {number: cues[number] for number in sorted(set_off)} if is_spaced else cues
        is_screenplay = has_sluglines and style is NAME_ALONE
        if is_screenplay:  # Half of it may be action.
            fits = is_fountain or 2 * _LINES_PER_CUE * len(counted) >= sum(map(bool, stripped))
        else:
            fits = _is_dialogue(stripped, counted, style, is_spaced)
        if fits and len(counted) > most_cues:
            most_cues = len(counted)
            turns = Counter(cue.name for cue in counted.values())
            gaps = sum(not cue.speech and stripped[n + 1 : n + 2] == [""] for n, cue in counted.items())
            best = Script(
                style,
                cast=frozenset(name for name, count in turns.items() if count > 1),
                first_line=first_line,
                is_screenplay=is_screenplay,
                is_spaced=is_spaced or is_fountain,
                has_gap_after_cue=gaps > 0.7 * len(counted) and not is_fountain,
                sample=" ".join(stripped),
                labels=_other_names(stripped, counted),
                speech_width=_speech_width(lines, counted) if style is NAME_ALONE else None,
            )
    return best


def _other_names(lines: list[str], cues: dict[int, Cue]) -> frozenset[str] | None:
    """Returns the labels that recur, such as "Old man at the gate:". None if nearly every line has one."""
    labels = {number: cue.name for number, line in enumerate(lines) if (cue := cue_in(line, ANY_LABEL))}
    if len(cues.keys() & labels) <= len(cues) / 2:
        return frozenset()
    if len(labels) >= 0.9 * sum(map(bool, lines)):
        return None
    return frozenset(name for name, count in Counter(labels.values()).items() if count > 1)


def _speech_width(lines: Sequence[str], cues: dict[int, Cue]) -> int | None:
    """Returns the width at which unindented speeches are wrapped, if other lines are much wider."""
    texts = [line.strip() for line in lines]
    first_lines = [
        number + 1 for number in cues if number + 2 < len(lines) and not lines[number + 1][:1].isspace()
    ]
    wrapped = sorted(len(texts[n]) for n in first_lines if layout.runs_on(texts[n], texts[n + 1]))
    if not wrapped:
        return None
    width = max(size for size in wrapped if size <= _WIDER * wrapped[len(wrapped) // 2])
    too_wide = {n for n, text in enumerate(texts) if len(text) > _WIDER * width}
    is_speech_narrow = len(too_wide.intersection(first_lines)) <= len(first_lines) / 20
    return width if too_wide and is_speech_narrow and width <= _MAX_SPEECH_WIDTH else None


def find_script_after_preface(lines: Sequence[str]) -> Script | None:
    """Does what `find_script` does from the heading of the first act, however much comes before it."""
    headings = (n for n, line in enumerate(lines[:-_FEWEST_LINES_AFTER_PREFACE]) if _FIRST_ACT.match(line))
    for first in islice(headings, 2):  # One may be in the table of contents.
        if script := find_script(lines[first : first + layout.SAMPLE_LINES]):
            return replace(script, first_line=first + script.first_line)
    return None


def _end_of_cast_list(sample: Sequence[str]) -> int:
    """Returns the number of the first scene's line if a list of characters comes before it, or else 0."""
    first = 0
    in_list = False
    for number, line in enumerate(map(str.strip, sample[: len(sample) * 2 // 3])):
        if _CAST_LIST.match(line):
            in_list = True
        elif in_list and SCENE.match(line):
            first, in_list = number, False
    return first


def _is_dialogue(lines: list[str], cues: dict[int, Cue], style: Style, is_spaced: bool) -> bool:
    """Whether these cues, by line number, make the stripped lines a dialogue and not a list or a chat."""
    text_lines = sum(map(bool, lines))
    lines_per_cue = _LINES_PER_CUE if is_spaced or len(cues) > _MANY_CUES else _LINES_PER_CUE / 5
    if len(cues) < max(style.fewest_cues, text_lines / lines_per_cue):
        return False
    is_short_exchange = style.is_distinct and len(cues) == text_lines <= 4
    names = {cue.name for cue in cues.values()}
    is_weak = len(cues) < _FEW_CUES and not (style.is_distinct or style is NAME_ALONE)
    least_share = max(style.least_share, 0.75) if is_weak else style.least_share
    return (
        len(names) > 1
        and not all(lines[number][0] == "@" for number in cues)  # Mentions.
        and (len(names) <= 0.7 * len(cues) or is_short_exchange)
        and (style.is_distinct or _take_turns(list(cues.values())))
        and sum(verse.is_label(cue.name) for cue in cues.values()) <= 0.6 * len(cues)
        and _are_followed_by_speech(lines, cues, style)
        and _share_of_openings(lines, cues, is_spaced or style.is_distinct or style is NAME_ALONE)
        >= least_share
    )


def _are_followed_by_speech(lines: list[str], cues: dict[int, Cue], style: Style) -> bool:
    """Whether what follows the cues reads as speech, and not as the values of fields or as more chat."""
    speeches = [(cue.speech or " ".join(lines[n + 1 : n + 3]))[:200].strip() for n, cue in cues.items()]
    if style is NAME_ALONE and sum(speech[:1].islower() for speech in speeches) > 0.2 * len(cues):
        return False
    return sum(bool(_WORDY.search(speech)) for speech in speeches) >= _FEWEST_WORDY * len(cues)


def _share_of_openings(lines: list[str], cues: dict[int, Cue], by_paragraph: bool) -> float:
    """The share of the paragraphs, or else of the lines, that open with a cue. Directions do not count."""
    openings = {n for n, line in enumerate(lines) if line and not (by_paragraph and n and lines[n - 1])}
    openings -= {n + (2 if by_paragraph else 1) for n, cue in cues.items() if not cue.speech}  # Its speech.
    others = sum(not (lines[n][0] in "[(" or SCENE.match(lines[n])) for n in openings - cues.keys())
    return len(cues) / (len(cues) + others)


def _take_turns(cues: list[Cue]) -> bool:
    """Whether speakers answer each other. In chat, "ann:" addresses Ann, and often many times in a row."""
    changes = sum(cue.name != following.name for cue, following in pairwise(cues))
    return changes >= (0.5 if len(cues) > _MANY_CUES else 0.7) * (len(cues) - 1)
