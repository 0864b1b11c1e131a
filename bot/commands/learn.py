"""`learn`: teaching the bot a line or a file on purpose."""

import re
from collections.abc import Callable
from contextlib import suppress

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Babblebot
from bot.framework.checks import is_admin, require_admin
from bot.framework.context import Context, command
from bot.framework.wording import escaped
from bot.learning import listening
from bot.learning.uploads.uploader import MOST_REPORT_CHARS, Uploader
from bot.settings import LEARN_IS_FOR_ADMINS
from bot.speaking.sources import label_of
from models import MAX_NAME_WORDS, BadInput, Kind, Origin, Outcome, StorageError
from models.importing import Report
from models.text import has_link_or_mention, printable

MAX_VOICE_CHARS = 50  # More allows longer names, but fewer fit in a list.

_AS_NAME = re.compile(r"as(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_OPENS_WITH_A_NAME = re.compile(
    r"""as\s+(?!(?:
        i|you|u|he|she|it|we|they|an?|the|my|your|his|her|its|our|their|this|that|these|those
      | if|though|of|for|per|in|to|usual|always|ever|such|one|(?:some|any|every)\w*
      | (?-i:[a-z]{3,}ed) | \w+\s+as  # as promised, as soon as
    )\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_ANSWERS = {
    Outcome.LEARNED: "Learned it.",
    Outcome.KNOWN: "I have that one already.",
    Outcome.EMPTY: "There were no words for me in that. "
    "I leave out quotes, links, mentions, secrets, code and spoilers.",
    Outcome.COMMAND: "That looks like a bot command, and I don't learn those.",
    Outcome.TOO_LONG: "That is too long for me to learn.",
    Outcome.BLOCKED: "I didn't learn that: it holds a phrase that is blocked here.",
    Outcome.OPTED_OUT: "You asked me not to learn from you, so I didn't. `{prefix}optin` changes that.",
    Outcome.ERASED: "I didn't learn that: it was deleted or reset just now.",
}


class Teaching(commands.Cog):
    """The `learn` command."""

    def __init__(self, bot: Babblebot) -> None:
        self._uploader = Uploader(bot)

    async def cog_load(self) -> None:
        """Erases the uploads that the last run left unfinished."""
        with suppress(StorageError):  # It is tried again once a shard is ready.
            await self._uploader.recovery.undo()

    async def cog_unload(self) -> None:
        """Stops the uploads that are under way."""
        await self._uploader.close()

    @commands.Cog.listener("on_shard_ready")
    @commands.Cog.listener("on_guild_available")
    async def report_unfinished_uploads(self, _shard_or_server: object) -> None:
        """Tells the channels whose uploads were cut short, once they can be reached."""
        await self._uploader.recovery.report()

    @command(usage="some words")
    @commands.guild_only()
    @app_commands.rename(voice="as")
    @app_commands.describe(
        text="A line to learn as yours",
        file="Admins: a book or chat export to learn instead",
        voice="Admins: make the file a voice with this name",
    )
    async def learn(
        self, ctx: Context, *, text: str = "", file: discord.Attachment | None = None, voice: str = ""
    ) -> None:
        """Teach me a line, or a whole file"""
        files = ctx.message.attachments  # Holds `file` too.
        as_name = _AS_NAME.fullmatch(text)
        if files and not voice and as_name:
            voice, text = as_name[1] or " ", ""
        if voice and not files:
            raise BadInput("A voice is made from a file, so attach one.")
        if not files and not text.startswith("As") and _OPENS_WITH_A_NAME.match(text):
            raise BadInput(
                f"A voice is made from a file: an admin attaches one to `{ctx.display_prefix}learn as NAME`. "
                "To teach me that line as your own, open it with a capital `As`."
            )
        if files and (voice or not text or is_admin(ctx.author)):
            require_admin(ctx, "Teaching me a file")
            if text:  # Likely a name with `as` forgotten, which would put a whole book in the channel.
                raise BadInput(
                    f"With a file, use `{ctx.display_prefix}learn` alone, "
                    f"or `{ctx.display_prefix}learn as NAME`."
                )
            await ctx.defer()
            await self._learn_files(ctx, await _voice_name(ctx, voice) if voice else None)
        elif text:
            await _learn_line(ctx, text)
        else:
            raise commands.UserInputError

    async def _learn_files(self, ctx: Context, voice: str | None) -> None:
        results = await self._uploader.learn(ctx, voice)
        is_blocked = await ctx.bot.brain.blocker(ctx.server.id)
        lines = [
            escaped(_without_blocked_name(str(result), is_blocked), MOST_REPORT_CHARS) for result in results
        ]
        if any(isinstance(result, Report) and result.learned for result in results):
            lines.append(await _what_next(ctx, voice))
        await ctx.answer("\n".join(lines), private=not any(isinstance(result, Report) for result in results))


def _without_blocked_name(report: str, is_blocked: Callable[[str], bool]) -> str:
    name, colon, rest = report.partition(": ")
    return f"A file: {rest}" if colon and is_blocked(name) else report


async def _learn_line(ctx: Context, text: str) -> None:
    if LEARN_IS_FOR_ADMINS.get(await ctx.settings()):
        require_admin(ctx, f"In this server `{ctx.display_prefix}learn`")
    await ctx.defer()
    origin = Origin.SLASH if ctx.interaction else Origin.LEARN
    outcome = await ctx.bot.brain.learn(
        listening.as_message(text, ctx.here, ctx.author, ctx.message.id, origin)
    )
    answer = _ANSWERS[outcome].format(prefix=ctx.display_prefix)
    await ctx.answer(
        f"{answer} Only admins can teach me files." if ctx.message.attachments else answer,
        private=outcome is not Outcome.LEARNED,
    )


async def _voice_name(ctx: Context, typed: str) -> str:
    name = " ".join(printable(typed).split()).strip('"“” ')
    if (
        not name
        or len(name) > MAX_VOICE_CHARS
        or len(name.split()) > MAX_NAME_WORDS
        or has_link_or_mention(name)
    ):
        raise BadInput(
            f"A voice needs a name of up to {MAX_VOICE_CHARS} characters, with no mention or link."
        )
    if (await ctx.bot.brain.blocker(ctx.server.id))(name):
        raise BadInput("That name holds a phrase that is blocked here.")
    return name


async def _what_next(ctx: Context, voice: str | None) -> str:
    if not ctx.interaction:
        undo = "Deleting the message with the file unlearns it."
    elif voice:
        undo = f"`{ctx.display_prefix}reset as NAME` removes it."
    else:
        undo = f"`{ctx.display_prefix}reset` erases it, with the rest of this channel."
    if not voice:
        return f"Try `{ctx.display_prefix}babble`. {undo}"
    label = label_of(Kind.VOICE, voice, await ctx.bot.brain.blocker(ctx.server.id))
    return (
        f"Anyone can now hear {label}, in any channel, "
        f"with `{ctx.display_prefix}babble as` and its name. {undo}"
    )


async def setup(bot: Babblebot) -> None:
    """Adds this module's cog. The client calls it at start."""
    await bot.add_cog(Teaching(bot))
