"""Finding English slurs on race, religion, sexuality, gender and disability. The list is in slurs.txt."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

import regex

from models.patterns import lazy_re
from models.text.phrases import readings

# A shorter slur is not found with its letters drawn out, since "woop" is too near to one.
LEAST_STRETCHED_LETTERS = 5

_STAND_INS = {"a": "4@", "e": "3", "g": "69", "i": "1!|", "o": "0", "s": "5$", "t": "7"}
_SEPARATORS = "-._*~`'/\\"
_BETWEEN_LETTERS = f"[{re.escape(_SEPARATORS)}]{{0,4}}+"
_SPACED_OUT = f"[{re.escape(_SEPARATORS)} ]{{1,4}}+"
_AS_LETTERS = str.maketrans(
    {other: letter for letter, others in _STAND_INS.items() for other in others}
    | dict.fromkeys(f"{_SEPARATORS} ")
)
_REPEATED = lazy_re(r"(.)(?=\1)")
_INNOCENT = lazy_re(
    r"\b(?:homo (?:sapiens?|erectus|habilis)|maine coons?|van dyke|spick?.and.span"
    r"|chinks? (?:of light|in the armou?r))\b"
)
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"


def holds_slur(text: str) -> bool:
    """Returns whether a slur, or its plural, stands in the text as a word of its own."""
    return any(map(_holds_slur, readings(text)))


def _holds_slur(text: str) -> bool:
    if not _any_likeness().search(f" {text}"):
        return False
    text = _INNOCENT.sub(" ", text)
    outline = _outline(text)
    return any(_pattern(slur).search(text) for clue, slur in _slurs() if clue in outline)


def _outline(text: str) -> str:
    """Reduces text to what all spellings of a word share, which is far quicker to search than a pattern."""
    return _REPEATED.sub("", text.translate(_AS_LETTERS))


@cache
def _slurs() -> list[tuple[str, str]]:
    lines = Path(__file__).with_name("slurs.txt").read_text(encoding="utf-8").splitlines()
    return [(_outline(slur), slur) for line in lines if not line.startswith("#") for slur in line.split()]


@cache
def _any_likeness() -> re.Pattern[str]:
    """Finds a word that starts like some spelling of an entry. This rules out nearly all text in one pass."""
    outlines = {clue + "*" * slur.endswith("*") for clue, slur in _slurs()}
    return re.compile(f"[^a-z](?:{_likenesses(outlines)})")


def _likenesses(outlines: Iterable[str]) -> str:
    """Returns a pattern for outlines, in which those that start alike share a branch. `*` is any ending."""
    branches = []
    for letter, group in groupby(sorted(outlines), key=lambda outline: outline[0]):
        spellings = letter + _STAND_INS.get(letter, "")
        rests = {outline[1:] for outline in group}
        after = [""] if "*" in rests else [f"{letter}*+[sz]?(?![a-z])"] if "" in rests else []
        if longer := rests - {"", "*"}:
            # A long run counts as a find, since following each to its end could take quadratic time.
            run = f"[{spellings}{re.escape(_SEPARATORS)} ]"
            after.append(f"{run}{{0,8}}+(?:{run}|{_likenesses(longer)})")
        branches.append(f"[{spellings}](?:{'|'.join(after)})")
    return "|".join(branches)


@cache
def _pattern(slur: str) -> "regex.Pattern[str]":
    """All the spellings of one entry. Its first letter must be itself, so that numbers are left alone."""
    words = slur.removesuffix("*").split("-")
    may_stretch = len(slur.removesuffix("*")) >= LEAST_STRETCHED_LETTERS
    spellings = f"{_BETWEEN_LETTERS} ?".join(_spellings(word, may_stretch) for word in words)
    spelled_out = _SPACED_OUT.join(_spellings(letter, may_stretch=False) for letter in "".join(words))
    ending = "" if slur.endswith("*") else f"[sz]?(?!{_LETTER})"
    return regex.compile(f"(?<!{_LETTER})(?={slur[0]})(?:{spellings}|{spelled_out}){ending}")


def _spellings(word: str, may_stretch: bool) -> str:
    if may_stretch:
        return _BETWEEN_LETTERS.join(_stretched(letter, len(list(run))) for letter, run in groupby(word))
    return _BETWEEN_LETTERS.join(f"[{letter}{_STAND_INS.get(letter, '')}]" for letter in word)


def _stretched(letter: str, times: int) -> str:
    """Returns a letter or its stand-ins, written at least that many times."""
    return f"(?:[{letter}{_STAND_INS.get(letter, '')}](?:{_BETWEEN_LETTERS}(?={letter}))?){{{times},30}}+"
