"""Real databases for every test: SQLite always, and PostgreSQL when a server is named."""

import asyncio
import os
import uuid

import pytest
from hypothesis import HealthCheck, settings

from models import Brain

# A server whose user may create databases, without a database's name: postgresql://me@127.0.0.1:5432
POSTGRES = os.environ.get("BABBLEBOT_TEST_POSTGRES")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_operator_environment(monkeypatch, tmp_path):
    """Neither a developer's token nor their config.toml may reach a test."""
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.delenv("BABBLEBOT_DB", raising=False)
    monkeypatch.chdir(tmp_path)


async def _administer(sql):
    import asyncpg

    connection = await asyncpg.connect(f"{POSTGRES}/postgres")
    try:
        await connection.execute(sql)
    finally:
        await connection.close()


@pytest.fixture
def postgres():
    """The URL of a new, empty PostgreSQL database."""
    if not POSTGRES:
        if os.environ.get("BABBLEBOT_REQUIRE_POSTGRES"):
            pytest.fail("PostgreSQL is required, but BABBLEBOT_TEST_POSTGRES is not set")
        pytest.skip("BABBLEBOT_TEST_POSTGRES is not set")
    name = f"test_{uuid.uuid4().hex}"
    asyncio.run(_administer(f"CREATE DATABASE {name}"))
    yield f"{POSTGRES}/{name}"
    asyncio.run(_administer(f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """Where a new database can be made, once for each engine."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "test.db")


@pytest.fixture
async def stored(database):
    """An empty brain, once for each engine."""
    async with Brain.open(database) as brain:
        yield brain
