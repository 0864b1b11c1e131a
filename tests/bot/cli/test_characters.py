import json
from pathlib import Path

import pytest

from tests.bot.cli.running import babblebot

LINES = {"Ann Lee": "kites need wind", "Bob": "boats need water"}


@pytest.fixture(autouse=True)
async def _learned():
    Path("chat.jsonl").write_text(
        "\n".join(json.dumps({"author": who, "text": line}) for who, line in LINES.items())
    )
    await babblebot("learn", "chat.jsonl")


async def test_a_scene_is_one_named_line_a_line():
    status, output = await babblebot("scene", "--author", "ann lee", "--author", "bob", "water")
    lines = output.splitlines()
    assert status == 0 and 4 <= len(lines) <= 8
    assert lines == (["Bob: boats need water", "Ann Lee: kites need wind"] * 4)[: len(lines)]


@pytest.mark.parametrize(
    ("authors", "cause"),
    [
        ([], "2 to 4"),
        (["bob"], "2 to 4"),
        (["bob", "BOB"], "different"),
        (["bob", "anne lee"], "Did you mean Ann Lee"),
    ],
)
async def test_a_scene_says_what_is_wrong_with_its_cast(authors, cause):
    status, output = await babblebot("scene", *(part for author in authors for part in ("--author", author)))
    assert status == 1 and cause in output


@pytest.mark.parametrize(
    ("typed", "last"),
    [
        ("!persona bob\nkites?", "(as Bob) boats need water"),
        ("!persona as bob\n!persona off\nkites?", "kites need"),
        ("!persona bob\ntalk like ann lee", "(as Ann Lee) kites need wind"),
        ("!imitate bob", "(as Bob) boats need water"),
        ("!babble Ann Lee about water", "(as Ann Lee) kites need wind"),
        ("!voices", "Names to try: Ann Lee, Bob"),
        ("!persona carol", "Nothing has been learned from carol"),
    ],
)
async def test_a_chat_has_characters_too(typed, last):
    _, output = await babblebot("chat", "--seed", "1", typed=typed)
    assert output.splitlines()[-1].startswith(last)


async def test_a_chat_has_scenes():
    _, output = await babblebot("chat", typed="!scene bob ann lee")
    assert output.splitlines()[:2] == ["Bob: boats need water", "Ann Lee: kites need wind"]
