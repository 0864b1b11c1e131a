"""SQLite through aiosqlite: one connection that writes, and a few that read beside it."""

import asyncio
import json
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self, cast

import aiosqlite

from models.errors import StorageError
from models.storage.database import MIGRATIONS, ROWS, Indexed, Row, not_ours, not_there, statements_after

MEMORY = ":memory:"
APPLICATION_ID = int.from_bytes(b"BABL")
LOCK_WAIT_MS = 10_000
LOCK_TRY_MS = 8
TURN_SECONDS = 0.2
FLUSH_WAIT_MS = 200
READERS = 3
READER_CACHE_KB = 8_000
ROWS_PER_INSERT = 1_024

_WRITER_PRAGMAS = (
    "synchronous = FULL",
    "secure_delete = ON",
    "cache_size = -20000",  # KB. It holds a shelf's index, so that a batch writes each page once.
    "wal_autocheckpoint = 10000",  # Pages. One that several commits change reaches the file once.
    "journal_size_limit = 67108864",
)
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program has it locked",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be opened",
    sqlite3.SQLITE_CORRUPT: "it is damaged; restore a backup",
    sqlite3.SQLITE_IOERR: "the disk failed or is full",
}


class Locked(StorageError):
    """Another process is writing."""


class Connection:
    def __init__(self, raw: aiosqlite.Connection) -> None:
        self.raw = raw
        self.queries = 0

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        values = [json.dumps(value) if isinstance(value, list) else value for value in arguments]
        self.queries += 1
        try:
            with _explained():
                return cast("Sequence[Row]", await self.raw.execute_fetchall(_translate(sql), values))
        finally:
            self.queries -= 1

    async def execute(self, sql: str, *arguments: object) -> None:
        await self.fetch(sql, *arguments)

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        # executemany takes the GIL back for every row. One statement of many rows takes it once.
        done, size = 0, ROWS_PER_INSERT
        while done < len(rows):
            while size > len(rows) - done:
                size //= 2  # Few sizes make few statements to prepare.
            values = list(chain.from_iterable(rows[done : done + size]))
            with _explained():
                await self.raw.execute_fetchall(_insert_sql(table, len(rows[0]), size), values)
            done += size

    async def insert_places(self, grams: Indexed) -> None:
        # SQLite unpacks and sorts these without the GIL, so Python can prepare the next batch meanwhile.
        await self.execute(
            """INSERT OR FAIL INTO places SELECT m.shelf, gram.value, m.id, m.speaker
               FROM json_each(?) AS new CROSS JOIN messages m CROSS JOIN json_each(new.value) AS gram
               WHERE m.id = CAST(new.key AS INTEGER) ORDER BY 1, 2""",
            "{" + ",".join(f'"{id}":{own}' for id, own in grams.items()) + "}",
        )


