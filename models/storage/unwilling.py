"""Looks up the members whose lines must not go into a voice."""

import json
from collections.abc import Collection

from models.storage.database import Reader

# The stored names of two settings that the bot declares. They bind imports from the terminal and Python too.
_NO_IMITATION = "no_imitation"
_IGNORED = "ignored"  # The times at which ignoring began and ended, so an odd number of them while it lasts.


async def member_ids(reader: Reader, servers: Collection[int] | None) -> set[int]:
    """All who opted out, and those who are ignored or have imitations off in these servers, or in any."""
    select = "SELECT target, name, value FROM settings WHERE name IN (?, ?)"
    if servers is None:
        rows = await reader.fetch(select, _NO_IMITATION, _IGNORED)
    else:
        rows = await reader.fetch(f"{select} AND server IN ?", _NO_IMITATION, _IGNORED, list(servers))
    ids = {owner for (owner,) in await reader.fetch("SELECT owner FROM opt_outs")}
    for member, name, value in rows:
        if len(json.loads(value)) % 2 if name == _IGNORED else json.loads(value):
            ids.add(member)
    return ids
