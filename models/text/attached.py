"""What is written onto a word without being part of it: emoji, elided words and particles.

These decide the index's keys, so changing them needs a migration that rebuilds it.
"""

import re

from models.patterns import lazy_re, lazy_regex

# Fixed ranges, since Unicode's list of emoji changes between its versions, and keys must not.
_PICTURE = r"[©®™ℹⓂ㊗㊙\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2934\u2935\u2b00-\u2bff\U0001f000-\U0001faff]"
_SKIN_TONE = lazy_re(r"(?<=.)[\U0001f3fb-\U0001f3ff]")
_EMOJI = lazy_re(
    rf"""( <a?:\w+:\d+>                                            # Discord's own
         | [\U0001f1e6-\U0001f1ff]{{2}} | [0-9\#*]\u20e3           # flags and keys
         | {_PICTURE} (?:\u200d{_PICTURE} | [\U000e0020-\U000e007f])*+ )""",
    re.VERBOSE | re.IGNORECASE,
)

# French, Italian and Catalan. Only before a vowel, which leaves "c'mon" alone.
_ELISION = lazy_re(
    r"""(?:(?: [cdjlmnstv] | (?:jus|lors|puis|quoi|pres|quel)?qu
             | (?:a|co|da|de|ne|su|que|be)ll | (?:ness|alc|ciasc|qualc)?un | quest | quant | tutt | sant
             | anch | senz | mezz | com | cos | dov
           )'(?=[aeiouhyàâæéèêëìíîïòóôœùúû]))+""",
    re.VERBOSE,
)
_JAPANESE_ENDING = lazy_regex(r"(?<=[\p{Han}\p{Katakana}ー])\p{Hiragana}++$")

# Korean particles and forms of "to be". Most of those with two shapes are 이 and the shape after a vowel.
_AFTER_CONSONANT = {"이", "은", "을", "과", "으로", "으로서", "으로써", "아"}
_AFTER_VOWEL = {
    *("가", "는", "를", "와", "나", "랑", "야", "여", "든", "든지", "며", "면", "지", "네", "잖아"),
    *("다", "라", "란", "라고", "라는", "라도", "라면"),
    *("라서", "예요", "에요", "였다", "었다", "였어", "었어"),
}
_AFTER_VOWEL_OR_L = {"로", "로서", "로써"}
_AFTER_ANY = {
    *("의", "에", "에서", "에게", "에게서", "한테", "한테서", "께", "께서", "엔", "에선", "에겐", "더러"),
    *("도", "만", "만큼", "까지", "부터", "보다", "처럼"),
    *("같이", "마다", "조차", "마저", "밖에", "뿐", "대로"),
    *("하고", "이고", "끼리", "들", "요", "인", "인데", "인가", "인지", "임", "입니다", "입니까"),
}
_PARTICLES = _AFTER_CONSONANT | _AFTER_VOWEL | _AFTER_VOWEL_OR_L | _AFTER_ANY
_LONGEST_PARTICLE = max(map(len, _PARTICLES))
_FINALS = 28  # A syllable's code, counted from 가 and modulo this, is its last consonant, or 0 for none.
_FINAL_L = 8
# Letters outside a syllable, as in the laugh ㅋㅋ, in their typed and their normalized forms.
LONE_JAMO = "".join(map(chr, [*range(0x3131, 0x3164), *range(0x1100, 0x1176)]))


def split_at_emoji(word: str) -> tuple[list[str], list[str]]:
    """Splits a word into its runs of other characters, some empty, and its emoji without skin tones."""
    parts = _EMOJI.split(_SKIN_TONE.sub("", word))
    return parts[::2], parts[1::2]


def without_elision(word: str) -> str:
    """Returns a folded word without the "l'" of "l'horloge"."""
    elision = _ELISION.match(word)
    return word[elision.end() :] if elision else word


def without_particles(word: str) -> list[str]:
    """Returns what is left of a word without its Japanese or Korean particles, likeliest first.

    A Korean word can have several readings: 바다 is "sea", and could be 바 with a particle.
    """
    word = word.rstrip(LONE_JAMO) or word
    if not _is_syllable(word[-1:]):
        return [_JAPANESE_ENDING.sub("", word)]
    # A reading of one syllable is most often wrong, so it never takes the place of a longer one.
    ends = [end for end in word_ends(word) if max(_particle_starts(word, end), default=0) <= 1]
    return [word[:end] for end in sorted(ends, key=lambda end: (end == 1, end))]


def word_ends(word: str) -> set[int]:
    """Returns each place in a word that only Korean particles follow, its end included."""
    ends = {len(word), len(word.rstrip(LONE_JAMO))}
    for end in range(len(word), 1, -1):
        if end in ends:
            ends.update(_particle_starts(word, end))
    return ends


def _particle_starts(word: str, end: int) -> list[int]:
    """Returns where a Korean particle that stops at `end` could start."""
    starts = range(max(end - _LONGEST_PARTICLE, 1), end)
    return [at for at in starts if word[at:end] in _PARTICLES and _may_follow(word[at:end], word[at - 1])]


def _may_follow(particle: str, letter: str) -> bool:
    if particle in _AFTER_ANY or not _is_syllable(letter):
        return True
    final = (ord(letter) - ord("가")) % _FINALS
    if particle in _AFTER_VOWEL_OR_L:
        return final in (0, _FINAL_L)
    return (particle in _AFTER_VOWEL) == (final == 0)


def _is_syllable(letter: str) -> bool:
    return "가" <= letter <= "힣"
