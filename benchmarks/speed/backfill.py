"""A backfill from the stand-in for Discord, by this version and by an older one."""

import gc
import os
import re
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from benchmarks.logs import read_log
from benchmarks.speed.job import Job
from benchmarks.speed.timing import Columns, note, turns
from benchmarks.whole_bot import PATIENCE_SECONDS
from tests.loopback import BotProcess, Loopback
from tests.loopback.process import PROJECT

REPEAT_SECONDS = 5


async def measure(job: Job, baseline: str | None) -> Columns:
    """Times `!backfill all` into an empty database, in turns with the bot of another interpreter."""
    bots = {"Discord": {}}
    if baseline:
        # Without this checkout on its path, it finds its own. It leaves no bytecode there.
        path = [each for each in os.environ["PYTHONPATH"].split(os.pathsep) if each != str(PROJECT)]
        env = {"PYTHONPATH": os.pathsep.join(path), "PYTHONDONTWRITEBYTECODE": "1"}
        bots["baseline"] = {"python": baseline, "env": env}

    times = defaultdict(list)
    async with Loopback() as discord:
        channel = discord.add_channel(discord.add_guild())
        admin = discord.add_member(channel.guild, "admin", admin=True)
        members = {name: discord.add_member(channel.guild, name) for name in job.authors}
        start = datetime.now(UTC) - timedelta(seconds=job.size + 3_600)
        for number, said in enumerate(read_log(job.log)):
            at = start + timedelta(seconds=number)
            discord.post(channel, members[said.author], said.text, at=at, dispatch=False)
        gc.freeze()
        for turn in turns(job, 1, 3, REPEAT_SECONDS):
            for column, options in bots.items():
                db, prelude = job.folder / f"backfill-{column}-{turn}.db", "import bot; print(bot.__path__)"
                async with BotProcess(discord, db, cwd=job.folder, prelude=prelude, **options) as bot:
                    await bot.logged("is ready")
                    code = Path(re.search(r"\['(.*)'\]", bot.output)[1]).parent
                    assert (code == PROJECT) == (column == "Discord"), f"{column} runs the code in {code}."
                    times[column].append(await _backfill_seconds(bot, channel, admin, job.size))
                    note(f"  backfill by {code}: {times[column][-1] * 1000:,.0f} ms")
    return {column: {"learn, a backfill": median(seconds) * 1000} for column, seconds in times.items()}


async def _backfill_seconds(bot, channel, admin, size):
    asked = time.perf_counter()
    status = await bot.ask(channel, admin, "!backfill all")
    await bot.until(lambda: "under way" not in status.content, "the backfill", PATIENCE_SECONDS)
    read = re.search(r" done: read ([\d,]+) messages, learned [1-9]", status.content)
    assert read and int(read[1].replace(",", "")) >= size, status.content
    return [sent.at for sent in (*bot.discord.posts, *bot.discord.edits) if sent.message is status][
        -1
    ] - asked
