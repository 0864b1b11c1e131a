"""A stand-in for Discord on 127.0.0.1, for tests and benchmarks that run the bot as a process.

For example:

    async with Loopback() as discord:
        general = discord.add_channel(discord.add_guild())
        ada = discord.add_member(general.guild, "ada", admin=True)
        async with BotProcess(discord, tmp_path / "bot.db") as bot:
            await bot.connected()
            answer = await bot.ask(general, ada, "!babble")
            assert await bot.stop() == 0
"""

from tests.loopback.process import BotProcess
from tests.loopback.server import Loopback

__all__ = ["BotProcess", "Loopback"]
