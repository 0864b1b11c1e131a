"""Walks a JSON document too large to load, one value at a time.

The standard decoder does the parsing. Unlike an event parser, it knows the line of an error, and lets
us bound the size and depth of each value.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeVar

from models.errors import BadInput
from models.importing.files.options import MAX_NESTING
from models.importing.files.source import Source, once_per_file
from models.patterns import lazy_re

T = TypeVar("T")

UNKNOWN_FORMAT = "is JSON, but not in a known chat export format"

_BLOCK_CHARS = 1 << 17
_ARRAY = lazy_re(r"\[\s*+(\{\s*[\"}]|\]\s*$|\[\s*\[|$)")
_DOCUMENT = lazy_re(r'\{[^\S\n]*+\n\s*+"|\{.*"messages"\s*:\s*\[')
_TOKEN = lazy_re(r"[^ \t\r\n]")
_ESCAPE = lazy_re(r"\\(?:\\|x([0-9A-Fa-f]{2}))")  # Telegram writes \x01, which JSON does not have.
_CUT_SHORT = "the JSON is cut short; export it again"
_TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
_decode = json.JSONDecoder().raw_decode


def opens_array(source: Source) -> bool:
    """Whether a file opens as an array of objects does."""
    return bool(_ARRAY.match(source.head))


def opens_document(source: Source) -> bool:
    """Whether a file opens as one large object does, and not as a line of JSON Lines."""
    return bool(_DOCUMENT.match(source.head))


@once_per_file
def first_keys(source: Source) -> set[str]:
    """Returns the keys of the first object, if the file is an array of objects. Raises BadInput."""
    if not opens_array(source):
        return set()
    with open_json(source) as cursor:
        first = next(cursor.items(), None)
    return set(first) if isinstance(first, dict) else set()


def parse_value(text: str, start: int = 0) -> tuple[Any, int]:
    """Returns the value at `start` and where it ends. Raises JSONDecodeError, or BadInput past a limit."""
    try:
        value, end = _decode(text, start)
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise BadInput("holds a number that is too long") from None
    if (
        end - start > 2 * MAX_NESTING
        and text.count("[", start, end) + text.count("{", start, end) > MAX_NESTING
    ):
        _check_nesting(value, MAX_NESTING)
    return value, end


def _check_nesting(value: object, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise BadInput(_TOO_DEEP)
        for child in value.values() if isinstance(value, dict) else value:
            _check_nesting(child, levels_left - 1)


def syntax_fault(error: json.JSONDecodeError) -> str:
    """Puts a parser's complaint into words for the user."""
    return f"not valid JSON ({error.msg.lower().removesuffix(' at').removesuffix(' starting')})"


