"""One use of a command, in either form: who asked, where and when, and the way to answer."""

from typing import TYPE_CHECKING, Any

import discord
from discord.ext import commands

from bot.places import GuildPlace, Place, place_of
from bot.settings import ServerSettings
from bot.wording import fit
from models import BabbleError
from models.message import time_of

if TYPE_CHECKING:
    from bot.client import Babblebot  # noqa: F401 (named in the base class below)

SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Context(commands.Context["Babblebot"]):
    @property
    def server(self) -> discord.Guild:
        if self.guild is None:
            raise commands.NoPrivateMessage
        return self.guild

    @property
    def here(self) -> GuildPlace:
        """The server's channel or thread that the command was used in."""
        if self.guild is None:
            raise commands.NoPrivateMessage
        if not isinstance(self.channel, GuildPlace):
            raise BabbleError("I can't see this channel properly yet. Try again in a moment.")
        return self.channel

    @property
    def place(self) -> Place:
        return place_of(self.here)

    @property
    def moment(self) -> int:
        """When the command was given, by Discord's clock."""
        return time_of(self.message.id)

    @property
    def sign(self) -> str:
        """What to write before a command's name in an answer: the prefix, or the slash that was used."""
        return self.prefix or "/"

    async def settings(self) -> ServerSettings:
        return await self.bot.settings.of(self.server.id)

    async def defer(self, *, ephemeral: bool = False) -> None:
        """Buys a slash command time. The first call decides whether its answer is private."""
        if self.interaction and not self.interaction.response.is_done():
            await super().defer(ephemeral=ephemeral)

    async def answer(
        self,
        text: str,
        *,
        private: bool = False,
        view: discord.ui.View | None = None,
        file: discord.File | None = None,
    ) -> discord.Message:
        """Posts the bot's own words. `private` hides them from others, in the slash form only."""
        options: dict[str, Any] = {"view": view, "file": file}
        if not self.interaction and self._can_reply():
            options["reference"] = self.message.to_reference(fail_if_not_exists=False)
        return await self.send(fit(text), ephemeral=private, suppress_embeds=True, **options)

    async def whisper(self, text: str) -> None:
        """Posts what only the caller may see: in place for a slash command, or else by DM."""
        if self.interaction and not self.interaction.is_expired():
            await self.answer(text, private=True)
            return
        try:
            await self.author.send(fit(text), suppress_embeds=True)
        except discord.Forbidden:
            raise BabbleError("I can't DM you. Use the slash command, whose answer only you see.") from None

    def _can_reply(self) -> bool:
        if not isinstance(self.channel, GuildPlace):
            return False
        return permissions_in(self.channel, self.channel.guild.me).read_message_history


def permissions_in(channel: GuildPlace, member: discord.Member) -> discord.Permissions:
    """None at all in a thread whose parent is unknown."""
    if isinstance(channel, discord.Thread) and channel.parent is None:
        return discord.Permissions.none()
    return channel.permissions_for(member)


def is_from_a_person(message: discord.Message) -> bool:
    return message.type in SPOKEN and not (message.author.bot or message.author.system or message.webhook_id)
