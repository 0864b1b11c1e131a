async def test_it_links_to_the_sources_of_the_babble_replied_to(world):
    thread = await world.thread(world.general, "ponds")
    [ducks] = await world.teach(world.alice, "ducks swim in the pond daily")
    [frogs] = await world.teach(world.bob, "frogs sit in the mud quietly", channel=thread)
    babble = await world.post(world.bob, "!babble")
    await world.say(world.bob, "!babble me")
    answer = await world.ask(world.bob, "!why", reply_to=babble)
    assert set(answer.splitlines()) == {
        "That came from:",
        f"- {ducks.jump_url} by **alice**",
        f"- {frogs.jump_url} by **bob**",
    }
    assert (await world.slash(world.bob, "why")).content == f"That came from:\n- {frogs.jump_url} by **bob**"


async def test_forget_is_not_for_members_and_erases_the_sources(world):
    await world.teach(world.alice, "kites need wind")
    await world.slash(world.bob, "learn", text="boats need water")
    await world.say(world.bob, "!babble me")
    answer = await world.post(world.bob, "!why")
    assert answer.content == "That came from:\n- 1 line taught with `/learn`"
    assert "is for moderators" in await world.press(world.bob, answer, "Forget")
    assert await world.press(world.admin, answer, "Forget") == "Forgot 1 message."
    assert await world.stored() == ["kites need wind"]


async def test_a_line_of_a_voice_can_be_forgotten_too(world):
    await world.say(world.admin, "!learn as Jane", attachments=[("emma.txt", b"Emma was handsome.")])
    await world.say(world.bob, "!babble as jane")
    answer = await world.post(world.bob, "!why")
    assert answer.content == "That came from:\n- 1 line of the voice **Jane**"
    await world.press(world.admin, answer, "Forget")
    assert await world.stored() == []


async def test_it_does_not_reveal_a_source_that_has_since_been_hidden(world):
    other = await world.channel("other")
    await world.teach(world.alice, "otter plan", channel=other)
    await world.say(world.bob, "!babble server")
    world.bot.get_channel(other.id).nsfw = True
    assert await world.ask(world.bob, "!why") == "I have no messages to show for that one."


async def test_it_works_after_a_restart_and_only_in_the_babbles_channel(world):
    [kites] = await world.teach(world.alice, "kites need wind")
    babble = await world.post(world.bob, "!babble")
    await world.restart()
    for reply_to in (babble, None):
        assert kites.jump_url in await world.ask(world.bob, "!why", reply_to=reply_to)
    assert (await world.ask(world.bob, "!why", reply_to=kites)).startswith("Reply to one")
    assert (await world.ask(world.bob, "!why", await world.channel("other"))).startswith("Reply to one")


async def test_it_names_nobody_who_turned_imitations_off(world):
    [kites] = await world.teach(world.alice, "kites need wind")
    await world.say(world.bob, "!babble")
    await world.say(world.alice, "!imitation off")
    assert await world.ask(world.bob, "!why") == f"That came from:\n- {kites.jump_url}"
