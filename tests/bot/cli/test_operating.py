"""`doctor` and the options of `run`, without a token. The whole-process tests have the rest."""

import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.cli.main import cli
from bot.connection.login import save_token


def babblebot(*args):
    result = CliRunner().invoke(cli, args, input="kites need wind\n", catch_exceptions=False)
    return result.exit_code, result.output


def test_doctor_finds_a_wrong_index_and_repairs_it():
    babblebot("learn", "-")
    assert babblebot("doctor")[0] == 0
    with closing(sqlite3.connect("babblebot.db")) as database, database:
        database.execute("DELETE FROM occurrences")
    status, output = babblebot("doctor")
    assert status == 1
    assert "FAULT  database: The index disagrees with the messages. Run: babblebot doctor --repair" in output
    assert "was rebuilt" in babblebot("doctor", "--repair")[1]
    assert babblebot("doctor")[0] == 0


def test_doctor_sends_a_damaged_file_to_the_backup():
    babblebot("learn", "-")
    path = Path("babblebot.db")
    whole = path.read_bytes()
    path.write_bytes(whole[:-40_960] + b"\xff" * 40_960)
    status, output = babblebot("doctor", "--repair")
    assert status == 1
    assert "restore a backup" in output.lower()


def test_doctor_creates_no_database():
    status, output = babblebot("doctor")
    assert (status, list(Path().iterdir())) == (1, [])
    assert "There is no database" in output


@pytest.mark.parametrize("shards", ["8", "3-1", "0-8", "one", "", "1,,2"])
def test_shards_must_lie_within_the_count(shards):
    status, output = babblebot("run", "--shards", shards, "--shard-count", "8")
    assert status == 2
    assert "from 0 to 7" in output


def test_shards_need_a_count():
    assert "needs --shard-count" in babblebot("run", "--shards", "0-3")[1]


@pytest.mark.parametrize("before", [None, "", '# token = "x"\r\nprefix = "£"', "'token' = ''\nprefix = '£'"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_saving_the_token_keeps_the_other_settings(tmp_path, before, encoding):
    path = tmp_path / "config.toml"
    if before is not None:
        path.write_bytes(before.encode(encoding))
    save_token(path, "a.b")
    assert tomllib.loads(path.read_text("utf-8")) == {"token": "a.b"} | ({"prefix": "£"} if before else {})
    assert list(tmp_path.iterdir()) == [path]
