import re
import sqlite3
from contextlib import closing

import discord
import pytest

from models import Message, Scope

DAY = 86_400


async def fill(world, channel, words, amount):
    lines = [f"{words} number {number}" for number in range(amount)]
    await world.brain.learn_many([Message(line, world.guild.id, channel_id=channel.id) for line in lines])


async def test_a_blocked_phrase_is_erased_and_never_learned_again(world):
    await world.teach(world.alice, "I like Soggy, TOAST!", "hot toast")
    question = await world.post(world.admin, "!block soggy toast")
    assert question.content == (
        "Block that phrase? This erases 1 message, plus any that are hidden here.\n"
        "It matches ||soggy, toast|| (1)."
    )
    assert (await world.press(world.admin, question, "Confirm")).startswith("Blocked. Every message")
    assert "blocked here" in await world.ask(world.alice, "!learn more soggy-toast")
    assert await world.stored() == ["hot toast"]


@pytest.mark.parametrize(("amount", "told"), [(10, "at least 10"), (123, "about 120")])
async def test_a_common_phrase_is_estimated_and_still_erased_everywhere(world, tune, amount, told):
    tune(most_matches=10, segment_size=10)
    for _ in range(amount):
        await fill(world, world.general, "toast", 1)
    await fill(world, await world.channel("staff", only=[world.alice]), "toast", 50)
    await world.teach(world.alice, "hot tea")
    question = await world.post(world.admin, "!block toast")
    assert question.content.splitlines() == [
        f"Block that phrase? This erases {told} messages, plus any that are hidden here.",
        "In the first 10, it matches ||toast|| (10).",
    ]
    await world.press(world.admin, question, "Confirm")
    assert await world.stored() == ["hot tea"]


async def test_the_estimate_of_a_phrase_that_is_rare_in_a_large_server_is_still_near(world, tune):
    tune(most_matches=10, segment_size=10)
    for _ in range(5):
        await fill(world, world.general, "toast", 10)
    await fill(world, world.general, "tea", 6_000)
    assert "This erases about 50 messages" in await world.ask(world.admin, "!block toast")


async def test_it_is_never_said_in_any_mode(world):
    await world.teach(world.alice, "soggy toast", "a soggy day", "hot toast", "so soggy", "toast is nice")
    await world.confirm(world.admin, "!block soggy toast")
    requests = [
        "count:5",
        "count:5 order:0",
        "count:5 order:1",
        "letters:1",
        "soggy toast",
        "start:soggy toast",
    ]
    for command in [*(f"!babble {request}" for request in requests * 3), "!stats", "!complete soggy toast"]:
        # Whole words, since `letters` can make up one such as "nisoggy".
        assert not re.search(r"\bsoggy\s+toast\b", await world.ask(world.admin, command))


async def test_it_is_not_said_as_a_name_either(world):
    toast = world.add_member("st", nick="Soggy Toast")
    await world.teach(toast, "kites need wind")
    await world.confirm(world.admin, "!block soggy toast")
    assert await world.ask(toast, "!babble me") == "Imitating **someone**:\nkites need wind"


async def test_blocking_one_of_the_bots_own_words_does_not_remove_a_label(world):
    await world.teach(world.alice, "kites need wind")
    await world.confirm(world.admin, "!block imitating")
    assert await world.ask(world.alice, "!babble me") == "Imitating **alice**:\nkites need wind"


async def test_the_list_is_private(world):
    await world.press(world.admin, await world.slash(world.admin, "block", phrase="Soggy toast"), "Confirm")
    listing = await world.slash(world.admin, "block")
    assert listing.ephemeral and listing.content == "Blocked in **Garden**:\n- soggy toast"
    assert await world.ask(world.admin, "!block") == "I sent you a DM."
    assert world.last_post(world.admin.user.dm_channel).content == listing.content


async def test_a_long_list_comes_as_a_file(world):
    for number in range(12):
        await world.brain.block(world.guild.id, f"{number} {'long ' * 38}")
    [file] = (await world.slash(world.admin, "block")).attachments
    assert len((await file.read()).splitlines()) == 12


async def test_a_closed_dm_does_not_make_the_list_public(world):
    await world.brain.block(world.guild.id, "soggy toast")
    world.env.inject_error("POST", "/users/@me/channels", status=403, code=50007)
    assert (await world.ask(world.admin, "!block")).startswith("I can't DM you.")


