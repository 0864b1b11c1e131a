"""What admins and members have chosen. Every setting is declared at the end of this file.

    percent = CHATTER.get(await ctx.settings(), channel_id=channel.id)
    await ctx.change_settings(CHATTER.to(2.5, channel_id=channel.id))

A setting's class is its level: it decides which id `get` and `to` require.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, get_args, get_origin

import models
from models import Brain

T = TypeVar("T")

SERVER_WIDE = 0  # The target of a value that belongs to no one channel or member.


class Change(NamedTuple):
    """A value for `Settings.change` to store. A setting's `to` makes one."""

    target: int  # A channel's id, a member's id or SERVER_WIDE.
    name: str
    value: object


@dataclass(frozen=True, slots=True)
class ServerSettings:
    """All that one server had stored at one moment. A setting's `get` reads from it."""

    values: Mapping[str, Mapping[int, Any]]  # By name, then by target.
    default_prefix: str

    @property
    def prefix(self) -> str:
        """What commands start with in this server."""
        return PREFIX.get(self) or self.default_prefix


class Settings:
    """Reads and writes servers' settings. A server belongs to one process, which can therefore cache them."""

    def __init__(self, brain: Brain, default_prefix: str) -> None:
        self._brain = brain
        self._default_prefix = default_prefix
        self._cache: dict[int, ServerSettings] = {}
        # By server. It stops a slow read from replacing the result of a later one.
        self._loading: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._changing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, server: int) -> ServerSettings:
        """Returns a server's settings. Raises StorageError if they are not cached and cannot be read."""
        if server not in self._cache:
            async with self._loading[server]:
                if server not in self._cache:
                    self._cache[server] = await self._load(server)
        return self._cache[server]

    @asynccontextmanager
    async def held(self, server: int) -> AsyncIterator[ServerSettings]:
        """As `of`, and they stay in force for the block: any change is stored before it or after it."""
        async with self._changing[server]:
            yield await self.of(server)

    async def change(self, server: int, *changes: Change) -> None:
        """Stores the changes, all or none. It is the only way to write a setting. Raises StorageError."""
        values = {(target, name): value for target, name, value in changes}
        async with self._changing[server]:
            await self._brain.settings.change(server, values)
            await self.reload(server)

    async def reload(self, server: int) -> None:
        """Reads a server's settings afresh, as is needed once it has been erased. Raises StorageError."""
        async with self._loading[server]:
            try:
                self._cache[server] = await self._load(server)
            except BaseException:
                self._cache.pop(server, None)
                raise

    async def _load(self, server: int) -> ServerSettings:
        values: dict[str, dict[int, Any]] = {}
        for (target, name), value in (await self._brain.settings.of(server)).items():
            values.setdefault(name, {})[target] = value
        return ServerSettings(values, self._default_prefix)


@dataclass(frozen=True)
class _Setting(Generic[T]):
    name: str  # As stored, so it can never change.
    value_type: type[T]  # bool, int, float, str, or a list of one of them.
    default: T

    def stored(self, settings: ServerSettings) -> Mapping[int, T]:
        """Returns the values that were set, by target, with no defaults filled in."""
        return settings.values.get(self.name, {})

    def cleared(self, settings: ServerSettings) -> list[Change]:
        """Returns the changes that remove every value of this setting in a server."""
        return [self._change(target, None) for target in self.stored(settings)]

    def _change(self, target: int, value: T | None) -> Change:
        if value is not None and not _has_type(value, self.value_type):
            raise TypeError(f"The setting {self.name} takes {self.value_type}, not {type(value)}.")
        return Change(target, self.name, value)


class ServerSetting(_Setting[T]):
    """A setting with one value for a whole server."""

    def get(self, settings: ServerSettings) -> T:
        """Returns the server's value, or else the default."""
        return self.stored(settings).get(SERVER_WIDE, self.default)

    def to(self, value: T | None) -> Change:
        """Returns the change that sets it, or with None removes it. Raises TypeError for a wrong type."""
        return self._change(SERVER_WIDE, value)


class ChannelSetting(_Setting[T]):
    """A setting with a value for each channel. One set for SERVER_WIDE serves channels that have none."""

    def get(self, settings: ServerSettings, *, channel_id: int, parent_id: int | None = None) -> T:
        """Returns the channel's value, or else its parent's, the server's or the default."""
        stored = self.stored(settings)
        for target in (channel_id, parent_id, SERVER_WIDE):
            if target is not None and target in stored:
                return stored[target]
        return self.default

    def to(self, value: T | None, *, channel_id: int) -> Change:
        """Returns the change that sets it, or with None removes it. Raises TypeError for a wrong type."""
        return self._change(channel_id, value)


class MemberSetting(_Setting[T]):
    """A setting with a value for each member of a server."""

    def get(self, settings: ServerSettings, *, member_id: int) -> T:
        """Returns the member's value, or else the default."""
        return self.stored(settings).get(member_id, self.default)

    def to(self, value: T | None, *, member_id: int) -> Change:
        """Returns the change that sets it, or with None removes it. Raises TypeError for a wrong type."""
        return self._change(member_id, value)


def _has_type(value: object, wanted: type) -> bool:
    if get_origin(wanted) is list:
        return isinstance(value, list) and all(_has_type(item, *get_args(wanted)) for item in value)
    return type(value) is wanted or (wanted is float and type(value) is int)


# Empty for the prefix in config.toml. `ServerSettings.prefix` gives the one in force.
PREFIX = ServerSetting("prefix", str, default="")
# Newest first, so that a backfill still knows old commands.
FORMER_PREFIXES = ServerSetting("former_prefixes", list[str], default=[])
LEARN_IS_FOR_ADMINS = ServerSetting("learn_is_for_admins", bool, default=False)
FILTER_SLURS = ServerSetting[bool](*models.FILTER_SLURS)
# Whether the bot has said hello.
GREETED = ServerSetting("greeted", bool, default=False)
# The bot's nicknames, each after the time until which it had it. See `bot.learning.nicknames`.
NICKNAMES = ServerSetting("nicknames", list[str], default=[])
# Whether a backfill was ever started, which `setup` shows.
BACKFILLED = ServerSetting("backfilled", bool, default=False)
# Whether links from the GIF picker are learned and said.
GIFS = ServerSetting("gifs", bool, default=False)

# When listening was switched on, in milliseconds, or 0 for off.
LISTEN = ChannelSetting("listen", int, default=0)
# The percentage of messages that get an answer unasked.
CHATTER = ChannelSetting("chatter", float, default=0.0)
# What a channel speaks from when no source is named. See `bot.speaking.sources`.
SOURCE = ChannelSetting("source", str, default="auto")
# How far-fetched its speech is, unless a request says otherwise.
WILDNESS = ChannelSetting("wildness", str, default="normal")
# Who answers mentions and chatter, as `Directory.key_of` gives them.
PERSONA = ChannelSetting("persona", list[int], default=[])
# The channels that a persona is blended with, if it is "NAME and #channel".
PERSONA_CHANNELS = ChannelSetting("persona_channels", list[int], default=[])
# [the command's id, until when]. The id tells whether a hush or an unhush came later.
HUSH = ChannelSetting("hush", list[int], default=[0, 0])
# The id of a command that lifts every earlier hush here, however much else that one covers.
UNHUSH = ChannelSetting("unhush", int, default=0)

NO_IMITATION = MemberSetting[bool](*models.NO_IMITATION)
IGNORED = MemberSetting[list[int]](*models.IGNORED)
