"""Setting up a babbler for each request, with what is kept from earlier ones."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from models.errors import BadInput, NothingLearned
from models.request import NORMAL, Request
from models.scope import EVERYONE, Scope
from models.speech.babbler import Babbler
from models.speech.memory import Memories, Memory
from models.speech.style import Style, Styles, draw_sample
from models.storage.blocks import BlockTests
from models.storage.reading.corpus import Corpus

MAX_AUTHORS = 8  # In a blend. Each has a style to work out.


class BabblerFactory:
    """Makes babblers.

    `corpus_of` gives a scope's text, `are_stored` whether a server still has some message ids, and
    `count_pending` how many of a server's erasures have ever waited for the database.
    """

    def __init__(
        self,
        corpus_of: Callable[[Scope, BlockTests | None], Awaitable[Corpus]],
        are_stored: Callable[[int, Sequence[int]], Awaitable[bool]],
        count_pending: Callable[[int], int],
        memories: Memories,
    ) -> None:
        self._corpus_of = corpus_of
        self._are_stored = are_stored
        self._count_pending = count_pending
        self._memories = memories
        self._styles = Styles()

    async def corpus(self, scope: Scope, blocks: BlockTests | None = None) -> Corpus:
        """The text of a scope. Raises NothingLearned if it has none."""
        corpus = await self._corpus_of(scope, blocks)
        if not corpus.size:
            raise NothingLearned(
                f"Nothing has been learned {'from that author' if scope.authors else 'there'} yet."
            )
        return corpus

    async def babbler(self, request: Request, blocks: BlockTests, rng: Random | None) -> Babbler:
        """A babbler for one request. Raises NothingLearned if the scope or one of its authors has no text."""
        scope = request.scope
        if len(scope.authors) > MAX_AUTHORS:
            raise BadInput(f"Up to {MAX_AUTHORS} authors can be blended.")
        if not isinstance(rng, Random | None):
            raise BadInput(f"rng takes a random.Random, such as Random(42), not {type(rng).__name__}.")
        corpus = await self.corpus(scope, blocks)
        memory = await self._memories.of(scope)
        await self._drop_erased(memory, scope.server, corpus, blocks)
        stock_for = partial(self._memories.stock, scope, memory)
        babbler = Babbler(corpus, memory, stock_for, blocks.is_blocked, rng or Random())
        babbler.wildness = request.wildness or NORMAL
        if len(scope.authors) > 1:
            babbler.authors = [
                await self.corpus(replace(scope, authors=[author]), blocks) for author in scope.authors
            ]
        if EVERYONE in scope.authors and (others := [one for one in scope.authors if one != EVERYONE]):
            corpus.lead = await self.corpus(replace(scope, authors=others), blocks)
        elif scope.authors and not request.is_plain:
            babbler.style = await self._style(scope, corpus, memory, blocks)
        return babbler

    async def _drop_erased(self, memory: Memory, server: int, corpus: Corpus, blocks: BlockTests) -> None:
        """Drops a scope's survey and its style if one of the messages that they go by has been erased."""
        # The size shows the erasure of a sample voice's line, which is not a stored message.
        now = (blocks.counters, self._count_pending(server), corpus.size, memory.survey, memory.sample)
        if memory.checked_at == now:
            return
        if memory.survey and not await self._are_stored(server, memory.survey.ids):
            memory.survey = None
        if (sample := memory.sample) and not (
            sample.magnitude == corpus.size.bit_length()
            and await self._are_stored(server, [*sample.own, *sample.others])
        ):
            self._styles.drop(sample)
            memory.sample = None
        memory.checked_at = now

    async def _style(self, scope: Scope, own: Corpus, memory: Memory, blocks: BlockTests) -> Style:
        """The style of a scope's authors."""
        if memory.sample is None:
            everyone = await self._corpus_of(replace(scope, authors=(), voices=True), blocks)
            memory.sample = await draw_sample(own, everyone)
        return await self._styles.of(memory.sample, own)
