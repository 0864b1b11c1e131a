"""Times babblebot beside markovify and cobe: python -m benchmarks.speed LOG.jsonl.gz [MORE LOGS]"""

import argparse
import asyncio
import json
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

from benchmarks.contestants import JOBS, SERVER, Figures, Job
from benchmarks.logs import Said, add_bots_option, markdown_table, read_log

LATER = 5_000
AUTHORS = 8
SPREAD = 1_000
PEERS_UP_TO = 200_000

ROWS = {
    "bulk": "bulk learning, messages/s",
    "live": "live learning, messages/s",
    "sentence p50": "sentence p50, ms",
    "sentence p99": "sentence p99, ms",
    "author p50": "author's sentence p50, ms",
    "author p99": "author's sentence p99, ms",
    "author first": "author's first sentence, ms",
    "reply p50": "reply p50, ms",
    "reply p99": "reply p99, ms",
    "start": "start to first sentence, ms",
    "memory to learn": "peak memory learning, MB",
    "memory to speak": "peak memory speaking, MB",
    "disk": "disk, MB",
    "delete p99": "deleting a message, disk included, p99, ms",
    "scrub": "daily scrub, s",
    "hide": "resetting everything: out of speech, s",
    "sweep": "resetting everything: off the disk, s",
}


def endless(logs: list[Path], bots: list[str]) -> Iterator[Said]:
    while True:
        for log in logs:
            yield from read_log(log, bots)


def write_log(path: Path, messages: Iterable[Said]) -> Counter[str]:
    authors: Counter[str] = Counter()
    with path.open("w", encoding="utf-8") as file:
        for said in messages:
            print(json.dumps(said._asdict()), file=file)
            authors[said.author] += 1
    return authors


def measure(system: str, job: Job, key: str | None = None) -> Figures:
    figures: Figures = {}
    env = {name: value for name, value in os.environ.items() if name != "BABBLEBOT_KEY"}
    if key:
        env["BABBLEBOT_KEY"] = key
    for phase in JOBS[system]:
        print(f"{job.messages:,} messages: {system} {phase}", file=sys.stderr)
        command = [sys.executable, "-m", "benchmarks.contestants", system, phase, json.dumps(asdict(job))]
        figures |= json.loads(subprocess.run(command, check=True, env=env, stdout=subprocess.PIPE).stdout)
        if phase == "learn":
            figures["disk"] = megabytes_of(job.store)
        if (system, phase) == ("babblebot", "speak"):
            figures["start"] = statistics.median(first_sentence_ms(job.store, env) for _ in range(7))
    return figures


def first_sentence_ms(store: str, env: dict[str, str]) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "bot", "babble", "--db", store, "--server", str(SERVER)]
    subprocess.run(command, check=True, env=env, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - started) * 1000


def megabytes_of(store: str) -> float:
    if "://" in store:
        return asyncio.run(on_postgres(store, "SELECT pg_database_size(current_database())")) / 1e6
    return sum(path.stat().st_size for path in Path(store).parent.glob(f"{Path(store).name}*")) / 1e6


async def on_postgres(url: str, sql: str) -> int:
    import asyncpg

    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


def columns_for(job: Job, options: argparse.Namespace) -> dict[str, Figures]:
    columns = {
        "babblebot": measure("babblebot", job),
        "encrypted": measure(
            "babblebot", replace(job, store=f"{job.store}.encrypted"), secrets.token_hex(32)
        ),
        f"in {SPREAD:,} channels": measure(
            "babblebot", replace(job, store=f"{job.store}.spread", channels=SPREAD)
        ),
    }
    if job.messages > PEERS_UP_TO:
        return columns
    if options.postgres:
        name = f"babblebot_benchmark_{time.time_ns()}"
        asyncio.run(on_postgres(f"{options.postgres}/postgres", f"CREATE DATABASE {name}"))
        try:
            columns["on PostgreSQL"] = measure("babblebot", replace(job, store=f"{options.postgres}/{name}"))
        finally:
            asyncio.run(on_postgres(f"{options.postgres}/postgres", f"DROP DATABASE {name}"))
    for peer in () if options.alone else ("markovify", "cobe"):
        columns[peer] = measure(peer, replace(job, store=f"{job.store}.{peer}"))
    return columns


def table(messages: int, columns: dict[str, Figures]) -> str:
    def cell(value: float | None) -> str:
        return "" if value is None else f"{value:,.1f}" if value < 50 else f"{value:,.0f}"

    body = [[label, *(cell(figures.get(row)) for figures in columns.values())] for row, label in ROWS.items()]
    return markdown_table([[f"{messages:,} messages", *columns], *body])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+", help="read in turn, and again if a size needs more")
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000, 2_000_000])
    parser.add_argument("--postgres", metavar="URL", help="a server to make a database on, without its name")
    parser.add_argument("--alone", action="store_true", help="leave out markovify and cobe")
    add_bots_option(parser)
    options = parser.parse_args()
    if not any(any(read_log(log, options.bots)) for log in options.logs):
        parser.error("the logs hold no messages")

    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            log, later, store = (Path(folder, name) for name in ("log.jsonl", "later.jsonl", "store"))
            messages = endless(options.logs, options.bots)
            authors = [author for author, _ in write_log(log, islice(messages, size)).most_common(AUTHORS)]
            write_log(later, islice(messages, LATER))
            job = Job(str(log), str(later), str(store), authors, channels=1, messages=size)
            print(table(size, columns_for(job, options)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
