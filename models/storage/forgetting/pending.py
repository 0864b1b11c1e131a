"""Erasures that the database has yet to take, as when it is locked, full or being scrubbed.

An erasure is out of speech from the moment it is added here, because every read leaves out what `withheld`
lists. It is tried until the database takes it, and written to the journal if that takes more than a moment.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from models.errors import StorageError
from models.storage.engine.database import Database, Reader, Row, Transaction
from models.storage.forgetting import erasing, rules
from models.storage.forgetting.journal import Event, Journal, PendingErasure
from models.storage.forgetting.rules import EVERY_SERVER
from models.storage.forgetting.sweeper import Sweeper
from models.storage.schema import keys

MAX_PENDING = 200_000  # About 40 MB. Opt-outs are taken beyond it.
BATCH = 500  # Of one server's, before the next server's turn.
JOURNAL_AFTER_SECONDS = 0.05  # Most are in the database by then, which spares the disk a second write.
FIRST_PAUSE_SECONDS = 0.5  # Before a retry. Less erases sooner, and presses a busy database harder.
LONGEST_PAUSE_SECONDS = 10  # The pause doubles up to this.
POLL_SECONDS = 0.02
CLOSING_SECONDS = 0.5  # Longer leaves less in the journal, and delays a stop.
MOST_READINGS = 3  # So that a stream of deletions cannot keep a long reading from ever ending.

T = TypeVar("T")

log = logging.getLogger(__name__)


async def apply_pending(tx: Transaction, server: int, erasures: Sequence[PendingErasure]) -> int:
    """Carries out a server's pending erasures. It is safe to repeat."""
    erased = 0
    if deleted := _subjects(erasures, Event.DELETION):
        erased += await erasing.delete(tx, server, deleted)
    if edits := _latest_edits(erasures):
        erased += await erasing.erase_old_versions(tx, server, edits)
    for erasure in erasures:
        if erasure.event is Event.OPT_OUT:
            erased += await erasing.opt_out(tx, erasure.subject, erasure.at)
        elif erasure.event is Event.CHANNEL_DELETION:
            erased += await erasing.delete_channel(tx, server, erasure.subject)
    return erased


async def find_pending(
    reader: Reader, server: int, segments: list[int], erasures: Sequence[PendingErasure]
) -> Sequence[Row]:
    """Finds the messages in these segments that `apply_pending` would erase, as (id, segment, speaker)."""
    deleted = _subjects(erasures, Event.DELETION)
    covered = [
        rules.outdated(server, _latest_edits(erasures)),
        rules.owned_by(_subjects(erasures, Event.OPT_OUT)),
    ]
    if channels := _subjects(erasures, Event.CHANNEL_DELETION):
        deleted += await rules.uploads_in(reader, server, channels)
        covered.append(rules.in_deleted_channels(server, channels, segments))
    where = rules.either(rules.deleted(server, deleted), *covered)
    return await reader.fetch(
        f"SELECT id, segment, speaker FROM live m WHERE segment + 0 IN ? AND {where.sql}",
        *(segments, *where.arguments),
    )


