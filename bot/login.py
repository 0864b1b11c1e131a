"""Getting in: the token, the invite link, and what to tell the operator when Discord refuses."""

import os
import re
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import discord

from bot.config import ConfigError
from bot.logs import describe
from models import BabbleError
from models.readers import decode

PORTAL = "https://discord.com/developers/applications"
NO_TOKEN = (
    f"There is no token. Get one on the Bot page at {PORTAL}, and put it in DISCORD_TOKEN or config.toml."
)
BAD_TOKEN = (
    f"Discord does not accept the token. Press Reset Token on the Bot page at {PORTAL}, "
    "and put the new one in DISCORD_TOKEN or config.toml."
)
NO_INTENT = f"The bot may not read messages. Switch on Message Content Intent on the Bot page at {PORTAL}."

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
)

_FATAL_CLOSE_CODES = {
    4004: BAD_TOKEN,
    4010: "Discord refused these shards. Check --shards and --shard-count.",
    4011: "Discord needs more shards. Raise --shard-count, or leave it out.",
}
_TOKEN_LINE = re.compile(r"""^[ \t]*["']?token["']?[ \t]*=[ \t]*(?:"[^"\n]*"|'[^'\n]*')""", re.MULTILINE)


def invite_link(bot: discord.Client) -> str:
    return discord.utils.oauth_url(bot.application_id or 0, permissions=PERMISSIONS, scopes=["bot"])


def require_well_formed(token: str) -> None:
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise ConfigError(
            f"The token holds a space, a quote or the like. Copy it again from the Bot page at {PORTAL}."
        )


@contextmanager
def explained() -> Iterator[None]:
    """Turns a failure to connect into one line. It is a ConfigError if trying again would not help."""
    try:
        yield
    except discord.LoginFailure:
        raise ConfigError(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise ConfigError(NO_INTENT) from None
    except (discord.ConnectionClosed, discord.HTTPException, aiohttp.ClientError, OSError) as error:
        if isinstance(error, discord.ConnectionClosed) and error.code in _FATAL_CLOSE_CODES:
            raise ConfigError(_FATAL_CLOSE_CODES[error.code]) from None
        raise BabbleError(f"Discord cannot be reached: {describe(error)}. Check the network.") from None


def save_token(path: Path, token: str) -> None:
    """Puts the token in a config file that only its owner can read, and keeps the rest as it is."""
    path = path.resolve()
    try:
        old = decode(path.read_bytes()).replace("\r\n", "\n") if path.exists() else ""
        new, replaced = _TOKEN_LINE.subn(f'token = "{token}"', old, count=1)
        new = new if replaced else f'token = "{token}"\n{old}'
        tomllib.loads(new)
        _replace_privately(path, new)
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"The token cannot be saved in {path}: {describe(error)}.") from None


def _replace_privately(path: Path, text: str) -> None:
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
        Path(draft).replace(path)
    finally:
        with suppress(FileNotFoundError):
            Path(draft).unlink()
