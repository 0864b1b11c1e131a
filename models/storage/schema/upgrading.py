"""Bringing a database up to the current format, with the numbered files in `migrations`.

A migration is a `.sql` script, or a `.py` file with `async def migrate(upgrade: Upgrade)`. All that are due
run in one transaction, so a failure or a kill leaves the database as it was.
"""

import logging
import runpy
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from pathlib import Path

from models.errors import StorageError
from models.message import MAX_ID
from models.patterns import lazy_re
from models.storage.engine.database import Database, Row, Transaction
from models.storage.schema import index, lineage, state

_FOLDER = Path(__file__).parents[1] / "migrations"
MIGRATIONS = sorted(path for path in _FOLDER.glob("[0-9]*") if path.suffix in (".sql", ".py"))
FORMAT = len(MIGRATIONS)  # The one that this version writes.
PAGE = 2_000  # Messages held at once. More would take fewer queries and more memory.
SECONDS_BETWEEN_REPORTS = 2

_NO_SQL = lazy_re(r"(?:\s|;|--.*+)*")

Progress = Callable[[str], None]  # Takes a line for the operator.

log = logging.getLogger(__name__)


class Upgrade:
    """What a Python migration works with."""

    def __init__(self, tx: Transaction, progress: Progress) -> None:
        self.tx = tx
        # The segments whose index is rebuilt after the last migration, once the schema is the current one.
        self.stale_segments: set[int] = set()
        self._progress = progress
        self._reported_at = time.monotonic()

    async def messages(self, columns: str) -> AsyncIterator[Sequence[Row]]:
        """Yields every message's id and these columns, a page at a time. Reports its own progress."""
        [(total,)] = await self.tx.fetch("SELECT COUNT(*) FROM messages")
        select = f"SELECT id, {columns} FROM messages WHERE id > ? ORDER BY id LIMIT ?"
        done = last_id = 0
        while page := await self.tx.fetch(select, last_id, PAGE):
            yield page
            done, last_id = done + len(page), page[-1][0]
            self.report(f"Upgrading: read {done:,} of {total:,} messages.")

    def report(self, line: str) -> None:
        """Shows a line of progress, unless one was shown a moment ago."""
        if time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            self._progress(line)


async def upgrade(database: Database, progress: Progress | None) -> None:
    """Runs the migrations that are due. Progress is logged unless `progress` takes it."""
    if not due_migrations(await database.format_version(), database.location):
        return
    progress = progress or log.info
    async with database.transaction() as tx:
        version = await tx.format_version()  # Another process may have been first.
        due = due_migrations(version, database.location)
        if version and due:
            await database.require_room("an upgrade", rewritten=MAX_ID)
            progress(f"Upgrading {database.location}. If this is stopped, it starts over and loses nothing.")
        await migrate(tx, due, progress)
        if not await state.read(tx, state.IDENTITY):
            await (lineage.branch(tx) if version else lineage.draw_identity(tx))
        await tx.set_format_version(len(MIGRATIONS))
    if version:
        await database.flush()


def due_migrations(version: int, location: str) -> list[Path]:
    """Lists the migrations that a format lacks. Raises StorageError if it is newer than this code."""
    if version > len(MIGRATIONS):
        raise StorageError(f"{location} was written by a newer babblebot. Upgrade babblebot to open it.")
    return MIGRATIONS[version:]


async def create(tx: Transaction, version: int) -> None:
    """Makes the empty tables of a format."""
    await migrate(tx, MIGRATIONS[:version])
    await tx.set_format_version(version)


async def migrate(tx: Transaction, migrations: Sequence[Path], progress: Progress = log.debug) -> None:
    """Runs these migrations, and rebuilds the parts of the index that they outdate."""
    upgrade = Upgrade(tx, progress)
    for path in migrations:
        if path.suffix == ".py":
            await runpy.run_path(str(path))["migrate"](upgrade)
        else:
            for statement in _statements(path):
                await upgrade.tx.run_as_written(statement)
    for done, segment in enumerate(sorted(upgrade.stale_segments), 1):
        await index.rebuild(upgrade.tx, segment)
        upgrade.report(f"Upgrading: rebuilt {done:,} of {len(upgrade.stale_segments):,} parts of the index.")


def _statements(path: Path) -> Iterator[str]:
    """Splits a script into statements, passing over any `;` in a string or a comment."""
    statement = ""
    for piece in path.read_text(encoding="utf-8").split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            if not _NO_SQL.fullmatch(statement):
                yield statement
            statement = ""
    if not _NO_SQL.fullmatch(statement):
        yield statement
