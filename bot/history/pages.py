"""One page of a channel's history: reading it, and making what is stored agree with it."""

from collections import Counter
from dataclasses import dataclass

import discord

from bot.client import Babblebot
from bot.history.channels import Readable
from bot.history.retries import together
from bot.history.versions import current_version, is_ordinary
from bot.places import place_of
from models import Brain, Outcome
from models.message import MAX_ID, time_of

PAGE_SIZE = 100
MOST_ASKED_SINGLY = 1_000
UNKNOWN_MESSAGE = 10008


@dataclass(frozen=True, slots=True)
class Page:
    """Every message that a channel holds from the id `start` up to, but without, the id `before`."""

    channel: Readable
    messages: list[discord.Message]
    start: int  # 0 once the channel's beginning is reached.
    before: int


async def read_page(channel: Readable, before: int, size: int = PAGE_SIZE) -> Page:
    """`before` must not lie in the future, or a message that is yet to come would pass for deleted."""
    messages = [message async for message in channel.history(limit=size, before=discord.Object(before))]
    return Page(channel, messages, messages[-1].id if len(messages) == size else 0, before)


async def read_newest_page(brain: Brain, channel: Readable) -> Page:
    messages = [message async for message in channel.history(limit=PAGE_SIZE)]
    before = messages[0].id + 1 if messages else 0
    if later := await stored_ids(brain, channel, before, MAX_ID):
        # Either they were deleted, or they came after that page. Only a second look can tell.
        return await read_page(channel, later[-1] + 1)
    return Page(channel, messages, messages[-1].id if len(messages) == PAGE_SIZE else 0, before)


async def absorb(
    bot: Babblebot, page: Page, *, learn_since: int | None, asked_at: int | None = None
) -> Counter[Outcome]:
    """Applies a page's deletions and edits, and learns what was said from the time `learn_since` on."""
    if deleted := await _deleted(bot.brain, page):
        await bot.brain.delete(page.channel.guild.id, deleted)
    fresh, edited = [], []
    for message in reversed(page.messages):
        if version := await current_version(bot, message):
            if learn_since is not None and time_of(message.id) >= learn_since and is_ordinary(version):
                fresh.append(version)
            elif version.edited_at:
                edited.append(version)
    await together(map(bot.brain.revise, edited))
    return await bot.brain.learn_many(fresh, asked_at=asked_at)


async def stored_ids(brain: Brain, channel: Readable, start: int, before: int) -> list[int]:
    """What a page from `start` to `before` should hold, oldest first."""
    place = place_of(channel)
    ids = await brain.ids_between(place.server, place.chain, place.thread, time_of(start), time_of(before))
    return [id for id in ids if start <= id < before]


async def has_stored_before(brain: Brain, channel: Readable, before: int) -> bool:
    place = place_of(channel)
    return bool(await brain.ids_between(place.server, place.chain, place.thread, 0, time_of(before), most=1))


async def _deleted(brain: Brain, page: Page) -> list[int]:
    present = {message.id for message in page.messages}
    absent = [
        id for id in await stored_ids(brain, page.channel, page.start, page.before) if id not in present
    ]
    if present:
        return absent
    # An empty page is also how Discord hides a history, so each message needs a proof of its own.
    deleted = []
    for id in reversed(absent[-MOST_ASKED_SINGLY:]):
        if not await _is_deleted(page.channel, id):
            break
        deleted.append(id)
    return deleted


async def _is_deleted(channel: Readable, message_id: int) -> bool:
    try:
        await channel.fetch_message(message_id)
    except discord.NotFound as error:
        return error.code == UNKNOWN_MESSAGE
    return False
