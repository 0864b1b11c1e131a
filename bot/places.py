"""Which chain a Discord channel or thread belongs to."""

from dataclasses import dataclass

import discord

GuildPlace = discord.abc.GuildChannel | discord.Thread


@dataclass(frozen=True, slots=True)
class Place:
    server: int
    chain: int  # A public thread shares its parent's. A private thread has its own.
    name: str | None  # The chain's.
    parent: int | None = None  # Of a private thread.
    thread: int | None = None  # A public thread.


def place_of(channel: GuildPlace) -> Place:
    if not isinstance(channel, discord.Thread):
        return Place(channel.guild.id, channel.id, channel.name)
    if channel.is_private():
        return Place(channel.guild.id, channel.id, channel.name, parent=channel.parent_id)
    name = channel.parent.name if channel.parent else None
    return Place(channel.guild.id, channel.parent_id, name, thread=channel.id)
