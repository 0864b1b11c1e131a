"""The `babblebot` command."""

import gc
import io
import sys
from contextlib import suppress
from importlib import import_module

import click

from bot.cli.common import VERSION, note
from bot.cli.stopping import exit_on_signal
from bot.config import ConfigError
from models import BabbleError

EXIT_CONFIG = 78  # EX_CONFIG, which tells a supervisor that a restart would not help.
# New objects between two garbage collections. With Python's own 700, a flood or an import sets off a full
# collection every second, each of which takes tens of milliseconds. More would leave garbage lying longer.
COLLECTION_THRESHOLD = 10_000

# Each subcommand's module is imported only when it runs, so that `babble` never waits for discord.py.
_MODULES = {
    "run": "run",
    "chat": "chat",
    "learn": "learn",
    "babble": "speak",
    "reply": "speak",
    "scene": "speak",
    "complete": "stats",
    "stats": "stats",
    "voices": "stats",
    "verify": "stats",
    "forget": "privacy",
    "unblock": "privacy",
    "export": "privacy",
    "doctor": "doctor",
    "backup": "backups",
    "restore": "backups",
    "copy": "backups",
    "upgrade": "backups",
}


class Subcommands(click.Group):
    """The subcommands, each imported only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Returns their names, in the order of --help."""
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Imports and returns a subcommand, or None if there is no such one."""
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"bot.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        """Runs a subcommand, and turns an expected failure into one line and an exit status."""
        try:
            super().invoke(ctx)
        except click.UsageError as error:
            name = error.ctx.command_path if error.ctx else "babblebot"
            _fail(ctx, f"{error.format_message()} See: {name} --help", error.exit_code)
        except BabbleError as error:
            _fail(ctx, str(error), EXIT_CONFIG if isinstance(error, ConfigError) else 1)
        except BrokenPipeError:
            raise  # As after `| head`, which click ends quietly.
        except OSError as error:
            _drop_unwritable_output()
            _fail(ctx, f"Input or output failed: {error.strerror or type(error).__name__}.", 1)


def _drop_unwritable_output() -> None:
    """Closes standard output if it is broken, or Python would fail again on it at exit."""
    try:
        print(end="", flush=True)
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


def _fail(ctx: click.Context, cause: str, status: int) -> None:
    note(f"Error: {' '.join(cause.splitlines())}")
    ctx.exit(status)


@click.group(cls=Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="%(version)s")
def cli() -> None:
    """Learns how each channel talks, and babbles back: in Discord, or right here."""


def main() -> None:
    """Runs `babblebot`, with the standard streams set to UTF-8."""
    if sys.argv[1:2] == ["run"]:
        exit_on_signal()  # Importing discord.py takes a while, and a container ignores SIGTERM by default.
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A supervisor may start us with it closed.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Pipes on Windows would otherwise use a code page.
            stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
    gc.set_threshold(COLLECTION_THRESHOLD)
    gc.freeze()  # Modules last as long as the process. Collecting them as it ends would take some 25 ms.
    # Click's own expansion of wildcards would also take words such as "why?".
    cli(prog_name="babblebot", windows_expand_args=False)
