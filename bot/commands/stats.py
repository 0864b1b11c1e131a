"""`stats` and `complete`: figures about what was learned, under the same rules as speech."""

import asyncio
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from io import BytesIO
from itertools import islice

import discord
from discord import app_commands
from discord.ext import commands

from bot.core import plots
from bot.core.channels import ChannelOrThread
from bot.core.context import Context, command
from bot.core.wording import counted, escaped, listed
from bot.speaking import gate
from bot.speaking.gate import fresh_figures, without_unusable_emoji
from bot.speaking.lookups import Lookup, suggest_names
from bot.speaking.sources import Sources, resolve_sources
from bot.speaking.speakers import MOST_RANKED, current_member, name_unless_blocked, nameable_members
from models import EVERYONE, BadInput, FrequencyTrie, Kind, NeverSaid, Scope, Speaker, Stats
from models.parsing.requests import TypedRequest, mentions_in, parse_request
from models.text import join, words_in

MOST_COUNTED = 20_000  # More is exact for larger channels, and takes longer.
SAMPLED = 10_000  # Of a larger one. More rank close counts more surely, and take longer.
TALKERS_LISTED = 5  # More names more people, and each is a request to Discord.
WORDS_LISTED = 8  # More tells more, in a longer post.
MOST_WORD_CHARS = 30  # More cuts fewer words, but lets one fill the post.

_KINDS = {Kind.MEMBER: "", Kind.NAME: ", imported", Kind.VOICE: ", a voice"}  # So none passes for a member.
# Discord's codes for: uploads are limited in this server, too large, no permission, and taken for explicit.
_FILE_REFUSALS = (400001, 40005, 50013, 20009)
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,32}:)\d{1,20}>")

MOST_COMPLETED = 5_000  # Uses of a phrase that are counted. More would be more exact, and slower.
BRANCHES = (6, 2)  # Shown at each depth of a completion.


class Statistics(commands.Cog):
    """The `stats` and `complete` commands."""

    @command(usage="[@member | me | as NAME | #channel | server]")
    @commands.guild_only()
    @app_commands.rename(voice="as")
    @app_commands.autocomplete(voice=suggest_names)
    @app_commands.describe(
        of="A name, me or server. With no option, this channel",
        member="Someone whose words to count",
        voice="A voice or name whose words to count",
        channel="Another channel to count",
    )
    async def stats(
        self,
        ctx: Context,
        *,
        of: str = "",
        member: discord.User | None = None,
        voice: str = "",
        channel: ChannelOrThread | None = None,
    ) -> None:
        """Show the top talkers, emoji and signature words of this channel, a member or a voice"""
        request = parse_request("server" if of.lower() == "all" else of, ctx.author.id)
        request = request.plus(member.id if member else None, channel.id if channel else None, voice)
        await ctx.defer()
        request = await Lookup(ctx).with_names(request)
        if request.words or request.options:
            raise commands.UserInputError
        async with fresh_figures(ctx, lambda: _report(ctx, request)) as (heading, lines, picture):
            try:
                await gate.show(ctx, heading, lines, file=picture)
            except discord.HTTPException as error:
                if picture is None or error.code not in _FILE_REFUSALS:
                    raise
                await gate.show(ctx, heading, lines)

    @command(usage="some words")
    @commands.guild_only()
    @app_commands.describe(phrase="The words to go on from")
    async def complete(self, ctx: Context, *, phrase: str) -> None:
        """Show what people here say after a phrase, and how often"""
        await gate.require_unhushed(ctx)
        await ctx.defer()
        async with fresh_figures(ctx, lambda: _completions(ctx, phrase)) as (heading, lines):
            await gate.require_unhushed(ctx)
            await gate.show(ctx, heading, lines)


async def _report(ctx: Context, request: TypedRequest) -> tuple[str, list[str], discord.File | None]:
    """Returns the heading, the lines and the picture of the answer to `stats`."""
    lookup = Lookup(ctx)
    sources = await resolve_sources(lookup, request)
    if EVERYONE in sources.names:  # A voice's words must not be counted among the server's.
        raise BadInput("I count a voice or a channel, but not both together.")
    scope, is_blocked = sources.scope, await ctx.bot.brain.blocked_text_test(ctx.server.id)
    async with ctx.bot.slow_work.turn(ctx.server.id):
        titles = await _titles(ctx, request, scope)
        talkers = await _top_talkers(ctx, scope, is_blocked)
        stats = await _count(lookup, scope)
        lines = await asyncio.to_thread(_figures, ctx, stats, talkers, is_blocked)
        picture = None
        if ctx.can("attach_files") and plots.can_plot():
            picture = await asyncio.to_thread(_picture, stats, titles, is_blocked)
    return f"Statistics for {_subject(request, sources)}:", lines, picture


def _subject(request: TypedRequest, sources: Sources) -> str:
    if sources.who:
        return sources.who
    if request.whole_server and not request.channels:
        return "the channels that I may use here"
    return " ".join(f"<#{channel}>" for channel in sources.scope.channels or ())


async def _count(lookup: Lookup, scope: Scope) -> Stats:
    """Counts a scope. A channel's signature words are found against the other channels that are audible."""
    brain, beside = lookup.ctx.bot.brain, None
    if not scope.authors:
        rest = [id for id in await lookup.audible() if id not in (scope.channels or ())]
        beside = replace(scope, channels=rest)
    most = MOST_COUNTED if await brain.size(scope) <= MOST_COUNTED else SAMPLED
    return await brain.stats(scope, most=most, beside=beside)


