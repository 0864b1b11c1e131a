"""Refuses files that hold no speech, saying what they are and what to bring instead.

Binary files are told by their first bytes. Text is refused if it is mostly times, ids, tags, code or data.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NoReturn

from models.errors import BadInput
from models.importing.files.bundle import Bundle
from models.importing.files.source import NotSpeech, Source, quoted, take_sample
from models.patterns import lazy_re, lazy_regex

LOG_LEVELS = frozenset(
    ["TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL", "SEVERE"]
)

# A file is judged by its start. More is surer, and slower.
_SAMPLE_LINES = 1_000
_SAMPLE_CHARS = 60_000
_JUDGED_CHARS = 300  # Of each line.
# People paste code and errors into chat, so a text must have both much structure and little speech.
_FEWEST_LINES = 3
_STRUCTURE_SHARE = 0.4
_SPEECH_SHARE = 0.12
_TIMES_SHARE = 0.3  # Lower, since a log may give each message a header and several lines.
# For a file named .log. Lower numbers refuse chat about programs.
_FEWEST_LOG_LINES = 10
_LOG_SHARE = 0.7

_CODE_SUFFIXES = """
    .bash .bat .c .cc .cfg .cjs .cmake .conf .cpp .cs .css .desktop .diff .go .h .hpp .ini .java .js .jsx
    .kt .lock .lua .map .mjs .patch .pc .pem .php .pl .pm .po .properties .ps1 .py .pyi .rb .rs .scss .service
    .sh .sql .swift .tcl .toml .ts .tsx .vim .vue .xml .yaml .yml
