"""Tells a line that `!learn` is taught from a request for a voice."""

import re

_OPENS_WITH_A_NAME = re.compile(
    r"""as\s+(?!(?:
        i|you|u|he|she|it|we|they|an?|the|my|your|his|her|its|our|their|this|that|these|those
      | if|though|of|for|per|in|to|usual|always|ever|such|one|(?:some|any|every)\w*
      | (?-i:[a-z]{3,}ed) | \w+\s+as  # as promised, as soon as
    )\b)""",
    re.VERBOSE | re.IGNORECASE,
)


def asks_for_a_voice(text: str) -> bool:
    """Whether what follows `!learn` opens with `as` and a name. A capital `As` opens a sentence."""
    return not text.startswith("As") and bool(_OPENS_WITH_A_NAME.match(text))
