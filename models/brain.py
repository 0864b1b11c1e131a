"""The stored model, as Discord, the terminal and Python all use it: learn, babble, count and forget."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Self

from models import statistics
from models.chain import completion
from models.chain.lines import MAX_SENTENCE_CHARS
from models.errors import BadInput, require_text, require_whole
from models.message import LOCAL, Message, Origin, Outcome, now
from models.request import DEFAULT_LETTERS, Request
from models.scope import Channel, Erasure, Scope
from models.speech.babbler import Babble
from models.speech.factory import BabblerFactory
from models.speech.memory import Memories
from models.speech.replies.names import NameOf, someone
from models.speech.replies.prompts import grave_reply
from models.speech.replies.replier import Replier, gif_reply
from models.statistics import Stats
from models.storage import blocks
from models.storage.admin import backups, drafts
from models.storage.admin.upkeep import Upkeep
from models.storage.bot_data.posts import Posts
from models.storage.bot_data.scores import Scores
from models.storage.bot_data.settings import ValueTable, unwilling_lines
from models.storage.engine.database import Database, Row
from models.storage.forgetting import erasing, rules
from models.storage.forgetting.journal import Journal
from models.storage.forgetting.pending import Pending
from models.storage.forgetting.sweeper import Sweeper
from models.storage.learning.files import FileWriter
from models.storage.learning.live import Writer
from models.storage.learning.sample_index import IDS_ABOVE, SampleIndex
from models.storage.learning.uploads import Uploads
from models.storage.reading import records
from models.storage.reading.conversations import Conversations
from models.storage.reading.corpus import Corpus
from models.storage.reading.directory import Directory
from models.storage.reading.history import History
from models.storage.schema import keys
from models.storage.schema.opening import key_from, open_database
from models.storage.schema.upgrading import Progress
from models.text.links import gif_words
from models.text.phrases import normal_phrase
from models.tracing import Part, trace

EVERYTHING_LOCAL = Scope()


class Brain:
    """A database of messages to learn into and speak from. Use as `async with Brain.open(path) as brain`.

    Every failure is a BabbleError. What only the bot or an operator needs is behind the attributes that
    `__init__` lists.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.speech_memory = Memories(database)  # What was said lately, which the bot saves.
        self._sweeper = Sweeper(
            database,
            on_swept=self.speech_memory.forget,
            finish_blocks=lambda: self.blocks.finish_interrupted(),
        )
        journal = Journal.of(database.side_files) if database.side_files else None

        self.location = database.location  # Safe to log.
        self.pending = Pending(database, journal, self._sweeper)  # Erasures that must not wait or fail.
        self.writer = Writer(database, on_erasure=self._sweeper.wake)  # The queue of live messages.
        self.directory = Directory(database, self.pending)  # The servers, channels and speakers with text.
        self.history = History(database)  # What catch-up compares with Discord.
        self.blocks = blocks.Blocks(database, self.pending.withheld, on_erasure=self._sweeper.wake)
        self.uploads = Uploads(database, on_erasure=self._sweeper.wake)
        self.posts = Posts(database)  # What the bot posted lately, which it saves.
        self.settings = ValueTable(database, "settings")
        self.jobs = ValueTable(database, "jobs")
        self.scores = Scores(database, self.pending)  # Of the guessing game.
        self.upkeep = Upkeep(database, self._sweeper, self.pending)  # Checks and copies.

        self._sample_index = SampleIndex(self.directory.samples)
        self._speech = BabblerFactory(
            self._corpus, self.may_all_be_said, self.pending.ever_added, self.speech_memory
        )

    @classmethod
    async def connect(
        cls,
        location: str | Path = ":memory:",
        *,
        create: bool = True,
        key: str | None = None,
        allow_plain: bool = False,
        progress: Progress | None = None,
    ) -> Self:
        """Opens a SQLite file or a postgresql:// URL. The caller must `close` it.

        A database in an older format is upgraded first. `progress` takes the lines that would be logged.
        `key` encrypts a new file and opens an encrypted one. With a key, any other database is refused,
        unless `allow_plain` is set.
        """
        database = await open_database(
            location, create=create, key=await key_from(key), allow_plain=allow_plain, progress=progress
        )
        brain = cls(database)
        try:
            await brain.pending.load()
            await drafts.remove_abandoned(database.side_files)
            if create:
                await brain.upkeep.resume()
        except BaseException:
            await brain.close()
            raise
        return brain

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        location: str | Path = ":memory:",
        *,
        create: bool = True,
        key: str | None = None,
        allow_plain: bool = False,
        progress: Progress | None = None,
    ) -> AsyncIterator[Self]:
        """As `connect`, for the length of an `async with` block."""
        brain = await cls.connect(
            location, create=create, key=key, allow_plain=allow_plain, progress=progress
        )
        try:
            yield brain
        finally:
            await brain.close()

    @classmethod
    @asynccontextmanager
    async def read(
        cls,
        location: str | Path,
        *,
        key: str | None = None,
        allow_plain: bool = False,
        progress: Progress = lambda _line: None,
    ) -> AsyncIterator[Self]:
        """As `open`, but only to read. A database in an older format is read through an upgraded copy."""
        async with backups.open_to_read(location, key, allow_plain, progress) as database:
            brain = cls(database)
            await brain.pending.load()
            try:
                yield brain
            finally:
                await brain._sample_index.close()

    async def close(self) -> None:
        """Stores whatever is waiting, then lets go of the database."""
        try:
            await self.pending.close()
            await self.writer.close()
            await self._sweeper.close()
            await self._sample_index.close()
        finally:
            await self._database.close()

    # Learning

    async def learn(
        self,
        text: str | Message,
        *,
        channel: Channel | None = None,
        author: int | str | None = None,
        server: int | None = None,
    ) -> Outcome:
        """Adds one message to its channel's chain, or replaces an older version. Durable once it returns.

        The keywords take the place of what a `Message` says.
        """
        message = text if isinstance(text, Message) else Message(text, said_at=now(), origin=Origin.LEARN)
        return await self.writer.learn(_readdressed(message, channel, author, server))

    async def learn_many(
        self,
        messages: Iterable[Message],
        *,
        asked_at: int | None = None,
        progress: Callable[[Counter[Outcome]], None] | None = None,
    ) -> Counter[Outcome]:
        """Learns in short transactions, reading `messages` in a worker thread. Counts what became of them.

        `asked_at` is when someone asked for this import, which lets it bring back what an earlier reset took.
        """
        if not isinstance(messages, Iterable):
            raise BadInput(f"learn_many takes an iterable of Message, not {type(messages).__name__}.")
        writer = FileWriter(self._database, asked_at, self._sweeper.wake)
        await writer.write_all(messages, progress)
        return writer.outcomes

    # Speaking. Each raises NothingLearned for an empty scope, and NeverSaid for words that are not in it.

    async def speak(self, request: Request, *, rng: Random | None = None) -> AsyncIterator[Babble]:
        """Yields the babbles that a request asks for."""
        scope = _checked(request.scope)
        for _ in range(request.count):
            babbler = await self._speech.babbler(request, await self.blocks.tests(scope.server), rng)
            yield await babbler.answer(request)

    async def babble(
        self,
        scope: Scope = EVERYTHING_LOCAL,
        *,
        words: str = "",
        start: str = "",
        order: int | None = None,
        sentences: int | None = None,
        length: str | None = None,
        wildness: str | None = None,
        rng: Random | None = None,
    ) -> Babble:
        """Says a new sentence, or with `order` a plain walk, or with `sentences` a paragraph of either.

        Words and authors that cannot share a sentence get a line each. `length` is "short" or "long",
        and `wildness` is "tame", "normal" or "wild".
        """
        request = Request(
            scope, words, start, order=order, sentences=sentences, length=length, wildness=wildness
        )
        [babble] = [one async for one in self.speak(request, rng=rng)]
        return babble

    async def letters(
        self,
        order: int,
        scope: Scope = EVERYTHING_LOCAL,
        *,
        length: int = DEFAULT_LETTERS,
        start: str = "",
        rng: Random | None = None,
    ) -> Babble:
        """Spells exactly `length` characters, each drawn by the `order` before it."""
        request = Request(scope, start=start, letters=order, length=length)
        [babble] = [one async for one in self.speak(request, rng=rng)]
        return babble

    async def reply(
        self,
        prompt: str,
        scope: Scope = EVERYTHING_LOCAL,
        *,
        about: str = "",
        after: str = "",
        name_of: NameOf | None = None,
        gifs: bool = False,
        wildness: str | None = None,
        rng: Random | None = None,
    ) -> Babble:
        """An answer to a prompt, or the `grave_reply` if it has one.

        `about` is someone's message that the prompt replies to, and `after` the bot's own. None is learned.
        `name_of` returns what to call a speaker in answer to "who", or "" if they must not be named.
        With `gifs`, the answer is a GIF's link about as often as the scope's own messages are.
        """
        require_text("prompt", prompt)
        require_text("about", about)
        require_text("after", after)
        request = Request(_checked(scope), wildness=wildness)
        prompt, about, after = (text[: MAX_SENTENCE_CHARS * 2] for text in (prompt, about, after))
        if line := grave_reply(prompt, about, after):
            return Babble(line)
        tests = await self.blocks.tests(scope.server)
        babbler = await self._speech.babbler(request, tests, rng)
        if gifs and (gif := await gif_reply(babbler, [about, prompt])):
            return gif
        conversations = await Conversations.of(
            self._database, scope, self.pending.withheld, babbler.rng, tests.holds_phrase
        )
        name = partial(someone, self.directory, self._corpus, scope, name_of, babbler.rng)
        return await Replier(babbler, conversations, name, prompt, about, after).reply()

    async def why(self, babble: Babble, server: int = LOCAL) -> list[Part]:
        """Returns what each of a babble's sources gave to it, but for those erased or blocked since."""
        messages = await self.directory.messages(server, babble.sources, only_ids=babble.message_ids)
        is_blocked = await self.blocked_text_test(server)
        sayable = [message for message in messages if not is_blocked(message.text)]
        return await asyncio.to_thread(trace, babble.text.splitlines(), sayable)

    async def may_all_be_said(self, server: int, ids: Sequence[int]) -> bool:
        """Returns whether none of a babble's `message_ids` has been erased, or removed with its sample."""
        of_samples = [id for id in ids if id > IDS_ABOVE]
        if of_samples and not await self._sample_index.may_all_be_said(server, of_samples):
            return False
        return await self.pending.all_still_stored(server, [id for id in ids if id <= IDS_ABOVE])

    async def complete(
        self, phrase: str, scope: Scope = EVERYTHING_LOCAL, *, depth: int = 1, most: int | None = None
    ) -> completion.Completions:
        """Counts what followed a phrase, `depth` words deep: every time, or in a sample of about `most`."""
        require_text("phrase", phrase)
        require_whole("depth", depth, least=1, most=completion.MAX_DEPTH)

        async def read() -> completion.Completions:
            corpus = await self._speech.corpus(scope)
            return await completion.complete(
                corpus, phrase, depth, await self.blocked_text_test(scope.server), most
            )

        return await self.pending.read_undisturbed(_checked(scope).server, read)

    async def verify(
        self,
        word: str = "",
        scope: Scope = EVERYTHING_LOCAL,
        *,
        draws: int = 3_000,
        rng: Random | None = None,
    ) -> completion.Verification:
        """Draws what follows a word, or starts a sentence, and tests the draws against what was learned."""
        require_text("word", word)
        await self._speech.corpus(scope)  # Refuses a scope with no text.
        return await completion.verify(
            await self._corpus(scope, with_addressees=True), word, draws, rng or Random()
        )

    # Counting

    async def size(self, scope: Scope = EVERYTHING_LOCAL, *, gifs: bool = True) -> int:
        """Counts a scope's messages, with or without its GIFs."""
        corpus = await self._corpus(scope, with_blocked=True)
        return corpus.size if gifs else max(corpus.size - await corpus.count_gifs(), 0)

    async def stats(
        self, scope: Scope = EVERYTHING_LOCAL, *, most: int | None = None, beside: Scope | None = None
    ) -> Stats:
        """Counts the words of a whole scope, or with `most` of an even sample of about that many messages.

        The signature words are those that set it apart from `beside`, or else its authors from the others.
        """
        server = _checked(scope).server
        return await self.pending.read_undisturbed(server, lambda: self._count(scope, most, beside))

    async def export(
        self, scope: Scope = EVERYTHING_LOCAL, *, with_blocked: bool = False
    ) -> AsyncIterator[Message]:
        """Yields a scope's messages, less the blocked ones. Learning them gives an equal model."""
        corpus = await Corpus.of(self._database, _checked(scope), self.pending.withheld)
        is_blocked = None if with_blocked else (await self.blocks.tests(scope.server)).holds_phrase
        async for ids in corpus.pages_of_ids():
            for message in await records.by_id(self._database, ids):
                if not (is_blocked and is_blocked(gif_words(message.text) or message.text)):
                    yield message

    # Forgetting. Each returns how many messages went. They leave the disk in the background.
    # `at` is the time of the erasure, by Discord's clock if there is one. Nothing older is learned again.

    async def measure(self, erasure: Erasure, *, within: Scope | None = None) -> int:
        """Counts the messages that `forget` would erase, or those of them `within` a scope's channels."""
        where = await rules.covered_by_reset(self._database, _checked_erasure(erasure))
        if within:
            where &= rules.in_scope(within)
        if erasure.phrase is not None:
            return await blocks.count(
                self._database, erasure.server or LOCAL, normal_phrase(erasure.phrase), where
            )
        return await rules.count(self._database, where)

    async def forget(self, erasure: Erasure, *, at: int | None = None) -> int:
        """Erases the messages that meet every condition of an erasure."""
        phrase = _checked_erasure(erasure).phrase
        if phrase is not None:
            where, server = await rules.covered_by_reset(self._database, erasure), erasure.server or LOCAL
            return self._erased(
                await blocks.erase_for_good(self._database, server, normal_phrase(phrase), where)
            )
        async with self._database.transaction() as tx:
            erased = await erasing.erase(tx, erasure, at or now())
        return self._erased(erased)

    async def delete(self, server: int, messages: Sequence[int]) -> int:
        """Erases messages for good, by Discord's ids or a babble's sources, even before they are learned."""
        async with self._database.transaction() as tx:
            erased = await erasing.delete(tx, server, messages)
        return self._erased(erased)

    async def opt_out(self, member: int, *, at: int | None = None) -> int:
        """Erases a member's words in every server, and learns no more of them."""
        async with self._database.transaction() as tx:
            erased = await erasing.opt_out(tx, keys.checked_id(member), at or now())
        return self._erased(erased)

    async def opt_in(self, member: int, *, at: int | None = None) -> bool:
        """Lets what a member says from now on be learned. False if they had not opted out."""
        await self.pending.apply()  # Or an opt-out that is still waiting would undo this.
        await self.pending.save()
        return await erasing.opt_in(self._database, keys.checked_id(member), at or now())

    async def block(self, server: int, phrase: str) -> int:
        """Stops a server learning or saying a phrase, and erases the messages that surely hold it."""
        require_text("phrase", phrase)
        return await self.blocks.add(server, [normal_phrase(phrase)])

    async def unblock(self, server: int, phrase: str) -> bool:
        """Lifts a block. False if the phrase was not blocked. What it erased can be learned again."""
        require_text("phrase", phrase)
        return bool(await self.blocks.lift(server, [phrase]))

    async def blocked(self, server: int) -> tuple[str, ...]:
        """Lists a server's blocked phrases."""
        return await self.blocks.phrases(server)

    async def blocked_text_test(self, server: int) -> Callable[[str], bool]:
        """Returns a test for text that must not be said in a server."""
        return (await self.blocks.tests(server)).is_blocked

    async def tidy(self, *, scrub: bool = False) -> None:
        """Waits until forgotten text is off the disk. `scrub` also clears out stray copies."""
        await self.pending.apply()
        await self._sweeper.tidy(scrub=scrub)

    def _erased(self, messages: int) -> int:
        if messages:
            self._sweeper.wake()
        return messages

    async def _corpus(
        self,
        scope: Scope,
        tests: blocks.BlockTests | None = None,
        *,
        with_blocked: bool = False,
        with_addressees: bool = False,
    ) -> Corpus:
        """Returns the text of a scope that may be said. `tests` are its server's, if they were just read."""
        has_voices = _checked(scope).voices or scope.authors
        find_withheld = self._withheld_with_voices if has_voices else self.pending.withheld
        is_blocked = None if with_blocked else (tests or await self.blocks.tests(scope.server)).holds_phrase
        return await Corpus.of(
            self._database,
            scope,
            find_withheld,
            is_blocked,
            without_addressees=not with_addressees,
            borrowed=await self._sample_index.text_for(scope),
        )

    async def _withheld_with_voices(self, server: int, segments: list[int]) -> list[Row]:
        """Finds the messages that await erasure, and the lines that a voice holds but may not say."""
        rows = [
            *await unwilling_lines(self._database, server, segments),
            *await self.pending.withheld(server, segments),
        ]
        return list({row[0]: row for row in rows}.values())

    async def _count(self, scope: Scope, most: int | None, beside: Scope | None) -> Stats:
        corpus = await self._corpus(scope, with_blocked=True)
        is_blocked = await self.blocked_text_test(scope.server)
        if scope.authors and not beside:
            beside = replace(scope, authors=(), voices=True)
        usual = None
        if beside and corpus.size:  # First, so that what is erased meanwhile is out of the counts.
            rest = await self._corpus(beside, with_blocked=True)
            usual = await statistics.usual_words(rest, most, is_blocked, corpus.speakers or ())
            corpus = await self._corpus(scope, with_blocked=True)
        channels = await self.directory.count_channels(list(corpus.segments))
        stats = Stats(corpus.size, await self.directory.count_speakers(scope), channels)
        await statistics.count(corpus, stats, most, is_blocked)
        if usual is not None:
            stats.signature = await asyncio.to_thread(statistics.signature, stats.word_counts, usual)
        return stats


def _readdressed(
    message: Message, channel: Channel | None, author: int | str | None, server: int | None
) -> Message:
    """The message with whichever of these are given. A `str` is a name, and anything else must be an id."""
    if server is not None:
        message = replace(message, server=server)
    if channel is not None:
        name, id = (channel, None) if isinstance(channel, str) else (None, channel)
        message = replace(message, channel=name, channel_id=id, parent_id=None, thread_id=None, voice=False)
    if author is not None:
        name, id = (author, None) if isinstance(author, str) else (None, author)
        message = replace(message, author=name, author_id=id, nickname=None)
    return message


def _checked(scope: Scope) -> Scope:
    if not isinstance(scope, Scope):
        raise BadInput(f"Expected a Scope, such as Scope(authors=['ann']), not {type(scope).__name__}.")
    return scope


def _checked_erasure(erasure: Erasure) -> Erasure:
    if not isinstance(erasure, Erasure):
        raise BadInput(f"Expected an Erasure, such as Erasure(author='ann'), not {type(erasure).__name__}.")
    return erasure
