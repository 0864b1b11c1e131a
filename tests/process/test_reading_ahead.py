"""A backfill reads on while it stores, so pages can wait in memory. Nothing may be lost or slip in there."""

import asyncio
import re
import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta

import filelock
import pytest

from tests.internals import tuning_code

HISTORY = "GET /channels/.*/messages"
SIZE = 1_200
AHEAD = 3  # Requests while the database is locked: for the page being stored, and two more.


def fill_past(scene, authors=None):
    """Returns the messages, newest first, as a backfill reads them. `authors` go by that order."""
    yesterday, post = datetime.now(UTC) - timedelta(days=1), scene.discord.post
    return [
        post(
            scene.general,
            (authors or {}).get(number, scene.alice),
            f"line {number}",
            at=yesterday - timedelta(seconds=number),
            dispatch=False,
        )
        for number in range(SIZE)
    ]


def texts(messages):
    return sorted(message.content for message in messages)


def page_of_general(scene):
    return rf"GET /channels/{scene.general.id}/messages\?.*before="


def pages_read(scene):
    return sum(bool(re.match(page_of_general(scene), request)) for request in scene.discord.rest.requests)


def is_writing(scene):
    """Whether the bot has a write under way, or waits for the database to take one."""
    try:
        with filelock.FileLock(f"{scene.db}-lock", blocking=False):
            return False
    except filelock.Timeout:
        return True


