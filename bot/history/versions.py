"""A Discord message as it reads now, whether it is new, edited or met again in history."""

from dataclasses import replace

import discord

from bot import hearing
from bot.client import Babblebot
from bot.places import GuildPlace
from models import Message, Origin


async def current_version(bot: Babblebot, message: discord.Message) -> Message | None:
    """What a message teaches: no text if it is a command, but a `!learn` without its command word."""
    if not (message.guild and hearing.is_by_member(message)):
        return None
    prefix = (await bot.settings.of(message.guild.id)).prefix
    is_command = hearing.is_command(message, prefix, bot.all_commands)
    lesson = hearing.learn_text(message.content) if message.edited_at else None

    stored = None
    if lesson is not None or not isinstance(message.channel, GuildPlace):
        stored = next(iter(await bot.brain.sources(message.guild.id, [message.id])), None)
    # After a change of prefix, only what is stored can tell that it was a command.
    if lesson is not None and (is_command or (stored and stored.origin is Origin.LEARN)):
        text, origin = lesson, Origin.LEARN
    else:
        text, origin = "" if is_command else message.content, Origin.HEARD

    if isinstance(message.channel, GuildPlace):
        return hearing.said(text, message.channel, message.author, message.id, origin, message.edited_at)
    if stored and message.edited_at:  # In a thread that discord.py has not been told of.
        return replace(stored, text=text, origin=origin, edited_at=hearing.milliseconds(message.edited_at))
    return None


def is_ordinary(version: Message) -> bool:
    """Only these are learned afresh. A `!learn` counts when it is obeyed, and never later."""
    return bool(version.text) and version.origin is Origin.HEARD
