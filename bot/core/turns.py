"""Sharing slow work fairly between servers."""

import asyncio
import time
import types
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar, cast

from cachetools import FIFOCache

from models import BabbleError

Result = TypeVar("Result")

# How many times as long as its last step a busy server's job rests. Longer rests leave other servers more
# of the process, and get through the busy server's queue and uploads more slowly.
REST = 2
SHORTEST_REST_SECONDS = 0.001  # Timers are no finer.
LONGEST_REST_SECONDS = 0.25  # More makes up for longer steps, but also for waits that cost nobody anything.
# How long a server counts as active after a request. More covers slower conversations, and slows
# a busy server for longer.
ACTIVE_SECONDS = 5
STEP_SECONDS = 0.0015  # About the longest step of a babble. More covers slower ones, and slows a backfill.
LONGEST_WAY_SECONDS = 0.03  # That background work gives way for at a time, so that a flood cannot halt it.


class Demand:
    """Tells background work which servers have asked for something lately."""

    def __init__(self) -> None:
        # Of any two servers one is not the given one, so the last two to ask are enough.
        self._asked_at: FIFOCache[int, float] = FIFOCache(2)
        self.worked_at = 0.0  # When any request last came, or took a step.

    def note(self, server: int) -> None:
        """Records a request from a server."""
        self._asked_at[server] = self.worked_at = time.perf_counter()

    def from_others(self, server: int) -> bool:
        """Returns whether another server has asked within ACTIVE_SECONDS."""
        since = time.perf_counter() - ACTIVE_SECONDS
        return any(other != server and asked_at > since for other, asked_at in self._asked_at.items())

    async def give_way(self) -> None:
        """Rests while any server's request is being worked on, to leave the process to it."""
        latest = time.perf_counter() + LONGEST_WAY_SECONDS
        while True:
            rest = min(self.worked_at + REST * STEP_SECONDS, latest) - time.perf_counter()
            if rest <= 0:
                return
            await asyncio.sleep(rest)


demand = Demand()  # One for the process, as that is what servers share.


class TooBusy(BabbleError):
    """The refusal of work when too much of a server's is waiting already."""

    def __init__(self) -> None:
        super().__init__("I have too much on in this server right now. Try again in a minute.")


class Turns:
    """Runs up to `at_once` jobs, each from a different server, and lets servers take turns.

    A server's jobs wait in a queue of their own, so however many it asks for, another server waits for one
    of them at most. `most_waiting` bounds each server's queue.
    """

    def __init__(self, *, at_once: int, most_waiting: int) -> None:
        self._running = asyncio.Semaphore(at_once)
        self._most_waiting = most_waiting
        self._queues: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._jobs: Counter[int] = Counter()

    @asynccontextmanager
    async def turn(self, server: int) -> AsyncIterator[None]:
        """Waits for the server's turn. Raises TooBusy if its queue is full."""
        if self._jobs[server] > self._most_waiting:
            raise TooBusy
        self._jobs[server] += 1
        try:
            async with self._queues[server], self._running:
                yield
        finally:
            self._jobs[server] -= 1
            if not self._jobs[server]:
                del self._jobs[server], self._queues[server]

    def is_alone(self, server: int) -> bool:
        """Whether the job that has a server's turn is the only one, and no other server is active."""
        return self._jobs.total() == 1 and not demand.from_others(server)

    @asynccontextmanager
    async def step(self, server: int) -> AsyncIterator[None]:
        """Takes a turn for one step of long work, and rests after it while other servers are active.

        The rest is outside the turn, which another server can then have. Raises TooBusy as `turn` does.
        """
        async with self.turn(server):
            started = time.perf_counter()
            yield
            rest = REST * (time.perf_counter() - started)
        if rest >= SHORTEST_REST_SECONDS and demand.from_others(server):
            await asyncio.sleep(min(rest, LONGEST_REST_SECONDS))

    async def run(self, server: int, job: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Runs a job in the server's turn, at a slower pace while the server has others waiting.

        Another server's request needs the event loop dozens of times, and would wait for a step of a busy
        job at each. Raises TooBusy if the server's queue is full.
        """
        async with self.turn(server):
            return await _paced(job(), partial(self._rest_for, server))

    def _rest_for(self, server: int, on_loop: float, awaited: float) -> float:
        """Returns the seconds of rest for a step that held the event loop, and then awaited something."""
        if self._jobs[server] <= 1:
            return 0.0
        # What a job awaits is mostly a thread, which competes with other servers for the interpreter.
        return REST * (on_loop + awaited if demand.from_others(server) else on_loop)


@types.coroutine
def _paced(
    job: Coroutine[Any, Any, Result], rest_for: Callable[[float, float], float]
) -> Generator[Any, None, Result]:
    """Awaits a job as `await` does, one step at a time, and rests between steps as `rest_for` says."""
    interruption: BaseException | None = None
    owed = 0.0
    while True:
        started = time.perf_counter()
        try:
            awaited = job.send(None) if interruption is None else job.throw(interruption)
        except StopIteration as end:
            return cast(Result, end.value)
        paused = time.perf_counter()
        demand.worked_at = paused
        try:
            yield awaited
            owed += rest_for(paused - started, time.perf_counter() - paused)
            if owed >= SHORTEST_REST_SECONDS:
                yield from asyncio.sleep(min(owed, LONGEST_REST_SECONDS)).__await__()
                owed = 0.0
            interruption = None
        except BaseException as error:  # Such as a cancellation, which is the job's to handle.
            interruption = error


def quick_turns() -> Turns:
    """Returns Turns for jobs of a few milliseconds, so that one server's flood cannot fill the event loop.

    Servers seldom wait for each other, and the queue is longer than the cooldowns let one channel fill.
    """
    return Turns(at_once=32, most_waiting=50)
