"""English word lists: which nouns make a picture, and which words a swap must leave alone."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from models.patterns import lazy_re
from models.text.phrases import readings

_LETTERS = lazy_re(r"[^\W\d_]+")
_DRAWN_OUT = lazy_re(r"([a-z])\1{2,}")
_STAND_IN = lazy_re(r"(?<=[a-z])[013457!$@]+(?=[a-z])|\b[1$](?=[a-z]{3})|(?<=[a-z]{2})3\b")
_AS_LETTERS = [str.maketrans("013457!$@", letters) for letters in ("oieastisa", "oleastlsa")]
_SPELLED_OUT = lazy_re(r"\b[a-z](?:[ .\-*_][a-z]\b){2,}")
# A quick test, as `plain_readings` is slow.
_MAY_BE_DISGUISED = lazy_re(r"[^\0-~’]|[a-z][\d!$@*_|~`]+[a-z]|[1$][a-z]|[a-z]3|([a-z])\1\1|\b\w\W\w\W\w\b")
_CHILDS_AGE = lazy_re(r"\b1?\d[ -]?(?:(?:year|yr)s?[ -]?olds?|y/?os?)\b")
# Words for people that are everyday words in another language, such as German's "man" and Spanish's "son".
_ALSO_FOREIGN = frozenset({"man", "men", "son", "male", "bi", "dane", "lad", "gal", "roma", "poles", "desi"})
# Common in English, and rare in other languages.
_ENGLISH = frozenset(
    re.findall(
        r"\S+",
        """the and you your my it that this with have has are not what can just but they she his him there be
        been would of how why who is for at from if or get like we to""",
    )
)
# The share of those among a text's words: up to the first it is not English, and from the second it all is.
_FOREIGN_SHARE, _ENGLISH_SHARE = 0.04, 0.16
_JUDGED_CHARS = 200  # Of each text.
_REACH = 3  # Words from a verb to its object's noun, as in "eat my old dog".


@dataclass(frozen=True, slots=True)
class Lexicon:
    """The lists in `lexicon.toml`, with the plurals of their nouns."""

    comic: Mapping[str, str]  # Each one's kind, such as "food".
    things: frozenset[str]  # All nouns that make a picture, comic or not.
    uncountable: frozenset[str]
    sensitive: frozenset[str]  # Groups of people, children and grave matters.
    loved: frozenset[str]  # Family and pets.
    indecent: frozenset[str]
    fixed: frozenset[str]
    lively: frozenset[str]
    bland: frozenset[str]
    eating: frozenset[str]
    personal: frozenset[str]
    unfinished: frozenset[str]
    spellings: Mapping[str, str]  # The ordinary word for each of chat's own.


@cache
def lexicon() -> Lexicon:
    """The word lists, which are read when they are first needed."""
    lists = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
    comic = {noun: kind for kind, nouns in lists["comic"].items() for noun in sorted(_with_plurals(nouns))}
    return Lexicon(
        comic=comic,
        things=_with_plurals(lists["concrete"]).union(comic),
        uncountable=frozenset(lists["uncountable"].split()),
        sensitive=_with_plurals(lists["people"] + lists["grave"]),
        loved=_with_plurals(lists["loved"]),
        indecent=frozenset(lists["indecent"].split()),
        fixed=_with_plurals(lists["fixed"]),
        lively=frozenset(lists["lively"].split()),
        bland=frozenset(lists["bland"].split()),
        eating=frozenset(lists["eating"].split()),
        personal=frozenset(lists["personal"].split()),
        unfinished=frozenset(lists["unfinished"].split()),
        spellings={slang: word for word, slangs in lists["spellings"].items() for slang in slangs.split()},
    )


def is_sensitive(text: str, *, is_english: bool = True) -> bool:
    """Whether text names a group of people, a child or a grave matter, even in disguise or after a hyphen."""
    text = text.casefold()
    if _MAY_BE_DISGUISED.search(text):
        text = " ".join([text, *plain_readings(text)])
    found = lexicon().sensitive.intersection(_LETTERS.findall(text))
    return bool((found if is_english else found - _ALSO_FOREIGN) or _CHILDS_AGE.search(text))


def is_indecent(text: str) -> bool:
    """Whether family or a pet comes so soon after a lewd or violent word that it may be done to them."""
    words, lists = _LETTERS.findall(text.casefold()), lexicon()
    return any(
        word in lists.loved and not lists.indecent.isdisjoint(words[max(at - _REACH, 0) : at])
        for at, word in enumerate(words)
    )


def plain_readings(text: str) -> set[str]:
    """The ways to read text in lower case and without disguises, such as "k1ll", "kiiill" and "k i l l"."""
    texts = {_DRAWN_OUT.sub(kept, one) for one in readings(text) for kept in (r"\1", r"\1\1")}
    texts = {_with_letters(one, table) for one in texts for table in _AS_LETTERS}
    return {_SPELLED_OUT.sub(lambda found: found[0][::2], one) for one in texts}


def english_share(texts: Iterable[str]) -> float:
    """About how much of some texts is English, from 0 to 1."""
    words = [word for text in texts for word in _LETTERS.findall(text[:_JUDGED_CHARS].casefold())]
    share = sum(map(_ENGLISH.__contains__, words)) / max(len(words), 1)
    return min(max((share - _FOREIGN_SHARE) / (_ENGLISH_SHARE - _FOREIGN_SHARE), 0), 1)


def _with_letters(text: str, table: Mapping[int, int]) -> str:
    return _STAND_IN.sub(lambda found: found[0].translate(table), text)


def _with_plurals(nouns: str) -> frozenset[str]:
    return frozenset([*nouns.split(), *map(_plural, nouns.split())])


def _plural(noun: str) -> str:
    if noun.endswith(("ss", "x", "ch", "sh", "ato")):
        return noun + "es"
    if noun.endswith("man"):
        return noun[:-2] + "en"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + "s"
