"""The whole bot, as a process on a loopback Discord: a long backfill, then everything at once.

python -m benchmarks.whole_bot LOG.jsonl.gz
"""

import argparse
import asyncio
import gc
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice, pairwise
from pathlib import Path

from benchmarks.logs import markdown_table, read_log
from models import Brain, Message, Outcome, Scope
from tests.loopback import BotProcess, Loopback

HEARTBEAT_SECONDS = 1
BABBLES_A_SECOND = 20
IDLE_SECONDS = 15
LIVE_CHANNELS = 20
PATIENCE_SECONDS = 1_800


class Stage:
    """A server with two long pasts, channels for live chatter, and one to ask in."""

    def __init__(self, discord, log, size):
        self.discord, self.guild = discord, discord.add_guild()
        self.admin = discord.add_member(self.guild, "admin", admin=True)  # Whom no cooldown holds back.
        self.first, self.second, self.desk = (
            discord.add_channel(self.guild, name) for name in ("first", "second", "desk")
        )
        self.live = [discord.add_channel(self.guild, f"live-{number}") for number in range(LIVE_CHANNELS)]
        # The log's own "!help" and the like would be obeyed.
        said = list(islice((each for each in read_log(log) if not each.text.startswith("!")), size))
        members = {name: discord.add_member(self.guild, name) for name in {each.author for each in said}}
        self.lines = cycle([(members[each.author], each.text) for each in said])
        start = datetime.now(UTC) - timedelta(seconds=size + 3_600)
        for channel in (self.first, self.second):
            for number, line in enumerate(islice(self.lines, size)):
                discord.post(channel, *line, at=start + timedelta(seconds=number), dispatch=False)
        self.chatter = []

    async def chat(self, rate, seconds):
        started, channels = time.perf_counter(), cycle(self.live)
        while len(self.chatter) < rate * seconds:
            due = min(int((time.perf_counter() - started) * rate), rate * seconds)
            for line in islice(self.lines, due - len(self.chatter)):
                self.chatter.append(self.discord.post(next(channels), *line))
            await asyncio.sleep(0.01)

    async def babble_times(self, bot, source, is_over: Callable[[], bool]):
        """Milliseconds from each `!babble` to its answer."""
        times = []
        while not is_over():
            asked, seen = time.perf_counter(), len(self.discord.posts)
            answer = await bot.ask(self.desk, self.admin, f"!babble <#{source.id}>")
            answered = next(sent.at for sent in self.discord.posts[seen:] if sent.message is answer)
            times.append((answered - asked) * 1000)
            await asyncio.sleep(1 / BABBLES_A_SECOND)
        return times


def after(seconds):
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def p99(times):
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def spread(times):
    return f"p50 {statistics.median(times):.1f} ms, p99 {p99(times):.1f} ms, of {len(times):,}"


def megabytes(bot):
    status = Path(f"/proc/{bot.process.pid}/status")
    return (
        f"{int(re.search(r'VmRSS:.(.*) kB', status.read_text())[1]) / 1024:.0f}" if status.exists() else "?"
    )


async def memory_over(bot, brain, scope, size, is_over):
    """Resident memory as each fifth of the messages is stored, and at the end. Linux only."""
    readings = []
    while not is_over():
        if await brain.size(scope) >= len(readings) * size / 5:
            readings.append(megabytes(bot))
        await asyncio.sleep(0.25)
    return [*readings, megabytes(bot)]


async def backfill_alone(stage, bot, brain, size):
    started, scope = time.perf_counter(), Scope(stage.guild.id, [stage.first.id])
    status = await bot.ask(stage.first, stage.admin, "!backfill all")
    await bot.until(lambda: brain.size(scope))

    def is_over():
        return " done" in status.content

    times, memory = await asyncio.gather(
        stage.babble_times(bot, stage.first, is_over), memory_over(bot, brain, scope, size, is_over)
    )
    return [
        [f"backfill of {size:,} messages", f"{time.perf_counter() - started:.0f} s"],
        ["memory during it, by fifths", f"{', '.join(memory)} MB"],
        ["`!babble` during it", spread(times)],
    ]


async def everything_at_once(stage, bot, brain, rate, seconds):
    """Resets the first channel while backfilling the second, which `!babble` then draws on."""
    idle = await stage.babble_times(bot, stage.first, after(IDLE_SECONDS))
    await bot.ask(stage.desk, stage.admin, "!listen on all")
    status = await bot.ask(stage.second, stage.admin, "!backfill all")
    second = Scope(stage.guild.id, [stage.second.id])
    await bot.until(lambda: brain.size(second))
    erased = await brain.size(Scope(stage.guild.id, [stage.first.id]))
    question = await bot.ask(stage.first, stage.admin, "!reset")
    beats = stage.discord.gateway.heartbeats[0]
    del beats[:-1]
    _, _, busy = await asyncio.gather(
        bot.click(question, stage.admin, "Confirm"),
        stage.chat(rate, seconds),
        stage.babble_times(bot, stage.second, after(seconds)),
    )
    ended = time.perf_counter()
    lateness = max(later - earlier for earlier, later in pairwise([*beats, ended])) - HEARTBEAT_SECONDS
    backfilled, is_done = await brain.size(second), " done" in status.content

    due = await learnable(each.content for each in stage.chatter)
    live, is_late = Scope(stage.guild.id, [channel.id for channel in stage.live]), after(30)
    while (stored := await brain.size(live)) < due and not is_late():
        await asyncio.sleep(0.1)
    return [
        ["`!babble`, idle", spread(idle)],
        ["load", f"{rate} messages a second for {seconds} s, and a reset of {erased:,} messages"],
        ["backfilled meanwhile", f"{backfilled:,} messages, {'done' if is_done else 'still under way'}"],
        ["`!babble`, under load", f"{spread(busy)}: {p99(busy) / p99(idle):.1f} times the idle p99"],
        ["dropped", f"{due - stored} of {due:,}"],
        ["times it fell behind and caught up", str(bot.output.count("Falling behind"))],
        ["latest heartbeat", f"{max(lateness, 0) * 1000:.0f} ms late"],
        ["memory at the end", f"{megabytes(bot)} MB"],
    ]


async def learnable(texts):
    """How many of them a brain with nothing else to do learns. Some are commands, or only a link."""
    async with Brain.open() as brain:
        return (await brain.learn_many(map(Message, texts)))[Outcome.LEARNED]


async def measure(options, folder):
    async with Loopback(heartbeat_seconds=HEARTBEAT_SECONDS) as discord:
        stage = Stage(discord, options.log, options.messages)
        gc.freeze()  # Or the stand-in's own pauses would count against the bot.
        async with BotProcess(discord, folder / "bot.db", cwd=folder) as bot:
            await bot.logged("is ready")
            async with (
                Brain.open(folder / "bot.db", create=False) as brain,
                asyncio.timeout(PATIENCE_SECONDS),
            ):
                return [
                    *await backfill_alone(stage, bot, brain, options.messages),
                    *await everything_at_once(stage, bot, brain, options.rate, options.seconds),
                ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path, help="JSON Lines of channel, author and text")
    parser.add_argument("--messages", type=int, default=200_000, help="in each channel's past")
    parser.add_argument("--rate", type=int, default=500, help="live messages a second")
    parser.add_argument("--seconds", type=int, default=30, help="of live messages")
    with tempfile.TemporaryDirectory() as folder:
        rows = asyncio.run(measure(parser.parse_args(), Path(folder)))
    print(markdown_table([["measure", "result"], *rows]))


if __name__ == "__main__":
    main()
