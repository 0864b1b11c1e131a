"""Text made letter by letter."""

from array import array
from random import Random

from models.errors import BadInput
from models.lab.checks import require_whole

MAX_LETTER_ORDER = 10
_NOWHERE = -1


def markov_text(
    text: str, n: int, length: int = 100, seed: str | None = None, *, rng: Random | None = None
) -> str:
    """Exactly `length` characters: `seed`, then letters drawn from what follows the last `n` in `text`.

    A seed that `text` lacks is continued from as much of its ending as `text` has.
    A dead end restarts at a random place.
    """
    require_whole("The letter order", n, least=1, most=MAX_LETTER_ORDER)
    require_whole("length", length, least=0)
    seed = "" if seed is None else seed
    if not isinstance(text, str) or not text:
        raise BadInput("There is no text to learn letters from.")
    if not isinstance(seed, str):
        raise BadInput("seed is the text to start with; for repeatable draws, pass rng=random.Random(1).")
    if len(seed) > length:
        raise BadInput(f"The starting text has {len(seed)} characters, more than the length of {length}.")

    rng = rng or Random()
    index = _ContextIndex(text, n)
    letters = list(seed + _bridge(text, n, seed, rng))
    context = "".join(letters[-n:])
    while len(letters) < length:
        if followers := index.followers(context):
            added = rng.choice(followers)
        else:
            start = rng.randrange(max(1, len(text) - n))
            added = text[start : start + n]
        letters.extend(added)
        context = (context + added)[-n:]
    return "".join(letters[:length])


def _bridge(text: str, n: int, seed: str, rng: Random) -> str:
    """The letters that grow the longest known ending of `seed` into a whole context."""
    for known in range(min(n, len(seed)), 0, -1):
        places = array("i")
        place = _NOWHERE
        while 0 <= (place := text.find(seed[-known:], place + 1)) < len(text) - known:
            places.append(place)
        if places:
            place = rng.choice(places)
            return text[place + known : place + n]
    return ""


class _ContextIndex:
    """Finds what follows any `n` letters of a text.

    A dict of every context takes over a hundred bytes a letter at high orders, and stalls other threads
    when it grows. This is a hash table in two flat arrays, eight bytes a letter at any order: each
    bucket holds its latest place in the text, and each place points to the one before it.
    """

    def __init__(self, text: str, n: int) -> None:
        self._text = text
        self._n = n
        self._latest = array("i", [_NOWHERE]) * len(text)
        self._earlier = array("i", [_NOWHERE]) * len(text)
        self._followers: dict[str, str] = {}
        for place in range(len(text) - n):
            bucket = hash(text[place : place + n]) % len(text)
            self._earlier[place] = self._latest[bucket]
            self._latest[bucket] = place

    def followers(self, context: str) -> str:
        """Every letter that follows `context`, repeats included. Each context is looked up only once."""
        if context not in self._followers:
            found = []
            place = self._latest[hash(context) % len(self._text)]
            while place != _NOWHERE:
                if self._text[place : place + self._n] == context:
                    found.append(self._text[place + self._n])
                place = self._earlier[place]
            self._followers[context] = "".join(found)
        return self._followers[context]
