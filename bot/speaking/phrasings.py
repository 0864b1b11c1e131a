"""Other ways in which people ask for a command. Each pattern is matched against all that they typed."""

import re

_FORGET_ME = (
    r"forget ?(?:about )?me|opt[ -]?(?:me )?out|(?:stop learning|don['’]?t learn|do not learn) (?:from )?me"
    r"|(?:forget|delete|erase) (?:all )?my (?:data|messages|words)"
)
_AFTER_THE_PREFIX = {
    _FORGET_ME: "forgetme",
    r"opt[ -]in": "optin",
    r"set up": "setup",
    r"imitate|mimic": "babble me",
    r"(?:imitate|mimic) (.+)": r"babble as \1",
    r"unhush((?: .+)?)": r"hush off\1",
}
_SAID_TO_THE_BOT = {
    _FORGET_ME: "forgetme",
    r"(?:stop imitating|don['’]?t imitate|do not imitate) me": "imitation off",
    r"help": "help",  # For whoever does not know the prefix.
}
_COURTESY = re.compile(
    r"\A(?:(?:hey|hi|can you|could you|please|pls),? ){1,3}|,? (?:please|pls)\Z", re.IGNORECASE
)


def meant_after_prefix(text: str) -> str | None:
    """The command line that is meant by what follows the prefix, if that is no command's own name."""
    return _rewritten(" ".join(text.split()), _AFTER_THE_PREFIX)


def meant_by_prompt(text: str) -> str | None:
    """The command line that is meant by something said to the bot, or None for ordinary talk."""
    return _rewritten(_COURTESY.sub("", " ".join(text.split()).rstrip(" .!?")), _SAID_TO_THE_BOT)


def _rewritten(text: str, phrasings: dict[str, str]) -> str | None:
    for pattern, command in phrasings.items():
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return found.expand(command)
    return None
