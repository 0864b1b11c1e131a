"""Slowly comparing all that is stored with Discord, to find edits and deletions that the bot missed."""

import asyncio
import heapq
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import discord

from bot.core import background
from bot.core.client import Client
from bot.core.errors import TEMPORARY_FAILURES, log_failure
from bot.jobs import RECHECK
from bot.learning.history import pages
from bot.learning.history.walk import Walk
from models import MAX_ID, StorageError

SECONDS_PER_PAGE = 1.0  # For the whole process. Discord allows 50 requests a second for everything.
LEAST_SHARE = 0.2  # Of that time, for a small page. With an archived thread's look-up, it takes two requests.
MOST_TURNS_SKIPPED = 300  # By a server whose pages keep failing.

Checked = dict[int, int]  # By channel: the id from which on it has been checked already.

log = logging.getLogger(__name__)


class Cursor(NamedTuple):
    """Where a channel's next page ends. They sort newest first, and those that failed last."""

    failures: int
    negated_id: int
    channel: int
    parent: int | None


@dataclass(slots=True)
class Recheck:
    """The progress of one server's pass, from its newest stored message to its oldest."""

    next_pass: Checked | None  # Set when another pass is owed after this one.
    is_resumed: bool = False  # Whether the pass that the last run left has been taken up.
    cursors: list[Cursor] = field(default_factory=list)  # A heap.
    walks: dict[int, Walk] = field(default_factory=dict)  # By channel, for those under way.
    turns_to_skip: int = 0
    pages_read: int = 0


class Rechecker:
    """Rechecks servers in turn, a page each.

    A pass is always finished before the next starts from the top, even across restarts, so that the oldest
    messages are reached however often the bot stops.
    """

    def __init__(self, bot: Client) -> None:
        self._bot = bot
        self._rechecks: dict[int, Recheck] = {}
        self._incomplete: set[int] = set()  # Servers with a page that could not be stored.
        self._task: asyncio.Task[None] | None = None
        self._share = 1.0  # Of SECONDS_PER_PAGE, that the last page has to be followed by.

    def __len__(self) -> int:
        return len(self._rechecks)

    def request(self, server: int, checked: Checked) -> None:
        """Schedules a pass over all of a server's messages that were not just `checked`."""
        self._rechecks.setdefault(server, Recheck(None)).next_pass = checked
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())

    def repeat_incomplete(self) -> None:
        """Schedules another pass for each server whose last one could not be stored whole."""
        while self._incomplete:
            self.request(self._incomplete.pop(), {})

    async def close(self) -> None:
        """Stops rechecking. The next run goes on from the saved progress."""
        await background.cancel([self._task] if self._task else [])

    async def _run(self) -> None:
        while self._rechecks:
            for server, recheck in list(self._rechecks.items()):
                if recheck.turns_to_skip:
                    recheck.turns_to_skip -= 1
                else:
                    await self._take_turn(server, recheck)
            if self._rechecks and all(recheck.turns_to_skip for recheck in self._rechecks.values()):
                await asyncio.sleep(SECONDS_PER_PAGE)

    async def _take_turn(self, server: int, recheck: Recheck) -> None:
        guild = self._bot.available_guild(server)
        if guild is None:
            del self._rechecks[server]  # Its return brings a new request, which resumes this one.
            return
        try:
            await self._plan(server, recheck)
            if recheck.cursors:
                await asyncio.sleep(SECONDS_PER_PAGE * self._share)
                self._share = 1.0  # Unless a page is read, since Discord bans an address for many refusals.
                await self._check_next_page(guild, recheck)
            elif recheck.next_pass is None:
                del self._rechecks[server]
                if recheck.pages_read:
                    log.info("Rechecked server %d.", server)
                    await self._save(server, None)
        except TEMPORARY_FAILURES as error:
            log_failure(f"Rechecking server {server}", error)
            failures = max((cursor.failures for cursor in recheck.cursors), default=MOST_TURNS_SKIPPED)
            recheck.turns_to_skip = min(2**failures, MOST_TURNS_SKIPPED)
        except Exception:
            log.exception("Rechecking server %d failed with a bug.", server)
            self._rechecks.pop(server, None)

    async def _plan(self, server: int, recheck: Recheck) -> None:
        """Takes up the saved pass, or starts the next once only failing channels are left of this one."""
        if not recheck.is_resumed:
            saved = await self._bot.jobs.get(RECHECK, server)
            if saved:
                recheck.cursors = await self._cursors(server, recheck.next_pass or {}, saved)
                recheck.pages_read = 1
            recheck.is_resumed = True
        checked = recheck.next_pass
        if checked is not None and all(cursor.failures for cursor in recheck.cursors):
            recheck.cursors = await self._cursors(server, checked, MAX_ID)
            if recheck.next_pass is checked:  # No newer request came meanwhile.
                recheck.next_pass = None

    async def _cursors(self, server: int, checked: Checked, before: int) -> list[Cursor]:
        cursors: list[Cursor] = []
        history = self._bot.brain.history
        for channel, parent in (await history.homes(server) | await history.channels(server)).items():
            if start := min(before, checked.get(channel, MAX_ID)):
                cursors += await self._cursor_under(server, channel, parent, start)
        return sorted(cursors)

    async def _cursor_under(self, server: int, channel: int, parent: int | None, before: int) -> list[Cursor]:
        """Returns a cursor at the next stored message, if any, so that empty stretches are never read."""
        stored = await self._bot.brain.history.expected(server, channel, parent, before=before, most=1)
        return [Cursor(0, -one.id, channel, parent) for one in stored]

    async def _check_next_page(self, guild: discord.Guild, recheck: Recheck) -> None:
        cursor = recheck.cursors[0]
        try:
            start = await self._check_page(guild, recheck, cursor)
            following = (
                await self._cursor_under(guild.id, cursor.channel, cursor.parent, start) if start else []
            )
        except TEMPORARY_FAILURES:
            heapq.heapreplace(recheck.cursors, cursor._replace(failures=cursor.failures + 1))
            raise
        recheck.pages_read += 1
        if following:
            heapq.heapreplace(recheck.cursors, following[0])
        else:
            heapq.heappop(recheck.cursors)
            recheck.walks.pop(cursor.channel, None)
        await self._save(guild.id, 1 - recheck.cursors[0].negated_id if recheck.cursors else None)

    async def _check_page(self, guild: discord.Guild, recheck: Recheck, cursor: Cursor) -> int:
        """Returns where the channel's next page ends, or 0 if there is none that the bot may read."""
        walk = recheck.walks.setdefault(cursor.channel, Walk(self._bot, cursor.channel, cursor.parent))
        walk.before = walk.newest_stored = 1 - cursor.negated_id
        try:
            await walk.step(guild)
        except StorageError:  # Older deletions must not wait for an edit's new text to be stored.
            self._incomplete.add(guild.id)
        if walk.is_deleted:
            self._bot.brain.pending.delete_channel(guild.id, cursor.channel)
        if walk.listed is not None:
            self._share = max(walk.listed / pages.PAGE_SIZE, LEAST_SHARE)
        return walk.before

    async def _save(self, server: int, before: int | None) -> None:
        with suppress(StorageError):  # Old progress costs only some reading.
            await self._bot.jobs.save(RECHECK, server, before)
