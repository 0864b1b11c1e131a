"""Decides where each message of a file goes: to which server, channel or voice, and under what key."""

from collections import Counter
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace

from models.brain import Brain
from models.importing.authors import AuthorSkip, Selection, author_of
from models.importing.fingerprints import DatedMessage, Fingerprints
from models.message import DEFAULT_CHANNEL, LOCAL, Message, Origin
from models.storage.schema.keys import name_key


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a file's messages go. A `str` is a name and an `int` is a Discord id."""

    server: int = LOCAL  # For messages whose file names none.
    channel: str | int | None = None  # Overrides the file's.
    author: str | int | None = None  # For messages whose file names none.
    voice: str | None = None  # Makes a voice of every message that is taken, whoever said it.
    # Takes one author's messages. With no channel they make a voice, which `voice` or `author` may name.
    # A file that names no authors is refused, unless `voice` is given: then all of it is taken.
    only: str | int | None = field(default=None, kw_only=True)

    # An attachment goes exactly where these say, whatever it claims about itself.
    upload_id: int | None = None
    channel_name: str | None = None
    parent_id: int | None = None
    thread_id: int | None = None
    server_channels: frozenset[int] = frozenset()  # Those that an attachment may claim to come from.

    async def resolved(self, brain: Brain) -> "Destination":
        """Replaces a channel's name with its id, if just one of the server's channels has that name."""
        if self.server == LOCAL or not isinstance(self.channel, str):
            return self
        key = name_key(self.channel)
        channels = await brain.directory.channels(self.server)
        match [one for one in channels if one.id and one.name and name_key(one.name) == key]:
            case [found]:
                return replace(self, channel=found.id, channel_name=found.name, parent_id=found.parent_id)
        return self

    def place(self, message: Message) -> None:
        """Moves a message from where its file puts it to where it belongs."""
        message.imported = True
        before = message.fingerprint and _place_and_author(message)
        server, home = message.server, _home_of(message)
        if self.upload_id:
            self._drop_untrusted_fields(message)
        if self.upload_id or self.voice or message.server == LOCAL or (self.server and self.channel):
            message.server = self.server
        if self.upload_id or (self.channel and self.channel not in (message.channel_id, message.channel)):
            self._move_to_channel(message)
        if self.author and not (message.author or message.author_id):
            self._set_author(message)
        if self.voice:
            message.voice, message.author, message.nickname = True, self.voice, None

        if message.voice:
            message.channel = message.channel_id = message.parent_id = message.thread_id = None
        elif not (message.channel or message.channel_id):
            message.channel = DEFAULT_CHANNEL
        if before and _place_and_author(message) != before:
            message.fingerprint = None  # An export's fingerprint stands for its old place.
        # The bot asks Discord about a copy's home, so that must be a channel of the same server.
        is_ours = (home[1] or home[0]) in self.server_channels if self.upload_id else server == message.server
        keeps_home = message.id and (message.moved or message.voice) and message.server != LOCAL and is_ours
        message.home_id, message.home_parent_id = home if keeps_home else (None, None)

    def _drop_untrusted_fields(self, message: Message) -> None:
        message.upload_id = self.upload_id
        message.fingerprint = message.said_at = message.edited_at = message.nickname = None
        if not isinstance(message, DatedMessage):  # Whose position is its reader's work, not the file's.
            message.position = None
        if message.origin is not Origin.PROSE:
            message.origin = Origin.FILE

    def _move_to_channel(self, message: Message) -> None:
        message.voice, message.moved = False, message.id is not None
        if isinstance(self.channel, int):
            message.channel, message.channel_id = self.channel_name, self.channel
        else:
            message.channel, message.channel_id = self.channel, None
        message.parent_id, message.thread_id = self.parent_id, self.thread_id

    def _set_author(self, message: Message) -> None:
        if isinstance(self.author, int):
            message.author_id = self.author
        else:
            message.author = self.author
            message.voice = not (message.channel or message.channel_id)


def _home_of(message: Message) -> tuple[int | None, int | None]:
    """Returns the channel or thread that a message's file says it was said in, and that thread's parent."""
    if message.moved or message.voice:
        return message.home_id, message.home_parent_id
    if message.thread_id:
        return message.thread_id, message.channel_id
    return message.channel_id, message.parent_id


def _place_and_author(message: Message) -> tuple[object, ...]:
    return message.channel_id or message.channel, message.voice, message.author


@dataclass(slots=True)
class PlacementTotals:
    """Totals of where a file's messages have gone so far, for its report."""

    servers: set[int] = field(default_factory=set)
    unheard: bool = False  # Some went to a server's channel that has no id, which Discord cannot reach.
    skipped_authors: Counter[AuthorSkip] = field(default_factory=Counter)


def placed_messages(
    messages: Generator[Message, None, None],
    destination: Destination,
    totals: PlacementTotals,
    selection: Selection | None = None,
) -> Generator[Message, None, None]:
    """Yields the messages that `selection` takes, each in its place and with its key. Adds to `totals`."""
    fingerprints = Fingerprints(channel_is_given=bool(destination.channel))
    with closing(messages):
        for message in messages:
            reason = selection and selection.reason_to_skip(author_of(message))
            destination.place(message)
            # Also for one that is left out, so that no fingerprint depends on who is taken.
            if not (message.id or message.fingerprint):
                fingerprints.add_to(message)
            if reason:
                totals.skipped_authors[reason] += 1
                continue
            totals.servers.add(message.server)
            if message.server != LOCAL and not (message.channel_id or message.voice):
                totals.unheard = True
            yield message
