"""Answering "who" with the name of someone who has spoken in the scope's channels."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from random import Random

from models.chain.lines import Line
from models.message import LOCAL
from models.scope import Kind, Scope, Speaker
from models.storage.reading.corpus import Corpus
from models.storage.reading.directory import Directory
from models.text.words import fold

BUSIEST = 12  # Speakers who may be named. People know these.
ASKED = 3  # Of those, for one answer. On Discord each takes a request.

NameOf = Callable[[Speaker], Awaitable[str]]


async def someone(
    directory: Directory,
    corpus_of: Callable[[Scope], Awaitable[Corpus]],
    scope: Scope,
    name_of: NameOf | None,
    rng: Random,
) -> Line | None:
    """A name, whose source is one of that speaker's messages. None if nobody may be named.

    Without `name_of` only a name from a local file is said, as nothing here knows who is still in a server.
    """
    speakers = await directory.speakers(replace(scope, authors=(), voices=False), most=BUSIEST)
    for speaker in rng.sample(speakers, min(len(speakers), ASKED)):
        is_local = scope.server == LOCAL and speaker.kind is Kind.NAME
        name = await name_of(speaker) if name_of else speaker.name * is_local
        if name.strip():
            corpus = await corpus_of(replace(scope, authors=[speaker]))
            for message in await corpus.sample(1, rng):
                return Line([name], [fold(name)], [message])
    return None
