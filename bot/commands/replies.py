"""Answers to whoever mentions the bot, replies to it or calls it by name."""

import re
from contextlib import suppress

from discord.ext import commands

from bot.client import Babblebot
from bot.framework import errors
from bot.framework.context import Context
from bot.speaking.addressing import is_addressed, prompt_of, replied_to
from bot.speaking.gate import Hushed
from bot.speaking.lookups import with_styles_resolved
from bot.speaking.replies import can_reply, post_reply
from bot.speaking.requests import TypedRequest, mentions_in

_MEMBERS = r"(?:<@!?\d+>(?:[\s,+&]|and\b)*)*"
_OPENING_MEMBERS = re.compile(_MEMBERS, re.IGNORECASE)
_STYLE = re.compile(
    rf"""(?:(?:hey|hi|please|can\s+you|could\s+you),?\s+){{0,3}}
         (?:(?P<order>imitate|mimic|(?:talk|speak|babble)\s+like)|(?:say\s+something\s+)?like|as)\s+
         (?P<members>{_MEMBERS})(?P<rest>.*)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


class Replies(commands.Cog):
    """Answers whoever addresses the bot."""

    @commands.Cog.listener()
    async def on_chat_message(self, ctx: Context) -> None:
        """Answers a message to the bot, or says why it cannot. While hushed it says nothing."""
        if not (can_reply(ctx) and is_addressed(ctx.message)):
            return
        try:
            with suppress(Hushed):
                await self._answer(ctx)
        except Exception as error:
            await errors.report(ctx, error)

    async def _answer(self, ctx: Context) -> None:
        await ctx.bot.gate.require_unhushed(ctx)
        ctx.bot.cooldowns.check(ctx)
        target = replied_to(ctx.message)
        about = target.content if target and target.author != ctx.server.me else ""
        await post_reply(ctx, await _request_in(ctx, prompt_of(ctx.message)), about)


async def _request_in(ctx: Context, prompt: str) -> TypedRequest:
    """A prompt's words, and whose style it opens by asking for. A "like" before no name is only a word."""
    plain, style = TypedRequest(words=prompt.split()), _STYLE.fullmatch(prompt)
    if not style:
        return plain
    members, rest = mentions_in(style["members"]).authors, style["rest"].split()
    if len(rest) > 1 and rest[0].lower() == "me" and not style["order"]:
        return TypedRequest(members, words=rest) if members else plain  # As in "like me some pizza".
    request = await with_styles_resolved(ctx, TypedRequest(words=["like", *rest]))
    if request.authors:
        words = " ".join(request.words)
        more = _OPENING_MEMBERS.match(words)  # As in "like Pirate and @jake".
        assert more
        authors = [*members, *request.authors, *mentions_in(more[0]).authors]
        return TypedRequest(authors, words=words[more.end() :].split())
    if members:
        return TypedRequest(members, words=rest)
    return TypedRequest(names=rest) if style["order"] else plain  # The first is refused as an unknown name.


async def setup(bot: Babblebot) -> None:
    """Adds this module's cog. The client calls it at start."""
    await bot.add_cog(Replies())
