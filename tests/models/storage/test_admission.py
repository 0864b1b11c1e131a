"""What is learned, what is not, and what never comes back."""

import asyncio
import json
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest

from models import BadInput, Erasure, Kind, Message, Origin, Outcome, Scope, Speaker
from models.importing import Destination, learn_file, to_record
from models.message import MAX_ID, first_id_at, now
from tests.internals import database_of, internal

SERVER, GENERAL, SAM = 1, 10, 100
YESTERDAY = now() - 86_400_000


def heard(text, number=0, **fields):
    fields = {"server": SERVER, "channel_id": GENERAL, "author_id": SAM, "author": "sam"} | fields
    return Message(text, id=first_id_at(YESTERDAY + number), **fields)


async def texts(brain, server=SERVER):
    return [message.text async for message in brain.export(Scope(server, voices=True))]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("tea is ready", Outcome.LEARNED),
        ("!play jazz", Outcome.COMMAND),
        ("<@1> !play jazz", Outcome.COMMAND),
        ("https://example.com ||x||", Outcome.EMPTY),
        ("a" * 20_001, Outcome.TOO_LONG),
        ("nul\x00 and lone \ud800 surrogate", Outcome.LEARNED),
    ],
    ids=range(6),
)
async def test_the_outcome_says_what_became_of_a_message(stored, text, outcome):
    assert await stored.learn(text) is outcome
    assert await stored.size() == (outcome is Outcome.LEARNED)


async def test_a_bad_message_does_not_spoil_those_committed_with_it(stored):
    good, bad = await asyncio.gather(
        stored.learn("fine"), stored.learn("no", author=2**64), return_exceptions=True
    )
    assert good is Outcome.LEARNED
    assert isinstance(bad, BadInput)


async def test_the_same_message_counts_once_even_within_one_commit(stored):
    outcomes = await asyncio.gather(*(stored.learn(heard("tea is ready")) for _ in range(3)))
    assert sorted(outcomes) == [Outcome.KNOWN, Outcome.KNOWN, Outcome.LEARNED]


@pytest.mark.parametrize("last_edit", ["green fox", "https://example.com"])
async def test_edits_give_the_same_result_in_any_order(stored, last_edit):
    for number, order in enumerate(permutations(range(3))):
        first = heard("red fox", number)
        events = [
            first,
            replace(first, text="blue fox", edited_at=1),
            replace(first, text=last_edit, edited_at=2),
        ]
        for at in order:
            await stored.learn(events[at])
    assert await texts(stored) == (["green fox"] * 6 if last_edit == "green fox" else [])


async def test_revising_never_learns_a_new_message_but_follows_a_learned_one(stored):
    assert await stored.writer.revise(heard("never heard", 1, edited_at=1)) is Outcome.UNKNOWN
    await stored.learn(heard("red fox"))
    await stored.writer.revise(heard("`code`", edited_at=1))
    assert await texts(stored) == []
    await stored.writer.revise(heard("blue fox", edited_at=2))
    assert await texts(stored) == ["blue fox"]


async def test_a_deletion_that_overtakes_its_message_still_holds(stored):
    await stored.delete(SERVER, [heard("").id])
    assert await stored.learn(heard("too late")) is Outcome.ERASED
    assert await stored.learn(heard("too late", server=0, origin=Origin.FILE)) is Outcome.ERASED


async def test_an_import_never_overwrites_a_live_message_but_gives_way_to_one(stored):
    await stored.learn(heard("live", 1))
    await stored.learn_many(
        [heard("forged", 1, origin=Origin.FILE, edited_at=9), heard("old", 2, origin=Origin.FILE)]
    )
    await stored.learn(heard("current", 2))
    assert await texts(stored) == ["live", "current"]


