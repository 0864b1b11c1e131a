"""Replacing a database with a backup, without bringing back what was forgotten since.

The work is done on a copy of the backup, which takes the database's place in one step at the end.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from models.errors import BadInput, StorageError
from models.message import now
from models.storage import carry_over, maintenance, scratch
from models.storage import sqlite_files as files
from models.storage.carry_over import CarryOver, Reset
from models.storage.database import Damaged, Database, InUse, is_postgres
from models.storage.encryption import Key
from models.storage.engines import key_from, open_database
from models.storage.locks import Lock
from models.storage.upgrading import Progress

_EVERYTHING = ("removed servers", "edits", "deletions", "opt-outs", "blocks", "settings", "resets")


@dataclass(slots=True)
class Restore:
    """A restore that is ready. Nothing is replaced until `finish`."""

    _draft: Database
    _current: Database | None  # None if it is missing, or too damaged to open.
    _path: Path | None  # None for PostgreSQL.
    resets: list[Reset] = field(default_factory=list)  # Those made since the backup.
    newer_messages: int = 0  # Learned since the backup, and lost with the database.
    not_carried_over: list[str] = field(default_factory=list)  # Such as "opt-outs".
    is_merged: bool = False  # The database did not grow out of the backup, so the settings of both are kept.
    damaged_file: Path | None = None  # Where `finish` moved a database that could not be read whole.

    async def finish(self, repeated: Sequence[Reset]) -> None:
        """Repeats these resets, undoes the others, and replaces the database."""
        await carry_over.repeat(self._draft, [record for reset in repeated for record in reset.records])
        if self._path is None:
            assert self._current
            await maintenance.copy(self._draft, self._current, replace=True)
            return
        if not await self._draft.flush():
            raise StorageError("Another program is reading the copy of the backup, so nothing was restored.")
        await self._draft.close()
        if self._current:
            await self._current.close()
        await asyncio.to_thread(self._replace_file, self._path)

    def _replace_file(self, path: Path) -> None:
        if self.not_carried_over and _holds_data(path):
            self.damaged_file = Path(f"{path}.damaged-{now() // 1000}")
        for suffix in ("-wal", "-shm", ""):  # An old log beside the new file would corrupt it.
            old = Path(f"{path}{suffix}")
            if self.damaged_file and old.exists():
                old.replace(f"{self.damaged_file}{suffix}")
            elif suffix:
                old.unlink(missing_ok=True)
        maintenance.publish(Path(self._draft.location), path)

    async def _carry_over(self, current: Database) -> None:
        carry = CarryOver(current, self._draft, await carry_over.compare_descent(current, self._draft))
        self.is_merged = not carry.is_descendant

        async def list_resets() -> None:
            self.resets = await carry.resets()
            self.newer_messages = await carry.count_newer_messages()

        steps = (carry.purges, carry.edits, carry.deletions, carry.opt_outs, carry.blocks, carry.settings)
        for what, step in zip(_EVERYTHING, (*steps, list_resets), strict=True):
            try:
                await step()
            except Damaged:
                self.not_carried_over.append(what)


@asynccontextmanager
async def restoring(
    location: str | Path, backup: Path, progress: Progress, *, key: str | None = None
) -> AsyncIterator[Restore]:
    """Prepares a restore, and keeps every other process out until the block ends. Raises BabbleError.

    `key` is that of the backup, and of the database too unless that is PostgreSQL.
    """
    file_key = await key_from(key)
    path = None if is_postgres(location) else await asyncio.to_thread(files.full_path, location)
    backup = await asyncio.to_thread(_checked, backup, path, file_key)
    async with AsyncExitStack() as stack:
        if path:
            lock = Lock(files.restore_lock_of(path))
            await asyncio.to_thread(_take_alone, path, file_key, lock)
            stack.push_async_callback(asyncio.to_thread, lock.remove)
        current = await _open_current(location, path, file_key if path else None, progress)
        if current:
            stack.push_async_callback(current.close)

        beside = path or (current and current.side_files)
        assert beside
        await asyncio.to_thread(scratch.remove_abandoned, beside)
        folder = await stack.enter_async_context(scratch.folder_beside(beside, beside))
        draft = await _open_draft(backup, folder / "backup", file_key, progress)
        stack.push_async_callback(draft.close)

        restore = Restore(draft, current, path)
        try:
            if current:
                await restore._carry_over(current)
        except Damaged:
            current = None
        if current is None:
            await carry_over.compare_descent(None, draft)
            restore.not_carried_over += _EVERYTHING
        yield restore


def _checked(backup: Path, database: Path | None, key: Key | None) -> Path:
    backup = files.full_path(backup)
    if not backup.exists():
        raise BadInput(f"There is no backup at {backup}.")
    if database and database.exists() and backup.samefile(database):
        raise BadInput(f"{backup} is the database itself. Name a backup of it.")
    try:
        files.require_ours(backup, key, allow_empty=False)
    except StorageError as error:
        raise BadInput(f"{backup} is no backup that can be restored. {error}") from None
    return backup


def _holds_data(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _take_alone(path: Path, key: Key | None, lock: Lock) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not lock.try_acquire():
        raise InUse(str(path))
    try:
        if path.is_file():
            with suppress(Damaged):  # A wrong key must not pass for damage, which a restore replaces.
                files.require_ours(path, key, allow_empty=True)
            files.require_unused(path, key)
    except StorageError:
        lock.remove()
        raise


async def _open_current(
    location: str | Path, path: Path | None, key: Key | None, progress: Progress
) -> Database | None:
    if path and not await asyncio.to_thread(_holds_data, path):
        return None
    try:
        return await open_database(location, create=True, key=key, alone=True, progress=progress)
    except Damaged:
        return None


async def _open_draft(backup: Path, path: Path, key: Key | None, progress: Progress) -> Database:
    try:
        await asyncio.to_thread(files.copy_sound, backup, path, key)
    except Damaged:
        raise BadInput(f"{backup} is damaged, so nothing was restored. Try another backup.") from None
    return await open_database(
        path, create=False, key=key, progress=lambda line: progress(line.replace(str(path), "the backup"))
    )
