"""Finding links, GIF links, e-mail addresses and mentions, in time proportional to the text's length.

A pattern that reads an open-ended run must start only where that run starts, or it would read the
run again from each of its characters. Most of the look-behinds here are for that.
"""

import re
from urllib.parse import unquote

from models.patterns import lazy_re

MENTION = r"<(?:@[!&]?|\#)\d+>|(?<!\w)(?:@[\w./-]*\w)++|@(?:everyone|here)"

# Chinese, Japanese and Thai run straight into a link, so their letters are no part of a host's name.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u9fff"
# They have both cases as it is, and so many letters are slow to compile with IGNORECASE.
_LETTER = rf"(?-i:[^\W\d_{_UNSPACED}])"
_IN_LABEL = rf"(?-i:[^\W_{_UNSPACED}]|-)"
_HOST_START = rf"(?<!{_IN_LABEL})(?<!{_IN_LABEL}\.)"
_LABELS = rf"(?:{_IN_LABEL}++\\?\.)+"
# These tell a host from a file, as in `app.js:12`. One that is also a kind of file would cost file names.
_COMMON_ENDING = (
    "(?:com|net|org|edu|gov|info|io|gg|gift|me|tv|co|ly|be|xyz|dev|app|eu|us|ca|au"
    "|de|uk|fr|ru|jp|cn|br|nl|se|dk|fi|it|es|ch|at|cz|kr)"
)
_PORT = r":\d{2,5}(?!\d)"
_MARKDOWN = r"[*_~\\]{0,4}"

_ACROSS_WORDS = lazy_re(
    r"""
      !?\[[^\[\]\n]*+\]\(\s*+<?[a-z]++:[^\s)\[]*+[^\n)]{0,200}+\)  # a masked link
    | </[^<>:\n]++:\d++>                                           # a slash command
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WITHIN_A_WORD = lazy_re(
    rf"""
      <?(?<![a-z0-9])(?:[a-z0-9]++\\?:\\?/\\?/|www\.|magnet:\?)\S+
    | <(?:[a-z][a-z0-9+.-]*+:/|mailto:|tel:|sms:)[^\s<>]++>
    | (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+                         # an e-mail address
    | {_HOST_START}(?<!\\\.)(?:
          (?<!/)(?<!/\.){_LABELS}(?:{_LETTER}{{2,}}+|xn--[a-z0-9-]++)(?:{_PORT})?/  # example.com/page
        | {_LABELS}{_COMMON_ENDING}(?:\.?{_MARKDOWN}/|{_PORT}|[?\#]\w++=)
        | (?:\d{{1,3}}\.){{3}}\d{{1,3}}(?:{_PORT})?/(?={_LETTER})           # but not 10.0.0.0/8
      )\S*
    | (?<=[{_UNSPACED}])\.{_COMMON_ENDING}/\S*
    | discord(?:app)?{_MARKDOWN}[.。．]{_MARKDOWN}(?:gg|com|gift|new){_MARKDOWN}[/\\]\S*
    | <id:\w++> | {MENTION}
""",
    re.VERBOSE | re.IGNORECASE,
)
# Each match of _WITHIN_A_WORD holds one of these, and looking for them is many times quicker.
_HINT = lazy_re(r"[/\\@<.:](?:(?<![.:])|(?<=[wW]{3}\.)|(?<=\.)\w{2,4}[:?#]\w|\?)")

# The links that Discord's GIF picker posts are the only ones that can be learned.
# Only a page's own address: a query could carry a secret or a tracker, and a longer path could lead anywhere.
# Of escaped ASCII it takes only a title's punctuation, which cannot end a path: ! " $ & ' ( ) + ,
_GIF_LINK = lazy_re(
    r"""https://(?:
          tenor\.com/(?:[a-z]{2,3}(?:-[A-Z0-9]{2,3})?/)?view
        | giphy\.com/(?:gifs|stickers)
        | klipy\.com/(?:gifs|stickers)
    )/(?P<title>(?:[^\W_]|%[89A-Fa-f][0-9A-Fa-f]|%2[1246789BbCc]|[_-]){1,400})""",
    re.VERBOSE,
)


def link_spans(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each link, e-mail address and mention. They come in no order."""
    spans = []
    if "](" in text or "</" in text:
        spans = [found.span() for found in _ACROSS_WORDS.finditer(text)]
        text = _ACROSS_WORDS.sub(lambda found: " " * len(found[0]), text)
    end = 0
    while hint := _HINT.search(text, end):
        start = text.rfind(" ", 0, hint.start()) + 1
        end = text.find(" ", hint.end())
        if end < 0:
            end = len(text)
        spans += [found.span() for found in _WITHIN_A_WORD.finditer(text, start, end)]
    return spans


def is_gif(text: str) -> bool:
    """Returns whether the text is one link from the GIF picker, and nothing else."""
    return _GIF_LINK.fullmatch(text) is not None


def gif_words(link: str) -> str:
    """Returns the words in a GIF's link, for blocks and topics, or "" if it is no such link."""
    found = _GIF_LINK.fullmatch(link)
    return " ".join(re.split(r"[_-]+", unquote(found["title"]))).strip() if found else ""
