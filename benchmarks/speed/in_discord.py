"""The real bot process, on a stand-in for Discord that has no rate limits: from a request to its answer."""

import asyncio
import gc
import shutil
import time
from contextlib import asynccontextmanager
from importlib.util import find_spec

from benchmarks.neighbour import peak_megabytes
from benchmarks.speed.job import AUTHORS, CHANNEL, PHRASES, SERVER, WORDS, Job, member_id
from benchmarks.speed.timing import SKIPPED, Feature, Figure, Figures, WrongAnswer, require, time_each
from benchmarks.whole_bot import learnable
from bot.core.turns import ACTIVE_SECONDS
from models import Brain, Scope
from tests.loopback import BotProcess, Loopback
from tests.loopback.state import User

DB = "discord.db"
PATIENCE_SECONDS = 120
GAMES = 5

BABBLE = r"^(?!I don't know [^\n]* here yet, but:).*\[Again\]"
IMITATION = r"^Imitating .*\[Again\]"
SOURCES = "^That came from"
QUESTION = r"[Ee]rases? (about |at least )?[1-9].*\[Confirm\]"
STATS = r"^Statistics for .*[1-9][\d,]* words" + (r".*\[words.png\]" if find_spec("matplotlib") else "")


def confirmed(command):
    return lambda admin, expected: admin.confirm(command, expected)


