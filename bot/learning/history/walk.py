"""Going back through one channel's history, a page a step. Catch-up, the recheck and backfills all do."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import discord

from bot.core.channels import ChannelOrThread, Readable, missing_permission
from bot.core.client import Client
from bot.learning.history import pages
from models import MAX_ID, Outcome

UNKNOWN_CHANNEL = 10003

LearnSince = Callable[[Readable], Awaitable[int | None]]  # From when on a channel's messages are learned.


@dataclass(slots=True)
class Walk:
    """A position in the history of a channel or thread. The walk is over when `before` is 0."""

    bot: Client
    id: int
    parent: int | None = None
    channel: ChannelOrThread | None = None  # Kept once found, since discord.py keeps no archived threads.
    before: int = MAX_ID  # The id under which the next page starts.
    listed: int | None = None  # How many messages the last step read. None if it got no page.
    missing_permission: str | None = None
    is_deleted: bool = False
    newest_stored: int = MAX_ID  # Between this id and `before`, nothing is stored that could be missing.

    async def find(self, guild: discord.Guild) -> ChannelOrThread | None:
        """Returns the channel, or None if it is gone, is another server's or may not be read."""
        parent = guild.get_channel(self.parent or 0)
        # Known refusals are not asked for, since Discord bans an address that is refused too often.
        self.missing_permission = missing_permission(parent) if parent else None
        with self.noting_refusals():
            if not self.missing_permission:
                cached = guild.get_channel_or_thread(self.id) or self.channel
                self.channel = cached or await guild.fetch_channel(self.id)
                self.missing_permission = missing_permission(self.channel)
                return None if self.missing_permission else self.channel
        return None

    async def step(self, guild: discord.Guild, learn_since: LearnSince | None = None) -> Counter[Outcome]:
        """Makes what is stored agree with the next page, and counts what became of the messages to learn.

        After a StorageError the page's deletions are pending, and `before` has moved on.
        """
        page = await self.read(guild, pages.PAGE_SIZE)
        if page is None:
            return Counter()
        since = await learn_since(page.channel) if learn_since else None
        return await pages.store(self.bot, [page], learn_since=since)

    async def read(self, guild: discord.Guild, size: int) -> pages.Page | None:
        """Returns the next page, once its deleted messages are erased, or None if it may not be read."""
        self.listed = None
        channel = await self.find(guild)
        if isinstance(channel, Readable):
            with self.noting_refusals():
                page = await pages.read_page(channel, self.before, size)
                try:
                    if page.start <= self.newest_stored:
                        self.newest_stored = await pages.erase_deleted(self.bot, page)
                finally:
                    self.before, self.listed = page.start, len(page.messages)
                return page
        self.before, self.listed = 0, None
        return None

    @contextmanager
    def noting_refusals(self) -> Iterator[None]:
        """Leaves the block quietly if Discord refuses a request about the channel, and records why."""
        try:
            yield
        except discord.Forbidden:
            self.missing_permission = "View Channel and Read Message History"
        except discord.NotFound as error:
            self.is_deleted = error.code == UNKNOWN_CHANNEL
        except discord.InvalidData:
            pass  # It is another server's.


async def archived_public_threads(channel: ChannelOrThread) -> AsyncIterator[discord.Thread]:
    """Yields a channel's archived public threads, the most recently archived first."""
    if isinstance(channel, discord.TextChannel | discord.ForumChannel):
        async for thread in channel.archived_threads(limit=None):
            yield thread


async def archived_private_threads(channel: ChannelOrThread) -> AsyncIterator[discord.Thread]:
    """Yields a channel's archived private threads that the bot was added to."""
    if isinstance(channel, discord.TextChannel) and not channel.is_news():
        async for thread in channel.archived_threads(private=True, joined=True, limit=None):
            yield thread
