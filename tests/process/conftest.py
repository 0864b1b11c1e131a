"""The bot as a real process, with a stand-in for Discord on 127.0.0.1."""

from contextlib import asynccontextmanager

import pytest

from models import Brain, Scope
from tests.loopback import BotProcess, Loopback


class Scene:
    """One server with #general, an admin and a member."""

    def __init__(self, discord, db):
        self.discord = discord
        self.db = db
        self.guild = discord.add_guild()
        self.general = discord.add_channel(self.guild)
        self.admin = discord.add_member(self.guild, "mod", admin=True)
        self.alice = discord.add_member(self.guild, "alice")

    def process(self, *args, **options):
        return BotProcess(self.discord, self.db, *args, **options)

    @asynccontextmanager
    async def bot(self, *args, **options):
        """A bot that has connected."""
        async with self.process(*args, **options) as bot:
            await bot.connected(shards=1)
            yield bot

    def say(self, text, **options):
        return self.discord.post(self.general, self.alice, text, **options)

    async def stored(self, guild=None):
        async with Brain.open(self.db, create=False) as brain:
            return sorted([message.text async for message in brain.export(Scope((guild or self.guild).id))])

    async def until_stored(self, bot, texts):
        async def is_stored():
            return await self.stored() == sorted(texts)

        await bot.until(is_stored, f"{len(texts)} messages, such as {texts[:3]}")


@pytest.fixture
async def scene(tmp_path):
    async with Loopback() as discord:
        yield Scene(discord, tmp_path / "bot.db")


@pytest.fixture
def scene_on_each_engine(database, scene):
    scene.db = database
    return scene
