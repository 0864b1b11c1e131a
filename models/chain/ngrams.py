"""The index's key: a word and the two after it, hashed into one sortable integer.

    | stem: 20 bits | punctuation: 4 | next word: 14 | word after: 10 | slot: 15 |

So a word in any punctuation, a word as the chain sees it, a pair and a triple are each one range of keys.
The slot shuffles the occurrences within a range and tells where in its message each is. The index holds no
text, and hashes can collide: whoever reads it checks the message.

A word with several stems, such as `pizza🍕`, is filed under the first. Its message gets one more key for each
other stem. That key's slot is past the message's bigrams, so a walk passes it over as it does a collision.

Changing anything here, or in the text functions used here, needs a migration that rebuilds the index.
"""

from collections.abc import Sequence
from zlib import crc32

from models.memo import Memo
from models.text.words import fold, stem, stems, stretches

EDGE = ""  # Stands before and after each sentence.
TEXT_HASHES = 2**31  # How many different ones `text_hash_of` gives.

_SLOTS = 1 << 15
_WIDTHS = (1 << 39, 1 << 25, _SLOTS)  # Of the ranges for one, two and three words.
_STEM_WIDTH = 1 << 43

WordCodes = tuple[int, int, int, tuple[int, ...]]
Span = tuple[int, int]  # The lowest and the highest key of a range.
EVERY_WORD: Span = (_STEM_WIDTH, 2**63 - 1)


class Codes(Memo[str, WordCodes]):
    """Each word's part of a key, as the first, the second and the third word, and its other stems' parts."""

    def __init__(self) -> None:
        super().__init__(_codes)


def text_hash_of(text: str) -> int:
    """Hashes a message's text in any case. The hash finds copies, and puts messages in a random order."""
    return crc32(fold(text).encode()) >> 1


def ngrams_of(text: str, text_hash: int, codes: Codes) -> list[int]:
    """Makes a message's keys: one for each sentence's start, each word, and each of the other stems."""
    ngrams: list[int] = []
    other_stems: set[int] = set()
    slot = text_hash % _SLOTS
    for stretch in stretches(text):
        # The parts of the last word as a first word, and of the last two as a pair. An edge's are 0.
        last, pair = 0, None
        for word in (*stretch.split(), EDGE, EDGE):
            as_first, as_second, as_third, others = codes[word]
            if pair is not None:
                ngrams.append(pair + (as_third + slot))  # No two have a bit in common.
                slot = (slot + 1) % _SLOTS
            last, pair = as_first, last + as_second
            if others:
                other_stems.update(others)
    if other_stems:
        # The hash spreads such keys over their stem's range, as the next words do for the others.
        rest = text_hash * _SLOTS % _STEM_WIDTH | (text_hash + _SLOTS - 1) % _SLOTS
        ngrams += [code | rest for code in sorted(other_stems)]
    return ngrams


def position_of(ngram: int, text_hash: int) -> int:
    """Returns which of its message's bigrams a key stands for, counted from 0."""
    return (ngram - text_hash) % _SLOTS


def span_of(words: Sequence[str], codes: Codes) -> Span:
    """Returns the range of keys of the occurrences of these words, up to three, in a row."""
    return spans_along(words, len(words), codes)[0]


def spans_along(words: Sequence[str], width: int, codes: Codes) -> list[Span]:
    """Returns the `span_of` each run of `width` words."""
    parts = [codes[word][:3] for word in words]
    # The first words' codes as first words, the second words' as second words, and so on.
    columns = ([part[column] for part in parts[column:]] for column in range(width))
    lows = map(sum, zip(*columns, strict=False))
    return [(low, low + _WIDTHS[width - 1] - 1) for low in lows]


def stem_span(word: str) -> Span:
    """Returns the range of keys of a word's occurrences, in any of its forms."""
    return span_of_stem(stem(word))


def span_of_stem(root: str) -> Span:
    """Returns the range of keys of the words that have this among their `stems`."""
    low = _stem_code(crc32(root.encode()))
    return low, low + _STEM_WIDTH - 1


def _codes(word: str) -> WordCodes:
    if word == EDGE:
        return 0, 0, 0, ()
    state = fold(word)
    roots = (state,) if state.isascii() and state.isalnum() else stems(word)
    whole = crc32(state.encode())
    root_hash, punctuation = (whole, 0) if roots[0] == state else (crc32(roots[0].encode()), whole % 15 + 1)
    return (
        _stem_code(root_hash) + punctuation * _WIDTHS[0],
        (whole % (2**14 - 1) + 1) * _WIDTHS[1],
        (whole % (2**10 - 1) + 1) * _WIDTHS[2],
        tuple(_stem_code(crc32(root.encode())) for root in roots[1:]) if len(roots) > 1 else (),
    )


def _stem_code(stem_hash: int) -> int:
    return (stem_hash % (2**20 - 1) + 1) * _STEM_WIDTH
