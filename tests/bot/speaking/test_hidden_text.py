"""Every command is run in two servers that differ only in their hidden text, and must answer alike."""

import re
from functools import partial
from random import Random

import discord
import pytest
from discord import PermissionOverwrite

from models import Message
from models.storage.bot_data.samples import FILES as SAMPLES
from tests.bot.conftest import World
from tests.bot.spoiler_flags import SpoilerFlags

# What is typed after each command, besides nothing at all. A command that is not listed gets ANY.
ANY = ["otter"]
SOURCES = ["server", "as mole", "as molf", "{bob}", "{staff}", "{spoiler}", "like mole", "bob", "staff"]
ARGUMENTS = {
    "babble": [*SOURCES, "server otter", "server start:otter", "server order:1", "server letters:9"],
    "stats": SOURCES,
    "complete": ["otter", "kites", "{staff} otter"],
    "listen on": ["{staff}", "all"],
    "backfill": ["server", "server 2", "stop"],
    "block": ["otter", "badger", "plan"],
    "reset": [
        *("as mole", "as molf", "bob", "{thread}", "{staff} {bob} since 1h", "{spoiler}", "{bob}"),
        *("{general}", "since 1h", "server"),
    ],
    "settings prefix": ["!"],
    "settings learn": ["everyone"],
    "settings source": ["server"],
    "persona": ["as mole", "{bob}", "off"],
    "scene": ["alice and mole", "{bob} alice"],
    "hush": ["off"],
}
LAST = ["why", "listen on", "backfill", "block", "reset", "forgetme"]  # They change what is stored.


class Scene:
    """#general, which everyone sees, and one place of each kind that is hidden from it."""

    def __init__(self, world):
        self.world = world
        self.answers = []
        self._seen = {}

    async def build(self):
        world = self.world
        no_history = {
            world.bot.user: PermissionOverwrite(read_message_history=False),
            world.admin: PermissionOverwrite(view_channel=False),
        }
        self.places = {
            "staff": await world.channel("staff", only=[world.alice, world.admin]),
            "owners": await world.channel("owners", only=[world.alice]),
            "adults": await world.channel("adults", nsfw=True),
            "spoiler": await world.channel("spoiler"),
            "thread": await world.thread(world.general, "plans", private=True),
            "unreadable": world.guild.create_text_channel("unreadable", overwrites=no_history),
        }
        self.suspects = [world.bob, world.admin, world.add_member("carol"), world.add_member("dave")]
        await world.teach(world.alice, "kites plan ahead")

    async def hide_text(self):
        world = self.world
        for place in self.places.values():
            for who in (world.alice, *self.suspects):
                said = world.env.backend.create_message(place.id, who.id, "otter plan", broadcast=False)
                parent = world.general.id if place is self.places["thread"] else None
                where = {"channel_id": place.id, "parent_id": parent}
                await world.brain.learn(
                    Message("otter plan", world.guild.id, id=said.id, author_id=who.id, **where)
                )
            await world.brain.learn(Message("kites otter", world.guild.id, author="mole", **where))
            world.env.backend.create_message(place.id, world.alice.id, "badger plan", broadcast=False)

    async def run_everything(self, form):
        world = self.world
        mentions = {name: place.mention for name, place in self.places.items()}
        mentions |= {"general": world.general.mention, "bob": world.bob.mention}
        self.answers.append(await world.admin.autocomplete(world.general, "reset", "as", ""))
        await world.say(world.admin, f"{world.bot.user.mention} otter")
        names = sorted(command.qualified_name for command in world.bot.walk_commands())
        for name in [*(name for name in names if name not in LAST), *LAST]:
            if name == "why":
                await world.say(world.admin, "!babble server")
            if name in ("privacy", "forgetme"):
                await self._import_ownerless_text()
            for text in ["", *ARGUMENTS.get(name, ANY)] if name != "reset" else [*ARGUMENTS[name], ""]:
                await form(world, name, text.format(**mentions))
                await self._note_answers(f"{name} {text}")

    async def _import_ownerless_text(self):
        """The one exception: a member must be told of imports that `forgetme` cannot reach, hidden or not."""
        world = self.world
        await world.brain.learn(Message("kites plan ahead", world.guild.id, channel_id=world.general.id))

    async def _note_answers(self, asked):
        """Records each post that is new or changed, and presses any button that goes on to do something."""
        world = self.world
        for post in [*world.posts(viewer=world.admin), *world.posts(world.admin.user.dm_channel)]:
            buttons = [button.label for row in post.components for button in row.children]
            answer = (_without_ids(post.content), buttons, post.flags.ephemeral)
            if self._seen.get(post.id) != answer:
                self._seen[post.id] = answer
                self.answers.append((asked, *answer))
                for label in {"Confirm", "Backfill", "Forget"}.intersection(buttons):
                    await world.press(world.admin, post, label)
                    await self._note_answers(f"{asked}, then {label}")
                    return