@asynccontextmanager
async def pages_waiting(scene, bot, command="!backfill all"):
    """Yields the status of a backfill that has read all it may, while the database is locked."""
    first, second = (scene.discord.hold(page_of_general(scene), skip=skip) for skip in (0, 1))
    status = await bot.ask(scene.general, scene.admin, command)
    await bot.until(lambda: first.has_arrived)
    with closing(sqlite3.connect(scene.db, isolation_level=None, timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        first.release.set()
        await asyncio.sleep(0.5)  # In case a write of the bot's housekeeping is waiting too.
        await bot.until(lambda: is_writing(scene), "the first page to have a commit to itself")
        second.release.set()
        await bot.until(lambda: pages_read(scene) >= AHEAD, "pages to be read ahead")
        yield status


async def round_trip(scene, bot):
    """Returns once the bot has received all that was sent before. A command may still be under way."""
    await bot.ask(scene.general, scene.admin, "!help")


async def start_ignoring(scene, bot, channel, member):
    """Returns once `!ignore` has only the database left to wait for."""
    look_up = scene.discord.hold(f"GET .*/members/{member.id}")
    look_up.release.set()
    scene.discord.post(channel, scene.admin, f"!ignore {member.mention}")
    await bot.until(lambda: look_up.has_arrived)
    await round_trip(scene, bot)


async def test_what_arrives_while_pages_wait_is_obeyed(scene):
    discord = scene.discord
    bob, troll = (discord.add_member(scene.guild, name) for name in ("bob", "troll"))
    desk = discord.add_channel(scene.guild, "desk")
    past = fill_past(scene, {152: bob, 153: troll, 253: troll})
    async with scene.bot() as bot:
        forget = await bot.ask(desk, bob, "!forgetme")
        await bot.ask(desk, scene.alice, "!learn line 154")
        block = await bot.ask(desk, scene.admin, "!block line 154")
        async with pages_waiting(scene, bot) as status:
            discord.delete(past[150])
            discord.edit(past[151], "second thoughts")
            await bot.click(forget, bob, "Confirm")
            await start_ignoring(scene, bot, desk, troll)
            await bot.click(block, scene.admin, "Confirm")
            await round_trip(scene, bot)
            assert pages_read(scene) == AHEAD
        await bot.until(lambda: "done: read 1,200 messages" in status.content)
        gone = (150, 152, 153, 154, 253)
        await scene.until_stored(bot, [one.content for at, one in enumerate(past) if at not in gone])


async def test_a_message_edited_while_its_page_waits_is_learned_once_as_it_reads_now(scene):
    discord, past = scene.discord, fill_past(scene)
    async with scene.bot() as bot:
        async with pages_waiting(scene, bot) as status:
            for at in (50, 150, 151, 152, 250, 900):  # In the commit under way, waiting, and yet to be read.
                discord.edit(past[at], f"second thoughts {at}")
            discord.edit(past[151], "!babble")
            discord.delete(past[152])
            await round_trip(scene, bot)
        await bot.until(lambda: "done" in status.content)
        assert "learned 1,198." in status.content
        await scene.until_stored(bot, texts(past[:151] + past[153:]))


async def test_nothing_is_learned_from_a_member_once_the_bot_has_said_that_it_ignores_them(scene):
    discord = scene.discord
    troll, desk = discord.add_member(scene.guild, "troll"), discord.add_channel(scene.guild, "desk")
    past = fill_past(scene, {50: troll, 150: troll})
    discord.edit(past[60], "!babble", dispatch=False)  # Its page needs a write before the one that learns.
    async with scene.bot() as bot:
        await bot.logged("is ready")
        with closing(sqlite3.connect(scene.db, isolation_level=None, timeout=30)) as other:
            other.executescript(
                """CREATE TABLE too_late (text);
                   CREATE TRIGGER watch AFTER INSERT ON messages
                   WHEN EXISTS (SELECT 1 FROM settings WHERE target = new.owner)
                   BEGIN INSERT INTO too_late VALUES (new.text); END"""
            )
            async with pages_waiting(scene, bot) as status:
                await start_ignoring(scene, bot, desk, troll)
            await bot.until(lambda: "done" in status.content)
            assert other.execute("SELECT * FROM too_late").fetchall() == []
    assert "line 150" not in await scene.stored()


async def test_a_channel_deleted_while_its_pages_wait_leaves_nothing(scene):
    desk = scene.discord.add_channel(scene.guild, "desk")
    fill_past(scene)
    async with scene.bot() as bot:
        async with pages_waiting(scene, bot):
            scene.discord.delete_channel(scene.general)
            await bot.ask(desk, scene.admin, "!help")
        await bot.logged("Backfilled server")
        await scene.until_stored(bot, [])


@pytest.mark.parametrize("hidden_from", ["members", "the bot"])
async def test_a_channel_hidden_while_its_pages_wait_is_not_heard_elsewhere(scene, hidden_from):
    discord = scene.discord
    desk = discord.add_channel(scene.guild, "desk")
    fill_past(scene)
    async with scene.bot() as bot:
        async with pages_waiting(scene, bot):
            target = scene.guild.everyone if hidden_from == "members" else discord.bot
            discord.overwrite(scene.general, target, view_channel=False)
            await bot.ask(desk, scene.admin, "!help")
        await bot.logged("Backfilled server")
        assert "line 0" in await scene.stored()
        assert not re.search(r"line \d", (await bot.ask(desk, scene.alice, "!babble server")).content, re.I)


async def test_a_backfill_stopped_while_pages_wait_reads_and_learns_no_more(scene):
    fill_past(scene)
    async with scene.bot() as bot:
        async with pages_waiting(scene, bot) as status:
            scene.discord.post(scene.general, scene.admin, "!backfill stop")
            await round_trip(scene, bot)
            await asyncio.sleep(1)  # It has one read to make, and cannot answer until the lock is gone.
        await bot.until(lambda: "stopped: read 0 messages" in status.content)
    assert await scene.stored() == []
    assert pages_read(scene) == AHEAD


async def test_a_reset_while_pages_wait_is_not_crossed(scene):
    fill_past(scene)
    async with scene.bot() as bot:
        await bot.ask(scene.general, scene.alice, "!learn something to reset")
        question = await bot.ask(scene.general, scene.admin, "!reset")
        async with pages_waiting(scene, bot) as status:
            await bot.click(question, scene.admin, "Confirm")
        await bot.until(lambda: "done: read 1,20" in status.content)
        await scene.until_stored(bot, [])


@pytest.mark.parametrize("end", ["stop", "kill"])
async def test_pages_that_wait_are_read_again_after_a_restart(scene, end):
    past = fill_past(scene)
    async with scene.bot(prelude=tuning_code(lock_wait_ms=2_000)) as bot, pages_waiting(scene, bot) as status:
        await getattr(bot, end)()
    async with scene.bot() as bot:
        await bot.until(lambda: "done: read 1,200 messages, learned 1,200." in status.content)
    assert await scene.stored() == texts(past)


async def test_a_storage_failure_loses_no_page_and_a_retry_reads_only_one(scene):
    past = fill_past(scene)
    async with scene.bot(prelude=tuning_code(lock_wait_ms=1_000, retry_pause_seconds=0.1)) as bot:
        async with pages_waiting(scene, bot, "!backfill 950") as status:
            await bot.logged("Trying again", times=2)
            assert pages_read(scene) <= AHEAD + 2
        await bot.until(lambda: "done: read 950 messages, learned 950." in status.content)
    assert await scene.stored() == texts(past[:950])


async def test_pages_are_stored_without_waiting_for_the_next_and_each_is_asked_for_once(scene):
    past = fill_past(scene)
    scene.discord.fail(HISTORY, 429, skip=3, retry_after=60)
    async with scene.bot() as bot:
        await bot.logged("is ready")
        await bot.ask(scene.general, scene.admin, "!backfill all")
        await scene.until_stored(bot, texts(past[:300]))
        await bot.logged("rate limited")
    assert pages_read(scene) == 4


async def test_another_backfill_gets_its_turn_between_pages(scene):
    pond = scene.discord.add_channel(scene.guild, "pond")
    scene.discord.post(pond, scene.alice, "kites need wind", dispatch=False)
    fill_past(scene)
    async with scene.bot() as bot:
        await bot.logged("is ready")
        second = scene.discord.hold(page_of_general(scene), skip=1)
        long = await bot.ask(scene.general, scene.admin, "!backfill all")
        await bot.until(lambda: second.has_arrived)
        short = await bot.ask(pond, scene.admin, "!backfill")
        scene.discord.fail(page_of_general(scene), 429, times=3, retry_after=0.5)  # For it to join the queue.
        second.release.set()
        await bot.until(lambda: "done" in long.content and "done" in short.content)
    asked = [request for request in scene.discord.rest.requests if "/messages?" in request]
    assert any(f"/{pond.id}/" in request for request in asked[:10])
