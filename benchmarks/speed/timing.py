"""Repeating a feature, checking its answers, and turning its times into a figure."""

import asyncio
import multiprocessing
import pkgutil
import re
import resource
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from math import ceil, inf
from statistics import median
from typing import Any, NamedTuple

from benchmarks.speed.job import Job

SECONDS_A_FEATURE = 0.4  # For its repeats.
MOST_REPEATS = 200

# How the bot says that a request is past one of its documented limits. Any other wrong answer is a failure.
_PAST_A_LIMIT = re.compile(r"too much text|is larger than \d|more text than this server has room for")


class Missing(NamedTuple):
    """Stands where there is no figure."""

    word: str
    reason: str = ""


SKIPPED = Missing("skipped")

Figure = float | Missing  # Milliseconds, unless its name ends in "MB".
Figures = dict[str, Figure]
Columns = dict[str, Figures]  # By interface or rival.


class Feature(NamedTuple):
    """A row of the table. Each interface says what a `request` is, and how it reads `expected`."""

    name: str
    request: Any
    expected: Any
    least: int = 1  # Repeats.
    most: int = MOST_REPEATS
    up_to: float = inf  # The largest size.


class WrongAnswer(Exception):
    """What came back was not the feature's answer, so its time means nothing."""

    @property
    def figure(self) -> Missing:
        answer = " ".join(str(self).split())
        return Missing("refused" if _PAST_A_LIMIT.search(answer) else "failed", answer[:300])


def require(pattern: str, answer: str) -> None:
    """Raises WrongAnswer unless the pattern is found in the answer."""
    if not re.search(pattern, answer, re.DOTALL):
        raise WrongAnswer(answer or "no answer")


def turns(job: Job, least: int, most: int, seconds: float) -> Iterator[int]:
    """Counts from 0 to `least`, and then on towards `most` until the time is up."""
    end = time.perf_counter() + seconds
    for turn in range(1 if job.is_hasty else most):
        if turn >= least and time.perf_counter() > end:
            break
        yield turn


async def time_each(
    job: Job, features: Iterable[Feature], attempt: Callable[[Feature, int], Awaitable[float]]
) -> Figures:
    """Returns each feature's median. `attempt(feature, turn)` gives seconds, or raises WrongAnswer."""
    figures: Figures = {}
    for feature in features:
        if job.skips_slow and job.size > feature.up_to:
            figures[feature.name] = SKIPPED
            continue
        try:
            repeats = turns(job, feature.least, feature.most, SECONDS_A_FEATURE)
            seconds = [await attempt(feature, turn) for turn in repeats]
        except WrongAnswer as wrong:
            figures[feature.name] = wrong.figure
            note(f"  {feature.name}: {wrong.figure.word}: {wrong.figure.reason}")
        else:
            figures[feature.name] = median(seconds) * 1000
            note(f"  {feature.name}: {median(seconds) * 1000:,.1f} ms, of {len(seconds)}")
    return figures


def percentile(times: list[float], percent: int) -> float:
    """By nearest rank, which also serves for a single time."""
    return sorted(times)[ceil(len(times) * percent / 100) - 1]


def note(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def peak_megabytes(usage: resource.struct_rusage | None = None) -> float:
    """Returns the most memory that a process has had resident: by default, this one."""
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def in_own_process(function: str, job: Job, *arguments: object) -> Any:
    """Runs a coroutine function of this package, such as "in_python.learn", in a new process.

    It goes by name because a child's peak memory starts from its parent's, which must not import the bot.
    """
    note(f"{job.size:,} messages: {function}")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, function, job, *arguments).result()


def _run(function: str, *arguments: object) -> Any:
    return asyncio.run(pkgutil.resolve_name(f"{__package__}.{function}")(*arguments))
