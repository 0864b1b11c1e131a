"""Word breaks for Chinese, Japanese and Thai, which are written without spaces.

The breaks are stored, so a new version of BudouX cannot change what an old message taught.
"""

from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from models.patterns import lazy_regex
from models.text.words import GLUE

if TYPE_CHECKING:
    import budoux

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"

_HAS_UNSPACED = lazy_regex(f"[{UNSPACED}]")
_KANA = lazy_regex(r"[\p{Hiragana}\p{Katakana}]")
_THAI = lazy_regex(r"\p{Thai}")
_CLAUSE_END = lazy_regex(r"[。！？，、；：﹔][\p{Pe}\p{Pf}]*")
# `\X` pairs up flags by counting back along their whole row from each one, so a row is taken at once.
_GRAPHEME = lazy_regex(r"(?:\p{Regional_Indicator}+(?=\p{Regional_Indicator}))?\X")
# Punctuation stays with its word, and words of other scripts stay whole.
_MAY_BREAK = lazy_regex(
    rf"(?<![\p{{Ps}}\p{{Pi}}])(?=[{UNSPACED}「『（《“])|(?<=[{UNSPACED}。！？，、；：」』])(?=[\p{{L}}\p{{N}}])"
)


def break_words(line: str) -> str:
    """Puts GLUE and a space at each word break that a line was written without."""
    if line.isascii() or not _HAS_UNSPACED.search(line):
        return line
    language = "ja" if _KANA.search(line) else _chinese_of(line)
    return " ".join(f"{GLUE} ".join(_pieces(run, language)) for run in line.split(" "))


def _pieces(run: str, language: str) -> list[str]:
    if not _HAS_UNSPACED.search(run):
        return [run]
    parser = _parser("th" if _THAI.search(run) else language)
    breaks = {*accumulate(map(len, parser.parse(run))), *(end.end() for end in _CLAUSE_END.finditer(run))}
    breaks &= {grapheme.start() for grapheme in _GRAPHEME.finditer(run)}
    cuts = [0, *sorted(at for at in breaks if _MAY_BREAK.match(run, at)), len(run)]
    return [run[start:end] for start, end in pairwise(cuts)]


def _chinese_of(line: str) -> str:
    simplified, traditional = (len(line.encode(charset, "ignore")) for charset in ("gb2312", "big5"))
    return "zh-hans" if simplified >= traditional else "zh-hant"


@cache
def _parser(language: str) -> "budoux.Parser":
    import budoux

    return {
        "th": budoux.load_default_thai_parser,
        "ja": budoux.load_default_japanese_parser,
        "zh-hans": budoux.load_default_simplified_chinese_parser,
        "zh-hant": budoux.load_default_traditional_chinese_parser,
    }[language]()
