"""Helpers for background work: retrying through an outage, cancelling, waiting and reading ahead."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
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


async def read_ahead(
    source: AsyncGenerator[T], is_full: Callable[[list[T]], bool], linger_seconds: float | None = None
) -> AsyncGenerator[list[T]]:
    """Reads `source` in a task of its own, and yields its items in lists.

    A list is yielded once it `is_full`, or after `linger_seconds`. Reading pauses while a full one waits.
    If reading fails, that is raised after the items before the failure. Use it with `aclosing`.
    """
    waiting: list[T] = []
    has_some, is_complete, has_room = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def read() -> None:
        try:
            async with aclosing(source):
                async for item in source:
                    waiting.append(item)
                    has_some.set()
                    if is_full(waiting):
                        is_complete.set()
                        has_room.clear()
                        await has_room.wait()
        finally:
            has_some.set()
            is_complete.set()

    reader = asyncio.create_task(read())
    try:
        while waiting or not reader.done():
            await has_some.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(linger_seconds):
                    await is_complete.wait()
            items, waiting = waiting, []
            has_some.clear()
            is_complete.clear()
            has_room.set()
            if items:
                yield items
        reader.result()
    finally:
        reader.cancel()
        await asyncio.gather(reader, return_exceptions=True)
