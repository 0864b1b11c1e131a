"""One backfill: channels' pasts, newest first, in steps that can be taken up again after any stop."""

import heapq
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import discord

from bot.client import Babblebot
from bot.errors import best_effort
from bot.history import channels, pages
from bot.history.channels import Readable
from bot.wording import counted, fit
from models import Outcome
from models.message import time_of

BACKFILL = "backfill"
DEFAULT_MESSAGES = 10_000
PAGES_BETWEEN_SAVES = 5
SECONDS_BETWEEN_REPORTS = 5
MOST_REFUSALS_NAMED = 10


@dataclass(slots=True)
class Job:
    """All that is saved of a backfill. Reading a page again changes nothing, so it may lag a little."""

    server: int
    place: int  # The channel that was asked for, or SERVER_WIDE.
    asked: int  # The command's id. Only what came before it is read.
    most: int | None  # In each channel, threads included.
    channels: list[int]  # Those that remain. The first is under way.
    status_channel: int
    status_message: int = 0
    # A heap of [-(about the newest id unread), id, the id to read before] for the channel and its threads.
    cursors: list[list[int]] = field(default_factory=list)
    read_here: int = 0
    read: int = 0
    learned: int = 0
    known: int = 0
    refusals: dict[str, str] = field(default_factory=dict)  # The missing permission, by channel mention.

    def summary(self, state: str) -> str:
        where = f"<#{self.place}>" if self.place else "the listened channels"
        text = f"Backfill of {where} {state}: read {counted(self.read, 'message')}, learned {self.learned:,}"
        text += f", already knew {self.known:,}." if self.known else "."
        for channel, permission in list(self.refusals.items())[:MOST_REFUSALS_NAMED]:
            text += f"\nI couldn't read {channel}: I need the {permission} permission there."
        if len(self.refusals) > MOST_REFUSALS_NAMED:
            text += f"\nThe same goes for {len(self.refusals) - MOST_REFUSALS_NAMED:,} more."
        return fit(text)


class Backfiller:
    def __init__(self, bot: Babblebot, job: Job) -> None:
        self.job = job
        self._bot = bot
        self._threads: dict[int, Readable] = {}  # discord.py keeps no archived ones.
        self._steps = 0
        self._reported_at = time.monotonic()

    async def step(self) -> None:
        """Reads one page, or lists one channel's threads. After a failure it can be taken again."""
        job, guild = self.job, self._bot.get_guild(self.job.server)
        if guild is None or guild.unavailable:
            raise ConnectionError(0, "the server is unavailable")
        await (self._read_page(guild) if job.cursors else self._open_channel(guild))
        if not job.cursors or job.read_here == job.most:
            job.channels, job.cursors, job.read_here = job.channels[1:], [], 0
            self._threads.clear()
        self._steps += 1

    async def keep_track(self) -> None:
        if self._steps % PAGES_BETWEEN_SAVES == 0:
            await self.save()
        if time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            await self.report("under way")

    async def save(self) -> None:
        await self._bot.brain.settings.change(self.job.server, {(self.job.place, BACKFILL): asdict(self.job)})

    async def discard(self) -> None:
        await self._bot.brain.settings.change(self.job.server, {(self.job.place, BACKFILL): None})

    async def report(self, state: str) -> None:
        """Edits the status through its channel, since a slash command's own way lasts only 15 minutes."""
        channel = self._bot.get_partial_messageable(self.job.status_channel)
        with best_effort("Updating a backfill's status"):
            await channel.get_partial_message(self.job.status_message).edit(content=self.job.summary(state))
        self._reported_at = time.monotonic()

    async def _open_channel(self, guild: discord.Guild) -> None:
        found: dict[int, Readable] = {}
        with self._unless_refused(self.job.channels[0]):
            id = self.job.channels[0]
            channel = guild.get_channel_or_thread(id) or await guild.fetch_channel(id)
            if permission := channels.missing_permission(channel):
                self.job.refusals[channel.mention] = permission
                return
            active = [
                thread for thread in guild.threads if thread.parent_id == id and not thread.is_private()
            ]
            found = {each.id: each for each in (channel, *active) if isinstance(each, Readable)}
            found |= {thread.id: thread async for thread in channels.archived_public_threads(channel)}
        self._threads, asked = found, self.job.asked
        self.job.cursors = sorted(
            [-min(each.last_message_id or each.id, asked), each.id, asked] for each in found.values()
        )

    async def _read_page(self, guild: discord.Guild) -> None:
        job = self.job
        _, id, before = job.cursors[0]
        size = min(pages.PAGE_SIZE, job.most - job.read_here) if job.most else pages.PAGE_SIZE
        with self._unless_refused(id):
            channel = (
                guild.get_channel_or_thread(id) or self._threads.get(id) or await guild.fetch_channel(id)
            )
            if permission := channels.missing_permission(channel):
                job.refusals[channel.mention] = permission
            elif isinstance(channel, Readable):
                self._threads[id] = channel
                page = await pages.read_page(channel, before, size)
                outcomes = await pages.absorb(self._bot, page, learn_since=0, asked_at=time_of(job.asked))
                job.read_here += len(page.messages)
                job.read += len(page.messages)
                job.learned += outcomes[Outcome.LEARNED]
                job.known += outcomes[Outcome.KNOWN]
                if page.start:
                    heapq.heapreplace(job.cursors, [-page.start, id, page.start])
                    return
        heapq.heappop(job.cursors)

    @contextmanager
    def _unless_refused(self, channel_id: int) -> Iterator[None]:
        try:
            yield
        except discord.Forbidden:
            self.job.refusals[f"<#{channel_id}>"] = "View Channel and Read Message History"
        except discord.NotFound:
            pass  # It was deleted meanwhile.
