"""Answering in a form, such as "because i {swap}" or "in (my|your) {noun}". `english/prompts.toml` has them.

A form can only be said if the source has said each pair of its words, and they are taken from those messages.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from models.chain.index import Stored
from models.chain.lines import Line, lines_of
from models.chain.ngrams import EDGE, Codes, span_of
from models.patterns import lazy_re
from models.speech.babbler import Babbler
from models.speech.english.lexicon import is_indecent, is_sensitive, lexicon
from models.speech.replies.prompts import with_lists
from models.speech.replies.whole import SHORT_WORDS
from models.speech.swapping import grammar
from models.speech.swapping.swapper import Swapper
from models.text.marks import is_presentable
from models.text.words import bare, fold

BATCHES = (4, 20, 180)  # How many forms each query looks up. Little text has few of them.
MOST_TRIED = 8  # Forms of one tier. Each can take a search.
REST_PROBES = 6  # Messages read for a form that goes on as they do.
REST_WORDS = 5
JUST_SAID = 1.15  # The staleness past which a form with no slot gives way to another.

_MARKS = ("", ",", ".", "!")
_CHOICE = lazy_re(r"\(([^()]*)\)")
_SLOT = lazy_re(r"|swap|rest|plural|nouns?(:\w+)?")
_FOLLOWING = ("rest", "plural")

Bigram = tuple[str, str]
Maker = Callable[[], Awaitable[Line | None]]


class Form(NamedTuple):
    """Some words, and the name of the slot after them, if any."""

    words: tuple[str, ...]
    slot: str

    def pairs(self) -> list[list[Bigram]]:
        """For each pair of its words, the ways in which the source can have said it."""
        if not self.words or (len(self.words) == 1 and self.slot and self.slot not in _FOLLOWING):
            return []
        # A lone word must have opened a line: "no" as an answer is not the "no" of "no idea".
        *inner, (before, last) = pairwise(self.words if self.words[1:] else (EDGE, *self.words))
        marks = ("",) if self.slot else _MARKS
        return [*([pair] for pair in inner), [(before, last + mark) for mark in marks]]


class FormSpeaker:
    """Says forms for one reply. `words` fill their {names}, and `makers` the slots that stand alone."""

    def __init__(
        self, babbler: Babbler, swapper: Swapper, words: Mapping[str, str], makers: Mapping[str, Maker]
    ) -> None:
        self._babbler = babbler
        self._swapper = swapper
        self._words = words
        self._makers = dict(makers)
        self._rng = babbler.rng
        self._last_start: tuple[str, ...] | None = None  # The next sentence starts otherwise.
        self._probed: set[Bigram] = set()
        self._found: dict[Stored, str] = {}  # With each one's folded text.

    async def say(self, tiers: Sequence[str]) -> Line | None:
        """A sentence in one of the forms of the first tier that has any to say, noted as said."""
        for tier in tiers:
            passed_over: list[tuple[Form, Line]] = []
            async for form, opening in self._openings(tier):
                if line := await self._finished(form, opening, is_choosy=True):
                    return line
                passed_over.append((form, opening))
                if len(passed_over) == MOST_TRIED:
                    break
            for form, opening in passed_over:
                is_worth_it = not form.slot or form.slot.startswith("noun")
                if is_worth_it and (line := await self._finished(form, opening, is_choosy=False)):
                    return line
        return None

    async def _openings(self, tier: str) -> AsyncIterator[tuple[Form, Line]]:
        """The forms of a tier whose words the source has said, in a random order, each with those words."""
        forms = self._shuffled(tier)
        for size in BATCHES:
            batch = list(islice(forms, size))
            await self._look_up(batch)
            for form in batch:
                if (opening := self._opening(form)) is not None:
                    yield form, opening

    def _shuffled(self, tier: str) -> Iterator[Form]:
        """A tier's forms with the prompt's words in them. Each row of the tier is as likely to come first."""
        rng, rows = self._rng, _rows(tier)
        for _, typed in sorted((rng.expovariate(1 / len(row)), form) for row in rows for form in row):
            *words, last = (self._words.get(word[1:-1], word) if word[0] == "{" else word for word in typed)
            form = Form(tuple(words), last[1:-1]) if last[0] == "{" else Form((*words, last), "")
            is_known = form.slot in self._makers or _SLOT.fullmatch(form.slot)
            if is_known and form.words[:1] != self._last_start and not any(word[0] == "{" for word in words):
                yield form

    async def _look_up(self, forms: Sequence[Form]) -> None:
        pairs = [pair for form in forms for ways in form.pairs() for pair in ways if pair not in self._probed]
        pairs = list(dict.fromkeys(pairs))
        self._probed.update(pairs)
        pairs += [form.pairs()[-1][0] for form in forms if form.slot in _FOLLOWING] * REST_PROBES
        codes, search = Codes(), self._swapper.search
        lead = search.corpus.lead  # A blend's lead gives the form, as it does a frame.
        corpus, segments = (lead, list(lead.segments)) if lead else (search.corpus, search.segments())
        found = await corpus.probe([span_of(pair, codes) for pair in pairs], segments, [], self._rng)
        found.sort(key=lambda message: (message.text, message.key))  # Their ids must not decide anything.
        self._found |= {message: fold(message.text) for message in self._rng.sample(found, len(found))}

    def _places(self, ways: Sequence[Bigram]) -> Iterator[tuple[Line, int]]:
        """The lines that say one of these pairs, each with the place of the pair's second word."""
        before, word = ways[0]
        clue = f"{before} {word}".strip()
        for message, text in self._found.items():
            if clue in text and not is_sensitive(text):
                for line in lines_of(message, keep_whole=True):
                    pairs = pairwise([EDGE, *line.states])
                    yield from ((line, at) for at, pair in enumerate(pairs) if pair in ways)

    def _opening(self, form: Form) -> Line | None:
        """A form's words as the source wrote them. Empty if they come with the slot, None if it has not."""
        opening = Line([], [], [])
        for ways in form.pairs():
            line, at = next(self._places(ways), (None, 0))
            if line is None:
                return None
            if ways[0][0] == EDGE and not form.slot and self._is_own_short_line(line):
                return line
            is_first = not opening and ways[0][0] != EDGE
            opening = _joined(opening, line.cut(at - is_first, at + 1, opens=True, closes=True))
        if opening and not form.slot:
            opening.words[-1] = opening.words[-1].rstrip(",")
        return opening

    def _is_own_short_line(self, line: Line) -> bool:
        """Whether a line is like "Aye, by thunder!", and so may be said whole in its author's imitation."""
        is_whole = line.opens and line.closes and len(line) <= SHORT_WORDS
        return bool(self._babbler.corpus.speakers) and is_whole and line.states[0].endswith(",")

    async def _finished(self, form: Form, opening: Line, *, is_choosy: bool) -> Line | None:
        """The whole sentence, if it may be said. A choosy search takes no dull noun or recent line."""
        babbler = self._babbler
        if not form.words:
            maker = self._makers.pop(form.slot, None)  # Each is tried once.
            return await maker() if maker else None
        line = opening
        if form.slot:
            if not (ending := await self._ending(form, is_choosy)):
                return None
            line = _joined(opening.cut(0, -1, opens=True, closes=True), ending)
            if opening:  # Its message shows that this word can follow the one before.
                line.sources[len(opening) - 1] = opening.sources[-1]
            if bare(line.states[-1]) in self._words.values():
                return None  # As in "the cat is a cat".
        if is_choosy and babbler.memory.recent.staleness(line) > (0 if form.slot else JUST_SAID):
            return None
        if is_choosy and not form.slot and babbler.corpus.speakers and line.states[-1].endswith(","):
            return None  # It only began a longer line, and the author may have a whole one.
        text = line.text
        if not (is_presentable(text) and babbler.may_say(text)) or is_sensitive(text) or is_indecent(text):
            return None
        babbler.note(line)
        self._last_start = form.words[:1]
        return line

    async def _ending(self, form: Form, is_choosy: bool) -> Line | None:
        """A form's last word, and what fills its slot."""
        last, (slot, _, kind) = form.words[-1], form.slot.partition(":")
        if slot == "swap":
            return await self._swapper.starting_with(last)
        if slot not in _FOLLOWING:
            return await self._swapper.noun_after(
                last, may_be_plural=slot == "nouns", kind=kind, is_choosy=is_choosy
            )
        endings = (_rest(line, at, slot) for line, at in self._places(form.pairs()[-1]))
        fresh = [ending for ending in endings if ending]
        self._rng.shuffle(fresh)
        return max(fresh, key=lambda ending: bare(ending.states[-1]) in lexicon().things, default=None)


