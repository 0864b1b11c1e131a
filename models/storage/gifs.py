"""Reading a scope's GIFs. Each is a message with no words, so the chain never sees one."""

from random import Random
from typing import NamedTuple

from models.message import Origin
from models.storage.conditions import Where
from models.storage.database import Reader

MOST_READ = 200  # To choose among. More find a fitting one more often, and take longer.

_GIFS = f"FROM live WHERE origin = '{Origin.GIF}' AND"


class Gif(NamedTuple):
    """A stored GIF: its message's id and key, and its link."""

    id: int
    key: int
    link: str


async def count_gifs(reader: Reader, where: Where) -> int:
    """How many of the messages that meet a condition are GIFs."""
    [(count,)] = await reader.fetch(f"SELECT COUNT(*) {_GIFS} {where.sql}", *where.arguments)
    return int(count)


async def some_gifs(reader: Reader, where: Where, messages: int, rng: Random) -> list[Gif]:
    """Some of the GIFs among so many messages, as often as one of those drawn at random would be a GIF."""
    count = await count_gifs(reader, where)
    if rng.random() * messages >= count:
        return []
    rows = await reader.fetch(
        f"SELECT id, key, original {_GIFS} {where.sql} ORDER BY key LIMIT ? OFFSET ?",
        *(*where.arguments, MOST_READ, rng.randrange(max(count - MOST_READ, 0) + 1)),
    )
    return list(map(Gif._make, rows))
