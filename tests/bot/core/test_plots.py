import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image, ImageOps

from bot.core.plots import can_plot, pareto_png, pareto_text, words_png
from models.errors import BabbleError, BadInput, NothingLearned

COUNTS = [50, 20, 10, 5, 5, 3, 2, 2, 1, 1, 1]


def test_the_terminal_curve_climbs_and_shades_the_top_tenth():
    assert pareto_text(COUNTS, width=30).splitlines() == [
        "Share of the text covered",
        "100% ┤             ░░░░░░░░░░░",
        " 90% ┤        ░░░░░░░░░░░░░░░░",
        " 80% ┤    ░░░░░░░░░░░░░░░░░░░░",
        " 70% ┤  ██░░░░░░░░░░░░░░░░░░░░",
        " 60% ┤  ██░░░░░░░░░░░░░░░░░░░░",
        " 50% ┤████░░░░░░░░░░░░░░░░░░░░",
        " 40% ┤████░░░░░░░░░░░░░░░░░░░░",
        " 30% ┤████░░░░░░░░░░░░░░░░░░░░",
        " 20% ┤████░░░░░░░░░░░░░░░░░░░░",
        " 10% ┤████░░░░░░░░░░░░░░░░░░░░",
        "     └────────────────────────",
        "      1                     11",
        "       Words, commonest first",
        "█ The top tenth (2 words) covers 70% of the text.",
    ]


def test_one_word_covers_everything():
    assert pareto_text([7]).endswith("(1 word) covers 100% of the text.")


def test_a_plot_needs_words_and_room():
    with pytest.raises(NothingLearned):
        pareto_text([])
    with pytest.raises(NothingLearned):
        pareto_png([], "empty")
    with pytest.raises(BadInput, match="30 columns"):
        pareto_text(COUNTS, width=5)


def is_blocked(text):
    return "soggy" in text.split()


@pytest.mark.parametrize(
    ("name", "title"),
    [
        (r"$\broken{$", r"$\broken{$"),
        ("#💬｜vent", "# |vent"),
        ("𝓙𝓪𝓴𝓮\u202e\n🔥", "Jake"),
        ("Жанна", "Жанна"),
        ("猫 cat", "spare"),
        ("🔥", "spare"),
        ("soggy🔥one", "spare"),
    ],
)
def test_the_bars_show_only_what_can_be_drawn_and_said(drawn, name, title):
    counts = [("tea", 2), ("寿司", 9), ("soggy", 8), ("x" * 99, 7), ("$x^$", 3)]
    assert words_png(counts, [name, "spare"], is_blocked).startswith(b"\x89PNG\r\n")
    assert drawn[:-1] == [title, "$x^$", "3", "tea", "2"]


def test_bars_are_as_long_as_their_counts_and_the_widest_text_stays_in_the_picture():
    png = words_png([("W" * 20, 3_000_000), ("tea", 1_000_000)], ["W" * 99], is_blocked)
    picture = Image.open(BytesIO(png))
    rows = (picture.crop((0, y, picture.width, y + 1)).tobytes() for y in range(picture.height))
    short, long = sorted({row.count(bytes.fromhex("4752c4")) for row in rows} - {0})
    assert long / short == pytest.approx(3, rel=0.03)
    left, top, right, bottom = ImageOps.invert(picture).getbbox()
    assert 0 < left < right < picture.width and 0 < top < bottom < picture.height


def test_a_word_that_leaves_its_bar_no_room_is_still_drawn():
    assert words_png([("ᙱ" * 20, 2)], ["name"], is_blocked)


def test_there_are_no_bars_without_a_word_to_draw():
    assert words_png([("寿司", 9)], ["name"], is_blocked) is None


def test_the_picture_is_labelled_and_its_title_is_plain_text(figures):
    assert pareto_png(COUNTS, r"$\broken{$ channel").startswith(b"\x89PNG\r\n")
    (axes,) = figures[0].axes
    assert axes.get_title() == r"$\broken{$ channel"
    assert [text.get_text() for text in axes.texts] == [
        "100 words, 11 distinct",
        "The top tenth (2 words)\ncovers 70% of the text",
    ]


def test_threads_draw_the_same_picture():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(pareto_png, [COUNTS] * 2, ["same"] * 2)
    assert first == second


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    assert can_plot()
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert not can_plot()
    with pytest.raises(BabbleError, match='"plot" extra'):
        pareto_png(COUNTS, "title")


def test_the_bots_picture_is_drawn_without_importing_matplotlib():
    code = """import sys, bot.core.plots as plots
print(plots.can_plot(), 'PIL' in sys.modules)
print(bool(plots.words_png([('tea', 2)], ['name'], lambda _: False)), 'matplotlib' in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines() == ["True False", "True False"]
