"""`backfill`: starting and stopping the learning of channels' pasts."""

import re

from discord import app_commands
from discord.ext import commands

from bot.client import Babblebot
from bot.commands.targets import UnknownChannel, place_named
from bot.framework.channels import ChannelOrThread
from bot.framework.checks import admin_only
from bot.framework.context import Context, command
from bot.learning.backfill import DEFAULT_MESSAGES
from bot.learning.backfill_runner import runner_of
from bot.learning.readable import parent_if_public_thread

_AMOUNT = re.compile(r"(?<!\S)(?:[1-9][0-9,]{0,13}|all|stop)(?!\S)", re.IGNORECASE)


class BackfillCommand(commands.Cog):
    """The `backfill` command. `BackfillRunner` does the work."""

    @command("[#channel|server] [N|all|stop]")
    @app_commands.describe(
        what="How many messages, or all, or stop. Add a #channel, or server for every listened one"
    )
    @admin_only()
    async def backfill(self, ctx: Context, *, what: str = "") -> None:
        """Admins: learn this channel's past, newest first"""
        found = _AMOUNT.search(what)
        amount = found[0].lower().replace(",", "") if found else str(DEFAULT_MESSAGES)
        where = " ".join(_AMOUNT.sub(" ", what, count=1).split())
        await ctx.defer()
        if amount == "stop":
            # Whether one was still running would tell how much a hidden channel holds.
            await runner_of(ctx.bot).stop(ctx.server.id)
            await ctx.answer("Stopped any backfill in this server. What it learned stays.")
            return
        await runner_of(ctx.bot).begin(
            ctx.here,
            await _chosen(ctx, where),
            asked=ctx.message.id,
            answer=ctx.answer,
            interaction=ctx.interaction,
            most=None if amount == "all" else int(amount),
        )


async def _chosen(ctx: Context, where: str) -> ChannelOrThread | None:
    """The channel that is meant, or None for every listened one."""
    try:
        channel = await place_named(ctx, where)
    except UnknownChannel:  # It is as likely a mistyped number.
        raise commands.BadArgument from None
    return channel and parent_if_public_thread(channel)


async def setup(bot: Babblebot) -> None:
    """Adds this module's cog. The client calls it at start."""
    await bot.add_cog(BackfillCommand())
