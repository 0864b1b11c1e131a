"""`block` and `unblock`. Only the question before a block shows its words, and as spoilers."""

import asyncio
import heapq
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from io import BytesIO

import discord
from discord import app_commands
from discord.ext import commands

from bot.core.arguments import DAY_MS
from bot.core.checks import moderators_and_admins
from bot.core.context import Context, command
from bot.core.members import Rank, is_admin, require_rank
from bot.core.turns import Turns
from bot.core.views import Confirmation, confirm
from bot.core.wording import MAX_POST_CHARS, counted, escaped, listed
from bot.jobs import JobState
from bot.logs import log_moderation
from bot.speaking.audience import countable_in, readable_by
from models import BadInput, Found, Match
from models.importing import decode
from models.text import MAX_PHRASE_CHARS, normal_pattern, split_list

MODERATORS_MESSAGES = 100  # The most that one moderator's blocks may erase in a day.
MOST_COUNTED = 500  # Matches, for the question. More is exact for commoner phrases, and takes longer.
WORDS_SHOWN = 10  # In the question.
MOST_WORD_CHARS = 40
MAX_LIST_KB = 256  # Room for a thousand phrases of any length.
FILE = "A text file of phrases, one to a line"

# What moderators' blocks erased in a server in the last day, as [member, time, messages].
ERASED_LATELY = JobState[list[list[int]]]("erased_by_blocks")


class Blocks(commands.Cog):
    """The `block` and `unblock` commands."""

    def __init__(self) -> None:
        # One search at a time in a server. A wildcard's can be long, so no reset shares this queue.
        self._searching = Turns(at_once=sys.maxsize, most_waiting=10)
        self._using_allowance = asyncio.Lock()

    @command(usage="[phrase, another, wildcard*]")
    @moderators_and_admins()
    @app_commands.describe(phrase="One or more, parted by commas. Leave it out to list them", file=FILE)
    async def block(self, ctx: Context, *, phrase: str = "", file: discord.Attachment | None = None) -> None:
        """Moderators: never learn or say some phrases, and erase their messages"""
        await ctx.defer(ephemeral=True)
        if not (phrase or ctx.message.attachments):  # They hold `file` too.
            await _list_blocks(ctx)
            return
        typed = await _typed_phrases(ctx, phrase)
        patterns = await asyncio.to_thread(_patterns, typed)
        brain, server = ctx.bot.brain, ctx.server.id
        searched, estimate = None, None
        async with self._searching.turn(server):
            if is_admin(ctx.author):
                searched = await countable_in(brain, ctx.here)
                found = await brain.blocks.find(patterns, searched, enough=MOST_COUNTED)
                estimate = None if found.is_whole else await brain.blocks.estimate(patterns, searched)
            else:
                found = await _find_as_moderator(ctx, patterns)
        # A count that took in hidden channels would let anyone spell out their text, guess by guess.
        countable = await countable_in(brain, ctx.here)
        matches = found.within(countable)
        allowance = None if is_admin(ctx.author) else _allowance(ctx, await _erased_lately(ctx, ctx.moment))
        if found.is_whole:
            cost, lead = _cost(patterns, len(matches), allowance), "It matches"
        else:
            cost = _rough_cost(len(matches), estimate if countable == searched else None)
            lead = f"In the first {len(matches):,}, it matches"
        words = await asyncio.to_thread(_words, matches, await brain.blocked_text_test(server))
        question = _question(typed, patterns, cost) + (f"\n{lead} {words}." if words else "")
        if not (confirmation := await confirm(ctx, question, rank=Rank.MODERATOR, private=True)):
            return

        it, them = ("it", "it") if len(patterns) == 1 else ("one", "them")
        if allowance is None and is_admin(confirmation.press.user):
            await brain.blocks.add(server, patterns, found)
            outcome = f"Every message that surely held {it} is erased, in hidden channels too."
        else:
            await brain.blocks.silence(server, patterns)
            found.matches = matches[:allowance]
            outcome = (
                f"I erased {counted(await self._erase_as_moderator(ctx, confirmation, found), 'message')}. "
                "Any others stay stored and unsaid, until an admin blocks the same."
            )
        log_moderation("block", ctx.author, ctx.here, phrases=len(patterns))
        await confirmation.conclude(f"Blocked. {outcome} I won't learn or say {them} in this server.")

    async def _erase_as_moderator(self, ctx: Context, confirmation: Confirmation, found: Found) -> int:
        """Erases those matches that the caller can still read, as far as their allowance goes."""
        matches = found.within(await readable_by(ctx.bot.brain, confirmation.press.user, ctx.here))
        async with self._using_allowance:
            lately = await _erased_lately(ctx, confirmation.moment)
            matches = matches[: _allowance(ctx, lately)]
            if matches:  # Saved first, so that no crash gives an allowance back.
                lately.append([ctx.author.id, confirmation.moment, len(matches)])
            await ctx.bot.jobs.save(ERASED_LATELY, ctx.server.id, lately or None)
        return await ctx.bot.brain.blocks.erase(matches)

    @command(usage="phrase, another")
    @moderators_and_admins()
    @app_commands.describe(phrase="One or more blocked phrases, in any case or punctuation", file=FILE)
    async def unblock(
        self, ctx: Context, *, phrase: str = "", file: discord.Attachment | None = None
    ) -> None:
        """Moderators: let me learn blocked phrases again"""
        if not (phrase or ctx.message.attachments):
            raise commands.UserInputError
        await ctx.defer(ephemeral=True)
        blocks, server = ctx.bot.brain.blocks, ctx.server.id
        typed = await _typed_phrases(ctx, phrase)
        is_one_phrase = (
            not ctx.message.attachments
            and len(phrase) <= MAX_PHRASE_CHARS
            and normal_pattern(phrase) in await blocks.phrases(server)
        )
        if is_one_phrase:  # Its commas are only punctuation, then.
            typed = [phrase]
        lifted = await blocks.lift(server, typed)
        if not lifted:
            which = "That phrase isn't" if len(typed) == 1 else "None of those is"
            answer = f"{which} blocked. `{ctx.display_prefix}block` lists those that are."
        else:
            log_moderation("unblock", ctx.author, ctx.here, phrases=lifted)
            how_many = f" {lifted:,} of {len(typed):,}" if len(typed) > 1 else ""
            answer = (
                f"Unblocked{how_many}. An admin's `{ctx.display_prefix}backfill` relearns what was erased."
            )
        await ctx.answer(answer, private=True)


