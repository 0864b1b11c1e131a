"""Real databases for every test: SQLite always, and PostgreSQL where its programs are at hand."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from models import Brain
from tests.internals import database_of, owner_and_attribute
from tests.postgres_server import PostgresServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_operator_environment(monkeypatch, tmp_path):
    """Neither a developer's token nor their config.toml may reach a test."""
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.delenv("BABBLEBOT_DB", raising=False)
    monkeypatch.delenv("BABBLEBOT_KEY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def postgres_server():
    if not (programs := os.environ.get("BABBLEBOT_TEST_POSTGRES_BIN")):
        give_up = pytest.fail if os.environ.get("BABBLEBOT_REQUIRE_POSTGRES") else pytest.skip
        give_up("set BABBLEBOT_TEST_POSTGRES_BIN to the folder of PostgreSQL's initdb")
    with PostgresServer(programs) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    """The URL of a new, empty PostgreSQL database."""
    url = postgres_server.new_database()
    yield url
    postgres_server.drop_database(url)  # Or hundreds would pile up, and slow each recovery from a crash.


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """Where a new database can be made, once for each engine."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "test.db")


@pytest.fixture
async def stored(database):
    """An empty brain, once for each engine."""
    async with Brain.open(database) as brain:
        yield brain


@pytest.fixture
def sql():
    """`await sql(brain, statement, *arguments)` commits one statement, and returns its rows as tuples."""

    async def sql(brain, statement, *arguments):
        async with database_of(brain).transaction() as tx:
            return [tuple(row) for row in await tx.fetch(statement, *arguments)]

    return sql


@pytest.fixture
def tune(monkeypatch):
    """`tune(lock_wait_ms=50)` sets what `tests/internals.py` names, until the test ends."""

    def tune(**values):
        for name, value in values.items():
            monkeypatch.setattr(*owner_and_attribute(name), value)

    return tune


@pytest.fixture
def upload_in_batches_of(tune):
    """Sets how many messages of an upload are read and stored at a time."""
    return lambda messages: tune(upload_batch=messages)


@pytest.fixture
def no_matplotlib(monkeypatch):
    """As if the plot extra were not installed."""
    monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def drawn(monkeypatch):
    """Each text that Pillow draws."""
    from PIL.ImageDraw import ImageDraw

    texts, draw = [], ImageDraw.text

    def keep_and_draw(self, place, text, *args, **kwargs):
        texts.append(text)
        draw(self, place, text, *args, **kwargs)

    monkeypatch.setattr(ImageDraw, "text", keep_and_draw)
    return texts


@pytest.fixture
def figures(monkeypatch):
    """Each figure that matplotlib saves."""
    from matplotlib.figure import Figure

    figures, save = [], Figure.savefig

    def keep_and_save(figure, *args, **kwargs):
        figures.append(figure)
        save(figure, *args, **kwargs)

    monkeypatch.setattr(Figure, "savefig", keep_and_save)
    return figures
