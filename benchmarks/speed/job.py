"""The text for one size: the files to learn, and the words and authors to ask about."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zlib import crc32

from benchmarks.logs import Said, read_log

SERVER = 10**17
CHANNEL = 2 * 10**17
FIRST_MEMBER = 3 * 10**17

LARGE = 200_000  # What is slow, and is timed another way too, stops at this size.
LIVE_MESSAGES = 1_000
AUTHORS, WORDS, PHRASES = 8, 50, 10  # Asked about in turn. Within so many repeats, none comes twice.
SAMPLED = 20_000  # The words to ask about come from the first so many messages.
PROMPT = "what do you think of {word}?"


@dataclass(frozen=True)
class Job:
    """One size's work. `log` has `size` messages in one channel, and `later` those that come after them."""

    folder: Path
    size: int
    authors: list[str]  # All of them, busiest first.
    words: list[str]  # Common ones, but not the commonest.
    phrases: list[str]  # The commonest openings.
    store: str  # The database that Python learns into.
    key: str | None = None
    channels: int = 1
    skips_slow: bool = True
    is_hasty: bool = False  # Whether to run each feature only once.

    @property
    def log(self) -> Path:
        return self.folder / "log.jsonl"

    @property
    def later(self) -> list[Said]:
        return list(read_log(self.folder / "later.jsonl"))

    def subjects(self, turn: int) -> dict[str, str]:
        """Returns what to ask about. It changes with each turn, so that a repeat is not the same request."""
        busiest, word = self.authors[:AUTHORS], self.words[turn % len(self.words)]
        return {
            "author": busiest[turn % len(busiest)],
            "other": busiest[(turn + 1) % len(busiest)],
            "word": word,
            "phrase": self.phrases[turn % len(self.phrases)],
            "prompt": PROMPT.format(word=word),
        }

    def write_with_ids(self) -> Path:
        """Writes the log as a Discord server's. Its channels come one after another, as in an export."""
        path = self.folder / "with-ids.jsonl"
        write_lines(
            path,
            (
                {
                    "server": SERVER,
                    "channel_id": CHANNEL + number * self.channels // self.size,
                    "author_id": member_id(said.author),
                    "author": said.author,
                    "text": said.text,
                }
                for number, said in enumerate(read_log(self.log))
            ),
        )
        return path


def member_id(author: str) -> int:
    return FIRST_MEMBER + crc32(author.encode())


def write_lines(path: Path, records: Iterable[dict]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def prepare(folder: Path, messages: Iterator[Said], size: int, **options: bool) -> Job:
    """Writes the first `size` messages to a folder, and chooses what to ask about."""
    records = (said._replace(channel="general")._asdict() for said in messages)
    log = folder / "log.jsonl"
    write_lines(log, islice(records, size))
    # Said live, the log's own "!help" and the like would be obeyed.
    chat = (record for record in records if not record["text"].lstrip().startswith("!"))
    write_lines(folder / "later.jsonl", islice(chat, LIVE_MESSAGES))

    authors = Counter(said.author for said in read_log(log))
    words: Counter[str] = Counter()
    openings: Counter[str] = Counter()
    for said in islice(read_log(log), SAMPLED):
        split = said.text.lower().split()
        words.update(word for word in split if word.isalpha() and len(word) > 5)
        if len(split) > 2 and (split[0] + split[1]).isalpha():
            openings[" ".join(split[:2])] += 1
    return Job(
        folder,
        size,
        authors=[author for author, _ in authors.most_common()],
        words=[word for word, _ in words.most_common(WORDS + 10)[-WORDS:]],
        phrases=[phrase for phrase, _ in openings.most_common(PHRASES)],
        store=str(folder / "python.db"),
        **options,
    )