async def _typed_phrases(ctx: Context, text: str) -> list[str]:
    """Returns the phrases after the command and in its files. Raises BadInput for none, or too many."""
    texts = [text, *[await _text_of(file) for file in ctx.message.attachments]]
    phrases = await asyncio.to_thread(split_list, "\n".join(texts))
    if not phrases:
        raise BadInput("I found no phrase in that.")
    return phrases


async def _text_of(file: discord.Attachment) -> str:
    try:
        if file.size > MAX_LIST_KB * 1024:
            raise BadInput(f"is larger than {MAX_LIST_KB} KB")
        return await asyncio.to_thread(decode, await file.read())
    except BadInput as error:
        raise BadInput(f"The attached file {error}.") from None


def _patterns(typed: list[str]) -> list[str]:
    """Returns a list's distinct patterns. An error gives a phrase's number, so as not to repeat it."""
    patterns = set()
    for number, phrase in enumerate(typed, start=1):
        try:
            patterns.add(normal_pattern(phrase))
        except BadInput as error:
            if len(typed) == 1:
                raise
            raise BadInput(f"Nothing was blocked, because of phrase {number:,}. {error}") from None
    return sorted(patterns)


async def _find_as_moderator(ctx: Context, patterns: list[str]) -> Found:
    """Searches what the caller can read. Raises CheckFailure if a phrase is common there."""
    blocks, seen = ctx.bot.brain.blocks, await readable_by(ctx.bot.brain, ctx.author, ctx.here)
    found = await blocks.find(patterns, seen, enough=MODERATORS_MESSAGES + 1)
    if len(found.matches) > MODERATORS_MESSAGES:
        require_rank(ctx.author, Rank.ADMIN, f"A block that erases over {MODERATORS_MESSAGES} messages")
    if await blocks.count_in_sample(patterns, seen) > MODERATORS_MESSAGES:
        require_rank(ctx.author, Rank.ADMIN, f"A block that silences over {MODERATORS_MESSAGES} messages")
    return found


