import json
from random import Random

import pytest

from bot.cli.chat import DEMO
from models import Brain, Message


@pytest.fixture
def rng():
    return Random(1)


@pytest.fixture
def teach(stored):
    async def teach(*texts, **fields):
        await stored.learn_many(Message(text, **fields) for text in texts)
        return stored

    return teach


@pytest.fixture(scope="session")
def demo_lines():
    return [json.loads(line) for line in DEMO.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
async def demo(database, demo_lines):
    async with Brain.open(database) as brain:
        await brain.learn_many(Message(**line) for line in demo_lines)
        yield brain
