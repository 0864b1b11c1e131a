"""Recognising a command or an imitation that is asked for in other words, as in "please forget me"."""

import re
from typing import NamedTuple

from models.patterns import lazy_re

MOST_CHARS = 300  # Nobody asks for a command at greater length.

_ME = r"(?:me|my (?:data|messages|words))"
_OWN_WORDS = {
    rf"(?:forget|delete|erase) ?(?:all |everything )?(?:about |of |from )?{_ME}": "forgetme",
    rf"(?:stop (?:learning|storing)|(?:don['’]?t|do not) (?:learn|store)) (?:from )?{_ME}": "forgetme",
    r"opt[ -]?(?:me )?out": "forgetme",
    r"opt[ -]?(?:me )?(?:back )?in": "optin",
    r"(?:stop imitating|don['’]?t imitate|do not imitate) me": "imitation off",
    r"privacy": "privacy",
}
_ASKED_OF_THE_BOT = {**_OWN_WORDS, r"help(?: me)?|commands": "help"}  # For whoever does not know the prefix.
_AFTER_THE_PREFIX = {
    r"set up": "setup",
    r"scores|leaderboard": "guess scores",
    r"imitate|mimic": "babble me",
    r"(?:imitate|mimic|talk like) (.+)": r"babble as \1",
    r"unhush((?: .+)?)": r"hush off\1",
    # Or it would be taken for a channel, on the many servers that have a #help.
    r"(backfill|chatter|hush|ignore|listen|persona|reset|scene|settings|setup|stats|guess) help": r"help \1",
}
_COURTESY = lazy_re(
    r"""\A(?:(?: hey | hi | please | pls | (?:can|could|will|would)\ you
               | i(?:\ want|['’]d\ like)\ (?:you\ )?to ),?\ ){1,3}
      | (?:[\W_]{1,9}(?:please|pls|now|thanks))?(?:\W|<a?:\w{1,32}:\d{1,20}>){0,20}\Z""",
    re.IGNORECASE | re.VERBOSE,
)

# How to ask for an imitation. `rest` opens with the names, and `who` is nothing but names.
_IMITATIONS = (
    r"""(?P<order>imitate|mimic|impersonate|(?:talk|speak|babble)\ like
        |do\ an?\ (?:impression|imitation)\ of)\ (?P<rest>.*)""",
    r"""(?:(?:say\ something\ |act\ )?like|as
        |pretend\ (?:to\ be|(?:that\ )?(?:you['’]?re?|you\ are|u\ ?r)))\ (?P<rest>.*)""",
    r"what(?:\ would|['’]d)\ (?P<who>.{1,200}?)\ (?:say|think)\b[?!.,:]*(?P<rest>.*)",
    r"do\ (?:an?|your(?:\ best)?)\ (?P<who>.{1,200}?)\ impression\b[?!.,:]*(?P<rest>.*)",
    r"be\ (?P<who>.{1,200}?)(?:,?\ (?:please|pls))?"
    r"(?:[?!.]*|(?::|\ and\ (?=tell|say|talk)|\ about\b)(?P<rest>.*))",
)
_LEAD_IN = r"(?:(?:hey|hi|ok|so|now|please|pls|(?:can|could)\ (?:you|u)),?\ ){0,3}"
# In "be nice" and "what would you say" these are plain words, even where a member goes by one.
_NOT_A_NAME = lazy_re(
    r"""(?:an?\ |the\ )?(?:you|u|he|she|it|we|they|that|this|someone|yourself|nice|good|kind|cool
    |quiet|honest|real|serious|normal|funny|happy|careful|safe|well|patient|polite|brief|better|gone|there
    |back|mean|evil|man|friend)""",
    re.IGNORECASE | re.VERBOSE,
)

_OPENS_WITH_A_NAME = lazy_re(
    r"""as\s+(?!(?:
        i|you|u|he|she|it|we|they|an?|the|my|your|his|her|its|our|their|this|that|these|those
      | if|though|of|for|per|in|to|usual|always|ever|such|one|(?:some|any|every)\w*
      | (?-i:[a-z]{3,}ed) | \w+\s+as  # as promised, as soon as
    )\b)""",
    re.VERBOSE | re.IGNORECASE,
)


class Imitation(NamedTuple):
    """A prompt that reads like a request for someone's style. Its names are yet to be looked up."""

    who: str  # Nothing but names, or "" if it cannot be told where they end.
    rest: str  # What follows. Without `who`, it opens with the names.
    is_order: bool  # Whether it cannot be ordinary talk, as "like what?" can.


def imitation_in(prompt: str) -> Imitation | None:
    """Reads "be ann", "what would ann say" and the like. None for ordinary talk."""
    line = " ".join(prompt.split())
    for pattern in _IMITATIONS:
        if found := re.fullmatch(_LEAD_IN + pattern, line, re.IGNORECASE | re.VERBOSE):
            parts = found.groupdict("")
            who = parts.get("who", "")
            if not _NOT_A_NAME.fullmatch(who):
                return Imitation("me" if who.lower() == "i" else who, parts["rest"], bool(parts.get("order")))
    return None


def meant_after_prefix(text: str) -> str | None:
    """Returns the command line that the text after the prefix stands for, or None to take it as typed."""
    return _rewritten(text, _AFTER_THE_PREFIX) or _rewritten(_without_courtesy(text), _OWN_WORDS)


def meant_by_prompt(text: str) -> str | None:
    """Returns the command line that a message to the bot stands for, or None for ordinary talk."""
    return _rewritten(_without_courtesy(text), _ASKED_OF_THE_BOT)


def _without_courtesy(text: str) -> str:
    return _COURTESY.sub("", " ".join(text.split())) if len(text) <= MOST_CHARS else text


def _rewritten(text: str, phrasings: dict[str, str]) -> str | None:
    line = " ".join(text.split())
    for pattern, command in phrasings.items():
        if found := re.fullmatch(pattern, line, re.IGNORECASE):
            return found.expand(command)
    return None


def asks_for_a_voice(text: str) -> bool:
    """Returns whether what follows `!learn` opens with `as` and a name. A capital `As` opens a sentence."""
    return not text.startswith("As") and bool(_OPENS_WITH_A_NAME.match(text))
