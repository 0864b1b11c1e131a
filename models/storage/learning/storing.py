"""Writing a batch of entries: the messages, their occurrences in the chain and the counts, all or nothing."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence

from models.message import DEFAULT_CHANNEL
from models.scope import Kind
from models.storage.engine.database import Database, Indexed, Row, Transaction
from models.storage.forgetting import erasing
from models.storage.learning import admission
from models.storage.learning.entries import Entry
from models.storage.schema import index, keys, state
from models.storage.schema.conditions import Where

SEGMENT_SIZE = 50_000  # Messages. Larger segments are slower to add to, and smaller ones to search.
# Generous estimates of what a batch asks of the disk: its own rows, and the index that they go into.
STORED_BYTES_PER_CHAR = 12
SEGMENT_INDEX_BYTES = 20_000_000

Identity = tuple[int, int]  # A server and a key.


async def store(
    database: Database,
    entries: Sequence[Entry],
    asked_at: int | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> bool:
    """Stores what may be stored, and sets each entry's outcome. True if something was replaced.

    `meanwhile` is called when the long wait for the database begins. Work in a thread that started any
    sooner would hold the GIL against each of the short queries before it.
    """
    async with database.transaction() as tx:
        known = await admission.look_up(tx, entries)
        verdict = await asyncio.to_thread(admission.judge, entries, known, asked_at)
        if verdict.admitted:
            added = STORED_BYTES_PER_CHAR * sum(len(entry.text) for entry in verdict.admitted)
            await database.require_room("learning", added=added, rewritten=SEGMENT_INDEX_BYTES)
        indexed = await _add(tx, verdict.admitted) if verdict.admitted else {}
        if verdict.replaced:
            await erasing.mark_erased(tx, Where("m.id IN ?", verdict.replaced))
        await erasing.add_tombstones(tx, verdict.tombstones)
        if edited := [entry.key for entry in entries if entry.version and not entry.is_import]:
            await tx.execute("DELETE FROM awaited_edits WHERE key IN ?", edited)
        meanwhile()
        await tx.insert_occurrences(indexed)
    return bool(verdict.replaced)


async def _add(tx: Transaction, entries: Sequence[Entry]) -> Indexed:
    channels = await _channel_ids(tx, entries)
    speaker_ids = await _speaker_ids(tx, entries)
    segments = await _choose_segments(
        tx, [channels[entry.message.server, entry.channel] for entry in entries]
    )
    speakers = [speaker_ids.get((entry.message.server, entry.speaker), keys.NOBODY) for entry in entries]
    ids = await state.take_numbers(tx, "messages", len(entries))
    await tx.insert("messages", list(map(_message_row, ids, segments, speakers, entries)))
    await index.adjust_counts(tx, Counter(zip(segments, speakers, strict=True)))
    return {id: entry.ngrams for id, entry in zip(ids, entries, strict=True)}


def _message_row(id: int, segment: int, speaker: int, entry: Entry) -> Row:
    message = entry.message
    thread = None if entry.channel == keys.VOICES else message.thread_id
    return (
        id, segment, speaker, entry.text_hash, entry.key, str(message.origin), int(message.moved),
        message.author_id, thread, message.upload_id, entry.said_at, message.edited_at, entry.text,
        entry.link, message.reply_to, entry.position, message.home_id, message.home_parent_id,
    )  # fmt: skip


async def _channel_ids(tx: Transaction, entries: Sequence[Entry]) -> dict[Identity, int]:
    def columns(entry: Entry) -> Row:
        message = entry.message
        if entry.channel == keys.VOICES:
            return None, None, None
        name = message.channel or (None if message.channel_id else DEFAULT_CHANNEL)
        return *_named(name), message.parent_id

    latest = {(entry.message.server, entry.channel): entry for entry in entries}
    latest |= {(entry.message.server, entry.channel): entry for entry in entries if entry.message.channel}
    wanted = {identity: (columns(entry), entry.is_import) for identity, entry in latest.items()}
    return await _register(tx, "channels", ("name", "name_key", "parent"), wanted)


async def _speaker_ids(tx: Transaction, entries: Sequence[Entry]) -> dict[Identity, int]:
    def columns(entry: Entry) -> Row:
        nickname = entry.message.nickname if entry.kind is Kind.MEMBER else None
        return str(entry.kind), *_named(entry.message.author), *_named(nickname)

    def fullness(entry: Entry) -> tuple[bool, bool]:
        return bool(entry.message.author), bool(entry.message.nickname)

    credited = (entry for entry in entries if entry.kind)
    latest = {(entry.message.server, entry.speaker): entry for entry in sorted(credited, key=fullness)}
    wanted = {identity: (columns(entry), entry.is_import) for identity, entry in latest.items()}
    return await _register(tx, "speakers", ("kind", "name", "name_key", "nickname", "nickname_key"), wanted)


def _named(name: str | None) -> tuple[str | None, int | None]:
    name = keys.tidy_name(name)
    return name, keys.name_key(name) if name else None


async def _register(
    tx: Transaction, table: str, columns: Sequence[str], wanted: dict[Identity, tuple[Row, bool]]
) -> dict[Identity, int]:
    """Finds or adds channels or speakers, and returns their ids. Discord renames; a file fills blanks."""
    ids = {}
    for id, server, key, *stored in await tx.fetch(
        f"""SELECT t.* FROM rows(? AS server, key) AS wanted CROSS JOIN {table} t
            WHERE t.server = wanted.server AND t.key = wanted.key""",
        list(wanted),
    ):
        ids[server, key] = id
        given, is_import = wanted[server, key]
        preferred, other = (stored, given) if is_import else (given, stored)
        merged = [first or second for first, second in zip(preferred, other, strict=True)]
        if merged != stored:
            await tx.execute(f"UPDATE {table} SET {' = ?, '.join(columns)} = ? WHERE id = ?", *merged, id)
    new = [identity for identity in wanted if identity not in ids]
    ids.update(zip(new, await state.take_numbers(tx, table, len(new)), strict=True))
    await tx.insert(table, [(ids[identity], *identity, *wanted[identity][0]) for identity in new])
    return ids


async def _choose_segments(tx: Transaction, channels: Sequence[int]) -> list[int]:
    """Finds or adds a segment with room for each of these channels. An emptied one is left to the sweeper."""
    distinct = list(dict.fromkeys(channels))
    rows = await tx.fetch(
        "SELECT channel, id, messages FROM segments WHERE channel IN ? AND messages > 0 ORDER BY id", distinct
    )
    newest = {channel: (segment, messages) for channel, segment, messages in rows}
    segment_of = {
        channel: segment for channel, (segment, messages) in newest.items() if messages < SEGMENT_SIZE
    }
    full = [channel for channel in distinct if channel not in segment_of]
    segment_of.update(zip(full, await state.take_numbers(tx, "segments", len(full)), strict=True))
    await tx.insert("segments", [(segment_of[channel], channel, 0) for channel in full])
    return [segment_of[channel] for channel in channels]
