"""Who speaks in a file: naming its authors, counting them, and choosing whose lines are taken."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from models.errors import BadInput
from models.importing.files.source import one_line
from models.message import Message
from models.patterns import lazy_re, lazy_regex
from models.text.cleaning import normalized
from models.text.words import fold

MOST_COUNTED = 2_000  # A file's busiest authors. More finds a rarer one by half a name, and costs memory.
MOST_OFFERED = 10  # Authors named when the wanted one is missing. More helps more, and makes a longer line.
MAX_NAME_CHARS = 100  # What is kept of a name, since a file can make one megabytes long.
_SHOWN_NAME_CHARS = 40

_DISCRIMINATOR = lazy_re(r"#\d{4}$")
_NAME_WORD = lazy_regex(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")

_MAX_WRITTEN_CHARS = 200
_MAX_UNNAMED = 200_000  # Each takes memory until the file ends.
_DIRECTION_MARKS = lazy_re(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Also as gateways write one: whatsapp:+15550100123 or 15550100123@s.whatsapp.net.
_NUMBER = lazy_re(r"(?:^[a-z]+:)?(?<!\w)[+(]{0,2}\d(?:[\s()./\u2010-\u2015-]{0,3}\d){6,}(?:@[\w.]+|\b)\)?")


class AuthorSkip(StrEnum):
    """Why a message was left out on account of its author."""

    OTHERS = "by others"
    UNWILLING = "by members who may not be imitated"  # One reason for all, to give nobody's choice away.


class Author(NamedTuple):
    """An author as a file gives them: any of a name, a nickname and a Discord id."""

    name: str
    nickname: str
    id: int | None

    @property
    def label(self) -> str:
        """What to call them in a report."""
        label = one_line(self.name or self.nickname) or str(self.id)
        return label if len(label) <= _SHOWN_NAME_CHARS else f"{label[: _SHOWN_NAME_CHARS - 1]}…"

    def spellings(self) -> set[str]:
        """Returns their name and nickname, each as `plain_name` gives it."""
        return {plain_name(name) for name in (self.name, self.nickname) if name}

    def is_called(self, wanted: str | int) -> bool:
        """Whether they have this id, or this name as `plain_name` gives it."""
        return wanted == self.id or wanted in self.spellings()


_NO_AUTHOR = Author("", "", None)


def author_of(message: Message) -> Author:
    """Returns a message's author, with the names cut to a safe length."""
    name, nickname = message.author or "", message.nickname or ""
    return Author(name[:MAX_NAME_CHARS], nickname[:MAX_NAME_CHARS], message.author_id)


def plain_name(name: str) -> str:
    """Returns a name without case or decoration: `@Ann_`, `~ ANN ✨` and `ann#1234` are all `ann`."""
    folded = fold(normalized("NFKC", _DISCRIMINATOR.sub("", name[:MAX_NAME_CHARS])))
    return " ".join(_NAME_WORD.findall(folded)) or folded.strip()


@dataclass(frozen=True, slots=True)
class Unwilling:
    """The members who may not be imitated, so that their lines go into no voice."""

    ids: frozenset[int] = frozenset()
    names: frozenset[str] = frozenset()  # Each as `plain_name` gives it.

    def includes(self, author: Author) -> bool:
        """Whether an author has the id or any name of one of them."""
        return author.id in self.ids or bool(self.names and self.names & author.spellings())


NO_MEMBERS = Unwilling()


class NoSuchAuthor(BadInput):
    """The person asked for does not speak in a file. `authors` names the busiest of those who do."""

    def __init__(self, text: str, authors: Iterable[str] = (), more: int = 0) -> None:
        super().__init__(one_line(text))
        self.authors = tuple(authors)
        self.more = more  # At least so many others speak too.


class Selection:
    """Which of a file's messages to take: those of `only`, if given, and never those of the `unwilling`."""

    def __init__(self, only: str | int | None = None, unwilling: Unwilling = NO_MEMBERS) -> None:
        self.only = plain_name(only) if isinstance(only, str) else only
        self.unwilling = unwilling
        self.reason_to_skip: Callable[[Author], AuthorSkip | None] = lru_cache(MOST_COUNTED)(
            self._reason_to_skip
        )

    def _reason_to_skip(self, author: Author) -> AuthorSkip | None:
        if self.only is not None and not author.is_called(self.only):
            return AuthorSkip.OTHERS
        return AuthorSkip.UNWILLING if self.unwilling.includes(author) else None


