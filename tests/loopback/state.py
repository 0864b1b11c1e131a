"""What the stand-in holds: guilds, channels, members and messages."""

from __future__ import annotations

import time
from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from discord import ChannelType, Permissions
from discord.utils import DISCORD_EPOCH

EVERYONE_MAY = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
    embed_links=True,
    add_reactions=True,
    use_application_commands=True,
    connect=True,
    external_emojis=True,
)
_serials = count(1)


def snowflake(at: datetime | None = None) -> int:
    """A unique id that carries the time `at`, or the present."""
    milliseconds = int((at.timestamp() if at else time.time()) * 1000) - DISCORD_EPOCH
    return milliseconds << 22 | next(_serials) % (1 << 22)


@dataclass(eq=False)
class User:
    name: str
    bot: bool = False
    id: int = field(default_factory=snowflake)

    @property
    def mention(self) -> str:
        return f"<@{self.id}>"


@dataclass(eq=False)
class Role:
    name: str
    permissions: Permissions
    bot: User | None = None
    id: int = field(default_factory=snowflake)


@dataclass(eq=False)
class Guild:
    id: int
    name: str
    everyone: Role = field(repr=False)
    roles: list[Role] = field(default_factory=list, repr=False)
    members: dict[User, list[Role]] = field(default_factory=dict, repr=False)
    channels: list[Channel] = field(default_factory=list, repr=False)
    unavailable: bool = False

    def member(self, user_id: int) -> User | None:
        return next((user for user in self.members if user.id == user_id), None)


@dataclass(eq=False)
class Channel:
    """A channel, a thread (which has a parent) or a DM (which has no guild)."""

    guild: Guild | None
    name: str
    type: ChannelType = ChannelType.text
    nsfw: bool = False
    parent: Channel | None = None
    archived_at: datetime | None = None
    id: int = field(default_factory=snowflake)
    members: list[User] = field(default_factory=list, repr=False)
    overwrites: dict[Role | User, tuple[Permissions, Permissions]] = field(default_factory=dict, repr=False)
    messages: dict[int, Message] = field(default_factory=dict, repr=False)
    message_ids: list[int] = field(default_factory=list, repr=False)  # Sorted, for paging.

    def add(self, message: Message) -> None:
        self.messages[message.id] = message
        insort(self.message_ids, message.id)

    def remove(self, message: Message) -> None:
        del self.messages[message.id]
        del self.message_ids[bisect_left(self.message_ids, message.id)]

    def page(self, limit: int, before: int | None, after: int | None) -> list[Message]:
        """Newest first, as Discord sends it, though `after` selects the oldest past the anchor."""
        ids = self.message_ids
        if after is not None:
            start = bisect_right(ids, after)
            end = start + limit
        else:
            end = len(ids) if before is None else bisect_left(ids, before)
            start = max(0, end - limit)
        return [self.messages[message_id] for message_id in reversed(ids[start:end])]

    def permissions_for(self, user: User) -> Permissions:
        if self.guild is None:
            return EVERYONE_MAY
        if self.parent:
            inherited = self.parent.permissions_for(user)
            shut_out = self.type is ChannelType.private_thread and user not in self.members
            return Permissions.none() if shut_out and not inherited.manage_threads else inherited
        roles = self.guild.members.get(user, [])
        granted = self.guild.everyone.permissions
        for role in roles:
            granted = granted | role.permissions
        if granted.administrator:
            return Permissions.all()
        for tier in ([self.guild.everyone], roles, [user]):
            overwrites = [self.overwrites[target] for target in tier if target in self.overwrites]
            for _, denied in overwrites:
                granted = granted & ~denied
            for allowed, _ in overwrites:
                granted = granted | allowed
        return granted if granted.view_channel else Permissions.none()


@dataclass(eq=False, slots=True)
class Message:
    channel: Channel = field(repr=False)
    author: User
    content: str
    id: int = field(default_factory=snowflake)
    edited_at: datetime | None = None
    reply_to: Message | None = field(default=None, repr=False)
    flags: int = 0
    laughs: int = 0  # The only reaction.
    components: tuple[dict, ...] = ()
    embeds: tuple[dict, ...] = ()
    files: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)

    @property
    def ephemeral(self) -> bool:
        return bool(self.flags & 64)

    @property
    def buttons(self) -> dict[str, str]:
        """Custom ids by label."""
        parts = (part for row in self.components for part in row["components"])
        return {part.get("label"): part.get("custom_id") for part in parts}


@dataclass(eq=False)
class Interaction:
    channel: Channel
    user: User
    message: Message | None = None  # The message whose button was clicked.
    original: Message | None = None  # What the bot's "@original" refers to.
    callback: dict | None = None
    answered_at: float | None = None
    id: int = field(default_factory=snowflake)
    sent_at: float = field(default_factory=time.perf_counter)


@dataclass(frozen=True)
class Sent:
    """A post or an edit by the bot: the text it left, its request body and its `perf_counter` time."""

    message: Message
    content: str
    body: dict
    at: float = field(default_factory=time.perf_counter)


@dataclass
class World:
    """Everything that REST and the gateway share."""

    url: str = ""
    token: str = "loopback.dummy.token"
    shard_count: int = 1
    heartbeat_seconds: float = 41.25
    application_flags: int = 1 << 19  # Message Content is switched on.
    refuse_intents: bool = False
    limits_posts: bool = False  # Whether a channel takes only 5 posts in 5 seconds, as on Discord.
    bot: User = field(default_factory=lambda: User("babblebot", bot=True))
    owner: User = field(default_factory=lambda: User("owner"))
    users: dict[int, User] = field(default_factory=dict)
    guilds: dict[int, Guild] = field(default_factory=dict)
    channels: dict[int, Channel] = field(default_factory=dict)
    commands: list[dict] = field(default_factory=list)
    interactions: dict[int, Interaction] = field(default_factory=dict)
    posts: list[Sent] = field(default_factory=list)
    edits: list[Sent] = field(default_factory=list)

    @property
    def gateway_url(self) -> str:
        return self.url.replace("http", "ws", 1) + "/"

    def dm_with(self, user: User) -> Channel:
        for channel in self.channels.values():
            if channel.guild is None and user in channel.members:
                return channel
        channel = Channel(None, user.name, ChannelType.private, members=[user])
        self.channels[channel.id] = channel
        return channel
