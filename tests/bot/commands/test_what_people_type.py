import pytest

from tests.bot.offline import post

JAKE = "Imitating **jake**:\nthe shed had it coming"
JANE = "Imitating the voice **Jane Austen**:\nEmma was handsome."


@pytest.fixture
async def typed(world):
    """Says a line as bob, or as someone else, in a server where jake and Jane Austen can be imitated."""
    jake, world.vent = world.add_member("jake"), await world.channel("💬｜vent")
    await world.say(world.admin, "!listen all")
    await world.say(jake, "the shed had it coming", world.vent)
    await world.teach(world.alice, "i like pizza with jake")
    await world.say(world.admin, "!learn as Jane Austen", attachments=[("emma.txt", b"Emma was handsome.")])

    async def typed(line, who=None):
        text = line.replace("@babblebot", world.bot.user.mention).replace("@jake", jake.mention)
        return await world.post(who or world.bob, text)

    typed.jake = jake
    return typed


async def test_asking_to_be_forgotten_leads_to_forgetme_and_is_not_learned(world, typed):
    before = await world.stored()
    await typed("!hush", world.admin)
    await typed(f"!ignore {world.bob.mention}", world.admin)
    for who in (world.alice, world.bob):
        for line in (
            *(
                "@babblebot forget me",
                "@babblebot stop learning from me",
                "!forget me",
                "!optout",
                "!Opt out",
            ),
            *("@babblebot please forget about me!", f"don't learn from me, {world.bot.user.name}"),
            *(
                "@babblebot !forgetme",
                "@babblebot forget me 🙏",
                "@babblebot i want to opt out",
                "!forget me please",
            ),
            *(
                "@babblebot please stop learning from my messages",
                f"hey {world.bot.user.name} forget everything about me",
            ),
        ):
            assert (await typed(line, who)).content.startswith("Erase everything I learned from you"), line
    assert await world.stored() == before
    await world.press(world.alice, await typed("!optout", world.alice), "Confirm")
    assert "i like pizza with jake" not in await world.stored()


async def test_talk_of_forgetting_is_only_talk(world, typed):
    assert await typed("forget me") is None
    assert (await typed("@babblebot you will never forget me")).components == []


async def test_asking_for_a_style_in_any_usual_way(typed):
    for line in (
        *("@babblebot like jake", "@babblebot talk like @jake", "@babblebot imitate @jake"),
        *("@babblebot can you talk like Jake?", "@babblebot imitate jake please"),
        *("!imitate @jake", "!mimic @jake", "!imitate jake", "!babble like @jake", "!babble like jake"),
        *(
            "!babble as @jake",
            "!babble about @jake",
            "!talk like jake",
            "hey @babblebot talk like jake",
            "@babblebot as jake hi",
        ),
    ):
        assert (await typed(line)).content == JAKE, line
    for line in (
        "@babblebot like Jane Austen what news?",
        "!babble Jane Austen",
        "!babble like a jane austen",
    ):
        assert (await typed(line)).content == JANE, line


async def test_other_words_stay_a_topic(typed):
    for line in (
        *("!babble jake", "!babble about pizza", "!babble like pizza", "!babble jake pizza"),
        *(
            "@babblebot like what?",
            "@babblebot say something like that again",
            "@babblebot like me some pizza",
        ),
    ):
        assert (await typed(line)).content == "i like pizza with jake", line
    assert (await typed("!babble as jake about shed")).content == JAKE
    assert (await typed("@babblebot imitate nobody")).content.startswith("I don't know that name here.")


async def test_listening_with_nothing_learned_offers_the_backfill(world):
    await world.say(world.admin, "!listen on")
    answer = await world.ask(world.bob, "!babble")
    assert "I'm listening here" in answer and "`!backfill`" in answer and "!listen" not in answer


async def test_listen_takes_a_place_alone_or_first(world):
    vent = await world.channel("vent")
    assert (await world.ask(world.admin, "!listen all")).startswith("Listening in every channel")
    assert (await world.ask(world.admin, "!listen vent off")).startswith(
        f"No longer listening in {vent.mention}"
    )
    assert (await world.ask(world.admin, "!listen #vent")).startswith(f"Listening in {vent.mention}")


