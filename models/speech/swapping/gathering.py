"""Finding frames and fillers: looking up likely messages, and tagging their most promising sentences."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import inf, sqrt
from operator import attrgetter

from models.chain.budget import LOOP_CHARS, affordable
from models.chain.index import Stored
from models.chain.lines import Line, lines_of
from models.chain.ngrams import Codes, Span, span_of, span_of_stem
from models.speech.english.lexicon import is_sensitive, lexicon
from models.speech.lengths import LEAST_OF_LENGTH, MOST_QUOTED_WORDS, MOST_WORDS, off_length
from models.speech.search import Search
from models.speech.swapping import grammar, scoring
from models.speech.swapping.grammar import NounPhrase, PhraseType, Sentence, Slot
from models.speech.swapping.stock import Excerpt, Filler, Frame, best_of_each, check_of, noun_hash
from models.text.marks import is_presentable
from models.text.words import fold

# Comic nouns to look up, times the square root of the number of messages, since little text has few of them.
# More find funnier lines, and take longer.
NOUN_PROBES = 8_000
MOST_NOUN_PROBES = 300
NOUNS_AFTER_WORD = 150  # Likewise, for a reply that needs one after "my" or "your".
NOUNS_PER_LIVELY_WORD = 4  # Such words lead to good frames.
SENTENCES = 14  # That are tagged for frames at one time, and as many for fillers.
SENTENCES_PER_MESSAGE = 4  # That are considered, so that a long message is heard no more than others.
TAGGED_WORDS = 16  # Of a sentence.
AROUND_NOUN = 5  # Words tagged on each side of the noun that a sentence was chosen for.
FEWEST_KEPT_WORDS = 2
HABIT_WORDS = 4  # The most before a sentence that an imitation keeps.
LEAD_IN = 3  # Words before a slot. A filler that followed the same ones is no surprise there.
LINKED_FRAMES = 8  # That the index is asked about.
LINKED_ARTICLES = grammar.ARTICLES[:4]
NOISE = 3.0  # The most points that a piece gets at random. More varies what is said, and reads worse.

_COMIC_CODES = Codes()  # Of the comic nouns and of articles, never of learned words.


@dataclass(slots=True, eq=False)
class Clause:
    """A sentence that is not tagged yet: the words from `start` up to `end` of a line."""

    line: Line
    number: int  # Of the line in its message.
    start: int
    end: int
    said: list[str]  # Its words, without their commonest marks.
    worth: float  # What it does for the constraints.

    def may_be_swapped(self) -> bool:
        """Whether it is free of what a swap must leave alone."""
        return not is_sensitive(" ".join(self.line.states[self.start : self.end]))


class Gatherer:
    """Finds frames and fillers for one request. `lines` has those read, by message id and number."""

    def __init__(self, search: Search) -> None:
        self.lines: dict[tuple[int, int], Line] = {}
        self._search = search
        self._taste = scoring.TASTES[search.constraints.wildness]

    async def look_up(self) -> list[Stored]:
        """Some messages that have a comic noun or a lively word."""
        search, rng = self._search, self._search.rng
        nouns, lively = _spans()
        segments = search.segments()
        searched = sum(search.corpus.segments[segment] for segment in segments)
        amount = min(int(NOUN_PROBES / sqrt(searched)), MOST_NOUN_PROBES) // len(segments)
        spans = rng.choices(nouns, k=amount) + rng.choices(lively, k=amount // NOUNS_PER_LIVELY_WORD)
        return await search.corpus.probe(spans, segments, [], rng)

    async def look_up_after(self, word: str) -> list[Stored]:
        """Some messages that have a comic noun right after a word."""
        search, segments = self._search, self._search.segments()
        nouns = search.rng.sample(list(lexicon().comic), NOUNS_AFTER_WORD // len(segments))
        spans = [span_of((word, noun), _COMIC_CODES) for noun in nouns]
        return await search.corpus.probe(spans, segments, [], search.rng)

    async def link(self, frames: Sequence[Frame]) -> None:
        """Finds out, for the best frames that take a whole phrase, which articles may start it."""
        best = _best(frame for frame in frames if PhraseType.WITH_ARTICLE in frame.phrase_types)
        lefts = [(frame, self._lead_in(frame)[-1]) for frame in best]
        pairs = dict.fromkeys((left, article) for _, left in lefts for article in LINKED_ARTICLES)
        for message in await self._saying(pairs):
            text = f" {fold(message.text)} "
            for frame, left in lefts:
                if f" {left} " not in text:
                    continue
                for article in LINKED_ARTICLES:
                    if f" {left} {article} " in text:
                        frame.articles[hash(article)] = message.id

    async def partners(self, frames: Sequence[Frame]) -> list[Stored]:
        """Messages that say the words before the best frames' slots, and so may go on as expected."""
        return await self._saying(
            2 * [self._lead_in(frame) for frame in _best(frames) if frame.slot[0] >= LEAD_IN]
        )

    async def hosts(self, fillers: Sequence[Filler]) -> list[Stored]:
        """Messages that have an article after the word that came before a filler, and so may take it."""
        places = (filler.excerpt for filler in fillers if filler.excerpt.start)
        lefts = dict.fromkeys(self.lines[one.message, one.line].states[one.start - 1] for one in places)
        return await self._saying(2 * [(left, article) for left in lefts for article in LINKED_ARTICLES])

    def read(self, messages: Iterable[Stored]) -> list[tuple[int, Line]]:
        """Splits messages into lines, and returns each with its number."""
        return self.keep(
            numbered
            for message in affordable(list(dict.fromkeys(messages)), LOOP_CHARS)
            for numbered in enumerate(lines_of(message, keep_whole=True))
        )

    def keep(self, lines: Iterable[tuple[int, Line]]) -> list[tuple[int, Line]]:
        """Adds numbered lines to `lines`, and returns them."""
        kept = list(lines)
        self.lines |= {(line.sources[0].id, number): line for number, line in kept}
        return kept

    def clauses_in(self, lines: Iterable[tuple[int, Line]]) -> list[Clause]:
        """The sentences of some numbered lines."""
        scorer, rng, by_message = self._search.scorer, self._search.rng, dict[int, list[Clause]]()
        for number, line in lines:
            clauses = by_message.setdefault(line.sources[0].id, [])
            for start, end in grammar.sentence_spans(line):
                if end - start > 1:
                    said = [state.rstrip(".,!?") for state in line.states[start:end]]
                    worth = NOISE * rng.random()
                    if scorer.is_active:
                        met = scorer.met_by(line, start, end)
                        worth += scorer.points(met.bits, met.style, end - start, scoring.STYLE / 2)
                    clauses.append(Clause(line, number, start, end, said, worth))
        ranked = (sorted(own, key=attrgetter("worth"), reverse=True) for own in by_message.values())
        return [clause for clauses in ranked for clause in clauses[:SENTENCES_PER_MESSAGE]]

    def frames_in(self, clauses: Iterable[Clause]) -> list[Frame]:
        """The frames of the most promising sentences."""
        length = self._search.length

        def promise(clause: Clause) -> float:
            too_short = length.may_be_long * off_length(clause.end, length.words)
            return clause.worth + scoring.frame_promise(clause.said) - too_short

        whole = (one for one in self._from_lead(clauses, True) if one.start or one.line.opens)
        frames: list[Frame] = []
        for clause in self._chosen(whole, promise):
            stop = min(clause.end, clause.start + TAGGED_WORDS)
            sentence = grammar.tagged(clause.line, clause.start, stop, clause.end)
            for slot in grammar.slots_in(sentence):
                frames += self._frame(sentence, clause.number, slot)
        return frames

    def fillers_in(self, clauses: Iterable[Clause], least: float = -inf) -> list[Filler]:
        """The fillers of the most promising sentences, but for those whose noun is not worth `least`."""
        things, scorer = lexicon().things, self._search.scorer

        def best_noun(clause: Clause) -> tuple[float, int]:
            nouns = (
                (scoring.noun_points(word, self._taste) + scorer.points_for_word(word), at)
                for at, word in enumerate(clause.said, clause.start)
                if word in things or (scorer.is_active and scorer.points_for_word(word))
            )
            return max(nouns, default=(0.0, clause.start + AROUND_NOUN))

        nouns = {clause: best_noun(clause) for clause in self._from_lead(clauses, False)}
        fillers: list[Filler] = []
        promise = {clause: clause.worth + points for clause, (points, _) in nouns.items()}
        for clause in self._chosen((one for one in nouns if promise[one] > least), promise.__getitem__):
            _, at = nouns[clause]
            start, stop = max(clause.start, at - AROUND_NOUN), min(clause.end, at + AROUND_NOUN + 1)
            sentence = grammar.tagged(clause.line, start, stop, clause.end)
            fillers += (
                self._filler(sentence, clause.number, one) for one in grammar.noun_phrases_in(sentence)
            )
        return fillers

    def _chosen(self, clauses: Iterable[Clause], promise: Callable[[Clause], float]) -> list[Clause]:
        """The clauses to tag: the most promising of those that may be swapped."""
        return best_of_each(SENTENCES, clauses, promise, self._author, Clause.may_be_swapped)

    def _from_lead(self, clauses: Iterable[Clause], wanted: bool) -> Iterable[Clause]:
        """The clauses that are by a blend's lead, or those that are not. All of them if it has no lead."""
        if not (lead := self._search.corpus.lead):
            return clauses
        return (one for one in clauses if (one.line.sources[0].speaker in (lead.speakers or ())) == wanted)

    def _author(self, clause: Clause) -> int:
        return self._search.scorer.bits_of_speaker(clause.line.sources[0].speaker)

    async def _saying(self, pairs: Iterable[Sequence[str]]) -> list[Stored]:
        search, codes = self._search, Codes()
        return await search.corpus.probe(
            [span_of(pair, codes) for pair in pairs], search.segments(), [], search.rng
        )

    def _lead_in(self, frame: Frame) -> list[str]:
        """The last words before a frame's slot."""
        message, number, start, *_ = frame.excerpt
        return self.lines[message, number].states[start : start + frame.slot[0]][-LEAD_IN:]

    def _frame(self, sentence: Sentence, number: int, slot: Slot) -> Iterator[Frame]:
        """The frame around a slot, unless it is too short or too long. A long one has its whole line."""
        search, line, states = self._search, sentence.line, sentence.line.states
        first, allowed = sentence.offset, range(FEWEST_KEPT_WORDS, MOST_QUOTED_WORDS)
        if search.length.may_be_long:
            first, allowed = 0, range(int(search.length.words * LEAST_OF_LENGTH), MOST_WORDS)
        start, end, stop = (sentence.offset + at for at in (slot.start, slot.end, slot.stop))
        if search.constraints.style and line.opens and first <= HABIT_WORDS and start + stop - end in allowed:
            first = 0  # An author's way of starting, such as "well yeah,", is part of their style.
        words = start - first + stop - end
        if (
            words in allowed
            and start > first
            and is_presentable(" ".join(states[first:start] + states[end:stop]))
        ):
            head, tail = search.scorer.met_by(line, first, start), search.scorer.met_by(line, end, stop)
            yield Frame(
                Excerpt(line.sources[0].id, number, first, stop, check_of(states[first:stop])),
                speaker=line.sources[0].speaker,
                points=scoring.frame_points(sentence, slot, self._taste) + NOISE * search.rng.random(),
                style=head.style + tail.style,
                first=hash(states[first]),
                left=hash(states[start - 1]),
                right=hash(states[end]) if stop > end else None,
                lead_in=check_of(states[max(start - LEAD_IN, 0) : start]),
                kind=scoring.expected_kind(sentence, slot),
                wanted=head.bits | tail.bits,
                slot=(start - first, end - first),
                words=words,
                phrase_types=slot.phrase_types,
                is_plural=slot.is_plural,
                marks=slot.marks,
                was_used=line.sources[0].id in search.ages,
            )

    def _filler(self, sentence: Sentence, number: int, phrase: NounPhrase) -> Filler:
        search, line, states = self._search, sentence.line, sentence.line.states
        start, end = sentence.offset + phrase.start, sentence.offset + phrase.end
        met, noun = search.scorer.met_by(line, start, end), sentence.words[phrase.noun].bare
        return Filler(
            Excerpt(line.sources[0].id, number, start, end, check_of(states[start:end])),
            speaker=line.sources[0].speaker,
            points=scoring.filler_points(sentence, phrase, self._taste) + NOISE * search.rng.random(),
            style=met.style,
            left=hash(states[start - 1] if start else ""),
            right=hash(states[end]) if end < len(states) else None,
            lead_in=check_of(states[max(start - LEAD_IN, 0) : start]),
            kind=lexicon().comic.get(noun),
            wanted=met.bits,
            first=hash(states[start]),
            noun=noun_hash(noun),
            phrase_type=phrase.phrase_type,
            is_plural=sentence.tags[phrase.noun] == "s",
            mark=grammar.ending_of(sentence, phrase.end),
        )


def _best(frames: Iterable[Frame]) -> list[Frame]:
    return heapq.nlargest(LINKED_FRAMES, frames, key=lambda frame: (frame.wanted, frame.worth))


@cache
def _spans() -> tuple[list[Span], list[Span]]:
    """The index's keys for the comic nouns, and for the lively words."""
    return [*map(span_of_stem, sorted(lexicon().comic))], [*map(span_of_stem, sorted(lexicon().lively))]
