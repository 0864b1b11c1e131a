"""Spelling a blocked phrase, and telling whether text may hold one, in any case, punctuation or disguise.

A doubtful match counts here, since it only keeps text unsaid. `finding.WholeWords` decides what is erased.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice

import regex

from models.errors import BadInput
from models.patterns import lazy_regex
from models.text.attached import LONE_JAMO, word_ends
from models.text.cleaning import normalized, printable
from models.text.disguises import appearances, undisguised, undisguised_with_accents
from models.text.segmenting import UNSPACED
from models.text.words import as_written, caseless, fold

MAX_BLOCKS = 1_000  # In one server.
MAX_PHRASE_CHARS = 200
LEAST_WILDCARD_LETTERS = 3  # With fewer, a wildcard would take in a good part of the language.
CLUE_CHARS = 5  # How much of a phrase's core it is looked up by. Fewer would try more phrases.

_FILLER = r"\p{P}\p{Cf}\p{Variation_Selector}~`|"
_WORD = lazy_regex(rf"[^\s{_FILLER}]+")
# A star counts only with a space or the phrase's end on its other side: `sh*t` has no wildcard.
_WORD_AND_STARS = lazy_regex(rf"((?<!\S)\*)?([^\s{_FILLER}]+)(\*(?!\S))?")
_LIST_ITEM = lazy_regex(
    r"""[^\S\n]*+(?:["“„](?P<quoted>[^"“”\n]{1,400}+)["”“](?=[^\S\n]*+(?:[,，、\n]|\Z))
        | (?P<bare>(?:[^,，、\n]|(?<=\d),(?=\d{3}(?!\d)))++))?""",
    regex.VERBOSE,
)
_FILLERS = lazy_regex(rf"[{_FILLER}]+")
_BETWEEN_WORDS = lazy_regex(r"[^\p{L}\p{N}]")
_ASCII_LETTERS = {code: code if chr(code).isalnum() else None for code in range(128)}  # For speed.
_NO_SPACES = rf"{UNSPACED}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_NO_SPACES}\p{{Variation_Selector}}]]"
_SPACED_LETTER = lazy_regex(_SPACED, regex.V1)
_KOREAN_TAIL = lazy_regex(rf"[가-힣{LONE_JAMO}]++(*SKIP)(?!{_SPACED})", regex.V1)
_KOREAN = lazy_regex(r"\p{Hangul}")
_ANY_WORD = lazy_regex(r"\w{2,}")
# The apostrophe of an English contraction is part of its word: "he'll" is neither "hell" nor "ll".
_CONTRACTION = lazy_regex(r"(?<=[a-z])'(?=(?:[dmst]|ll|re|ve)\b)")
_NEGATION = lazy_regex(r"(?<=n)'(?=t\b)")  # "Shrek's" holds "shrek", but "don't" does not hold "don".
# Where a word may well end or start, though these may also be parts of another word. Each match is empty.
_BEFORE_KOREAN_ENDING = lazy_regex(  # Titles, and the many forms of "to be".
    r"(?<=\w\w)(?=님|씨|들?이?(?:[였었인일입라랍래니냐군죠잖겠같]|구나|거든|지만|때문))"
)
_AFTER_PREFIX = lazy_regex(  # "And", "the" and the prepositions of Hebrew and Arabic.
    r"(?<=\b(?:ו?(?:כ?ש)?[בכלמ]?ה?|[وف]?(?:[بك]?(?:ال)?|لل?)))\B(?=[\p{Hebrew}\p{Arabic}]{3})"
)


def normal_phrase(phrase: str) -> str:
    """Returns the one spelling under which a phrase is stored, however it was typed. Raises BadInput."""
    words = _WORD.findall(comparable(printable(phrase)))
    if not words:
        raise BadInput("A phrase needs a word or an emoji; punctuation alone cannot be blocked.")
    if len(phrase) > MAX_PHRASE_CHARS:
        raise BadInput(f"A phrase can be up to {MAX_PHRASE_CHARS} characters long.")
    return " ".join(words)


def normal_pattern(phrase: str) -> str:
    """As `normal_phrase`, but a `*` at the edge of a word of three letters or more stays, as a wildcard."""
    normal_phrase(phrase)
    words = []
    for before, word, after in _WORD_AND_STARS.findall(comparable(printable(phrase))):
        is_long = sum(map(str.isalnum, word)) >= LEAST_WILDCARD_LETTERS
        words.append(f"{before}{word}{after}" if is_long else word)
    return " ".join(words)


def split_list(text: str) -> list[str]:
    """Splits a list of phrases at commas and line ends. A comma in quotes or in a number stays."""
    found = _LIST_ITEM.finditer("\n".join(text.splitlines()))
    items = ((item["quoted"] or item["bare"] or "").strip() for item in found)
    phrases = list(islice(filter(None, items), MAX_BLOCKS + 1))
    if len(phrases) > MAX_BLOCKS:
        raise BadInput(f"A list can hold up to {MAX_BLOCKS:,} phrases.")
    return phrases


@lru_cache(maxsize=256)
def finder_through_disguises(phrases: tuple[str, ...]) -> Callable[[str], bool]:
    """Returns a test for text that holds any of these normal phrases or patterns, or may well hold one.

    Accents and lookalike letters are taken off the text, and never off a phrase: "thé" holds "the",
    but "the" does not hold "thé".
    """
    if not phrases:
        return lambda _text: False
    phrases = tuple(phrase.replace("i\u0307", "i") for phrase in phrases)  # What folding makes of İ.
    search = _Search(phrases)
    has_accents = any(undisguised(phrase) != phrase for phrase in phrases)
    words = (word.strip("*") for phrase in phrases for word in phrase.split())
    by_caseless = {caseless(word): word for word in words if caseless(word) != word}

    def in_small_letters(word: "regex.Match[str]") -> str:
        return word[0] if word[0].islower() else by_caseless.get(caseless(fold(word[0])), word[0])

    def holds_any(text: str) -> bool:
        texts = readings(text)
        if not text.isascii():
            texts.add(comparable(text))  # A mark can also be what parts a word from the next.
            if has_accents:
                texts.update(*(undisguised_with_accents(comparable(one)) for one in appearances(text)))
        if by_caseless:  # Capitals hide Greek accents, and the Turkish ı.
            texts.add(comparable(_ANY_WORD.sub(in_small_letters, text)))
        return any(map(search.finds_any, texts))

    return holds_any


def readings(text: str) -> set[str]:
    """Returns each way in which a reader might take a text, made `comparable` and with its disguises off."""
    return {undisguised(comparable(appearance)) for appearance in appearances(text)}


def comparable(text: str) -> str:
    """Puts stored or typed text in the one case and Unicode form in which phrases are compared."""
    return fold(normalized("NFKC", as_written(text)))


class _Search:
    """Looks for many phrases in about the time of one, by trying only those whose core is there."""

    def __init__(self, phrases: tuple[str, ...]) -> None:
        self._by_clue: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for phrase in phrases:
            core = _core(phrase)
            self._by_clue[core[:CLUE_CHARS]].append((core, phrase))
        self._has_symbols = any(map(_BETWEEN_WORDS.match, self._by_clue))
        self._clue_lengths = {len(clue) for clue in self._by_clue}

    def finds_any(self, text: str) -> bool:
        letters = text.translate(_ASCII_LETTERS) if text.isascii() else _BETWEEN_WORDS.sub("", text)
        if self._has_symbols:
            letters += _FILLERS.sub("", text)
        if len(self._by_clue) <= len(letters):
            clues = {clue for clue in self._by_clue if clue in letters}
        else:
            pieces = (letters[at : at + size] for size in self._clue_lengths for at in range(len(letters)))
            clues = self._by_clue.keys() & pieces
        likely = [phrase for clue in clues for core, phrase in self._by_clue[clue] if core in letters]
        return bool(likely) and any(map(_Positions(text).holds, likely))


def _core(phrase: str) -> str:
    """Returns a phrase's longest run of letters and digits without a wildcard, or else its longest symbol."""
    letters = max((_BETWEEN_WORDS.sub("", part) for part in phrase.split("*")), key=len)
    return letters or max(phrase.replace("*", "").split(), key=len)