class Admin:
    """Someone whom no cooldown holds back. Each way of asking returns the seconds that the answer took."""

    def __init__(self, job: Job, discord: Loopback) -> None:
        self.job, self.discord = job, discord
        guild, elsewhere = discord.add_guild(id=SERVER), discord.add_guild("elsewhere")
        self.user = discord.add_member(guild, "admin", admin=True)
        discord.add_member(elsewhere, self.user, admin=True)
        # Busiest first, since the stand-in looks for a member from the start.
        self.members = {
            name: discord.add_member(guild, User(name, id=member_id(name))) for name in job.authors
        }
        self.channel = discord.add_channel(guild, id=CHANNEL)
        self.game_rooms = [discord.add_channel(guild, f"game-{number}") for number in range(GAMES)]
        self.small, self.uploads = (discord.add_channel(elsewhere, name) for name in ("small", "uploads"))

    @asynccontextmanager
    async def with_bot(self):
        """Starts the bot, and opens its database to see what it has stored."""
        db = self.job.folder / DB
        async with BotProcess(self.discord, db, cwd=self.job.folder) as self.bot:
            await self.bot.logged("is ready")
            async with Brain.open(db, create=False) as self.brain:
                yield

    async def warm_up_stats(self):
        """Has the bot import what `!stats` needs, in another server so that it counts nothing of this one."""
        files = [("later.jsonl", (self.job.folder / "later.jsonl").read_bytes())]
        await self.say("!learn", "learned", self.small, files=files)
        await self.say("!stats", STATS, self.small)

    async def attempt(self, feature: Feature, turn: int) -> float:
        self.turn, self.subjects = turn, self.job.subjects(turn)
        self.subjects |= {role: self.members[self.subjects[role]].mention for role in ("author", "other")}
        try:
            if isinstance(feature.request, str):
                return await self.say(feature.request.format(**self.subjects), feature.expected)
            return await feature.request(self, feature.expected)
        except AssertionError as error:  # The bot exited, or did not answer in time.
            raise WrongAnswer(error) from error

    async def say(self, text, expected, channel=None, **options):
        channel = channel or self.channel
        return await self._time(
            lambda: self.discord.post(channel, self.user, text, **options), expected, channel
        )

    async def slash(self, expected):
        return await self._time(lambda: self.discord.slash(self.channel, self.user, "babble"), expected)

    async def again(self, expected):
        await self.say("!babble", BABBLE)
        return await self._press("Again", expected)

    async def confirm(self, command, expected):
        await self.say(command.format(**self.subjects), r"\[Confirm\]")
        return await self._press("Confirm", expected, question=self.answer)

    async def reply(self, expected):
        """An error could pass for a reply, but it would have no sources."""
        seconds = await self.say(f"{self.discord.bot.mention} {self.subjects['prompt']}", ".")
        await self.say("!why", expected, reply_to=await self._settled_answer())
        return seconds

    async def why(self, expected):
        await self.say("!babble", BABBLE)
        return await self.say("!why", expected, reply_to=await self._settled_answer())

    async def guess(self, expected):
        """A channel has one game at a time."""
        return await self.say("!guess", expected, self.game_rooms[self.turn])

    async def best(self, expected):
        if not self.turn:
            await self.say("!babble", BABBLE)
            self.discord.react(await self._settled_answer(), self.user)
            await self.bot.until(lambda: self.brain.posts.locations(SERVER), "the reaction to be counted")
        return await self.say("!best", expected)

    async def upload(self, expected):
        if not self.job.is_hasty:
            await asyncio.sleep(ACTIVE_SECONDS)  # An upload slows down while another server is active.
        return await self.say(
            "!learn", expected, self.uploads, files=[("log.jsonl", self.job.log.read_bytes())]
        )

    async def chat(self, _expected):
        """Has members say the later messages all at once, and waits until they are stored."""
        before, anyone = await self._size(), self.members[self.job.authors[-1]]
        said = self.job.later
        due = await learnable(each.text for each in said)
        for each in said:  # They are sent once this task waits.
            self.discord.post(self.channel, self.members.get(each.author, anyone), each.text)
        return await self._time_until_size(before + due)

    async def delete(self, _expected):
        before = await self._size()
        message = self.discord.post(self.channel, self.user, "the kettle is humming again")
        await self._time_until_size(before + 1)
        self.discord.delete(message)
        return await self._time_until_size(before)

    async def _settled_answer(self):
        """Returns the last answer once the bot has heard back about it, as its next post shows."""
        answer = self.answer
        await self.say("!help", "`!babble")
        return answer

    async def _press(self, label, expected, question=None):
        button = await self._settled_answer()
        return await self._time(
            lambda: self.discord.click(button, self.user, label), expected, None, question
        )

    async def _time(self, ask, expected, channel=None, question=None):
        """Asks, and checks the next post, or else the next change to the text of a `question`."""
        sent, unchanged = (self.discord.edits, question.content) if question else (self.discord.posts, None)
        seen, channel, asked = len(sent), channel or self.channel, time.perf_counter()
        ask()

        def answer():
            here = (each for each in sent[seen:] if each.message.channel is channel)
            return next((e for e in here if question in (None, e.message) and e.content != unchanged), None)

        first = await self.bot.until(answer, f"an answer like {expected}", PATIENCE_SECONDS)
        self.answer = first.message
        extras = [*self.answer.buttons, *(name for name, _ in self.answer.files)]
        require(expected, " ".join([first.content, *(f"[{extra}]" for extra in extras)]))
        return first.at - asked

    async def _size(self):
        return await self.brain.size(Scope(SERVER, [CHANNEL]))

    async def _time_until_size(self, due):
        started = time.perf_counter()
        while (size := await self._size()) != due:
            if time.perf_counter() - started > PATIENCE_SECONDS:
                raise WrongAnswer(f"{size:,} messages are stored, not {due:,}")
            await asyncio.sleep(0.001)
        return time.perf_counter() - started


