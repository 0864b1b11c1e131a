"""Plots of word counts: the Pareto curve for the terminal, and a bar for each word for Discord."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from bot.core.wording import counted
from models import BabbleError, BadInput, NothingLearned

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

TEXT_ROWS = 10  # More shows more words, and takes more of the screen.
MIN_TEXT_WIDTH = 30  # Less fits a narrower terminal, but leaves the bars no room.
MAX_TITLE_LENGTH = 50  # More cuts fewer titles, but can run off the picture.
MOST_BARS = 12  # More shows more words, in smaller letters on a phone.
MAX_BAR_LABEL = 20  # More leaves out fewer long words, and leaves the bars less room.
# The bar chart's measures, in pixels.
WIDTH, MARGIN, ROW, SPACE = 910, 26, 47, 12
TITLE_SIZE, WORD_SIZE, FIGURE_SIZE = 36, 25, 21
_INK, _ACCENT, _MUTED = "#23272a", "#4752c4", "#6a7078"

# Pictures are independent, but fonts and matplotlib's tick-label parser are shared.
_drawing = Lock()


def can_plot() -> bool:
    """Whether the plot extra is installed. Does not import it."""
    return find_spec("matplotlib") is not None


def pareto_text(counts: Sequence[int], width: int = 60) -> str:
    """Draws the Pareto curve as text, `width` columns wide. `counts` go commonest first."""
    if width < MIN_TEXT_WIDTH:
        raise BadInput(f"A plot needs at least {MIN_TEXT_WIDTH} columns, not {width}.")
    shares = _coverage(counts)
    words, tenth = len(counts), _top_tenth(counts)
    columns = width - len("100% ┤")
    ranks = [math.ceil(words * column / columns) for column in range(1, columns + 1)]
    bars = [(round(shares[rank] * TEXT_ROWS), "█" if rank <= tenth else "░") for rank in ranks]

    lines = ["Share of the text covered"]
    for row in range(TEXT_ROWS, 0, -1):
        cells = "".join(shade if height >= row else " " for height, shade in bars)
        lines.append(f"{row / TEXT_ROWS:4.0%} ┤{cells}".rstrip())
    lines.append("     └" + "─" * columns)
    lines.append(f"      1{words:>{columns - 1},}")
    lines.append("Words, commonest first".center(columns).rjust(width).rstrip())
    lines.append(f"█ The top tenth ({counted(tenth, 'word')}) covers {shares[tenth]:.0%} of the text.")
    return "\n".join(lines)


def pareto_png(counts: Sequence[int], title: str) -> bytes:
    """Draws the Pareto curve as a PNG image. `counts` go commonest first. Any thread may call it."""
    shares = _coverage(counts)
    if not can_plot():
        raise BabbleError('Pictures need matplotlib, which comes with the "plot" extra.')
    with _drawing:
        return _draw_pareto(shares, _top_tenth(counts), _shorten(title), total=sum(counts))


def words_png(
    counts: Sequence[tuple[str, int]], names: Sequence[str], is_blocked: Callable[[str], bool]
) -> bytes | None:
    """Draws a PNG bar chart of the first words. Returns None if the font can draw none of them.

    Its title is the first of `names` that can be drawn and is not blocked. Safe to call from any thread.
    """
    with _drawing:
        bars = [
            (word, uses)
            for word, uses in counts
            if len(word) <= MAX_BAR_LABEL and all(map(_can_draw, word)) and not is_blocked(word)
        ]
        if not bars:
            return None
        # Checked before and after, as leaving letters out can both hide a blocked phrase and make one.
        titles = (_title_of(name) for name in names if not is_blocked(name))
        title = next((title for title in titles if title and not is_blocked(title)), "")
        return _draw_bars(sorted(bars[:MOST_BARS], key=lambda bar: -bar[1]), title)


def _title_of(name: str) -> str:
    """Returns a name less the ornaments that the font lacks, or "" if the font lacks one of its letters."""
    name = unicodedata.normalize("NFKC", name)  # Names are often written in mathematical letters.
    if not any(map(str.isalnum, name)) or not all(map(_can_draw, filter(str.isalnum, name))):
        return ""
    return _shorten("".join(character if _can_draw(character) else " " for character in name))


@lru_cache(maxsize=4_096)
def _can_draw(character: str) -> bool:
    from PIL import features

    if unicodedata.bidirectional(character) in ("R", "AL") and not features.check("raqm"):
        return False  # Without FriBiDi, Pillow draws Arabic and Hebrew backwards.
    # A font draws one and the same box for all that it lacks, such as U+FFFF.
    return character.isprintable() and all(
        bytes(font.getmask(character)) != bytes(font.getmask("\uffff"))
        for font in (_font(WORD_SIZE), _font(WORD_SIZE, bold=True))
    )


@lru_cache(maxsize=8)
def _font(size: int, *, bold: bool = False) -> "FreeTypeFont":
    """Opens the font that comes with matplotlib, so that the same letters can be drawn everywhere."""
    from PIL import ImageFont

    spec = find_spec("matplotlib")
    assert spec and spec.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name, size)


def _draw_bars(bars: Sequence[tuple[str, int]], title: str) -> bytes:
    """Draws with Pillow alone. matplotlib would take several times as long, and 60 MB of the bot's memory."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (WIDTH, ROW * (len(bars) + 3)), "white")
    draw = ImageDraw.Draw(image)
    room, words, figures = WIDTH - 2 * MARGIN, _font(WORD_SIZE), _font(FIGURE_SIZE)
    too_wide = max(_font(TITLE_SIZE, bold=True).getlength(title) / room, 1)
    draw.text((WIDTH / 2, ROW), title, _INK, _font(int(TITLE_SIZE / too_wide), bold=True), anchor="mm")

    most = max(uses for _, uses in bars)
    left = MARGIN + max(words.getlength(word) for word, _ in bars) + SPACE
    longest = max(WIDTH - MARGIN - left - SPACE - figures.getlength(f"{most:,}"), SPACE)
    for row, (word, uses) in enumerate(bars):
        middle, right = ROW * (row + 2.25), left + longest * uses / most
        draw.text((left - SPACE, middle), word, _INK, words, anchor="rm")
        draw.rectangle((left, middle - ROW * 0.35, right, middle + ROW * 0.35), _ACCENT)
        draw.text((right + SPACE, middle), f"{uses:,}", _MUTED, figures, anchor="lm")
    caption = "Signature words, and how often each was said"
    draw.text((WIDTH / 2, image.height - ROW * 0.6), caption, _MUTED, figures, anchor="mm")

    png = BytesIO()
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _draw_pareto(shares: list[float], tenth: int, title: str, total: int) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    words, covered = len(shares) - 1, shares[tenth]
    figure = Figure(figsize=(8, 4.8), dpi=130)
    figure.set_layout_engine("constrained", w_pad=0.15, h_pad=0.15)
    axes = figure.add_subplot()
    axes.set_title(title, color=_INK, fontsize=14, fontweight="bold", pad=26, parse_math=False)
    totals = f"{counted(total, 'word')}, {words:,} distinct"
    axes.text(0.5, 1.035, totals, color=_MUTED, horizontalalignment="center", transform=axes.transAxes)

    axes.plot(shares, color=_ACCENT, linewidth=2.2, clip_on=False)
    axes.fill_between(range(tenth + 1), shares[: tenth + 1], color=_ACCENT, alpha=0.18, linewidth=0)
    axes.plot([0, tenth, tenth], [covered, covered, 0], color=_MUTED, linewidth=1, linestyle="--")
    axes.plot(tenth, covered, "o", color=_ACCENT, markersize=8, markeredgecolor="white", clip_on=False)
    # The curve never dips below the diagonal, so this spot is free whatever the counts.
    axes.annotate(
        f"The top tenth ({counted(tenth, 'word')})\ncovers {covered:.0%} of the text",
        (tenth, covered),
        xytext=(0.62, 0.5),
        textcoords="axes fraction",
        verticalalignment="center",
        arrowprops={"arrowstyle": "-", "color": _MUTED, "relpos": (0, 0.5), "shrinkA": 4, "shrinkB": 8},
        color=_INK,
        fontsize=11,
    )

    axes.set(xlim=(0, words), ylim=(0, 1))
    axes.set(xlabel="Distinct words, commonest first", ylabel="Share of the text covered")
    axes.xaxis.set_major_locator(MaxNLocator(nbins=8, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)

    image = BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()


def _coverage(counts: Sequence[int]) -> list[float]:
    """Returns the share of the text that the first 0, 1, 2, ... words cover."""
    total = sum(counts)
    if not total:
        raise NothingLearned("There are no words to plot.")
    return [covered / total for covered in accumulate(counts, initial=0)]


def _top_tenth(counts: Sequence[int]) -> int:
    return math.ceil(len(counts) / 10)


def _shorten(title: str) -> str:
    title = " ".join(title.split())
    return title if len(title) <= MAX_TITLE_LENGTH else title[: MAX_TITLE_LENGTH - 1] + "…"
