from itertools import pairwise
from random import Random

from models import Message, Scope, scene

CHAIN = ["apples", "bananas", "cherries", "damsons", "elderberries", "figs", "grapes", "hazelnuts", "kiwis"]


async def test_each_line_takes_up_the_one_before_and_nobody_speaks_twice_in_a_row(stored):
    shapes = {"ann": "I would swap {} for {} any day", "bob": "Nobody mixes {} with {} in winter"}
    for author, shape in shapes.items():
        await stored.learn_many(
            Message(shape.format(*pair), author=author, channel=author) for pair in pairwise(CHAIN)
        )
    followed = total = 0
    for seed in range(6):
        lines = await scene(stored, Scope(authors=list(shapes)), "figs", Random(seed))
        assert 4 <= len(lines) <= 8 and "figs" in lines[0].babble.text
        for one, next_one in pairwise(lines):
            assert one.speaker != next_one.speaker
            followed += bool(set(CHAIN) & set(one.babble.text.split()) & set(next_one.babble.text.split()))
            total += 1
    assert followed >= 0.8 * total  # By chance it would be about a third.
