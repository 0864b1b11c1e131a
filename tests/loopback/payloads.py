"""The state in Discord's JSON shapes."""

import re
from urllib.parse import quote

from discord import ChannelType, Permissions
from discord.utils import snowflake_time

from tests.loopback.state import Channel, Guild, Interaction, Message, Role, User, World

LONG_AGO = "2020-01-01T00:00:00+00:00"
LAUGH = {"id": None, "name": "😂"}
OBFUSCATED = 1 << 17  # The flag on a channel that the bot cannot view.


def user(who: User) -> dict:
    return {"id": str(who.id), "username": who.name, "discriminator": "0", "avatar": None, "bot": who.bot}


def member(where: Guild, who: User) -> dict:
    roles = [str(held.id) for held in where.members[who]]
    return {"user": user(who), "roles": roles, "joined_at": LONG_AGO, "flags": 0}


def role(it: Role) -> dict:
    managed = {"managed": True, "tags": {"bot_id": str(it.bot.id)}} if it.bot else {}
    return {"id": str(it.id), "name": it.name, "permissions": str(it.permissions.value), **managed}


def application(world: World) -> dict:
    return {
        "id": str(world.bot.id),
        "name": world.bot.name,
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "owner": user(world.owner),
        "verify_key": "",
        "flags": world.application_flags,
    }


def channel(it: Channel) -> dict:
    last_message_id = str(it.message_ids[-1]) if it.message_ids else None
    data = {"id": str(it.id), "type": it.type.value, "last_message_id": last_message_id}
    if it.guild is None:
        return data | {"recipients": [user(who) for who in it.members]}
    data |= {"guild_id": str(it.guild.id), "name": it.name}
    if it.parent:
        return data | {
            "parent_id": str(it.parent.id),
            "owner_id": str(it.guild.id),
            "message_count": len(it.messages),
            "member_count": len(it.members),
            "thread_metadata": {
                "archived": it.archived_at is not None,
                "auto_archive_duration": 1440,
                "archive_timestamp": (it.archived_at or snowflake_time(it.id)).isoformat(),
            },
        }
    if it.type in (ChannelType.voice, ChannelType.stage_voice):
        data |= {"bitrate": 64000, "user_limit": 0}
    overwrites = [
        {
            "id": str(who.id),
            "type": int(isinstance(who, User)),
            "allow": str(yes.value),
            "deny": str(no.value),
        }
        for who, (yes, no) in it.overwrites.items()
    ]
    return data | {"position": 0, "nsfw": it.nsfw, "permission_overwrites": overwrites}


def gateway_channel(world: World, it: Channel) -> dict:
    """As the gateway sends it: one that the bot cannot view has neither its name nor its overwrites."""
    if it.permissions_for(world.bot).view_channel:
        return channel(it)
    denial = {"id": str(it.guild.id), "type": 0, "allow": "0", "deny": str(Permissions.view_channel.flag)}
    return channel(it) | {
        "name": "___hidden___",
        "flags": OBFUSCATED,
        "nsfw": False,
        "last_message_id": None,
        "permission_overwrites": [denial],
    }


def guild(world: World, it: Guild) -> dict:
    """As a bot without the members intent gets it: no one else, and only the active threads it can see."""
    return {
        "id": str(it.id),
        "name": it.name,
        "owner_id": str(world.owner.id),
        "member_count": len(it.members),
        "roles": [role(each) for each in (it.everyone, *it.roles)],
        "members": [member(it, world.bot)],
        "channels": [gateway_channel(world, each) for each in it.channels if not each.parent],
        "threads": active_threads(world, it),
    }


def active_threads(world: World, where: Guild) -> list[dict]:
    active = (each for each in where.channels if each.parent and not each.archived_at)
    return [channel(each) for each in active if each.permissions_for(world.bot).view_channel]