class Pending:
    """The erasures that wait for the database. `journal` is None for a database in memory."""

    def __init__(self, database: Database, journal: Journal | None, sweeper: Sweeper) -> None:
        self._database = database
        self._journal = journal
        self._sweeper = sweeper
        self._by_server: dict[int, set[PendingErasure]] = {}
        self._count = 0
        self._ever_added: Counter[int] = Counter()  # By server.
        self._to_add_to_journal: set[PendingErasure] = set()
        self._to_remove_from_journal: set[PendingErasure] = set()
        self._applying = asyncio.Lock()
        self._saving = asyncio.Lock()
        self._applier: asyncio.Task[None] | None = None
        self._saver: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return self._count

    # Adding. Each takes effect in speech before it returns, and is False if too many are waiting.

    def delete(self, server: int, messages: Iterable[int]) -> bool:
        """Erases messages for good, with whatever their attachments taught."""
        return self._add(PendingErasure(Event.DELETION, server, id) for id in messages)

    def edit(self, server: int, message: int, edited_at: int) -> bool:
        """Erases the versions of a message from before an edit."""
        return self._add([PendingErasure(Event.EDIT, server, message, edited_at)])

    def delete_channel(self, server: int, channel: int) -> bool:
        """Erases a thread, or a channel with its threads, for good."""
        return self._add([PendingErasure(Event.CHANNEL_DELETION, server, channel)])

    async def opt_out(self, member: int, at: int, *, wait_seconds: float) -> bool:
        """Erases a member's words everywhere. True once that is done, and False if it is in the journal.

        Raises StorageError if it is in neither, and so holds only until the process stops.
        """
        erasure = PendingErasure(Event.OPT_OUT, EVERY_SERVER, keys.checked_id(member), at)
        self._add([erasure])
        for _ in range(round(wait_seconds / POLL_SECONDS)):
            await asyncio.sleep(POLL_SECONDS)
            if erasure not in self._by_server.get(EVERY_SERVER, ()):
                return True
        await self.save()
        return False

    # Reading

    def has_erasures_for(self, server: int) -> bool:
        """Returns whether any erasure that is waiting can reach a server's messages."""
        return server in self._by_server or EVERY_SERVER in self._by_server

    def ever_added(self, server: int) -> int:
        """Counts the erasures that were ever added here and can reach a server's messages."""
        return self._ever_added[server] + self._ever_added[EVERY_SERVER]

    async def withheld(self, server: int, segments: list[int]) -> Sequence[Row]:
        """Finds the messages in these segments that await erasure. Each is an (id, segment, speaker)."""
        if not self.has_erasures_for(server):
            return []
        erasures = [*self._by_server.get(server, ()), *self._by_server.get(EVERY_SERVER, ())]
        return await find_pending(self._database, server, segments, erasures)

    async def still_stored(self, server: int, ids: Sequence[int]) -> set[int]:
        """Returns those of a server's message ids that are stored, and await no erasure."""
        wanted = set(ids)
        if self.has_erasures_for(server):
            rows = await self._database.fetch(
                "SELECT DISTINCT segment FROM messages WHERE id IN ?", list(ids)
            )
            wanted -= {row[0] for row in await self.withheld(server, [segment for (segment,) in rows])}
        # Asked last, so that an erasure which is committed meanwhile is seen by one query or the other.
        return {id for (id,) in await self._database.fetch("SELECT id FROM live WHERE id IN ?", list(wanted))}

    async def all_still_stored(self, server: int, ids: Sequence[int]) -> bool:
        """Returns whether all these messages are stored, and none awaits erasure."""
        if self.has_erasures_for(server):
            return len(await self.still_stored(server, ids)) == len(set(ids))
        # An imitation can ask about a thousand ids, and one row is far quicker to fetch than as many.
        [(found,)] = await self._database.fetch("SELECT COUNT(*) FROM live WHERE id IN ?", list(ids))
        return bool(found == len(set(ids)))

    async def read_undisturbed(self, server: int, read: Callable[[], Awaitable[T]]) -> T:
        """Runs a long read, and runs it again if an erasure was added meanwhile."""
        for _ in range(MOST_READINGS):
            before = self.ever_added(server)
            result = await read()
            if self.ever_added(server) == before:
                break
        return result

    # The journal and the database

    async def load(self) -> None:
        """Adds the erasures in the journal, which hides their messages. `resume` or `apply` erases them."""
        if self._journal:
            for erasure in await asyncio.to_thread(self._journal.read):
                self._remember(erasure)

    async def reserve_room(self) -> None:
        """Sets disk space aside for the journal, so that it still works once the disk is full."""
        if self._journal:
            await asyncio.to_thread(self._journal.reserve_room)

    def resume(self) -> None:
        """Starts erasing in the background, if anything is waiting."""
        if self._count and (self._applier is None or self._applier.done()):
            self._applier = asyncio.create_task(self._keep_applying())

    async def apply(self) -> None:
        """Erases all that is waiting. Raises StorageError if the database cannot take it."""
        async with self._applying:
            while self._by_server:
                async with self._database.transaction() as tx:
                    # Chosen after the wait, so that what came meanwhile goes ahead of the writes behind us.
                    server = EVERY_SERVER if EVERY_SERVER in self._by_server else next(iter(self._by_server))
                    batch = list(islice(self._by_server[server], BATCH))
                    erased = await apply_pending(tx, server, batch)
                self._remove_done(server, batch)
                if erased:
                    self._sweeper.wake()

    async def save(self) -> None:
        """Brings the journal up to date. Raises StorageError if it cannot be written."""
        async with self._saving:
            added, removed = self._to_add_to_journal, self._to_remove_from_journal
            self._to_add_to_journal, self._to_remove_from_journal = set(), set()
            try:
                if self._journal and (added or removed):
                    await asyncio.to_thread(self._journal.write, added, removed)
            except BaseException:
                self._to_add_to_journal |= added - self._to_remove_from_journal
                self._to_remove_from_journal |= removed - self._to_add_to_journal
                raise

    async def close(self) -> None:
        """Waits a moment for the database to take what is waiting, and writes the rest to the journal."""
        if self._applier and not self._applier.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._applier, CLOSING_SECONDS)
        try:
            await self.save()
        except StorageError as error:
            log.error("%d erasures could not be saved. %s", len(self._to_add_to_journal), error)
        if self._saver:
            self._saver.cancel()

    def _add(self, erasures: Iterable[PendingErasure]) -> bool:
        has_room = True
        for erasure in erasures:
            if self._count >= MAX_PENDING and erasure.event is not Event.OPT_OUT:
                has_room = False
            elif self._remember(erasure):
                self._to_add_to_journal.add(erasure)
        self.resume()
        self._save_soon()
        return has_room

    def _remember(self, erasure: PendingErasure) -> bool:
        """Adds an erasure to those that wait, and returns False if it was among them already."""
        waiting = self._by_server.setdefault(erasure.server, set())
        if erasure in waiting:
            return False
        waiting.add(erasure)
        self._count += 1
        self._ever_added[erasure.server] += 1
        return True

    def _remove_done(self, server: int, done: list[PendingErasure]) -> None:
        waiting = self._by_server.pop(server)
        waiting.difference_update(done)
        if waiting:
            self._by_server[server] = waiting  # Last in the order, so that servers take turns.
        self._count -= len(done)
        self._to_remove_from_journal.update(
            erasure for erasure in done if erasure not in self._to_add_to_journal
        )
        self._to_add_to_journal.difference_update(done)
        self._save_soon()

    def _save_soon(self) -> None:
        if self._saver is None or self._saver.done():
            self._saver = asyncio.create_task(self._keep_saving())

    async def _keep_applying(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while self._count:
            try:
                await self.apply()
            except StorageError as error:
                log.warning("%d erasures are out of speech, but must wait. %s", self._count, error)
                await asyncio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    async def _keep_saving(self) -> None:
        pause = JOURNAL_AFTER_SECONDS
        while self._to_add_to_journal or self._to_remove_from_journal:
            await asyncio.sleep(pause)
            try:
                await self.save()
            except StorageError as error:
                log.error("Pending erasures would not outlive a stop. %s", error)
                pause = LONGEST_PAUSE_SECONDS


def _subjects(erasures: Sequence[PendingErasure], event: Event) -> list[int]:
    return [erasure.subject for erasure in erasures if erasure.event is event]


def _latest_edits(erasures: Sequence[PendingErasure]) -> dict[int, int]:
    return dict(sorted((erasure.subject, erasure.at) for erasure in erasures if erasure.event is Event.EDIT))
