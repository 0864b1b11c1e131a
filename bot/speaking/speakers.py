"""Whether a speaker may be imitated, and how their name is shown."""

from collections.abc import Callable, Iterable
from itertools import islice

import discord

from bot.core.context import Context
from bot.core.wording import escaped
from bot.settings import NO_IMITATION, ServerSettings
from models import MAX_ID, Kind

_TITLES = {Kind.MEMBER: "", Kind.EVERYONE: "", Kind.VOICE: "the voice ", Kind.NAME: "the imported name "}

MOST_LOOKED_UP = 30  # Each is a request to Discord. More fills a list where many have left.
MOST_RANKED = 1_000  # Of the busiest speakers, among whom such members are sought.


def allows_imitation(settings: ServerSettings, member: int) -> bool:
    """Whether a member has left imitations, games and statistics about them on."""
    return not NO_IMITATION.get(settings, member_id=member)


async def current_member(ctx: Context, id: int) -> discord.Member | None:
    """Returns a member, or None if they left. It asks Discord, as the bot has no members intent."""
    if id == ctx.author.id and isinstance(ctx.author, discord.Member):
        return ctx.author
    try:
        return await ctx.server.fetch_member(id) if 0 < id <= MAX_ID else None
    except discord.NotFound:
        return None


def name_unless_blocked(name: str, is_blocked: Callable[[str], bool]) -> str:
    """Returns a name, or "someone" if it holds a blocked phrase."""
    return "someone" if is_blocked(name) else name


def label_of(kind: Kind, name: str, is_blocked: Callable[[str], bool]) -> str:
    """Returns a speaker's name ready to post, as in "the voice **Jane Austen**"."""
    return f"{_TITLES[kind]}**{escaped(name_unless_blocked(name, is_blocked))}**"


async def nameable_members(ctx: Context, ids: Iterable[int], most: int) -> dict[int, discord.Member]:
    """Returns the first `most` of these who are still in the server and allow imitations, by id."""
    settings = await ctx.settings()
    members = {}
    for id in islice((id for id in ids if allows_imitation(settings, id)), MOST_LOOKED_UP):
        if member := await current_member(ctx, id):
            members[id] = member
        if len(members) == most:
            break
    return members