"""
_SCRIPT = lazy_re(r"#! ?/|<\?php")
_SVG = lazy_re(r"(?:<[?!][^<]*+)*+<svg\b")
_XML = lazy_re(r"<\?xml\b|<[A-Za-z][^<>]*+>\s*+<(?s:.*)(?:</|/>)")

_START_BYTES = 4_096
_CONTROL_BYTES = re.compile(rb"[\0-\x08\x0e-\x1a]")
# Files that may well hold speech, by their first bytes.
_UNREADABLE = {
    rb"%PDF-": "is a PDF; save its text as a .txt file",
    rb"\{\\rtf|\xd0\xcf\x11\xe0": "is an office document; save its text as a .txt file",
    rb"\x1f\x8b|PK\x03\x04": "is an archive inside an archive; unpack it first",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "is an archive; unpack it first",
    rb".{257}ustar(\0|  \0)": "is an archive; unpack it first",
}
_NOT_SPEECH = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|BM....\0\0|....ftyp(hei|avif)": "is an image",
    rb"OggS\0|ID3[\2-\4]|fLaC\0|RIFF....(WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3": "is sound or video",
    rb"\x7fELF|SQLite format 3\0|\0asm|wOF[F2]\0": "is not text",
}
# Zip files, by a file that they hold.
_OTHER_ZIPS = {
    "xl/workbook.xml": "is a spreadsheet; save it as CSV",
    "ppt/presentation.xml": "is a presentation; save its text as a .txt file",
    "content.xml": "is an OpenDocument file; save it as DOCX, CSV or a .txt file",
}


class _LineKind(Enum):
    """What a line is made of. Each value completes "looks like ..."."""

    TIMES = "a log in an unknown format"
    TAGS = "markup"
    CODE = "code or settings"
    DATA = "data"


_CLOCK = r"(?<![\d:])(?:[01]?\d|2[0-4]):[0-5]\d(?!\d)"
_HALF_OF_DAY = r"(?:\s?[AaPp]\.?[Mm]\.?)"
_DATE = r"\d{4}[-/.년年]\s?\d\d?[-/.월月]\s?\d\d?|\d\d?[-/.]\w{1,3}[-/.]\d{2,4}"
# A bare 3:16 may number a verse or be said in a sentence, so it counts only where a log's header has it.
_TIMES = lazy_re(
    rf"""^.{{0,60}}? (?: (?:{_DATE}) \D{{1,8}} \d\d?[:.]\d\d | {_CLOCK}:\d\d
                      | [\[(]{_CLOCK}[^\])]{{0,12}}[\])] )
       | ^\W{{0,2}} (?: \d\d:[0-5]\d\s | \d{{10,}}\b | \ *\d+\.\d{{6}}\] )
       | ^.{{1,40}} (?: \s[—–-]\s.{{0,20}} | ,\s | \s\s ) {_CLOCK} {_HALF_OF_DAY}? $
       | ^(?:\[[^\]]{{1,40}}\]\s?)? \[ [^\]]{{1,24}}? {_CLOCK} [^\]]{{0,12}} \]
       | ^(?: [^\W\d]{{3}}\ \d\d? | \d\d?\ [^\W\d]{{3}} ) ,?\ (?:\d{{4}},?\ )? {_CLOCK}
       | ^{_CLOCK} (?: {_HALF_OF_DAY}? (?: $ | \t | \s[-–|]\s | \s\S+(?:\s\S+)?:\s ) | {_HALF_OF_DAY}\s )
       | ^(?:\S+\s){{1,3}} {_CLOCK} {_HALF_OF_DAY}? :\s
       | ^\+\d[\d\s()-]{{7,20}}:\s""",
    re.VERBOSE,
)
_TAGS = lazy_re(
    r"""^<(?!a:\w+:\d)[/?!]?[A-Za-z][\w:.-]*+(?:\s*/?>\s*(?:$|<)|\s+[\w:-]+=)|(?:</[\w:.-]+>|["']\s?/?>)$"""
)
_NAME = r"[A-Za-z_$][\w$.\[\]/-]*+"
_CODE = lazy_re(
    rf"""^(?: [\])}}]+[,;]?$ | \[\[?[a-z][\w.:-]*\]\]?$
            | \#\s*(?:include|define|if|ifn?def|endif|else|pragma)\b
            | (?:from\ [\w.]+\ )?import\ [\w.]+(?:,|\ as\ |$) | (?:def|fn|func|function)\ \w+\(
            | class\ \w+[(:]
            | (?:(?:const|let|var|export|local|set)\ )? {_NAME} \s*[-+:|?]?=(?![=)(DP])
            | (?:-\ )? (?:"[^"]+"|'[^']+')\s?:\s*[\["'{{\dtfn]
            | (?:-\ )? [a-z_][\w.-]*+: (?:$|\s+
                  (?:[\["'{{|>&*\d]\S*|true|false|null|\S+[_/.]\w\S*)$)
            | (?:(?:return|await|raise|assert)\ )? {_NAME}\(.*[(),;]$
            | (?:CREATE|ALTER|DROP|INSERT|SELECT|GRANT|REVOKE|RETURNS|LANGUAGE|AS)\ .*[;(_'*]
            | (?:fi|done|esac|else:?|try:|end|endif)$
            | (?:if|elif|for|while|with|except)\ .*\w[(\[=].*(?::|then|do)$ )
       | [\])"'\d];$ | [=(_].*;$ | [\w)]\ ?\{{$ | \w[:=]\w[^\s;]*;\w+[:=]""",
    re.VERBOSE,
)
_FIELD = lazy_re(r"(?:- )?[\w.-]+:(?:$|\s)|- \S+$")
_COMMENT = lazy_re(r"#|//|\*|;|--|%")
# Fenced code is never learned, and the others are comments.
_BLOCK_ENDS = {"```": "```", '"""': '"""', "/*": "*/", "<!--": "-->", "=head1": "=cut"}
_BLOCK = lazy_re("|".join(map(re.escape, _BLOCK_ENDS)))
_SYMBOL = lazy_re(r"[=_{}$\\\t]|\w\(|\w/\w+/|^[\w-]+:(?: \S+)?$|^[-\[/]|\S   |^[A-Z]{2,} [A-Z]{2,}|^\S+[,;]$")
_NOT_A_WORD = lazy_re(r"\d|\w[_=/\\]\w|---")
_LINK_OR_MENTION = lazy_re(r"https?://\S+|<a?[@#:][^\s>]+>|@\S+")
_WORD = lazy_regex(
    r"(?<![\w/\\=]|\w[.:])(?:[\p{L}\p{M}'’-]++(?![\w/\\=]|[.:]\w))"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
)
_LETTER_OR_DIGIT = lazy_regex(r"[\p{L}\p{M}\p{N}]")
_LEVEL = lazy_re(
    rf"\b(?:{'|'.join(sorted(LOG_LEVELS))})\b|[\[<](?i:{'|'.join(sorted(LOG_LEVELS))})[\]>]|\w\[\d+\]:"
)


def is_program_log(lines: Sequence[str]) -> bool:
    """Whether many of these lines open with a level, such as INFO, or with a process's number."""
    return sum(bool(_LEVEL.search(line, 0, 70)) for line in lines) > len(lines) / 3


def refuse_declared_code(source: Source) -> None:
    """Raises NotSpeech if a file's name or first line says that it is a drawing, code or settings.

    Their comments and keys can pass for a document's headings or a play's characters.
    """
    if _SVG.match(source.head):
        raise NotSpeech("is an image")
    if _SCRIPT.match(source.head) or source.has_suffix(*_CODE_SUFFIXES.split()):
        sample = _sample(source)
        evidence = next((line for line in sample if _kind_of(line[1])), sample[0])
        kind = _LineKind.TAGS if source.head.startswith("<") else _LineKind.CODE
        raise NotSpeech(_refusal(source, kind.value, *evidence))


def refuse_structure(source: Source) -> None:
    """Raises BadInput if a text is mostly structure, or NotSpeech if it cannot be a chat either."""
    sample = _sample(source)
    if _XML.match(source.head) and (source.head.startswith("<?") or source.head.rstrip().endswith(">")):
        raise NotSpeech(_refusal(source, _LineKind.TAGS.value, *sample[0]))
    judged = list(_classified_lines(sample))
    counts = Counter(kind for _, _, kind in judged if kind)
    if not counts:
        return

    kind = counts.most_common(1)[0][0]
    evidence = [(number, line) for number, line, its_kind in judged if its_kind is kind]
    if kind is _LineKind.TIMES and counts[kind] >= max(2, _TIMES_SHARE * len(judged)):
        if is_program_log([line for _, line in evidence]):
            raise NotSpeech(_refusal(source, "a program's log", *evidence[0]))
        raise BadInput(_refusal(source, kind.value, *evidence[0]))
    is_all = counts.total() == len(judged) and len(source.head) > _JUDGED_CHARS  # Such as minified code.
    is_enough = is_all or counts.total() >= _FEWEST_LINES
    speech = sum(not its_kind and _is_speech(line) for _, line, its_kind in judged)
    if (
        is_enough
        and counts.total() > _STRUCTURE_SHARE * len(judged)
        and speech <= _SPEECH_SHARE * len(judged)
    ):
        raise NotSpeech(_refusal(source, kind.value, *evidence[0]))


def refuse_declared_log(source: Source) -> None:
    """Raises NotSpeech if a file is named as a log, and most of its lines hold numbers, paths or the like."""
    if source.has_suffix(".log"):
        sample = _sample(source)
        evidence = [line for line in sample if _NOT_A_WORD.search(_LINK_OR_MENTION.sub("", line[1]))]
        if len(evidence) >= max(_FEWEST_LOG_LINES, _LOG_SHARE * len(sample)):
            raise NotSpeech(_refusal(source, "a program's log", *evidence[0]))


def _sample(source: Source) -> list[tuple[int, str]]:
    """Returns the start of each of the first lines that are not blank, with its number."""
    lines = (pair for pair in source.numbered_lines() if pair[1].strip())
    sample = take_sample(lines, _SAMPLE_LINES, _SAMPLE_CHARS, lambda pair: len(pair[1]))
    return [(number, line.rstrip()[:_JUDGED_CHARS]) for number, line in sample]


def _classified_lines(sample: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str, _LineKind | None]]:
    """Yields the lines other than comments, each with its number and its kind, which is None for words."""
    closer = None
    for number, line in sample:
        bare = line.strip()
        if closer:
            closer = None if closer in bare else closer
        elif opener := _BLOCK.match(bare):
            closer = _BLOCK_ENDS[opener[0]]
            closer = None if closer in bare[opener.end() :] else closer
        else:
            kind = _kind_of(line)
            if kind or (_LETTER_OR_DIGIT.search(bare) and not _COMMENT.match(bare)):
                yield number, line, kind


