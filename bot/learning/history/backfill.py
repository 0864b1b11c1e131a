"""One backfill: learning channels' pasts, newest first, in steps that can be resumed after any stop."""

import asyncio
import heapq
import math
import time
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import discord

from bot.core.background import read_ahead
from bot.core.channels import ChannelOrThread, Readable
from bot.core.client import Client
from bot.core.errors import SEND_FAILURES, is_refusal, log_failure
from bot.core.posting import shielded
from bot.core.turns import Turns, demand
from bot.core.wording import counted, fit
from bot.jobs import BACKFILL
from bot.learning.history import pages
from bot.learning.history.walk import Walk, archived_public_threads
from bot.speaking.audience import visible_in
from models import Outcome, time_of

DEFAULT_MESSAGES = 10_000  # More gives better babble, and takes a request for each hundred.
PAGES_AHEAD = 10  # That share a commit. More is faster, and takes memory.
CHARS_AHEAD = 200_000  # The same limit, for long messages.
LINGER_SECONDS = 0.05  # That a page waits for others to share its commit. Discord is seldom so quick.
PAGES_BETWEEN_SAVES = 5  # Fewer means more writes, and less to read again after a crash.
SECONDS_BETWEEN_REPORTS = 5  # Less keeps the status fresher, and uses more requests.
MOST_REFUSALS_NAMED = 10  # More names more channels, in a longer post.
THREADS_PER_TURN = 100  # As many as Discord lists in one request.
DONE = "done"

Answer = Callable[[str], Awaitable[discord.Message]]


@dataclass(slots=True)
class Backfill:
    """A backfill's saved progress. It may lag a little, since reading a page again changes nothing."""

    server: int
    target: int  # The channel that was asked for, or SERVER_WIDE.
    asked: int  # The command's id. Only what came before it is read.
    most: int | None  # In each channel, threads included.
    channels: list[int]  # Those that remain. The first is under way.
    status_channel: int
    status_message: int = 0
    # A heap of [-(about the newest id unread), id, the id to read before] for the channel and its threads.
    cursors: list[list[int]] = field(default_factory=list)
    read_here: int = 0
    read: int = 0  # This and the next two take in hidden channels, so they are for the operator's log alone.
    learned: int = 0
    known: int = 0
    counts: dict[str, list[int]] = field(default_factory=dict)  # [read, learned, known], by channel mention.
    refusals: dict[str, str] = field(default_factory=dict)  # The missing permission, by channel mention.

    def as_saved(self) -> dict[str, Any]:
        """Returns the fields for JSON."""
        # `asdict` would copy the cursor of each of a forum's thousands of posts, on the event loop.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def current(self) -> str:
        """The mention of the channel under way, which stands for its threads too."""
        return f"<#{self.channels[0]}>"

    @property
    def reached(self) -> list[int]:
        """The channels that the status could tell of."""
        mentions = {*self.counts, *self.refusals, f"<#{self.target}>"}
        return [int(mention.strip("<#>")) for mention in mentions]

    def count(self, read: int, learned: int, known: int) -> None:
        """Adds pages of the channel under way."""
        self.read_here += read
        self.read += read
        self.learned += learned
        self.known += known
        so_far = self.counts.get(self.current, [0, 0, 0])
        self.counts[self.current] = [so_far[0] + read, so_far[1] + learned, so_far[2] + known]

    def note_refusal(self, permission: str | None) -> None:
        """Records the permission that the channel under way lacks, if any."""
        if permission:
            self.refusals[self.current] = permission

    def summary(self, state: str, visible: Iterable[int]) -> str:
        """Returns the status text. Nothing in it depends on any channel but the `visible` ones."""
        shown = {f"<#{channel}>" for channel in visible}
        if self.target and f"<#{self.target}>" not in shown:
            return (
                f"Backfill of <#{self.target}> {state}. That channel is hidden here, "
                "so ask in it to see the counts and any permission that I lack."
            )
        counts = [three for channel, three in self.counts.items() if channel in shown]
        read, learned, known = (sum(three[column] for three in counts) for column in range(3))
        refusals = [
            (channel, permission) for channel, permission in self.refusals.items() if channel in shown
        ]

        where = f"<#{self.target}>" if self.target else "the listened channels"
        state = "incomplete" if state == DONE and refusals else state
        text = f"Backfill of {where} {state}: read {counted(read, 'message')}, learned {learned:,}"
        text += f", already knew {known:,}." if known else "."
        if not self.target:
            text += " It takes in any that are hidden here too, but I neither count nor name those."
        for channel, permission in refusals[:MOST_REFUSALS_NAMED]:
            text += f"\nI couldn't read {channel}: I need the {permission} permission there."
        if len(refusals) > MOST_REFUSALS_NAMED:
            text += f"\nThe same goes for {len(refusals) - MOST_REFUSALS_NAMED:,} more."
        return fit(text)


