import pytest

LINES = {"alice": "kites need wind", "bob": "boats float", "carol": "cats purr", "dave": "dogs dig"}


@pytest.fixture
async def players(world):
    players = {"alice": world.alice, "bob": world.bob} | {
        name: world.add_member(name) for name in ("carol", "dave")
    }
    for name, player in players.items():
        await world.teach(player, LINES[name])
    return players


def imitated(game):
    return next(name for name, line in LINES.items() if game.content.endswith(line))


async def test_one_vote_a_person_and_then_the_reveal(world, players):
    game = await world.post(world.alice, "!guess")
    assert {button.label for button in game.components[0].children} == set(LINES)
    right = imitated(game)
    wrong = next(name for name in LINES if name != right)
    assert await world.press(world.alice, game, right) == "Got your vote."
    assert await world.press(world.bob, game, wrong) == "Got your vote."
    assert await world.press(world.bob, game, right) == "You have voted already."
    assert await world.ask(world.bob, "!why") == "I have no messages to show for that one."
    assert (await world.ask(world.bob, "!guess")).startswith("A game is on here already.")

    await world.env.advance_time(21)  # Thirty seconds in all, however many voted meanwhile.
    assert world.last_post().content == f"It was **{right}**!\n1 of 2 got it: alice."
    assert not world.reread(game).components
    assert "That came from" in await world.ask(world.bob, "!why")


async def test_the_slash_form_plays_too(world, players):
    game = await world.slash(world.alice, "guess")
    await world.env.advance_time(31)
    assert world.last_post().content == f"It was **{imitated(game)}**!\nNobody voted."


@pytest.mark.parametrize("reason", ["left", "said no"])
async def test_only_current_and_willing_members_are_suspects(world, players, reason):
    if reason == "left":
        world.guild.remove_member(players["dave"])
    else:
        await world.say(players["dave"], "!imitation off")
    assert (await world.ask(world.alice, "!guess")).startswith("The game needs four members")
