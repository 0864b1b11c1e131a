"""From a request to the text that may answer it: audible channels, and people who may be imitated."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import discord
from discord import app_commands

from bot.framework.channels import ChannelOrThread, channels_called, location_of
from bot.framework.context import Context
from bot.framework.turns import Turns
from bot.framework.wording import escaped, listed
from bot.settings import NO_IMITATION, ServerSettings
from bot.speaking.audience import audible_channels
from bot.speaking.names import take_all_names, take_names, with_implied_names
from bot.speaking.own_text import how_to_start, own_scope
from bot.speaking.requests import TypedRequest
from models import (
    MAX_AUTHORS,
    MAX_ID,
    BabbleError,
    BadInput,
    Brain,
    Kind,
    Names,
    NothingLearned,
    Scope,
    Speaker,
)
from models.text import fold, printable

MOST_CHANNEL_NAMES = 10  # In one request. Each is compared with every channel's.
MAX_CHOICES = 25  # Discord's limit.
MAX_CHOICE_CHARS = 100  # Discord's limit.

_TITLES = {Kind.MEMBER: "", Kind.VOICE: "the voice ", Kind.NAME: "the imported name "}

# A server looks up one name at a time, so it cannot take all the worker threads or database readers.
# Autocomplete has no cooldown, so its queue is apart and short: a late suggestion is of no use.
_looking_up = Turns(at_once=sys.maxsize, most_waiting=sys.maxsize)
_suggesting = Turns(at_once=sys.maxsize, most_waiting=5)


@dataclass(frozen=True, slots=True)
class Sources:
    """The text that may answer a request, and whom it imitates."""

    scope: Scope
    who: str  # Ready to post, as in "**alice** and the voice **Jane Austen**". Empty for everyone.
    words: str  # What the request held besides.
    names: dict[int | Speaker, str] = field(default_factory=dict)  # Each author's, as in "**alice**".

    @property
    def heading(self) -> str:
        """The line above an imitation, or "" if it is none."""
        return f"Imitating {self.who}:" if self.who else ""


async def resolve_sources(ctx: Context, request: TypedRequest, *, may_borrow: bool = False) -> Sources:
    """Returns the text that may answer a request here. `may_borrow` is as in `own_scope`.

    Raises BadInput for someone who cannot be imitated, and NothingLearned if there is no text.
    Hidden text gets the same refusal as no text.
    """
    brain, server = ctx.bot.brain, ctx.server.id
    if ctx.command or ctx.interaction:  # A reply would only be waiting for its own prompt.
        await brain.writer.flush(ctx.location.channel_id)
    if not (request.is_imitation or request.channels or request.whole_server):
        return Sources(await own_scope(ctx, may_borrow=may_borrow), "", " ".join(request.words))
    audible = await audible_channels(brain, ctx.here)
    named, leftover = await _named(ctx, audible, request.names) if request.names else ([], [])
    authors = list(dict.fromkeys(map(_identity, [*request.authors, *named])))
    if len(authors) > MAX_AUTHORS:
        raise BadInput(f"I can blend up to {MAX_AUTHORS} people at once.")

    asked = list(dict.fromkeys(request.channels))
    if sum(isinstance(channel, str) for channel in asked) > MOST_CHANNEL_NAMES:
        raise BadInput(
            f"I can look up {MOST_CHANNEL_NAMES} channels by name. Pick the others from the # list."
        )
    channels = [_channel_among(audible, ctx.server, channel) for channel in asked] or audible
    if not (channels or authors):
        raise NothingLearned(await how_to_start(ctx, audible))

    is_blocked = await brain.blocker(server)
    labels = []
    names: dict[int | Speaker, str] = {}
    for author in authors:
        kind, name = await _kind_and_name(ctx, author, is_blocked)
        labels.append(label_of(kind, name, is_blocked))
        names[author] = label_of(Kind.MEMBER, name, is_blocked)
        if not await brain.size(Scope(server, channels, [author]), gifs=False):
            raise NothingLearned(f"I have nothing from {labels[-1]} that I may use here.")
    if len(set(names.values())) < len(names):  # Or a voice could pass for the member whose name it has.
        names = dict(zip(names, labels, strict=True))
    words = " ".join([*leftover, *request.words])
    return Sources(Scope(server, channels, authors), listed(labels), words, names)


async def with_names_resolved(
    ctx: Context, request: TypedRequest, *, channels_too: bool = True
) -> TypedRequest:
    """Makes sources of the speakers whom a request's words open with, and then of a channel's name."""
    if not request.words:
        return request
    audible = await audible_channels(ctx.bot.brain, ctx.here)
    async with _looking_up.turn(ctx.server.id):
        named, words = await take_all_names(_names_in(ctx, audible), request.words)
    authors = [*request.authors, *named]
    channels = channels_called(" ".join(words), _channels(ctx.server, audible)) if channels_too else []
    if channels:
        return replace(request, authors=authors, channels=[*request.channels, channels[0].id], words=[])
    return replace(request, authors=authors, words=words)


async def with_styles_resolved(ctx: Context, request: TypedRequest) -> TypedRequest:
    """For a command that takes a topic: makes sources of the words that can only be names."""
    if len(request.words) < 2:
        return request
    audible = await audible_channels(ctx.bot.brain, ctx.here)
    async with _looking_up.turn(ctx.server.id):
        return await with_implied_names(_names_in(ctx, audible), request)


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


def sayable(name: str, is_blocked: Callable[[str], bool]) -> str:
    """Returns a name, or "someone" if it holds a blocked phrase."""
    return "someone" if is_blocked(name) else name


def label_of(kind: Kind, name: str, is_blocked: Callable[[str], bool]) -> str:
    """Returns a speaker's name ready to post, as in "the voice **Jane Austen**"."""
    return f"{_TITLES[kind]}**{escaped(sayable(name, is_blocked))}**"


