"""What was said lately is not said again, and the record of it is small, wordless and erasable."""

import asyncio
from random import Random

import pytest

from models import Brain, Message, Scope, StorageError
from models.chain.lines import Line
from models.speech.recent import Recent
from tests.internals import database_of

WORDS = [f"w{number}" for number in range(15)]


async def teach(brain, count=300, **fields):
    rng = Random(1)
    await brain.learn_many(
        Message(" ".join(rng.choices(WORDS, k=rng.randint(7, 11))), id=number << 30, **fields)
        for number in range(1, count + 1)
    )


async def babbles(brain, count, scope=None):
    rng = Random(2)
    return [await brain.babble(scope or Scope(), rng=rng) for _ in range(count)]


@pytest.fixture
def rows(sql):
    return lambda brain: sql(brain, "SELECT * FROM said ORDER BY turn, message")


async def test_sources_are_not_reused_while_others_are_left(stored):
    await teach(stored)
    sources = [source for babble in await babbles(stored, 50) for source in babble.sources]
    assert len(set(sources)) == len(sources) == 100


async def test_a_stock_phrase_is_not_said_twice_running(stored):
    await teach(stored, 100)
    await stored.learn_many(
        Message(f"what is the output of this {one} {other} w3 w4 w5 w6")
        for one in WORDS
        for other in WORDS[:4]
    )
    assert sum("what is the output of this" in babble.text for babble in await babbles(stored, 40)) == 1


@pytest.mark.parametrize("persists", [True, False])
async def test_only_a_brain_that_persists_remembers_across_a_restart(database, persists):
    runs = []
    for _ in range(2):
        async with Brain.open(database) as brain:
            await teach(brain)
            if persists:
                brain.speech_memory.persist()
            runs.append(await babbles(brain, 10))
            await brain.speech_memory.save()
    before, after = ({source for babble in run for source in babble.sources} for run in runs)
    assert before.isdisjoint(after) if persists else runs[0] == runs[1]


async def test_a_seed_repeats_whatever_the_bot_saved(database):
    async with Brain.open(database) as bot:
        await teach(bot)
        bot.speech_memory.persist()
        first = await babbles(bot, 5)
        await bot.speech_memory.save()
    async with Brain.open(database) as terminal:
        assert await babbles(terminal, 5) == first


async def test_what_was_saved_for_one_scope_changes_no_other(database):
    open_channel = Scope(channels=["open"])
    async with Brain.open(database) as brain:
        await teach(brain, channel="open")
        expected = await babbles(brain, 5, open_channel)
        brain.speech_memory.persist()
        await babbles(brain, 5, Scope(channels=["open", "hidden"]))
        await brain.speech_memory.save()
    async with Brain.open(database) as brain:
        brain.speech_memory.persist()
        assert await babbles(brain, 5, open_channel) == expected


@pytest.mark.parametrize("is_saved_first", [True, False])
async def test_a_sentence_is_forgotten_with_either_source(stored, is_saved_first, rows):
    await teach(stored)
    stored.speech_memory.persist()
    gone, kept = await babbles(stored, 2)
    if is_saved_first:
        await stored.speech_memory.save()
    await stored.delete(0, gone.sources[-1:])
    await stored.tidy()
    await stored.speech_memory.save()
    assert {row[2] for row in await rows(stored)} == set(kept.message_ids)
    assert set((await stored.speech_memory.of(Scope())).recent.ages(100)) == set(kept.message_ids)


async def test_a_server_keeps_only_its_last_sentences_and_none_once_purged(stored, tune, rows):
    tune(most_said_sentences=3)
    await teach(stored, server=7)
    stored.speech_memory.persist()
    last = (await babbles(stored, 8, Scope(7)))[-3:]
    await stored.speech_memory.save()
    assert {row[2] for row in await rows(stored)} == {id for babble in last for id in babble.message_ids}
    await stored.upkeep.purge(7)
    assert await rows(stored) == []


async def test_speech_does_not_wait_for_a_write_and_a_failed_save_is_made_up(stored, sql, rows):
    await teach(stored)
    stored.speech_memory.persist()
    async with database_of(stored).transaction():
        saying = asyncio.create_task(babbles(stored, 2))
        await asyncio.wait_for(saying, 30)
    await sql(stored, "ALTER TABLE said RENAME TO mislaid")
    with pytest.raises(StorageError):
        await stored.speech_memory.save()
    await sql(stored, "ALTER TABLE mislaid RENAME TO said")
    await stored.speech_memory.save()
    await stored.speech_memory.save()
    assert len(await rows(stored)) == 4


def test_a_sentence_is_remembered_behind_two_hashes_that_spell_its_own():
    line, noted = Line(["tea", "time"], ["tea", "time"], []), []
    Recent([], lambda sentence, _: noted.append(sentence)).note(line)
    rows = [(noted[0], 1), (0, 2), (noted[0] << 8, 3)]  # The newest holds the same bytes, one further on.
    assert Recent(rows, print).staleness(line) == pytest.approx(1 + 3**-0.5)
