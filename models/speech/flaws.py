"""What can be wrong with a sentence. One with a flaw is only said when the search finds none without."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from models.chain.lines import MAX_SENTENCE_CHARS, Line
from models.speech.english.lexicon import english_share, is_indecent, is_sensitive
from models.speech.lengths import FEWEST_WORDS, MOST_QUOTED_WORDS
from models.speech.pool import Pool, plain_words
from models.speech.recent import Recent
from models.text.cleaning import has_link_mention_or_secret
from models.text.marks import SPANISH_MARKS, is_presentable, presentable
from models.text.words import bare

# Their order says which flaw is put up with first, when every sentence has one.
STUTTER_COST = 3.0  # For saying a pair of words twice.
REPEATED_RUN_COST = 20.0
SAID_LATELY_COST = 1_000.0  # Up to twice this.
TOO_SHORT_COST = 2_500.0
UNPRESENTABLE_COST = 4_000.0
LONG_QUOTE_COST = 6_000.0
COPY_COST = 8_000.0
UNFINISHED_COST = 12_000.0  # For stopping where its author went on, as into a mention or a link.
OTHER_LANGUAGE_COST = 14_000.0
ECHO_COST = 16_000.0
ECHO = 0.6  # The most of a reply's words that may be the prompt's.


@dataclass(slots=True)
class FlawFinder:
    """Checks sentences against the messages in `pool`, what was said lately, and the prompt."""

    pool: Pool
    recent: Recent
    is_blocked: Callable[[str], bool]
    prompt: Sequence[str]
    may_be_long: bool
    is_english: bool | None  # Whether the sentence has to be, if that matters.
    is_foreign: bool  # Whether the source seems to have no English.

    def cost_of(self, line: Line) -> float:
        """0 for a flawless line, and infinity for one that must not be said."""
        text = line.text
        if (
            not text
            or len(text) > MAX_SENTENCE_CHARS
            or self.is_blocked(text)
            or has_link_mention_or_secret(text)
        ):
            return inf
        words = plain_words(" ".join(line.words))
        is_copy = self.pool.has_run(words, len(words))
        if len(set(line.sources)) > 1 or not is_copy:  # A message can be joined to itself.
            is_english = not self.is_foreign or english_share([text]) > 0
            if is_sensitive(text, is_english=is_english) or (is_english and is_indecent(text)):
                return inf
        cost = SAID_LATELY_COST * self.recent.staleness(line)
        if self.recent.repeats_a_run(line):
            cost += REPEATED_RUN_COST
        if not line.closes:
            cost += UNFINISHED_COST
        if len(line) < FEWEST_WORDS:
            cost += TOO_SHORT_COST
        if not is_presentable(text):
            if not (mended := presentable(text)) or self.is_blocked(mended):
                return inf
            cost += UNPRESENTABLE_COST
        elif _lost_its_opening_mark(line, text):
            cost += UNPRESENTABLE_COST
        if self.is_english is not None and self.is_english != bool(english_share([text])):
            cost += OTHER_LANGUAGE_COST
        if self.prompt and self._echoes(line):
            cost += ECHO_COST
        if is_copy:
            cost += COPY_COST
        if self.quotes_too_much(line):
            cost += LONG_QUOTE_COST
        if len(set(pairwise(line.states))) < len(line) - 1:
            cost += STUTTER_COST
        return cost

    def quotes_too_much(self, line: Line) -> bool:
        """Whether a line that is to be short has over MOST_QUOTED_WORDS in a row from one message."""
        words = plain_words(" ".join(line.words))
        return not self.may_be_long and self.pool.has_run(words, MOST_QUOTED_WORDS + 1)

    def _echoes(self, line: Line) -> bool:
        said = set(map(bare, line.words))
        return len(said.intersection(map(bare, self.prompt))) > ECHO * len(said)


def _lost_its_opening_mark(line: Line, text: str) -> bool:
    """Whether the line has the end of a Spanish ¿…? or ¡…! alone. Only its source can tell."""
    return any(
        closer in word and opener in source.text
        for opener, closer in SPANISH_MARKS.items()
        if closer in text and opener not in text
        for word, source in zip(line.words, line.sources, strict=False)
    )