class Reading(NamedTuple):
    """What came of asking for the page at the first cursor."""

    page: pages.Page | None  # None if it may not be read.
    missing_permission: str | None

    def move(self, cursors: list[list[int]]) -> None:
        """Moves the first cursor past the page, or drops it if nothing more can be read there."""
        if (page := self.page) and page.start:
            heapq.heapreplace(cursors, [-page.start, page.channel.id, page.start])
        else:
            heapq.heappop(cursors)


def _fills_a_commit(readings: list[Reading]) -> bool:
    texts = (entry.text for one in readings if one.page for entry in one.page.fresh)
    return len(readings) >= PAGES_AHEAD or sum(map(len, texts)) >= CHARS_AHEAD


class Backfiller:
    """Carries out a job. Each request for history is made in one of `turns`.

    `here` is where the job was asked for, which a job that is resumed no longer has.
    """

    def __init__(self, bot: Client, job: Backfill, turns: Turns, here: ChannelOrThread | None = None) -> None:
        self.job = job
        self.edited: dict[int, discord.Message] = {}  # Since the present step began, by id.
        self._bot = bot
        self._turns = turns
        self._here = here
        self._status = StatusMessage(bot, job.status_channel, job.status_message)
        self._threads: dict[int, Readable] = {}  # discord.py keeps no archived ones.
        self._unsaved_steps = 0
        self._is_retrying = False  # Then it reads one page, as any more would be thrown away again.
        self._reported_at = time.monotonic()

    async def announce(self, answer: Answer, interaction: discord.Interaction | None) -> None:
        """Posts the status through `answer`, which replies to the `interaction` if there is one."""
        post = await answer(await self._summary("under way"))
        self.job.status_message = post.id
        self._status = StatusMessage(self._bot, self.job.status_channel, post.id, interaction)

    async def step(self) -> None:
        """Learns one turn's pages, or lists one channel's threads. After a failure it can be taken again."""
        job, guild = self.job, self._bot.available_guild(self.job.server)
        self.edited.clear()
        if guild is None:
            raise ConnectionError(0, "the server is unavailable")
        if job.cursors:
            async with self._turns.turn(job.server):
                await self._learn_pages(guild)
        else:
            await self._open_channel(guild)
            await self._note_progress(steps=1)

    async def report_if_due(self) -> None:
        """Updates the status every few seconds."""
        if self._is_report_due():
            await self.report("under way")

    async def save(self) -> None:
        """Stores the progress. Raises StorageError."""
        await self._bot.jobs.save(BACKFILL, self.job.server, self.job.as_saved(), target=self.job.target)

    async def discard(self) -> None:
        """Removes the stored progress, so that it is not resumed. Raises StorageError."""
        await self._bot.jobs.save(BACKFILL, self.job.server, None, target=self.job.target)

    async def report(self, state: str) -> None:
        """Updates the status message. `state` is a phrase such as "under way"."""
        await self._status.show(await self._summary(state))
        self._reported_at = time.monotonic()

    async def _note_progress(self, steps: int) -> None:
        """Goes on to the next channel if this one is done, and saves the job every few pages."""
        job = self.job
        if not job.cursors or job.read_here == job.most:
            job.channels, job.cursors, job.read_here = job.channels[1:], [], 0
            self._threads.clear()
        self._unsaved_steps += steps
        if self._unsaved_steps >= PAGES_BETWEEN_SAVES and job.channels:
            self._unsaved_steps = 0
            await self.save()

    def _is_report_due(self) -> bool:
        return time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS

    async def _summary(self, state: str) -> str:
        job, guild = self.job, self._bot.get_guild(self.job.server)
        here = (guild.get_channel_or_thread(job.status_channel) or self._here) if guild else self._here
        return job.summary(state, await visible_in(here, job.reached) if here else [job.status_channel])

    async def _open_channel(self, guild: discord.Guild) -> None:
        found: dict[int, Readable] = {}
        walk = Walk(self._bot, self.job.channels[0])
        if channel := await walk.find(guild):
            active = [one for one in guild.threads if one.parent_id == walk.id and not one.is_private()]
            found = {each.id: each for each in (channel, *active) if isinstance(each, Readable)}
            with walk.noting_refusals():
                found |= await self._archived_threads(channel)
        self.job.note_refusal(walk.missing_permission)
        self._threads, asked = found, self.job.asked
        self.job.cursors = sorted(
            [-min(each.last_message_id or each.id, asked), each.id, asked] for each in found.values()
        )

    async def _archived_threads(self, channel: ChannelOrThread) -> dict[int, Readable]:
        """Returns a channel's archived public threads. It takes a turn a page, as a forum has thousands."""
        threads = archived_public_threads(channel)
        found: dict[int, Readable] = {}
        while True:
            async with self._turns.turn(self.job.server):
                for _ in range(THREADS_PER_TURN):
                    thread = await anext(threads, None)
                    if thread is None:
                        return found
                    found[thread.id] = thread

    async def _learn_pages(self, guild: discord.Guild) -> None:
        """Learns pages in three stages that run at once: reading, preparing and storing.

        Preparing holds the GIL, which would slow each of the short queries that a commit begins with. So it
        pauses for those, and overlaps with the long write that follows.
        """
        may_prepare = asyncio.Event()
        may_prepare.set()
        prepared = self._prepare_pages(self._read_pages(guild), may_prepare)
        try:
            async with aclosing(read_ahead(prepared, _fills_a_commit, LINGER_SECONDS)) as groups:
                async for readings in groups:
                    may_prepare.clear()
                    await self._store_pages(readings, meanwhile=may_prepare.set)
                    may_prepare.set()
        except Exception:
            self._is_retrying = True
            raise
        self._is_retrying = False

    async def _read_pages(self, guild: discord.Guild) -> AsyncGenerator[Reading]:
        """Reads a page, and goes on for as long as nothing else needs the turn or the process."""
        job = self.job
        cursors = job.cursors.copy()  # The job's own move only once a page is stored.
        left = job.most - job.read_here if job.most else math.inf
        walks: dict[int, Walk] = {}
        while cursors and left > 0:
            _, id, before = cursors[0]
            walk = walks.setdefault(id, Walk(self._bot, id, channel=self._threads.get(id), before=before))
            page = await walk.read(guild, int(min(left, pages.PAGE_SIZE)))
            if page:
                self._threads[id] = page.channel
                left -= len(page.messages)
            reading = Reading(page, walk.missing_permission)
            reading.move(cursors)
            yield reading
            await demand.give_way()
            is_free = self._bot.available_guild(job.server) is guild and self._turns.is_alone(job.server)
            if self._is_retrying or self._is_report_due() or not is_free:
                return

    async def _prepare_pages(
        self, readings: AsyncGenerator[Reading], may_prepare: asyncio.Event
    ) -> AsyncGenerator[Reading]:
        """Prepares each page while the next is being read."""
        async with aclosing(read_ahead(readings, is_full=lambda _: True)) as singles:
            async for [reading] in singles:
                if reading.page:
                    await may_prepare.wait()
                    await demand.give_way()
                    await pages.prepare(self._bot, reading.page, learn_since=0)
                yield reading

    async def _store_pages(self, readings: list[Reading], meanwhile: Callable[[], None]) -> None:
        """Stores pages in one commit, and only then moves the job past them."""
        job, outcomes = self.job, Counter[Outcome]()
        to_store = read = [reading.page for reading in readings if reading.page]
        while to_store:
            outcomes += await pages.store(
                self._bot, to_store, learn_since=0, asked_at=time_of(job.asked), meanwhile=meanwhile
            )
            to_store = self._new_versions(to_store)
        if read:
            listed = sum(len(page.messages) for page in read)
            job.count(listed, outcomes[Outcome.LEARNED], outcomes[Outcome.KNOWN])
        for reading in readings:
            job.note_refusal(reading.missing_permission)
            reading.move(job.cursors)
        await self._note_progress(steps=len(readings))

    def _new_versions(self, stored: list[pages.Page]) -> list[pages.Page]:
        """Returns a page for each message that was refused because it was edited while it waited."""
        return [
            pages.Page.of_one(page.channel, self.edited.pop(entry.key))
            for page in stored
            for entry in page.fresh
            if entry.outcome is Outcome.ERASED and entry.key in self.edited
        ]


