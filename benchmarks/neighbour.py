"""The whole bot with a hostile server on it, as a quiet server finds it.

python -m benchmarks.neighbour LOG.jsonl.gz

To measure another checkout, go there and run this file by its path, with PYTHONPATH set to a dot.
"""

import argparse
import asyncio
import gc
import gzip
import re
import tempfile
import time
from collections import Counter, defaultdict
from itertools import count, cycle, islice
from math import ceil
from pathlib import Path
from random import Random

from benchmarks.logs import markdown_table, read_log
from benchmarks.whole_bot import after
from models import Brain, Message, Origin
from tests.loopback import BotProcess, Loopback

QUIET_MESSAGES = 5_000
BABBLES_A_BLOCK = 4  # In each form.
PAUSE_SECONDS = 0.02
PATIENCE_SECONDS = 300
INTERACTION_SECONDS = 3

ROUND_SECONDS = 20  # A channel's cooldown gives back twenty requests in this time.
CHANNELS = 500
OVERWRITES = 200

TARGET_RATIO = 10
TARGET_MEGABYTES = 200


def imported(channel, texts):
    """Messages without ids, which the bot does not look for in the stand-in's history."""
    return [Message(text, channel.guild.id, channel_id=channel.id, origin=Origin.FILE) for text in texts]


class Quiet:
    """A small server that asks for one thing at a time."""

    def __init__(self, discord, texts):
        self.discord, guild = discord, discord.add_guild("quiet")
        self.admin = discord.add_member(guild, "admin", admin=True)  # Whom no cooldown holds back.
        self.channel = discord.add_channel(guild)
        self.aside = discord.add_channel(guild, "aside")
        self.messages = imported(self.channel, islice(texts, QUIET_MESSAGES))
        self.phrases = (f"unsaid{number}" for number in count())

    async def measure(self, bot, seconds):
        """Milliseconds from each request to its answer, by the kind of request."""
        times, is_over = defaultdict(list), after(seconds)
        while not is_over():
            question = await self.timed(
                bot, times["`!block`"], self.discord.post, f"!block {next(self.phrases)}"
            )
            for _ in range(BABBLES_A_BLOCK):
                await self.timed(bot, times["`!babble`"], self.discord.post, "!babble")
                await self.timed(bot, times["`/babble`"], self.discord.slash, "babble")
                if is_over():
                    break
            await self.timed(bot, times["confirming `!block`"], self.press, question, wanted="Blocked")
        return times

    async def keep_asking(self, seconds):
        """Uses `/babble` each second without waiting, so that no stall goes by between two interactions."""
        for _ in range(seconds):
            self.discord.slash(self.aside, self.admin, "babble")
            await asyncio.sleep(1)

    def press(self, _channel, user, question):
        self.discord.click(question, user, "Confirm")

    async def timed(self, bot, times, send, request, wanted=""):
        """Sends a request, adds the time that it took to `times`, and returns the answer."""
        posts, edits = self.discord.posts, self.discord.edits
        seen_posts, seen_edits, asked = len(posts), len(edits), time.perf_counter()
        send(self.channel, self.admin, request)

        def answer():
            news = [*posts[seen_posts:], *(edits[seen_edits:] if wanted else ())]
            ours = (sent for sent in news if sent.message.channel is self.channel and sent.content)
            return next((sent for sent in ours if sent.content.startswith(wanted)), None)

        sent = await bot.until(answer, f"an answer to {request}", PATIENCE_SECONDS)
        times.append((sent.at - asked) * 1000)
        await asyncio.sleep(PAUSE_SECONDS)
        return sent.message


