"""Pages of a channel's history: reading them, and making what is stored agree with them.

A page can come back short, empty, repeated or out of order, so being absent from one proves nothing. A stored
message is erased only when Discord, asked for that very message, says that it does not exist.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import discord

from bot.core.background import wait_for_all
from bot.core.channels import ChannelOrThread, Readable, parent_id_of
from bot.core.client import Client
from bot.learning.corrections import erase_removed_files
from bot.learning.messages import current_version, is_chat, learn_text, milliseconds
from bot.settings import ServerSettings
from models import MAX_ID, Brain, Entry, Expected, Message, Origin, Outcome, StoredText, time_of

PAGE_SIZE = 100  # The most that Discord gives in one request.
UNKNOWN_MESSAGE = 10008


@dataclass(slots=True)
class Page:
    """What Discord lists of a channel from the id `start` up to, but without, the id `before`."""

    channel: Readable
    before: int
    size: int  # How many were asked for.
    messages: list[discord.Message]  # Newest first.
    start: int  # Where the next page ends, or 0 at the channel's beginning.
    # What `prepare` works out, and the settings that it went by.
    versions: list[Message] = field(default_factory=list)
    fresh: list[Entry] = field(default_factory=list)  # Those to learn, oldest first.
    settings: ServerSettings | None = None

    @classmethod
    def of_one(cls, channel: Readable, message: discord.Message) -> Self:
        """Returns the page that lists just this message."""
        return cls(channel, message.id + 1, 1, [message], message.id)

    def end_at(self, start: int) -> None:
        """Leaves all that is older for the next page."""
        self.messages = [message for message in self.messages if message.id >= start]
        self.start = start


async def read_page(channel: Readable, before: int = MAX_ID, size: int = PAGE_SIZE) -> Page:
    """Returns a page of the newest messages with ids under `before`.

    Discord can return an empty page by mistake, so it is asked again before the history counts as ended.
    """
    anchor = None if before == MAX_ID else discord.Object(before)
    for _ in range(2):  # An empty or a repeated page is not believed the first time.
        listed = {message.id: message async for message in channel.history(limit=size, before=anchor)}
        ids = sorted((id for id in listed if id < before), reverse=True)
        if ids:
            break
    return Page(channel, before, size, [listed[id] for id in ids], ids[-1] if ids else 0)


async def prepare(bot: Client, page: Page, learn_since: int | None) -> None:
    """Works out what a page teaches. Only what was said from the time `learn_since` on is to be learned."""
    page.settings, page.versions = await bot.settings.of(page.channel.guild.id), []
    fresh = []
    for message in reversed(page.messages):
        if version := await current_version(bot, message):
            page.versions.append(version)
            if learn_since is not None and time_of(message.id) >= learn_since and is_chat(version):
                fresh.append(version)
    page.fresh = await bot.brain.writer.prepare(fresh)


async def store(
    bot: Client,
    pages: Sequence[Page],
    *,
    learn_since: int | None,
    asked_at: int | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Counter[Outcome]:
    """Applies the edits on some of a server's pages, and learns their messages in one commit.

    It prepares each page that was not prepared under the present settings, which hold until the commit.
    Erasures and blocks are checked in the commit, so it does not matter how long a page has waited.
    `meanwhile` is called once the short queries are over, and the database has a long write to do.
    """
    server = pages[0].channel.guild.id
    async with bot.settings.held(server) as settings:
        for page in pages:
            if page.settings is not settings:
                await prepare(bot, page, learn_since)
        await _apply_edits(bot.brain, server, pages)
        fresh = [entry for page in reversed(pages) for entry in page.fresh]
        return await bot.brain.writer.store(fresh, asked_at, meanwhile)


async def _apply_edits(brain: Brain, server: int, pages: Sequence[Page]) -> None:
    """Replaces the stored text that differs from the pages', and erases the files taken off a message."""
    listed = {message.id: message for page in pages for message in page.messages}
    differing = await brain.history.differing(server, list(listed), lambda one: _text_of(listed[one.id], one))
    miscleaned = {
        one.id: one for one in differing if not one.is_copy and _version_of(listed[one.id]) == one.edited_at
    }
    fresh = {entry.key for page in pages for entry in page.fresh}

    edited, corrected = [], []
    for version in (version for page in pages for version in page.versions):
        if stored := miscleaned.get(version.id or 0):
            origin = Origin.LEARN if stored.origin is Origin.LEARN else Origin.HEARD
            corrected.append(replace(version, text=_text_of(listed[stored.id], stored), origin=origin))
        elif version.edited_at and version.id not in fresh:
            edited.append(version)
    for one in differing:  # Old versions leave speech at once, whether or not the new ones can be stored.
        if (edited_at := _version_of(listed[one.id])) > one.edited_at:
            brain.pending.edit(server, one.id, edited_at)
    for page in pages:
        if with_files := [message.id for message in page.messages if message.attachments]:
            channel = page.channel
            await brain.history.confirm_uploads(server, channel.id, parent_id_of(channel), with_files)
    await erase_removed_files(brain, server, list(listed.values()))
    await wait_for_all([*map(brain.writer.revise, edited), *map(brain.writer.correct, corrected)])


