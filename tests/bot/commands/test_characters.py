import re

import pytest

from tests.bot.offline import on_disk

ALICE = "Imitating **alice**:\nkites need wind"
JANE = "Imitating the voice **Jane Austen**:\nEmma was handsome."
OWN = "beep boop"


@pytest.fixture(autouse=True)
async def _cast(world):
    """#general has words of its own, and the characters have theirs elsewhere."""
    other = await world.channel("other")
    await world.teach(world.admin, OWN)
    await world.teach(world.alice, "kites need wind", channel=other)
    await world.teach(world.bob, "boats need water", channel=other)
    await world.say(world.admin, "!learn as Jane Austen", attachments=[("emma.txt", b"Emma was handsome.")])


async def mention(world, text="hello"):
    return await world.ask(world.bob, f"{world.bot.user.mention} {text}")


async def alice_goes(world, how):
    if how == "leaves":
        world.guild.remove_member(world.alice)
    elif how == "!forgetme":
        await world.confirm(world.alice, how)
    else:
        await world.say(world.alice, how)


@pytest.mark.parametrize(("who", "expected"), [("as alice", ALICE), ("as jane austen", JANE), ("", OWN)])
async def test_a_reply_stays_in_character_even_after_a_restart(world, who, expected):
    said = await world.post(world.bob, f"!babble {who}")
    for _ in range(2):
        said = await world.post(world.bob, "go on", reply_to=said)
        assert said.content == expected
        await world.restart()


async def test_a_character_comes_before_the_persona_and_a_named_style_before_both(world):
    imitation = await world.post(world.bob, "!babble as alice")
    await world.say(world.admin, "!persona as Jane Austen")
    assert await world.ask(world.bob, "go on", reply_to=imitation) == ALICE
    assert await world.ask(world.bob, "like me", reply_to=imitation) == "Imitating **bob**:\nboats need water"


async def test_a_persona_answers_mentions_and_chatter_in_its_channel_until_it_is_off(world):
    assert (
        "as the voice **Jane Austen**"
        in (await world.slash(world.admin, "persona", **{"as": "Jane Austen"})).content
    )
    await world.say(world.admin, "!chatter 100%")
    await world.restart()
    assert await mention(world) == await world.ask(world.bob, "nice day") == JANE
    assert await world.ask(world.bob, "!babble") == OWN
    elsewhere = await world.channel("elsewhere")
    assert "Imitating" not in await world.ask(world.bob, world.bot.user.mention, elsewhere)
    for who in (world.alice.mention, "alice"):
        await world.say(world.admin, f"!persona {who}")
        assert await mention(world) == ALICE
        await world.say(world.admin, "!persona off")
        assert await mention(world) == OWN


@pytest.mark.parametrize("who", ["as nobody", "as alice loudly", "count:2", "{bot}", "server"])
async def test_a_persona_that_cannot_be_is_refused(world, who):
    answer = await world.ask(world.admin, f"!persona {who.format(bot=world.bot.user.mention)}")
    assert not answer.startswith("I answer")
    assert await mention(world) == OWN


@pytest.mark.parametrize("how", ["!imitation off", "!forgetme", "leaves"])
@pytest.mark.parametrize("restarts", [False, True])
async def test_whoever_opts_out_or_leaves_lapses_to_the_channels_own_speech(world, how, restarts):
    imitation = await world.post(world.bob, "!babble as alice and Jane Austen")
    await world.say(world.admin, f"!persona {world.alice.mention}")
    if restarts:
        await world.restart()
    await alice_goes(world, how)
    assert await mention(world) == await world.ask(world.bob, "go on", reply_to=imitation) == OWN
    assert "Persona: none" in await world.ask(world.admin, "!settings")


@pytest.mark.parametrize(
    ("cast", "names"),
    [
        ("{alice} {bob}", ["alice", "bob"]),
        ("{alice} and {bob} about water", ["bob", "alice"]),
        ("alice bob", ["alice", "bob"]),
        ("as Jane Austen and me", ["Jane Austen", "bob"]),
        ("{alice} and Jane Austen", ["alice", "Jane Austen"]),
        ("alice, mod, me and jane austen", ["alice", "mod", "bob", "Jane Austen"]),
    ],
)
async def test_a_scene_has_labelled_lines_in_each_speakers_own_words(world, cast, names):
    words = {
        "alice": "kites need wind",
        "bob": "boats need water",
        "mod": OWN,
        "Jane Austen": "Emma was handsome.",
    }
    scene = await world.post(
        world.bob, "!scene " + cast.format(alice=world.alice.mention, bob=world.bob.mention)
    )
    heading, *lines = scene.content.splitlines()
    speakers = [re.match(r"\*\*(.+?)\*\*: ", line)[1] for line in lines]
    assert heading.startswith("A scene, imitating ") and 4 <= len(lines) <= 8
    assert speakers[: len(names)] == names
    assert lines == [f"**{speaker}**: {words[speaker]}" for speaker in speakers]
    assert (await world.ask(world.bob, "go on", reply_to=scene)).endswith(
        f"**{speakers[-1]}**:\n{words[speakers[-1]]}"
    )


async def test_a_scene_is_refused_as_an_imitation_would_be(world):
    for cast in ("alice", "alice and alice", "me and bob"):
        assert "2 to 4 different speakers" in await world.ask(world.bob, f"!scene {cast}")
    assert "don't know that name" in await world.ask(world.bob, "!scene nobody and me")
    await world.say(world.alice, "!imitation off")
    refusal = await world.slash(world.bob, "scene", cast="alice and me")
    assert "has turned imitations" in refusal.content and refusal.ephemeral
    await world.say(world.admin, "!hush")
    assert "hushed" in await world.ask(world.bob, "!scene mod and me")


async def test_a_scenes_sources_can_be_traced_and_forgotten(world):
    await world.say(world.bob, "!scene alice and me")
    await world.press(world.admin, await world.post(world.bob, "!why"), "Forget")
    assert on_disk(world) == ["Emma was handsome.", OWN]


async def test_a_voice_in_a_scene_does_not_pass_for_a_member_of_its_name(world):
    jane = world.add_member("jane", nick="Jane Austen")
    await world.teach(jane, "boats need water")
    lines = (await world.ask(world.bob, f"!scene {jane.mention} as Jane Austen")).splitlines()
    assert lines[1:3] == [
        "**Jane Austen**: boats need water",
        "the voice **Jane Austen**: Emma was handsome.",
    ]
