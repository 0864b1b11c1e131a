"""Finding what is pasted by mistake: keys, tokens, phone and card numbers, and public IP addresses.

Each is known by its shape alone, so a password that looks like a word is not found.
"""

import re
import string

from models.patterns import lazy_re
from models.text.secret_numbers import number_spans

# Lower, and more long names pass for keys. Higher, and an AWS key id is missed.
LEAST_KEY_CHARS = 20
# A random run changes between digits, small letters and capitals about 0.4 times a character, and a
# name in camel case about 0.15 times. Lower, for either number, finds more keys and costs more names.
LEAST_CHANGES_PER_CHAR = 0.15  # For a run that is not mostly words.
SURE_CHANGES_PER_CHAR = 0.35  # For any run.
# The share of a run that may look like words. Higher finds more keys and costs more names.
MOST_WORD_SHARE = 0.55

_KEY_TITLE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?"
_PRIVATE_KEY = lazy_re(rf"[-—]{{1,5}} ?BEGIN {_KEY_TITLE}.*?(?:END {_KEY_TITLE} ?[-—]*|\Z)", re.DOTALL)
# A game's or a product's key, which can be shorter than any other.
_PRODUCT_KEY = lazy_re(r"(?<![A-Za-z0-9-])[A-Z0-9]{5}(?:-[A-Z0-9]{5}){2,4}(?![A-Za-z0-9-])")
_KEY_RUN = lazy_re(r"[\w+/=-]++(?:[.:][\w+/=-]++)*+", re.ASCII)
# Every message is checked for digits and a long run, and bytes do that several times quicker than a pattern.
_DIGITS = string.digits.encode()
_KEY_CHARS = (string.ascii_letters + string.digits + "_+/=-.:").encode()
_KEY_CHARS_AS_X = bytes.maketrans(_KEY_CHARS, b"x" * len(_KEY_CHARS))
_LONG_RUN = b"x" * LEAST_KEY_CHARS
_KNOWN_KEY = lazy_re(
    r"""
      [\w-]{23}\.[\w-]{6,7}\.[\w-]{27} | webhooks/\d{17,20}/                    # Discord
    | \d{8}:[\w-]{35}                                                           # Telegram
    | [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}                      # a UUID
    | (?<![A-Za-z0-9])(?:
          eyJ[\w-]{12}                                                          # a JSON Web Token
        | oauth:[a-z0-9]{30}                                                    # Twitch
        | (?=[A-Z]{0,31}[2-7])[A-Z2-7]{32}(?![A-Za-z0-9])                       # a two-factor seed
        | (?:AKIA|ASIA)[A-Z0-9]{16}                                             # AWS
        | (?:AIza|ya29\.|GOCSPX-)[\w-]{20}                                      # Google
        | (?:sk-|[sr]k_(?:live|test)_|whsec_|xox[a-z]-|xapp-|glpat-|github_pat_)[\w-]{16}
        | (?:gh[pousr]|hf|npm|gsk|shpat|dop_v1)_[A-Za-z0-9]{30}
        | (?:mfa\.|pypi-)[\w-]{40} | SG\.[\w-]{22}\.
      )
    """,
    re.VERBOSE | re.ASCII,
)
_HEX_RUN = lazy_re(r"[0-9a-fA-F]{32,}")
_CHANGE_OF_KIND = lazy_re(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9]|[A-Z][a-z])|[0-9](?=[A-Za-z])")
_WORD_LIKE = lazy_re(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}")
_VOWEL = lazy_re(r"[aeiouy]", re.IGNORECASE)

# Each secret number holds seven digits close together, or the start of an IP address.
_NUMBER_HINT = lazy_re(r"\d(?:(?:\D{0,3}\d){6}|(?:[.．]\d{1,3}){3}|[0-9a-fA-F]{3}:)")
_EMOJI_OR_TIMESTAMP = lazy_re(r"<a?:\w{1,32}:\d{1,20}>|<t:-?\d{1,13}(?::[a-zA-Z])?>", re.ASCII)
_AS_ASCII = str.maketrans(
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९" + "＋（）．－‐‑‒–−ー\xa0\u202f\u3000",
    "0123456789" * 4 + "+().-------   ",
)


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each secret in the text. They come in no order, and may overlap."""
    spans = [block.span() for block in _PRIVATE_KEY.finditer(text)] if "PRIVATE KEY" in text else []
    if text.count("-") > 1:
        spans += [key.span() for key in _PRODUCT_KEY.finditer(text) if _mixes_letters_and_digits(key[0])]
    in_ascii = text.encode("ascii", "replace")
    may_have_digits = not text.isascii() or in_ascii.translate(None, _DIGITS) != in_ascii
    has_numbers = may_have_digits and _NUMBER_HINT.search(text) is not None
    has_long_run = in_ascii.translate(_KEY_CHARS_AS_X).find(_LONG_RUN) >= 0
    if not (has_numbers or has_long_run):
        return spans

    # Neither step moves a character, so the spans hold for the text as it was given.
    text = _EMOJI_OR_TIMESTAMP.sub(lambda markup: "?" * len(markup[0]), text)
    if has_long_run:
        spans += [run.span() for run in _KEY_RUN.finditer(text) if _is_key(run[0])]
    if has_numbers:
        spans += number_spans(text if text.isascii() else text.translate(_AS_ASCII))
    return spans


def _mixes_letters_and_digits(run: str) -> bool:
    return any(map(str.isdigit, run)) and any(map(str.isalpha, run))


def _is_key(run: str) -> bool:
    if len(run) < LEAST_KEY_CHARS:
        return False
    if _KNOWN_KEY.search(run):
        return True
    if any(not digits.isdigit() and len(set(digits)) > 8 for digits in _HEX_RUN.findall(run)):
        return True
    return any(map(_looks_random, re.split("[.:=]", run)))


def _looks_random(run: str) -> bool:
    if len(run) < LEAST_KEY_CHARS or len(set(run.lower())) < 10:  # Laughter has few letters.
        return False
    changes_per_char = len(_CHANGE_OF_KIND.findall(run)) / len(run)
    if changes_per_char < LEAST_CHANGES_PER_CHAR:
        return False
    word_share = sum(len(word) for word in _WORD_LIKE.findall(run) if _has_vowels(word)) / len(run)
    return word_share <= MOST_WORD_SHARE or changes_per_char >= SURE_CHANGES_PER_CHAR


def _has_vowels(word: str) -> bool:
    """Returns whether it has one in five letters or more, as nearly every real word does."""
    return len(_VOWEL.findall(word)) * 5 >= len(word)
