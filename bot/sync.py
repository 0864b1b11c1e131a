"""Telling Discord about the slash commands, which it limits, so only when they have changed."""

import hashlib
import json
import logging
from typing import TYPE_CHECKING

import discord
from discord import app_commands

from models import LOCAL, StorageError

if TYPE_CHECKING:
    from bot.client import Babblebot

SYNCED_COMMANDS = "synced_commands"

log = logging.getLogger(__name__)


async def sync_if_changed(bot: "Babblebot") -> None:
    """A failure is logged, and the next start tries again."""
    payload = [command.to_dict(bot.tree) for command in bot.tree.get_commands()]
    digest = hashlib.sha256(json.dumps(payload, sort_keys=True).encode()).hexdigest()
    key = (bot.application_id or 0, SYNCED_COMMANDS)
    try:
        if (await bot.brain.settings.of(LOCAL)).get(key) != digest:
            await bot.tree.sync()
            await bot.brain.settings.change(LOCAL, {key: digest})
            log.info("Registered %d slash commands.", len(payload))
    except (discord.HTTPException, app_commands.AppCommandError, OSError, StorageError) as error:
        log.warning("Slash commands may be out of date until the next start. Prefix commands work. %s", error)
