"""Times every feature in Discord, the terminal and Python, beside markovify and cobe."""

import argparse
import asyncio
import os
import secrets
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from benchmarks.logs import add_bots_option, endless, read_log
from benchmarks.speed import in_terminal, report
from benchmarks.speed.job import LARGE, Job, prepare
from benchmarks.speed.stores import postgres_database
from benchmarks.speed.timing import SKIPPED, Columns, Figures, in_own_process, note

PROJECT = Path(__file__).parents[2]
SIZES = [2_000, 20_000, 200_000, 2_000_000]
LEAST_SIZE = 500  # With fewer messages, some features have too little text to answer.
COBE_UP_TO = 20_000
SPREAD = 1_000


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("logs", type=Path, nargs="+", help="read in turn, and again if a size needs more")
    add_bots_option(parser)
    add("--sizes", type=int, nargs="+", default=SIZES, metavar="N")
    add("--baseline", metavar="PYTHON", help="the interpreter of an older install, for the backfill")
    add("--cobe-up-to", type=int, default=COBE_UP_TO, metavar="N", help="the largest size for cobe")
    add("--alone", action="store_true", help="leave out markovify and cobe")
    add("--slow", action="store_true", help="skip none of babblebot's features at the large sizes")
    add("--hasty", action="store_true", help="run each feature once, only to see that it works")
    add("--encrypted", action="store_true", help="add Python with a key")
    add("--spread", action="store_true", help=f"add Python with the text in {SPREAD:,} channels")
    add("--postgres", metavar="URL", help="add Python on this server, given without a database's name")
    options = parser.parse_args()

    if missing := [str(log) for log in options.logs if not log.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    options.length = sum(1 for log in options.logs for _ in read_log(log, options.bots))
    if not options.length:
        parser.error("the logs hold no messages")
    if min(options.sizes) < LEAST_SIZE:
        parser.error(f"a size must be at least {LEAST_SIZE}")
    if not options.alone and not (find_spec("markovify") and find_spec("cobe")):
        parser.error('markovify and cobe come with the "bench" extra; --alone leaves them out')
    if options.baseline:
        options.baseline = str(Path(options.baseline).absolute())  # A link must stay one, to find its venv.
        if not os.access(options.baseline, os.X_OK):
            parser.error(f"there is no interpreter {options.baseline}")
    return options


def set_environment() -> None:
    """Has child processes run this checkout as an install would, and keeps the host's own bot from them."""
    for name in ("PYTHONDONTWRITEBYTECODE", "DISCORD_TOKEN", "BABBLEBOT_DB", "BABBLEBOT_KEY"):
        os.environ.pop(name, None)
    path = [str(Path(each).absolute()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    os.environ["PYTHONPATH"] = os.pathsep.join([str(PROJECT), *path])
    subprocess.run([sys.executable, "-m", "compileall", "-q", "bot", "models"], cwd=PROJECT, check=True)


def python_alone(job: Job) -> Figures:
    return in_own_process("in_python.learn", job) | in_own_process("in_python.measure", job)


async def measure(job: Job, options: argparse.Namespace) -> Columns:
    columns: Columns = defaultdict(dict)

    def add(more: Columns) -> None:
        for column, figures in more.items():
            columns[column] |= figures

    with_markovify = job.size <= LARGE and not options.alone
    note(f"{job.size:,} messages: in_terminal.measure")
    add(await in_terminal.measure(job, with_markovify))
    add({"Python": in_own_process("in_python.learn", job)})
    add({"Discord": in_own_process("in_discord.measure", job)})
    add(in_own_process("rivals.sentences", job, with_markovify))
    add({"Python": in_own_process("in_python.measure", job)})
    if job.size <= LARGE or options.slow:
        add(in_own_process("backfill.measure", job, options.baseline))
    else:
        add({"Discord": {"learn, a backfill": SKIPPED}})
    if job.size <= options.cobe_up_to and not options.alone:
        add({"cobe": in_own_process("rivals.cobe_learn", job) | in_own_process("rivals.cobe_measure", job)})

    if options.encrypted:
        encrypted = replace(job, store=str(job.folder / "encrypted.db"), key=secrets.token_hex(32))
        add({"Python, encrypted": python_alone(encrypted)})
    if options.spread:
        spread = replace(job, store=str(job.folder / "spread.db"), channels=SPREAD)
        add({f"Python, in {SPREAD:,} channels": python_alone(spread)})
    if options.postgres and job.size <= LARGE:
        async with postgres_database(options.postgres) as url:
            add({"Python, on PostgreSQL": python_alone(replace(job, store=url))})
    return columns


def notes(options: argparse.Namespace) -> list[str]:
    """Says what a reader needs to know of this run."""
    lines = [
        "A time is a median, or one run of what is slow or cannot be repeated. All text is in one channel.",
        "Discord's times run from a request to its answer. The terminal's are whole processes, as are "
        "markovify's learning and start. An empty cell is a feature that is not there.",
        f"`!stats` is timed {'with' if find_spec('matplotlib') else 'without'} its picture, after a call "
        "in another server. Only it samples: the terminal and Python count every message.",
    ]
    if not options.alone:
        lines.append(
            f"markovify stops at {LARGE:,} messages, and cobe at {options.cobe_up_to:,} (`--cobe-up-to`). "
            "A call in which markovify finds no sentence counts as a sentence."
        )
    if not options.slow:
        lines.append(f"The backfill stops at {LARGE:,}. `--slow` runs it, and what else of ours is skipped.")
    if max(options.sizes) > options.length:
        lines.append(f"The logs hold {options.length:,} messages, so at larger sizes the text repeats.")
    return lines


def main() -> None:
    options = parse_options()
    set_environment()
    results: report.Results = {}
    try:
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as folder:
                messages = endless(options.logs, options.bots)
                job = prepare(
                    Path(folder), messages, size, skips_slow=not options.slow, is_hasty=options.hasty
                )
                results[size] = asyncio.run(measure(job, options))
    finally:  # A crash at one size does not lose those before it.
        wrong = report.wrong_answers(results)
        remarks = [*notes(options), *(f"{place}: {one.word}: {one.reason}" for place, one in wrong)]
        if results:
            print(report.features_table(results), report.targets_table(results), sep="\n\n", end="\n\n")
            print("\n".join(f"- {remark}" for remark in remarks))
    sys.exit(any(figure.word == "failed" for _, figure in wrong))


if __name__ == "__main__":
    main()
