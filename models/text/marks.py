"""Quotes, brackets and markdown: whether a sentence uses them safely, and mending one that does not."""

import re
from collections.abc import Container

import regex

from models.patterns import lazy_re, lazy_regex
from models.text.cleaning import is_command

# Dropping one mark can unmatch another, so mending repeats. More rounds would save only text that is
# built to need them, and let it cost more time.
MOST_MENDS = 12

SPANISH_MARKS = {"¿": "?", "¡": "!"}

_CLOSER_OF = dict(zip("([{“‘「『（《【", ")]}”’」』）》】", strict=True))
_CLOSERS = frozenset(_CLOSER_OF.values())
_MARK = lazy_re(
    r"""
      (?P<literal> <a?:\w+:\d+> | ¯\\?_\(ツ\)_/¯ | (?<!\w)[:;=]['-]?[()]+ )  # emoji and smileys
    | [()\[\]{}“”「」『』（）《》【】«»„"`] | \|\| | ~~ | \*{2,3} | __
    | (?<![^\s(“"—-])‘(?=\S) | (?<=\S)’(?!\w)
    | (?<![^\W_])(?:\*(?=[^\s*])|_(?=[^\s_])) | (?<=\S)[*_](?![^\W_])
    """,
    re.VERBOSE,
)
_HAS_MARK = lazy_re(r"""[()\[\]{}“”‘’「」『』（）《》【】«»„"`|~*_]""")
_SPANISH_MARK = lazy_re(r"[¿¡]|[?!]+")
_LINE_MARKS = lazy_re(r"(?:(?:#{1,3}|-#|>|>>>|[*-]) )+")
_LINK_JOINT = lazy_re(r"(\]\s?)\([\s(]*")

_SMILEY = lazy_regex(
    r"""
      # On their side: :] >:( 8) :o) =') :-* and, with the mouth first, (: )-: [=
      (?: [:;=] ['"’]? [-^o]? | (?<!\S) (?:8 [-^o]? | B [-^]? | [xX%] -?) ) (?: \)++ | \(++ | [\]\[}{] )
      (?![\w(\[{])
    | (?<!\S) [:;] -? \* (?![\w*])
    | (?<!\S) [()\[\]] -? '? [:;=] (?![^\s.,!?])
      # Upright, with an eye on each side of the mouth: ^_^ *_* -__- ;_; (*^^*) (^^ ^^)
    | [(（]? \*? (?: (?P<eye>[-^*;.=><@+~•°・ㅠㅜ]) _{1,9} (?:(?P=eye)|[><]) | \^[-.oω▽]?\^ ) [*;]? [)）]?
    | (?<!\w) (?: [oO0] __ [oO0] | (?P<tear>[TxXuU]) __ (?P=tear) ) (?!\w)
      # A face in brackets, which holds a symbol and no word: (´・ω・`) (*≧▽≦) (_ _) (>_<)
    | [(（] (?= [^()（）]{0,20} (?:[´｀＾・･ωД∀▽∇≧≦°ﾟ゜◕‿•ಠ╥￣；\^]|_\ _|>_<) )
      (?: (?!\p{L}{3}|[0-9]|\|\||[a-zA-Z]{2}) [^()（）\[\]"] ){2,20}+ [)）]
      # Japanese leaves the bracket of a laugh or a tear open.
    | [(（] [笑泣汗爆涙] (?![^\s\p{P}])
      # Russian has no eyes: привет))) and дождь((
    | (?<!\S) [\p{L}\p{M}'’!?.,]*+ (?: \){2,}+ | \({2,}+ ) (?![^\s.,!?"»])
    """,
    regex.VERBOSE,
)
# One bracket is a smiley only among Cyrillic words. Elsewhere it has more likely lost its partner.
_LONE_BRACKET = lazy_regex(r"""(?<![()])(?:\)++|\(++)(?![^\s.,!?"»])""")
_CYRILLIC = lazy_regex(r"\p{Cyrillic}")


def is_presentable(text: str) -> bool:
    """Returns whether every mark is matched, and the text is no heading, masked link or bot command."""
    return not (_LINE_MARKS.match(text) or is_command(text) or _unmatched(text) or _LINK_JOINT.search(text))


