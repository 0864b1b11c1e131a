"""`Brain`, `learn_file` and `Voice`, as a script calls them."""

import asyncio
import time
from itertools import count
from random import Random

from benchmarks.logs import read_log
from benchmarks.speed.job import AUTHORS, CHANNEL, LARGE, PHRASES, SERVER, WORDS, Job, member_id
from benchmarks.speed.stores import megabytes_of
from benchmarks.speed.timing import Feature, Figures, WrongAnswer, peak_megabytes, percentile, time_each
from models import (
    EVERYONE,
    BabbleError,
    Brain,
    Erasure,
    Kind,
    Message,
    Outcome,
    Scope,
    Speaker,
    Voice,
    back_up,
    scene,
)
from models.importing import Destination, learn_file

ALL = Scope(SERVER)
PIRATE = Speaker(Kind.VOICE, "Pirate")
LIVE_CHANNELS = 200
DELETIONS = 100


def is_speech(babble):
    return babble.text and babble.sources and not babble.unknown


def has_words(stats):
    return stats.words


def has_count(trie):
    return trie.count


def is_done(_):
    """For a call that returns nothing, and raises if it fails."""
    return True


# A request is a function of a `Script`, and what is expected is a test of its result.
SPEECH = [
    Feature("babble", lambda s: s.babble(), is_speech, least=200),
    Feature("babble, with a word", lambda s: s.babble(words=s.word), is_speech, least=10),
    Feature("babble, from a start", lambda s: s.babble(start=s.phrase), is_speech, least=10),
    Feature("babble, long", lambda s: s.babble(length="long"), is_speech),
    Feature("babble, an imitation", lambda s: s.babble(by(s.author)), is_speech, least=40),
    Feature("babble, a blend", lambda s: s.babble(by(s.author, s.other)), is_speech),
    Feature("babble, a sample voice", lambda s: s.babble(by(PIRATE)), is_speech),
    Feature("babble, a voice with the server's nouns", lambda s: s.babble(by(PIRATE, EVERYONE)), is_speech),
    Feature("babble, order 0", lambda s: s.babble(order=0), is_speech),
    Feature("babble, order 2", lambda s: s.babble(order=2), is_speech),
    Feature("babble, letters", lambda s: s.brain.letters(5, ALL, rng=s.rng), lambda said: said.text),
    Feature("babble, a paragraph of 5", lambda s: s.babble(sentences=5), is_speech),
    Feature("reply", lambda s: s.brain.reply(s.prompt, ALL, rng=s.rng), is_speech, least=10),
    Feature("scene", lambda s: scene(s.brain, by(s.author, s.other), rng=s.rng), lambda lines: lines[1:]),
    Feature("why", lambda s: s.brain.why(s.said[s.turn % len(s.said)], SERVER), bool),
]
UPKEEP = [  # Erasures come last.
    Feature("complete", lambda s: s.brain.complete(s.phrase, ALL, depth=2), has_count, most=PHRASES),
    Feature("stats, first call", lambda s: s.brain.stats(ALL), has_words, most=1, up_to=LARGE),
    Feature("stats, again", lambda s: s.brain.stats(ALL), has_words, up_to=LARGE),
    Feature("stats, of a member", lambda s: s.brain.stats(by(s.author)), has_words, most=AUTHORS),
    Feature("verify", lambda s: s.brain.verify(s.word, ALL, rng=s.rng), lambda test: test.observed),
    Feature("export", lambda s: s.export(), bool, up_to=LARGE),
    Feature("backup", lambda s: s.back_up(), bool, most=1, up_to=LARGE),
    Feature("learn, one message", lambda s: s.learn_one(), lambda outcome: outcome is Outcome.LEARNED),
    Feature("learn, 1,000 live messages", lambda s: s.learn_live(), bool, most=1),
    Feature("block, to its question", lambda s: s.count_to_block(), bool, most=WORDS, up_to=LARGE),
    Feature("block, confirmed", lambda s: s.brain.block(SERVER, s.word), bool, most=1, up_to=LARGE),
    Feature("block, lifted", lambda s: s.brain.unblock(SERVER, s.word), bool, most=1, up_to=LARGE),
]
RESETS = [
    Feature("forget, a member", lambda s: s.brain.forget(Erasure(SERVER, author=s.author)), bool, most=1),
    Feature("forget, the daily scrub", lambda s: s.brain.tidy(scrub=True), is_done, most=1),
    Feature("forget, everything", lambda s: s.brain.forget(Erasure(SERVER)), bool, most=1),
    Feature("forget, everything, off the disk", lambda s: s.brain.tidy(), is_done, most=1, up_to=LARGE),
]
IN_MEMORY = [Feature("learn, a Voice in memory", lambda s: s.make_voice(), bool, most=1, up_to=20_000)]


