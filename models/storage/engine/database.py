"""What storage needs of a database engine.

Queries are written once, in the SQL that both engines share, with three additions that each engine spells
out in its own way. `IN ?` takes a list of integers. `rows(? AS a, b)` makes a table from a list of tuples
of integers, or of integers if it has one column. `non_ascii(column)` is true for all text that is not ASCII.

Two idioms steer the planner, since every query should be a few index seeks. `CROSS JOIN` makes SQLite join
tables in the order written, and `column + 0` keeps an engine from choosing that column's index.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, Protocol

from models.errors import StorageError, StorageUnavailable
from models.patterns import lazy_re

Row = Sequence[Any]
Indexed = dict[int, str]  # The ngrams of stored messages, each list in JSON, by their ids.

ROWS = lazy_re(r"rows\(\? AS ([\w, ]+)\)")
NON_ASCII = lazy_re(r"non_ascii\(([\w.]+)\)")


class Damaged(StorageError):
    """The file cannot be read as a database."""


class InUse(StorageUnavailable):
    """A restore or an upgrade needs the database to itself, and another process wants it too."""


class Reader(Protocol):
    """Something to run queries on."""

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        """Returns the rows of a query, with an argument for each `?`."""


class Transaction(Reader, Protocol):
    """The one write that is under way. It can also read what it has written."""

    async def execute(self, sql: str, *arguments: object) -> None:
        """Runs a statement that returns nothing."""

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        """Adds many whole rows."""

    async def insert_occurrences(self, ngrams: Indexed) -> None:
        """Adds a row of `occurrences` for each ngram. That is most of the work of learning."""

    async def run_as_written(self, statement: str) -> None:
        """Runs a migration's statement, in which `?` has no meaning."""

    async def format_version(self) -> int:
        """Returns how many migrations have run."""

    async def set_format_version(self, version: int) -> None:
        """Records how many migrations have run."""


class Database(Reader, Protocol):
    """An open database. Reads never wait for writes, and every failure is a StorageError."""

    location: str  # Safe to log.
    side_files: Path | None  # What the names of its journal and notes start with. None in memory.

    async def format_version(self) -> int:
        """Returns how many migrations have run: 0 for an empty database."""

    def transaction(self) -> AbstractAsyncContextManager[Transaction]:
        """Starts the only write in any process. It is all or nothing, and durable once the block ends."""

    def snapshot(self) -> AbstractAsyncContextManager[Reader]:
        """Gives a reader whose queries all see the same moment."""

    async def flush(self) -> bool:
        """Drops deleted rows from the write-ahead log. False if a long read is in the way."""

    async def require_room(self, purpose: str, *, added: int = 0, rewritten: int = 0) -> None:
        """Raises DiskFull if adding and rewriting that many bytes could fill the disk."""

    async def require_room_to_scrub(self) -> None:
        """Raises DiskFull if `scrub` would."""

    async def scrub(self) -> None:
        """Clears stray copies of deleted rows out of the files. Raises DiskFull rather than fill the disk."""

    async def damage(self) -> list[str]:
        """Lists what the engine finds wrong with its own files."""

    async def size(self) -> int:
        """Estimates how many bytes its contents take in a SQLite file."""

    async def close(self) -> None:
        """Closes every connection. It is safe to repeat."""


@asynccontextmanager
async def closing(database: Database) -> AsyncIterator[Database]:
    """Closes a database when the block ends."""
    try:
        yield database
    finally:
        await database.close()


def is_postgres(location: str | Path) -> bool:
    """Returns whether a location is a PostgreSQL URL rather than a file."""
    return str(location).startswith(("postgresql://", "postgres://"))


def closed(location: str) -> StorageError:
    """Returns the error for a use after closing."""
    return StorageError(f"{location} is closed. Use a Brain inside its `async with` block.")


def in_use(location: str) -> InUse:
    """Returns the error for a restore or an upgrade while another process has the database open."""
    return InUse(f"{location} is in use. Stop the bot, and anything else that has it open, first.")


def reserved(location: str) -> InUse:
    """Returns the error for that other process, if it comes second."""
    return InUse(f"{location} is being restored or upgraded. Try again when that has ended.")


def missing_table() -> Damaged:
    """Returns the error for a query of a table that is gone."""
    return Damaged("The database cannot be used: a table is missing; restore a backup.")


def not_ours(location: str) -> StorageError:
    """Returns the error for another program's database."""
    return StorageError(f"{location} is not a babblebot database, so it was left alone. Choose another.")


def not_there(location: str) -> StorageError:
    """Returns the error for a missing database."""
    return StorageError(f"There is no database at {location}. Make one with: babblebot learn FILE")
