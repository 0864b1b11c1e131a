"""What storage needs of a database engine.

Queries are written once, in the SQL that both engines share, with two additions that each engine spells
out in its own way: `IN ?` takes a list of integers, and `rows(? AS a, b)` makes a table from a list of
tuples of integers, or of integers if it has one column.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, Protocol

from models.errors import StorageError

Row = Sequence[Any]
Indexed = dict[int, str]  # The grams of stored messages, each list in JSON, by their ids.

ROWS = re.compile(r"rows\(\? AS ([\w, ]+)\)")
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


class Reader(Protocol):
    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]: ...


class Transaction(Reader, Protocol):
    async def execute(self, sql: str, *arguments: object) -> None: ...

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        """Adds many whole rows."""

    async def insert_places(self, grams: Indexed) -> None:
        """Adds a row of `places` for each gram. That is most of the work of learning."""


class Database(Reader, Protocol):
    """Reads never wait for writes. Every failure is a StorageError."""

    location: str  # Safe to log.

    def transaction(self) -> AbstractAsyncContextManager[Transaction]:
        """The only write under way in any process: all or nothing, and durable once it ends."""

    def snapshot(self) -> AbstractAsyncContextManager[Reader]:
        """Reads that all see the same moment."""

    async def flush(self) -> bool:
        """Drops deleted rows from the write-ahead log. False if a long read is in the way."""

    async def scrub(self) -> None:
        """Clears stray copies of deleted rows out of the files."""

    async def damage(self) -> list[str]:
        """What the engine finds wrong with its own files."""

    async def backup(self, path: Path) -> None: ...

    async def close(self) -> None: ...


def is_postgres(location: str | Path) -> bool:
    return str(location).startswith(("postgresql://", "postgres://"))


async def open_database(location: str | Path, *, create: bool) -> Database:
    if not is_postgres(location):
        if re.match(r"[\w+]{2,}://", str(location)):  # Not repeated, as it may hold a password.
            raise StorageError("A database is a file's path, or a URL that starts with postgresql://.")
        from models.storage.sqlite import SQLite

        return await SQLite.open(location, create=create)
    try:
        from models.storage.postgres import Postgres
    except ModuleNotFoundError as error:
        raise StorageError('PostgreSQL needs an extra: run pip install ".[postgres]".') from error
    return await Postgres.open(str(location), create=create)


def statements_after(version: int, location: str) -> list[str]:
    """What brings a database of this version up to date."""
    if version > len(MIGRATIONS):
        raise StorageError(f"{location} was written by a newer babblebot. Upgrade babblebot to open it.")
    scripts = (re.sub(r"--.*", "", path.read_text(encoding="utf-8")) for path in MIGRATIONS[version:])
    return [statement for script in scripts for statement in script.split(";") if statement.strip()]


def not_ours(location: str) -> StorageError:
    return StorageError(f"{location} is not a babblebot database, so it was left alone. Choose another.")


def not_there(location: str) -> StorageError:
    return StorageError(f"There is no database at {location}. Make one with: babblebot learn FILE")
