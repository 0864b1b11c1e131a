from collections import Counter

import pytest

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
