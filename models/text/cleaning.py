"""What is kept of a message: its words, without quotes, code, spoilers, links, mentions or secrets."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

from models.patterns import lazy_re, lazy_regex
from models.text.links import MENTION, link_spans
from models.text.secrets import secret_spans
from models.text.segmenting import break_words
from models.text.words import GAP, GLUE, as_written

# Taking one thing out can uncover another, so text is gone over until it stops changing. Text that is
# built to need more passes than this is dropped whole. More would let one message cost more time.
MOST_PASSES = 8

_ESCAPE_CODE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
# Controls, direction overrides, invisible spaces and lone surrogates. Joiners stay: emoji need them.
_INVISIBLE = r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
_UNPRINTABLE = lazy_re(f"{_ESCAPE_CODE}|{_INVISIBLE}")

_CODE_OR_SPOILER = lazy_re(r"```.*?(?:```|\Z)|``.+?``|`[^`]+`|\|\|.+?\|\|(?!\|)", re.DOTALL)
_QUOTE = lazy_re(r"^ *+(?:>>> (?s:.*)|> .*)", re.MULTILINE)
# Whoever a message opens by addressing is no part of its sentence, so nothing marks their place.
_ADDRESSEES = lazy_re(rf"\A(?:\s*(?:{MENTION})[,:]?(?!\S))+")
_LINE_MARKS = lazy_re(r"^(?:(?:#{1,6}|-#|>>>|[>*-]) )+")
_GAPS = lazy_re(rf"""(?:(?:(?<!\S)[(\[<"'“*_~]{{1,9}})?{GAP}[)\]>"'”*_~,.:;!?]* ?)+""")
_NEEDS_CARE = lazy_re(r"[^ -;=?A-_a-{}~]")  # Any character but printable ASCII, and any of <>@`|
_KEPT_OR_GLUE = lazy_re(f"{GLUE} ?|(.)", re.DOTALL)

_COMMAND = lazy_re(
    r"""\s*(?:
        !{1,2}\w                                                   # !play
      | (?! (?-i: [.$][A-Z]{2,}\ \w | [;=][DP](?!\S) ) )                # but not .NET is, or =D
        (?! (?:ok|no|so|hi|oh|ah|eh|yo|ya|me|hmm?|huh|hey|yes|yay      # or ok?so
              |wow|lol|omg|wtf|why|who|how|you) [!?] )
        (?:[?$%&+=;./\\^,-]{1,2}|>>|~|[a-z]{1,3}[!?$])                 # .help, m!play
        (?! (?:and|but|so|or|the|then)\ \w )                           # but not ..and then
        [^\W\d_][\w-]*(?!\S)
      | >(?!(?:[mt]fw|mrw|me|implying)\b)[^\W\d_][\w-]*+\s*+\Z          # >rank, but not greentext
      | >(?:help|play|p|skip|queue|volume|ban|kick|mute|warn|purge|rank|roll|stats|avatar|rs|osu)\ .*+\Z
    )""",
    re.VERBOSE | re.IGNORECASE,
)

# Normalizing sorts each run of combining marks, in quadratic time. No script needs a longer run than
# this, which is the limit of Unicode's stream-safe format.
MOST_MARKS_IN_A_ROW = 30

_MARK = r"[\p{M}\uff9e\uff9f]"  # The two half-width kana signs turn into marks.
_TOO_MANY_MARKS = lazy_regex(f"({_MARK}{{{MOST_MARKS_IN_A_ROW}}}){_MARK}+")


def clean(text: str, *, keep_quotes: bool = False) -> str:
    """Turns text into its stored form, or into "" if it has no words to learn.

    Cleaning the result again, as it would be written, changes nothing. Lines that Discord shows as quotes are
    someone else's words, and are left out unless `keep_quotes`.
    """
    if not _NEEDS_CARE.search(text):
        text = " ".join(text.split()) if "  " in text else text.strip()
        if not (text.startswith(("#", "*", "-")) or has_link_mention_or_secret(text)):
            return text
    text = _settled(text, lambda rough: _tidy(rough, keep_quotes))
    return "\n".join(map(break_words, text.split("\n")))


def without_secrets(stored: str) -> str:
    """Replaces each secret and link in stored text with GAP. Returns "" if that leaves no word.

    Unlike cleaning it again, this keeps the word breaks that were stored.
    """
    return _settled(stored, _stored_with_gaps)


def words_in(text: str) -> list[str]:
    """Splits what someone typed into words, as a learned message is split."""
    return [word for word in clean(text, keep_quotes=True).split() if word != GAP]


def printable(text: str) -> str:
    """Removes escape codes and invisible characters, which could move a cursor or reorder a line."""
    if text.isascii() and text.isprintable():
        return text
    return _UNPRINTABLE.sub("", text)


def is_command(text: str) -> bool:
    """Returns whether some bot is likely to take the text as an order."""
    return _COMMAND.match(text) is not None


def has_link_mention_or_secret(text: str) -> bool:
    """Returns whether the text holds a link, a mention or a secret, and so must not be said."""
    return bool(link_spans(text) or secret_spans(text))


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Returns the text in this normal form, with each overlong run of combining marks cut short first."""
    if text.isascii():
        return text
    return unicodedata.normalize(form, _TOO_MANY_MARKS.sub(r"\1", text))


def _settled(text: str, step: Callable[[str], str]) -> str:
    """Repeats `step` until the text stops changing. Returns "" if that takes more than MOST_PASSES."""
    for _ in range(MOST_PASSES):
        previous, text = text, step(text)
        if text == previous:
            return text
    return ""


def _tidy(text: str, keep_quotes: bool) -> str:
    text = normalized("NFC", printable(text))
    if "`" in text or "||" in text:
        text = _CODE_OR_SPOILER.sub(GAP, text)  # First, since `>>> ` in code starts no quote.
    if "> " in text and not keep_quotes:
        text = _QUOTE.sub("", text)
    text = _ADDRESSEES.sub("", text)
    text = _with_gaps(text, link_spans(text) + secret_spans(text))
    return "\n".join(_LINE_MARKS.sub("", line) for line in _lines_with_words(text))


def _stored_with_gaps(stored: str) -> str:
    written = as_written(stored)
    spans = link_spans(written) + secret_spans(written)
    if not spans:
        return stored
    places = [found.start() for found in _KEPT_OR_GLUE.finditer(stored) if found[1]]
    text = _with_gaps(stored, [(places[start], places[end - 1] + 1) for start, end in spans])
    text = "\n".join(_lines_with_words(text))
    # Nothing is glued to a gap.
    text = text.replace(f"{GLUE} {GAP}", f" {GAP}").replace(f"{GAP} {GLUE}", GAP)
    return "\n".join(_lines_with_words(text))


def _with_gaps(text: str, spans: list[tuple[int, int]]) -> str:
    """Returns the text with GAP in place of each span. Spans may overlap."""
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return GAP.join([*kept, text[done:]])


def _lines_with_words(text: str) -> list[str]:
    """Returns the lines that hold a word, evenly spaced, and without the punctuation that clung to a GAP."""
    spaced = (_GAPS.sub(f" {GAP} ", line) if GAP in line else line for line in text.splitlines())
    lines = (" ".join(line.split()) for line in spaced)
    return [line for line in lines if line.strip(GAP + " ")]
