"""Whole-database jobs for an operator: checking the index, rebuilding it, and copying everything."""

import asyncio
import json
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from models.errors import StorageError
from models.storage.database import Database, Indexed, Reader, Row, Transaction
from models.storage.grams import Codes, grams_of

PAGE = 5_000

# Each table with the columns that order it.
TABLES = {
    "state": "name",
    "channels": "id",
    "shelves": "id",
    "speakers": "id",
    "messages": "id",
    "places": "shelf, gram, message",
    "tallies": "shelf, speaker",
    "doomed": "id",
    "tombstones": "key, server",
    "opt_outs": "owner",
    "blocks": "server, phrase",
    "settings": "server, place, name",
}
_TALLIES = "SELECT shelf, speaker, COUNT(*) FROM live WHERE shelf = ? GROUP BY shelf, speaker"


async def faulty_shelves(database: Database) -> list[int]:
    """The shelves whose places or counts disagree with their messages."""
    shelves = await database.fetch(
        "SELECT id FROM shelves UNION SELECT shelf FROM tallies UNION SELECT shelf FROM places ORDER BY 1"
    )
    faulty = []
    for (shelf,) in shelves:
        async with database.snapshot() as reader:
            if not await _is_sound(reader, shelf):
                faulty.append(shelf)
    return faulty


async def rebuild(database: Database, shelf: int) -> None:
    async with database.transaction() as tx:
        await tx.execute("DELETE FROM places WHERE shelf = ?", shelf)
        for ids in await _message_pages(tx, shelf):
            await tx.insert_places(await _indexed(tx, ids))
        tallies = await tx.fetch(_TALLIES, shelf)
        await tx.execute("DELETE FROM tallies WHERE shelf = ?", shelf)
        await tx.insert("tallies", tallies)
        await tx.execute(
            "UPDATE shelves SET messages = ? WHERE id = ?", sum(row[2] for row in tallies), shelf
        )


async def backup(database: Database, path: Path) -> None:
    """The copy takes its name only once it is whole, so a failure never leaves a bad backup."""
    partial = await asyncio.to_thread(_reserve, path)
    try:
        await database.backup(partial)
        await asyncio.to_thread(_publish, partial, path)
    finally:
        await asyncio.to_thread(partial.unlink, missing_ok=True)


def _reserve(path: Path) -> Path:
    if path.exists():
        raise StorageError(f"{path} already exists. Choose a new name for the backup.")
    try:
        handle, partial = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".partial", dir=path.parent)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}.") from error
    os.close(handle)
    return Path(partial)


def _publish(partial: Path, path: Path) -> None:
    with partial.open("rb+") as file:
        os.fsync(file)
    partial.replace(path)


async def copy(source: Database, destination: Database, progress: Callable[[str, int], None]) -> None:
    """Copies one moment of the source in one transaction, so a failure leaves the destination empty."""
    async with destination.transaction() as tx, source.snapshot() as reader:
        for table in {*TABLES, "erasures"} - {"state"}:
            if await tx.fetch(f"SELECT 1 FROM {table} LIMIT 1"):
                raise StorageError(f"{destination.location} already holds data. Copy into an empty database.")
        await tx.execute("DELETE FROM state")
        await tx.insert("erasures", await reader.fetch("SELECT * FROM erasures"))  # Few, and without a key.
        for table, order in TABLES.items():
            await _copy_table(reader, tx, table, order, progress)


async def _copy_table(
    reader: Reader, tx: Transaction, table: str, order: str, progress: Callable[[str, int], None]
) -> None:
    width, copied = len(order.split()), 0
    last = ", ".join("?" * width)
    rows = await reader.fetch(f"SELECT * FROM {table} ORDER BY {order} LIMIT {PAGE}")
    while rows:
        await tx.insert(table, rows)
        copied += len(rows)
        progress(table, copied)
        rows = await reader.fetch(
            f"SELECT * FROM {table} WHERE ({order}) > ({last}) ORDER BY {order} LIMIT {PAGE}",
            *rows[-1][:width],
        )


async def _is_sound(reader: Reader, shelf: int) -> bool:
    tallies = sorted(map(tuple, await reader.fetch(_TALLIES, shelf)))
    if tallies != sorted(map(tuple, await reader.fetch("SELECT * FROM tallies WHERE shelf = ?", shelf))):
        return False
    counted = [
        messages for (messages,) in await reader.fetch("SELECT messages FROM shelves WHERE id = ?", shelf)
    ]
    if counted == [0] and not tallies:
        return True  # The janitor is clearing it.
    due = 0
    for ids in await _message_pages(reader, shelf):
        indexed = await _indexed(reader, ids)
        places = [(gram, id) for id, grams in indexed.items() for gram in json.loads(grams)]
        due += len(places)
        [(found,)] = await reader.fetch(
            """SELECT COUNT(*) FROM rows(? AS gram, message) AS due CROSS JOIN messages m CROSS JOIN places p
               WHERE m.id = due.message AND p.shelf = m.shelf AND p.gram = due.gram
                 AND p.message = due.message AND p.speaker = m.speaker""",
            places,
        )
        if found != len(places):
            return False
    [(stored,)] = await reader.fetch("SELECT COUNT(*) FROM places WHERE shelf = ?", shelf)
    return stored == due and sum(counted) == sum(row[2] for row in tallies)


async def _message_pages(reader: Reader, shelf: int) -> list[list[int]]:
    ids = [id for (id,) in await reader.fetch("SELECT id FROM messages WHERE shelf = ?", shelf)]
    return [ids[start : start + PAGE] for start in range(0, len(ids), PAGE)]


async def _indexed(reader: Reader, ids: list[int]) -> Indexed:
    def index(rows: Sequence[Row]) -> Indexed:
        codes = Codes()
        return {id: str(grams_of(text, lot, codes)) for id, lot, text in rows}

    rows = await reader.fetch("SELECT id, lot, text FROM messages WHERE id IN ?", ids)
    return await asyncio.to_thread(index, rows)
