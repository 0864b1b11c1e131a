"""Live learning. Messages that arrive during one commit share the next, and its wait for the disk."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from models.chain.ngrams import Codes
from models.errors import StorageError
from models.message import Message, Outcome
from models.storage.engine.database import Database
from models.storage.learning import storing
from models.storage.learning.entries import Entry, checked, prepare

GROUP_SIZE = 500  # Messages that share a commit. More is faster in all, and slower for the first.
MAX_WAITING = 20_000  # Past this, messages are refused and left for catch-up, to bound memory.


class Waiting(NamedTuple):
    """A message in the queue."""

    message: Message
    edit_only: bool
    is_correction: bool
    outcome: asyncio.Future[Outcome]


class Writer:
    """The queue of live messages. `on_erasure` is called when a new version has replaced an old one."""

    def __init__(self, database: Database, on_erasure: Callable[[], None]) -> None:
        self._database = database
        self._on_erasure = on_erasure
        self._waiting: list[Waiting] = []
        self._newest: dict[int | None, asyncio.Future[Outcome]] = {}  # By channel, until it is stored.
        self._codes = Codes()  # Of the words in the next commit.
        self._task: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        """How many messages are queued for the next commits."""
        return len(self._waiting)

    async def learn(self, message: Message) -> Outcome:
        """Stores a message, or replaces an older version of it. It is durable on return."""
        return await self._write(checked(message), edit_only=False)

    async def revise(self, message: Message) -> Outcome:
        """Applies an edit if the message was learned, and never learns one that was not."""
        return await self._write(checked(message), edit_only=True)

    async def correct(self, message: Message) -> Outcome:
        """As `revise`, and also replaces a stored message that has not been edited since."""
        return await self._write(checked(message), edit_only=True, is_correction=True)

    async def prepare(self, messages: Sequence[Message]) -> list[Entry]:
        """Makes messages ready for `store`, in a thread. It reads nothing from the database."""
        return await asyncio.to_thread(prepare, list(map(checked, messages)), self._codes)

    async def store(
        self,
        entries: Sequence[Entry],
        asked_at: int | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Counter[Outcome]:
        """Stores prepared messages in one commit, past the queue. The rest is as in `storing.store`."""
        self._codes = Codes()
        if entries and await storing.store(self._database, entries, asked_at, meanwhile):
            self._on_erasure()
        return Counter(entry.outcome for entry in entries)

    async def _write(self, message: Message, *, edit_only: bool, is_correction: bool = False) -> Outcome:
        if len(self._waiting) >= MAX_WAITING:
            raise StorageError("The database cannot keep up: too many messages are waiting to be stored.")
        waiting = Waiting(message, edit_only, is_correction, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        self._newest[message.channel_id] = waiting.outcome
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        try:
            return await waiting.outcome
        finally:
            if self._newest.get(message.channel_id) is waiting.outcome:
                del self._newest[message.channel_id]

    async def flush(self, channel: int, seconds: float = 1) -> None:
        """Waits until the messages that a channel has queued are stored, but no longer than `seconds`."""
        if newest := self._newest.get(channel):
            await asyncio.wait([newest], timeout=seconds)

    async def close(self) -> None:
        """Waits until the queue is empty."""
        if self._task and not self._task.done():
            await self._task

    async def _drain(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting[:GROUP_SIZE], self._waiting[GROUP_SIZE:]
            try:
                outcomes = await self._commit(group)
            except Exception as error:
                for waiting in group:
                    if not waiting.outcome.cancelled():
                        waiting.outcome.set_exception(error)
            else:
                for waiting, outcome in zip(group, outcomes, strict=True):
                    if not waiting.outcome.cancelled():
                        waiting.outcome.set_result(outcome)

    async def _commit(self, group: Sequence[Waiting]) -> list[Outcome]:
        entries = await self.prepare([waiting.message for waiting in group])
        for entry, waiting in zip(entries, group, strict=True):
            entry.edit_only, entry.is_correction = waiting.edit_only, waiting.is_correction
        await self.store(entries)
        return [entry.outcome for entry in entries]
