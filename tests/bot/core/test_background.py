"""Reading ahead loses nothing, and leaves nothing running."""

import asyncio
from contextlib import aclosing
from itertools import count

import pytest

from bot.core.background import read_ahead


async def test_what_was_read_before_a_failure_comes_before_it():
    async def source():
        for number in range(5):
            yield number
        raise ConnectionError

    lists = []
    with pytest.raises(ConnectionError):
        async for items in read_ahead(source(), is_full=lambda items: len(items) == 2):
            lists.append(items)
    assert lists == [[0, 1], [2, 3], [4]]


async def test_the_source_is_closed_even_if_the_closing_is_cancelled():
    is_closed = asyncio.Event()

    async def endless():
        try:
            for number in count():
                yield number
        finally:
            is_closed.set()

    async def take_one(source):
        async with aclosing(read_ahead(source, is_full=bool)) as lists:
            await anext(lists)
            asyncio.current_task().cancel()

    source = endless()  # Held here, or the garbage collector would close it.
    await asyncio.wait([asyncio.create_task(take_one(source))])
    assert is_closed.is_set()