def _is_speech(line: str) -> bool:
    """Whether a line is unindented words with no symbols, which code has only in its comments."""
    return not (line[0].isspace() or _SYMBOL.search(_LINK_OR_MENTION.sub("", line)))


def _kind_of(line: str) -> _LineKind | None:
    """Returns what kind of structure a line is, or None if it is words."""
    bare = line.strip()
    if bare.startswith(("![", "[![")):  # A screenshot's name holds a time.
        return None
    if _TIMES.search(bare):
        return _LineKind.TIMES
    if _TAGS.search(bare):
        return _LineKind.TAGS
    if _CODE.search(bare) or (line.startswith("  ") and bare[:1].islower() and _FIELD.match(bare)):
        return _LineKind.CODE
    # Links and mentions are left out of any message, so they tell nothing.
    bare = _LINK_OR_MENTION.sub("", bare)
    size = len(_LETTER_OR_DIGIT.findall(bare))
    in_words = sum(map(len, _WORD.findall(bare)))
    return _LineKind.DATA if size >= 4 and in_words < 0.4 * size else None


def _refusal(source: Source, what: str, number: int, line: str) -> str:
    if source.hints.in_terminal:
        advice = "to learn it anyway, add --as lines or --as prose"
    else:
        advice = 'save only the words as a .txt file, or as a CSV file with the columns "author" and "text"'
    return f"looks like {what}, as line {number:,} shows: {quoted(line.strip())}; {advice}"


def require_text(source: Source) -> None:
    """Raises BadInput unless a file is text. The error is NotSpeech for a picture or the like."""
    with source.open_bytes() as stream:
        start = stream.read(_START_BYTES)
    for error, complaints in ((BadInput, _UNREADABLE), (NotSpeech, _NOT_SPEECH)):
        for signature, complaint in complaints.items():
            if re.match(signature, start, re.DOTALL):
                raise error(complaint)
    try:
        head = source.head
    except BadInput:
        if len(_CONTROL_BYTES.findall(start)) > len(start) / 50:
            raise NotSpeech("is not text") from None
        raise
    if not head:
        raise NotSpeech("is empty")
    if head.count("\0") > len(head) / 200:
        raise NotSpeech("is not text")


def refuse_zip(source: Source) -> NoReturn:
    """Raises BadInput for a zip file in no known format."""
    for name, complaint in _OTHER_ZIPS.items():
        if name in Bundle(source).names():
            raise BadInput(complaint)
    raise BadInput("is a zip file, but no chat export, EPUB or DOCX; unpack it first")