def _rest(line: Line, at: int, slot: str) -> Line | None:
    """A line from a word on: up to a plural noun right after it, or else to the near end of its sentence."""
    end = next(end for _, end in grammar.sentence_spans(line) if end > at)
    if slot == "rest" and (end - at - 1 > REST_WORDS or end - at + 1 >= len(line) > 3):
        return None  # It would be a long quote, or a whole message.
    start = max(at - 2, 0)
    sentence = grammar.tagged(line, start, min(end, at + REST_WORDS + 1), end)
    words, tags = sentence.words[at + 1 - start :], sentence.tags[at + 1 - start :]
    if slot == "plural":
        words, is_whole = words[:1], tags.startswith("s")
    else:
        is_whole = sentence.is_finished and tags[-1:] in tuple("nsaix") and not set(tags) & set("wcb")
    stop = at + 1 + len(words)
    if is_whole and all(word.is_everyday for word in words) and line.states[stop - 1][-1] not in "?,:":
        return line.cut(at, stop, opens=True, closes=True)
    return None


def _joined(head: Line, tail: Line) -> Line:
    """One line after the other. The tail shouts only if the head does, and has no capital for having led."""
    words = tail.words
    if head and tail:
        if head.sources[0].text.isupper():
            words = [word.upper() for word in words]
        elif tail.sources[0].text.isupper():
            words = [word.lower() for word in words]
        elif tail.states[0].partition("'")[0] != "i":
            words = [words[0].lower(), *words[1:]]
    return Line(head.words + words, head.states + tail.states, head.sources + tail.sources)


@cache
def _rows(tier: str) -> list[list[list[str]]]:
    """For each row of a tier, the words of every form that its choices allow."""
    return [[form.split() for form in _spelled_out(with_lists(row))] for row in tier.split(";")]


def _spelled_out(row: str) -> list[str]:
    choice = _CHOICE.search(row)
    if not choice:
        return [row]
    rows = (row[: choice.start()] + one + row[choice.end() :] for one in choice[1].split("|"))
    return list(dict.fromkeys(form for one in rows for form in _spelled_out(one)))
