"""Stored text as lines and words, and the three ways to compare two words.

Stored text has one space between words and a newline between lines. A word that was written with no
space after it ends in GLUE. GAP stands where something was left out, and no pair of words crosses it.
"""

import re
import unicodedata
from collections.abc import Iterable

from models.patterns import lazy_re, lazy_regex
from models.text.attached import split_at_emoji, without_elision, without_particles

GAP = "\ufffc"
GLUE = "\u200b"

_EDGE_PUNCTUATION = lazy_regex(r"^[\p{P}~`|]++|(?<![\p{P}~`|])[\p{P}~`|]++$")
# Capitals lose these differences: Turkish I stands for ı as well as i, and Greek ones drop their accents.
_LOST_IN_CAPITALS = lazy_re(r"ı|(?<=[iı])\u0307+|[ά-ΰϊ-ώ]|(?<=[α-ω])[\u0301\u0308]+|[\ufe0e\ufe0f]")


def stretches(text: str) -> list[str]:
    """Splits stored text into unbroken runs of words. Each is one sentence to the chain."""
    if "\n" not in text and GAP not in text:
        return [text]
    return [part for piece in text.replace(GAP, "\n").split("\n") if (part := piece.strip())]


def join(words: Iterable[str]) -> str:
    """Joins stored words as they were written."""
    return as_written(" ".join(words))


def as_written(text: str) -> str:
    """Removes the word breaks that were added to stored text."""
    return text.replace(GLUE + " ", "").replace(GLUE, "")


def fold(text: str) -> str:
    """Spells text as the chain compares it: case and kind of apostrophe do not count, punctuation does."""
    return text.casefold().replace("’", "'").replace("ʼ", "'").replace(GLUE, "")


def bare(word: str) -> str:
    """Folds a word, and removes the punctuation around it unless that is all there is."""
    folded = fold(word)
    return folded if folded.isalnum() else _EDGE_PUNCTUATION.sub("", folded) or folded


def caseless(text: str) -> str:
    """Removes from folded text what capitals lose, such as Greek accents, and the style of its emoji."""
    return text if text.isascii() else _LOST_IN_CAPITALS.sub(_plain_letter, text)


def stems(word: str) -> tuple[str, ...]:
    """Returns what the index files a word under, likeliest first. Most words have one stem.

    A stem is bare and caseless, and has no elision or particle. Each emoji on the word is one more.
    """
    word = bare(word)
    if word.isascii() and "<" not in word:
        return (without_elision(word) if "'" in word else word,)
    runs, emoji = split_at_emoji(caseless(word))
    hosts = (host for run in runs if run for host in without_particles(without_elision(bare(run))))
    found = [bare(host) for host in hosts if not _EDGE_PUNCTUATION.fullmatch(host)]
    return tuple(dict.fromkeys(found + emoji)) or (word,)


def stem(word: str) -> str:
    """Returns the stem that a word is looked up by."""
    return stems(word)[0]


def is_form_of(word: str, wanted: str) -> bool:
    """Returns whether someone who asked for `wanted` would see it in `word`."""
    return caseless(bare(wanted)) in caseless(bare(word)) and stem(wanted) in stems(word)


def _plain_letter(found: re.Match[str]) -> str:
    letter = found[0][0]
    if letter == "ı":
        return "i"
    return unicodedata.normalize("NFD", letter)[0] if letter.isalpha() else ""
