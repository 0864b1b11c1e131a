"""Seeing through the spellings that people use to get a word past a filter."""

import unicodedata

from models.patterns import lazy_regex

# Invisible characters, and the accents and strokes that any letter can take. The vowel signs of Indian
# scripts and the like are not among them, since they are no disguise.
_DECORATION = lazy_regex(
    r"[\p{Default_Ignorable_Code_Point}\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
    r"\ufe20-\ufe2f]+"
)
# For each Latin letter: the Cyrillic, Greek, small-capital and stroked ones that pass for it in some case.
_LOOKALIKES = {
    "a": "аαɑᴀ",
    "b": "вβʙ",
    "c": "сᴄ",
    "d": "ԁᴅđ",
    "e": "еεᴇ",
    "f": "ꜰ",
    "g": "ɡɢ",
    "h": "нһʜħ",
    "i": "іιıɪɨ",
    "j": "јᴊ",
    "k": "кκᴋ",
    "l": "ӏʟł",
    "m": "мᴍ",
    "n": "ηɴ",
    "o": "оοᴏø",
    "p": "рρᴘ",
    "q": "ԛ",
    "r": "ʀ",
    "s": "ѕꜱ",
    "t": "тτᴛŧ",
    "u": "υᴜ",
    "v": "νᴠ",
    "w": "ԝᴡ",
    "x": "хχ",
    "y": "уʏ",
    "z": "ᴢ",
}
_AS_LATIN = str.maketrans({other: latin for latin, others in _LOOKALIKES.items() for other in others})
_CYRILLIC_AND_GREEK = [lazy_regex(r"\p{Cyrillic}"), lazy_regex(r"\p{Greek}")]
_INTO_ALPHABET = {
    alphabet: str.maketrans(
        {latin: found[0] for latin, others in _LOOKALIKES.items() if (found := alphabet.search(others))}
    )
    for alphabet in _CYRILLIC_AND_GREEK
}
_CAPITALS_AS_LATIN = str.maketrans("ΖΗΜΝΥ", "ZHMNY")  # Their small forms look like other letters, or none.
# Blank characters, and the emoji that normalizing would turn into letters or digits of the word before.
_GAP = lazy_regex(r"\p{Default_Ignorable_Code_Point}+|[™ℹⓂ]|[0-9]\ufe0f?\u20e3")


def appearances(text: str) -> set[str]:
    """Returns text as it is, and as it looks: with Greek capitals as Latin, and blank characters as gaps."""
    if text.isascii():
        return {text}
    latin = text.translate(_CAPITALS_AS_LATIN)
    return {text, latin, _GAP.sub(" ", latin)}


def undisguised(folded: str) -> str:
    """Removes accents and invisible characters from folded text, and turns lookalike letters into Latin."""
    if folded.isascii():
        return folded
    return _without_accents(folded).translate(_AS_LATIN)


def undisguised_with_accents(folded: str) -> set[str]:
    """As `undisguised`, for finding a word that has accents or another alphabet of its own.

    Letters are read with their accents and without. Lookalikes are read as they are, as Latin, and as
    Cyrillic or Greek in a word that has such letters.
    """
    plain = unicodedata.normalize("NFC", _DECORATION.sub("", folded))
    found = {plain, plain.translate(_AS_LATIN), _without_accents(folded)}
    for alphabet, table in _INTO_ALPHABET.items():
        if alphabet.search(plain):
            found.add(" ".join(w.translate(table) if alphabet.search(w) else w for w in plain.split()))
    return found


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _DECORATION.sub("", unicodedata.normalize("NFD", text)))