class Hostile:
    """A server that does every costly thing at once, each in a channel of its own."""

    def __init__(self, discord, texts, size):
        self.discord, self.guild = discord, discord.add_guild("hostile")
        self.admin = discord.add_member(self.guild, "admin", admin=True)
        names = ("complete", "one word", "33 lines", "letters", "server", "newlines", "one line")
        self.channels = {name: discord.add_channel(self.guild, name) for name in names}
        many_lines = ["\n".join(text[:55] for text in islice(texts, 33)) for _ in range(300)]
        self.messages = [
            *imported(self.channels["complete"], islice(texts, 100)),
            *imported(self.channels["33 lines"], [*islice(texts, 4_600), *many_lines]),
            *imported(self.channels["letters"], islice(texts, size)),
        ]
        rng = Random(1)
        roles = [discord.add_role(self.guild, f"role-{number}") for number in range(OVERWRITES)]
        for number in range(CHANNELS):
            channel = discord.add_channel(self.guild, f"room-{number}")
            self.messages += imported(channel, islice(texts, 5))
            for role in roles:  # No two channels are alike, so each needs its own proof.
                discord.overwrite(channel, role, dispatch=False, view_channel=rng.choice([True, None]))
        for role in roles:
            discord.overwrite(self.channels["server"], role, dispatch=False, view_channel=True)
        self.files = {
            "newlines": gzip.compress(b"\n" * 249_000_000),
            "one line": gzip.compress(b"the same line again and again\n" * 8_300_000),
        }
        self.asked = Counter()

    async def flood(self):
        """Runs until it is cancelled."""
        await asyncio.gather(self.rounds(), *(self.uploads(name) for name in self.files))

    async def rounds(self):
        """Each member spends their whole cooldown at once, and new members take the next round."""
        requests = {
            "letters": ["!babble letters:10 count:5"] * 20,
            "complete": ["!complete " + "@a" * 995] * 20,
            "one word": [f"!learn {'a ' * 990}{digit}" for digit in range(10)] + ["!babble count:5"] * 9,
            "33 lines": ["!babble count:5"] * 20,
            "server": ["!babble server"] * 20,
        }
        # These two share a queue, which the first fills, so they take turns to go first.
        for first in cycle(["complete", "letters"]):
            for name, texts in ({first: []} | requests).items():
                member = self.discord.add_member(self.guild, "raider")
                for text in texts:
                    self.discord.post(self.channels[name], member, text)
                self.asked[name] += len(texts)
            await asyncio.sleep(ROUND_SECONDS)

    async def uploads(self, name):
        """Uploads a file again as soon as the last one is answered."""
        while True:
            self.discord.post(
                self.channels[name], self.admin, "!learn", files=[("chat.txt.gz", self.files[name])]
            )
            self.asked[name] += 1
            while len(self.answers(name)) < self.asked[name]:
                await asyncio.sleep(0.5)

    def answers(self, name):
        return [sent.content for sent in self.discord.posts if sent.message.channel is self.channels[name]]


def peak_megabytes(bot):
    """The most memory that the process has had resident. None but on Linux."""
    status = Path(f"/proc/{bot.process.pid}/status")
    return int(re.search(r"VmHWM:.(.*) kB", status.read_text())[1]) / 1024 if status.exists() else None


def percentile(times, percent):
    """By nearest rank, which also serves for a bot so slow that it gave a single answer."""
    return sorted(times)[ceil(len(times) * percent / 100) - 1]


def summary(times):
    return f"p50 {percentile(times, 50):,.0f} ms, p99 {percentile(times, 99):,.0f} ms, of {len(times):,}"


def verdict(is_met):
    return "yes" if is_met else "**no**"


def report(idle, busy, waits, megabytes):
    rows = [["measure", "idle", "beside the hostile server", "target met?"]]
    for name in idle:
        ratio = percentile(busy[name], 99) / percentile(idle[name], 99)
        result = f"{summary(busy[name])}: {ratio:.1f} times"
        rows.append([name, summary(idle[name]), result, verdict(ratio <= TARGET_RATIO)])
    missed = sum(wait > INTERACTION_SECONDS for wait in waits)
    result = f"{missed} of {len(waits):,}; the slowest took {max(waits) * 1000:,.0f} ms"
    rows.append(["interactions not acknowledged in 3 s", "", result, verdict(not missed)])
    if megabytes:
        rows.append(["peak memory", "", f"{megabytes:.0f} MB", verdict(megabytes < TARGET_MEGABYTES)])
    return markdown_table(rows)


async def measure(options, folder):
    # The log's own "!help" and the like are not learned.
    texts = cycle(each.text for each in read_log(options.log) if not each.text.startswith("!"))
    async with Loopback() as discord:
        quiet, hostile = Quiet(discord, texts), Hostile(discord, texts, options.messages)
        async with Brain.open(folder / "bot.db") as brain:
            await brain.learn_many([*quiet.messages, *hostile.messages])
        gc.freeze()  # Or the stand-in's own pauses would count against the bot.
        async with BotProcess(discord, folder / "bot.db", cwd=folder) as bot:
            await bot.logged("is ready")
            await quiet.measure(bot, 2)  # Warms it up.
            idle = await quiet.measure(bot, options.seconds / 2)
            flood = asyncio.create_task(hostile.flood())
            # So that a bot which has fallen behind can still answer the last requests.
            asyncio.get_running_loop().call_later(options.seconds, flood.cancel)
            try:
                await asyncio.sleep(0)
                busy, _ = await asyncio.gather(
                    quiet.measure(bot, options.seconds), quiet.keep_asking(options.seconds)
                )
            finally:
                flood.cancel()
            interactions = discord.interactions.values()
            await bot.until(lambda: all(each.answered_at for each in interactions), timeout=PATIENCE_SECONDS)
            waits = [each.answered_at - each.sent_at for each in interactions]
            print(report(idle, busy, waits, peak_megabytes(bot)), end="\n\n")
            rows = [["the hostile server's requests", "sent", "answered", "refused as too many"]]
            for name, asked in hostile.asked.items():
                answers = hostile.answers(name)
                refused = sum("Try again in" in answer for answer in answers)
                rows.append([name, str(asked), str(len(answers) - refused), str(refused)])
            print(markdown_table(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path, help="JSON Lines of channel, author and text")
    parser.add_argument(
        "--messages", type=int, default=200_000, help="in the hostile server's largest channel"
    )
    parser.add_argument("--seconds", type=int, default=60, help="of hostility, after half as many idle")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