# A request is what an admin types, or a method of `Admin`. What is expected is a pattern for the answer,
# with its [buttons] and [files] after it.
SPEECH = [
    Feature("babble", "!babble", BABBLE, least=100),
    Feature("babble, as a slash command", Admin.slash, BABBLE),
    Feature("babble, by Again", Admin.again, BABBLE),
    Feature("babble, with a word", "!babble about {word}", BABBLE, least=10),
    Feature("babble, from a start", '!babble start:"{phrase}"', BABBLE, least=10),
    Feature("babble, long", "!babble length:long", BABBLE),
    Feature("babble, an imitation", "!babble {author}", IMITATION, least=40),
    Feature("babble, a blend", "!babble {author} and {other}", IMITATION),
    Feature("babble, a sample voice", "!babble as Pirate", IMITATION),
    Feature("babble, a voice with the server's nouns", "!babble as Pirate and server", IMITATION),
    Feature("babble, from the whole server", "!babble server", BABBLE),
    Feature("babble, order 0", "!babble order:0", BABBLE),
    Feature("babble, order 2", "!babble order:2", BABBLE),
    Feature("babble, letters", "!babble letters:5", BABBLE),
    Feature("babble, a paragraph of 5", "!babble count:5", BABBLE),
    Feature("reply", Admin.reply, SOURCES, least=10),
    Feature("scene", "!scene {author} vs {other}", "^A scene"),
    Feature("why", Admin.why, SOURCES),
    Feature("guess", Admin.guess, "^Who am I imitating", most=GAMES),
    Feature("guess, the scores", "!guess scores", "no scores yet"),
    Feature("best, of one post", Admin.best, "^My best"),
]
UPKEEP = [  # Erasures come last.
    Feature("complete", "!complete {phrase}", r"^After .*%", most=PHRASES),
    Feature("stats, first call", "!stats", STATS, most=1),
    Feature("stats, again", "!stats", STATS),
    Feature("stats, of a member", "!stats {author}", STATS, most=AUTHORS),
    Feature("voices", "!voices", "Pirate"),
    Feature("privacy", "!privacy", "What I store"),
    Feature("help", "!help", "`!babble"),
    Feature("settings", "!settings", "Prefix"),
    Feature("settings, the setup panel", "!setup", r"\[Listen here\]"),
    Feature("settings, a change", "!listen on", "^Listening", most=1),
    Feature("block, to its question", "!block {word}", QUESTION, least=5, most=WORDS),
    Feature("block, a wildcard, to its question", "!block {word}*", QUESTION, most=WORDS),
    Feature("forget, a member, to its question", "!reset {author}", QUESTION),
    Feature("forget, everything, to its question", "!reset server", QUESTION),
    Feature("learn, one message", "!learn the {word} is humming again", "^Learned it"),
    Feature("learn, 1,000 live messages", Admin.chat, None, most=1),
    Feature("learn, a file", Admin.upload, r"^log.jsonl: learned [1-9]", most=1),
    Feature("delete a message", Admin.delete, None),
    Feature("hush", "!hush", "keep quiet", most=1),
    Feature("ignore, to its question", "!ignore {other}", r"\[Erase\]", most=1),
    Feature("block, confirmed", confirmed("!block {word}"), "^Blocked", most=1),
    Feature("block, lifted", "!unblock {word}", "^Unblocked", most=1),
    Feature("forget, by forgetme", confirmed("!forgetme"), "^Done", most=1),
    Feature("forget, a member", confirmed("!reset {author}"), "^Erased [1-9]", most=1),
    Feature("forget, everything", confirmed("!reset server"), "^Erased [1-9]", most=1),
]


def peak_memory(bot: BotProcess) -> Figure:
    mebibytes = peak_megabytes(bot)
    return mebibytes * 2**20 / 1e6 if mebibytes else SKIPPED


async def measure(job: Job) -> Figures:
    """Times the features on a copy of what Python has learned."""
    shutil.copy(job.store, job.folder / DB)
    async with Loopback() as discord:
        admin = Admin(job, discord)
        gc.freeze()  # Or the stand-in's own pauses would count against the bot.
        async with admin.with_bot():
            figures = await time_each(job, SPEECH, admin.attempt)
            figures["peak memory, speaking, MB"] = peak_memory(admin.bot)
            await admin.warm_up_stats()
            figures |= await time_each(job, UPKEEP, admin.attempt)
            return figures | {"peak memory, after everything, MB": peak_memory(admin.bot)}
