"""English speech is a whole sentence with another message's noun phrase in it."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

import pytest

from models import BadInput, Brain, Message, Origin, Request, Scope
from models.speech.english.tagger import WEIGHTS_FILE, tagger

FRAMES = [
    "i finally installed the update",
    "I really hate the ads",
    "we should probably delete the branch",
    "i am reading the manual",
    "you forgot to restart the server",
]
PETS = ["someone fed the goldfish", "please do not wake the hamster", "we never found the walrus"]


def pairs(*texts):
    return {pair for text in texts for pair in pairwise(text.lower().split())}


async def babbles(brain, count, scope=None, **options):
    request = Request(scope or Scope(), count=count, **options)
    return [babble.text async for babble in brain.speak(request, rng=Random(1))]


def longest_quote(text, learned):
    words, joined = text.lower().split(), f" {' | '.join(learned).lower()} "
    runs = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return max(len(run) for run in runs if f" {' '.join(run)} " in joined)


async def test_a_noun_goes_between_the_same_two_words(teach):
    brain = await teach("I left my charger in the car", "never put my goldfish in there")
    assert "I left my goldfish in the car" in await babbles(brain, 3)


async def test_chat_that_is_mostly_single_words_still_gets_swaps():
    texts = ["I left my charger in the car", "never put my goldfish in there", *["lol"] * 44]
    said = []
    for seed in range(60):
        async with Brain.open() as brain:
            await brain.learn_many(map(Message, texts))
            said.append((await brain.babble(rng=Random(seed))).text)
    splices = {"never put my charger in the car", "I left my goldfish in there"}
    assert sum(text in splices for text in said) < 37


async def test_sentences_that_must_be_left_alone_crowd_out_no_others(teach):
    nouns = ["goldfish", "walrus", "hamster", "burrito", "waffle", "llama"]
    sensitive = ["\n".join(f"the kid ate my {one} with a {other}" for other in nouns) for one in nouns]
    brain = await teach("I left my charger in the car", "never put my wallet in there", *sensitive)
    assert "I left my wallet in the car" in await babbles(brain, 3)


async def test_it_prefers_a_noun_that_makes_a_picture(teach):
    said = await babbles(await teach(*FRAMES, *PETS), 3)
    assert {text.split()[-1] for text in said} == {"goldfish", "hamster", "walrus"}
    assert pairs(*said) <= pairs(*FRAMES, *PETS)


async def test_a_filler_shouts_only_if_its_frame_does(teach):
    brain = await teach("WHO ATE MY LEFTOVERS", "i need to wash my socks")
    assert {"WHO ATE MY SOCKS", "i need to wash my leftovers"} <= set(await babbles(brain, 3))


@pytest.mark.parametrize(("more", "sources"), [([], []), (["marry the"], [3])])
async def test_a_whole_phrase_replaces_a_pronoun_only_after_a_learned_pair(teach, rng, more, sources):
    brain = await teach("i will marry you", "we never found the walrus", *more)
    said = {await brain.babble(rng=rng) for _ in range(4)}
    assert [len(one.sources) for one in said if one.text == "i will marry the walrus"] == sources


async def test_in_a_blend_one_speakers_frame_takes_anothers_noun(teach):
    await teach(*FRAMES, author="ann")
    brain = await teach(*PETS, author="bob")
    for text in await babbles(brain, 3, Scope(authors=["ann", "bob"])):
        frame, noun = text.rsplit(" ", 1)
        assert any(line.startswith(frame) for line in FRAMES) == any(line.endswith(noun) for line in PETS)


async def test_an_erased_noun_is_not_said_again_though_another_process_erased_it(teach, database):
    brain = await teach(*FRAMES, *PETS[1:])
    await brain.learn(Message(PETS[0], id=1 << 30))
    assert "goldfish" in " ".join(await babbles(brain, 3))
    async with Brain.open(database) as other:
        await other.delete(0, [1 << 30])
    assert "goldfish" not in " ".join(await babbles(brain, 20))


@pytest.mark.parametrize(
    "word",
    ["Mexicans", "muslims", "gays", "trans-people", "disabled", "kids", "toddler", "CHILDREN", "schoolkids"],
)
@pytest.mark.parametrize("options", [{}, {"wildness": "wild"}, {"wildness": "tame"}, {"length": "long"}])
async def test_a_word_for_people_is_never_recombined(teach, word, options):
    theirs = [f"we went to see the {word}", f"the {word} really like the park"]
    brain = await teach(*FRAMES, *PETS, *theirs)
    said = await babbles(brain, 15, **options) + await babbles(brain, 5, words=word, **options)
    assert {text for text in said if word.lower() in text.lower()} == set(theirs)


@pytest.mark.parametrize(
    "word", ["kid's", "mus1ims", "j3ws", "kiiids", "kidz", "ｍｕｓｌｉｍｓ", "k i d s", "12 year olds"]
)
async def test_nor_is_one_in_disguise(teach, word):
    theirs = f"i sold {word} to the park"
    said = await babbles(await teach(*FRAMES, *PETS, theirs), 25)
    assert {text for text in said if word in text} <= {theirs}


async def test_nor_is_one_recombined_within_its_own_message(teach):
    learned = "the kid is in the garden\nthe turkey is in the oven"
    said = await babbles(await teach(learned), 8)
    assert all(text in learned for text in said if "kid" in text)


async def test_a_foreign_word_that_looks_like_one_is_still_spliced(teach):
    learned = ["heute kann man den Berg gut sehen", "morgen soll man den Hund nicht wecken"]
    assert not set(await babbles(await teach(*learned), 2)) & set(learned)


async def test_nothing_lewd_or_violent_is_done_to_family_or_pets(teach, rng):
    deeds = ["i finally got into my account", "i would love to eat my lunch", "i am going to shoot my video"]
    loved = ["someone called my girlfriend", "we all miss my grandma", "nobody has seen my puppy"]
    brain = await teach(*deeds, *loved, "i lost my banjo")
    said = await babbles(brain, 30)
    said += [(await brain.reply("would you eat me?", rng=rng)).text for _ in range(10)]
    assert "i lost my grandma" in said and "i would love to eat my banjo" in said
    assert [text for text in said if re.search("(into|eat|shoot) my (girlfriend|grandma|puppy)", text)] == []


@pytest.mark.parametrize("options", [{}, {"words": "Laterne"}, {"start": "Damals"}])
async def test_a_long_sentence_that_nothing_joins_is_cut_short(teach, options):
    learned = [
        "Damals ging der alte Wirt, ohne ein Wort zu sagen, mit seiner Laterne über den Hof, "
        "während drinnen alle Gäste noch lange sangen."
    ]
    [text] = await babbles(await teach(*learned), 1, **options)
    assert 4 <= len(text.split()) <= 12 and text[-1] != ","
    assert all(word in text for word in options.values())


async def test_a_long_sentence_that_a_start_leads_to_is_not_quoted_whole(teach):
    long = "Damals ging der alte Wirt ohne ein Wort zu sagen mit seiner Laterne über den dunklen Hof"
    brain = await teach(long, *(f"Zimmer {number} ist frei" for number in range(500)))
    assert max(len(text.split()) for text in await babbles(brain, 5, start="Damals")) <= 12


async def test_a_name_that_was_asked_for_finds_a_frame_among_many_messages(teach):
    others = [f"that is what number {number} is for" for number in range(2000)]
    brain = await teach("we use minecraft whenever it rains", "i will never use the stairs", *others)
    assert await babbles(brain, 1, words="minecraft") == ["i will never use minecraft"]


def test_an_unknown_wildness_is_refused():
    with pytest.raises(BadInput, match="'tame', 'normal' or 'wild'"):
        Request(wildness="feral")


async def test_tame_takes_a_noun_that_a_reader_expects(teach):
    brain = await teach("i forgot to restart the server", "you need to restart the router", *PETS)
    assert (await babbles(brain, 1, wildness="tame"))[0].endswith(
        ("restart the server", "restart the router")
    )
    assert (await babbles(brain, 1))[0].endswith(("goldfish", "hamster", "walrus"))


async def test_wild_swaps_twice_where_a_sentence_has_room(teach):
    brain = await teach("i finally installed the update", "someone left the goldfish in the office", PETS[2])
    assert "i finally installed the goldfish in the walrus" in await babbles(brain, 3, wildness="wild")


@pytest.mark.parametrize("fields", [{}, {"author": "Aunt", "origin": Origin.PROSE}])
async def test_a_channel_or_a_book_of_long_sentences_is_not_quoted_at_length(teach, fields):
    rng, nouns = Random(1), ["goldfish", "hamster", "walrus", "teapot", "banjo", "ladder", "piano", "turnip"]
    learned = [
        "I have {} the {} on many a long and tiresome day before we sold the {} to the {} at the end".format(
            rng.choice(["admired", "painted", "washed", "carried"]), *rng.sample(nouns, 3)
        )
        for _ in range(30)
    ]
    brain = await teach(*learned, **fields)
    said = await babbles(brain, 20, Scope(authors=["Aunt"] if fields else []))
    assert median(len(text.split()) for text in said) <= 11
    assert max(longest_quote(text, learned) for text in said) <= 12


async def test_no_noun_or_frame_takes_over_two_hundred_lines(demo):
    said = await babbles(demo, 200)
    assert len(set(said)) == 200
    assert Counter(text.split()[-1].strip(".!?") for text in said).most_common(1)[0][1] <= 10
    assert Counter(text.rsplit(" ", 1)[0] for text in said).most_common(1)[0][1] <= 10


def test_the_tagger_is_small_and_copes_with_chat():
    assert WEIGHTS_FILE.stat().st_size <= 500_000
    lines = {
        "ngl im gonna eat ur sandwich lol": "xbxidnx",
        "who stole my hoodie": "wvdn",
        "she dropped the rusty kettles in a pond": "pvdmsrdn",
    }
    assert {line: tagger().tag(tagger().read(line.split()))[0] for line in lines} == lines


def test_the_tagger_knows_nobody_by_name():
    words = {word for feature in tagger().weights for word in feature.split()} | tagger().vocabulary
    assert words.isdisjoint({"emma", "alice", "harriet", "john", "michael", "david", "james", "sarah", "tom"})


@pytest.mark.parametrize(("line", "is_loaded"), [("Der Hund schläft im Garten", False), (FRAMES[0], True)])
def test_the_tagger_is_loaded_only_for_english(line, is_loaded):
    program = f"""