class StatusMessage:
    """Edits a message of the bot's for as long as Discord allows it.

    An `interaction` that posted the message can edit it even in a channel that the bot cannot view, but only
    for 15 minutes. After that, or without one, the edit goes through the channel.
    """

    def __init__(
        self, bot: discord.Client, channel: int, message: int, interaction: discord.Interaction | None = None
    ) -> None:
        self._message = bot.get_partial_messageable(channel).get_partial_message(message)
        self._interaction = interaction
        self._is_refused = False  # Discord bans an address that gets too many refusals.
        self._shown = ""
        self._editing = asyncio.Lock()

    async def show(self, text: str) -> None:
        """Edits the message to `text`. Nothing depends on that, so a failure is only logged."""
        await shielded(self._show_in_turn)(text)

    async def _show_in_turn(self, text: str) -> None:
        async with self._editing:  # An edit outlives a stopped backfill, and must not land after its last.
            await self._edit(text)

    async def _edit(self, text: str) -> None:
        if self._is_refused or text == self._shown:
            return
        if self._interaction and self._interaction.is_expired():
            self._interaction = None
        try:
            if self._interaction:
                await self._interaction.followup.edit_message(self._message.id, content=text)
            else:
                await self._message.edit(content=text)
        except SEND_FAILURES as error:
            log_failure("Updating a backfill's status", error)
            if is_refusal(error) and self._interaction:
                self._interaction = None
                await self._edit(text)
            else:
                self._is_refused = is_refusal(error)
        else:
            self._shown = text