async def _top_talkers(ctx: Context, scope: Scope, is_blocked: Callable[[str], bool]) -> list[str]:
    """Returns the busiest speakers who may be named, ready to post with their numbers of messages."""
    if len(scope.authors) == 1:
        return []
    speakers = await ctx.bot.brain.directory.speakers(scope, most=MOST_RANKED)
    members = await nameable_members(ctx, (speaker.id for speaker in speakers if speaker.id), TALKERS_LISTED)
    talkers = []
    for speaker in islice((one for one in speakers if not one.id or one.id in members), TALKERS_LISTED):
        name = members[speaker.id].display_name if speaker.id else speaker.name
        talkers.append(
            f"{escaped(name_unless_blocked(name, is_blocked))} ({speaker.messages:,}{_KINDS[speaker.kind]})"
        )
    return talkers


async def _titles(ctx: Context, request: TypedRequest, scope: Scope) -> list[str]:
    """Returns titles for the picture, best first. The later ones serve if the font lacks a letter."""
    if scope.authors:
        names = [await _names_of(ctx, author) for author in scope.authors]
        return [*(listed(list(choice)) for choice in zip(*names, strict=True)), "Their words"]
    if request.whole_server and not request.channels:
        return [ctx.server.name, "This server"]
    channels = (ctx.server.get_channel_or_thread(int(id)) for id in scope.channels or ())
    return [listed([f"#{channel.name}" for channel in channels if channel]), "This channel"]


async def _names_of(ctx: Context, author: int | str | Speaker) -> tuple[str, str]:
    """Returns the name that an author goes by, and a plainer one."""
    if isinstance(author, Speaker):
        name = f"{author.name} ({'voice' if author.kind is Kind.VOICE else 'imported'})"
        return name, name
    member = await current_member(ctx, int(author))
    return (member.display_name, member.name) if member else ("someone", "someone")


def _figures(ctx: Context, stats: Stats, talkers: list[str], is_blocked: Callable[[str], bool]) -> list[str]:
    def top(counts: Iterable[tuple[str, int]], shown: Callable[[str], str] = _as_word) -> str:
        allowed = islice(((word, uses) for word, uses in counts if not is_blocked(word)), WORDS_LISTED)
        return ", ".join(f"{shown(word)} ({uses:,})" for word, uses in allowed)

    by = f" by {counted(stats.authors, 'author')}" if stats.authors > 1 else ""
    sample = f" In a sample of {stats.counted:,}:" if stats.counted < stats.messages else ""
    emoji = (each for each in stats.emoji_counts.most_common() if without_unusable_emoji(ctx, each[0]))
    leading = {
        "Top talkers": ", ".join(talkers),
        "Top emoji": top(islice(emoji, WORDS_LISTED * 4), _as_emoji),
        "Signature words": top(_signature_counts(stats)),
    }
    small_print = {
        "Top words": top(stats.word_counts.most_common(WORDS_LISTED * 4)),
        "Top pairs": top(stats.pair_counts.most_common(WORDS_LISTED * 4)),
    }
    return [
        *(f"**{title}:** {items}" for title, items in leading.items() if items),
        f"{counted(stats.messages, 'message')}{by}.{sample} "
        f"{counted(stats.words, 'word')}, {stats.unique_words:,} different.",
        *(f"-# {title}: {items}" for title, items in small_print.items() if items),
    ]


def _as_word(word: str) -> str:
    return escaped(_CUSTOM_EMOJI.sub(r"\1", word), MOST_WORD_CHARS)


def _as_emoji(emoji: str) -> str:
    """Escapes an emoji's only markup, the star of the key *️⃣. `escaped` would break a custom emoji."""
    return emoji.replace("*", r"\*")


def _signature_counts(stats: Stats) -> list[tuple[str, int]]:
    return [(word, stats.word_counts[word]) for word in stats.signature]


def _picture(stats: Stats, titles: list[str], is_blocked: Callable[[str], bool]) -> discord.File | None:
    png = plots.words_png(_signature_counts(stats), titles, is_blocked)
    if png is None:
        return None
    return discord.File(BytesIO(png), "words.png", description="A bar chart of the signature words")


async def _completions(ctx: Context, phrase: str) -> tuple[str, list[str]]:
    """Returns the heading and the lines of the answer to `complete`."""
    # "me" and "server" are likelier to open a phrase than to choose its source, so only mentions do.
    sources = await resolve_sources(Lookup(ctx), mentions_in(phrase))
    words = words_in(phrase)
    try:
        trie = await ctx.bot.slow_work.run(
            ctx.server.id,
            lambda: ctx.bot.brain.complete(
                join(words), sources.scope, depth=len(BRANCHES), most=MOST_COMPLETED
            ),
        )
    except NeverSaid:
        raise NeverSaid("I haven't heard that phrase here.") from None
    source = f" from {sources.who}" if sources.who else ""
    sample = "a sample of " if trie.is_sample else ""
    heading = f"After **{escaped(join(words), 200)}** ({sample}{counted(trie.count, 'time')}{source}):"
    return heading, _branches(trie)


def _branches(trie: FrequencyTrie[str], depth: int = 0) -> list[str]:
    """Formats a trie as a nested list, which wraps on a phone and can lose any line, unlike a code block."""
    ranked = sorted(trie.children.items(), key=lambda branch: -branch[1].count)
    lines = []
    for word, child in ranked[: BRANCHES[depth]]:
        share = child.count / trie.count
        percent = "under 1%" if share < 0.01 else f"{share:.0%}"
        lines.append(f"{'  ' * depth}- {escaped(word, MOST_WORD_CHARS)} ({child.count:,}, {percent})")
        if depth + 1 < len(BRANCHES):
            lines += _branches(child, depth + 1)
    more = len(ranked) - BRANCHES[0]
    if depth == 0 and more > 0:
        lines.append(f"…and {more:,} more.")
    return lines
