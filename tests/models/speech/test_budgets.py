"""A request costs a bounded number of steps whatever was learned, and a message weighs as one."""

import asyncio
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

import pytest

from models import BabbleError, Brain, Message, Scope
from models.chain import completion
from models.in_memory.fit import check_fit
from tests.internals import corpus_of, internal

MOST_CALLS_UNBROKEN = 150_000  # Some tens of milliseconds.
MOST_CALLS = 4_000_000


@dataclass
class Work:
    calls: int = 0  # Of functions, on the event loop.
    unbroken: int = 0  # The most of them that no other task could get between.


@contextmanager
def counted():
    work, loop, last_turn = Work(), asyncio.get_running_loop(), 0

    def between_tasks():
        nonlocal last_turn
        work.unbroken, last_turn = max(work.unbroken, work.calls - last_turn), work.calls

    def profile(frame, event, _argument):
        if event == "call" and frame.f_code is type(loop)._run_once.__code__:
            between_tasks()
        work.calls += event in ("call", "c_call")

    sys.setprofile(profile)
    try:
        yield work
    finally:
        sys.setprofile(None)
        between_tasks()


def words_from(vocabulary, count, rng):
    return " ".join(rng.choices(vocabulary, k=count))


SHAPES = {
    "one word": lambda number, _rng: f"{'a ' * 990}b {number}",
    "two words": lambda _number, rng: words_from("ab", 2_000, rng),
    "many lines": lambda _number, rng: "\n".join(words_from("abcdef", 12, rng) for _ in range(160)),
    "all different": lambda number, _rng: "a b " + " ".join(f"a{number}x{at}" for at in range(1_500)),
}
BLEND = Scope(authors=["ann", "bob"])
REQUESTS = [
    lambda brain, rng: brain.babble(rng=rng),
    lambda brain, rng: brain.babble(words="a b c d e f", rng=rng),
    lambda brain, rng: brain.babble(start="a b", rng=rng),
    lambda brain, rng: brain.babble(BLEND, rng=rng),
    lambda brain, rng: brain.babble(words="b", order=4, rng=rng),
    lambda brain, rng: brain.reply("a b " * 500, rng=rng),
    lambda brain, rng: brain.letters(10, start="a", rng=rng),
]


@pytest.mark.parametrize("shape", SHAPES)
async def test_no_text_makes_a_request_long_or_holds_the_event_loop(rng, shape):
    async with Brain.open() as brain:
        await brain.learn_many(
            Message(SHAPES[shape](number, rng), author=["ann", "bob"][number % 2]) for number in range(30)
        )
        for request in REQUESTS:
            with counted() as work:
                assert (await request(brain, rng)).text
            assert work.unbroken < MOST_CALLS_UNBROKEN
            assert work.calls < MOST_CALLS


@pytest.fixture
def loaded(tune):
    """The messages that are read by their ids or at random."""
    messages = []

    def spy_on(read):
        async def spy(self, *arguments):
            found = await read(self, *arguments)
            messages.extend(found)
            return found

        return spy

    tune(**{name: spy_on(internal(name)) for name in ("load_messages", "load_texts")})
    return messages


async def test_letters_stop_reading_once_they_have_enough(teach, rng, loaded, tune):
    tune(letters_sample_chars=5_000)
    brain = await teach(*(f"line number {number} of many" for number in range(1_000)))
    said = await brain.letters(10, length=40, rng=rng)
    assert len(loaded) <= internal("corpus_portion")
    assert len(said.message_ids) <= 60


async def test_letters_name_every_message_that_they_drew_on(teach, rng):
    brain = await teach(*(f"{chr(letter)}{chr(letter + 1)}" * 3 for letter in range(0x430, 0x44E, 2)))
    texts = {m.id: m.text async for page in (await corpus_of(brain, Scope())).pages() for m in page}
    for _ in range(10):
        said = await brain.letters(2, length=20, rng=rng)
        assert set(said.text) <= set(" ".join(texts[id] for id in said.message_ids) + " ")


async def test_sampled_statistics_read_less_of_long_messages(teach, loaded, tune):
    tune(statistics_portion=5)
    brain = await teach(*(f"{'early' if number < 50 else 'late'} " * 200 for number in range(100)))
    stats = await brain.stats(most=200)
    assert len(loaded) == stats.counted <= 40
    assert stats.word_counts.keys() == {"early", "late"}
    assert (await brain.stats()).counted == 100


async def test_a_sampled_completion_keeps_the_shares(teach, tune):
    tune(segment_size=1, sampled_run=2)
    for _ in range(3):
        brain = await teach(*["x a x a x a x b " * 10] * 10)
    text = await corpus_of(brain, Scope())
    sample = await completion.complete(text, "x", 1, lambda _: False, most=100)
    assert sample.is_sample
    assert sample.count == 100
    assert sample.probabilities() == pytest.approx({"a": 0.75, "b": 0.25}, abs=0.05)
    whole = await completion.complete(text, "x", 1, lambda _: False, most=1_200)
    assert (whole.is_sample, whole.count) == (False, 1_200)


async def test_a_walk_past_its_budget_is_refused_rather_than_bent(teach, rng, tune):
    brain = await teach("a " * 990)
    tune(most_steps=3 * internal("query_steps"))
    with pytest.raises(BabbleError, match="too much text"):
        await brain.babble(order=1, rng=rng)


async def test_draws_stay_exact_among_places_that_await_the_sweeper(stored, rng, tune):
    tune(wake_sweeper=lambda _: None, walk_page=4, counted_messages=1)
    texts = ["x a", "x a", "x b", *(f"x gone{number}" for number in range(30))]
    await stored.learn_many(Message(text, id=number << 30) for number, text in enumerate(texts, 1))
    await stored.delete(0, [number << 30 for number in range(4, 34)])
    assert (await stored.complete("x")).probabilities() == {"a": 2 / 3, "b": 1 / 3}
    result = await stored.verify("x", draws=60, rng=rng)
    assert check_fit(Counter(a=2, b=1), result.observed)


@pytest.mark.parametrize("joint", ["\n", " `gap` ", "! "])
@pytest.mark.parametrize("how", ["babble", "words", "reply"])
async def test_a_message_weighs_as_one_however_many_lines_it_has(rng, joint, how):
    vocabulary = [f"word{number}" for number in range(20)]

    def line():
        return words_from(vocabulary, rng.randint(7, 12), rng)

    async with Brain.open() as brain:
        await brain.learn_many(Message(line(), author="many") for _ in range(470))
        await brain.learn_many(
            Message(joint.join(line() for _ in range(33)), author="long") for _ in range(30)
        )
        authors = Counter()
        for _ in range(40):
            asked = words_from(vocabulary, 2, rng)
            if how == "reply":
                said = await brain.reply(asked, rng=rng)
            else:
                said = await brain.babble(words=asked.split()[0] if how == "words" else "", rng=rng)
            authors.update(source.author for source in await brain.directory.messages(0, said.sources))
    assert authors["long"] / authors.total() <= 0.15  # They are 6% of the messages, and 68% of the lines.


async def test_one_long_message_among_few_still_gives_new_sentences(teach):
    brain = await teach("hi", "yo", "a\nb\nc\nducks swim in the pond daily\nfrogs sit in the mud quietly")
    said = {(await brain.babble(rng=Random(seed))).text for seed in range(4)}
    assert said == {"ducks swim in the mud quietly", "frogs sit in the pond daily"}