async def stored_messages(brain: Brain, channel: ChannelOrThread, before: int, most: int) -> list[Expected]:
    """Returns the newest stored messages of a channel under the id `before`, which Discord should list."""
    parent = parent_id_of(channel)
    return await brain.history.expected(channel.guild.id, channel.id, parent, before=before, most=most)


async def erase_deleted(bot: Client, page: Page) -> int:
    """Asks Discord about each stored message that the page should have listed, and did not.

    It shortens the page if Discord may have left messages out, so read `page.start` afterwards.
    Returns the id of the newest stored message under `page.before`, or 0.
    """
    server = page.channel.guild.id
    stored = await stored_messages(bot.brain, page.channel, page.before, 2 * PAGE_SIZE)
    if len(stored) == 2 * PAGE_SIZE and stored[-1].id > page.start:
        page.end_at(stored[-1].id)  # So that a mass deletion is worked through in bounded steps.
    listed = {message.id for message in page.messages}
    for absent in stored:
        if absent.id < page.start or absent.id in listed or not absent.is_surely_a_message:
            continue
        if message := await _fetch(page.channel, absent.id):
            await _fill_gap(page, message)
            break
        if absent.id == page.channel.id and await _check_starter(bot, page.channel):
            continue
        key = -absent.id if absent.is_copy else absent.id  # Negated, it stands for the copies alone.
        if not bot.brain.pending.delete(server, [key]):
            await bot.brain.delete(server, [key])
    return stored[0].id if stored else 0


async def _fetch(channel: Readable, id: int) -> discord.Message | None:
    """Returns a message, or None if Discord says that the channel has no such message."""
    try:
        return await channel.fetch_message(id)
    except discord.NotFound as error:
        if error.code != UNKNOWN_MESSAGE:
            raise
        return None


async def _check_starter(bot: Client, thread: Readable) -> bool:
    """Checks the message that a thread was started from, and returns whether it may still exist.

    It has the thread's id, and exports list it in the thread, but outside a forum it is in the parent.
    """
    parent = thread.guild.get_channel(parent_id_of(thread) or 0)
    if not isinstance(parent, discord.TextChannel):
        return parent is None
    starter = await _fetch(parent, thread.id)
    if starter:
        await store(bot, [Page.of_one(parent, starter)], learn_since=None)
    return starter is not None


async def _fill_gap(page: Page, left_out: discord.Message) -> None:
    """Reads the page again, since it may have left out more, and ends it at the message that it lacked."""
    again = await read_page(page.channel, page.before, page.size)
    messages = {message.id: message for message in (*page.messages, *again.messages, left_out)}
    page.messages = [messages[id] for id in sorted(messages, reverse=True)][: page.size]
    page.end_at(max(left_out.id, again.start, page.messages[-1].id))


def _version_of(message: discord.Message) -> int:
    """Returns when a message was last edited, or 0."""
    return milliseconds(message.edited_at) if message.edited_at else 0


def _text_of(message: discord.Message, stored: StoredText) -> str:
    """Returns the part of a message that was stored: all of it, or what follows `!learn`."""
    taught = learn_text(message.content) if stored.origin is Origin.LEARN else None
    return message.content if taught is None else taught
