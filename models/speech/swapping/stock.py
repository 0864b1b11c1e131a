"""Frames and fillers, and the stock of them that a scope keeps between requests.

Finding them takes longer than pairing them, and the more there are, the better the best pair. They hold ids,
positions and hashes, never words: the words are read from the database again whenever they are said.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, inf
from operator import attrgetter
from typing import NamedTuple, TypeVar

from models.speech.style import typicality
from models.speech.swapping.grammar import PhraseType
from models.speech.swapping.scoring import STYLE

MOST_FRAMES = 200  # In one stock, at about 600 bytes each. More make better pairs, and take longer.
MOST_FILLERS = 250
# Swaps until a used frame or noun is half as good as new, and until it is wholly so. Fewer let the best ones
# come round sooner.
HALF_RESTED = 30
RESTING_SWAPS = 200
# The points that a piece loses for good with each use. With fewer, a few frames take over a small source.
FRAME_WEAR = 6.0
FILLER_WEAR = 1.5
RUNNING_LOW = 0.3  # The tiredness of a frame that would not be used if the stock had enough.

T = TypeVar("T")


class Excerpt(NamedTuple):
    """Where some words are: from `start` up to `end` of one of a message's lines."""

    message: int
    line: int
    start: int
    end: int
    check: int  # A hash of the words.


@dataclass(slots=True, eq=False)
class Piece:
    """What a frame and a filler both have. Each word is kept as its hash."""

    excerpt: Excerpt
    speaker: int
    points: float
    style: float  # How typical of the authors its words are, in all.
    first: int  # Its first word.
    left: int  # The word before the slot, or before the filler in its own message.
    right: int | None  # Likewise the word after, if any.
    lead_in: int  # The last few words before.
    kind: str | None  # Of comic noun: a filler's own, or that which a frame leads a reader to expect.
    wanted: int = 0  # A bit for each word and topic of this request that it has. Always 0 in a stock.

    @property
    def worth(self) -> float:
        """Its points, with about those that its style adds to a line."""
        return self.points + STYLE * typicality(self.style, 0) if self.style else self.points


@dataclass(slots=True, eq=False, kw_only=True)
class Frame(Piece):
    """A sentence with a slot. The rest is as in `grammar.Slot`."""

    slot: tuple[int, int]  # Where it starts and ends in the excerpt.
    words: int  # How many stay.
    phrase_types: tuple[PhraseType, ...]
    is_plural: bool | None
    marks: tuple[str, ...]
    # For a filler that followed another word: articles that came after `left`, and a message that says so.
    articles: dict[int, int] = field(default_factory=dict)
    had: list[int] = field(default_factory=list)  # Nouns that it was tried with.
    was_used: bool  # Whether its message has been a source, even before the stock was made.


@dataclass(slots=True, eq=False, kw_only=True)
class Filler(Piece):
    """A noun phrase."""

    noun: int
    phrase_type: PhraseType
    is_plural: bool
    mark: str


class Fillers:
    """Fillers, filed by the words that they can stand between."""

    def __init__(self, fillers: Iterable[Filler] = ()) -> None:
        self.all = list(fillers)
        self._by_left: defaultdict[int, list[Filler]] = defaultdict(list)
        self._by_article: defaultdict[int, list[Filler]] = defaultdict(list)
        self._by_slot: dict[Hashable, list[Filler]] = {}  # Many frames have the same kind of slot.
        for filler in self.all:
            self._by_left[filler.left].append(filler)
            if filler.phrase_type is PhraseType.WITH_ARTICLE:
                self._by_article[filler.first].append(filler)

    def fitting(self, frame: Frame) -> list[Filler]:
        """Those that agree with a frame, and would make only pairs of words that were learned."""
        slot = (frame.left, frame.right, frame.marks, frame.phrase_types, frame.is_plural, *frame.articles)
        if slot not in self._by_slot:
            if len(self._by_slot) > MOST_FRAMES:  # Each request for a word brings slots of its own.
                self._by_slot.clear()
            groups = [
                self._by_left.get(frame.left, ()),
                *(self._by_article.get(one, ()) for one in frame.articles),
            ]
            self._by_slot[slot] = [
                filler
                for group in groups
                for filler in group
                if frame.right in (None, filler.right)
                and filler.mark in frame.marks
                and filler.phrase_type in frame.phrase_types
                and frame.is_plural in (None, filler.is_plural)
            ]
        return self._by_slot[slot]