class SQLite:
    def __init__(self, path: Path | None, writer: Connection) -> None:
        self.location = str(path or MEMORY)
        self._path = path
        self._writer = writer
        self._writing = asyncio.Lock()
        self._held_seconds = 0.0
        self._readers: list[Connection] = []

    @classmethod
    async def open(cls, location: str | Path, *, create: bool) -> Self:
        path = None if location == MEMORY else await asyncio.to_thread(_claim, Path(location), create)
        database = cls(path, await _connect(path))
        try:
            await database._prepare()
        except BaseException:
            await database.close()
            raise
        return database

    async def _prepare(self) -> None:
        await self._writer.execute(f"PRAGMA busy_timeout = {LOCK_TRY_MS}")
        for pragma in _WRITER_PRAGMAS:
            await self._patiently(f"PRAGMA {pragma}")
        if await self._due_statements():
            async with self.transaction():
                for statement in await self._due_statements():  # Another process may have been first.
                    await self._writer.execute(statement)
                await self._writer.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                await self._writer.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        await self._patiently("PRAGMA journal_mode = WAL")
        for _ in range(READERS if self._path else 0):
            self._readers.append(await _connect(self._path))
            await self._readers[-1].execute(f"PRAGMA cache_size = -{READER_CACHE_KB}")

    async def _due_statements(self) -> list[str]:
        [(version,)] = await self._patiently("PRAGMA user_version")
        return statements_after(version, self.location)

    async def _patiently(self, sql: str) -> Sequence[Row]:
        """Tries often. SQLite's own wait backs off, and would miss the pauses of another process's import."""
        deadline = time.monotonic() + LOCK_WAIT_MS / 1000
        while True:
            try:
                return await self._writer.fetch(sql)
            except Locked:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.001)

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        reader = min(self._readers, key=lambda reader: reader.queries, default=self._writer)
        return await reader.fetch(sql, *arguments)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self._writing:
            if self._held_seconds > TURN_SECONDS:
                self._held_seconds = 0.0
                await asyncio.sleep(LOCK_TRY_MS / 1000)  # Another process's turn, if one is waiting.
            started = time.monotonic()
            try:
                await self._patiently("BEGIN IMMEDIATE")
                yield self._writer
                await self._patiently("COMMIT")
            except BaseException:
                await self._writer.raw.rollback()
                raise
            self._held_seconds += time.monotonic() - started

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        if self._path is None:
            async with self._writing:
                yield self._writer
            return
        reader = await _connect(self._path)
        try:
            await reader.execute("BEGIN")
            yield reader
        finally:
            await reader.raw.close()

    async def flush(self) -> bool:
        async with self._writing:
            try:
                await self._writer.execute(f"PRAGMA busy_timeout = {FLUSH_WAIT_MS}")
                [(busy, _, _)] = await self._writer.fetch("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                await self._writer.execute(f"PRAGMA busy_timeout = {LOCK_TRY_MS}")
        return not busy

    async def scrub(self) -> None:
        async with self._writing:
            await self._patiently("VACUUM")

    async def damage(self) -> list[str]:
        return [line for (line,) in await self.fetch("PRAGMA integrity_check(5)") if line != "ok"]

    async def backup(self, path: Path) -> None:
        await self.fetch("VACUUM INTO ?", str(path))

    async def close(self) -> None:
        for connection in (*self._readers, self._writer):
            await connection.raw.close()


def _claim(path: Path, create: bool) -> Path:
    """The full path of a file that is ours or empty, made readable by its owner alone."""
    path = path.expanduser().resolve()
    try:
        if not path.exists() and create:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        if not path.exists():
            raise not_there(str(path))
        _check_ours(path, create)
    except OSError as error:
        raise StorageError(f"The database {path} cannot be opened: {error.strerror}.") from error
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{path}{suffix}").chmod(0o600)
    return path


def _check_ours(path: Path, create: bool) -> None:
    if not path.is_file():
        raise not_ours(str(path))
    # Closing a writable connection would fold a log into the file; a read-only one would leave a log.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    uri = f"{_uri(path)}?mode={mode}"
    with _explained(str(path)), closing(sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_MS / 1000)) as probe:
        [(application, version, tables)] = probe.execute(
            "SELECT *, (SELECT COUNT(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
    if application == APPLICATION_ID:
        statements_after(version, str(path))
    elif application or version or tables:
        raise not_ours(str(path))
    elif not create:
        raise not_there(str(path))


def _uri(path: Path) -> str:
    # SQLite wants a Windows share in the path, not where a URI names its host.
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


async def _connect(path: Path | None) -> Connection:
    with _explained():
        raw = await aiosqlite.connect(path or MEMORY, isolation_level=None, timeout=LOCK_WAIT_MS / 1000)
    return Connection(raw)


@contextmanager
def _explained(location: str = "That file") -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            raise not_ours(location) from error
        kind = Locked if code == sqlite3.SQLITE_BUSY else StorageError
        raise kind(f"The database cannot be used: {_CAUSES.get(code, error)}.") from error


@lru_cache(maxsize=256)
def _translate(sql: str) -> str:
    def table(match: re.Match[str]) -> str:
        names = match[1].split(", ")
        if len(names) == 1:
            return f"(SELECT value AS {names[0]} FROM json_each(?))"
        columns = ", ".join(f"json_extract(value, '$[{at}]') AS {name}" for at, name in enumerate(names))
        # The offset keeps SQLite from inlining the table, and parsing a row again at each use of a column.
        return f"(SELECT {columns} FROM json_each(?) LIMIT -1 OFFSET 0)"

    return ROWS.sub(table, sql).replace("IN ?", "IN (SELECT value FROM json_each(?))")


@lru_cache(maxsize=256)
def _insert_sql(table: str, columns: int, rows: int) -> str:
    row = f"({','.join('?' * columns)})"
    # The whole transaction is rolled back on failure, so the statement needs no journal of its own.
    return f"INSERT OR FAIL INTO {table} VALUES {','.join([row] * rows)}"
