"""The one way out for learned text. Whatever made a post, the same rules are applied to it here."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

import discord

from bot.framework.context import Context
from bot.framework.wording import MAX_POST_CHARS, fit
from bot.settings import GIFS
from bot.speaking import hush
from models import Babble, BabbleError, Brain, NothingLearned, Post, Speaker
from models.text import gif_words, has_link_or_mention, is_gif, presentable

REMEMBERED_SOURCES = 100  # Of one post.
LEAST_ROOM = 20  # A line is left out rather than cut shorter than this.


class Hushed(BabbleError):
    """The refusal to speak where a moderator has used `hush`."""

    def __init__(self, until: int) -> None:
        super().__init__(f"I'm hushed here {hush.for_how_long(until)}.")


class Gate:
    """Posts learned text, after applying hushes, blocks and pending erasures to it."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain

    async def require_unhushed(self, ctx: Context) -> None:
        """Raises Hushed if the bot must keep quiet here. `speak` checks too; calling it first saves work."""
        if until := hush.hushed_until(await ctx.settings(), ctx.here, ctx.moment):
            raise Hushed(until)

    async def speak(
        self,
        ctx: Context,
        babbles: Sequence[Babble],
        *,
        heading: str = "",
        labels: Sequence[str] = (),
        authors: Sequence[int | Speaker] = (),
        view: discord.ui.View | None = None,
    ) -> discord.Message:
        """Posts generated sentences under the bot's own heading, and remembers where they came from.

        `labels` name each babble's speaker in a dialogue. `authors` are who answers a reply to the post.
        """
        is_blocked = await self._brain.blocker(ctx.server.id)
        await self.require_unhushed(ctx)
        allows_gifs = GIFS.get(await ctx.settings())
        lines: list[tuple[str, str]] = []
        sources: dict[int, None] = {}
        for babble, label in zip_longest(babbles, labels):
            # Asked last: a source can be deleted or edited while a babble is being made.
            if await self._brain.pending.spares(ctx.server.id, babble.message_ids):
                lines += [(f"{label}: " if label else "", line) for line in babble.text.splitlines()]
                sources |= dict.fromkeys(babble.sources)
        gif = lines[0][1] if allows_gifs and len(lines) == 1 and is_gif(lines[0][1]) else ""
        if gif and not is_blocked(gif_words(gif)):
            post = await ctx.answer(f"{heading}\n{gif}".strip(), view=view, shows_links=True)
        else:
            post = await ctx.answer(_assemble(heading, lines, _mended, is_blocked), view=view)
        self.remember(ctx, post, list(sources), authors)
        return post

    async def show(
        self,
        ctx: Context,
        heading: str,
        lines: Sequence[str],
        *,
        file: discord.File | None = None,
        view: discord.ui.View | None = None,
    ) -> discord.Message:
        """Posts the bot's own lines that quote learned words or names, which the caller has escaped."""
        is_blocked = await self._brain.blocker(ctx.server.id)
        unlabelled = [("", line) for line in lines]
        return await ctx.answer(_assemble(heading, unlabelled, fit, is_blocked), file=file, view=view)

    def remember(
        self,
        ctx: Context,
        post: discord.Message,
        sources: Sequence[int],
        authors: Sequence[int | Speaker] = (),
    ) -> None:
        """Keeps a post's sources for `why`, and whom it imitated for a reply in character."""
        remembered = Post(post.id, ctx.channel.id, sources[:REMEMBERED_SOURCES], authors)
        self._brain.posts.note(ctx.server.id, remembered)


def _assemble(
    heading: str,
    lines: Iterable[tuple[str, str]],
    shape: Callable[[str, int], str],
    is_blocked: Callable[[str], bool],
) -> str:
    """The heading with as many of the lines as fit, each after its label.

    A blocked phrase can form across two lines, or from a cut.
    """
    post = [heading] if heading else []
    # A label has to stay even when an admin has blocked one of the bot's own words.
    checked_from = 1 if heading and is_blocked(heading) else 0
    for label, line in lines:
        room = MAX_POST_CHARS - len(label) - sum(len(taken) + 1 for taken in post)
        if room < LEAST_ROOM:
            break
        shaped = shape(line, room)
        if shaped and not is_blocked("\n".join([*post[checked_from:], label + shaped])):
            post.append(label + shaped)
    if len(post) == bool(heading):
        raise NothingLearned("I couldn't come up with anything that I may say. Try again.")
    return "\n".join(post)


def _mended(sentence: str, room: int) -> str:
    sentence = presentable(fit(sentence.strip(), room))
    return "" if has_link_or_mention(sentence) else sentence
