"""Parsing what people type after `!babble` and the commands like it."""

import re
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

from models.errors import BadInput
from models.names import JOINERS
from models.patterns import lazy_re
from models.request import CHAT_OPTIONS
from models.scope import Speaker

MEMBER_MENTION = lazy_re(r"<@!?([0-9]{1,19})>")
CHANNEL_MENTION = lazy_re(r"<#([0-9]{1,19})>")

_WORD_NAMES = "|".join(name for name, option in CHAT_OPTIONS.items() if option.is_number or option.choices)
_TEXT_NAMES = "|".join(
    name for name, option in CHAT_OPTIONS.items() if not (option.is_number or option.choices)
)
_WORD_OPTION = lazy_re(rf"(?<!\S)({_WORD_NAMES}):\s*(\S*)", re.IGNORECASE | re.ASCII)
_TEXT_OPTION = lazy_re(
    rf"""(?<!\S)((?a:{_TEXT_NAMES})):\s*(?:["“]([^"”]*)["”]|(.*))""", re.IGNORECASE | re.DOTALL
)
# Not a link, an emoji or "re:zero", and not what is given as a name or a topic.
_OTHER_OPTION = lazy_re(r"""(?<!\S)(?<!\bas )(?<!\babout )[a-z][a-z_-]{2,}:["“]?\w++(?!:)""", re.IGNORECASE)
_BEFORE_A_MEMBER = lazy_re(r"\A\s*(?:like|as|about|for|with|between)\s+(?=<@)", re.IGNORECASE)
_SOURCE_WORD = lazy_re(r"(?:me|server|as|and|[+&]|[#@]\S+),?", re.IGNORECASE)
_JOINED_CHANNEL = lazy_re(r" (?:and|vs|[+&]) #([^\W\d][^\s,]*)", re.IGNORECASE)
_MENTION = lazy_re(f"{MEMBER_MENTION.pattern}|{CHANNEL_MENTION.pattern}")


@dataclass(slots=True)
class TypedRequest:
    """A request as it was typed, before its names are looked up. With nothing set, it is this channel's."""

    authors: list[int | Speaker] = field(default_factory=list)  # Members' ids, and names that are looked up.
    channels: list[int | str] = field(default_factory=list)  # Ids, or names that Discord did not link.
    whole_server: bool = False
    names: list[str] = field(default_factory=list)  # The words after `as`: names first, then any others.
    words: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)  # Keywords of `Request`.

    @property
    def is_imitation(self) -> bool:
        """Whether it asks for anyone's style."""
        return bool(self.authors or self.names)

    def plus(self, member: int | None, channel: int | None, name: str) -> "TypedRequest":
        """Adds the sources that a slash command was given apart from its text."""
        return replace(
            self,
            authors=[*self.authors, *([member] if member else [])],
            channels=[*self.channels, *([channel] if channel else [])],
            names=[*name.split(), *(["and"] if name and self.names else []), *self.names],
        )


def parse_request(text: str, caller: int | None) -> TypedRequest:
    """Reads sources, options and words. Raises BadInput for an unknown option, or a bad value.

    Mentions and options count wherever they stand, but `me`, `server` and `as` only before any other word.
    """
    request = mentions_in(text)
    request.options, text = _take_options(_BEFORE_A_MEMBER.sub("", text))
    if _OTHER_OPTION.search(text):
        raise BadInput(f"There is no such option. I know {', '.join(f'`{name}:`' for name in CHAT_OPTIONS)}.")
    words = deque(_MENTION.sub(" ", text).split())
    while words:
        word = words[0].lower().removesuffix(",") or ","
        if word == "me" and caller:
            request.authors.append(caller)
        elif word == "server":
            request.whole_server = True
        elif re.fullmatch(r"#[^\W\d]\S*", word):
            request.channels.append(word[1:])
        elif word == "as" and len(words) > 1:
            names, about, topic = " ".join(list(words)[1:]).partition(" about ")
            request.channels += _JOINED_CHANNEL.findall(names)
            return replace(request, names=(_JOINED_CHANNEL.sub("", names) + about + topic).split())
        elif re.fullmatch(r"@\w\S*", word) and word not in ("@everyone", "@here"):
            return replace(request, names=list(words))
        elif not (word in JOINERS and (request.authors or request.channels)):
            break
        elif request.authors and len(words) > 1 and not _SOURCE_WORD.fullmatch(words[1]):
            break  # A name may follow, as in "@mia and Pirate", so the joiner stays to tell of it.
        words.popleft()
    return replace(request, words=list(words))


def mentions_in(text: str) -> TypedRequest:
    """Returns a request for the members and channels that a text mentions."""
    return TypedRequest(
        authors=[int(id) for id in MEMBER_MENTION.findall(text)],
        channels=[int(id) for id in CHANNEL_MENTION.findall(text)],
    )


def _take_options(text: str) -> tuple[dict[str, Any], str]:
    """Splits text into its options and the rest. A text option that is not in quotes runs to the end."""
    options: dict[str, Any] = {}

    def take_word(found: re.Match[str]) -> str:
        name = found[1].lower()
        options[name] = _value_of(name, found[2].lower())
        return " "

    def take_text(found: re.Match[str]) -> str:
        name = found[1].lower()
        options[name] = " ".join(_MENTION.sub(" ", found[2] or found[3] or "").split())
        if not options[name]:
            raise BadInput(f"`{name}:` takes some words, as in `{name}:good morning`.")
        return " "

    return options, _TEXT_OPTION.sub(take_text, _WORD_OPTION.sub(take_word, text))


def _value_of(name: str, word: str) -> int | str:
    """Returns the choice or the number that a word gives an option. Raises BadInput if it is neither."""
    option = CHAT_OPTIONS[name]
    if option.choices:
        if word not in option.choices:
            *others, last = (f"`{choice}`" for choice in option.choices)
            raise BadInput(f"`{name}:` takes {', '.join(others)} or {last}.")
        return word
    least, most = option.chat_range
    if not (re.fullmatch(r"[0-9]{1,6}", word) and least <= int(word) <= most):
        raise BadInput(f"`{name}:` takes a number from {least} to {most}.")
    return int(word)