@pytest.mark.parametrize(
    ("erasure", "may_cross"),
    [
        (Erasure(SERVER), True),
        (Erasure(SERVER, GENERAL), True),
        (Erasure(SERVER, author=SAM), False),
        (Erasure(SERVER, author="Sam"), False),
        (Erasure(SERVER, since=YESTERDAY), False),
        (Erasure(SERVER, phrase="fox"), False),
    ],
)
async def test_only_a_fresh_import_crosses_and_only_a_reset(stored, erasure, may_cross):
    await stored.learn(heard("red fox"))
    at = now()
    assert await stored.forget(erasure, at=at) == 1
    assert await stored.learn(heard("red fox")) is Outcome.ERASED
    assert await stored.learn_many([heard("red fox")], asked_at=at - 1) == {Outcome.ERASED: 1}
    await stored.learn_many([heard("red fox")], asked_at=at + 1)
    assert await texts(stored) == (["red fox"] if may_cross else [])


async def test_deleting_a_channel_takes_its_threads_and_is_final(stored):
    messages = [heard("a", 1), heard("b", 2, thread_id=11), heard("c", 3, channel_id=12, parent_id=GENERAL)]
    await stored.learn_many([*messages, heard("elsewhere", 4, channel_id=20)])
    stored.pending.delete_channel(SERVER, GENERAL)
    await stored.pending.apply()
    await stored.learn_many(messages, asked_at=now() + 1)
    assert await texts(stored) == ["elsewhere"]


async def test_an_opt_out_reaches_every_server_and_every_route(stored):
    upload = heard("in a file", 3, upload_id=5, origin=Origin.FILE)
    await stored.learn_many([heard("here", 1), heard("there", 2, server=2), upload])
    assert await stored.opt_out(SAM) == 3
    assert await stored.learn("typed", author=SAM) is Outcome.OPTED_OUT
    assert await stored.opt_in(SAM)
    assert await stored.learn_many([upload], asked_at=now() + 1) == {Outcome.ERASED: 1}
    assert await stored.learn("typed", author=SAM) is Outcome.LEARNED


async def test_an_upload_credits_nobody_and_goes_with_the_message_that_carried_it(stored):
    await stored.learn(heard("I love spam", upload_id=5, origin=Origin.FILE))
    assert await stored.directory.speakers(Scope(SERVER)) == []
    assert await stored.delete(SERVER, [5]) == 1


async def test_a_name_never_stands_for_a_member(stored):
    await stored.learn_many([heard("real", 1), heard("claimed", 2, author_id=None, origin=Origin.FILE)])
    assert await stored.directory.has_ownerless(SERVER)
    assert await stored.forget(Erasure(SERVER, author=Speaker(Kind.NAME, "sam"))) == 1
    assert await texts(stored) == ["real"]
    assert not await stored.directory.has_ownerless(SERVER)


async def test_a_voice_stays_out_of_channels_and_can_be_taught_again(stored):
    line = Message("It is a truth.", SERVER, author="Jane", voice=True, fingerprint=1, origin=Origin.PROSE)
    await stored.learn_many([line])
    assert await stored.size(Scope(SERVER)) == 0
    assert await stored.size(Scope(SERVER, [GENERAL], ["jane"])) == 1
    await stored.forget(Erasure(SERVER, author="Jane"))
    assert await stored.learn_many([line], asked_at=now() + 1) == {Outcome.LEARNED: 1}


async def test_what_a_block_erased_can_be_learned_after_unblocking(stored):
    await stored.learn(heard("Soggy, TOAST!"))
    assert await stored.block(SERVER, "soggy toast") == 1
    assert await stored.learn(heard("soggy toast", 1)) is Outcome.BLOCKED
    assert await stored.learn(heard("soggy toast", 1, server=2)) is Outcome.LEARNED
    assert await stored.unblock(SERVER, "SOGGY toast.")
    assert await stored.learn(heard("Soggy, TOAST!")) is Outcome.LEARNED


async def test_history_is_expected_to_hold_only_what_was_said_in_that_very_place(stored):
    expected = [heard("a", 1), heard("b", 2, origin=Origin.FILE)]
    others = [
        heard("c", 3, thread_id=11),
        heard("d", 4, origin=Origin.SLASH),
        heard("e", 5, origin=Origin.FILE, moved=True),
        heard("f", 6, origin=Origin.FILE, upload_id=5),
    ]
    await stored.learn_many([*expected, *others])
    found = await stored.history.expected(SERVER, GENERAL, None, before=MAX_ID, most=10)
    assert [one.id for one in found] == [message.id for message in reversed(expected)]


