"""PostgreSQL through asyncpg, for several processes that share one database."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any, Self, cast
from zlib import crc32

import asyncpg

from models.errors import StorageError, StorageUnavailable
from models.patterns import lazy_re
from models.storage.engine.database import (
    NON_ASCII,
    ROWS,
    Indexed,
    Row,
    closed,
    in_use,
    missing_table,
    not_ours,
    not_there,
    reserved,
)

WRITE_LOCK = int.from_bytes(b"BABL")
OPEN_LOCK = WRITE_LOCK + 1  # Every connection shares it, and a restore or an upgrade holds it alone.
CONNECTIONS = 5  # More let more queries run side by side, and take more of the server's.
CONNECT_SECONDS = 10  # More bears a slow server, and reports a dead one later.
KEEPALIVE_SECONDS = 30  # Less notices a dead connection sooner, with more traffic.
TIMES_LARGER_THAN_SQLITE = 4  # The benchmarks find 3.5 to 4.5.

_SESSION = {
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
_OTHERS_CONNECTED = """SELECT COUNT(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'babblebot' AND pid <> pg_backend_pid()"""
_PASSING_FAULTS = (
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,  # It is starting or stopping.
    asyncpg.InsufficientResourcesError,
    asyncpg.LockNotAvailableError,
    asyncpg.ReadOnlySQLTransactionError,  # A standby, during a failover.
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
# Strings and comments come first, so that nothing inside them is taken for SQLite's dialect.
_DIALECT = lazy_re(r"'[^']*'|--.*|\bINTEGER\b|\bWITHOUT ROWID\b")
_IN_POSTGRES = {"INTEGER": "BIGINT", "WITHOUT ROWID": ""}


class Connection:
    """One connection. It is a `Transaction`, whose docstrings say what each method does."""

    def __init__(self, raw: Any, location: str) -> None:
        self.raw = raw
        self._location = location

    async def fetch(self, sql: str, *arguments: object) -> Sequence[Row]:
        return cast("Sequence[Row]", await self.raw.fetch(_translate(sql), *map(_flat, arguments)))

    async def execute(self, sql: str, *arguments: object) -> None:
        await self.fetch(sql, *arguments)

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            await self.raw.copy_records_to_table(table, records=rows)

    async def insert_occurrences(self, ngrams: Indexed) -> None:
        await self.execute(
            """INSERT INTO occurrences SELECT m.segment, ngram, m.id, m.speaker
               FROM unnest(?::bigint[], ?::text[]) AS new(id, ngrams) JOIN messages m ON m.id = new.id,
               unnest(translate(new.ngrams, '[]', '{}')::bigint[]) AS ngram ORDER BY 1, 2""",
            list(ngrams),
            list(ngrams.values()),
        )

    async def run_as_written(self, statement: str) -> None:
        await self.raw.execute(_DIALECT.sub(lambda found: _IN_POSTGRES.get(found[0], found[0]), statement))

    async def format_version(self) -> int:
        rows = await self.fetch("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        if not rows:
            return 0
        if "babblebot_version" not in {name for (name,) in rows}:
            raise not_ours(self._location)
        [(version,)] = await self.fetch("SELECT COALESCE(MAX(version), 0) FROM babblebot_version")
        return int(version)

    async def set_format_version(self, version: int) -> None:
        await self.execute("CREATE TABLE IF NOT EXISTS babblebot_version (version BIGINT)")
        await self.execute("DELETE FROM babblebot_version")
        await self.execute("INSERT INTO babblebot_version VALUES (?)", version)


class Postgres:
    """A `Database`, whose docstrings say what each method does."""

    def __init__(self, location: str, pool: "asyncpg.Pool[asyncpg.Record]") -> None:
        self.location = location
        self.side_files: Path | None = Path.cwd() / f"babblebot-{crc32(location.encode()):08x}.db"
        self._pool = pool
        self._writing = asyncio.Lock()  # Waiting writers would otherwise take the readers' connections.

    @classmethod
    async def open(cls, url: str, *, create: bool, alone: bool) -> Self:
        """Connects, as `opening.connect` says. Raises StorageError."""
        if not re.fullmatch(r"\w+://([^@/?#]*@)?[^@]*", url):
            raise _bad_url()  # Part of the password would be taken for the name of a host.
        location = re.sub(r"(?<=://).*@", "", url).partition("?")[0]
        try:
            with _as_storage_errors():
                pool = await asyncpg.create_pool(
                    url,
                    min_size=1,
                    max_size=1 if alone else CONNECTIONS,
                    max_inactive_connection_lifetime=0,
                    timeout=CONNECT_SECONDS,
                    server_settings={"application_name": "babblebot"},
                    init=partial(_start_session, location, alone),
                    reset=_keep_session,
                )
        except ValueError:
            raise _bad_url() from None
        database = cls(location, pool)
        try:
            if not await database.format_version() and not create:
                raise not_there(location)
        except BaseException:
            await database.close()
            raise
        return database

    async def format_version(self) -> int:
        async with self._connection() as connection:
            return await connection.format_version()

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        if self._pool.is_closing():
            raise closed(self.location)
        with _as_storage_errors():
            async with self._pool.acquire() as raw:
                yield Connection(raw, self.location)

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

    async def require_room(self, purpose: str, *, added: int = 0, rewritten: int = 0) -> None:
        """The server's disk is out of a client's sight."""

    async def require_room_to_scrub(self) -> None:
        """A plain VACUUM works in place."""

    async def scrub(self) -> None:
        await self.fetch("VACUUM messages, occurrences, speakers, channels, blocks, erased")

    async def damage(self) -> list[str]:
        return []  # Only the server's own tools can check its files.

    async def size(self) -> int:
        [(size,)] = await self.fetch(
            """SELECT SUM(pg_total_relation_size(oid)) FROM pg_class
               WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))"""
        )
        return int(size) // TIMES_LARGER_THAN_SQLITE

    async def close(self) -> None:
        await self._pool.close()


async def _start_session(location: str, alone: bool, raw: Any) -> None:
    # With SET, because PgBouncer refuses these as parameters of the connection.
    await raw.execute("; ".join(f"SET {name} = '{value}'" for name, value in _SESSION.items()))
    if not await raw.fetchval(f"SELECT pg_try_advisory_lock{'' if alone else '_shared'}({OPEN_LOCK})"):
        raise in_use(location) if alone else reserved(location)
    if alone and await raw.fetchval(_OTHERS_CONNECTED):  # Version 0.1.0 takes no lock.
        raise in_use(location)
    # Or a query to a machine that has vanished would wait for ever. asyncpg has no option for it.
    connection = raw._transport.get_extra_info("socket")
    if connection.family in (socket.AF_INET, socket.AF_INET6):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL"):
            if hasattr(socket, option):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), KEEPALIVE_SECONDS)


async def _keep_session(_connection: object) -> None:
    """Skips the pool's reset of a connection, a wasted round trip since nothing outlives a transaction."""


def _bad_url() -> StorageError:
    # The parser's own words can quote part of the password.
    return StorageError("The PostgreSQL URL is malformed. Percent-encode any @ : / ? or # in its password.")


@contextmanager
def _as_storage_errors() -> Iterator[None]:
    try:
        yield
    except asyncpg.ClientConfigurationError:
        raise _bad_url() from None
    except asyncpg.UndefinedTableError:
        raise missing_table() from None
    except asyncpg.InvalidCatalogNameError:
        raise StorageError("PostgreSQL has no database of that name. Create it with createdb.") from None
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        # Later lines of a server's error can quote a row.
        cause = str(error).partition("\n")[0]
        kind = StorageUnavailable if isinstance(error, _PASSING_FAULTS) else StorageError
        raise kind(f"The database cannot be used: {cause}.") from None
    except OSError as error:
        cause = error.strerror or "it does not answer"
        raise StorageUnavailable(f"The database server cannot be reached: {cause}.") from None


def _flat(argument: object) -> object:
    """Flattens the tuples for `rows(?)` into one array."""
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
    sql = NON_ASCII.sub(r"\1 ~ '[^ -~]'", sql)
    sql = ROWS.sub(table, sql).replace("IN ?", "= ANY(?::bigint[])")
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
