import pytest

from models import Message


async def test_complete_shows_what_follows_with_counts(world):
    await world.teach(world.alice, "I am Sam.", "I am Kevin.", "I do.")
    assert (await world.ask(world.bob, "!complete i")).splitlines() == [
        "After **i** (3 times):",
        "- am (2, 67%)",
        "  - Sam. (1, 50%)",
        "  - Kevin. (1, 50%)",
        "- do. (1, 33%)",
        "  - (end of sentence) (1, 100%)",
    ]
    assert (
        await world.slash(world.bob, "complete", phrase="you")
    ).content == "I haven't heard that phrase here."


async def test_complete_says_when_it_counts_a_sample(world, tune):
    tune(most_completed=40)
    await world.teach(world.alice, "ha " * 400)
    assert (await world.ask(world.bob, "!complete ha")).startswith("After **ha** (a sample of 40 times):")


@pytest.mark.usefixtures("no_matplotlib")
async def test_stats_of_a_channel_and_of_a_member(world):
    await world.teach(world.alice, "Tea, tea and TEA", "more tea")
    await world.teach(world.bob, "more coffee and more cake")
    assert (await world.ask(world.bob, "!stats")).splitlines()[:5] == [
        f"Statistics for {world.general.mention}:",
        "**Top talkers:** alice (2), bob (1)",
        "**Signature words:** tea (4)",
        "3 messages by 2 authors. 11 words, 5 different.",
        "-# Top words: tea (4), more (3), and (2), coffee (1), cake (1)",
    ]
    answer = await world.slash(world.bob, "stats", member=world.alice)
    assert answer.content.startswith("Statistics for **alice**:\n**Signature words:** tea (4)\n2 messages.")
    assert await world.ask(world.bob, "!stats alice") == answer.content
    assert not answer.attachments


@pytest.mark.usefixtures("no_matplotlib")
async def test_stats_say_when_they_are_of_a_sample(world, tune):
    tune(most_counted=3, stats_sample=2)
    await world.teach(world.alice, "one", "two", "three")
    assert "3 messages. 3 words" in await world.ask(world.bob, "!stats server")
    await world.teach(world.alice, "four")
    assert "4 messages. In a sample of 2: 2 words" in await world.ask(world.bob, "!stats server")


@pytest.mark.usefixtures("no_matplotlib")
async def test_top_emoji_are_shown_as_emoji(world):
    kekw = f"<:big_Kekw:{world.guild.create_emoji('big_Kekw').id}>"
    await world.teach(world.alice, f"nice {kekw}{kekw}", "oh no😭")
    assert f"**Top emoji:** {kekw} (2), 😭 (1)\n" in await world.ask(world.bob, "!stats")


@pytest.mark.usefixtures("no_matplotlib")
async def test_top_talkers_are_willing_members_or_marked_as_imported(world):
    carol = world.add_member("carol")
    for member in (world.alice, world.bob, carol):
        await world.teach(member, "kites need wind")
    await world.brain.learn(Message("boats", world.guild.id, channel_id=world.general.id, author="*bob*"))
    await world.say(world.alice, "!imitation off")
    world.guild.remove_member(carol)
    assert "**Top talkers:** \\*bob\\* (1, imported), bob (1)\n" in await world.ask(world.bob, "!stats")


@pytest.mark.usefixtures("no_matplotlib")
@pytest.mark.parametrize(("is_hidden", "words"), [(False, "kites (2)"), (True, "lol (3), kites (2)")])
async def test_a_channel_is_compared_only_with_those_that_are_heard_there(world, is_hidden, words):
    other = await world.channel("other", only=[world.alice] if is_hidden else None)
    await world.teach(world.alice, "lol lol lol boats", channel=other)
    await world.teach(world.alice, "lol the kites lol the kites lol")
    assert f"**Signature words:** {words}\n" in await world.ask(world.bob, "!stats")


@pytest.mark.parametrize(
    ("nick", "asked", "title"),
    [
        (None, "", "#general"),
        (None, "server", "Garden"),
        ("Caz", "me", "Caz"),
        ("猫", "me", "carol"),
        ("soggy one", "me", "carol"),
    ],
)
async def test_the_picture_has_the_words_and_a_name(world, drawn, nick, asked, title):
    carol = world.add_member("carol", nick=nick)
    await world.brain.block(world.guild.id, "soggy")
    await world.teach(carol, "more tea and more tea")
    [picture] = (await world.post(carol, f"!stats {asked}")).attachments
    assert drawn[:3] == [title, "tea", "2"]
    assert len(drawn) == 4  # With the caption.
    assert (await picture.read()).startswith(b"\x89PNG")


@pytest.mark.usefixtures("no_matplotlib")
async def test_a_gif_is_no_word(world):
    await world.say(world.admin, "!settings gifs on")
    await world.say(world.admin, "!listen on")
    for text in ("kites need wind", *["https://tenor.com/view/otter-dance-gif-12345"] * 2):
        await world.say(world.alice, text)
    answer = await world.ask(world.bob, "!stats")
    assert "3 messages. 3 words" in answer
    assert "tenor" not in answer
    assert "otter" not in answer


@pytest.mark.parametrize(("status", "code"), [(403, 400001), (400, 400001), (413, 40005)])
async def test_the_figures_are_posted_when_discord_refuses_the_picture(world, status, code):
    await world.teach(world.alice, "more tea and more tea")
    world.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
    post = await world.post(world.bob, "!stats")
    assert "tea (2)" in post.content
    assert not post.attachments


@pytest.mark.usefixtures("no_matplotlib")
async def test_a_message_that_a_block_silences_makes_no_sample(world):
    await world.teach(world.alice, "kites need wind", "feliz año nuevo")
    await world.brain.block(world.guild.id, "ano")
    assert "2 messages. 3 words" in await world.ask(world.bob, "!stats")
