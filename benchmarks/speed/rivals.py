"""markovify and cobe as libraries, with their defaults. markovify's whole processes are in `in_terminal`."""

import gc
import random
import time
from collections import defaultdict
from statistics import fmean

from benchmarks.logs import read_log
from benchmarks.speed.in_terminal import MODEL
from benchmarks.speed.job import AUTHORS, SERVER, Job, member_id
from benchmarks.speed.stores import megabytes_of
from benchmarks.speed.timing import Columns, Feature, Figures, peak_megabytes, percentile, require, time_each

SENTENCES = 1_000
IN_A_ROW = 50
COBE_DB = "cobe.db"


async def sentences(job: Job, with_markovify: bool) -> Columns:
    """Times a thousand sentences and imitations from a cold start, in short turns with markovify's."""
    theirs = _markovify_models(job) if with_markovify else None
    gc.freeze()  # Or babblebot would pay for collecting among markovify's objects.

    from models import Brain, Scope

    rng = random.Random(1)
    random.seed(1)
    ours = {
        "sentence": [Scope(SERVER)],
        "imitation": [Scope(SERVER, authors=[member_id(author)]) for author in job.authors[:AUTHORS]],
    }
    times = defaultdict(list)
    async with Brain.open(job.store, create=False) as brain:
        for first in range(0, IN_A_ROW if job.is_hasty else SENTENCES, IN_A_ROW):
            for kind, scopes in ours.items():
                for turn in range(first, first + IN_A_ROW):
                    started = time.perf_counter()
                    await brain.babble(scopes[turn % len(scopes)], rng=rng)
                    times["Python", kind].append(time.perf_counter() - started)
                for turn in range(first, first + IN_A_ROW) if theirs else ():
                    started = time.perf_counter()
                    theirs[kind][turn % len(theirs[kind])].make_sentence()
                    times["markovify", kind].append(time.perf_counter() - started)

    columns: Columns = defaultdict(dict)
    for (column, kind), seconds in times.items():
        columns[column] |= {
            f"1,000 in a row, {kind}, mean": fmean(seconds) * 1000,
            f"1,000 in a row, {kind}, p50": percentile(seconds, 50) * 1000,
            f"1,000 in a row, {kind}, p99": percentile(seconds, 99) * 1000,
        }
    return columns


def _markovify_models(job: Job) -> dict[str, list]:
    """Returns the saved model of the whole log, and a model built for each of the busiest authors."""
    import markovify

    texts = {author: [] for author in job.authors[:AUTHORS]}
    for said in read_log(job.log):
        if said.author in texts:
            texts[said.author].append(said.text)
    return {
        "sentence": [markovify.NewlineText.from_json((job.folder / MODEL).read_text(encoding="utf-8"))],
        "imitation": [markovify.NewlineText("\n".join(lines)) for lines in texts.values()],
    }


async def cobe_learn(job: Job) -> Figures:
    from cobe.brain import Brain

    store = job.folder / COBE_DB
    started = time.perf_counter()
    brain = Brain(str(store))
    brain.start_batch_learning()
    for said in read_log(job.log):
        brain.learn(said.text)
    brain.stop_batch_learning()
    return {
        "learn, a file": (time.perf_counter() - started) * 1000,
        "peak memory, learning, MB": peak_megabytes(),
        "disk, MB": await megabytes_of(store),
    }


async def cobe_measure(job: Job) -> Figures:
    from cobe.brain import Brain

    brain, later = Brain(str(job.folder / COBE_DB)), job.later

    async def reply(feature: Feature, turn: int) -> float:
        started = time.perf_counter()
        answer = brain.reply(job.subjects(turn)["prompt"])
        seconds = time.perf_counter() - started
        require(feature.expected, answer)
        return seconds

    figures = await time_each(job, [Feature("reply", None, r"^(?!I don't know enough)\S", least=3)], reply)
    figures["peak memory, speaking, MB"] = peak_megabytes()
    started = time.perf_counter()
    for said in later:
        brain.learn(said.text)
    return figures | {"learn, 1,000 live messages": (time.perf_counter() - started) * 1000}