async def voice_or_name(ctx: Context, words: Sequence[str]) -> Speaker:
    """The voice or imported name that the words spell. Raises BadInput if none may be audible here."""
    names = await _voices_and_names(ctx.bot.brain, ctx.here)
    if speaker := await names.exactly(words):
        return speaker
    raise await _unknown_name(ctx, names, words)


async def suggest_names(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    """Autocomplete for `as`. Discord has a picker of its own for members."""
    channel = interaction.channel
    # Autocomplete skips every check, so it must see for itself that the bot is in the server.
    if not isinstance(channel, ChannelOrThread) or not interaction.client.get_guild(channel.guild.id):
        return []
    brain: Brain = interaction.client.brain  # type: ignore[attr-defined]
    try:
        async with _suggesting.turn(channel.guild.id):
            is_blocked = await brain.blocker(channel.guild.id)
            speakers = await (await _voices_and_names(brain, channel)).all()
            return await asyncio.to_thread(_choices, speakers, typed, is_blocked)
    except BabbleError:  # Discord has nowhere to show it, and the next key press asks again.
        return []


def _choices(
    speakers: Sequence[Speaker], typed: str, is_blocked: Callable[[str], bool]
) -> list[app_commands.Choice[str]]:
    wanted = fold(typed.strip())
    choices: dict[str, app_commands.Choice[str]] = {}
    for speaker in speakers:
        name = printable(speaker.name)
        title = f"{name} ({'voice' if speaker.kind is Kind.VOICE else 'imported name'})"
        if wanted in fold(name) and len(title) <= MAX_CHOICE_CHARS and not is_blocked(name):
            choices.setdefault(fold(name), app_commands.Choice(name=title, value=name))
        if len(choices) == MAX_CHOICES:
            break
    return list(choices.values())


async def _voices_and_names(brain: Brain, channel: ChannelOrThread) -> Names:
    """The speakers who are not members, and who may be audible in a channel."""
    scope = Scope(channel.guild.id, await audible_channels(brain, channel))
    return Names(brain.directory, scope, kinds=(Kind.VOICE, Kind.NAME))


async def _unknown_name(ctx: Context, names: Names, words: Sequence[str]) -> BadInput:
    """The refusal never repeats what was typed, which would let anyone put words in the bot's mouth."""
    hint = f"`{ctx.display_prefix}voices` lists the voices."
    async with _looking_up.turn(ctx.server.id):
        near = await names.nearest(words)
    if near and (
        not near.id
        or (allows_imitation(await ctx.settings(), near.id) and await current_member(ctx, near.id))
    ):
        hint = f"Did you mean {label_of(near.kind, near.name, await ctx.bot.brain.blocker(ctx.server.id))}?"
    return BadInput(f"I don't know that name here. {hint}")


def _names_in(ctx: Context, audible: list[int]) -> Names:
    return Names(ctx.bot.brain.directory, Scope(ctx.server.id, audible), ctx.author.id)


def _channels(guild: discord.Guild, ids: list[int]) -> list[ChannelOrThread]:
    return list(filter(None, map(guild.get_channel_or_thread, ids)))


async def _named(ctx: Context, audible: list[int], words: list[str]) -> tuple[list[Speaker], Sequence[str]]:
    names = _names_in(ctx, audible)
    async with _looking_up.turn(ctx.server.id):
        named, leftover = await take_names(names, words)
    if not named:
        raise await _unknown_name(ctx, names, words)
    return named, leftover


def _identity(author: int | Speaker) -> int | Speaker:
    """A member's id, or a speaker that is equal to itself however it was found."""
    return author if isinstance(author, int) else author.id or Speaker(author.kind, author.name)


async def _kind_and_name(
    ctx: Context, author: int | Speaker, is_blocked: Callable[[str], bool]
) -> tuple[Kind, str]:
    """Raises BadInput for a member who may not be imitated."""
    if isinstance(author, Speaker):
        return author.kind, author.name
    member = await current_member(ctx, author)
    if not member:
        raise BadInput("I only imitate people who are in this server.")
    if member.bot:
        raise BadInput("I never learn from bots, myself included.")
    if not allows_imitation(await ctx.settings(), author):
        label = label_of(Kind.MEMBER, member.display_name, is_blocked)
        raise BadInput(f"{label} has turned imitations and statistics off.")
    return Kind.MEMBER, member.display_name


def _channel_among(audible: list[int], guild: discord.Guild, wanted: int | str) -> int:
    if isinstance(wanted, str):
        channel_ids = [channel.id for channel in channels_called(wanted, _channels(guild, audible))]
    else:
        thread = guild.get_thread(wanted)
        channel_ids = [wanted, *([location_of(thread).channel_id] if thread else [])]
    for channel_id in channel_ids:
        if channel_id in audible:
            return channel_id
    raise NothingLearned("I have nothing from that channel that I may use here.")