async def test_unblocking_lets_it_be_learned(world):
    await world.confirm(world.admin, "!block soggy toast")
    assert (await world.ask(world.admin, "!unblock SOGGY toast!")).startswith("Unblocked.")
    assert "isn't blocked" in (await world.slash(world.admin, "unblock", phrase="soggy toast")).content
    assert await world.ask(world.alice, "!learn soggy toast") == "Learned it."


async def test_a_list_is_one_block_for_each_phrase(world):
    await world.teach(world.alice, "shrek is love", "tacos now", "well, actually no", "well then")
    question = await world.post(world.admin, '!block shrek, Taco*, "well, actually", ab*')
    assert question.content.startswith("Block those 4 phrases? This erases 3 messages,")
    assert "only at the edge of a word of three letters or more." in question.content
    await world.press(world.admin, question, "Confirm")
    assert await world.brain.blocked(world.guild.id) == ("ab", "shrek", "taco*", "well actually")
    assert await world.stored() == ["well then"]
    assert (await world.ask(world.admin, "!unblock well, actually")).startswith("Unblocked. ")
    assert (await world.ask(world.admin, "!unblock shrek, taco*, fiona")).startswith("Unblocked 2 of 3.")
    assert await world.brain.blocked(world.guild.id) == ("ab",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
async def test_a_file_of_phrases_however_it_was_saved(world, encoding, line_end):
    saved = line_end.join(["crème brûlée", "", '"well, actually"', "taco* ", ""]).encode(encoding)
    question = await world.post(world.admin, "!block", attachments=[("words.txt", saved)])
    await world.press(world.admin, question, "Confirm")
    assert await world.brain.blocked(world.guild.id) == ("crème brûlée", "taco*", "well actually")


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (b"\n\n", "I found no phrase in that."),
        (b"tea\n---\n", "Nothing was blocked, because of phrase 2. A phrase needs a word"),
        (b"tea\n" * 1_001, "A list can hold up to 1,000 phrases."),
        (b"tea " * 70_000, "The attached file is larger than 256 KB."),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81\x8d\x90", "The attached file is not text"),
    ],
    ids=["empty", "punctuation", "many", "large", "picture"],
)
async def test_a_bad_file_blocks_nothing(world, content, answer):
    assert (await world.ask(world.admin, "!block", attachments=[("words.txt", content)])).startswith(answer)
    assert await world.brain.blocked(world.guild.id) == ()


async def test_a_disguise_stops_learning_and_speech_but_erases_nothing(world):
    await world.teach(world.alice, "feliz año", "kites need wind")
    await world.confirm(world.admin, "!block ano, badword")
    for disguise in ("bad\u034fword", "bádword", "b\u0336a\u0336d\u0336word", "b\u0430dword"):
        assert "blocked here" in await world.ask(world.alice, f"!learn a {disguise} here")
    assert "año" not in await world.ask(world.alice, "!babble count:5")
    assert await world.stored() == ["feliz año", "kites need wind"]
    assert await world.ask(world.alice, "!learn badwords") == "Learned it."


async def test_a_block_erases_no_other_word(world):
    others = ["he'll bring kites", "don't feed geese", "my therapist sails"]
    doubtful = ["사이다 주세요 please", "東京都 is large"]
    await world.teach(world.alice, *others, *doubtful, "ask Don, he knows", "what the hell")
    await world.confirm(world.admin, "!block hell, don, the rapist, 사이, 京都")
    assert await world.stored() == sorted(others + doubtful)
    for word in ("he'll", "don't", "therapist"):
        assert word in await world.ask(world.bob, f"!babble start:{word}")


async def test_a_phrase_keeps_its_own_accents(world):
    await world.teach(world.alice, "the kite is up")
    await world.confirm(world.add_moderator("max"), "!block thé, ís, \u043aite")
    assert await world.ask(world.bob, "!babble") == "the kite is up"
    assert await world.ask(world.bob, "!learn the boat is out") == "Learned it."
    assert "blocked here" in await world.ask(world.bob, "!learn du THÉ vert")


