"""`chat`: a conversation in the terminal, with no token."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import click

from bot.cli import common
from bot.cli.speak import one_line
from bot.wording import counted
from models import BabbleError, Brain, Erasure, NothingLearned, Outcome, Scope
from models.importing import Destination, learn_file
from models.text.words import fold

DEMO = Path(__file__).with_name("demo.jsonl")
HELP = """\
Type anything and be answered, or:
  !babble [words]            a new sentence, with your words in it
  !babble as NAME [words]    in someone's style
  !learn TEXT                teach it a message
  !reset                     erase everything that this chat draws on
  !quit"""


@click.command()
@click.option("--demo", is_flag=True, help="Start from a sample chat, and store nothing.")
@common.channel_option
@common.seed_option
@common.server_option
@common.db_option
@common.run_async
async def chat(demo: bool, channel: int | str | None, seed: int | None, server: int, db: str | None) -> None:
    """Talks with you right here. Only what you teach with !learn is learned."""
    async with Brain.open(":memory:") if demo else common.open_brain(db, create=True) as brain:
        if demo:
            await learn_file(brain, DEMO, Destination(server, channel))
        conversation = Conversation(brain, server, channel, Random(seed))
        if sys.stdin.isatty():
            common.note(await conversation.help())
        async for line in common.lines_typed("you> "):
            if line.strip().lower() in ("!quit", "!exit"):
                return
            if line.strip():
                common.say(
                    f"{'bot> ' if sys.stdin.isatty() else ''}{await conversation.answer(line.strip())}"
                )


@dataclass(slots=True)
class Conversation:
    brain: Brain
    server: int
    channel: int | str | None
    rng: Random

    async def answer(self, line: str) -> str:
        command, _, rest = " ".join(line.split()).partition(" ")
        try:
            match command.lower():
                case "!babble":
                    return await self._babble(rest)
                case "!learn":
                    return await self._learn(rest)
                case "!reset" if not rest:
                    return await self._reset()
                case _ if line.startswith("!") and command[1:].isalpha():
                    return await self.help()
            return one_line(await self.brain.reply(line, await self._scope(), rng=self.rng))
        except BabbleError as error:
            return str(error)

    async def help(self) -> str:
        names = [speaker.name for speaker in await self.brain.speakers(self._everything)]
        return HELP + (f"\nNames to try: {', '.join(names[:6])}" if names else "")

    @property
    def _everything(self) -> Scope:
        return common.scope_of(self.server, self.channel)

    async def _scope(self) -> Scope:
        if not await self.brain.size(self._everything):
            raise NothingLearned(
                "I have learned nothing yet. Teach me with: !learn the kettle is plotting again"
            )
        return await common.speech_scope(self.brain, self.server, self.channel)

    async def _babble(self, words: str) -> str:
        scope, label = await self._scope(), ""
        if words.lower().startswith("as "):
            typed = words.split()[1:]
            speakers = {
                fold(speaker.name): speaker for speaker in await self.brain.speakers(self._everything)
            }
            for length in range(len(typed), 0, -1):  # The longest known name wins.
                if speaker := speakers.get(fold(" ".join(typed[:length]))):
                    break
            else:
                return await common.why_empty(self.brain, replace(scope, authors=[" ".join(typed)]))
            scope, label, words = (
                replace(scope, authors=[speaker]),
                f"(as {speaker.name}) ",
                " ".join(typed[length:]),
            )
        said = await self.brain.babble(scope, words=words, rng=self.rng)
        if said.unknown:
            common.note(f"I don't know {', '.join(said.unknown)} yet, but:")
        return label + one_line(said)

    async def _learn(self, text: str) -> str:
        if not text:
            return "Give me something to learn, like: !learn the kettle is plotting again"
        channel = (await Destination(self.server, self.channel).resolved(self.brain)).channel
        if self.server and not isinstance(channel, int):
            common.note(common.UNHEARD)
        outcome = await self.brain.learn(text, channel=channel, server=self.server)
        return (
            "Learned." if outcome is Outcome.LEARNED else f"Not learned: I skip messages that are {outcome}."
        )

    async def _reset(self) -> str:
        erasure = Erasure(self.server, self.channel)
        if not (doomed := await self.brain.measure(erasure)):
            return "There is nothing to erase."
        if not await common.agrees(f"Erase {counted(doomed, 'message')}?"):
            return "Nothing was erased."
        erased = await self.brain.forget(erasure)
        await self.brain.tidy(scrub=True)
        return f"Forgot {counted(erased, 'message')}."
