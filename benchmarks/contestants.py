"""One timed job for one system, in a process of its own. `benchmarks.speed` starts these."""

import asyncio
import json
import os
import random
import resource
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from zlib import crc32

from benchmarks.logs import Said, read_log

SERVER = 1
FIRST_ID = 10**18
SENTENCES = 1_000
LIVE_CHANNELS = 200
KEY = os.environ.get("BABBLEBOT_KEY")

Figures = dict[str, float]


@dataclass(frozen=True)
class Job:
    """`log` holds exactly the messages to learn, and `later` those to reply to or to learn live."""

    log: str
    later: str
    store: str
    authors: list[str]
    channels: int
    messages: int

    def said(self) -> Iterator[Said]:
        return read_log(Path(self.log))

    def later_texts(self, count: int) -> list[str]:
        return [said.text for said in islice(read_log(Path(self.later)), count)]


def percentiles(name: str, seconds: list[float]) -> Figures:
    first, ranked = seconds[0], sorted(seconds)
    p50, p99 = ranked[len(ranked) // 2], ranked[len(ranked) * 99 // 100]
    return {f"{name} p50": p50 * 1000, f"{name} p99": p99 * 1000, f"{name} first": first * 1000}


def timed(name: str, act: Callable[[Any], object], arguments: Iterable[Any]) -> Figures:
    seconds = []
    for argument in arguments:
        started = time.perf_counter()
        act(argument)
        seconds.append(time.perf_counter() - started)
    return percentiles(name, seconds)


async def timed_async(
    name: str, act: Callable[[Any], Awaitable[object]], arguments: Iterable[Any]
) -> Figures:
    seconds = []
    for argument in arguments:
        started = time.perf_counter()
        await act(argument)
        seconds.append(time.perf_counter() - started)
    return percentiles(name, seconds)


def member_id(author: str) -> int:
    return FIRST_ID + crc32(author.encode())


async def babblebot_learn(job: Job) -> Figures:
    from models import Brain, Message

    def messages() -> Iterator[Message]:
        # As Discord gives them, with ids. Channels come one after another, as in a backfill or an export.
        for number, said in enumerate(job.said()):
            channel = 1 + number * job.channels // job.messages
            id, author_id = FIRST_ID + (number << 32), member_id(said.author)
            yield Message(
                said.text, SERVER, channel_id=channel, author=said.author, author_id=author_id, id=id
            )

    async with Brain.open(job.store, key=KEY) as brain:
        started = time.perf_counter()
        await brain.learn_many(messages())
    return {"bulk": job.messages / (time.perf_counter() - started)}


async def babblebot_speak(job: Job) -> Figures:
    from models import Brain, Scope

    rng, everything = random.Random(1), Scope(SERVER)
    authors = islice(cycle(Scope(SERVER, authors=[member_id(author)]) for author in job.authors), SENTENCES)
    async with Brain.open(job.store, create=False, key=KEY) as brain:
        return (
            await timed_async("sentence", lambda _: brain.babble(everything, rng=rng), range(SENTENCES))
            | await timed_async("author", lambda scope: brain.babble(scope, rng=rng), authors)
            | await timed_async(
                "reply", lambda text: brain.reply(text, everything, rng=rng), job.later_texts(SENTENCES)
            )
        )


async def babblebot_live(job: Job) -> Figures:
    from models import Brain, Message

    later = list(enumerate(read_log(Path(job.later)), job.messages))

    async def channel(brain: Brain, number: int) -> None:
        for at, said in later[number::LIVE_CHANNELS]:
            id, author_id = FIRST_ID + (at << 32), member_id(said.author)
            await brain.learn(
                Message(
                    said.text, SERVER, channel_id=number + 1, author=said.author, author_id=author_id, id=id
                )
            )

    async with Brain.open(job.store, key=KEY) as brain:
        started = time.perf_counter()
        await asyncio.gather(*(channel(brain, number) for number in range(LIVE_CHANNELS)))
        return {"live": len(later) / (time.perf_counter() - started)}


async def babblebot_erase(job: Job) -> Figures:
    from models import Brain, Erasure

    async def delete(number: int) -> None:
        await brain.delete(SERVER, [FIRST_ID + (number << 32)])
        await brain.tidy()

    async with Brain.open(job.store, key=KEY) as brain:
        figures = await timed_async("delete", delete, random.sample(range(job.messages), 100))
        started = time.perf_counter()
        await brain.tidy(scrub=True)
        scrubbed = time.perf_counter()
        await brain.forget(Erasure(SERVER))
        hidden = time.perf_counter()
        await brain.tidy()
        return figures | {
            "scrub": scrubbed - started,
            "hide": hidden - scrubbed,
            "sweep": time.perf_counter() - scrubbed,
        }


async def markovify_learn(job: Job) -> Figures:
    import markovify

    started = time.perf_counter()
    model = markovify.NewlineText("\n".join(said.text for said in job.said()))
    figures = {"bulk": job.messages / (time.perf_counter() - started), "memory": peak_megabytes()}
    Path(job.store).write_text(model.to_json(), encoding="utf-8")
    return figures


async def markovify_speak(job: Job) -> Figures:
    import markovify

    started = time.perf_counter()
    model = markovify.NewlineText.from_json(Path(job.store).read_text(encoding="utf-8"))
    figures = {"start": (time.perf_counter() - started) * 1000}
    figures |= timed("sentence", lambda _: model.make_sentence(), range(SENTENCES)) | {
        "memory": peak_megabytes()
    }
    own = [markovify.NewlineText("\n".join(s.text for s in job.said() if s.author == a)) for a in job.authors]
    return figures | timed("author", lambda model: model.make_sentence(), islice(cycle(own), SENTENCES))


async def cobe_learn(job: Job) -> Figures:
    from cobe.brain import Brain

    brain = Brain(job.store)
    started = time.perf_counter()
    brain.start_batch_learning()
    for said in job.said():
        brain.learn(said.text)
    brain.stop_batch_learning()
    return {"bulk": job.messages / (time.perf_counter() - started)}


async def cobe_speak(job: Job) -> Figures:
    from cobe.brain import Brain

    return timed("reply", Brain(job.store).reply, job.later_texts(100))  # Each takes half a second.


async def cobe_live(job: Job) -> Figures:
    from cobe.brain import Brain

    brain, texts = Brain(job.store), job.later_texts(job.messages)
    started = time.perf_counter()
    for text in texts:
        brain.learn(text)
    return {"live": len(texts) / (time.perf_counter() - started)}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


JOBS = {
    "babblebot": {
        "learn": babblebot_learn,
        "speak": babblebot_speak,
        "live": babblebot_live,
        "erase": babblebot_erase,
    },
    "markovify": {"learn": markovify_learn, "speak": markovify_speak},
    "cobe": {"learn": cobe_learn, "speak": cobe_speak, "live": cobe_live},
}

if __name__ == "__main__":
    system, phase, description = sys.argv[1:]
    random.seed(1)
    figures = asyncio.run(JOBS[system][phase](Job(**json.loads(description))))
    figures[f"memory to {phase}"] = figures.pop("memory", peak_megabytes())
    print(json.dumps(figures))
