"""Whose text may be heard where. Every feature asks `heard_in`, afresh each time."""

import asyncio
from collections.abc import Iterable
from functools import cache

import discord

from bot.access import Overwrite, Roles, Rule, could_anyone, rule_for
from bot.places import GuildPlace, place_of
from models import Brain

VIEW = discord.Permissions(view_channel=True).value
HISTORY = discord.Permissions(read_message_history=True).value
CONNECT = discord.Permissions(connect=True).value
CHAINS_AT_ONCE = 100  # A few milliseconds' work.

Overwrites = tuple[Overwrite, ...]


async def heard_in(brain: Brain, destination: GuildPlace) -> list[int]:
    """The chains with text that may be used in a channel or thread."""
    chains = [channel.id for channel in await brain.channels(destination.guild.id) if channel.id]
    heard = []
    for first in range(0, len(chains), CHAINS_AT_ONCE):
        heard += audible(destination, chains[first : first + CHAINS_AT_ONCE])
        await asyncio.sleep(0)
    return heard


def audible(destination: GuildPlace, chains: Iterable[int]) -> list[int]:
    """Those chains that everyone who can read the destination provably can read too. In doubt, no."""
    guild, own = destination.guild, place_of(destination).chain
    # Whoever reads a thread, even a private one, can see its parent.
    room = destination.parent if isinstance(destination, discord.Thread) else destination
    if room is None or _is_disguised(room):
        return [chain for chain in chains if chain == own]
    server = _Server(guild)
    readers = server.overwrites_of(room)
    can_all_read = cache(server.can_all_read)  # Most channels share their category's overwrites.

    def is_audible(source: discord.abc.GuildChannel | None) -> bool:
        if source is None or _is_disguised(source) or (_is_restricted(source) and not _is_restricted(room)):
            return False
        is_voice = isinstance(source, discord.VoiceChannel | discord.StageChannel)
        return source.id == room.id or can_all_read(readers, server.overwrites_of(source), is_voice)

    return [chain for chain in chains if chain == own or is_audible(_source(guild, chain))]


class _Server:
    """A server's permissions, less those who read everything anyway, and less the bot itself."""

    def __init__(self, guild: discord.Guild) -> None:
        self._everyone = guild.id
        self._rule = cache(self._rule_for)
        exempt = {role.id for role in guild.roles if role.permissions.administrator}
        self._exempt = {*exempt, guild.owner_id, guild.me.id, guild.self_role and guild.self_role.id}
        roles = [role for role in guild.roles if role.id not in self._exempt]
        self._granting: dict[int, Roles] = {
            permission: frozenset(role.id for role in roles if role.permissions.value & permission)
            for permission in (VIEW, HISTORY, CONNECT)
        }

    def overwrites_of(self, channel: discord.abc.GuildChannel) -> Overwrites:
        # The public `overwrites` builds an object for each, which stalls a server of 1,000 channels.
        return tuple(
            Overwrite(raw.id, raw.is_member(), raw.allow, raw.deny)
            for raw in channel._overwrites
            if raw.id not in self._exempt
        )

    def can_all_read(self, destination: Overwrites, source: Overwrites, is_voice: bool) -> bool:
        sees = self._rule(VIEW, destination)
        history = self._rule(HISTORY, source)
        return not (
            could_anyone(have=[sees], lack=self._rule(VIEW, source))
            or (is_voice and could_anyone(have=[sees], lack=self._rule(CONNECT, source)))
            # The source must not withhold its past from anyone who can scroll back here, or as a rule.
            or could_anyone(have=[sees, self._rule(HISTORY, destination)], lack=history)
            or could_anyone(have=[sees, self._rule(HISTORY, ())], lack=history)
        )

    def _rule_for(self, permission: int, overwrites: Overwrites) -> Rule:
        return rule_for(permission, self._everyone, self._granting[permission], overwrites)


def _source(guild: discord.Guild, chain: int) -> discord.abc.GuildChannel | None:
    """The channel whose permissions govern a chain. An import can give a public thread a chain of its own."""
    if thread := guild.get_thread(chain):
        return None if thread.is_private() else thread.parent
    return guild.get_channel(chain)


def _is_disguised(channel: discord.abc.GuildChannel) -> bool:
    """Discord sends false details of a channel that the bot cannot view, where slash commands still work."""
    return not channel.permissions_for(channel.guild.me).view_channel


def _is_restricted(channel: discord.abc.GuildChannel) -> bool:
    return bool(getattr(channel, "nsfw", True))
