"""SQLite through aiosqlite: one connection that writes, and a few that read beside it."""

import asyncio
import json
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from math import nan
from pathlib import Path
from typing import Self, TypeVar, cast

import aiosqlite

from models.errors import StorageError
from models.storage.engine import disk
from models.storage.engine import sqlite_files as files
from models.storage.engine.database import NON_ASCII, ROWS, Indexed, Row, closed, in_use
from models.storage.engine.encryption import Key
from models.storage.engine.locks import Lock

MEMORY = ":memory:"
LOCK_WAIT_MS = 10_000  # How long a write waits for another process before it fails.
LOCK_TRY_MS = 8  # Of one try.
TURN_SECONDS = 0.2  # Of writing, before another process gets a chance.
FLUSH_WAIT_MS = 200  # For readers to leave the log. Writes wait meanwhile.
READERS = 3  # More let more slow queries run side by side, at the cost of a cache each.
READER_CACHE_KB = 8_000  # For each reader. More spares reads, and takes memory.
ROWS_PER_INSERT = 1_024  # More takes fewer statements, up to SQLite's limit on parameters.

_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "secure_delete = ON",
    "cache_size = -20000",  # KB. It holds a segment's index, so that a batch writes each page once.
    "wal_autocheckpoint = 10000",  # Pages. One that several commits change reaches the file once.
    "journal_size_limit = 67108864",
)

T = TypeVar("T")


class Connection:
    """One connection. It is a `Transaction`, whose docstrings say what each method does."""

    def __init__(self, raw: aiosqlite.Connection) -> None:
        self.raw = raw
        self.queries = 0

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        values = [json.dumps(value) if isinstance(value, list) else value for value in arguments]
        self.queries += 1
        try:
            with files.as_storage_errors():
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
            # SQLite takes NaN as NULL, and sqlite3 binds it several times quicker than None.
            values = [nan if value is None else value for row in rows[done : done + size] for value in row]
            with files.as_storage_errors():
                await self.raw.execute_fetchall(_insert_sql(table, len(rows[0]), size), values)
            done += size

    async def insert_occurrences(self, ngrams: Indexed) -> None:
        # SQLite unpacks and sorts these without the GIL, so Python can prepare the next batch meanwhile.
        await self.execute(
            """INSERT OR FAIL INTO occurrences SELECT m.segment, ngram.value, m.id, m.speaker
               FROM json_each(?) AS new CROSS JOIN messages m CROSS JOIN json_each(new.value) AS ngram
               WHERE m.id = CAST(new.key AS INTEGER) ORDER BY 1, 2""",
            "{" + ",".join(f'"{id}":{own}' for id, own in ngrams.items()) + "}",
        )

    async def run_as_written(self, statement: str) -> None:
        with files.as_storage_errors():
            await self.raw.execute_fetchall(statement)

    async def format_version(self) -> int:
        [(version,)] = await self.fetch("PRAGMA user_version")
        return int(version)

    async def set_format_version(self, version: int) -> None:
        await self.execute(f"PRAGMA application_id = {files.APPLICATION_ID}")
        await self.execute(f"PRAGMA user_version = {version}")

    async def close(self) -> None:
        """Closes the connection, and interrupts a query that was abandoned."""
        with suppress(ValueError):  # It is closed already.
            await self.raw.interrupt()
        await self.raw.close()


