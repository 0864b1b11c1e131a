"""Imports one file: checks all of it, stores its messages, and reports what became of them."""

import asyncio
import sys
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Generator, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from models.brain import Brain
from models.errors import BabbleError, BadInput
from models.importing.authors import NO_MEMBERS, AuthorCounts, NoSuchAuthor, Selection, Unwilling, plain_name
from models.importing.destination import Destination, PlacementTotals, placed_messages
from models.importing.files.options import ATTACHMENT_LIMITS, MEGABYTE, Hints
from models.importing.files.source import Source, one_line
from models.importing.files.streams import TemporaryCopy
from models.importing.reading import SteppedReader, Stopped, read_messages
from models.importing.reports import MOST_AUTHORS, Report
from models.message import LOCAL, Message, Outcome, now
from models.storage.learning.files import size_of

Progress = Callable[[int, int], None]  # Messages done, and messages in all.
Messages = Generator[Message, None, None]

# A file whose messages take up to this much memory is read only once. An upload is always read twice.
KEPT_BYTES = 16 * MEGABYTE
_MESSAGE_BYTES = 400  # Besides its text.

_NO_HINTS = Hints()


class OverLimit(BabbleError):
    """A file passed its server's limit only as it was being stored. The caller must erase the upload."""


@dataclass(frozen=True, slots=True)
class UploadRules:
    """The limit and the pace of a file that is uploaded in Discord. A server may upload one at a time."""

    limit_bytes: int  # Of the text that all of the server's uploads have stored.
    turn: Callable[[], AbstractAsyncContextManager[None]]  # Held for each step, so that servers take turns.
    # Asks Discord what the members with these ids are called now, to keep their lines out of a voice.
    names_of: Callable[[Collection[int]], Awaitable[Iterable[str]]] | None = None


async def learn_file(
    brain: Brain,
    path: Path | TemporaryCopy,
    destination: Destination,
    *,
    name: str | None = None,
    hints: Hints = _NO_HINTS,
    progress: Progress | None = None,
    rules: UploadRules | None = None,
) -> Report:
    """Learns a file, or raises BadInput having written nothing. `name` is what its owner calls it.

    The BadInput is NotSpeech for a picture or the like, and NoSuchAuthor if `destination.only` is not found.
    After any other failure, part of the file may be stored.
    """
    file = FileImport(path, destination, name=name, hints=hints, rules=rules)
    if rules:
        await file.measure_room(brain, rules.limit_bytes)
    await file.check()
    return await file.store(brain, progress)