async def _erased_lately(ctx: Context, moment: int) -> list[list[int]]:
    saved = await ctx.bot.jobs.get(ERASED_LATELY, ctx.server.id) or []
    return [[member, at, messages] for member, at, messages in saved if at > moment - DAY_MS]


def _allowance(ctx: Context, lately: list[list[int]]) -> int:
    """Returns how many more messages the caller's blocks may erase today."""
    spent = sum(messages for member, _, messages in lately if member == ctx.author.id)
    return max(MODERATORS_MESSAGES - spent, 0)


def _words(matches: Sequence[Match], is_blocked: Callable[[str], bool]) -> str:
    """Lists the commonest matching words, with the number of messages that hold each."""
    counts = Counter(word for match in matches for word in match.words)
    commonest = heapq.nsmallest(WORDS_SHOWN, counts, key=lambda word: (-counts[word], word))
    shown = [
        f"||{escaped(word, MOST_WORD_CHARS)}|| ({counts[word]:,})"
        for word in commonest
        if not is_blocked(word)
    ]
    more = [f"{len(counts) - len(shown):,} more"] if len(counts) > len(shown) else []
    return listed(shown + more) if shown else ""


def _question(typed: list[str], patterns: list[str], cost: str) -> str:
    which = "that phrase" if len(patterns) == 1 else f"those {len(patterns):,} phrases"
    if "".join(set(typed)).count("*") > "".join(patterns).count("*"):
        cost += " A `*` is a wildcard only at the edge of a word of three letters or more."
    return f"Block {which}? {cost}"


def _cost(patterns: list[str], amount: int, allowance: int | None) -> str:
    """Says what a block erases. `allowance` is how many a moderator may erase, or None."""
    if allowance is None and amount:
        return f"This erases {counted(amount, 'message')}, plus any that are hidden here."
    if allowance is None:
        it = "it" if len(patterns) == 1 else "one"
        return f"This erases any message that holds {it}. I count none, but I never count hidden ones."
    if amount > allowance:
        return (
            f"This erases {allowance:,} of {counted(amount, 'message')}, since a moderator's blocks erase "
            f"up to {MODERATORS_MESSAGES} a day. The rest stay stored and unsaid."
        )
    return f"This erases {counted(amount, 'message')}. Any that are hidden here stay stored and unsaid."


def _rough_cost(least: int, estimate: int | None) -> str:
    """Says what an admin's block erases, when the search stopped at `least` matches."""
    rounded = round(estimate, 2 - len(str(estimate))) if estimate else 0
    amount = f"about {rounded:,}" if rounded > least else f"at least {least:,}"
    return f"This erases {amount} messages, plus any that are hidden here."


async def _list_blocks(ctx: Context) -> None:
    phrases = await ctx.bot.brain.blocked(ctx.server.id)
    if not phrases:
        await ctx.answer(
            f"Nothing is blocked. `{ctx.display_prefix}block some phrase` blocks one.", private=True
        )
        return
    heading = f"Blocked in **{escaped(ctx.server.name)}**:"
    text = "\n".join([heading, *(f"- {escaped(phrase, MAX_PHRASE_CHARS)}" for phrase in phrases)])
    if len(text) <= MAX_POST_CHARS:
        await ctx.whisper(text)
    else:
        await ctx.whisper(heading, discord.File(BytesIO("\n".join(phrases).encode()), "blocked.txt"))
