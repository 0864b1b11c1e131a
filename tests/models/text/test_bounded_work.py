"""Work on text grows with its length and no faster, counted in steps.

A step is a line of Python that runs, or a character that a module's pattern is handed. That shows loops
that go over a text again and again. It cannot show backtracking inside one call of a pattern, nor what
built-ins such as slicing do. `python -m benchmarks.text_growth` times those.
"""

import re
import sys

import pytest
import regex

from bot.core import arguments, wording
from models.patterns import LazyPattern
from models.text import cleaning, links, marks, phrases, secret_numbers, secrets, segmenting
from models.text.cleaning import MOST_MARKS_IN_A_ROW
from models.text.words import GAP

MODULES = (arguments, wording, cleaning, links, marks, phrases, secret_numbers, secrets, segmenting)


class Steps:
    def __init__(self):
        self.count = 0

    def of(self, function, text):
        function(text)  # The first call may load a segmenter.
        self.count, previous = 0, sys.gettrace()
        sys.settrace(self._trace)
        try:
            function(text)
        finally:
            sys.settrace(previous)
        return self.count

    def _trace(self, _frame, _event, _argument):
        self.count += 1
        return self._trace


class CountingPattern:
    def __init__(self, pattern, steps):
        self._pattern, self._steps = pattern, steps

    def match(self, text, start=0):
        found = self._pattern.match(text, start)
        self._steps.count += found.end() - start if found else 1
        return found

    def search(self, text, start=0):
        found = self._pattern.search(text, start)
        self._steps.count += (found.end() if found else len(text)) - start
        return found

    def finditer(self, text, start=0, end=sys.maxsize):
        self._steps.count += len(text[start:end])
        return self._pattern.finditer(text, start, min(end, len(text)))  # regex on Windows takes 32 bits.

    def findall(self, text):
        self._steps.count += len(text)
        return self._pattern.findall(text)

    def sub(self, replacement, text):
        self._steps.count += len(text)
        return self._pattern.sub(replacement, text)


@pytest.fixture
def steps(monkeypatch):
    steps = Steps()
    for module in MODULES:
        for name, value in list(vars(module).items()):
            if isinstance(value, LazyPattern | re.Pattern | regex.Pattern):
                monkeypatch.setattr(module, name, CountingPattern(value, steps))
    return steps


def phones_in_a_row(count):
    """Each is taken for the rest of a longer number until the one before it has gone."""
    return "612 345 678 " * count


@pytest.mark.parametrize(
    ("function", "text_of"),
    [
        pytest.param(cleaning.clean, lambda n: "@a" * n, id="mentions end to end"),
        pytest.param(cleaning.clean, phones_in_a_row, id="one secret a pass"),
        pytest.param(cleaning.clean, lambda n: "a/b " * n, id="words that might be links"),
        pytest.param(cleaning.clean, lambda n: "4111 1112 " * n, id="numbers that might be cards"),
        pytest.param(cleaning.clean, lambda n: "猫 " * n, id="many runs of Chinese"),
        pytest.param(cleaning.without_secrets, phones_in_a_row, id="the same in stored text"),
        pytest.param(
            phrases.finder_through_disguises(("🍆 🍆 💦",)), lambda n: "💦" + "🍆" * n, id="a wall of emoji"
        ),
        pytest.param(marks.presentable, lambda n: "‘" * n + "x", id="opening quotes"),
        pytest.param(marks.presentable, lambda n: "> " * n + "x", id="line marks"),
    ],
)
def test_four_times_the_text_takes_about_four_times_the_steps(steps, function, text_of):
    assert steps.of(function, text_of(200)) <= 5 * steps.of(function, text_of(50))


def test_a_long_phrase_costs_no_more_steps_in_a_long_text(steps):
    def cost_of_more_words(text):
        short, long = (phrases.finder_through_disguises(("🍆 " * words + "💦",)) for words in (5, 50))
        return steps.of(long, text) - steps.of(short, text)

    assert 0 < cost_of_more_words("💦" + "🍆" * 1_000) == cost_of_more_words("💦" + "🍆" * 100)


def test_mentions_end_to_end_do_not_cost_a_message_its_words():
    assert cleaning.clean("hi " + "@a" * 995 + " there") == f"hi {GAP} there"


def test_text_that_is_built_to_need_many_passes_is_dropped_whole():
    assert cleaning.clean("hi " + phones_in_a_row(3)) == f"hi {GAP}"
    assert cleaning.clean("hi " + phones_in_a_row(cleaning.MOST_PASSES)) == ""


def test_any_number_of_line_marks_is_mended():
    assert marks.presentable("> - " * 100 + "hello") == "hello"


@pytest.mark.parametrize("pile", ["\u0301\u0316", "\u0f73"])
def test_a_pile_of_combining_marks_is_cut_short_before_it_is_sorted(pile):
    assert len(cleaning.clean("x" + pile * 1_000)) == 1 + MOST_MARKS_IN_A_ROW