class JsonCursor:
    """A position in a JSON document, which is read one value at a time."""

    def __init__(self, text: IO[str], most_chars: int) -> None:
        self._text = text
        self._most_chars = most_chars  # In one value.
        self._buffer = ""
        self._at = 0
        self._value_start = 0
        self._lines_dropped = 0

    @property
    def line(self) -> int:
        """The number of the line where the latest value starts, or where the syntax broke."""
        return self._lines_dropped + self._buffer.count("\n", 0, self._value_start) + 1

    def peek(self) -> str:
        """Returns the next character that is not white space, or "" at the end."""
        while not (token := _TOKEN.search(self._buffer, self._at)):
            self._at = self._value_start = len(self._buffer)
            if not self._read_more():
                return ""
        self._at = self._value_start = token.start()
        return token[0]

    def value(self) -> Any:
        """Reads the next value whole. Raises BadInput if it is malformed or too long."""
        self.peek()
        while True:
            try:
                value, end = parse_value(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if error.msg.startswith("Invalid \\escape") and self._mend_escapes():
                    continue
                # A token never spans lines, so a fault before the last line is not for want of more text.
                if "\n" in self._buffer[error.pos :]:
                    self._value_start = error.pos
                    raise BadInput(syntax_fault(error)) from None
                if not self._read_more():
                    self._value_start = len(self._buffer)
                    raise BadInput(f"{syntax_fault(error)}; the file may be cut short") from None
            else:
                if end < len(self._buffer) or not self._read_more():  # A number may go on in the next block.
                    self._at = end
                    return value

    def items(self) -> Iterator[Any]:
        """Yields the values of the array that comes next."""
        for _ in self.before_each_item():
            yield self.value()

    def before_each_item(self) -> Iterator[None]:
        """Stops before each value of the array that comes next, which the caller must then read."""
        return self._members("[", "]")

    def fields(self) -> Iterator[str]:
        """Yields the keys of the object that comes next. Read each key's value before asking for another."""
        for _ in self._members("{", "}"):
            if self.peek() not in ('"', ""):
                raise BadInput("not valid JSON (expecting a name in double quotes)")
            key = self.value()
            self._take(":")
            yield key

    def fields_named(self, *wanted: str) -> Iterator[str]:
        """Yields only the wanted keys of the object that comes next, and skips the others' values."""
        for key in self.fields():
            if key in wanted:
                yield key
            else:
                self.skip()

    def skip(self, *, opens_objects: bool = True) -> None:
        """Passes over the next value, without holding all of an array, or of an object's arrays."""
        if opens_objects and self.peek() == "{":
            for _ in self.fields():
                self.skip(opens_objects=False)
        else:
            for _ in self.items() if self.peek() == "[" else [self.value()]:
                pass

    def skip_past(self, last: str) -> None:
        """Passes over what is not JSON, up to and including this character."""
        while found := self.peek():
            self._at += 1
            if found == last:
                return

    def finish(self) -> None:
        """Raises BadInput if anything follows the document."""
        if self.peek():
            raise BadInput("there is more after the end of the JSON")

    def _mend_escapes(self) -> bool:
        """Spells each \\x01 that is still to be read as \\u0001. Returns whether there was one."""
        rest = self._buffer[self._at :]
        mended = _ESCAPE.sub(lambda escape: f"\\u00{escape[1]}" if escape[1] else escape[0], rest)
        self._buffer = self._buffer[: self._at] + mended
        return mended != rest

    def _members(self, opener: str, closer: str) -> Iterator[None]:
        self._take(opener)
        if self.peek() == closer:
            self._take(closer)
            return
        yield
        while self._take(",", closer) == ",":
            yield

    def _take(self, *expected: str) -> str:
        found = self.peek()
        if not found:
            raise BadInput(_CUT_SHORT)
        if found not in expected:
            raise BadInput(f"not valid JSON (expecting {' or '.join(map(repr, expected))})")
        self._at += 1
        return found

    def _read_more(self) -> bool:
        unfinished = len(self._buffer) - self._at
        if unfinished > self._most_chars:
            raise BadInput(f"a JSON value is broken or longer than {self._most_chars:,} characters")
        # An unfinished value is parsed again from its start, so doubling keeps the total work linear.
        wanted = min(max(_BLOCK_CHARS, unfinished), self._most_chars + 1 - unfinished)
        if not (more := self._text.read(wanted)):
            return False
        self._lines_dropped += self._buffer.count("\n", 0, self._at)
        self._buffer = self._buffer[self._at :] + more
        self._at = self._value_start = 0
        return True


@contextmanager
def open_json(source: Source) -> Iterator[JsonCursor]:
    """Opens a file as JSON. Any BadInput raised while the cursor is open gains its line."""
    with source.open_text() as text:
        cursor = JsonCursor(text, source.limits.json_chars)
        try:
            yield cursor
        except BadInput as error:
            raise type(error)(f"line {cursor.line:,}: {error}") from None


def read_array(source: Source, convert: Callable[[Any], T]) -> Iterator[T]:
    """Converts each item of a file that is one JSON array. Any BadInput gains its line."""
    with open_json(source) as cursor:
        yield from map(convert, cursor.items())
        cursor.finish()
