from random import Random

import pytest

from models import Message, Origin, Outcome, Scope
from models.text import gif_words, is_gif

GIFS = [
    "https://tenor.com/view/shrek-smirk-gif-111222",
    "https://giphy.com/gifs/cat-pizza-3oKIPnAiaMCws8nOsE",
]


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("https://tenor.com/en-GB/view/cat-gif-12", "cat gif 12"),
        ("https://tenor.com/view/%D0%BA%D0%BE%D1%82-gif-7", "кот gif 7"),
        ("https://klipy.com/gifs/this-fine-4--k01K", "this fine 4 k01K"),
        ("https://tenor.com.example.com/view/cat", ""),
        ("https://tenor.com/view/cat?token=abc", ""),
        ("https://tenor.com/view/../login", ""),
        ("https://tenor.com/view/%2e%2e%2flogin", ""),
        ("https://tenor.com/view/cat @everyone", ""),
        ("https://tenor.com/view/cat\n", ""),
        ("||https://tenor.com/view/cat||", ""),
        ("http://tenor.com/view/cat", ""),
    ],
)
def test_only_a_pickers_link_is_a_gif(link, words):
    assert (is_gif(link), gif_words(link)) == (bool(words), words)


@pytest.fixture
async def chat(stored):
    """A fifth of the messages are GIFs, and they are all ann's."""
    lines = [Message(f"we talk about thing {number} all day", author="bob") for number in range(40)]
    await stored.learn_many([*lines, *(Message(link, author="ann", origin=Origin.GIF) for link in GIFS * 5)])
    return stored


async def test_gifs_are_replies_as_often_as_they_are_sent_and_only_if_asked_for(chat):
    async def replies(times, scope=Scope(), prompt="hello", **options):  # noqa: B008
        rng = Random(1)
        return [(await chat.reply(prompt, scope, rng=rng, **options)).text for _ in range(times)]

    assert 18 <= sum(map(is_gif, await replies(150, gifs=True))) <= 42
    assert not any(map(is_gif, await replies(20)))
    assert not any(map(is_gif, await replies(20, Scope(authors="bob"), gifs=True)))
    assert set(await replies(10, Scope(authors="ann"), "who wants Pizza?", gifs=True)) == {GIFS[1]}


async def test_a_gifs_words_are_never_speech(chat):
    said = [(await chat.babble(words="shrek", order=order)).text for order in (None, 0, 1) for _ in range(5)]
    said += [(await chat.letters(2)).text, *(await chat.stats()).word_counts]
    assert not [text for text in said if "shrek" in text or "/" in text]


async def test_an_export_keeps_its_gifs_and_no_other_link_passes_for_one(chat):
    exported = [message async for message in chat.export(Scope(authors="ann"))]
    assert {(message.text, message.origin) for message in exported} == {(link, Origin.GIF) for link in GIFS}
    assert await chat.learn(Message("https://example.com/cat", origin=Origin.GIF)) is Outcome.EMPTY


@pytest.mark.parametrize("gifs", [1, 2, 5, 60])
async def test_a_source_of_mostly_gifs_still_speaks(stored, gifs):
    lines = [Message("ducks swim in the pond daily"), Message("frogs sit in the mud quietly")]
    await stored.learn_many([*lines, *(Message(GIFS[0], origin=Origin.GIF) for _ in range(gifs))])
    for seed in range(3):
        assert " in the " in (await stored.babble(rng=Random(seed))).text
        assert " in the " in (await stored.reply("any frogs?", rng=Random(seed))).text