import asyncio, models
from models.speech.english.tagger import tagger
async def main():
    async with models.Brain.open() as brain:
        await brain.learn({json.dumps(line)})
        await brain.babble()
asyncio.run(main())
print(bool(tagger.cache_info().currsize))"""
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True) == f"{is_loaded}\n"


async def test_a_filler_can_bring_its_emoji(teach):
    brain = await teach(*FRAMES, "someone fed the goldfish 😭")
    assert any(text.endswith("the goldfish 😭") and "fed" not in text for text in await babbles(brain, 6))


async def test_a_wordy_member_is_imitated_at_length(teach):
    openings = [
        "as I was telling my landlord only the other day,",
        "if you really must know the whole story,",
    ]
    long = [f"{opening} {frame} and then {pet}" for opening in openings for frame in FRAMES for pet in PETS]
    brain = await teach(*long, *FRAMES, author="ann")
    assert median(len(text.split()) for text in await babbles(brain, 15, Scope(authors=["ann"]))) >= 15


def test_a_seed_gives_the_same_lines_in_every_process():
    program = """
import json, random, models
from bot.cli.chat import DEMO
voice = models.Voice([json.loads(line)["text"] for line in DEMO.open(encoding="utf-8")], rng=random.Random(1))
prompts = ["where is my hat?", "who are you", "what should i eat", "why?", "you are rude"]
print(ascii([(voice.babble(), voice.reply(prompt)) for prompt in prompts * 3]))"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            cwd=Path(__file__).parents[3],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "123"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("opening", ["if", "so if", "oh and when"])
async def test_half_a_thought_is_no_frame(teach, opening):
    brain = await teach(f"{opening} you're reading the manual", *FRAMES, *PETS)
    assert not [text for text in await babbles(brain, 15) if text.startswith(opening)]


@pytest.mark.parametrize("noun", ["socks", "feet", "teeth", "geese"])
async def test_a_slip_such_as_a_feet_is_not_passed_on(teach, noun):
    brain = await teach("i finally installed a printer", f"that is about a {noun}", *FRAMES, *PETS)
    assert f"i finally installed a {noun}" not in await babbles(brain, 8)
