"""Helpers for background work: retrying through an outage, cancelling, waiting and reading ahead."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, TypeVar

from bot.core.errors import TEMPORARY_FAILURES
from bot.logs import describe

FIRST_PAUSE_SECONDS = 1  # Less recovers sooner from a blip, and presses harder on what is failing.

T = TypeVar("T")

log = logging.getLogger(__name__)


async def retry_until_done(
    doing: str, attempt: Callable[[], Awaitable[T]], *, longest_pause_seconds: int
) -> T:
    """Calls `attempt` until it succeeds, and returns its result. Only TEMPORARY_FAILURES are retried."""
    pause = FIRST_PAUSE_SECONDS
    while True:
        try:
            return await attempt()
        except TEMPORARY_FAILURES as error:
            log.warning("%s failed: %s. Trying again in %d s.", doing, describe(error), pause)
        await asyncio.sleep(pause)
        pause = min(pause * 2, longest_pause_seconds)


async def cancel(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancels tasks, and returns once they have all ended."""
    if running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running)


async def wait_for_all(writes: Iterable[Awaitable[object]]) -> None:
    """Runs writes at once, so that they share a commit. Raises a failure only when all have ended."""
    for outcome in await asyncio.gather(*writes, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def read_ahead(source: AsyncIterator[T], is_full: Callable[[list[T]], bool]) -> AsyncGenerator[list[T]]:
    """Reads `source` in a task of its own, and yields in one list all that has come since the last list.

    Reading pauses while what waits `is_full`. If it fails, that is raised after the items before the
    failure. Use it with `aclosing`, which ends the task.
    """
    waiting: list[T] = []
    has_news, has_room = asyncio.Event(), asyncio.Event()

    async def read() -> None:
        async for item in source:
            waiting.append(item)
            has_news.set()
            if is_full(waiting):
                has_room.clear()
                await has_room.wait()

    reader = asyncio.create_task(read())
    reader.add_done_callback(lambda _: has_news.set())
    try:
        while waiting or not reader.done():
            await has_news.wait()
            has_news.clear()
            if items := waiting.copy():
                waiting.clear()
                has_room.set()
                yield items
        reader.result()
    finally:
        reader.cancel()
        await asyncio.gather(reader, return_exceptions=True)