async def test_a_blocked_word_is_not_said_letter_by_letter(world):
    await world.teach(world.alice, "my cat is b l o c k heavy", "the goose went f l o r p today")
    await world.confirm(world.admin, "!block blorp")
    for _ in range(3):
        assert "b l o r p" not in await world.ask(world.bob, "!babble count:5")
    assert "blocked here" in await world.ask(world.bob, "!learn b l o r p")


async def test_unblocking_and_a_backfill_bring_the_messages_back(world):
    await world.say(world.admin, "!listen on")
    await world.say(world.alice, "kayaks are fun")
    deleted = await world.say(world.alice, "kayaks are a secret")
    await world.confirm(world.admin, "!block kayaks")
    await world.alice.delete(deleted)
    await world.say(world.admin, "!unblock kayaks")
    assert await world.stored() == []
    await world.say(world.admin, "!backfill all")
    assert await world.stored() == ["kayaks are fun"]


async def test_blocking_and_unblocking_leave_nothing_behind(world):
    lines = "".join(f"zork number {number} is here\n" for number in range(30)).encode()
    for _ in range(2):
        await world.say(world.admin, "!learn", attachments=[("zork.txt", lines)])
        assert len(await world.stored()) == 30
        await world.confirm(world.admin, "!block zork")
        await world.say(world.admin, "!unblock zork")
    await world.brain.tidy()
    with closing(sqlite3.connect(world.path)) as database:
        for table in ("messages", "occurrences", "tombstones", "erasures", "blocks"):
            assert database.execute(f"SELECT COUNT(*) FROM {table}").fetchone() == (0,)


@pytest.mark.parametrize("hidden", ["channel", "private thread", "no history"])
async def test_a_moderator_erases_nothing_that_was_not_counted_for_them(world, hidden):
    moderator = world.add_moderator("max")
    if hidden == "channel":
        place = await world.channel("staff", only=[world.alice])
    elif hidden == "private thread":
        place = await world.thread(world.general, "plans", owner=moderator, private=True)
    else:
        unreadable = {moderator: discord.PermissionOverwrite(read_message_history=False)}
        place = world.guild.create_text_channel("news", overwrites=unreadable)
        await world.settle()
    await world.teach(world.alice, "my budget is small")
    before = await world.ask(moderator, "!block budget*")
    await fill(world, place, "budgets", 150)

    question = await world.post(moderator, "!block budget*")
    assert question.content == before
    assert "I erased 1 message." in await world.press(moderator, question, "Confirm")
    await world.restart()
    await world.brain.tidy()
    assert len(await world.stored()) == 150
    await world.confirm(world.admin, "!block budget*")
    assert await world.stored() == []


async def test_a_moderator_erases_in_the_private_thread_where_they_ask(world):
    moderator = world.add_moderator("max")
    thread = await world.thread(world.general, "plans", owner=moderator, private=True)
    await fill(world, thread, "budget", 3)
    assert "I erased 3 messages." in await world.confirm(moderator, "!block budget", thread)


async def test_a_moderators_blocks_erase_100_messages_a_day_in_all(world):
    moderator = world.add_moderator("max")
    for colour in ("red", "green", "blue"):
        await fill(world, world.general, f"{colour} pot", 90)
    for colour, left in (("red", 180), ("green", 170), ("blue", 170)):
        await world.confirm(moderator, f"!block {colour} pot")
        await world.say(moderator, f"!unblock {colour} pot")
        assert len(await world.stored()) == left
        await world.restart()
    assert "This erases 0 of 90 messages" in await world.ask(moderator, "!block blue pot")
    world.tick(DAY)
    await world.confirm(moderator, "!block blue pot")
    assert len(await world.stored()) == 80


@pytest.mark.parametrize(("phrase", "words"), [("的", "我的猫在睡觉"), ("ma", "nhưng mà")])
async def test_a_moderator_cannot_silence_a_common_word_that_has_no_sure_match(world, phrase, words):
    await fill(world, world.general, words, 101)
    answer = await world.ask(world.add_moderator("max"), f"!block {phrase}")
    assert answer.startswith("A block that silences over 100 messages is for admins")


async def test_two_open_questions_share_one_allowance(world):
    moderator = world.add_moderator("max")
    await fill(world, world.general, "tea", 90)
    await fill(world, world.general, "milk", 90)
    for question in [await world.post(moderator, f"!block {word}") for word in ("tea", "milk")]:
        await world.press(moderator, question, "Confirm")
    assert len(await world.stored()) == 80


