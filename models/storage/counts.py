"""How many messages each shelf holds, and how many of them each speaker said."""

from collections import Counter
from collections.abc import Mapping

from models.storage.database import Transaction


async def adjust(tx: Transaction, changes: Mapping[tuple[int, int], int]) -> None:
    """Adds an amount, which may be negative, to the count of each (shelf, speaker)."""
    by_shelf: Counter[int] = Counter()
    for (shelf, _), amount in changes.items():
        by_shelf[shelf] += amount
    # "WHERE true" tells SQLite that ON belongs to the conflict, not to a join.
    await tx.execute(
        """INSERT INTO tallies SELECT * FROM rows(? AS shelf, speaker, amount) AS change WHERE true
           ON CONFLICT (shelf, speaker) DO UPDATE SET messages = tallies.messages + excluded.messages""",
        [(*cell, amount) for cell, amount in changes.items()],
    )
    await tx.execute(
        """UPDATE shelves SET messages = messages + change.amount
           FROM rows(? AS shelf, amount) AS change WHERE shelves.id = change.shelf""",
        list(by_shelf.items()),
    )
