"""What is kept of a message: its words, without code, spoilers, links, mentions or control codes."""

import re
import unicodedata

from models.text.segmenting import break_words
from models.text.words import GAP

_ESCAPE_CODE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
# Controls, direction overrides, invisible spaces and lone surrogates. Joiners stay: emoji need them.
_INVISIBLE = r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
_UNPRINTABLE = re.compile(f"{_ESCAPE_CODE}|{_INVISIBLE}")

_CODE_OR_SPOILER = re.compile(r"```.*?(?:```|\Z)|``.+?``|`[^`]+`|\|\|.+?\|\|(?!\|)", re.DOTALL)
_MENTION = r"<(?:@[!&]?|\#)\d+>|(?<!\w)@[\w./-]*\w|@(?:everyone|here)"
_LINK_OR_MENTION = re.compile(
    rf"""
      !?\[[^\[\]\n]*\]\(\s*<?[a-z]+:[^\s)\[]*+[^\n)]{{0,200}}+\)  # a masked link
    | <?(?:https?://|(?<![a-z0-9])(?:[a-z][a-z0-9]*+://|www\.))\S+
    | (?<![\w/.-])(?:[a-z0-9-]++\.)+[a-z]{{2,}}/\S*           # discord.gg/invite
    | (?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+               # an e-mail address
    | </[^<>:\n]+:\d+> | <id:\w+> | {_MENTION}
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Whoever a message opens by addressing is no part of its sentence, so nothing marks their place.
_ADDRESSEES = re.compile(rf"\A(?:\s*(?:{_MENTION})[,:]?(?!\S))+")
_LINE_MARKS = re.compile(r"^(?:(?:#{1,6}|-#|>>>|[>*-]) )+")
_GAPS = re.compile(rf"""(?:(?:(?<!\S)[(\[<"'“*_~]{{1,9}})?{GAP}[)\]>"'”*_~,.:;!?]* ?)+""")
_NEEDS_CARE = re.compile(r"[^ -;=?A-_a-{}~]|://|[wW]{3}\.|\.[A-Za-z]+/|^ *[#*-]")

_COMMAND = re.compile(
    r"""\s*(?:
        !{1,2}\w                                                   # !play
      | (?:[?$%&+=;./\\^>,-]{1,2}|~|[a-z]{1,3}[!?$])[^\W\d_][\w-]*(?!\S)  # .help, m!play
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def clean(text: str) -> str:
    """Text in its stored form, or "" if it has no words to learn. Cleaning twice changes nothing."""
    if not _NEEDS_CARE.search(text):
        return " ".join(text.split())
    previous = None
    while text != previous:  # Taking one thing out can uncover another.
        previous, text = text, _tidy(text)
    return "\n".join(map(break_words, text.split("\n")))


def printable(text: str) -> str:
    """Text that cannot move a cursor or reorder a line."""
    return _UNPRINTABLE.sub("", text)


def is_command(text: str) -> bool:
    """Whether some bot is likely to take the text as an order."""
    return _COMMAND.match(text) is not None


def has_link_or_mention(text: str) -> bool:
    return _LINK_OR_MENTION.search(text) is not None


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", printable(text))
    text = _CODE_OR_SPOILER.sub(GAP, text)
    text = _LINK_OR_MENTION.sub(GAP, _ADDRESSEES.sub("", text))
    lines = (" ".join(_GAPS.sub(f" {GAP} ", line).split()) for line in text.splitlines())
    return "\n".join(_LINE_MARKS.sub("", line) for line in lines if line.strip(GAP + " "))