async def test_an_admins_block_takes_what_was_said_while_it_asked(world):
    await world.teach(world.alice, "tea for two")
    question = await world.post(world.admin, "!block tea")
    await world.teach(world.alice, "more tea")
    await world.press(world.admin, question, "Confirm")
    assert await world.stored() == []


async def test_the_question_shows_the_words_that_match_where_they_may_be_heard(world):
    await world.teach(world.alice, "tacos now", "Tacos again!", "off to Tacoma")
    await world.teach(
        world.alice, "tacotruck plans", channel=await world.channel("staff", only=[world.alice])
    )
    question = await world.ask(world.admin, "!block taco*")
    assert question.endswith("\nIt matches ||tacos|| (2) and ||tacoma|| (1).")


async def test_stored_messages_that_are_blocked_lend_nothing_to_speech(world):
    staff = await world.channel("staff", only=[world.alice])
    await fill(world, staff, "the secret budget of the kites is", 1_000)
    await world.teach(world.alice, "the kites need wind", channel=staff)
    await world.confirm(world.add_moderator("max"), "!block budget")
    assert len(await world.stored()) == 1_001
    requests = ["!babble", "!babble kites", "!babble order:1", "!babble order:0", "!babble letters:4"]
    for request in (
        *requests,
        "!babble me",
        "!stats",
        "!complete the",
        f"{world.bot.user.mention} the kites",
    ):
        answer = await world.ask(world.alice, request, staff)
        assert re.search("the|kites|need|wind", answer) and "learned" not in answer, request
        assert not re.search("secret|budget|number", answer), request
    exported = [message.text async for message in world.brain.export(Scope(world.guild.id))]
    assert exported == ["the kites need wind"]


async def test_a_channel_with_only_blocked_messages_says_so(world):
    staff = await world.channel("staff", only=[world.alice])
    await fill(world, staff, "budget", 30)
    await world.confirm(world.add_moderator("max"), "!block budget")
    for request in ("!babble", "!babble order:1", "!babble letters:4", "!babble long"):
        assert "Nothing that was learned" in await world.ask(world.alice, request, staff)


async def test_a_block_and_a_reset_do_not_wait_for_each_other(world):
    await world.teach(world.alice, "kites need wind")
    async with world.bot.moderation_work.turn(world.guild.id):  # As a reset does while it counts.
        await world.confirm(world.admin, "!block kites")
    assert await world.stored() == []


@pytest.mark.parametrize(("rank", "left"), [("moderator", 3), ("admin", 0)])
async def test_a_block_that_is_cut_short_erases_no_more_than_its_maker_might(world, rank, left):
    await fill(world, await world.channel("staff", only=[world.alice]), "budget", 3)
    await world.confirm(world.admin if rank == "admin" else world.add_moderator("max"), "!block toast")
    await world.stop_bot()
    with closing(sqlite3.connect(world.path)) as database, database:
        database.execute("UPDATE blocks SET phrase = 'budget', enforced = 0")
    await world.start_bot()
    await world.brain.tidy()
    assert len(await world.stored()) == left


@pytest.mark.parametrize("how", ["block", "imitation off"])
async def test_what_was_gathered_for_a_voice_is_not_said_once_it_is_withdrawn(world, how):
    nouns = ["goose", "waffle", "pickle", "banana", "walrus", "potato", "toaster", "wizard"]
    for member, verb, tail in ((world.alice, "ate", "ok"), (world.bob, "stole", "zórk")):
        for noun in nouns:
            text = f"I {verb} the {noun} yesterday. {tail}"
            await world.brain.learn(
                Message(text, world.guild.id, author="Jane", author_id=member.id, voice=True)
            )
    assert "stole" in await world.ask(world.admin, "!babble as Jane count:5 about stole")
    said = world.last_post()
    if how == "block":
        await world.confirm(world.admin, "!block zork")
    else:
        await world.say(world.bob, "!imitation off")
    assert len(await world.stored()) == 16
    assert "stole" not in await world.ask(world.admin, "!why", reply_to=said)
    for _ in range(4):
        answer = await world.ask(world.admin, "!babble as Jane count:5")
        assert "ate" in answer and "stole" not in answer
