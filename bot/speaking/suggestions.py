"""Autocomplete for the `as` option of slash commands."""

import asyncio
import sys
from collections.abc import Callable, Sequence

import discord
from discord import app_commands

from bot.framework.channels import ChannelOrThread
from bot.framework.turns import Turns
from bot.speaking.lookups import voices_and_names
from models import (
    BabbleError,
    Brain,
    Kind,
    Speaker,
)
from models.text import fold, printable

MAX_CHOICES = 25  # Discord's limit.
MAX_CHOICE_CHARS = 100  # Discord's limit.

# Autocomplete has no cooldown, so it has a short queue of its own: a late suggestion is of no use.
_suggesting = Turns(at_once=sys.maxsize, most_waiting=5)


async def suggest_names(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Autocomplete for `as`. Discord has a picker of its own for members."""
    channel = interaction.channel
    # Autocomplete skips every check, so it must see for itself that the bot is in the server.
    if not isinstance(channel, ChannelOrThread) or not interaction.client.get_guild(channel.guild.id):
        return []
    brain: Brain = interaction.client.brain  # type: ignore[attr-defined]
    try:
        async with _suggesting.turn(channel.guild.id):
            is_blocked = await brain.blocker(channel.guild.id)
            speakers = await (await voices_and_names(brain, channel)).all()
            return await asyncio.to_thread(_choices, speakers, typed, is_blocked)
    except BabbleError:  # Discord has nowhere to show it, and the next key press asks again.
        return []


def _choices(
    speakers: Sequence[Speaker], typed: str, is_blocked: Callable[[str], bool]
) -> list[app_commands.Choice[str]]:
    wanted = fold(typed.strip())
    choices: dict[str, app_commands.Choice[str]] = {}
    for speaker in speakers:
        name = printable(speaker.name)
        title = f"{name} ({'voice' if speaker.kind is Kind.VOICE else 'imported name'})"
        if wanted in fold(name) and len(title) <= MAX_CHOICE_CHARS and not is_blocked(name):
            choices.setdefault(fold(name), app_commands.Choice(name=title, value=name))
        if len(choices) == MAX_CHOICES:
            break
    return list(choices.values())
