"""The size of a stored model, and a PostgreSQL database to hold one."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path


async def megabytes_of(store: str | Path) -> float:
    """Returns the size of a PostgreSQL database, or of a file with its side files."""
    if "://" in str(store):
        return await _on_postgres(str(store), "SELECT pg_database_size(current_database())") / 1e6
    return sum(path.stat().st_size for path in Path(store).parent.glob(f"{Path(store).name}*")) / 1e6


@asynccontextmanager
async def postgres_database(server: str) -> AsyncIterator[str]:
    """Yields the URL of a new database, and drops it afterwards."""
    name = f"babblebot_benchmark_{time.time_ns()}"
    await _on_postgres(f"{server}/postgres", f"CREATE DATABASE {name}")
    try:
        yield f"{server}/{name}"
    finally:
        await _on_postgres(f"{server}/postgres", f"DROP DATABASE {name}")


async def _on_postgres(url: str, sql: str) -> int:
    import asyncpg

    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()