class AuthorCounts:
    """Counts a file's messages by author. To bound memory it drops quiet ones, but never the `wanted` one."""

    def __init__(self, wanted: str | int | None = None) -> None:
        self.counts: Counter[Author] = Counter()
        self.servers: set[int] = set()  # Those that the file names.
        self._wanted = wanted
        self._by_whole_name = Selection(wanted)

    def add(self, message: Message) -> bool:
        """Counts one message. Returns whether it will be taken, as far as is known yet."""
        self.servers.add(message.server)
        author = author_of(message)
        if author != _NO_AUTHOR:
            self.counts[author] += 1
        if len(self.counts) > 2 * MOST_COUNTED:
            ranked = sorted(self.counts.most_common(), key=lambda item: not self.is_wanted(item[0]))
            self.counts = Counter(dict(ranked[:MOST_COUNTED]))
        return self._wanted is None or not self.counts or self.is_wanted(author)

    def is_wanted(self, author: Author) -> bool:
        """Whether an author has the wanted id or whole name. Everyone is wanted if no one is asked for."""
        return not self._by_whole_name.reason_to_skip(author)

    def busiest(self, selection: Selection) -> list[tuple[str, int]]:
        """Returns the names of those whom a selection takes, with their message counts, busiest first."""
        by_label: Counter[str] = Counter()
        for author, amount in self.counts.items():
            if not selection.reason_to_skip(author):
                by_label[author.label] += amount
        return by_label.most_common()

    def select(self, file_name: str, unwilling: Unwilling = NO_MEMBERS) -> Selection:
        """Returns the selection that takes the wanted author. Part of a name will do if it fits nobody else.

        Raises NoSuchAuthor, or BadInput if every line that it would take is by someone unwilling.
        """
        everyone = Selection(None, unwilling)
        if self._wanted is None or not self.counts:
            selection = everyone
        elif any(map(self.is_wanted, self.counts)):
            selection = Selection(self._wanted, unwilling)
        elif whole_name := self._completed_name():
            if self._by_whole_name.only in unwilling.names:  # Ann Smith may well be the member Ann.
                unwilling = replace(unwilling, names=unwilling.names | {whole_name})
            selection = Selection(whole_name, unwilling)
        elif names := [name for name, _ in self.busiest(everyone)]:
            offered, more = names[:MOST_OFFERED], len(names[MOST_OFFERED:])
            raise NoSuchAuthor(
                f"{file_name}: has no author who is clearly {self._wanted}. "
                f"Its authors are {', '.join(offered)}{' and others' if more else ''}",
                offered,
                more,
            )
        else:
            selection = everyone
        if self._wanted is not None and self.counts and not self.busiest(selection):
            raise BadInput(one_line(f"{file_name}: those lines are {AuthorSkip.UNWILLING}"))
        return selection

    def _completed_name(self) -> str | None:
        """Returns the one author's name that holds the wanted one as words, as "ann smith" does "ann"."""
        part = f" {self._by_whole_name.only} "
        names = set()
        for author in self.counts:
            if fitting := [name for name in author.spellings() if part in f" {name} "]:
                names.add(min(fitting))
        return names.pop() if len(names) == 1 else None


def name_without_numbers(name: str) -> str | None:
    """Returns a name without any phone number or long id, or None if that leaves nothing."""
    name = _NUMBER.sub("", _DIRECTION_MARKS.sub("", name[:_MAX_WRITTEN_CHARS]))
    return " ".join(name.split()).strip("~ ") or None  # WhatsApp puts ~ before who is not a contact.


class AuthorNames:
    """Names one file's authors so that no phone number or id is stored. Those become Person 1, Person 2…"""

    def __init__(self) -> None:
        self._unnamed: dict[str, str] = {}

    def name(self, written: str) -> str:
        """Returns the name to store for an author whom the file calls `written`."""
        return name_without_numbers(written) or self.unnamed(
            "".join(filter(str.isdigit, written[:_MAX_WRITTEN_CHARS]))
        )

    def unnamed(self, key: str) -> str:
        """Returns "Person N" for an author who has only this key. Raises BadInput if there are too many."""
        if len(self._unnamed) > _MAX_UNNAMED:
            raise BadInput(f"has more than {_MAX_UNNAMED:,} authors who are known only by a number")
        return self._unnamed.setdefault(key[:_MAX_WRITTEN_CHARS], f"Person {len(self._unnamed) + 1}")
