"""What a scope's messages are like: how long they are, and how much of them is English."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from models.speech.english.lexicon import english_share
from models.storage.reading.corpus import Corpus
from models.text.words import GAP

MESSAGES = 48  # More make it surer, and take longer to read.
SENTENCES = 32  # That one survey serves. More is faster, and follows a changing source later.


@dataclass(slots=True, eq=False)
class Survey:
    """Figures about a few random messages. It holds no words."""

    ids: Sequence[int]
    lengths: Sequence[int]  # Of each, in words.
    english: float  # The share of them that is, from 0 to 1.
    has_prose: bool  # Whether an author is imitated, and one of them is a sentence of a book.
    size: int  # Of the source at the time.
    uses: int = 0

    def serves(self, corpus: Corpus) -> bool:
        """Whether it still stands for a source, which may have grown a little."""
        return self.uses < SENTENCES and self.size <= corpus.size <= self.size * 9 // 8


async def take_survey(corpus: Corpus, rng: Random) -> Survey:
    """Reads some random messages, and returns their figures."""
    messages = await corpus.sample(MESSAGES, rng)
    ids = [message.id for message in messages]
    return Survey(
        array("q", ids),
        array("I", [len(message.text.replace(GAP, " ").split()) for message in messages]),
        english_share(message.text for message in messages),
        corpus.speakers is not None and await corpus.any_prose(ids),
        corpus.size,
    )
