"""Running backfills in the background: starting, stopping and resuming them."""

import asyncio
import logging
import sys
from collections import defaultdict
from contextlib import suppress
from functools import partial

import discord
from discord.ext import commands

from bot.core import background
from bot.core.channels import ChannelOrThread, missing_permission, require_joined
from bot.core.client import Client
from bot.core.errors import TEMPORARY_FAILURES
from bot.core.turns import Turns
from bot.core.wording import counted
from bot.jobs import BACKFILL
from bot.learning.history.backfill import DEFAULT_MESSAGES, DONE, Answer, Backfill, Backfiller
from bot.learning.listening import listening_since
from bot.settings import BACKFILLED, SERVER_WIDE
from models import BabbleError, StorageError

PAGES_AT_ONCE = 2  # Each for another server. More would eat into Discord's limit of 50 requests a second.
LONGEST_PAUSE_SECONDS = 300  # Less resumes sooner after a long outage, with more failed requests.

log = logging.getLogger(__name__)


class BackfillRunner(commands.Cog):
    """Runs each backfill as a task, which outlasts outages and is resumed after a restart."""

    def __init__(self, bot: Client) -> None:
        self.bot = bot
        # By server and target.
        self.running: dict[tuple[int, int], tuple[Backfiller, asyncio.Task[None]]] = {}
        self._turns = Turns(at_once=PAGES_AT_ONCE, most_waiting=sys.maxsize)
        self._changing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def cog_unload(self) -> None:
        """Stops the tasks, and saves how far they got."""
        running = list(self.running.values())
        await background.cancel(task for _, task in running)
        with suppress(StorageError):
            for backfiller, _ in running:
                await backfiller.save()

    def status(self) -> str:
        """Returns this cog's part of the status line in the log."""
        return counted(len(self.running), "backfill")

    async def begin(
        self,
        here: ChannelOrThread,
        channel: ChannelOrThread | None,
        *,
        asked: int,
        answer: Answer,
        interaction: discord.Interaction | None,
        most: int | None = DEFAULT_MESSAGES,
    ) -> None:
        """Backfills a channel, or every listened one. `answer` posts the status, once the job is saved."""
        if channel:
            await require_joined(channel)
            if permission := missing_permission(channel):
                raise BabbleError(
                    f"I can't read {channel.mention}: I need the {permission} permission there."
                )
        channels = [channel.id] if channel else await self._listened(here.guild)
        job = Backfill(here.guild.id, channel.id if channel else SERVER_WIDE, asked, most, channels, here.id)
        backfiller = Backfiller(self.bot, job, self._turns, here)
        async with self._changing[job.server]:
            if (job.server, job.target) in self.running:
                raise BabbleError("That backfill is already running. `backfill stop` ends it.")
            await self.bot.settings.change(job.server, BACKFILLED.to(True))
            await backfiller.save()
            try:
                await backfiller.announce(answer, interaction)
                await backfiller.save()
            finally:
                self._launch(backfiller)

    @commands.Cog.listener()
    async def on_shard_ready(self, shard_id: int) -> None:
        """Resumes the saved backfills of a shard's servers."""

        async def resume_all() -> None:
            for server in {server for server, _ in await self.bot.jobs.everywhere(BACKFILL)}:
                guild = self.bot.get_guild(server)
                if guild and guild.shard_id == shard_id:
                    await self._resume(server)

        await background.retry_until_done(
            "Resuming backfills", resume_all, longest_pause_seconds=LONGEST_PAUSE_SECONDS
        )

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Ends the backfills of a server that removed the bot."""
        await self.stop(guild.id)

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        """Tells a server's backfills of an edit, since they may have read the old version."""
        for (server, _), (backfiller, _) in self.running.items():
            if server == event.guild_id:
                backfiller.edited[event.message_id] = event.message

    async def _listened(self, guild: discord.Guild) -> list[int]:
        settings = await self.bot.settings.of(guild.id)
        private_threads = [thread for thread in guild.threads if thread.is_private()]
        listened = []
        for channel in (*guild.channels, *private_threads):
            if listening_since(settings, channel) and not isinstance(channel, discord.CategoryChannel):
                if missing_permission(channel) != "View Channel":
                    listened.append(channel.id)
                await asyncio.sleep(0)  # Working out hundreds of channels' permissions adds up.
        if not listened:
            raise BabbleError("I'm not listening in any channel. Start with `listen on`.")
        return listened

    async def _resume(self, server: int) -> None:
        async with self._changing[server]:
            for target, saved in (await self.bot.jobs.in_server(BACKFILL, server)).items():
                if (server, target) not in self.running:
                    log.info("Resuming a backfill in server %d.", server)
                    self._launch(Backfiller(self.bot, Backfill(**saved), self._turns))

    async def stop(self, server: int) -> None:
        """Ends all of a server's backfills. What they learned stays."""
        await self._resume(server)  # One that is saved but not yet resumed must end too.
        async with self._changing[server]:
            running = [value for (owner, _), value in self.running.items() if owner == server]
            await background.cancel(task for _, task in running)
            for backfiller, _ in running:
                await backfiller.discard()
                await backfiller.report("stopped")

    def _launch(self, backfiller: Backfiller) -> None:
        key, task = (backfiller.job.server, backfiller.job.target), asyncio.create_task(self._run(backfiller))
        self.running[key] = backfiller, task
        task.add_done_callback(lambda _: self.running.pop(key))

    async def _run(self, backfiller: Backfiller) -> None:
        job = backfiller.job
        retry = partial(
            background.retry_until_done,
            f"A backfill in server {job.server}",
            longest_pause_seconds=LONGEST_PAUSE_SECONDS,
        )
        try:
            while job.channels:
                await retry(partial(self._step, backfiller))
                await retry(backfiller.report_if_due)
            await retry(backfiller.discard)
        except Exception:
            log.exception("A backfill in server %d failed with a bug.", job.server)
            await backfiller.report("halted by a fault on my side")
        else:
            log.info("Backfilled server %d: read %d messages, learned %d.", job.server, job.read, job.learned)
            for channel, permission in job.refusals.items():
                log.info("The backfill could not read %s, for lack of %s.", channel, permission)
            await backfiller.report(DONE)

    async def _step(self, backfiller: Backfiller) -> None:
        try:
            await backfiller.step()
        except TEMPORARY_FAILURES as error:
            culprit = (
                "my database is busy or full" if isinstance(error, StorageError) else "Discord is failing"
            )
            await backfiller.report(f"paused while {culprit}")
            raise