async def test_hush_takes_a_channels_name_and_unhush_lifts_it(world, typed):
    for hush, lift in [("!hush 30m vent", "!unhush vent"), ("!hush #vent for 1h 30m", "!hush off in vent")]:
        await typed(hush, world.admin)
        assert "hushed" in await world.ask(world.bob, "!babble", world.vent)
        assert "hushed" not in (await typed("!babble")).content
        await typed(lift, world.admin)
        assert "hushed" not in await world.ask(world.bob, "!babble", world.vent)
    await typed("!hush", world.admin)
    assert "is for moderators" in (await typed("!unhush")).content
    assert (await typed("!unhush", world.admin)).content == f"I can speak in {world.general.mention} again."


async def test_moderators_commands_take_a_members_or_a_channels_name(world, typed):
    for name, subject in [("jake", f"by {typed.jake.mention}"), ("vent", f"from {world.vent.mention}")]:
        assert (await typed(f"!reset {name} since 1h", world.admin)).content.startswith(
            f"Erase 1 message {subject}"
        )
    assert (await typed("!ignore Jake", world.admin)).content.startswith(f"I'm ignoring {typed.jake.mention}")
    assert (await typed("!unignore jake", world.admin)).content.startswith("I'm no longer ignoring")
    await world.channel("jake")
    assert "both have that name" in (await typed("!reset jake", world.admin)).content
    assert typed.jake.mention in await world.ask(world.admin, "!reset @jake")


async def test_a_hidden_channels_name_is_not_given_away(world):
    await world.channel("owners", only=[world.alice])
    for command in ("hush", "chatter", "listen on", "backfill", "reset", "stats"):
        hidden, missing = [
            await world.ask(world.admin, f"!{command} {name}") for name in ("owners", "nowhere")
        ]
        assert hidden == missing, command


@pytest.mark.parametrize("where", ["{}", "#vent", "vent 500"])
async def test_backfill_takes_a_channel(world, where):
    vent = await world.channel("vent")
    post(world, "kites need wind")
    post(world, "boats need water", vent)
    await world.say(world.admin, f"!backfill {where.format(vent.mention)}")
    assert await world.stored() == ["boats need water"]


async def test_a_blend_takes_a_member_and_a_name_in_either_order(world, typed):
    for line in (
        *("!babble @jake and alice", "!babble alice and @jake", "!imitate @jake and alice"),
        *("!babble as alice and @jake about pizza", "!babble @jake and alice about pizza"),
        *(
            "@babblebot talk like alice and @jake",
            "@babblebot like @jake and alice",
            "!scene between jake and alice",
        ),
    ):
        heading = (await typed(line)).content.splitlines()[0]
        assert "**jake**" in heading and "**alice**" in heading and "don't know" not in heading, line
    assert (await typed("!babble @jake and shed")).content == JAKE
    await world.teach(world.bob, "boats need water")
    assert "**alice**" in (await typed(f"!scene @jake {world.bob.mention} and alice")).content


async def test_help_after_a_command_is_no_channels_name(world):
    await world.channel("help")
    for command in ("listen", "chatter", "backfill", "hush", "reset"):
        assert (await world.ask(world.admin, f"!{command} help")).startswith(f"**`!{command}`**")
    assert (await world.ask(world.admin, "!listen to #help")).startswith("Listening in")


async def test_a_prefix_that_starts_the_bots_name_does_not_hide_a_plea(world):
    await world.say(world.admin, f"!settings prefix {world.bot.user.name[0]}")
    assert (await world.ask(world.bob, f"{world.bot.user.name} forget me")).startswith("Erase everything")


async def test_unignore_knows_the_name_of_someone_whose_words_are_erased(world, typed):
    await world.press(world.admin, await typed("!ignore jake", world.admin), "Erase")
    assert (await typed("!unignore jake", world.admin)).content.startswith("I'm no longer ignoring")
