"""`run`: the bot, connected to Discord until it is told to stop."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from bot import login, logs
from bot.cli import common
from bot.client import Babblebot
from bot.config import DEFAULT_PATH, Config, ConfigError
from models import BabbleError, Brain

MAX_SHARDS = 10_000

log = logging.getLogger(__name__)


@click.command()
@common.db_option
@click.option("--shards", metavar="0-3", help="The shards that this process serves. [default: all]")
@click.option(
    "--shard-count",
    type=click.IntRange(1, MAX_SHARDS),
    metavar="N",
    help="How many shards all processes serve together. [default: Discord's advice]",
)
@click.option(
    "--idle-if-misconfigured",
    "idle",
    is_flag=True,
    help="After a bad token or config, wait to be stopped, so that a container is not restarted.",
)
def run(db: str | None, shards: str | None, shard_count: int | None, idle: bool) -> None:
    """Connects to Discord, with the token in DISCORD_TOKEN or the config file."""
    shard_ids = None if shards is None else _shard_ids(shards, shard_count)
    try:
        config, save_in = common.config_for(db), None
        if not config.token:
            config, save_in = replace(config, token=_ask_for_token()), common.config_path() or DEFAULT_PATH
        login.require_well_formed(config.token)
        logs.start_logging(config.token)
        asyncio.run(_until_stopped(_serve(config, shard_ids, shard_count, save_in)))
    except ConfigError as error:
        if idle:
            asyncio.run(_until_stopped(_idle(error)))
        raise
    except (BabbleError, click.Abort):
        raise
    except Exception:
        # Python's own traceback would print the error's words, which may quote a message.
        log.exception("Stopped by a bug.")
        raise click.exceptions.Exit(1) from None
    log.info("Stopped.")


def _shard_ids(shards: str, count: int | None) -> list[int]:
    if count is None:
        raise click.UsageError("--shards needs --shard-count.")
    ids: set[int] = set()
    for part in shards.split(","):
        span = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", part.strip())
        if not span or not int(span[1]) <= int(span[2] or span[1]) < count:
            raise click.UsageError(f"--shards takes numbers from 0 to {count - 1}, as in 0-3 or 0,2.")
        ids.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(ids)


def _ask_for_token() -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        raise ConfigError(login.NO_TOKEN)
    common.note(f"The bot's token is on the Bot page at {login.PORTAL}.")
    return str(click.prompt("Paste it here (it stays hidden)", hide_input=True, err=True)).strip()


async def _until_stopped(work: Coroutine[None, None, None]) -> None:
    task, loop = asyncio.create_task(work), asyncio.get_running_loop()

    def stop() -> None:
        if not task.cancelling():  # A second Ctrl-C must not interrupt the storing of what is pending.
            task.cancel()

    # Unlike the loop's own signal handlers, these work on Windows too.
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    for number in numbers:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    try:
        with suppress(asyncio.CancelledError):
            await task
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)  # All that is left is to exit.


async def _serve(
    config: Config, shard_ids: list[int] | None, shard_count: int | None, save_token_in: Path | None
) -> None:
    with login.explained():
        async with (
            Brain.open(config.database) as brain,
            Babblebot(brain, config, shard_ids=shard_ids, shard_count=shard_count) as bot,
        ):
            await bot.login(config.token)
            if save_token_in:  # Only now, so that a mistyped one is asked for again.
                await _save_token(save_token_in, config.token)
            log.info("Logged in as %s. Database: %s", bot.user, brain.location)
            log.info("Invite it with %s", login.invite_link(bot))
            await bot.connect()


async def _save_token(path: Path, token: str) -> None:
    try:
        await asyncio.to_thread(login.save_token, path, token)
    except ConfigError as error:
        log.warning("%s It will be asked for again.", error)
    else:
        log.info("Saved the token in %s.", path)


async def _idle(error: ConfigError) -> None:
    common.note(f"Error: {error} Idle until stopped.")
    await asyncio.Event().wait()
