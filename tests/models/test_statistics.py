from collections import Counter

import pytest

from models import Message, Scope
from models.statistics import signature

GRAMMAR = Counter({"of": 900, "was": 700, "and": 600, "her": 500})
BOOK = GRAMMAR + Counter(emma=400, highbury=30, tea=30) + Counter(f"word{number}" for number in range(200))


@pytest.mark.parametrize(
    ("others", "telling"),
    [
        (Counter(lol=3, tea=1), ["emma", "highbury"]),
        (Counter({"of": 100, "was": 20, "and": 90, "her": 1, "lol": 2_000, "tea": 50}), ["emma", "highbury"]),
    ],
    ids=["beside a few lines", "beside a long chat"],
)
def test_a_books_signature_is_not_its_grammar(others, telling):
    assert signature(BOOK, others) == telling


@pytest.mark.parametrize(
    ("text", "telling"),
    [
        ("the cat and the cheese and the cat of the day", ["cat"]),
        ("die katze und der hund und die katze in der stadt", ["katze"]),
        ("el gato y el perro y el gato de la casa", ["gato"]),
        ("и кот и пёс не на кот не на дом", ["кот"]),
        ("the cat and the cat is in it und der hund und der hund ist nicht", ["cat", "hund"]),
        ("42 42 😭 😭 <:kekw:1> <:kekw:1> tenor.com/x tenor.com/x cat cat", ["cat"]),
    ],
)
def test_with_nothing_to_compare_it_is_the_commonest_words_that_are_not_grammar(text, telling):
    assert signature(Counter(text.split()), Counter()) == telling


def test_in_a_language_with_no_list_the_commonest_words_count_as_grammar():
    swahili = Counter(kwa=90, katika=80, simba=9) + Counter(f"neno{number}" for number in range(80))
    assert signature(swahili, Counter()) == ["simba"]


def test_a_word_that_everyone_uses_marks_nobody():
    assert signature(Counter(lol=50, kites=5), Counter(lol=500, boats=50)) == ["kites"]


async def test_emoji_are_counted_whole(stored):
    emoji = ["👨‍👩‍👧", "👍🏽", "🇯🇵", "🇧🇷", "❤️", "1️⃣", "<a:CatJam:12>", "😭", "😭"]
    await stored.learn(f"© 1 # so{''.join(emoji)}")
    assert (await stored.stats()).emoji_counts == Counter(emoji)


async def test_no_pair_crosses_a_line_or_a_gap_and_dashes_part_words(stored):
    await stored.learn_many(
        [Message("Tea--cake — well-made, ok\nsoup https://example.com/a bread"), Message("jam")]
    )
    stats = await stored.stats()
    assert list(stats.word_counts) == ["tea", "cake", "well-made", "ok", "soup", "bread", "jam"]
    assert list(stats.pair_counts) == ["tea cake", "cake well-made", "well-made ok"]


@pytest.mark.parametrize("authors", [(), ["ann"], ["ann", "ben"]])
async def test_a_sample_gives_a_repeated_line_its_share(stored, tune, authors):
    tune(segment_size=200)
    for start in (0, 400):
        await stored.learn_many(
            Message("lol" if number % 8 < 2 else f"word{number}", author=("ann", "ben")[number % 2])
            for number in range(start, start + 400)
        )
    stats = await stored.stats(Scope(authors=authors), most=80)
    assert stats.counted == 80
    assert stats.word_counts["lol"] == pytest.approx(20, abs=2)
    assert stats.unique_words == 81 - stats.word_counts["lol"]


async def test_a_sample_gives_small_channels_their_share_and_no_more(stored):
    await stored.learn_many(Message(f"big {number}", channel="big") for number in range(100))
    await stored.learn_many(Message(f"small {number}", channel=f"c{number // 2}") for number in range(100))
    counts = (await stored.stats(most=20)).word_counts
    assert (counts["big"], counts["small"]) == (10, 10)


async def test_a_sample_does_not_depend_on_other_channels(stored):
    for number in range(30):
        await stored.learn(Message(f"word{number}", channel="alone"))
    for number in range(30):
        await stored.learn_many(
            Message(f"word{number}", channel=name) for name in ("among", *"xy"[: number % 3])
        )
    alone, among = [await stored.stats(Scope(channels=name), most=10) for name in ("alone", "among")]
    assert alone.word_counts == among.word_counts


async def test_the_busiest_speakers_are_the_first_of_all_of_them(stored):
    await stored.learn_many(Message("hi", author=name) for name in [*"eeedcbbaa", None, None, None, None])
    everyone = await stored.directory.speakers(Scope())
    assert [speaker.name for speaker in everyone] == list("eabcd")
    assert (await stored.stats()).authors == 5
    for most in range(1, 7):
        assert await stored.directory.speakers(Scope(), most=most) == everyone[:most]


@pytest.mark.parametrize("most", [None, 2])
async def test_the_name_that_a_line_opens_with_is_not_counted(stored, most):
    await stored.learn_many(Message("tess: tea", author=name) for name in ("tess", "ann", "ben", "cy"))
    assert list((await stored.stats(most=most)).word_counts) == ["tea"]
