import pytest


@pytest.fixture
async def other(world):
    other = await world.channel("other")
    await world.teach(world.alice, "kites need wind")
    return other


async def speaks(world, channel=None):
    return await world.ask(world.bob, "!babble server", channel) == "kites need wind"


async def test_a_hush_outlasts_a_restart_and_then_expires(world, other):
    await world.say(world.admin, "!hush 10m")
    await world.restart()
    assert (await world.ask(world.bob, "!babble")).startswith("I'm hushed here until <t:")
    assert await speaks(world, other)
    world.tick(600)
    assert await speaks(world)


async def test_it_stops_all_speech_but_not_learning(world, other):
    await world.say(world.admin, "!chatter 100%")
    await world.slash(world.admin, "hush")
    for command in ("!babble letters:3", "!guess", "!complete kites"):
        assert await world.ask(world.bob, command) == "I'm hushed here until a moderator lifts it."
    assert await world.ask(world.bob, f"hello {world.bot.user.mention}") is None
    assert await world.ask(world.bob, "hello") is None
    assert await world.ask(world.bob, "!learn boats need water") == "Learned it."


async def test_hush_all_then_off_keeps_the_bot_to_one_channel(world, other):
    await world.say(world.admin, "!hush all")
    await world.say(world.admin, "!hush off", other)
    assert (await speaks(world), await speaks(world, other)) == (False, True)
    await world.say(world.admin, f"!hush 1m {other.mention}")
    assert not await speaks(world, other)
    world.tick(60)
    assert (await speaks(world), await speaks(world, other)) == (False, True)
    await world.say(world.admin, "!hush all")
    assert not await speaks(world, other)
    await world.slash(world.admin, "hush", time="off all")
    assert (await speaks(world), await speaks(world, other)) == (True, True)


async def test_a_short_hush_does_not_cut_a_wider_one_short(world, other):
    await world.say(world.admin, "!hush all")
    await world.say(world.admin, "!hush 1m")
    world.tick(120)
    assert not await speaks(world)


async def test_a_channels_hush_covers_its_threads(world, other):
    thread = await world.thread(world.general, "kites")
    await world.slash(world.admin, "hush", other, channel=world.general)
    assert not await speaks(world, thread)
    await world.say(world.admin, "!hush off", thread)
    assert (await speaks(world), await speaks(world, thread)) == (False, True)


async def test_a_time_that_is_not_understood_hushes_nothing(world, other):
    assert (await world.ask(world.admin, "!hush soon")).startswith("Give a length of time such as `30m`")
    assert await speaks(world)
