"""Finding a phrase among stored words, each of which may be in any of its forms."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

import regex

from models.memo import Memo
from models.patterns import lazy_regex
from models.text.attached import LONE_JAMO, split_at_emoji, without_elision
from models.text.segmenting import UNSPACED
from models.text.words import GLUE, bare, fold, is_form_of, join, stem, stems, stretches

JOINERS = "-'._/,:\u200c\u200d"  # A phrase's words may be written as one with any of these between them,
MOST_JOINED = 4  # up to this many of them. More take more look-ups in the index.
MOST_LOOKED_UP = 50_000  # Spellings of the phrases' first or last words. With more, reading all is quicker.
SURE_CHARS = 5  # A shorter match is not trusted where only the segmenter says that a word starts or ends.
KEPT_WORDS = 20_000  # Whose forms a search remembers.

_UNSPACED = lazy_regex(f"[{UNSPACED}]")
_GUESSED_BREAK = lazy_regex(
    "|".join(rf"\p{{{script}}}{GLUE}\p{{{script}}}" for script in ("Han", "Katakana", "Thai"))
)
# Only particles that hardly ever end another word. 사이다 is cider, 만화가 a cartoonist and 食べる a verb.
_SURE_PARTICLES = lazy_regex(
    rf"""(?: (?<=[\p{{Han}}\p{{Katakana}}ー]) (?:[はがをにのでともへ]|から|まで|です){{1,2}}
           | (?<=[가-힣]{{2}}) (?:[은는을를]|(?:에|에서|에게|한테|까지|부터|처럼)[는도]?)
           | (?<=[a-z]) [가-힣]{{1,3}}
           | (?<=[가-힣]) [{LONE_JAMO}]{{1,30}} )$""",
    regex.VERBOSE,
)

IsMatch = Callable[[str, str], bool]  # Takes a word that was said, and one that is wanted.


class Phrase:
    """Some words in a row. Searching takes one step for each word of a text, however long the phrase is."""

    def __init__(self, words: Sequence[str], is_match: IsMatch = is_form_of) -> None:
        self._length = len(words)
        # Bit N stands for the phrase's word N.
        wanted: defaultdict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(int))
        for at, word in enumerate(words):
            wanted[stem(word)][word] |= 1 << at
        self._bits = Memo(partial(_bits_of, wanted, is_match))

    def places(self, words: Sequence[str]) -> Iterator[int]:
        """Yields the index of each word at which the phrase starts."""
        matched = 0  # Bit N is set if the phrase up to its word N ends here.
        for start, word in enumerate(words, 1 - self._length):
            matched = (matched << 1 | 1) & self._bits[word]
            if matched >> (self._length - 1):
                yield start

    def is_in(self, words: Sequence[str]) -> bool:
        """Returns whether these words hold the phrase."""
        return next(self.places(words), None) is not None


class WholeWords:
    """Finds normal phrases and patterns where they surely stand as whole words, in any case.

    "Soggy, TOAST!" and "soggy-toast" are sure for "soggy toast".
    "Don't" is not for "don", nor 東京都 for 京都.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        # A normal phrase has the Thai vowel ำ in two parts, and stored text has it whole.
        self._phrases = sorted(phrase.replace("\u0e4d\u0e32", "\u0e33") for phrase in phrases)
        self._wildcards = {word for phrase in self._phrases for word in phrase.split() if "*" in word}
        self._forms_of = lru_cache(KEPT_WORDS)(partial(_forms_of, self._wildcards))

    def said_in(self, text: str) -> set[str]:
        """Returns the words of a stored text that match a phrase, in small letters."""
        return {match for stretch in stretches(text) for match in self._matches(stretch.split())}

    def stems_at_edges(self) -> list[set[str]]:
        """Returns the stems that a match can start with, and those that it can end with, for the index.

        An edge with a wildcard gives no set. With none, only reading every message finds the matches.
        """
        edges: list[set[str]] = []
        for edge in (0, -1):
            if any("*" in phrase.split()[edge] for phrase in self._phrases):
                continue
            spellings = (word for phrase in self._phrases for word in _words_at_edge(phrase, edge))
            words = list(islice(spellings, MOST_LOOKED_UP))
            if len(words) < MOST_LOOKED_UP and (roots := set(map(stem, words))) not in edges:
                edges.append(roots)
        return edges

    def _matches(self, words: Sequence[str]) -> Iterator[str]:
        begun: dict[str, int] = {}  # Each start of a phrase that is matched so far, and its first word.
        for at, word in enumerate(words):
            so_far, begun = begun | {"": at}, {}
            for form, is_whole in self._forms_of(word):
                for start, first in so_far.items():
                    said = start + form
                    if self._next_phrase(said) == said and (
                        len(said) >= SURE_CHARS or _stands_apart(words, first, at)
                    ):
                        yield bare(join(words[first : at + 1]))
                    is_glued = word.endswith(GLUE) and fold(word).endswith(form)
                    for longer in (f"{said} ", said) if is_glued else (f"{said} ",):
                        if is_whole and self._next_phrase(longer).startswith(longer):
                            begun[longer] = first

    def _next_phrase(self, text: str) -> str:
        """Returns the first phrase that does not sort before this text, or "" if there is none."""
        at = bisect_left(self._phrases, text)
        return self._phrases[at] if at < len(self._phrases) else ""


