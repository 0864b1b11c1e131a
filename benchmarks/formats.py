"""Times learning the same messages from each format: python -m benchmarks.formats LOG.jsonl.gz"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.format_writers import WRITERS
from benchmarks.logs import add_bots_option, endless, markdown_table, read_log
from benchmarks.speed.timing import peak_megabytes

BASELINE = "jsonl"
SMALLER_BY = 5  # Memory is also measured on this fraction of the messages. It must fill a few batches.
LEARN = "--learn"  # How the benchmark calls itself, to learn one file in a fresh process.


class Run(NamedTuple):
    seconds: float
    megabytes: float
    learned: int
    read_as: str


async def learn(path: Path) -> Run:
    # Imported here, since a child process starts from its parent's peak memory.
    from models import BadInput, Brain
    from models.importing import Destination, learn_file

    async with Brain.open(path.with_name("store.db")) as brain:
        started = time.perf_counter()
        try:
            report = await learn_file(brain, path, Destination(), name=path.name)
        except BadInput as error:
            return Run(0, peak_megabytes(), 0, f"refused: {error}")
        return Run(time.perf_counter() - started, peak_megabytes(), report.learned, report.format)


def measure(name: str, size: int, options: argparse.Namespace) -> Run:
    print(f"{size:,} messages: {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        path = WRITERS[name].write(Path(folder), islice(endless(options.logs, options.bots), size))
        command = [sys.executable, "-m", "benchmarks.formats", LEARN, str(path)]
        return Run(*json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+", help="read in turn, and again if the size needs more")
    parser.add_argument("--size", type=int, default=100_000, help="messages in each file")
    parser.add_argument("--only", nargs="+", choices=WRITERS, default=list(WRITERS), metavar="FORMAT")
    add_bots_option(parser)
    options = parser.parse_args()
    if options.size < SMALLER_BY:
        parser.error(f"the size must be at least {SMALLER_BY}")
    if not any(any(read_log(log, options.bots)) for log in options.logs):
        parser.error("the logs hold no messages")

    sizes = (options.size // SMALLER_BY, options.size)
    runs = {
        name: [measure(name, size, options) for size in sizes]
        for name in dict.fromkeys([BASELINE, *options.only])
    }
    memory_headings = [f"peak MB at {size:,}" for size in sizes]
    rows = [["format", "read as", "learned", "seconds", "times JSON Lines", *memory_headings]]
    for name, (small, full) in runs.items():
        ratio = full.seconds / runs[BASELINE][1].seconds
        timing = [f"{full.seconds:.1f}", f"{ratio:.2f}"] if full.seconds else ["", ""]
        memory = [f"{run.megabytes:.0f}" for run in (small, full)]
        rows.append([name, full.read_as, f"{full.learned:,}", *timing, *memory])
    print(markdown_table(rows))


if __name__ == "__main__":
    if sys.argv[1:2] == [LEARN]:
        print(json.dumps(asyncio.run(learn(Path(sys.argv[2])))))
    else:
        main()
