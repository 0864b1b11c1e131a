"""Naming the members at the top of a ranking, for `guess scores` and `stats`."""

from collections.abc import Iterable
from itertools import islice

import discord

from bot.framework.context import Context
from bot.speaking.speakers import allows_imitation, current_member

MOST_LOOKED_UP = 30  # Each is a request to Discord. More fills a list where many have left.


async def willing_members(ctx: Context, ids: Iterable[int], most: int) -> dict[int, discord.Member]:
    """The first `most` of these who are still in the server and have left imitations on, by id."""
    settings = await ctx.settings()
    members = {}
    for id in islice((id for id in ids if allows_imitation(settings, id)), MOST_LOOKED_UP):
        if member := await current_member(ctx, id):
            members[id] = member
        if len(members) == most:
            break
    return members
