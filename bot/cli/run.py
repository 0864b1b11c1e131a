"""`run`: the bot, connected to Discord until it is told to stop."""

import asyncio
import gc
import io
import itertools
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot import logs
from bot.app import Babblebot
from bot.cli import common
from bot.cli.stopping import until_stopped
from bot.config import DEFAULT_PATH, Config, ConfigError
from bot.connection import login, sync
from bot.connection.shards import LONGEST_PAUSE_SECONDS, pause_seconds, stay_connected
from bot.core import background
from models import BabbleError, Brain, StorageError, StorageUnavailable

if TYPE_CHECKING:
    from bot.metrics import Metrics

MAX_SHARDS = 10_000  # Anything above is taken for a mistake.
# How long a busy worker thread may keep the interpreter from the event loop. A request waits this long at
# each of its dozens of hops, so Python's own 5 ms is too long. Shorter would slow the busy thread more.
# Windows times that wait in whole milliseconds.
SWITCH_SECONDS = 0.001 if sys.platform == "win32" else 0.0001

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
    "--metrics",
    "metrics_port",
    type=click.IntRange(1, 65_535),
    metavar="PORT",
    help="Serve /metrics and /healthz on this port of 127.0.0.1, or of the config's metrics_address.",
)
@click.option(
    "--idle-if-misconfigured",
    "idle",
    is_flag=True,
    help="After a bad token, config or database, wait to be stopped, so that a container is not restarted.",
)
def run(
    db: str | None, shards: str | None, shard_count: int | None, metrics_port: int | None, idle: bool
) -> None:
    """Connects to Discord, with the token in DISCORD_TOKEN or the config file."""
    shard_ids = None if shards is None else _shard_ids(shards, shard_count)
    try:
        config, save_in = common.config_for(db), None
        if not config.token:
            config, save_in = replace(config, token=_ask_for_token()), common.config_path() or DEFAULT_PATH
        login.require_well_formed(config.token)
        logs.start_logging(config.token)
        log.info("Starting %s.", common.VERSION)
        _tune_interpreter()
        asyncio.run(until_stopped(_serve(config, shard_ids, shard_count, metrics_port, save_in)))
    except ConfigError as error:
        if idle:
            asyncio.run(until_stopped(_idle(error)))
        raise
    except (BabbleError, click.Abort):
        raise
    except Exception:
        # Python's own traceback would print the error's words, which may quote a message.
        log.exception("Stopped by a bug.")
        raise click.exceptions.Exit(1) from None
    log.info("Stopped.")


def _tune_interpreter() -> None:
    """Sets the interpreter up so that one server's slow work holds the others up as little as it can."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # Modules last as long as the process, so full collections need not go through them.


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
    if not _is_interactive():
        raise ConfigError(login.NO_TOKEN)
    common.note(f"The bot's token is on the Bot page at {login.PORTAL}.")
    return str(click.prompt("Paste it here (it stays hidden)", hide_input=True, err=True)).strip()


def _is_interactive() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    # Windows calls NUL a terminal too, but opens it as a plain file. A prompt there would wait for ever.
    return os.name != "nt" or not isinstance(getattr(sys.stdin.buffer, "raw", None), io.FileIO)


async def _serve(
    config: Config,
    shard_ids: list[int] | None,
    shard_count: int | None,
    metrics_port: int | None,
    save_token_in: Path | None,
) -> None:
    """Runs the bot until cancelled, through any outage. Raises ConfigError for what a person must fix."""
    retry = partial(background.retry_until_done, longest_pause_seconds=LONGEST_PAUSE_SECONDS)
    async with AsyncExitStack() as stack:
        # First, so that /healthz answers while the database or Discord is waited for.
        metrics = await stack.enter_async_context(_metrics_on(config.metrics_address, metrics_port))
        brain = await retry("Opening the database", partial(_open_database, config))
        stack.push_async_callback(brain.close)
        if metrics:
            metrics.brain = brain
        for starts in itertools.count(1):
            new_bot = partial(Babblebot, brain, config, shard_ids=shard_ids, shard_count=shard_count)
            bot = await retry("Logging in", partial(_log_in, new_bot))
            try:
                if metrics:
                    metrics.watch(bot)
                if save_token_in and starts == 1:  # Only now, so that a mistyped one is asked for again.
                    await _save_token(save_token_in, config.token)
                await _connect(bot)
            finally:
                await bot.close()
            log.warning("Discord wants another number of shards. Logging in again.")
            await asyncio.sleep(pause_seconds(starts))


def _metrics_on(address: str, port: int | None) -> AbstractAsyncContextManager["Metrics | None"]:
    if port is None:
        return nullcontext()
    try:
        from bot import metrics
    except ModuleNotFoundError:
        raise ConfigError('--metrics needs an extra: run pip install ".[metrics]".') from None
    return metrics.serving(address, port)


@contextmanager
def _permanent_faults_as_config_errors() -> Iterator[None]:
    """Turns a StorageError that will not pass by itself into a ConfigError, which is not tried again."""
    try:
        yield
    except StorageUnavailable:
        raise
    except StorageError as error:
        raise ConfigError(str(error)) from None


async def _open_database(config: Config) -> Brain:
    with _permanent_faults_as_config_errors():
        return await Brain.connect(config.database, key=config.key)


async def _log_in(new_bot: Callable[[], Babblebot]) -> Babblebot:
    """Returns a new bot that has logged in. Each try needs its own, as a client logs in only once."""
    bot = new_bot()
    async with AsyncExitStack() as on_failure:
        await on_failure.enter_async_context(bot)
        with (
            login.refusals_explained(),
            _permanent_faults_as_config_errors(),
        ):  # Logging in also loads the cogs.
            await bot.login(bot.config.token)
        on_failure.pop_all()
    return bot


async def _connect(bot: Babblebot) -> None:
    """Serves Discord. Returns and raises as `stay_connected` does."""
    log.info("Logged in as %s. Database: %s", bot.user, bot.brain.location)
    log.info("Invite it with %s", login.invite_link(bot))
    syncing = asyncio.create_task(sync.until_synced(bot))
    try:
        await stay_connected(bot)
    finally:
        await background.cancel([syncing])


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
