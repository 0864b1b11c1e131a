"""Other ways in which people ask for a command. Each pattern is matched against all that they typed."""

import re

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
_COURTESY = re.compile(
    r"""\A(?:(?: hey | hi | please | pls | (?:can|could|will|would)\ you
               | i(?:\ want|['’]d\ like)\ (?:you\ )?to ),?\ ){1,3}
      | (?:[\W_]{1,9}(?:please|pls|now|thanks))?(?:\W|<a?:\w{1,32}:\d{1,20}>){0,20}\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def meant_after_prefix(text: str) -> str | None:
    """The command line that is meant by what follows the prefix, or None if it means just what it says."""
    return _rewritten(text, _AFTER_THE_PREFIX) or _rewritten(_without_courtesy(text), _OWN_WORDS)


def meant_by_prompt(text: str) -> str | None:
    """The command line that is meant by something said to the bot, or None for ordinary talk."""
    return _rewritten(_without_courtesy(text), _ASKED_OF_THE_BOT)


def _without_courtesy(text: str) -> str:
    return _COURTESY.sub("", " ".join(text.split())) if len(text) <= MOST_CHARS else text


def _rewritten(text: str, phrasings: dict[str, str]) -> str | None:
    line = " ".join(text.split())
    for pattern, command in phrasings.items():
        if found := re.fullmatch(pattern, line, re.IGNORECASE):
            return found.expand(command)
    return None
