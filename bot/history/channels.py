"""Where history is found: channels, their threads, and the permissions that reading them takes."""

from collections.abc import AsyncIterator

import discord

from bot.context import permissions_in
from bot.places import GuildPlace, place_of

Readable = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


def chain_of(channel: GuildPlace) -> GuildPlace:
    """A public thread's parent, whose chain it shares, or else the channel itself."""
    return channel.guild.get_channel(place_of(channel).chain) or channel


def missing_permission(channel: GuildPlace) -> str | None:
    """The name of one that the bot lacks. Without some, Discord answers with an empty history."""
    granted = permissions_in(channel, channel.guild.me)
    if not granted.view_channel:
        return "View Channel"
    if not granted.read_message_history:
        return "Read Message History"
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel) and not granted.connect:
        return "Connect"
    return None


async def archived_public_threads(channel: GuildPlace) -> AsyncIterator[discord.Thread]:
    """The most recently archived come first."""
    if isinstance(channel, discord.TextChannel | discord.ForumChannel):
        async for thread in channel.archived_threads(limit=None):
            yield thread


async def archived_private_threads(channel: GuildPlace) -> AsyncIterator[discord.Thread]:
    """Those that the bot was added to."""
    if isinstance(channel, discord.TextChannel) and not channel.is_news():
        async for thread in channel.archived_threads(private=True, joined=True, limit=None):
            yield thread
