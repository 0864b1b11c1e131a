"""Kills, lost connections and Discord's own failures."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

from bot.jobs import MEMBERSHIP
from models import Brain

HISTORY = "GET /channels/.*/messages"


def numbered(amount):
    return [f"line {number}" for number in range(amount)]


def fill_past(scene, lines):
    start = datetime.now(UTC) - timedelta(days=1)
    for number, line in enumerate(lines):
        scene.say(line, at=start + timedelta(seconds=number), dispatch=False)


def pages_read(scene):
    return sum("/messages?" in request for request in scene.discord.rest.requests)


async def test_repeated_kills_lose_nothing_that_was_confirmed(scene):
    rng, discord, chatter = random.Random(1), scene.discord, []
    lessons = discord.add_channel(scene.guild, "lessons")
    for life in range(4):
        async with scene.bot() as bot:
            await bot.ask(scene.general, scene.admin, "!listen on")
            enough = len(discord.posts) + rng.randint(1, 6)
            while len(discord.posts) < enough:
                pupil = discord.add_member(scene.guild, "pupil")
                discord.post(lessons, pupil, f"!learn lesson {life} {len(chatter)}")
                chatter += [scene.say(f"chatter {len(chatter)} {number}").content for number in range(10)]
                await asyncio.sleep(rng.random() / 50)
            await bot.kill()
        answers = [sent.message for sent in discord.posts if sent.message.content == "Learned it."]
        confirmed = {answer.reply_to.content.removeprefix("!learn ") for answer in answers}
        assert len(confirmed) > life
        assert confirmed <= set(await scene.stored())
        async with Brain.open(scene.db) as brain:
            assert (await brain.upkeep.damage(), await brain.upkeep.check_index()) == ([], 0)
    async with scene.bot() as bot:
        await bot.logged("Caught up")
    assert [text for text in await scene.stored() if text.startswith("chatter")] == sorted(chatter)


async def test_a_kill_in_the_middle_of_catch_up_leaves_no_gap(scene_on_each_engine):
    scene = scene_on_each_engine
    async with scene.bot() as bot:
        await bot.ask(scene.general, scene.admin, "!listen on")
        fox, gate = scene.say("red fox"), scene.say("old gate")
        await scene.until_stored(bot, ["red fox", "old gate"])
    scene.discord.edit(fox, "blue fox")
    scene.discord.delete(gate)
    for line in numbered(1_200):
        scene.say(line)
    stall = scene.discord.fail(HISTORY, 429, skip=2, retry_after=60)
    async with scene.bot() as bot:
        await bot.until(lambda: not stall.times)
    assert len(await scene.stored()) == 202
    async with scene.bot() as bot:
        await bot.logged("Caught up")
    assert await scene.stored() == sorted(["blue fox", *numbered(1_200)])


async def test_a_lost_connection_is_caught_up_on(scene):
    discord, lost = scene.discord, scene.discord.add_guild("lost")
    async with scene.bot() as bot:
        await bot.ask(scene.general, scene.admin, "!listen on")
        gate = scene.say("old gate")
        await bot.logged("is ready")
        await discord.gateway.drop()
        discord.delete(gate)
        scene.say("missed")
        discord.remove_guild(lost)
        await bot.logged(f"Removed from server {lost.id}")
        await scene.until_stored(bot, ["missed"])
    async with Brain.open(scene.db) as brain:
        assert (await brain.jobs.named(MEMBERSHIP.name))[scene.guild.id, 0] == {"bot": discord.bot.id}


async def test_a_backfill_resumes_after_a_kill(scene):
    fill_past(scene, numbered(1_500))
    stall = scene.discord.fail(HISTORY, 429, skip=11, retry_after=60)
    async with scene.bot() as bot:
        status = await bot.ask(scene.general, scene.admin, "!backfill all")
        await bot.until(lambda: not stall.times)
        await scene.until_stored(bot, numbered(1_500)[400:])
        assert (await bot.ask(scene.general, scene.alice, "!babble")).content.startswith("line")
    scene.discord.rest.requests.clear()
    async with scene.bot() as bot:
        await bot.until(lambda: "done: read 1,500 messages" in status.content)
    assert await scene.stored() == sorted(numbered(1_500))
    assert pages_read(scene) <= 7 + 11 + 5  # What the backfill had left, catch-up's check, and the recheck.


async def test_rate_limits_and_server_errors_only_delay_it(scene):
    fill_past(scene, numbered(350))
    faults = [scene.discord.fail(HISTORY, status, skip=1) for status in (429, 500, 503)]
    async with scene.bot() as bot:
        status = await bot.ask(scene.general, scene.admin, "!backfill")
        await bot.until(lambda: "done: read 350 messages, learned 350." in status.content)
        faults.append(scene.discord.fail("POST /channels/.*/messages", 429))
        assert (await bot.ask(scene.general, scene.alice, "!babble")).content.startswith("line")
        faults.append(scene.discord.fail("POST /channels/.*/messages", 503))
        assert "hiccup" in (await bot.ask(scene.general, scene.alice, "!babble")).content
    assert not any(fault.times for fault in faults)
