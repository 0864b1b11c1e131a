import pytest


@pytest.fixture
async def other(world):
    other = await world.channel("other")
    await world.teach(world.alice, "alice general")
    await world.teach(world.bob, "bob thread", channel=await world.thread(world.general, "talk"))
    await world.say(world.admin, "!learn as Jane Austen", attachments=[("emma.txt", b"jane voice")])
    world.tick(180)
    await world.teach(world.alice, "alice other", channel=other)
    await world.teach(world.bob, "bob other", channel=other)
    return other


EVERYTHING = {"alice general", "bob thread", "jane voice", "alice other", "bob other"}


async def erased(world):
    return EVERYTHING - set(await world.stored())


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("", {"alice general", "bob thread"}),
        ("<#{other}>", {"alice other", "bob other"}),
        ("<@{bob}>", {"bob thread", "bob other"}),
        ("{bob}", {"bob thread", "bob other"}),
        ("as jane austen", {"jane voice"}),
        ("since 2m", {"alice other", "bob other"}),
        ("<@{bob}> since 2 minutes", {"bob other"}),
        ("server", EVERYTHING),
    ],
)
async def test_it_shows_how_much_will_go_and_erases_just_that(world, other, target, expected):
    world.guild.remove_member(world.bob)
    question = await world.post(world.admin, "!reset " + target.format(other=other.id, bob=world.bob.id))
    assert question.content.startswith(f"Erase {len(expected)} message")
    assert await erased(world) == set()
    assert (await world.press(world.admin, question, "Confirm")).startswith(f"Erased {len(expected)} message")
    assert await erased(world) == expected


async def test_the_slash_form_is_private_and_has_options(world, other):
    for options in ({"channel": other, "member": world.bob, "since": "1m"}, {"as": "Jane Austen"}):
        question = await world.slash(world.admin, "reset", **options)
        assert question.ephemeral
        assert (await world.press(world.admin, question, "Confirm")).startswith("Erased 1 message")
    assert await erased(world) == {"bob other", "jane voice"}


async def test_in_a_thread_it_erases_that_thread_alone(world, other):
    await world.confirm(world.admin, "!reset", world.general.threads[0])
    assert await erased(world) == {"bob thread"}


async def test_only_the_caller_can_confirm(world, other):
    question = await world.post(world.admin, "!reset server")
    for presser in (world.alice, world.add_admin("second")):
        assert await world.press(presser, question, "Confirm") == "Only whoever asked can press that."
    assert await erased(world) == set()


async def test_a_caller_who_is_no_longer_an_admin_cannot_confirm(world, other):
    question = await world.post(world.admin, "!reset server")
    world.env.backend.remove_member_role(world.guild.id, world.admin.id, world.guild.roles["Mods"].id)
    assert "is for admins" in await world.press(world.admin, question, "Confirm")
    assert await erased(world) == set()


async def test_cancelling_or_waiting_erases_nothing(world, other):
    question = await world.post(world.admin, "!reset server")
    assert await world.press(world.admin, question, "Cancel") == "Cancelled. Nothing was changed."
    question = await world.post(world.admin, "!reset server")
    await world.env.advance_time(121)
    assert world.reread(question).content == "Not confirmed in time. Nothing was changed."
    assert await erased(world) == set()


@pytest.mark.parametrize(
    "target", ["sever", "bobb", "bob alice", "since", "since ages", "<@1> <@2>", "<@0>", "as Jane"]
)
async def test_a_target_that_is_not_understood_is_never_guessed(world, other, target):
    assert not (await world.post(world.admin, f"!reset {target}")).components


async def test_nothing_crosses_servers(world):
    elsewhere = world.env.create_guild("Elsewhere")
    lobby = elsewhere.create_text_channel("lobby")
    alice, admin = elsewhere.add_member(world.alice.user), world.add_admin("boss", guild=elsewhere)
    await world.teach(world.alice, "plum vault opens")
    await world.teach(alice, "good morning", channel=lobby)
    for source in ("me", "server", "plum", world.general.mention):
        assert "plum" not in await world.ask(alice, f"!babble {source}", lobby)
    question = await world.post(admin, f"!reset {world.general.mention}", lobby)
    assert "I count none" in question.content
    await world.press(admin, question, "Confirm")
    await world.confirm(admin, "!reset server", lobby)
    assert (await world.stored(), await world.stored(elsewhere)) == (["plum vault opens"], [])


@pytest.mark.parametrize(
    ("target", "goes"), [("bob", True), ("server", True), ("", False), ("bob since 1h", False)]
)
async def test_the_question_says_if_scores_go_too(world, other, target, goes):
    assert ("scores go too" in await world.ask(world.admin, f"!reset {target}")) == goes