class _Positions:
    """Where each character stands in a text, as integers in which bit N stands for position N.

    A phrase is followed from all its possible starts at once, a few integer operations a character.
    A regular expression tries each start in turn, which takes seconds for long phrases on a wall of emoji.
    """

    def __init__(self, text: str) -> None:
        bitmaps: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(len(text) // 8 + 1))
        for position, character in enumerate(text):
            bitmaps[character][position // 8] |= 1 << position % 8
        self._of = {character: int.from_bytes(bitmap, "little") for character, bitmap in bitmaps.items()}
        contractions = _bits(text, (at.start() for at in _CONTRACTION.finditer(text)))
        self._fillers = self._of_any(_FILLERS) & ~contractions
        self._between_words = self._of_any(_BETWEEN_WORDS)
        self._spaced_letters = self._of_any(_SPACED_LETTER)
        self._contracted = contractions << 1
        self._gaps = self._between_words & ~self._spaced_letters  # A mark belongs to its letter.
        letters = ~self._gaps & ((1 << len(text)) - 1)
        self._lone_letters = letters & ~(letters << 1 | letters >> 1 | self._contracted)
        # Where a word can start and end, even if something is attached to it.
        self._starts = ~(self._spaced_letters << 1)
        self._ends = ~(self._spaced_letters | _bits(text, (at.start() for at in _NEGATION.finditer(text))))
        if not text.isascii():
            self._starts |= _bits(text, (at.end() for at in _AFTER_PREFIX.finditer(text)))
            self._ends |= _bits(text, _particle_positions(text))
            self._ends |= _bits(text, (at.end() for at in _BEFORE_KOREAN_ENDING.finditer(text)))

    def holds(self, phrase: str) -> bool:
        """Returns whether the text holds this normal phrase or pattern as whole words, particles aside."""
        ends = self._of.get(phrase.lstrip("*")[0], 0)  # The positions just after what has matched so far.
        if _SPACED_LETTER.match(phrase[0]):
            ends &= self._starts & ~self._contracted

        for number, word in enumerate(phrase.split()):
            if number:
                ends = _skipping(ends, self._between_words)
                if word.startswith("*"):
                    ends = _skipping(ends, self._spaced_letters)
                elif word[0].isalnum() and _SPACED_LETTER.match(word) and not _KOREAN.match(word):
                    ends &= self._starts  # "Therapist" is one word, but Korean often goes without spaces.
            letters = word.strip("*")
            as_one_word = self._after(ends, letters, among=-1, skippable=self._fillers)
            spelled_out = self._after(ends, letters, among=self._lone_letters, skippable=self._gaps)
            ends = as_one_word | spelled_out
            if not ends:
                return False
            if word.endswith("*"):
                ends = _skipping(ends, self._spaced_letters)

        if _SPACED_LETTER.match(phrase[-1]):
            ends &= self._ends
        return ends != 0

    def _after(self, starts: int, letters: str, *, among: int, skippable: int) -> int:
        """The positions just after these letters, followed from `starts` with `skippable` between them."""
        ends, may_skip = starts, 0
        for letter in letters:
            ends = (_skipping(ends, may_skip) & self._of.get(letter, 0) & among) << 1
            if not ends:
                break
            may_skip = skippable
        return ends

    def _of_any(self, kind: "regex.Pattern[str]") -> int:
        return sum(positions for character, positions in self._of.items() if kind.match(character))


def _particle_positions(text: str) -> Iterator[int]:
    """Yields the positions from which the rest of a word may be Korean particles."""
    for tail in _KOREAN_TAIL.finditer(text):
        start = tail.start()
        if start and text[start - 1].isalnum():
            start -= 1  # A word in another alphabet takes particles too.
        yield from (start + end for end in word_ends(text[start : tail.end()]))


def _bits(text: str, positions: Iterable[int]) -> int:
    """These positions in a text, as one integer."""
    bitmap = bytearray(len(text) // 8 + 1)
    for position in positions:
        bitmap[position // 8] |= 1 << position % 8
    return int.from_bytes(bitmap, "little")


def _skipping(positions: int, skippable: int) -> int:
    """These positions, and all that can be reached from them by moving over skippable characters."""
    # Adding a bit to a run of ones carries to the end of the run, and flips each bit on the way.
    return positions | (((positions & skippable) + skippable) ^ skippable)
