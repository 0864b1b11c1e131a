"""Opening a database of either engine, in the current format."""

import asyncio
import re
from pathlib import Path

from models.errors import StorageError
from models.storage import upgrading
from models.storage.database import Database, is_postgres
from models.storage.encryption import Key, NotEncrypted
from models.storage.sqlite import MEMORY, SQLite


async def open_database(
    location: str | Path,
    *,
    create: bool,
    key: Key | None = None,
    allow_plain: bool = False,
    alone: bool = False,
    progress: upgrading.Progress | None = None,
) -> Database:
    """Connects, and runs the migrations that are due. Raises StorageError.

    With `allow_plain`, a database that is not encrypted opens in spite of a key.
    `alone` is for a restore, beside which no other process may open the database.
    """
    try:
        database = await _connect(location, key, create, alone)
    except NotEncrypted:
        if not allow_plain:
            raise
        database = await _connect(location, None, create, alone)
    try:
        await upgrading.upgrade(database, progress)
    except BaseException:
        await database.close()
        raise
    return database


async def key_from(text: str | None) -> Key | None:
    """The key that `text` spells, if there is one. Raises as `Key` does."""
    return None if text is None else await asyncio.to_thread(Key, text)  # It loads a large library.


async def _connect(location: str | Path, key: Key | None, create: bool, alone: bool) -> Database:
    if key and (is_postgres(location) or location == MEMORY):
        raise NotEncrypted(
            "A key encrypts only a SQLite file. Unset the key, and for PostgreSQL encrypt the server's disk."
        )
    if not is_postgres(location):
        if re.match(r"[\w+]{2,}://", str(location)):  # Not repeated, as it may hold a password.
            raise StorageError("A database is a file's path, or a URL that starts with postgresql://.")
        return await SQLite.open(location, key, create=create, alone=alone)
    try:
        from models.storage.postgres import Postgres
    except ModuleNotFoundError as error:
        raise StorageError('PostgreSQL needs an extra: run pip install ".[postgres]".') from error
    return await Postgres.open(str(location), create=create, alone=alone)
