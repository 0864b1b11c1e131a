"""Names for the authors of a chat, none of which is a phone number or another service's id."""

import re

from models.errors import BadInput

_MAX_NAME_CHARS = 200
_MAX_UNNAMED = 200_000  # Each takes memory until the file ends.
_DIRECTION_MARKS = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Also as gateways write one: whatsapp:+15550100123 or 15550100123@s.whatsapp.net.
_NUMBER = re.compile(r"(?:^[a-z]+:)?(?<!\w)[+(]{0,2}\d(?:[\s()./\u2010-\u2015-]{0,3}\d){6,}(?:@[\w.]+|\b)\)?")


def without_numbers(name: str) -> str | None:
    """A name without any phone number or long id, or None if that leaves nothing."""
    name = _NUMBER.sub("", _DIRECTION_MARKS.sub("", name[:_MAX_NAME_CHARS]))
    return " ".join(name.split()).strip("~ ") or None  # WhatsApp puts ~ before who is not a contact.


class People:
    """Names one file's authors. Those known only by a number are Person 1, Person 2 and so on."""

    def __init__(self) -> None:
        self._unnamed: dict[str, str] = {}

    def name(self, written: str) -> str:
        """What to call the author whom the file calls this."""
        return without_numbers(written) or self.unnamed(
            "".join(filter(str.isdigit, written[:_MAX_NAME_CHARS]))
        )

    def unnamed(self, key: str) -> str:
        """What to call an author who has only this key. Raises BadInput if there are too many."""
        if len(self._unnamed) > _MAX_UNNAMED:
            raise BadInput(f"has more than {_MAX_UNNAMED:,} authors who are known only by a number")
        return self._unnamed.setdefault(key[:_MAX_NAME_CHARS], f"Person {len(self._unnamed) + 1}")
