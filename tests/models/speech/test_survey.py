"""The survey and the style that a scope keeps follow its messages, and nothing else."""

from random import Random

import pytest

from models import Brain, Message, NeverSaid, Scope
from tests.internals import database_of

EVERYONE, ANN = Scope(1), Scope(1, authors=["ann"])


def chat(count, first_id, author="ann", server=1):
    rng = Random(first_id)
    words = [f"w{number}" for number in range(25)]
    texts = (" ".join(rng.choices(words, k=rng.randint(5, 12))) for _ in range(count))
    return [Message(text, id=id, author=author, server=server) for id, text in enumerate(texts, first_id)]


def ids(messages):
    return [message.id for message in messages]


async def look_at(brain, scope, times=1):
    """Has the scope surveyed and its style measured, but says nothing that would be remembered."""
    for _ in range(times):
        with pytest.raises(NeverSaid):
            await brain.babble(scope, start="unheard", rng=Random(0))


async def answers(brain, scope):
    rng = Random(1)
    return [(await brain.babble(scope, rng=rng)).text for _ in range(6)]


async def answers_of_a_new_brain(messages, scope):
    async with Brain.open() as brain:
        await brain.learn_many(messages)
        return await answers(brain, scope)


@pytest.mark.parametrize("scope", [EVERYONE, ANN])
async def test_a_survey_goes_with_messages_that_another_process_replaced(stored, database, scope):
    old, new = chat(100, 1_000), chat(100, 2_000)
    await stored.learn_many(old)
    await look_at(stored, scope, times=2)
    async with Brain.open(database) as other:
        await other.delete(1, ids(old))
        await other.learn_many(new)
    assert await answers(stored, scope) == await answers_of_a_new_brain(new, scope)


@pytest.mark.parametrize("is_pending", [False, True])
async def test_a_style_goes_with_the_messages_of_others_that_it_was_measured_against(stored, is_pending):
    kept, erased = chat(100, 1_000), chat(100, 2_000, "bob")
    await stored.learn_many([*kept, *erased])
    await look_at(stored, ANN, times=2)
    if not is_pending:
        await stored.delete(1, ids(erased))
    async with database_of(stored).transaction():  # An erasure cannot be written meanwhile.
        if is_pending:
            stored.pending.delete(1, ids(erased))
        said = await answers(stored, ANN)
    async with Brain.open() as untouched:
        await untouched.learn_many(kept)
        await look_at(untouched, ANN, times=2)
        assert said == await answers(untouched, ANN)


@pytest.mark.parametrize(("sentences", "more"), [(1, 20), (32, 5)])
async def test_a_source_is_surveyed_again_when_it_has_grown_or_said_much(stored, sentences, more):
    old, new = chat(100, 1_000), chat(more, 2_000)
    await stored.learn_many(old)
    await look_at(stored, EVERYONE, sentences)
    await stored.learn_many(new)
    assert await answers(stored, EVERYONE) == await answers_of_a_new_brain([*old, *new], EVERYONE)


async def test_an_erasure_in_another_server_changes_no_answer(stored):
    said = []
    async with Brain.open() as alone:
        for brain in (alone, stored):
            await brain.learn_many(chat(100, 1_000))
            await look_at(brain, ANN, times=2)
            if brain is stored:
                await brain.learn_many(elsewhere := chat(5, 2_000, server=7))
                await brain.delete(7, ids(elsewhere))
            said.append(await answers(brain, ANN))
    assert said[0] == said[1]