@dataclass(slots=True)
class Stock:
    """The best frames and fillers found so far in one scope."""

    frames: list[Frame] = field(default_factory=list)
    fillers: Fillers = field(default_factory=Fillers)
    swaps: int = 0  # How many were made from it.
    top_ups: int = 0
    is_running_low: bool = False  # Whether the last swap had to take a frame that was used not long before.
    next_look_up: int = 0  # The swap from which more nouns may be looked up for a reply.
    # The number of the last swap that used each noun, frame's message and frame's lead-in.
    last_uses: dict[int, int] = field(default_factory=dict)

    @property
    def least_filler(self) -> float:
        """What a new filler must be worth to be kept."""
        return (
            min(filler.worth for filler in self.fillers.all)
            if len(self.fillers.all) >= MOST_FILLERS
            else -inf
        )

    def add(
        self, frames: Iterable[Frame], fillers: Sequence[Filler], author_of: Callable[[int], int]
    ) -> None:
        """Adds new pieces, and drops each author's worst beyond a share. `author_of` takes a speaker."""
        worth, author = attrgetter("worth"), lambda piece: author_of(piece.speaker)
        by_slot = {(frame.excerpt, frame.slot): frame for frame in (*frames, *self.frames)}
        self.frames = best_of_each(MOST_FRAMES, by_slot.values(), worth, author)
        self.last_uses = {key: at for key, at in self.last_uses.items() if self.swaps - at < RESTING_SWAPS}
        if fillers:
            by_excerpt = {filler.excerpt: filler for filler in (*fillers, *self.fillers.all)}
            self.fillers = Fillers(best_of_each(MOST_FILLERS, by_excerpt.values(), worth, author))

    def drop(self, messages: Container[int]) -> None:
        """Drops all that came from these messages."""
        self.frames = [frame for frame in self.frames if frame.excerpt.message not in messages]
        self.fillers = Fillers(one for one in self.fillers.all if one.excerpt.message not in messages)

    def use(self, frame: Frame | None, filler: Filler) -> None:
        """Records a swap, so that its frame and its noun rest, and in time make way for new finds."""
        self.swaps += 1
        self.is_running_low = bool(frame and self.tiredness(frame.lead_in) > RUNNING_LOW)
        framed = [frame.excerpt.message, frame.lead_in] if frame else []
        self.last_uses |= dict.fromkeys([*framed, filler.noun], self.swaps)
        source = filler.excerpt.message
        for other in self.frames:
            message = other.excerpt.message
            if message in framed or other.lead_in in framed:
                other.points -= FRAME_WEAR
            if message == source or message in framed:
                other.was_used = True
        for same in self.fillers.all:
            if same.excerpt.message == source:
                same.points -= FILLER_WEAR

    def tiredness(self, key: int) -> float:
        """For a key of `last_uses`: 1 straight after its use, and 0 once it has rested."""
        at = self.last_uses.get(key)
        return 0.0 if at is None else HALF_RESTED / (HALF_RESTED + self.swaps - at)


def best_of_each(
    most: int,
    items: Iterable[T],
    key: Callable[[T], float],
    author: Callable[[T], int],
    is_allowed: Callable[[T], bool] | None = None,
) -> list[T]:
    """The best items, with an equal share for each author, so that none crowds another out of a blend.

    `is_allowed` may be slow, as it is asked only until a share is full.
    """
    groups: dict[int, list[T]] = defaultdict(list)
    for item in items:
        groups[author(item)].append(item)
    share = ceil(most / max(len(groups), 1))
    ranked = (sorted(own, key=key, reverse=True) for own in groups.values())
    return [item for own in ranked for item in islice(filter(is_allowed, own), share)]


def check_of(states: Sequence[str]) -> int:
    """The hash that an excerpt has of these words."""
    return hash(tuple(states))


def noun_hash(noun: str) -> int:
    """A hash of a bare noun, which is the same for its plural."""
    return hash(noun.removesuffix("s"))
