"""The speed benchmark gets a true answer from every feature, and gives no time for any other."""

import re
import subprocess
import sys

import pytest

from tests.loopback.process import PROJECT

pytest.importorskip("resource", reason="the benchmark reads peak memory as Unix tells it")

from benchmarks.logs import endless
from benchmarks.speed import in_terminal, report
from benchmarks.speed.job import prepare
from benchmarks.speed.timing import Feature, WrongAnswer, time_each

LOG = PROJECT / "bot" / "cli" / "demo.jsonl"


def test_every_feature_is_answered_through_each_interface():
    command = [sys.executable, "-m", "benchmarks.speed", LOG, "--sizes", "1000", "--hasty", "--alone"]
    run = subprocess.run(command, cwd=PROJECT, capture_output=True, encoding="utf-8")

    assert run.returncode == 0, run.stdout + run.stderr
    assert "refused" not in run.stdout
    row = next(line for line in run.stdout.splitlines() if line.startswith("| stats, first call"))
    assert all(float(cell.replace(",", "")) > 0 for cell in row.split("|")[2:5])
    assert "the text repeats" in run.stdout


async def test_an_error_a_refusal_and_a_skip_show_as_words_and_not_as_times(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    job = prepare(tmp_path, endless([LOG], []), 500, is_hasty=True)
    features = [
        Feature("answer", "--version", "^babblebot"),
        Feature("error", "babble --order 99", "."),
        Feature("other answer", "--version", "^Usage"),
        Feature("refusal", None, None),
        Feature("too large", "--version", ".", up_to=499),
    ]

    async def attempt(feature, turn):
        if feature.name == "refusal":
            raise WrongAnswer("That is too much text to go through exactly.")
        return await in_terminal.attempt(job, feature, turn)

    table = report.features_table({500: {"terminal": await time_each(job, features, attempt)}})

    assert re.fullmatch(r"\| answer \| [\d,.]+ \|", table.splitlines()[2])
    assert table.splitlines()[3:] == [
        "| error | failed |",
        "| other answer | failed |",
        "| refusal | refused |",
        "| too large | skipped |",
    ]


def test_a_target_is_a_floor_for_a_rate_and_a_ceiling_for_a_cost():
    columns = {
        "terminal": {"learn, a file": 100.0},
        "markovify": {"learn, a file": 150.0},
        "Discord": {"babble": 2.0, "stats, first call": 100.0},
    }

    table = report.targets_table({200_000: columns})

    assert "| learning a file, times markovify's rate | 1.50 (meets 1.2) |" in table
    assert "| the first `!stats`, in idle babbles | 50.0 (**misses** 40) |" in table
    assert "| a backfill, times the baseline's rate | skipped |" in table
