"""Deletions and edits, which wait here for as long as the database cannot take them."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import discord

from bot import hearing
from bot.client import Babblebot
from bot.history.retries import persist, together
from bot.history.versions import current_version, is_ordinary
from bot.places import GuildPlace
from models import Erasure

MAX_DELETIONS = 200_000
MAX_EDITS = 5_000
BATCH = 500
LONGEST_PAUSE_SECONDS = 10
CLOSING_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Deletion:
    server: int
    id: int
    is_channel: bool = False


class Corrections:
    """What does not fit, or is still here when the bot stops, is left for catch-up to find."""

    def __init__(self, bot: Babblebot) -> None:
        self._bot = bot
        self._deletions: list[Deletion] = []
        self._edits: list[discord.Message] = []
        self._task: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._deletions) + len(self._edits)

    def delete(self, deletion: Deletion) -> None:
        if len(self._deletions) < MAX_DELETIONS:
            self._deletions.append(deletion)
            self._wake()
        else:
            self._bot.dispatch("missed_events", deletion.server, "Too many deletions are waiting.")

    def edit(self, server: int, message: discord.Message) -> None:
        if len(self._edits) < MAX_EDITS:
            self._edits.append(message)
            self._wake()
        else:
            self._bot.dispatch("missed_events", server, "Too many edits are waiting.")

    async def close(self) -> None:
        if self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._task, CLOSING_SECONDS)
        if self:
            log.warning("%d edits and deletions are left for catch-up at the next start.", len(self))

    def _wake(self) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self:
            deletions, edits = self._deletions[:BATCH], self._edits[:BATCH]
            try:
                await persist(
                    "Applying edits and deletions",
                    partial(self._apply, deletions, edits),
                    longest_pause_seconds=LONGEST_PAUSE_SECONDS,
                )
            except Exception:  # A bug must not hold up those behind it.
                log.exception("Applying edits and deletions failed with a bug.")
            del self._deletions[: len(deletions)], self._edits[: len(edits)]

    async def _apply(self, deletions: list[Deletion], edits: list[discord.Message]) -> None:
        """Safe to repeat."""
        messages = defaultdict(list)
        for deletion in deletions:
            if deletion.is_channel:
                await self._bot.brain.forget(Erasure(deletion.server, deletion.id), for_good=True)
            else:
                messages[deletion.server].append(deletion.id)
        for server, ids in messages.items():
            await self._bot.brain.delete(server, ids)
        await together(map(self._apply_edit, edits))

    async def _apply_edit(self, message: discord.Message) -> None:
        if not (version := await current_version(self._bot, message)):
            return
        settings, channel = await self._bot.settings.of(version.server), message.channel
        is_heard = isinstance(channel, GuildPlace) and hearing.was_listening(settings, channel, message.id)
        # An edit can arrive before its message does, so where the bot listens it stands in for it.
        await (self._bot.brain.learn if is_heard and is_ordinary(version) else self._bot.brain.revise)(
            version
        )
