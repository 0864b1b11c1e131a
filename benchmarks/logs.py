"""Chat logs in JSON Lines, as every benchmark reads them."""

import argparse
import gzip
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple


class Said(NamedTuple):
    channel: str
    author: str
    text: str


def read_log(path: Path, bots: Collection[str] = (), channel: str | None = None) -> Iterator[Said]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, filter(str.strip, lines)):
            said = Said(record.get("channel") or "log", record.get("author") or "nobody", record["text"])
            if said.author not in bots and channel in (None, said.channel) and said.text.strip():
                yield said


def endless(logs: list[Path], bots: Collection[str]) -> Iterator[Said]:
    """Yields the logs' messages in turn, over and over."""
    while True:
        for log in logs:
            yield from read_log(log, bots)


def add_bots_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bots", nargs="*", default=[], metavar="NAME", help="authors to leave out")


def markdown_table(rows: list[list[str]]) -> str:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])