def presentable(text: str) -> str:
    """Removes unmatched marks and whatever else fails `is_presentable`. Returns "" if it cannot be mended."""
    for _ in range(MOST_MENDS):
        if is_presentable(text):
            return text
        text = " ".join(_mended_once(text).split())
    return ""


def smiley_places(text: str) -> set[int]:
    """Returns the index of each character that may be part of a smiley."""
    smileys = list(_SMILEY.finditer(text))
    if not text.isascii() and _CYRILLIC.search(text):
        smileys += _LONE_BRACKET.finditer(text)
    return {at for smiley in smileys for at in range(*smiley.span())}


def _mended_once(text: str) -> str:
    if unmatched := _unmatched(text):
        dropped = {at for mark in unmatched for at in range(*mark.span())}
        return "".join(letter for at, letter in enumerate(text) if at not in dropped)
    if _LINK_JOINT.search(text):
        return _LINK_JOINT.sub(r"\1", text)
    if line_marks := _LINE_MARKS.match(text):
        return text[line_marks.end() :]
    command_sign = next(letter for letter in text if not letter.isalpha())
    return text.replace(command_sign, "", 1)


def _unmatched(text: str) -> list[re.Match[str]]:
    strays = _unpaired(text, ()) if _HAS_MARK.search(text) else []
    if strays and (smileys := smiley_places(text)):  # Only now, since finding smileys takes longer.
        strays = min(strays, _unpaired(text, smileys), key=len)
    return strays + _unclosed_spanish(text) if "¿" in text or "¡" in text else strays


def _unclosed_spanish(text: str) -> list[re.Match[str]]:
    """Returns each ¿ or ¡ that is never closed, or is closed by the other's mark, together with that mark."""
    strays: list[re.Match[str]] = []
    opened: list[re.Match[str]] = []
    for mark in _SPANISH_MARK.finditer(text):
        if mark[0] in SPANISH_MARKS:
            opened.append(mark)
        elif opened and SPANISH_MARKS[opened[-1][0]] not in mark[0]:
            strays += [opened.pop(), mark]
        else:
            closers = set(mark[0])
            while opened and SPANISH_MARKS[opened[-1][0]] in closers:
                opened.pop()
    return strays + opened


def _unpaired(text: str, smileys: Container[int]) -> list[re.Match[str]]:
    """Finds the marks without a partner. One in `smileys` needs none, though it may close a bracket."""
    strays: list[re.Match[str]] = []
    opened: list[re.Match[str]] = []
    in_doubt = False  # Whether what closed a quote may have been an apostrophe or inches, leaving it open.
    for mark in _MARK.finditer(text):
        if mark["literal"]:
            continue
        if mark.start() in smileys:
            if opened and mark[0] == _CLOSER_OF.get(opened[-1][0]):
                opened.pop()
        elif opened and mark[0] in _closers_for(opened[-1][0]):
            opened.pop()
            in_doubt = in_doubt or _may_be_no_quote(mark)
        elif _may_be_no_quote(mark):
            continue
        elif in_doubt and mark[0] in '’”"' and (mark[0] != '"' or _faces_left(mark)):
            in_doubt = False
        elif mark[0] in _CLOSERS or _faces_left(mark):
            strays.append(mark)
        else:
            opened.append(mark)
    return strays + opened


def _closers_for(opener: str) -> tuple[str, ...]:
    # German and French quotes point either way.
    return {"«": ("»",), "»": ("«",), "„": ("“", "”")}.get(opener) or (_CLOSER_OF.get(opener, opener),)


def _may_be_no_quote(mark: re.Match[str]) -> bool:
    """Whether it may be an apostrophe, as in the Westons’ house, or stand for inches, as in a 27" screen."""
    before = mark.string[mark.start() - 1 : mark.start()]
    return before.isalnum() if mark[0] == "’" else mark[0] in '"”' and before.isnumeric()


def _faces_left(mark: re.Match[str]) -> bool:
    """Returns whether a mark that could open or close sits at the end of a word, as a closer does."""
    before, after = mark.string[mark.start() - 1 : mark.start()], mark.string[mark.end() : mark.end() + 1]
    return mark[0] not in _CLOSER_OF and bool(before.strip()) and not after.strip()
