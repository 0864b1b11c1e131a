"""Learns an attachment: within its server's limit, and in short steps that other servers can come between."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractAsyncContextManager, aclosing, closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from models.errors import BabbleError, BadInput
from models.importing.authors import NO_ONE, Selection, Tally, author_of
from models.importing.files import (
    Destination,
    NamesOf,
    Reach,
    placed_messages,
    report_on,
    tallied_messages,
    unwilling_members,
)
from models.importing.readers import Source
from models.importing.readers.limits import ATTACHMENT_LIMITS, MEGABYTE
from models.importing.readers.source import one_line
from models.importing.readers.steps import Steps
from models.importing.readers.streams import TemporaryCopy
from models.importing.reports import Report
from models.message import Message, now
from models.storage.uploads import Upload, size_of

if TYPE_CHECKING:
    from models.brain import Brain

__all__ = ["Allowance", "OverLimit", "Upload", "learn_attachment"]

_IDS_NOTE = "that counts any that were already known or deleted"


class OverLimit(BabbleError):
    """A file passed its server's limit only as it was being stored. The caller must erase the upload."""


@dataclass(frozen=True, slots=True)
class Allowance:
    """What one server's uploads may take."""

    limit_bytes: int  # Of stored text, in all.
    turn: Callable[[], AbstractAsyncContextManager[None]]  # Held for each step of the work.


async def learn_attachment(
    brain: "Brain",
    file: TemporaryCopy,
    name: str,
    destination: Destination,
    allowance: Allowance,
    names_of: NamesOf | None = None,
) -> Report:
    """Checks a file whole, then learns it. A server must have only one under way at a time.

    `names_of` asks Discord for the names of the members who must be kept out of a voice.
    Raises BadInput having written nothing. After any other failure, part of the file may be stored.
    """
    writer = brain.uploads.writer(asked_at=now())
    source = Source(name, file.open, limits=ATTACHMENT_LIMITS)
    async with allowance.turn():
        used = await brain.uploads.used_bytes(destination.server)
    room = max(allowance.limit_bytes - used, 0)
    refusal = one_line(
        f"{name}: is more text than this server has room for. Its uploads take {used / MEGABYTE:,.1f} of "
        f"{allowance.limit_bytes / MEGABYTE:,g} MB. Erasing an upload frees its share"
    )

    known = await _known_bytes(brain, source, destination, allowance) if used else 0
    size, tally = 0, Tally(destination.only)
    async with aclosing(_batches(source, _likely_taken(source, tally), allowance)) as batches:
        async for batch in batches:
            size += _size(batch)
            if size - known > room:
                raise BadInput(refusal)

    # A channel may learn the unwilling, but a report that is posted in Discord gives no figures on them.
    unwilling = await unwilling_members(brain, destination, tally, names_of)
    selection = await asyncio.to_thread(tally.select, name, unwilling)
    taken = Selection(selection.only, unwilling if destination.voice else NO_ONE)
    reach = Reach()
    messages = placed_messages(source, destination, reach, taken)
    async with aclosing(_batches(source, messages, allowance)) as batches:
        async for batch in batches:
            async with allowance.turn():
                await writer.write(batch)
            if writer.stored_bytes > room:  # Stored text can be longer, as it marks the breaks in Chinese.
                raise OverLimit(refusal)

    report = await asyncio.to_thread(report_on, source, writer.outcomes, reach, tally, selection)
    return replace(report, notes=(_IDS_NOTE, *report.notes)) if writer.has_ids else report


def _likely_taken(source: Source, tally: Tally) -> Generator[Message, None, None]:
    """Tallies every message, and yields those that will count against the limit, as far as is known yet."""
    with closing(tallied_messages(source, tally)) as messages:
        for message in messages:
            if not tally.counts or tally.is_wanted(author_of(message)):
                yield message


async def _known_bytes(brain: "Brain", source: Source, destination: Destination, allowance: Allowance) -> int:
    """The size of what the server already has of a file's start, as it does of a log that has grown."""
    size = 0
    messages = placed_messages(source, destination, Reach())
    async with aclosing(_batches(source, messages, allowance)) as batches:
        async for batch in batches:
            known = await brain.uploads.known(destination.server, batch)
            if not known:
                break
            size += _size(known)
    return size


def _size(messages: list[Message]) -> int:
    return sum(size_of(message.text) for message in messages)


async def _batches(
    source: Source, messages: Generator[Message, None, None], allowance: Allowance
) -> AsyncGenerator[list[Message], None]:
    """Reads a source's messages, taking a turn for each step."""
    async with aclosing(Steps(source, messages)) as steps:
        while not steps.finished:
            async with allowance.turn():
                batch = await steps.next()
            if batch:
                yield batch