class SQLite:
    """A `Database`, whose docstrings say what each method does."""

    def __init__(self, path: Path | None, key: Key | None, writer: Connection, read_only: bool) -> None:
        self.location = str(path or MEMORY)
        self.side_files = self._path = path
        self.is_scrubbing = False
        self.key = key
        self._read_only = read_only
        self._writer = writer
        self._writing = asyncio.Lock()
        # Before 3.51.3, a checkpoint that races another process's write can corrupt the file (SQLite's
        # "WAL-reset bug"). SQLite's own write lock does not cover checkpoints, so this one covers both.
        self._write_lock = Lock(Path(f"{path}-lock")) if path else None
        self._file_thread = ThreadPoolExecutor(1)  # One, so that a release never overtakes its acquire.
        self._held_seconds = 0.0
        self._is_closed = False
        self._readers: list[Connection] = []

    @classmethod
    async def open(
        cls,
        location: str | Path,
        key: Key | None,
        check_format: files.FormatCheck,
        *,
        create: bool,
        read_only: bool,
        alone: bool,
    ) -> Self:
        """Connects, as `opening.connect` says. Raises StorageError."""
        path = None
        if location != MEMORY:
            path = await asyncio.to_thread(files.checked_path, location, key, create, check_format)
        database = cls(path, key, await _connect(path, key, read_only), read_only)
        try:
            await database._prepare(alone and not read_only)
            if path and not alone:  # Only now, when a restore that is starting would see this connection.
                await asyncio.to_thread(files.require_no_restore, path)
        except BaseException:
            await database.close()
            raise
        return database

    async def _prepare(self, exclusive: bool) -> None:
        await self._writer.execute(f"PRAGMA busy_timeout = {LOCK_TRY_MS}")
        if exclusive:  # Any other connection, even an idle one of an older version, holds a shared lock.
            try:
                for statement in ("PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE", "COMMIT"):
                    await self._writer.execute(statement)
            except files.Locked:
                raise in_use(self.location) from None
        for pragma in ("query_only = ON",) if self._read_only else _WRITER_PRAGMAS:
            await self._retry_while_locked(f"PRAGMA {pragma}")
        await self.format_version()
        for _ in range(READERS if self._path and not exclusive else 0):
            self._readers.append(await _connect(self._path, self.key, self._read_only))
            await self._readers[-1].execute(f"PRAGMA cache_size = -{READER_CACHE_KB}")

    async def format_version(self) -> int:
        [(version,)] = await self._retry_while_locked("PRAGMA user_version")
        return int(version)

    async def _retry_while_locked(self, sql: str) -> Sequence[Row]:
        """Retries a statement every millisecond while another process has the database locked.

        SQLite's own wait backs off, and would miss the short pauses of another process's import.
        """
        deadline = time.monotonic() + LOCK_WAIT_MS / 1000
        while True:
            try:
                return await self._writer.fetch(sql)
            except files.Locked:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.001)

    @asynccontextmanager
    async def _sole_writer(self) -> AsyncIterator[None]:
        """Keeps out every other write and checkpoint. After a failure, ends and undoes what was under way."""
        self._require_open()
        async with self._writing, self._other_processes_kept_out():
            try:
                yield
            except BaseException as error:
                if self._path and isinstance(error, asyncio.CancelledError):
                    await self._writer.raw.interrupt()  # Or a stop would wait for a long statement.
                with files.as_storage_errors():
                    await self._writer.raw.rollback()
                if isinstance(error, disk.DiskFull):
                    await self._try_emptying_log()
                raise

    async def _try_emptying_log(self) -> None:
        with suppress(StorageError):
            await self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _in_file_thread(self, call: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._file_thread, call, *arguments)

    @asynccontextmanager
    async def _other_processes_kept_out(self) -> AsyncIterator[None]:
        if self._write_lock is None:
            yield
            return
        if self._held_seconds > TURN_SECONDS:
            self._held_seconds = 0.0
            await asyncio.sleep(LOCK_TRY_MS / 1000)  # Another process's turn, if one is waiting.
        started = time.monotonic()
        try:
            while not await self._in_file_thread(self._write_lock.try_acquire):
                if time.monotonic() - started > LOCK_WAIT_MS / 1000:
                    raise files.Locked("The database cannot be used: another program has it locked.")
                await asyncio.sleep(0.002)
            yield
        finally:
            self._file_thread.submit(self._write_lock.release)
            self._held_seconds += time.monotonic() - started

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        self._require_open()
        reader = min(self._readers, key=lambda reader: reader.queries, default=self._writer)
        return await reader.fetch(sql, *arguments)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self._sole_writer():
            # A log that has filled the disk cannot be emptied if the file must grow to take its pages.
            if self._path is not None and await self._in_file_thread(disk.is_tight, self._path.parent):
                await self._try_emptying_log()
            await self._retry_while_locked("BEGIN IMMEDIATE")
            yield self._writer
            await self._retry_while_locked("COMMIT")

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        if self._path is None:
            async with self._writing:
                yield self._writer
            return
        reader = await _connect(self._path, self.key, self._read_only)
        try:
            await reader.execute("BEGIN")
            yield reader
        finally:
            await reader.close()

    async def flush(self) -> bool:
        async with self._sole_writer():
            try:
                await self._writer.execute(f"PRAGMA busy_timeout = {FLUSH_WAIT_MS}")
                [(busy, _, _)] = await self._writer.fetch("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                await self._writer.execute(f"PRAGMA busy_timeout = {LOCK_TRY_MS}")
        return not busy

    async def require_room(self, purpose: str, *, added: int = 0, rewritten: int = 0) -> None:
        if path := self._path:
            size = await self._size_with_free_pages()

            def check() -> None:
                still_in_log = max(size - files.status_of(path).st_size, 0)
                # What is added goes to the log first, and then to the file.
                disk.require_room(path.parent, still_in_log + 2 * added + min(rewritten, size), purpose)

            await self._in_file_thread(check)

    async def require_room_to_scrub(self) -> None:
        if self._path:
            await asyncio.to_thread(files.require_room_to_scrub, self._path, await self.size())

    async def scrub(self) -> None:
        async with self._sole_writer():
            await self.require_room_to_scrub()
            self.is_scrubbing = True
            try:
                await (self._vacuum_encrypted() if self.key else self._retry_while_locked("VACUUM"))
            finally:
                self.is_scrubbing = False

    async def _vacuum_encrypted(self) -> None:
        """Runs VACUUM with its copy on the disk. Unlike other temporary files, that copy is encrypted."""
        scrubber = await _connect(self._path, self.key)
        try:
            for pragma in (*_WRITER_PRAGMAS, "temp_store = FILE"):
                await scrubber.execute(f"PRAGMA {pragma}")
            await scrubber.execute("VACUUM")
        finally:
            await scrubber.close()

    async def damage(self) -> list[str]:
        return [line for (line,) in await self.fetch("PRAGMA integrity_check(5)") if line != "ok"]

    async def backup(self, path: Path) -> None:
        """Writes a consistent copy, with no stray copies of deleted rows, to a new file."""
        await asyncio.to_thread(disk.require_room, path.parent.parent, await self.size(), "a backup")
        await asyncio.to_thread(path.touch, 0o600)
        copier = await _connect(self._path, self.key, read_only=True)
        try:
            await copier.execute("VACUUM INTO ?", str(path))
        finally:
            await copier.close()

    async def close(self) -> None:
        self._is_closed = True
        for reader in self._readers:
            await reader.close()
        await self._writer.raw.close()  # Last and uninterrupted, since it folds the log into the file.
        await asyncio.to_thread(self._file_thread.shutdown)

    def _require_open(self) -> None:
        if self._is_closed:
            raise closed(self.location)

    async def _size_with_free_pages(self) -> int:
        [(size,)] = await self._writer.fetch(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        return int(size)

    async def size(self) -> int:
        [(free,)] = await self._writer.fetch(
            "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        )
        return await self._size_with_free_pages() - int(free)


async def _connect(path: Path | None, key: Key | None, read_only: bool = False) -> Connection:
    def connect() -> sqlite3.Connection:
        if path and read_only:
            return files.connect_to_read(path, key)
        return files.connect(path or Path(MEMORY), key, isolation_level=None, timeout=LOCK_WAIT_MS / 1000)

    with files.as_storage_errors():
        return Connection(await aiosqlite.Connection(connect, iter_chunk_size=64))  # Its own default.


@lru_cache(maxsize=256)
def _translate(sql: str) -> str:
    def table(match: re.Match[str]) -> str:
        names = match[1].split(", ")
        if len(names) == 1:
            return f"(SELECT value AS {names[0]} FROM json_each(?))"
        columns = ", ".join(f"json_extract(value, '$[{at}]') AS {name}" for at, name in enumerate(names))
        # The offset keeps SQLite from inlining the table, and parsing a row again at each use of a column.
        return f"(SELECT {columns} FROM json_each(?) LIMIT -1 OFFSET 0)"

    sql = NON_ASCII.sub(r"length(CAST(\1 AS BLOB)) > length(\1)", sql)
    return ROWS.sub(table, sql).replace("IN ?", "IN (SELECT value FROM json_each(?))")


@lru_cache(maxsize=256)
def _insert_sql(table: str, columns: int, rows: int) -> str:
    row = f"({','.join('?' * columns)})"
    # The whole transaction is rolled back on failure, so the statement needs no journal of its own.
    return f"INSERT OR FAIL INTO {table} VALUES {','.join([row] * rows)}"
