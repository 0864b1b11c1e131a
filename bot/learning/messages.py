"""Turning a Discord message into what it teaches, whether it is new, edited or read from history."""

import re
from collections.abc import Container
from datetime import datetime

import discord

from bot.core.channels import ChannelOrThread, location_of
from bot.core.client import Client
from bot.core.context import is_from_a_person
from bot.core.members import is_ignored, was_ignored
from bot.learning.nicknames import nicknames_at
from bot.settings import FORMER_PREFIXES, GIFS, IGNORED, ServerSettings
from bot.speaking.addressing import is_addressed
from models import Message, Origin, time_of
from models.parsing.phrasings import asks_for_a_voice, meant_after_prefix
from models.text import is_gif

_OPENING_MENTION = re.compile(r"\s*<@([!&]?)(\d+)>[,:]?\s*")
# For a prefix of which there is no record: no ordinary word is a few letters and then one of these.
_UNMISTAKABLE_COMMAND = re.compile(
    r"""(?!bio|eco|euro|geo|neuro|socio)[^\s"'“‘(*_`]{1,5}(?:babble|backfill|forgetme)(?!\S)""", re.IGNORECASE
)
_LEARN_COMMAND = re.compile(r"(?:<@[!&]?\d+>|\S{1,5}?)\s*learn(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)


async def current_version(bot: Client, message: discord.Message) -> Message | None:
    """Returns what a message teaches as it reads now, or None if no member wrote it in a server.

    The text is empty for a command, a message to the bot or an ignored author. For an edited `!learn`, it is
    what follows that word.
    """
    if not (isinstance(message.channel, ChannelOrThread) and is_by_member(message)):
        return None
    settings = await bot.settings.of(message.channel.guild.id)
    is_command = _is_command(message, settings, bot.all_commands)
    taught = learn_text(message.content) if message.edited_at else None
    if taught is not None and (is_command or await _was_taught(bot, message.channel.guild.id, message.id)):
        text, origin = "" if asks_for_a_voice(taught) else taught, Origin.LEARN
    else:
        is_prompt = is_addressed(message, nicknames_at(settings, time_of(message.id)))
        text, origin = "" if is_command or is_prompt else message.content, Origin.HEARD
    if _is_ignored(message, settings):
        text = ""
    if origin is Origin.HEARD and GIFS.get(settings) and is_gif(text):
        origin = Origin.GIF
    version = as_message(text, message.channel, message.author, message.id, origin, message.edited_at)
    if origin is Origin.HEARD and message.type is discord.MessageType.reply and message.reference:
        version.reply_to = message.reference.message_id
    return version


def _is_ignored(message: discord.Message, settings: ServerSettings) -> bool:
    """Whether its author is ignored now, or was when they wrote or last edited it."""
    if message.author.id not in IGNORED.stored(settings):
        return False
    times = filter(None, (message.created_at, message.edited_at))
    return is_ignored(settings, message.author) or any(
        was_ignored(settings, message.author, milliseconds(time)) for time in times
    )


async def _was_taught(bot: Client, server: int, message_id: int) -> bool:
    """Whether a message is stored as a `!learn`. Under a forgotten prefix, its text cannot tell."""
    return any(
        stored.origin is Origin.LEARN for stored in await bot.brain.directory.messages(server, [message_id])
    )


def is_chat(version: Message) -> bool:
    """Whether a message is ordinary chat. Only chat is learned afresh: a `!learn` is learned when obeyed."""
    return bool(version.text) and version.origin in (Origin.HEARD, Origin.GIF)


def as_message(
    text: str,
    channel: ChannelOrThread,
    author: discord.User | discord.Member,
    id: int,
    origin: Origin = Origin.HEARD,
    edited_at: datetime | None = None,
) -> Message:
    """Returns a member's text in a channel as a `Message`. `id` is that of their message or interaction."""
    location = location_of(channel)
    return Message(
        text,
        location.server,
        channel=location.name,
        channel_id=location.channel_id,
        parent_id=location.parent_id,
        thread_id=location.thread_id,
        author=author.name,
        # History gives users, whose display name must not replace the one they have in this server.
        nickname=author.display_name if isinstance(author, discord.Member) else None,
        author_id=author.id,
        id=id,
        edited_at=milliseconds(edited_at) if edited_at else None,
        origin=origin,
    )


def milliseconds(moment: datetime) -> int:
    """Returns a time as milliseconds since 1970."""
    return round(moment.timestamp() * 1000)


def is_by_member(message: discord.Message) -> bool:
    """Whether a member wrote it in a server: not a DM, a forward, a bot, a webhook or Discord itself."""
    return message.guild is not None and is_from_a_person(message) and not message.message_snapshots


def _is_command(message: discord.Message, settings: ServerSettings, commands: Container[str]) -> bool:
    """Whether a message is one of our commands, or opens by mentioning another bot.

    `commands` holds our commands' names. The brain itself knows the usual prefixes of other bots.
    """
    prefix = settings.prefix
    if _is_under_another_prefix(message.content, settings, commands):
        return True
    if message.content.startswith(prefix):
        rest = message.content.removeprefix(prefix)
        # A prefix such as "b" also starts ordinary words, so only after a sign is an unknown word a command.
        if _first_word(rest) in commands or meant_after_prefix(rest):
            return True
        if rest[:1].isalpha() and not prefix[-1].isalnum():
            return True
    opening = _OPENING_MENTION.match(message.content)
    if not opening or message.guild is None:
        return False
    if opening[1] == "&":
        role = message.guild.get_role(int(opening[2]))
        addressee = role.tags.bot_id if role and role.tags else None
    else:
        addressee = next((who.id for who in message.mentions if who.bot and who.id == int(opening[2])), None)
    if addressee != message.guild.me.id:
        return addressee is not None
    return _first_word(message.content[opening.end() :]) in commands


def learn_text(content: str) -> str | None:
    """Returns what follows the command word of a `!learn` with any prefix, or None for another message."""
    command = _LEARN_COMMAND.fullmatch(content)
    return (command[1] or "") if command else None


def _is_under_another_prefix(content: str, settings: ServerSettings, commands: Container[str]) -> bool:
    """Whether it is one of our commands as it was typed before a change of prefix."""
    for old in (*FORMER_PREFIXES.get(settings), settings.default_prefix):
        if content.startswith(old) and _first_word(content.removeprefix(old)) in commands:
            return True
    return _UNMISTAKABLE_COMMAND.match(content) is not None


def _first_word(text: str) -> str:
    return next(iter(text.lower().split(maxsplit=1)), "")
