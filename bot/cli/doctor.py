"""`doctor`: checks what the bot needs, and says what to do about each fault."""

import asyncio
import os
from collections.abc import Awaitable
from pathlib import Path

import click

from bot.cli import common
from bot.config import DEFAULT_PATH, Config, ConfigError
from models import BabbleError, Brain, StorageError

LOGIN_SECONDS = 30  # More suits a slow network, and delays the report of a dead one.


@click.command()
@click.option("--repair", is_flag=True, help="Rebuild the parts of the index that are wrong.")
@common.db_option
@common.run_async
async def doctor(repair: bool, db: str | None) -> None:
    """Checks the config, the database and, given a token, the login. Exits 0 only if all is well."""
    config = common.config_for(db)
    path = common.config_path() or DEFAULT_PATH
    verdicts = [
        await _report("config", asyncio.to_thread(_check_config, path, config)),
        await _report("database", _check_database(config, repair)),
        await _report("Discord", _check_login(config.token)),
    ]
    if not all(verdicts):
        raise click.exceptions.Exit(1)


async def _report(subject: str, check: Awaitable[str]) -> bool:
    try:
        common.say(f"ok     {subject}: {await check}")
    except BabbleError as fault:
        common.say(f"FAULT  {subject}: {fault}")
        return False
    return True


def _check_config(path: Path, config: Config) -> str:
    if not path.exists():
        return f"There is no {path}, so the defaults apply."
    if config.key_file and _is_public(Path(config.key_file)):
        raise ConfigError(f"Anyone on this machine can read the key. Run: chmod 600 {config.key_file}")
    if _is_public(path) and config.token and config.token.encode() in path.read_bytes():
        raise ConfigError(f"Anyone on this machine can read the token. Run: chmod 600 {path}")
    return f"{path.resolve()} is valid."


def _is_public(path: Path) -> bool:
    return os.name == "posix" and path.exists() and bool(path.stat().st_mode & 0o004)


async def _check_database(config: Config, repair: bool) -> str:
    async with Brain.open(config.database, create=False, key=config.key, progress=common.note) as brain:
        if damage := await brain.upkeep.damage():
            cause = " ".join(damage[0].split())
            raise StorageError(f"{brain.location} is damaged ({cause}). Restore a backup.")
        faults = await brain.upkeep.check_index(repair=repair)
        if faults and not repair:
            raise StorageError("The index disagrees with the messages. Run: babblebot doctor --repair")
        await brain.upkeep.check_room()
        state = "encrypted and sound" if config.key else "sound"
        return f"{brain.location} is {state}, and its index {'was rebuilt' if faults else 'agrees with it'}."


async def _check_login(token: str) -> str:
    """Uses no gateway session, so it disturbs no running bot and none of the day's allowance."""
    if not token:
        return "There is no token, so the login was not checked."

    import discord

    from bot import logs
    from bot.connection import login

    login.require_well_formed(token)
    logs.start_logging(token)
    with login.explained():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await asyncio.wait_for(client.login(token), LOGIN_SECONDS)
            flags = client.application_flags
    if not (flags.gateway_message_content or flags.gateway_message_content_limited):
        raise ConfigError(login.NO_INTENT)
    return f"The token is {client.user}'s, and Message Content Intent is on."
