"""Asking Discord what members are called, since most files give names and no ids."""

from collections.abc import Collection

import aiohttp
import discord

from models import BabbleError

_IDS_PER_REQUEST = 100  # Discord's limit.


async def names_of(guild: discord.Guild, ids: Collection[int]) -> list[str]:
    """The usernames, display names and nicknames of those who are in a server. Raises BabbleError.

    Asking for members by id needs no members intent.
    """
    wanted = sorted(ids)
    members: list[discord.Member] = []
    try:
        for start in range(0, len(wanted), _IDS_PER_REQUEST):
            some = wanted[start : start + _IDS_PER_REQUEST]
            members += await guild.query_members(user_ids=some, limit=_IDS_PER_REQUEST, cache=False)
    except (discord.ConnectionClosed, aiohttp.ClientError, OSError):  # A timeout is an OSError.
        raise BabbleError(
            "Discord didn't tell me who is in this server, so I kept none of that upload. Try again soon."
        ) from None
    return [name for member in members for name in (member.name, member.global_name, member.nick) if name]
