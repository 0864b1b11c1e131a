"""Gives a log's messages positions such that each answer comes right after what it answers.

The bot takes the next position in a log for the answer. Other services' ids are not stored, so this is
how their replies are kept.
"""

import re
from collections import OrderedDict, deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from models.message import LOG_LINES, Message, first_position
from models.patterns import lazy_re

# How far back a reply is followed. Further finds a few more answers, and holds more text in memory.
_WINDOW_MESSAGES = 300
_WINDOW_CHARS = 500_000

_CLOCK = lazy_re(r"(?<![\d:.])(\d\d?)[:.](\d\d)(?::(\d\d))?(?![\d.])")
_HALF_OF_DAY = lazy_re(r"(?i)\b[ap]\.? ?m\b|[午오上下]")
_SORTABLE_DATE = lazy_re(r"\d{4}-\d\d-\d\d.*|\d{9,}(\.\d+)?")
_MAX_DATE_CHARS = 60


@dataclass(slots=True)
class LoggedMessage:
    """A message, with its id in its own file and the id of the message that it replies to."""

    message: Message
    id: Hashable
    reply_to: Hashable | None = None


def with_reply_positions(lines: Iterable[LoggedMessage]) -> Iterator[Message]:
    """Yields the messages in the same order, each with a position.

    A message is followed by the first reply to it, or else by the next message unless that is a reply.
    A message that follows none starts a log of its own.
    """
    positions: OrderedDict[Hashable, int] = OrderedDict()  # Of recent lines that still await their reply.
    next_position = None
    for line, has_reply in _with_reply_flags(lines):
        message = line.message
        position = next_position if line.reply_to is None else positions.pop(line.reply_to, None)
        message.position = position or _new_log(line)
        next_position = None if has_reply else message.position + 1
        if has_reply:
            positions[line.id] = message.position + 1
            if len(positions) > _WINDOW_MESSAGES:
                positions.popitem(last=False)
        yield message


def in_order_of_time(messages: Iterable[Message], dates: Iterable[str]) -> Iterator[Message]:
    """Yields the messages in the same order, with falling positions if these, their first dates, fall."""
    steps = [_step(*pair) for pair in pairwise(date[:_MAX_DATE_CHARS] for date in dates)]
    is_newest_first = steps.count(-1) > 4 * steps.count(1)
    position = 0
    for message in messages:
        if is_newest_first:
            message.position = position = (position or first_position([message]) + LOG_LINES) - 1
        yield message


def _step(date: str, following: str) -> int:
    """Returns 1 if time goes on between two dates, -1 if it goes back, and 0 if that takes their locale."""
    if _SORTABLE_DATE.fullmatch(date) and _SORTABLE_DATE.fullmatch(following):
        return (date < following) - (date > following)
    (words, day, time), (next_words, next_day, next_time) = _date_parts(date), _date_parts(following)
    if day == next_day:
        return (time < next_time) - (time > next_time) if words == next_words else 0
    changes = [
        (one < other) - (one > other) for one, other in zip(day, next_day, strict=False) if one != other
    ]
    return changes[0] if len(changes) == 1 and words == next_words else 0


def _date_parts(date: str) -> tuple[str, list[int], list[int]]:
    """Returns what a date has besides digits, the numbers of its day in any order, and its time of day."""
    time = [int(number or 0) for clock in _CLOCK.findall(date)[-1:] for number in clock]
    if time and _HALF_OF_DAY.search(date):
        time[0] %= 12
    day = re.findall(r"\d+", _CLOCK.sub("", date))
    return re.sub(r"\d", "", date), list(map(int, day)), time


def _with_reply_flags(lines: Iterable[LoggedMessage]) -> Iterator[tuple[LoggedMessage, bool]]:
    """Yields each line, and whether one of the next few replies to it."""
    window: deque[LoggedMessage] = deque()
    has_reply: dict[Hashable, bool] = {}
    size = 0
    for line in lines:
        if line.reply_to in has_reply:
            has_reply[line.reply_to] = True
        has_reply[line.id] = False
        window.append(line)
        size += len(line.message.text)
        while len(window) > _WINDOW_MESSAGES or size > _WINDOW_CHARS:
            oldest = window.popleft()
            size -= len(oldest.message.text)
            yield oldest, has_reply.pop(oldest.id, False)
    for line in window:
        yield line, has_reply.get(line.id, False)


def _new_log(line: LoggedMessage) -> int:
    # The id keeps apart the conversations that open with the same words.
    return first_position([Message(f"{line.id} {line.message.text}", author=line.message.author)])
