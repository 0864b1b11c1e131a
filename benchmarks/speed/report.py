"""The two tables: every feature's figures, and the ratios that have targets."""

from typing import NamedTuple

from benchmarks.logs import markdown_table
from benchmarks.speed.job import LARGE
from benchmarks.speed.timing import SKIPPED, Columns, Figure, Missing

Results = dict[int, Columns]  # By size.

COLUMNS = ["Discord", "terminal", "Python", "markovify", "cobe", "baseline"]  # Any others follow.
FIRST_TOPICS = ["learn", "start to first sentence", "1,000 in a row"]
LAST_TOPICS = ["peak memory", "disk"]


class Ratio(NamedTuple):
    """One figure over another, each given by its column and name. `targets` go by size."""

    name: str
    above: tuple[str, str]
    below: tuple[str, str]
    targets: dict[int, float]
    is_a_cost: bool = False  # Whether less is better.


def against(rival: str, ours: str, row: str) -> tuple[tuple[str, str], tuple[str, str]]:
    return (rival, row), (ours, row)


MEAN = "1,000 in a row, sentence, mean"
IDLE = ("Discord", "babble")
RATIOS = [
    Ratio(
        "learning a file, times markovify's rate",
        *against("markovify", "terminal", "learn, a file"),
        {20_000: 0.8, LARGE: 1.2},
    ),
    Ratio(
        "start to first sentence, times as fast as markovify",
        *against("markovify", "terminal", "start to first sentence"),
        {20_000: 4, LARGE: 50},
    ),
    Ratio(
        "a sentence, times markovify's rate", *against("markovify", "Python", MEAN), {20_000: 1, LARGE: 10}
    ),
    Ratio("the same by p50", *against("markovify", "Python", "1,000 in a row, sentence, p50"), {}),
    Ratio(
        "an imitation, in sentences",
        ("Python", "1,000 in a row, imitation, mean"),
        ("Python", MEAN),
        {LARGE: 2},
        is_a_cost=True,
    ),
    *(
        Ratio(
            f"{command}, in idle babbles", ("Discord", row), IDLE, {LARGE: 40, 2_000_000: 40}, is_a_cost=True
        )
        for command, row in {
            "the first `!stats`": "stats, first call",
            "`!block` to its question": "block, to its question",
        }.items()
    ),
    Ratio(
        "a backfill, times the baseline's rate",
        *against("baseline", "Discord", "learn, a backfill"),
        {20_000: 2.5, LARGE: 2.5},
    ),
]


def shown(figure: Figure) -> str:
    if isinstance(figure, Missing):
        return figure.word
    return f"{figure:.2f}" if figure < 1 else f"{figure:.1f}" if figure < 50 else f"{figure:,.0f}"


def topic_of(row: str) -> str:
    return row.split(", ")[0]


def features_table(results: Results) -> str:
    """A cell has a figure for each size. It is empty if that interface does not have the feature."""
    found = dict.fromkeys(column for columns in results.values() for column in columns)
    headings = [column for column in dict.fromkeys([*COLUMNS, *found]) if column in found]
    rows = dict.fromkeys(
        row for column in headings for columns in results.values() for row in columns.get(column, ())
    )
    topics = [topic for topic in [*FIRST_TOPICS, *map(topic_of, rows)] if topic not in LAST_TOPICS]

    def cell(column: str, row: str) -> str:
        figures = [columns.get(column, {}).get(row) for columns in results.values()]
        if all(figure is None for figure in figures):
            return ""
        return "; ".join(shown(SKIPPED if figure is None else figure) for figure in figures)

    ordered = sorted(rows, key=lambda row: [*topics, *LAST_TOPICS].index(topic_of(row)))
    title = f"ms, at {'; '.join(f'{size:,}' for size in results)} messages"
    body = [[row, *(cell(column, row) for column in headings)] for row in ordered]
    return markdown_table([[title, *headings], *body])


def targets_table(results: Results) -> str:
    def cell(ratio: Ratio, size: int) -> str:
        above, below = (results[size].get(column, {}).get(row, SKIPPED) for column, row in ratio[1:3])
        for figure in (above, below):
            if isinstance(figure, Missing):
                return figure.word
        value, target = above / below, ratio.targets.get(size)
        text = f"{value:.2f}" if value < 10 else f"{value:,.1f}"
        if target is None:
            return text
        is_met = value <= target if ratio.is_a_cost else value >= target
        return f"{text} ({'meets' if is_met else '**misses**'} {target})"

    body = [[ratio.name, *(cell(ratio, size) for size in results)] for ratio in RATIOS]
    return markdown_table([["messages", *(f"{size:,}" for size in results)], *body])


def wrong_answers(results: Results) -> list[tuple[str, Missing]]:
    """Lists each refusal and failure, with where it is in the table."""
    return [
        (f"{row}, {column}, at {size:,}", figure)
        for size, columns in results.items()
        for column, figures in columns.items()
        for row, figure in figures.items()
        if isinstance(figure, Missing) and figure.reason
    ]