def _stands_apart(words: Sequence[str], first: int, last: int) -> bool:
    """Returns whether a space, a mark or a change of script parts these words from those on both sides."""
    breaks = (at for at in (first, last + 1) if 0 < at < len(words))
    return not any(_GUESSED_BREAK.fullmatch(words[at - 1][-2:] + words[at][0]) for at in breaks)


def _forms_of(wildcards: set[str], word: str) -> list[tuple[str, bool]]:
    """What a stored word surely says, as a phrase would spell it, and whether that is all of the word."""
    whole = bare(word).replace("\ufe0f", "") or word
    parts = {whole}
    if not (whole.isascii() and whole.isalnum()):
        runs, emoji = split_at_emoji(whole)
        parts |= {*emoji, *(bare(run) for run in runs if run)}
        parts |= {without_elision(part) for part in parts}
        parts |= {_SURE_PARTICLES.sub("", part) for part in parts}
        roots = stems(word)
        parts = {part for part in parts if stem(part) in roots}  # The index can find no others.
    return [
        (form, part == whole)
        for part in parts
        for form in (
            part,
            *(part.replace(joiner, " ") for joiner in JOINERS if 0 < part.count(joiner) < MOST_JOINED),
            *(wildcard for wildcard in wildcards if _fits(part, wildcard)),
        )
    ]


def _fits(word: str, wildcard: str) -> bool:
    letters = wildcard.strip("*")
    return (
        letters in word
        and (wildcard.startswith("*") or word.startswith(letters))
        and (wildcard.endswith("*") or word.endswith(letters))
    )


def _words_at_edge(phrase: str, edge: int) -> Iterator[str]:
    """Yields each stored word that a phrase can start with, at edge 0, or end with, at edge -1."""
    cuts = (
        at for at in range(1, len(phrase)) if phrase[at] == " " or _UNSPACED.search(phrase, at - 1, at + 1)
    )
    for piece in {phrase, *((phrase[at:] if edge else phrase[:at]).strip() for at in cuts)}:
        if piece.count(" ") < MOST_JOINED:
            yield from {piece.replace(" ", joiner) for joiner in JOINERS}


def _bits_of(by_stem: defaultdict[str, defaultdict[str, int]], is_match: IsMatch, word: str) -> int:
    alike = (by_stem[key] for key in stems(word) if key in by_stem)
    return sum(bits for words in alike for wanted, bits in words.items() if is_match(word, wanted))
