from collections import Counter

import pytest

from models.statistics import signature

GRAMMAR = Counter({"of": 900, "was": 700, "and": 600, "her": 500})
BOOK = GRAMMAR + Counter(emma=400, highbury=30, tea=30) + Counter(f"word{number}" for number in range(200))


@pytest.mark.parametrize(
    ("others", "telling"),
    [
        (Counter(lol=3, tea=1), ["highbury"]),
        (Counter({"of": 100, "was": 20, "and": 90, "her": 1, "lol": 2_000, "tea": 50}), ["emma", "highbury"]),
    ],
    ids=["beside a few lines", "beside a long chat"],
)
def test_a_books_signature_is_not_its_grammar(others, telling):
    assert signature(BOOK, others) == telling
