"""Whole `babblebot` processes, from start to exit, and markovify's beside them."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from statistics import median
from typing import NamedTuple

from benchmarks.speed.job import LARGE, Job
from benchmarks.speed.stores import megabytes_of
from benchmarks.speed.timing import (
    SKIPPED,
    Columns,
    Feature,
    Figures,
    Missing,
    WrongAnswer,
    peak_megabytes,
    require,
    time_each,
    turns,
)

DB = "terminal.db"
MODEL = "markovify.json"
RACE_SECONDS = 3

# These import nothing that they do not need, as their whole processes are timed.
MARKOVIFY_LEARNS = f"""
import json, markovify
with open("log.jsonl", encoding="utf-8") as lines:
    model = markovify.NewlineText("\\n".join(json.loads(line)["text"] for line in lines))
with open("{MODEL}", "w", encoding="utf-8") as file:
    file.write(model.to_json())
print("learned")
"""
MARKOVIFY_SPEAKS = f"""
import markovify
with open("{MODEL}", encoding="utf-8") as file:
    model = markovify.NewlineText.from_json(file.read())
print(model.make_sentence(tries=1000) or "")
"""

LEARNED = r"learned [1-9]"
SPEECH = r"^\S(?!.*\[stderr\])"  # Something is said, and nothing is complained of.
COUNTED = r"[1-9][\d,]*  words"
FORGOT = r"Forgot [1-9]"

# A request is a command line, and what is expected is a pattern for its output. Erasures come last.
FEATURES = [
    Feature("babble, with a word", "babble {word}", SPEECH),
    Feature("babble, from a start", "babble --start {phrase}", SPEECH),
    Feature("babble, long", "babble --long", SPEECH),
    Feature("babble, an imitation", "babble --author {author}", SPEECH),
    Feature("babble, a blend", "babble --author {author} --author {other}", SPEECH),
    Feature("babble, a sample voice", "babble --author Pirate", SPEECH),
    Feature("babble, a voice with the server's nouns", "babble --author Pirate --author server", SPEECH),
    Feature("babble, order 0", "babble --order 0", SPEECH),
    Feature("babble, order 2", "babble --order 2", SPEECH),
    Feature("babble, letters", "babble --letters 5", SPEECH),
    Feature("babble, a paragraph of 5", "babble --sentences 5", SPEECH),
    Feature("reply", "reply", SPEECH),
    Feature("reply, in chat", "chat", SPEECH),
    Feature("scene", "scene --author {author} --author {other}", r"^.+: .+\n.+: "),
    Feature("why", "babble --why", r"in general\)"),
    Feature("complete", "complete {phrase} --depth 2", r"─ .*%"),
    Feature("stats, first call", "stats", COUNTED, most=1),
    Feature("stats, again", "stats", COUNTED, up_to=LARGE),
    Feature("stats, of a member", "stats --author {author}", COUNTED),
    Feature(
        "stats, as a plot", "stats --plot {new}.png", "Drew", up_to=LARGE if find_spec("matplotlib") else 0
    ),
    Feature("verify", "verify {word}", "draws fit"),
    Feature("voices", "voices", "Pirate"),
    Feature("help", "--help", "^Usage"),
    Feature("export", "export", '^{"channel"'),
    Feature("doctor", "doctor", "is sound", up_to=LARGE),
    Feature("backup", "backup backup.db", "Backed up", most=1),
    Feature("backup, restoring it", "restore backup.db --yes", "Restored", most=1, up_to=LARGE),
    Feature("copy", f"copy {DB} {{new}}.db", "Copied", most=1, up_to=LARGE),
    Feature("block, confirmed", "forget --phrase {word} --yes", FORGOT, most=1, up_to=LARGE),
    Feature("block, lifted", "unblock {word}", "Unblocked", most=1, up_to=LARGE),
    Feature("forget, a member", "forget --author {author} --yes", FORGOT, most=1, up_to=LARGE),
    Feature("forget, everything, off the disk", "forget --everything --yes", FORGOT, most=1, up_to=LARGE),
]


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run_python(job: Job, arguments: list[str], expected: str, typed: str = "") -> Run:
    """Runs Python in the job's folder. Raises WrongAnswer if it fails, or its output is not as expected."""
    stdin, stdout, stderr = (job.folder / name for name in ("stdin", "stdout", "stderr"))
    stdin.write_text(f"{typed}\n", encoding="utf-8")
    with stdin.open() as reading, stdout.open("w") as writing, stderr.open("w") as complaining:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=job.folder,
            env=os.environ | {"BABBLEBOT_DB": DB},
            stdin=reading,
            stdout=writing,
            stderr=complaining,
        )
        _, status, usage = os.wait4(process.pid, 0)  # Which, unlike `wait`, tells its peak memory.
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
    with stdout.open(encoding="utf-8") as output:
        said, complaints = output.read(10_000), stderr.read_text(encoding="utf-8")[-1_000:]
    if process.returncode:
        raise WrongAnswer(complaints[-300:] or said)
    require(expected, f"{said}\n[stderr] {complaints}" if complaints else said)
    return Run(seconds, peak_megabytes(usage))


async def attempt(job: Job, feature: Feature, turn: int) -> float:
    subjects = job.subjects(turn) | {"new": f"new-{time.time_ns()}"}
    arguments = [argument.format(**subjects) for argument in shlex.split(feature.request)]
    return run_python(job, ["-m", "bot", *arguments], feature.expected, subjects["prompt"]).seconds


def learn_afresh(job: Job) -> Run:
    for path in job.folder.glob(f"{DB}*"):
        path.unlink()
    return run_python(job, ["-m", "bot", "learn", job.log.name], LEARNED)


def race(job: Job, name: str, memory: str, runners: dict[str, Callable[[], Run]]) -> Columns:
    """Runs each in turn, so that the machine's drift hits all alike. Returns their times and peak memory."""
    runs: dict[str, list[Run]] = {column: [] for column in runners}
    for _ in turns(job, 3 if job.size <= LARGE else 1, 15, RACE_SECONDS):
        for column, runner in runners.items():
            runs[column].append(runner())
    columns: Columns = {}
    for column, ones in runs.items():
        seconds, megabytes = map(median, zip(*ones, strict=True))
        is_own = megabytes > peak_megabytes()  # A child's peak starts from its parent's.
        columns[column] = {
            name: seconds * 1000,
            memory: megabytes if is_own else Missing(f"at most {megabytes:.0f}"),
        }
    return columns


async def measure(job: Job, with_markovify: bool) -> Columns:
    learners = {"terminal": partial(learn_afresh, job)}
    speakers = {"terminal": partial(run_python, job, ["-m", "bot", "babble"], SPEECH)}
    if with_markovify:
        learners["markovify"] = partial(run_python, job, ["-c", MARKOVIFY_LEARNS], "learned")
        speakers["markovify"] = partial(run_python, job, ["-c", MARKOVIFY_SPEAKS], SPEECH)
    learning = race(job, "learn, a file", "peak memory, learning, MB", learners)
    speaking = race(job, "start to first sentence", "peak memory, speaking, MB", speakers)

    async def figures(column: str, store: str) -> Figures:
        return learning[column] | speaking[column] | {"disk, MB": await megabytes_of(job.folder / store)}

    ours = await figures("terminal", DB)
    theirs = await figures("markovify", MODEL) if with_markovify else dict.fromkeys(ours, SKIPPED)
    return {"terminal": ours | await time_each(job, FEATURES, partial(attempt, job)), "markovify": theirs}
