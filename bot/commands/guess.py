"""`guess`: a game of telling which of four members is being imitated, and its scoreboard."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Self

import discord
from cachetools import FIFOCache
from discord import app_commands
from discord.ext import commands

from bot.core.client import Client
from bot.core.context import Context, choices, command, context_for_press
from bot.core.members import IGNORED_NOTICE, is_ignored
from bot.core.turns import quick_turns
from bot.core.views import Buttons
from bot.core.wording import counted, escaped, listed
from bot.settings import WILDNESS, ServerSettings
from bot.speaking import gate
from bot.speaking.audience import audible_channels, visible_in
from bot.speaking.gate import fresh_figures, is_still_audible, retry_if_only_emoji
from bot.speaking.speakers import (
    MOST_LOOKED_UP,
    MOST_RANKED,
    allows_imitation,
    label_of,
    name_unless_blocked,
    nameable_members,
)
from models import BabbleError, Brain, Kind, NothingLearned, Scope, Score, Speaker, Vote, time_of
from models.text import fold, printable, words_in

VOTING_SECONDS = 30  # More lets more people vote, and slows the game.
QUIET_SECONDS = 8  # With no vote, which ends a first round. Less cuts off those who are still reading.
CHANNELS_REMEMBERED = 1_000  # With their last round's players. Any other channel has a first round.
NEXT_SECONDS = 600  # How long `Next` stays. A slash command's post can be edited for 15 minutes only.
WINNERS_NAMED = 10  # More credits more people, in a longer post.
ASKS_FOR_SCORES = ("scores", "score", "scoreboard", "leaderboard", "top", "stats")

SUSPECTS = 4  # More makes the game harder, and needs more members with text.
BUSIEST = 12  # Suspects come from among these if they can, as people know how they talk.
# What a suspect must have said. With less a game can start sooner, but it quotes the same few lines.
LEAST_MESSAGES = 10
LEAST_DIFFERENT_WORDS = 25
MOST_READ = 200  # Of a member's messages. Whoever has more is taken to have the words, which saves reading.

PLACES = 10  # More lists more players, and each is a request to Discord.


class Ballot(Buttons):
    """A button for each suspect, and the votes cast with them. `regulars` played the last round."""

    def __init__(self, labels: list[str], answer: int, regulars: set[int]) -> None:
        super().__init__(timeout=VOTING_SECONDS)
        self.votes: list[Vote] = []
        self.voters: dict[int, str] = {}  # Their names, by id.
        self._answer = answer
        self._regulars = regulars
        self._countdown: asyncio.TimerHandle | None = None
        for choice, label in enumerate(labels):
            button: discord.ui.Button[Ballot] = discord.ui.Button(label=label)
            button.callback = partial(self._vote, choice)  # type: ignore[method-assign]
            self.add_item(button)

    async def _vote(self, choice: int, press: discord.Interaction[Client]) -> None:
        self.keep_deadline(press, VOTING_SECONDS)
        if is_ignored(await press.client.settings.of(press.guild_id or 0), press.user):
            answer = IGNORED_NOTICE
        elif press.user.id in self.voters:
            answer = "You have voted already."
        else:
            self.voters[press.user.id] = press.user.display_name
            self.votes.append(Vote(press.user.id, choice == self._answer, time_of(press.id)))
            answer = "Got your vote."
            self._end_early()
        await press.response.send_message(answer, ephemeral=True)

    def _end_early(self) -> None:
        """Ends the vote once the regulars have voted, or in a first round once the votes stop."""
        if not self._regulars:
            if self._countdown:
                self._countdown.cancel()
            self._countdown = asyncio.get_running_loop().call_later(QUIET_SECONDS, self.stop)
        elif self._regulars <= self.voters.keys():
            self.stop()


class AfterGame(Buttons):
    """The buttons under a reveal. Anyone may press them, and each press is checked as a request."""

    def __init__(self, game: "Guess") -> None:
        super().__init__(timeout=NEXT_SECONDS)
        self._game = game

    @discord.ui.button(label="Next", style=discord.ButtonStyle.primary)
    async def next_game(self, press: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        """Takes the buttons away, and starts another game."""
        ctx = await context_for_press(press)
        await self._game.require_can_start(ctx)
        self.stop()
        await press.response.edit_message(view=None)
        await self._game.play(ctx)

    @discord.ui.button(label="Scores")
    async def scores(self, press: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        """Posts the scoreboard."""
        self.keep_deadline(press, NEXT_SECONDS)
        ctx = await context_for_press(press)
        await ctx.defer()
        await show_scores(ctx)


class Guess(commands.Cog):
    """The `guess` game."""

    def __init__(self) -> None:
        self.rng = Random()
        self._playing: set[int] = set()
        self._last_votes: FIFOCache[int, list[Vote]] = FIFOCache(CHANNELS_REMEMBERED)
        self._turns = quick_turns()

    @command(usage="[scores]")
    @commands.guild_only()
    @app_commands.describe(show="scores for the scoreboard. Leave it out to play")
    @app_commands.choices(show=choices(["scores"]))
    async def guess(self, ctx: Context, *, show: str = "") -> None:
        """Play a game: which of four members am I imitating?"""
        if show.lower() in ASKS_FOR_SCORES:
            await ctx.defer()
            await show_scores(ctx)
        else:
            await self.play(ctx)

    async def require_can_start(self, ctx: Context) -> None:
        """Raises BabbleError if the bot is hushed here, or a game is on."""
        await gate.require_unhushed(ctx)
        if ctx.channel.id in self._playing:
            raise BabbleError("A game is on here already. Cast your vote!")

    async def play(self, ctx: Context) -> None:
        """Plays one game to its end, and stores the scores. Raises BabbleError if it cannot start."""
        await self.require_can_start(ctx)
        self._playing.add(ctx.channel.id)
        try:
            await ctx.defer()
            votes = self._last_votes[ctx.channel.id] = await self._round(ctx)
        finally:
            self._playing.discard(ctx.channel.id)
        # Last, so that a busy database holds up neither the reveal nor the next game.
        await ctx.bot.brain.scores.add(ctx.server.id, ctx.location.channel_id, votes)

    async def _round(self, ctx: Context) -> list[Vote]:
        """Posts an imitation, waits for votes and reveals the answer. Returns the votes that count."""
        brain, server = ctx.bot.brain, ctx.server.id
        scope = Scope(server, await audible_channels(brain, ctx.here))
        suspects = await self._turns.run(server, lambda: choose_suspects(ctx, scope, self.rng))
        answer = self.rng.randrange(len(suspects))
        imitated = replace(scope, authors=[suspects[answer].id])
        wildness = await ctx.channel_setting(WILDNESS)
        babble = await retry_if_only_emoji(
            ctx, lambda: self._turns.run(server, lambda: brain.babble(imitated, wildness=wildness))
        )

        last_votes = self._last_votes.get(ctx.channel.id, [])
        regulars = {vote.member for vote in last_votes if ctx.moment - vote.at < NEXT_SECONDS * 1000}
        ballot = Ballot(_labels(suspects, await brain.blocked_text_test(server)), answer, regulars)
        heading = f"Who am I imitating? You have up to {VOTING_SECONDS} seconds."
        # Until the reveal, `why` would give the answer away.
        post = await gate.speak(ctx, [replace(babble, sources=())], scope, heading=heading, view=ballot)
        ballot.message = post
        if not await ballot.wait():  # It ended early, so its buttons are still there.
            await ballot.on_timeout()

        async with ctx.turn():
            is_hidden = not await is_still_audible(ctx, scope)
            settings = await ctx.settings()
            # After a `forgetme` or a reset, the reveal would put a name to words that are erased.
            is_erased = not await brain.pending.all_still_stored(server, babble.message_ids)
            if is_hidden or is_erased or not allows_imitation(settings, suspects[answer].id):
                await ctx.answer("That game is called off.")
                return []
            gate.remember(ctx, post, babble.sources, [suspects[answer].id])
            is_blocked = await brain.blocked_text_test(server)
            heading = f"It was {label_of(Kind.MEMBER, suspects[answer].display_name, is_blocked)}!"
            buttons = AfterGame(self)
            buttons.message = await gate.show(
                ctx, heading, [_result(ballot, settings, is_blocked)], view=buttons
            )
        return ballot.votes


def _labels(suspects: list[discord.Member], is_blocked: Callable[[str], bool]) -> list[str]:
    names = [member.display_name for member in suspects]
    if len(set(names)) < len(names) or any(map(is_blocked, names)):
        names = [member.name for member in suspects]
    return [printable(name_unless_blocked(name, is_blocked)).strip() or "someone" for name in names]


def _result(ballot: Ballot, settings: ServerSettings, is_blocked: Callable[[str], bool]) -> str:
    """Says who guessed right. Those who turned imitations off are counted, and not named."""
    if not ballot.votes:
        return "Nobody voted."
    winners = [vote.member for vote in ballot.votes if vote.is_right]
    if not winners:
        return f"Nobody got it, out of {counted(len(ballot.votes), 'vote')}."
    named = [member for member in winners if allows_imitation(settings, member)][:WINNERS_NAMED]
    names = [escaped(name_unless_blocked(ballot.voters[member], is_blocked)) for member in named]
    if names and len(winners) > len(names):
        names.append(f"{len(winners) - len(names):,} more")
    result = f"{len(winners):,} of {len(ballot.votes):,} got it"
    return f"{result}: {listed(names)}." if names else f"{result}."


async def choose_suspects(ctx: Context, scope: Scope, rng: Random) -> list[discord.Member]:
    """Returns current, willing members with enough text in a scope. Raises NothingLearned if too few."""
    brain, settings = ctx.bot.brain, await ctx.settings()
    speakers = await brain.directory.speakers(scope, most=MOST_RANKED)
    willing = [speaker for speaker in speakers if speaker.id and allows_imitation(settings, speaker.id)]
    ids = [
        speaker.id
        for speaker in willing[:MOST_LOOKED_UP]
        if speaker.id and await _has_enough_text(brain, scope, speaker)
    ]
    if len(ids) >= SUSPECTS:
        busiest = rng.sample(ids[:BUSIEST], len(ids[:BUSIEST]))
        suspects = await nameable_members(ctx, [*busiest, *ids[BUSIEST:]], SUSPECTS)
        if len(suspects) == SUSPECTS:
            return list(suspects.values())
    raise NothingLearned(
        f"The game needs four members whom I can imitate here, each with at least {LEAST_MESSAGES} messages "
        f"and {LEAST_DIFFERENT_WORDS} different words. Keep talking!"
    )


async def _has_enough_text(brain: Brain, scope: Scope, speaker: Speaker) -> bool:
    if not LEAST_MESSAGES <= speaker.messages <= MOST_READ:
        return speaker.messages > MOST_READ
    words: set[str] = set()
    async for message in brain.export(replace(scope, authors=[speaker])):
        if len(words) < LEAST_DIFFERENT_WORDS:
            words.update(map(fold, words_in(message.text)))
    return len(words) >= LEAST_DIFFERENT_WORDS


async def show_scores(ctx: Context) -> None:
    """Posts the server's best players, and the caller's own score if it is not among theirs."""
    async with fresh_figures(ctx, lambda: _scoreboard(ctx)) as lines:
        if lines:
            await gate.show(ctx, "The best guessers:", lines)
        else:
            await ctx.answer(f"There are no scores yet. `{ctx.display_prefix}guess` starts a game.")


async def _scoreboard(ctx: Context) -> list[str]:
    scores, server = ctx.bot.brain.scores, ctx.server.id
    # A game in a hidden channel would tell of text there, and of who can see it.
    channels = await visible_in(ctx.here, await scores.channels(server))
    ranking = {score.member: score for score in await scores.ranking(server, channels)}
    async with ctx.bot.slow_work.turn(server):
        leaders = await nameable_members(ctx, ranking, PLACES)
    if not leaders:
        return []

    is_blocked = await ctx.bot.brain.blocked_text_test(server)
    lines = [
        f"{place}. {label_of(Kind.MEMBER, member.display_name, is_blocked)}: {_tally(ranking[member.id])}"
        for place, member in enumerate(leaders.values(), 1)
    ]
    caller = ctx.author.id
    if caller in ranking and caller not in leaders and allows_imitation(await ctx.settings(), caller):
        lines.append(f"You have {_tally(ranking[caller])}.")
    return lines


def _tally(score: Score) -> str:
    return f"{counted(score.points, 'point')} from {counted(score.votes, 'game')}"