class FileImport:
    """The stages of `learn_file`, for a caller that opens its database only after `check` has passed."""

    def __init__(
        self,
        file: Path | TemporaryCopy,
        destination: Destination,
        *,
        name: str | None = None,
        hints: Hints = _NO_HINTS,
        rules: UploadRules | None = None,
    ) -> None:
        self.size = 0  # Once checked, the number of messages to learn, with any by unwilling members.
        self._source = (
            Source.at(file, name) if isinstance(file, Path) else Source(name or "the file", file.open)
        )
        self._source.hints = hints
        if destination.upload_id:
            self._source.limits = ATTACHMENT_LIMITS
        self._destination = destination
        self._rules = rules
        self._turn = rules.turn if rules else nullcontext
        self._asked_at = now()
        self._authors = AuthorCounts(destination.only)
        self._kept: list[Message] | None = None  # All that `check` read, if that was little.
        self._notes: list[str] = []
        self._room_bytes = self._known_bytes = 0
        self._too_large = ""  # What to say if the file does not fit.

    async def measure_room(self, brain: Brain, limit_bytes: int) -> None:
        """Finds how much text an upload may add, and how much of the file its server already has."""
        server = self._destination.server
        async with self._turn():
            used = await brain.uploads.used_bytes(server)
        self._room_bytes = max(limit_bytes - used, 0)
        self._too_large = one_line(
            f"{self._source.name}: is more text than this server has room for. Its uploads take "
            f"{used / MEGABYTE:,.1f} of {limit_bytes / MEGABYTE:,g} MB. Erasing an upload frees its share"
        )
        if not used:
            return
        # Only the start is looked up, which is what is known of a log that has grown.
        messages = placed_messages(read_messages(self._source), self._destination, PlacementTotals())
        async with aclosing(self._batches(messages)) as batches:
            async for batch in batches:
                if not (known := await brain.uploads.known(server, batch)):
                    break
                self._known_bytes += _stored_size(known)

    async def check(self) -> None:
        """Reads the file to its end and counts its authors. Raises BadInput if it cannot be learned."""
        source, new_bytes = self._source, -self._known_bytes
        try:
            async with aclosing(self._batches(self._wanted_messages())) as batches:
                async for batch in batches:
                    self.size += len(batch)
                    new_bytes += _stored_size(batch) if self._rules else 0
                    if new_bytes > self._room_bytes:
                        raise BadInput(self._too_large)
        except UnicodeError as error:  # UTF-16 and UTF-32 reject a file with no byte order mark outright.
            raise BadInput(one_line(f"{source.name}: is not in {source.encoding} ({error})")) from None
        # An upload's author is looked for in `store`, where the refusal can leave out unwilling members.
        if self._destination.only is not None and not self._rules:
            await self._find_wanted_author()

    async def store(self, brain: Brain, progress: Progress | None = None) -> Report:
        """Stores the messages of a file that has passed `check`."""
        source, destination, totals = self._source, await self._destination.resolved(brain), PlacementTotals()
        # A channel may learn the unwilling, but a report that is posted in Discord gives no figures on them.
        unwilling = await self._unwilling_members(brain) if destination.voice or self._rules else NO_MEMBERS
        reported = await asyncio.to_thread(self._authors.select, source.name, unwilling)
        taken = reported if destination.voice else Selection(reported.only)
        messages = placed_messages(self._read_again(), destination, totals, taken)
        if self._rules:
            outcomes = await self._store_in_turns(brain, messages)
        else:
            outcomes = await self._store_at_full_speed(brain, messages, progress)

        authors = tuple((await asyncio.to_thread(self._authors.busiest, reported))[:MOST_AUTHORS])
        return Report(
            source.name,
            outcomes,
            left_out=source.skipped + totals.skipped_authors,
            servers=frozenset(totals.servers - {destination.server}),
            notes=(*self._notes, *sorted(source.notes)),
            unheard=totals.unheard,
            format=source.format,
            authors=authors,
            only=None if reported.only is None else " and ".join(name for name, _ in authors),
            voice=None if self._rules else destination.voice,  # The bot announces a voice in its own words.
        )

    def _wanted_messages(self) -> Messages:
        """Counts every message by its author, and yields those that will be taken, as far as is known yet."""
        kept, room = [], 0 if self._destination.upload_id else KEPT_BYTES
        with closing(read_messages(self._source)) as messages:
            for message in messages:
                if room > 0:
                    kept.append(message)
                    room -= _MESSAGE_BYTES + sys.getsizeof(message.text)
                if self._authors.add(message):
                    yield message
        self._kept = kept if room > 0 else None

    def _read_again(self) -> Messages:
        kept, self._kept = self._kept, None  # Placing a message changes it.
        yield from read_messages(self._source) if kept is None else kept

    async def _find_wanted_author(self) -> None:
        """Finds `destination.only` among the authors, and makes a voice of them if no channel is given."""
        source, destination = self._source, self._destination
        if self._authors.counts:
            taken = self._authors.busiest(await asyncio.to_thread(self._authors.select, source.name))
            self.size = sum(amount for _, amount in taken)
            if not (destination.channel or destination.voice):
                names = (destination.author, destination.only, taken[0][0])
                self._destination = replace(destination, voice=next(n for n in names if isinstance(n, str)))
        elif not destination.voice:
            advice = (
                ". To take all of it, give --author in place of --only" if source.hints.in_terminal else ""
            )
            raise NoSuchAuthor(f"{source.name}: names no authors, read as {source.format}{advice}")

    async def _unwilling_members(self, brain: Brain) -> Unwilling:
        """Finds who opted out, is ignored or turned imitations off, by id and by every name known for them.

        A choice made in the destination's server counts, or in one that the operator's file names. For a
        local voice, the ids of every server's members count.
        """
        server, authors = self._destination.server, self._authors
        servers = {server} if self._destination.upload_id else {server, *authors.servers}
        ids = (
            await brain.directory.unwilling(None if server == LOCAL else servers) if authors.counts else None
        )
        if not ids:
            return NO_MEMBERS
        names = await brain.directory.names_of(servers, ids)
        names += [
            name for one in authors.counts if one.id in ids for name in (one.name, one.nickname) if name
        ]
        if self._rules and self._rules.names_of:
            names += await self._rules.names_of(ids)
        return Unwilling(frozenset(ids), await asyncio.to_thread(frozenset, map(plain_name, names)))

    async def _store_at_full_speed(
        self, brain: Brain, messages: Messages, progress: Progress | None
    ) -> Counter[Outcome]:
        task = asyncio.current_task()

        def stop_if_cancelled() -> None:
            if task and task.cancelling():  # `learn_many` waits for the thread that is reading.
                raise Stopped

        with self._source.taking_breaks(stop_if_cancelled), closing(messages):
            return await brain.learn_many(
                messages,
                asked_at=self._asked_at,
                progress=(lambda so_far: progress(so_far.total(), self.size)) if progress else None,
            )

    async def _store_in_turns(self, brain: Brain, messages: Messages) -> Counter[Outcome]:
        """Stores an upload in small batches. The counts do not tell which of its Discord ids were known."""
        writer = brain.uploads.writer(self._asked_at)
        async with aclosing(self._batches(messages)) as batches:
            async for batch in batches:
                async with self._turn():
                    await writer.write(batch)
                # Stored text can be longer than what `check` saw, as it marks the breaks in Chinese.
                if writer.stored_bytes > self._room_bytes:
                    raise OverLimit(self._too_large)
        if writer.has_ids:
            self._notes.append("that counts any that were already known or deleted")
        return writer.outcomes

    async def _batches(self, messages: Messages) -> AsyncGenerator[list[Message], None]:
        """Reads the file's messages in short steps, taking a turn for each."""
        async with aclosing(SteppedReader(self._source, messages)) as steps:
            while not steps.finished:
                async with self._turn():
                    batch = await steps.next()
                if batch:
                    yield batch


def _stored_size(messages: list[Message]) -> int:
    return sum(size_of(message.text) for message in messages)
