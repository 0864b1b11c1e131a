"""Keeping the work on a request in bounds, however long the messages that it comes across."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from models.chain.index import Stored

Result = TypeVar("Result")

# Characters that are worked on in one go on the event loop. More would delay other requests, and fewer
# would send ordinary ones to a thread, which costs more than the work.
LOOP_CHARS = 20_000


def affordable(messages: Sequence[Stored], chars: int) -> list[Stored]:
    """Drops the longest messages until the rest total `chars` at most, but keeps one. Their order stays."""
    if total_chars(messages) <= chars:
        return list(messages)
    kept: set[int] = set()
    for message in sorted(messages, key=lambda message: len(message.text)):
        chars -= len(message.text)
        if kept and chars < 0:
            break
        kept.add(message.id)
    return [message for message in messages if message.id in kept]


async def work_on(messages: Sequence[Stored], job: Callable[[], Result]) -> Result:
    """Runs a job that reads these messages, in a worker thread if they are long."""
    return await work_on_chars(total_chars(messages), job)


async def work_on_chars(chars: int, job: Callable[[], Result]) -> Result:
    """Runs a job that reads this much text, in a worker thread if that is a lot."""
    return job() if chars <= LOOP_CHARS else await asyncio.to_thread(job)


def total_chars(messages: Sequence[Stored]) -> int:
    """Returns the length of all their texts."""
    return sum(len(message.text) for message in messages)
