"""PostgreSQL through asyncpg, for several processes that share one database."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any, Self, cast

import asyncpg

from models.errors import StorageError
from models.storage.database import MIGRATIONS, ROWS, Indexed, Row, not_ours, not_there, statements_after

WRITE_LOCK = int.from_bytes(b"BABL")
CONNECTIONS = 5
CONNECT_SECONDS = 10

_SESSION = {
    "application_name": "babblebot",
    "synchronous_commit": "on",
    "lock_timeout": "60s",
    # A process that hangs while writing must not hold the others up for ever.
    "idle_in_transaction_session_timeout": "120s",
    # Every query is a few index seeks. Statistics lag behind an import and would talk the planner into scans.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "jit": "off",
}


class Connection:
    def __init__(self, raw: Any) -> None:
        self.raw = raw

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        return cast("Sequence[Row]", await self.raw.fetch(_translate(sql), *map(_flat, arguments)))

    async def execute(self, sql: str, *arguments: object) -> None:
        await self.fetch(sql, *arguments)

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            await self.raw.copy_records_to_table(table, records=rows)

    async def insert_places(self, grams: Indexed) -> None:
        await self.execute(
            """INSERT INTO places SELECT m.shelf, gram, m.id, m.speaker
               FROM unnest(?::bigint[], ?::text[]) AS new(id, grams) JOIN messages m ON m.id = new.id,
               unnest(translate(new.grams, '[]', '{}')::bigint[]) AS gram ORDER BY 1, 2""",
            list(grams),
            list(grams.values()),
        )


class Postgres:
    def __init__(self, location: str, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self.location = location
        self._pool = pool
        self._writing = asyncio.Lock()  # Waiting writers would otherwise take the readers' connections.

    @classmethod
    async def open(cls, url: str, *, create: bool) -> Self:
        if not re.fullmatch(r"\w+://([^@/?#]*@)?[^@]*", url):
            raise _bad_url()  # Part of the password would be taken for the name of a host.
        location = re.sub(r"(?<=://).*@", "", url).partition("?")[0]
        try:
            with _explained():
                pool = await asyncpg.create_pool(
                    url,
                    min_size=1,
                    max_size=CONNECTIONS,
                    timeout=CONNECT_SECONDS,
                    server_settings=_SESSION,
                    reset=_keep_session,
                )
        except ValueError:
            raise _bad_url() from None
        database = cls(location, pool)
        try:
            await database._migrate(create)
        except BaseException:
            await database.close()
            raise
        return database

    async def _migrate(self, create: bool) -> None:
        async with self._connection() as connection:
            version = await self._version(connection)
        if not version and not create:
            raise not_there(self.location)
        if not statements_after(version, self.location):
            return
        async with self.transaction() as connection:
            await connection.execute("CREATE TABLE IF NOT EXISTS babblebot_version (version BIGINT)")
            for statement in statements_after(await self._version(connection), self.location):
                await connection.execute(statement.replace("INTEGER", "BIGINT").replace("WITHOUT ROWID", ""))
            await connection.execute("DELETE FROM babblebot_version")
            await connection.execute("INSERT INTO babblebot_version VALUES (?)", len(MIGRATIONS))

    async def _version(self, connection: Connection) -> int:
        rows = await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        if not rows:
            return 0
        if "babblebot_version" not in {name for (name,) in rows}:
            raise not_ours(self.location)
        [(version,)] = await connection.fetch("SELECT COALESCE(MAX(version), 0) FROM babblebot_version")
        return int(version)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        with _explained():
            async with self._pool.acquire() as raw:
                yield Connection(raw)

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        async with self._connection() as connection:
            return await connection.fetch(sql, *arguments)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self._writing, self._connection() as connection, connection.raw.transaction():
            # One writer at a time, as in SQLite: an opt-out cannot race with learning in another process.
            await connection.execute("SELECT pg_advisory_xact_lock(?)", WRITE_LOCK)
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        async with self._connection() as connection, connection.raw.transaction(isolation="repeatable_read"):
            await connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield connection

    async def flush(self) -> bool:
        return True  # The server's log is out of a client's reach.

    async def scrub(self) -> None:
        await self.fetch("VACUUM messages, places, speakers, channels, blocks, doomed")

    async def damage(self) -> list[str]:
        return []  # Only the server's own tools can check its files.

    async def backup(self, path: Path) -> None:
        raise StorageError("Back up PostgreSQL with pg_dump, or into a file with: babblebot copy URL FILE")

    async def close(self) -> None:
        await self._pool.close()


async def _keep_session(_connection: object) -> None:
    """Nothing outlives a transaction here, so the pool's reset would be a wasted round trip."""


def _bad_url() -> StorageError:
    # The parser's own words can quote part of the password.
    return StorageError("The PostgreSQL URL is malformed. Percent-encode any @ : / ? or # in its password.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except asyncpg.ClientConfigurationError:
        raise _bad_url() from None
    except asyncpg.InvalidCatalogNameError:
        raise StorageError("PostgreSQL has no database of that name. Create it with createdb.") from None
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        # Later lines of a server's error can quote a row.
        cause = str(error).partition("\n")[0]
        raise StorageError(f"The database cannot be used: {cause}.") from None
    except OSError as error:
        cause = error.strerror or "it does not answer"
        raise StorageError(f"The database server cannot be reached: {cause}.") from None


def _flat(argument: object) -> object:
    """The tuples for `rows(?)` travel as one array."""
    if isinstance(argument, list) and argument and isinstance(argument[0], tuple):
        return list(chain.from_iterable(argument))
    return argument


@lru_cache(maxsize=256)
def _translate(sql: str) -> str:
    def table(match: re.Match[str]) -> str:
        names = match[1].split(", ")
        columns = ", ".join(f"cells[at + {offset}] AS {name}" for offset, name in enumerate(names))
        starts = f"generate_series(1, cardinality(cells), {len(names)})"
        return f"(SELECT {columns} FROM (SELECT ?::bigint[] AS cells) AS given, {starts} AS at)"

    numbers = count(1)
    sql = ROWS.sub(table, sql).replace("IN ?", "= ANY(?::bigint[])")
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