def _without_ids(text):
    return re.sub(r"\d{10,}", "ID", text)


async def typed(world, name, text):
    await world.say(world.admin, f"!{name} {text}")


async def slashed(world, name, text):
    command = world.bot.get_command(name).app_command
    if isinstance(command, discord.app_commands.Group):
        command = command.get_command("show")
    option = next(iter(command.parameters), None)
    if text and option and (not option.choices or text in [choice.value for choice in option.choices]):
        await world.slash(world.admin, command.qualified_name, **{option.display_name: text})
    elif not text and not (option and option.required):
        await world.slash(world.admin, command.qualified_name)


async def answers_in(path, config, form, *, has_hidden_text):
    world = World(path, config)
    try:
        await world.start()
        world.brain.speak = partial(world.brain.speak, rng=Random(0))
        world.bot.get_cog("Characters").rng = Random(0)
        scene = Scene(world)
        await scene.build()
        if has_hidden_text:
            await scene.hide_text()
        await scene.run_everything(form)
        return scene.answers
    finally:
        await world.stop()


@pytest.mark.parametrize("form", [typed, slashed])
async def test_no_answer_to_an_admin_depends_on_hidden_text(
    tmp_path, config, monkeypatch, no_matplotlib, no_pauses, form
):
    SpoilerFlags(monkeypatch).names.add("spoiler")
    without = await answers_in(tmp_path / "without.db", config, form, has_hidden_text=False)
    with_hidden = await answers_in(tmp_path / "with.db", config, form, has_hidden_text=True)
    assert with_hidden == without
    assert "Something went wrong" not in str(without)
    for reached in (
        "kites plan ahead",
        "Blocked.",
        "Erased",
        "Forgot",
        "Backfill of the listened channels done",
    ):
        assert reached in str(without)


@pytest.mark.parametrize("erasure", ["!block otter", "!reset server", "!reset since 1h", "!reset {staff}"])
async def test_an_erasure_reaches_hidden_text_and_says_so_without_a_number(world, erasure):
    staff = await world.channel("staff", only=[world.alice])
    await world.teach(world.alice, "otter plan", "otter den", channel=staff)
    question = await world.post(world.admin, erasure.format(staff=staff.mention))
    for answer in (question.content, await world.press(world.admin, question, "Confirm")):
        assert "hidden" in answer and not re.search(r"\d", re.sub(r"<.*?>", "", answer))
    assert await world.stored() == []


async def test_forget_does_not_count_a_source_that_has_since_been_hidden(world):
    other = await world.channel("other")
    await world.teach(world.alice, "otter plan", channel=other)
    await world.say(world.bob, "!babble server")
    sources = await world.post(world.bob, "!why")
    world.bot.get_channel(other.id).nsfw = True
    assert "Forgot 1" not in await world.press(world.admin, sources, "Forget")
    assert await world.stored() == []


async def test_who_spoke_first_in_a_hidden_channel_breaks_no_tie(world):
    staff = await world.channel("staff", only=[world.alice])
    for channel, author in ((staff, "vole"), (world.general, "mole"), (world.general, "vole")):
        await world.brain.learn(Message("hello", world.guild.id, channel_id=channel.id, author=author))
    offered = await world.bob.autocomplete(world.general, "babble", "as", "")
    assert [choice["value"] for choice in offered] == ["mole", "vole", *SAMPLES]