def by(*authors: int | Speaker) -> Scope:
    return Scope(SERVER, authors=authors)


class Script:
    """An open brain, and what to ask it about in this turn."""

    def __init__(self, job: Job, brain: Brain) -> None:
        self.job, self.brain, self.rng = job, brain, Random(1)
        self.later = job.later
        self.said = []
        self._ids = count(10**18, 1 << 32)

    async def attempt(self, feature: Feature, turn: int) -> float:
        subjects, self.turn = self.job.subjects(turn), turn
        self.word, self.phrase, self.prompt = subjects["word"], subjects["phrase"], subjects["prompt"]
        self.author, self.other = member_id(subjects["author"]), member_id(subjects["other"])
        started = time.perf_counter()
        try:
            result = await feature.request(self)
        except BabbleError as error:
            raise WrongAnswer(error) from error
        seconds = time.perf_counter() - started
        if not feature.expected(result):
            raise WrongAnswer(repr(result))
        return seconds

    async def babble(self, scope: Scope = ALL, **options):
        self.said.append(await self.brain.babble(scope, rng=self.rng, **options))
        return self.said[-1]

    async def export(self) -> int:
        return sum([1 async for _ in self.brain.export(ALL)])

    async def count_to_block(self) -> int:
        return await self.brain.measure(Erasure(SERVER, phrase=self.word))

    async def back_up(self) -> bool:
        path = self.job.folder / f"backup-{time.time_ns()}.db"
        await back_up(self.job.store, path, key=self.job.key)
        return path.exists()

    async def learn_one(self) -> Outcome:
        return await self._learn(f"the {self.word} is humming again", self.author, CHANNEL)

    async def learn_live(self) -> int:
        """Learns from many channels at once, each of which waits for its last message to be stored."""

        async def channel(number: int) -> int:
            outcomes = [
                await self._learn(said.text, member_id(said.author), CHANNEL + number)
                for said in self.later[number::LIVE_CHANNELS]
            ]
            return outcomes.count(Outcome.LEARNED)

        return sum(await asyncio.gather(*map(channel, range(LIVE_CHANNELS))))

    async def _learn(self, text: str, author: int, channel: int) -> Outcome:
        message = Message(text, SERVER, channel_id=channel, author_id=author, id=next(self._ids))
        return await self.brain.learn(message)

    async def make_voice(self) -> str:
        texts = [said.text for said in read_log(self.job.log)]
        return await asyncio.to_thread(lambda: Voice(texts).babble())

    async def time_deletions(self) -> Figures:
        """Deletes the sources of babbles one by one, and waits each time until the disk is rid of it."""
        await self.brain.tidy()
        times = []
        for _ in range(1 if self.job.is_hasty else DELETIONS):
            source = (await self.babble()).sources[0]
            started = time.perf_counter()
            deleted = await self.brain.delete(SERVER, [source])
            await self.brain.tidy()
            times.append((time.perf_counter() - started) * 1000)
            assert deleted, "A babble's source could not be deleted."
        return {f"delete a message, off the disk, p{rank}": percentile(times, rank) for rank in (50, 99)}


async def learn(job: Job) -> Figures:
    path = job.write_with_ids()
    started = time.perf_counter()
    async with Brain.open(job.store, key=job.key) as brain:
        report = await learn_file(brain, path, Destination(SERVER))
    milliseconds = (time.perf_counter() - started) * 1000
    assert report.learned, report
    disk = await megabytes_of(job.store)
    return {"learn, a file": milliseconds, "peak memory, learning, MB": peak_megabytes(), "disk, MB": disk}


async def measure(job: Job) -> Figures:
    """Times the features on what `learn` stored, and leaves nothing of it."""
    async with Brain.open(job.store, create=False, key=job.key) as brain:
        script = Script(job, brain)
        return (
            await time_each(job, SPEECH, script.attempt)
            | {"peak memory, speaking, MB": peak_megabytes()}
            | await time_each(job, UPKEEP, script.attempt)
            | await script.time_deletions()
            | await time_each(job, RESETS + IN_MEMORY, script.attempt)
        )
