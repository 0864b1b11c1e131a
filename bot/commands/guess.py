"""`guess`: which of four members is being imitated?"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

import discord
from discord.ext import commands

from bot.client import Babblebot
from bot.framework import ignoring
from bot.framework.context import Context, command
from bot.framework.turns import quick_turns
from bot.framework.views import Buttons
from bot.framework.wording import counted, escaped, listed
from bot.speaking.audience import audible_channels
from bot.speaking.sources import allows_imitation, current_member, label_of, sayable
from models import BabbleError, Kind, NothingLearned, Scope, time_of
from models.text import printable

SUSPECTS = 4  # More makes the game harder, and needs more members with text.
BUSIEST = 12  # Suspects come from among these if they can, as people know how they talk.
MOST_LOOKED_UP = 30  # Each is a request to Discord. More finds suspects where many have left.
VOTING_SECONDS = 30  # More lets more people vote, and slows the game.
WINNERS_NAMED = 10  # More credits more people, in a longer post.


class Ballot(Buttons):
    """A button for each suspect, and the votes cast with them."""

    def __init__(self, labels: list[str], opened_at: int) -> None:
        super().__init__(timeout=VOTING_SECONDS)
        self.votes: dict[int, tuple[int, str]] = {}  # By voter: their choice and their name.
        self.opened_at = opened_at
        for choice, label in enumerate(labels):
            button: discord.ui.Button[Ballot] = discord.ui.Button(label=label)
            button.callback = partial(self._vote, choice)  # type: ignore[method-assign]
            self.add_item(button)

    async def _vote(self, choice: int, press: discord.Interaction[Babblebot]) -> None:
        # Each press winds a view's timer back, so that a game could be kept open for ever.
        self.timeout = max(VOTING_SECONDS - (time_of(press.id) - self.opened_at) / 1000, 0.1)
        if ignoring.is_ignored(await press.client.settings.of(press.guild_id or 0), press.user):
            answer = ignoring.NOTICE
        elif press.user.id in self.votes:
            answer = "You have voted already."
        else:
            self.votes[press.user.id] = choice, press.user.display_name
            answer = "Got your vote."
        await press.response.send_message(answer, ephemeral=True)


class Guess(commands.Cog):
    """The `guess` game."""

    def __init__(self) -> None:
        self.rng = Random()
        self._playing: set[int] = set()
        self._turns = quick_turns()

    @command()
    @commands.guild_only()
    async def guess(self, ctx: Context) -> None:
        """Play a game: which of four members am I imitating?"""
        await ctx.bot.gate.require_unhushed(ctx)
        if ctx.channel.id in self._playing:
            raise BabbleError("A game is on here already. Cast your vote!")
        self._playing.add(ctx.channel.id)
        try:
            await ctx.defer()
            await self._play(ctx)
        finally:
            self._playing.discard(ctx.channel.id)

    async def _play(self, ctx: Context) -> None:
        brain, gate = ctx.bot.brain, ctx.bot.gate
        scope = Scope(ctx.server.id, await audible_channels(brain, ctx.here))
        suspects = await self._suspects(ctx, scope)
        answer = self.rng.randrange(SUSPECTS)
        imitated = replace(scope, authors=[suspects[answer].id])
        babble = await self._turns.run(ctx.server.id, lambda: brain.babble(imitated))

        ballot = Ballot(_labels(suspects, await brain.blocker(ctx.server.id)), ctx.moment)
        heading = f"Who am I imitating? You have {VOTING_SECONDS} seconds."
        # Until the reveal, `why` would give the answer away.
        post = await gate.speak(ctx, [replace(babble, sources=())], heading=heading, view=ballot)
        ballot.message, ballot.opened_at = post, time_of(post.id)
        await ballot.wait()

        if not allows_imitation(await ctx.settings(), suspects[answer].id):
            await ctx.answer("That game is called off.")
            return
        gate.remember(ctx, post, babble.sources)
        is_blocked = await brain.blocker(ctx.server.id)
        heading = f"It was {label_of(Kind.MEMBER, suspects[answer].display_name, is_blocked)}!"
        await gate.show(ctx, heading, [_score(ballot, answer, is_blocked)])

    async def _suspects(self, ctx: Context, scope: Scope) -> list[discord.Member]:
        settings = await ctx.settings()
        speakers = await ctx.bot.brain.directory.speakers(scope)
        ids = [speaker.id for speaker in speakers if speaker.id and allows_imitation(settings, speaker.id)]
        busiest = self.rng.sample(ids[:BUSIEST], len(ids[:BUSIEST]))
        suspects = []
        for id in [*busiest, *ids[BUSIEST:MOST_LOOKED_UP]] if len(ids) >= SUSPECTS else ():
            if member := await current_member(ctx, id):
                suspects.append(member)
            if len(suspects) == SUSPECTS:
                return suspects
        raise NothingLearned("The game needs four members whom I can imitate here. Keep talking!")


def _labels(suspects: list[discord.Member], is_blocked: Callable[[str], bool]) -> list[str]:
    names = [member.display_name for member in suspects]
    if len(set(names)) < len(names) or any(map(is_blocked, names)):
        names = [member.name for member in suspects]
    return [printable(sayable(name, is_blocked)).strip() or "someone" for name in names]


def _score(ballot: Ballot, answer: int, is_blocked: Callable[[str], bool]) -> str:
    winners = [name for choice, name in ballot.votes.values() if choice == answer]
    if not winners:
        return (
            f"Nobody got it, out of {counted(len(ballot.votes), 'vote')}."
            if ballot.votes
            else "Nobody voted."
        )
    names = [escaped(sayable(name, is_blocked)) for name in winners[:WINNERS_NAMED]]
    if more := len(winners[WINNERS_NAMED:]):
        names.append(f"{more:,} more")
    return f"{len(winners):,} of {len(ballot.votes):,} got it: {listed(names)}."


async def setup(bot: Babblebot) -> None:
    """Adds this module's cog. The client calls it at start."""
    await bot.add_cog(Guess())