async def test_purging_leaves_no_trace_of_a_server(stored):
    await stored.learn_many([heard("mine"), heard("theirs", server=2)])
    await stored.settings.change(SERVER, {(0, "prefix"): "?"})
    await stored.block(SERVER, "spam")
    await stored.upkeep.purge(SERVER)
    await stored.tidy()
    assert await stored.directory.servers() == [2]
    assert (await stored.settings.of(SERVER), await stored.blocked(SERVER)) == ({}, ())


@pytest.mark.parametrize("text", ["forged", "https://example.com"])
async def test_a_file_that_claims_to_be_live_changes_nothing_that_is(stored, text):
    live, deleted = heard("live", 1, channel="general"), heard("deleted", 2, channel="general")
    await stored.learn_many([live, deleted])
    await stored.delete(SERVER, [deleted.id])
    rows = [
        replace(live, text=text, edited_at=9),
        replace(deleted, edited_at=MAX_ID),
        heard("restored", 3, channel="renamed", author="mallory"),
    ]
    path = Path("export.jsonl")
    await asyncio.to_thread(path.write_text, "\n".join(json.dumps(to_record(row)) for row in rows))

    await learn_file(stored, path, Destination())

    assert [(m.text, m.channel, m.author, m.origin) async for m in stored.export(Scope(SERVER))] == [
        ("live", "general", "sam", Origin.HEARD),
        ("restored", "general", "sam", Origin.HEARD),
    ]


@pytest.mark.parametrize(
    ("erasure", "cause"),
    [
        (Erasure(SERVER, "General"), "2 channels are named General. Give an id instead: 10, 20."),
        (Erasure(SERVER, author="sam"), "2 members are named sam. Give an id instead: 100, 101."),
        (Erasure(SERVER, author="sam", phrase="a"), "2 members are named sam"),
        (Erasure(SERVER, author="boss"), "only a nickname, which anyone can take. Give an id instead: 100."),
    ],
)
async def test_a_name_that_leaves_any_doubt_erases_nothing(stored, erasure, cause):
    first = heard("a", 1, channel="general", nickname="boss")
    await stored.learn_many([first, heard("b", 2, channel="general", channel_id=20, author_id=101)])
    with pytest.raises(BadInput, match=cause):
        await stored.forget(erasure)
    assert await texts(stored) == ["a", "b"]


async def test_a_member_erased_by_name_does_not_come_back_in_a_file_without_ids(stored):
    await stored.learn(heard("red fox"))
    await stored.forget(Erasure(SERVER, author="sam"))
    copy = Message("red fox", SERVER, author="Sam", fingerprint=1, origin=Origin.FILE)
    assert await stored.learn_many([copy], asked_at=now() + 1) == {Outcome.ERASED: 1}


async def test_a_batch_keeps_a_name_that_only_some_of_its_messages_give(stored):
    await stored.learn_many([heard("a", 1, channel="general", nickname="Sammy"), heard("b", 2, author=None)])
    assert [channel.name for channel in await stored.directory.channels(SERVER)] == ["general"]
    assert await stored.directory.speakers(Scope(SERVER)) == [Speaker(Kind.MEMBER, "sam", SAM, "Sammy", 2)]


async def test_a_block_counts_its_messages_though_the_sweeper_is_at_work(stored, tune):
    await stored.learn("soggy toast")
    enforce, tidying = internal("enforce_block"), []

    async def late(*arguments):
        if not tidying:
            tidying.append(asyncio.create_task(stored.tidy()))
            await asyncio.wait(tidying, timeout=0.3)
        return await enforce(*arguments)

    tune(enforce_block=late)
    assert await stored.block(0, "soggy") == 1
    await tidying[0]


async def test_a_message_deleted_while_the_database_is_busy_is_never_written(stored):
    first, second = heard("red fox", 1), heard("blue jay", 2)
    entries = await stored.writer.prepare([first, second])
    async with database_of(stored).transaction():
        stored.pending.delete(SERVER, [first.id])
        await asyncio.sleep(0)  # That erasure now waits for the database, and the next comes behind it.
        stored.pending.delete(SERVER, [second.id])
        storing = asyncio.create_task(stored.writer.store(entries))
    assert await storing == {Outcome.ERASED: 2}
