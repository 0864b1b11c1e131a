"""The real bot and a real database, in a simulated Discord.

async def test_it_speaks(world):
    await world.ask(world.alice, "!learn kites need wind")
    assert await world.ask(world.bob, "!babble") == "kites need wind"
"""

from contextlib import AsyncExitStack

import discord
import pytest
import simcord
from simcord.builders import ChannelHandle
from simcord.results import to_discord_message

from bot.app import Babblebot
from bot.config import Config
from models import Brain, Scope


class Simulator(simcord.Env):
    async def _settle_internal(self, **options):
        """It would look only every 50 ms for the bot to be idle, which is most of a test's time."""
        await super()._settle_internal(**options | {"idle": 0.003})


class World:
    """One server with #general, an admin and two members. Each thing that someone does takes two seconds."""

    def __init__(self, path, config):
        self.path = path
        self.config = config
        self._running = AsyncExitStack()
        self.env = None

    @property
    def bot(self):
        return self.env.bot

    async def start(self):
        self.env = Simulator(await self._new_bot(), settle_timeout=30)
        await self.env.start()
        self.guild = self.env.create_guild("Garden")
        self.general = self.guild.create_text_channel("general")
        self.admin = self.add_admin("mod")
        self.alice = self.add_member("alice")
        self.bob = self.add_member("bob")
        await self.settle()

    async def restart(self):
        await self.stop_bot()
        await self.start_bot()

    async def stop_bot(self):
        """Until `start_bot`, change Discord through `env.backend`, and the bot hears nothing of it."""
        await self.env.settle()
        await self._running.aclose()
        await self.env._detach_bot()

    async def start_bot(self):
        await self.env.restart_bot(await self._new_bot())
        await self.settle()

    async def stop(self):
        try:
            await self._running.aclose()
        finally:
            if self.env:
                await self.env.shutdown()

    async def settle(self):
        await self.env.settle()
        for guild in self.bot.guilds:  # The simulator leaves the tags off the bot's own role.
            for role in (role for role in guild.roles if role.managed):
                role.tags = discord.RoleTags({"bot_id": self.bot.user.id})

    async def _new_bot(self):
        self.brain = await self._running.enter_async_context(Brain.open(self.path))
        bot = Babblebot(self.brain, self.config, shard_count=1)
        self._running.push_async_callback(bot.close)  # The simulator never does.
        return bot

    # Setting the scene

    def add_member(self, name, *, guild=None, roles=(), nick=None):
        return (guild or self.guild).add_member(self.env.create_user(name), roles=roles, nick=nick)

    def add_admin(self, name, *, guild=None):
        permissions = discord.Permissions(manage_guild=True, manage_messages=True)
        role = (guild or self.guild).create_role("Mods", permissions=permissions)
        return self.add_member(name, guild=guild, roles=[role])

    def add_moderator(self, name):
        role = self.guild.create_role("Helpers", permissions=discord.Permissions(manage_messages=True))
        return self.add_member(name, roles=[role])

    async def offer_every_command(self):
        """Overrides who sees each slash command, as a server can under Integrations."""
        for command in await self.bot.tree.fetch_commands():
            self.guild.set_command_permissions(command.id, {self.guild.default_role: True})

    async def channel(self, name, *, only=None, nsfw=False):
        """A text channel. `only` lists the roles and members who see it, besides the bot."""
        overwrites = {}
        if only is not None:
            overwrites[self.guild.default_role] = discord.PermissionOverwrite(view_channel=False)
            for viewer in (*only, self.bot.user):
                overwrites[viewer] = discord.PermissionOverwrite(view_channel=True)
        channel = self.guild.create_text_channel(name, overwrites=overwrites)
        await self.settle()
        self.bot.get_channel(channel.id).nsfw = nsfw  # The simulator has no such flag.
        return channel

    async def thread(self, parent, name, *, owner=None, private=False):
        kind = discord.ChannelType.private_thread if private else discord.ChannelType.public_thread
        thread = self.env.backend.create_thread(parent.id, name, (owner or self.alice).id, type=kind.value)
        await self.settle()
        return ChannelHandle(self.env, parent.guild, thread)

    def tick(self, seconds=2):
        """The simulator's clock stands still, but the bot tells what came first by the time in an id."""
        self.env.backend.advance_clock(seconds)

    # Talking

    async def say(self, who, text, channel=None, **options):
        """Returns the member's own message."""
        self.tick()
        return await who.send(channel or self.general, text, **options)

    async def post(self, who, text, channel=None, **options):
        """Returns the bot's last answer as a message, or None if it kept quiet."""
        said = await self.say(who, text, channel, **options)
        return self.last_post(channel, viewer=who, after=said.id)

    async def ask(self, who, text, channel=None, **options):
        """Returns the text of the bot's last answer, or None if it kept quiet."""
        answer = await self.post(who, text, channel, **options)
        return answer and answer.content

    async def slash(self, who, name, channel=None, /, **options):
        """Returns the bot's last answer, which has `content` and `ephemeral`."""
        self.tick()
        result = await who.slash(channel or self.general, name, **options)
        return (result.followups or [result.response])[-1]

    async def press(self, who, message, label):
        """Returns what the bot told the presser apart, if anything, or else the message's new text."""
        self.tick()
        result = await who.click(message, label=label)
        if answers := [answer for answer in (result.response, *result.followups) if answer]:
            return answers[-1].content
        return self.reread(message).content

    async def confirm(self, who, text, channel=None):
        """Gives a command, presses Confirm, and returns the outcome."""
        return await self.press(who, await self.post(who, text, channel), "Confirm")

    async def teach(self, who, *lines, channel=None):
        """Returns the `!learn` messages."""
        return [await self.say(who, f"!learn {line}", channel) for line in lines]

    # Looking

    def posts(self, channel=None, *, viewer=None, after=0):
        return [
            to_discord_message(self.env, message)
            for id, message in sorted(self.env.backend.messages[(channel or self.general).id].items())
            if id > after
            and message.author_id == self.bot.user.id
            and message.visible_to(viewer and viewer.id)
        ]

    def last_post(self, channel=None, *, viewer=None, after=0):
        posts = self.posts(channel, viewer=viewer, after=after)
        return posts[-1] if posts else None

    def reread(self, message):
        channel_id = getattr(message, "channel_id", None) or message.channel.id
        return self.env.backend.get_message(channel_id, message.id)

    async def stored(self, guild=None):
        """The text of everything that a server has taught, sorted."""
        scope = Scope((guild or self.guild).id, voices=True)
        return sorted([message.text async for message in self.brain.export(scope, with_blocked=True)])


def _is_a_crash(record):
    return record.name.startswith("bot.") and bool(record.exc_info or getattr(record, "is_bug", False))


@pytest.fixture
def config():
    return Config()


@pytest.fixture
def no_pauses(tune):
    """Every `World` needs this: a pause while other jobs wait would never end on the simulator's clock."""
    tune(recheck_seconds_per_page=0.001, write_turn_seconds=float("inf"), rest=0)


@pytest.fixture
async def world(tmp_path, config, caplog, no_pauses):
    world = World(tmp_path / "bot.db", config)
    try:
        await world.start()
        yield world
    finally:  # An open database would keep a failed run from ever exiting.
        await world.stop()
    crashes = [record.getMessage() for record in caplog.get_records("call") if _is_a_crash(record)]
    assert not crashes, "\n".join(crashes)
