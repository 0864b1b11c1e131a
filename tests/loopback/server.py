"""The stand-in as a test sees it: a server to start, and things that people do on it.

Each change is dispatched to a connected bot. With `dispatch=False` it happens unannounced,
as if the bot had been offline.
"""

from datetime import UTC, datetime
from ssl import SSLContext

from aiohttp import web
from discord import ChannelType, PermissionOverwrite, Permissions

from tests.loopback import payloads
from tests.loopback.gateway import Gateway
from tests.loopback.rest import Fault, Hold, Rest
from tests.loopback.state import (
    EVERYONE_MAY,
    Channel,
    Guild,
    Interaction,
    Message,
    Role,
    User,
    World,
    snowflake,
)

FIRST_GUILD_TICK = 100_000_800_000  # A snowflake time that most shard counts divide.


class Loopback(World):
    """An async context manager. Takes any field of `World`, such as `shard_count=2`."""

    def __init__(self, *, tls: SSLContext | None = None, **settings) -> None:
        super().__init__(**settings)
        self._tls = tls
        self._port = 0
        self.users |= {user.id: user for user in (self.bot, self.owner)}
        self.gateway = Gateway(self)
        self.rest = Rest(self, self.gateway)
        self._guilds_made = 0

    async def __aenter__(self):
        app = web.Application(client_max_size=25 << 20)
        app.add_routes([web.get("/", self.gateway.serve), *self.rest.routes()])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await self.come_back()
        return self

    async def go_away(self) -> None:
        """Cut every connection and refuse new ones, until `come_back`. Sessions can be resumed."""
        await self._site.stop()
        for connection in self._runner.server.connections:
            connection.force_close()

    async def come_back(self) -> None:
        self._site = web.TCPSite(self._runner, "127.0.0.1", self._port, ssl_context=self._tls)
        await self._site.start()
        self._port = self._runner.addresses[0][1]
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._port}"

    async def __aexit__(self, *exception) -> None:
        await self.gateway.drop()
        await self._runner.cleanup()

    def fail(self, pattern: str, status: int, *, times=1, skip=0, retry_after=0.05, is_global=False) -> Fault:
        """Answer `status` to requests that match a regex such as "GET .*/messages", after `skip` of them.

        A 429 that `is_global` refuses every request but an interaction's until `retry_after` has passed.
        """
        self.rest.faults.append(Fault(pattern, status, times, skip, retry_after, is_global))
        return self.rest.faults[-1]

    def hold(self, pattern: str, *, skip=0) -> Hold:
        """Keep one request waiting, chosen as in `fail`, until the test releases it."""
        self.rest.holds.append(Hold(pattern, skip))
        return self.rest.holds[-1]

    def add_guild(self, name="guild", *, id=None, unavailable=False, dispatch=True) -> Guild:
        """A guild that the bot is in. Successive guilds fall on successive shards, starting at 0."""
        guild_id = id or (FIRST_GUILD_TICK + self._guilds_made) << 22
        self._guilds_made += 1
        everyone = Role("@everyone", Permissions(EVERYONE_MAY.value), id=guild_id)
        own_role = Role(self.bot.name, Permissions.none(), bot=self.bot)
        guild = Guild(guild_id, name, everyone, [own_role], {self.bot: [own_role]}, unavailable=unavailable)
        self.guilds[guild.id] = guild
        if dispatch and not unavailable:
            self.gateway.dispatch(guild, "GUILD_CREATE", payloads.guild(self, guild))
        return guild

    def remove_guild(self, guild: Guild, *, dispatch=True) -> None:
        del self.guilds[guild.id]
        for channel in guild.channels:
            del self.channels[channel.id]
        if dispatch:
            self.gateway.dispatch(guild, "GUILD_DELETE", {"id": str(guild.id)})

    def set_unavailable(self, guild: Guild, unavailable=True) -> None:
        guild.unavailable = unavailable
        if unavailable:
            self.gateway.dispatch(guild, "GUILD_DELETE", {"id": str(guild.id), "unavailable": True})
        else:
            self.gateway.dispatch(guild, "GUILD_CREATE", payloads.guild(self, guild) | {"unavailable": False})

    def add_role(self, guild: Guild, name: str, **permissions: bool) -> Role:
        guild.roles.append(role := Role(name, Permissions(**permissions)))
        self.gateway.dispatch(
            guild, "GUILD_ROLE_CREATE", {"guild_id": str(guild.id), "role": payloads.role(role)}
        )
        return role

    def add_member(self, guild: Guild, who: str | User, *roles: Role, admin=False, bot=False) -> User:
        """Add a new user by name, or one from another guild. An admin has Manage Server."""
        user = User(who, bot) if isinstance(who, str) else who
        self.users[user.id] = user
        guild.members[user] = (
            [*roles, self.add_role(guild, "admin", manage_guild=True)] if admin else [*roles]
        )
        return user

    def add_channel(
        self, guild: Guild, name="general", *, id=None, type=ChannelType.text, nsfw=False, dispatch=True
    ):
        return self._add(Channel(guild, name, type, nsfw, id=id or snowflake()), dispatch)

    def add_thread(self, parent: Channel, name="thread", *, members=None, archived=False, dispatch=True):
        """A public thread, or with `members` (among whom the bot may be) a private one."""
        kind = ChannelType.public_thread if members is None else ChannelType.private_thread
        thread = Channel(parent.guild, name, kind, parent=parent, members=list(members or ()))
        thread.archived_at = datetime.now(UTC) if archived else None
        return self._add(thread, dispatch and not archived)

    def _add(self, channel: Channel, dispatch: bool) -> Channel:
        self.channels[channel.id] = channel
        channel.guild.channels.append(channel)
        if dispatch:
            self._announce(channel, "CREATE")
        return channel

    def overwrite(self, channel: Channel, target: Role | User, *, dispatch=True, **permissions: bool) -> None:
        """Replace one overwrite: `overwrite(channel, guild.everyone, view_channel=False)`."""
        channel.overwrites[target] = PermissionOverwrite(**permissions).pair()
        if dispatch:
            self._announce(channel, "UPDATE")

    def delete_channel(self, channel: Channel, *, dispatch=True) -> None:
        """Delete a thread, or a channel with its threads."""
        for gone in [each for each in channel.guild.channels if channel in (each, each.parent)]:
            channel.guild.channels.remove(gone)
            del self.channels[gone.id]
        if dispatch:
            self._announce(channel, "DELETE")

    def _announce(self, channel: Channel, change: str) -> None:
        if channel.parent:
            self.gateway.dispatch_in(channel, f"THREAD_{change}", payloads.channel(channel))
        else:
            self.gateway.dispatch(channel.guild, f"CHANNEL_{change}", payloads.gateway_channel(self, channel))

    def post(self, channel, author, content, *, at=None, reply_to=None, files=(), dispatch=True) -> Message:
        """Say something now, or at the datetime `at`. `files` are pairs of a name and bytes."""
        message = Message(channel, author, content, snowflake(at), reply_to=reply_to, files=tuple(files))
        channel.add(message)
        if dispatch:
            self.gateway.dispatch_in(channel, "MESSAGE_CREATE", payloads.message_event(self, message))
        return message

    def edit(self, message: Message, content: str, *, dispatch=True) -> None:
        message.content, message.edited_at = content, datetime.now(UTC)
        if dispatch:
            self.gateway.dispatch_in(message.channel, "MESSAGE_UPDATE", payloads.message_event(self, message))

    def react(self, message: Message, user: User) -> None:
        """Add a laugh to a message."""
        message.laughs += 1
        self.gateway.dispatch_in(message.channel, "MESSAGE_REACTION_ADD", payloads.laugh_event(message, user))

    def delete(self, *messages: Message, dispatch=True) -> None:
        """Delete one message, or several of one channel in bulk."""
        channel, ids = messages[0].channel, [str(message.id) for message in messages]
        for message in messages:
            channel.remove(message)
        if dispatch and len(ids) == 1:
            self.gateway.dispatch_in(channel, "MESSAGE_DELETE", payloads.place(channel) | {"id": ids[0]})
        elif dispatch:
            self.gateway.dispatch_in(channel, "MESSAGE_DELETE_BULK", payloads.place(channel) | {"ids": ids})

    def slash(self, channel: Channel, user: User, command: str, /, **options) -> Interaction:
        return self._interact(
            Interaction(channel, user), payloads.slash_command(self, channel, command, options)
        )

    def click(self, message: Message, user: User, label: str) -> Interaction:
        """Press a button at once. `BotProcess.click` also waits for the bot to be listening."""
        data = {"component_type": 2, "custom_id": message.buttons[label]}
        return self._interact(Interaction(message.channel, user, message), data)

    def _interact(self, interaction: Interaction, data: dict) -> Interaction:
        self.interactions[interaction.id] = interaction
        event = payloads.interaction(self, interaction, data)
        self.gateway.dispatch(interaction.channel.guild, "INTERACTION_CREATE", event)
        return interaction