def message(world: World, it: Message) -> dict:
    """As REST sends it: with no guild id and no member."""
    named = map(int, re.findall(r"<@!?(\d+)>", it.content))
    data = {
        "id": str(it.id),
        "channel_id": str(it.channel.id),
        "type": 19 if it.reply_to else 0,
        "author": user(it.author),
        "content": it.content,
        "timestamp": snowflake_time(it.id).isoformat(),
        "edited_timestamp": it.edited_at and it.edited_at.isoformat(),
        "mentions": [user(world.users[user_id]) for user_id in named if user_id in world.users],
        "mention_roles": re.findall(r"<@&(\d+)>", it.content),
        "mention_everyone": False,
        "attachments": [attachment(world, it, *file) for file in it.files],
        "embeds": it.embeds,
        "components": it.components,
        "flags": it.flags,
    }
    if it.laughs:
        counts = {"count": it.laughs, "count_details": {"normal": it.laughs, "burst": 0}}
        data["reactions"] = [{"emoji": LAUGH, "me": False, "me_burst": False, **counts}]
    if target := it.reply_to:
        data["message_reference"] = {"message_id": str(target.id), "channel_id": str(target.channel.id)}
        data["referenced_message"] = message(world, target) if target.id in target.channel.messages else None
    return data


def attachment(world: World, to: Message, name: str, content: bytes) -> dict:
    url = f"{world.url}/attachments/{to.channel.id}/{to.id}/{quote(name)}"
    return {"id": str(to.id), "filename": name, "size": len(content), "url": url, "proxy_url": url}


def message_event(world: World, it: Message) -> dict:
    data = message(world, it) | place(it.channel)
    if where := it.channel.guild:
        if it.author in where.members:
            data["member"] = member(where, it.author)
        for mention in data["mentions"]:
            if who := where.member(int(mention["id"])):
                mention["member"] = member(where, who)
    return data


def laugh_event(to: Message, who: User) -> dict:
    ids = {"message_id": str(to.id), "message_author_id": str(to.author.id), "user_id": str(who.id)}
    return place(to.channel) | ids | {"emoji": LAUGH, "type": 0}


def place(it: Channel) -> dict:
    return {"channel_id": str(it.id)} | ({"guild_id": str(it.guild.id)} if it.guild else {})


def interaction(world: World, it: Interaction, data: dict) -> dict:
    payload = place(it.channel) | {
        "id": str(it.id),
        "application_id": str(world.bot.id),
        "type": 3 if it.message else 2,
        "token": str(it.id),
        "version": 1,
        "data": data,
        "channel": channel(it.channel),
        "app_permissions": str(it.channel.permissions_for(world.bot).value),
        "attachment_size_limit": 10 << 20,
    }
    if it.message:
        payload["message"] = message(world, it.message)
    if it.channel.guild is None:
        return payload | {"user": user(it.user)}
    permissions = str(it.channel.permissions_for(it.user).value)
    return payload | {"member": member(it.channel.guild, it.user) | {"permissions": permissions}}


def slash_command(world: World, where: Channel, name: str, values: dict) -> dict:
    """A use of the synced command `name`, such as "listen on", with each option typed as it was synced."""
    path, choices = [], world.commands
    for word in name.split():
        synced = {choice["name"]: choice for choice in choices}
        assert word in synced, f"/{name} is not synced; found {list(synced)}"
        path.append(synced[word])
        choices = synced[word].get("options", [])

    types = {option["name"]: option["type"] for option in choices}
    options, resolved = [], {"users": {}, "members": {}, "channels": {}}
    for key, value in values.items():
        if isinstance(value, User):
            resolved["users"][str(value.id)] = user(value)
            if where.guild and value in where.guild.members:
                resolved["members"][str(value.id)] = member(where.guild, value)
        elif isinstance(value, Channel):
            resolved["channels"][str(value.id)] = channel(value) | {"permissions": "0"}
        plain = str(value.id) if isinstance(value, User | Channel) else value
        options.append({"name": key, "type": types[key], "value": plain})
    for step in reversed(path[1:]):
        options = [{"name": step["name"], "type": step["type"], "options": options}]
    return {"id": path[0]["id"], "name": path[0]["name"], "type": 1, "options": options, "resolved": resolved}
