"""Which stored messages a request is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from models.message import LOCAL


class Kind(StrEnum):
    MEMBER = "member"  # Someone with a Discord id.
    NAME = "name"  # A name in a file, which never stands for a member.
    VOICE = "voice"


@dataclass(frozen=True, slots=True)
class Speaker:
    """Someone whose style can be imitated."""

    kind: Kind
    name: str
    id: int | None = None  # A member's Discord id.
    nickname: str | None = None
    messages: int = 0


Channel = int | str  # A Discord id, or a name in any case.
Author = int | str | Speaker  # A member's id, anyone with that name, or exactly this speaker.


@dataclass(frozen=True, slots=True)
class Scope:
    """Text to draw on. It never spans servers."""

    server: int = LOCAL
    channels: Sequence[Channel] | None = None  # None is every channel.
    authors: Sequence[Author] = ()  # Empty is everyone. A voice named here is heard whatever the channels.
    voices: bool = False  # Whether "everyone" takes in the server's voices.


@dataclass(frozen=True, slots=True)
class Erasure:
    """Text to forget: the messages that meet every condition given."""

    server: int | None = LOCAL  # None is every server, and needs an author's id.
    channel: Channel | None = None  # A channel with all its threads, or one thread.
    author: Author | None = None
    since: int | None = None  # Unix milliseconds.
    phrase: str | None = None
