"""The unmodified bot as a child process, pointed at the stand-in."""

import asyncio
import inspect
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.loopback.rest import API
from tests.loopback.server import Loopback
from tests.loopback.state import Channel, Interaction, Message, User, snowflake

PROJECT = Path(__file__).parents[2]
DEADLINE_SECONDS = 30
POLL_SECONDS = 0.01

LAUNCHER = """
import runpy, discord, yarl
discord.http.Route.BASE = {api!r}
discord.Asset.BASE = {url!r}
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL({gateway!r})
{prelude}
runpy.run_module("bot", run_name="__main__", alter_sys=True)
"""


class BotProcess:
    """Runs `python -m bot run --db DB *args` in the current folder for the length of an `async with`.

    Any failure inside the block carries the bot's output, and a request for an unknown route is one.
    `env` adds to the environment, or replaces `DISCORD_TOKEN`. `prelude` is Python that the process runs
    first, to shorten a wait or to cause a fault. `python` is the interpreter.
    """

    def __init__(
        self,
        discord: Loopback,
        db: Path | str,
        *args,
        command="run",
        env=None,
        cwd=None,
        stdin=None,
        prelude="",
        python=sys.executable,
    ) -> None:
        self.discord = discord
        self._cwd = Path(cwd or Path.cwd())
        self._log = self._cwd / f"bot-{snowflake()}.log"
        self._stdin = stdin or subprocess.DEVNULL
        launcher = LAUNCHER.format(
            api=discord.url + API, url=discord.url, gateway=discord.gateway_url, prelude=prelude
        )
        self._command = [python, "-u", "-c", launcher, command, "--db", str(db), *map(str, args)]
        search_path = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
        ours = {"DISCORD_TOKEN": discord.token, "PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"}
        self._env = {**os.environ, **ours, **(env or {})}

    async def __aenter__(self):
        self._earlier_sessions = set(self.discord.gateway.sessions.values())
        # A file, because a pipe that nobody reads fills up and blocks the bot.
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self._command,
                cwd=self._cwd,
                env=self._env,
                stdin=self._stdin,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Or a prompt would go to the developer's own terminal.
            )
        return self

    async def __aexit__(self, kind, error, traceback) -> None:
        await self.kill()
        unknown = self.discord.rest.unknown_routes
        report = f"Unknown routes: {unknown}\nThe bot's output:\n{self.output}"
        if error:
            error.add_note(report)
        assert error or not unknown, report

    @property
    def output(self) -> str:
        """Standard output and standard error so far."""
        return self._log.read_text("utf-8", errors="replace")

    async def until(self, condition: Callable, what="a condition", timeout: float = DEADLINE_SECONDS):
        """Poll until `condition()` is truthy and return it. Fails at the deadline, or if the bot exits."""
        deadline = time.monotonic() + timeout
        while True:
            exit_code = self.process.poll()
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            assert exit_code is None, f"The bot exited with {exit_code} while waiting for {what}."
            assert time.monotonic() < deadline, f"Waited {timeout} s for {what}."
            await asyncio.sleep(POLL_SECONDS)

    async def logged(self, text: str, times: int = 1) -> None:
        await self.until(lambda: self.output.count(text) >= times, f"{text!r} in the log")

    async def connected(self, shards: int | None = None) -> None:
        """Wait until that many shards (by default, all) get events. `on_ready` comes 2 seconds later.

        The bot pauses 5 seconds before each identify but the first.
        """
        gateway, shards = self.discord.gateway, shards or self.discord.shard_count

        def enough() -> bool:
            live = {gateway.sessions[shard] for shard in gateway.connected_shards}
            return len(live - self._earlier_sessions) >= shards

        await self.until(enough, f"{shards} connected shard(s)", DEADLINE_SECONDS + 5 * shards)

    async def ask(self, channel: Channel, user: User, content: str, timeout=DEADLINE_SECONDS) -> Message:
        """Post a message and return the bot's next post in that channel."""
        posts, seen = self.discord.posts, len(self.discord.posts)
        self.discord.post(channel, user, content)

        def answer() -> Message | None:
            return next((sent.message for sent in posts[seen:] if sent.message.channel is channel), None)

        return await self.until(answer, f"an answer to {content!r}", timeout)

    async def click(self, message: Message, user: User, label: str) -> Interaction:
        """Press a button and wait for the bot's callback."""
        await asyncio.sleep(0.3)  # A view starts listening only after its send has returned.
        interaction = self.discord.click(message, user, label)
        await self.until(lambda: interaction.callback, f"a callback from {label!r}")
        return interaction

    async def exited(self, timeout: float = DEADLINE_SECONDS) -> int:
        """Wait for the bot to end and return its exit code."""
        await self.until(lambda: self.process.poll() is not None, "the bot to exit", timeout)
        return self.process.returncode

    async def stop(self) -> int:
        """Send SIGTERM and return the exit code. Windows has no such signal, so there this is `kill`."""
        self.process.terminate()
        return await self.exited()

    async def kill(self) -> int:
        self.process.kill()
        return await self.exited()
