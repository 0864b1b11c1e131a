"""What was said lately. It holds hashes, never words, and only for the life of the process."""

from collections import OrderedDict

from models.speech.lines import Line

SENTENCES = 5_000
SOURCES = 200
SOURCE_FATIGUE = 6.0


class Recent:
    def __init__(self) -> None:
        self._clock = 0
        self._sentences: OrderedDict[int, int] = OrderedDict()
        self._sources: OrderedDict[int, int] = OrderedDict()

    def note(self, line: Line) -> None:
        self._clock += 1
        self._keep(self._sentences, _identity(line), SENTENCES)
        for source in (line.sources[0], line.sources[-1]):
            self._keep(self._sources, source.id, SOURCES)

    def staleness(self, line: Line) -> float:
        """0 for a sentence that was not said lately, else up to 2 for the very last one."""
        said_at = self._sentences.get(_identity(line))
        return 0.0 if said_at is None else 1 + 1 / (self._clock - said_at + 1) ** 0.5

    def fatigue(self, line: Line) -> float:
        used_at = self._sources.get(line.sources[0].id)
        return 0.0 if used_at is None else SOURCE_FATIGUE / (self._clock - used_at + 1)

    def _keep(self, kept: OrderedDict[int, int], key: int, most: int) -> None:
        kept[key] = self._clock
        kept.move_to_end(key)
        if len(kept) > most:
            kept.popitem(last=False)


def _identity(line: Line) -> int:
    return hash(tuple(line.states))
