"""What speech keeps between requests, apart for each scope so that no scope's text shapes another's."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b

from cachetools import Cache, LRUCache

from models.scope import Scope, Speaker
from models.speech.recent import SOURCES, Recent
from models.speech.style import Sample
from models.speech.survey import Survey
from models.speech.swapping.stock import Stock
from models.storage.bot_data import said
from models.storage.bot_data.unsaved import Unsaved
from models.storage.engine.database import Database

# Of one server, at up to 60 KB each. Past this, the one unused for longest starts afresh, or from what
# was saved.
SCOPES = 256
STOCKS = 32  # In all, at up to 300 KB each. Without one, a scope's next few sentences take longer.


@dataclass(slots=True)
class Memory:
    """What is kept for one scope."""

    recent: Recent
    sample: Sample | None = None  # The messages that the style of the scope's authors is measured on.
    survey: Survey | None = None
    checked_at: object = None  # How things stood when the messages of those two were last all stored.


class Memories:
    """The memory of every scope. It lasts as long as the process, unless `persist` is called."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._persists = False
        self._by_server: defaultdict[int, LRUCache[int, Memory]] = defaultdict(lambda: LRUCache(SCOPES))
        self._unsaved: Unsaved[said.Sentence] = Unsaved(database, said.add)
        self._stocks: LRUCache[tuple[int, Hashable], Stock] = LRUCache(STOCKS)  # By server, and use.

    def persist(self) -> None:
        """Starts each scope from what was saved, and keeps what is said for the next `save`."""
        self._persists = True

    async def save(self) -> None:
        """Stores what was said since the last time. Raises StorageError, and then keeps it for the next."""
        await self._unsaved.save()

    async def of(self, scope: Scope) -> Memory:
        """The memory of a scope."""
        kept, key = self._by_server[scope.server], _identity(scope)
        if key in kept:
            return kept[key]
        rows = await said.latest(self._database, scope.server, key, SOURCES) if self._persists else []
        return kept.setdefault(key, Memory(Recent(rows, partial(self._noted, scope.server, key))))

    def stock(self, scope: Scope, memory: Memory, kind: Hashable) -> Stock:
        """A scope's stock for one kind of swap. Its pieces are scored by a style, and go with its sample."""
        return self._stocks.setdefault((scope.server, (_identity(scope), memory.sample, kind)), Stock())

    def forget(self, server: int, ids: set[int]) -> None:
        """Drops the sentences that were made from these erased messages, and all that is stocked of them."""
        for use in [use for use in self._stocks if use[0] == server]:
            Cache.__getitem__(self._stocks, use).drop(ids)
        if server in self._by_server:
            kept = self._by_server[server]
            for key in list(kept):
                Cache.__getitem__(kept, key).recent.forget(ids)  # Which does not count as a use of the scope.

    def _noted(self, server: int, scope: int, sentence: int, sources: list[int]) -> None:
        if self._persists:
            self._unsaved.add(server, said.Sentence(scope, sentence, sources))


def _identity(scope: Scope) -> int:
    """A hash of what was asked for. Which text that comes to is not used, as hidden text can decide it."""
    channels = None if scope.channels is None else sorted(set(map(repr, scope.channels)))
    # A speaker's count of messages changes with each one.
    authors = {
        repr((str(author.kind), author.id or author.name) if isinstance(author, Speaker) else author)
        for author in scope.authors
    }
    digest = blake2b(ascii((channels, sorted(authors), scope.voices)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
