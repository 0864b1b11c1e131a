"""Finding a phrase among stored words, each of which may be in any of its forms."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from models.memo import Memo
from models.text.words import is_form_of, stem, stems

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
        """The index of each word at which the phrase starts."""
        matched = 0  # Bit N is set if the phrase up to its word N ends here.
        for start, word in enumerate(words, 1 - self._length):
            matched = (matched << 1 | 1) & self._bits[word]
            if matched >> (self._length - 1):
                yield start

    def is_in(self, words: Sequence[str]) -> bool:
        """Whether these words hold the phrase."""
        return next(self.places(words), None) is not None


def _bits_of(by_stem: defaultdict[str, defaultdict[str, int]], is_match: IsMatch, word: str) -> int:
    alike = (by_stem[key] for key in stems(word) if key in by_stem)
    return sum(bits for words in alike for wanted, bits in words.items() if is_match(word, wanted))
