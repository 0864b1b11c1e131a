"""Regular expressions that are compiled when first used, as a command that starts needs few of them."""

import re
from collections.abc import Callable
from functools import partial
from typing import cast

import regex


class LazyPattern:
    """Stands for a compiled pattern."""

    def __init__(self, compile: Callable[[], object]) -> None:
        self._compile = compile

    def __getattr__(self, name: str) -> object:
        value = getattr(self._compile(), name)
        setattr(self, name, value)  # So that later uses do not come here.
        return value


def lazy_re(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`."""
    return cast("re.Pattern[str]", LazyPattern(partial(re.compile, pattern, flags)))


def lazy_regex(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """As `regex.compile`, for a pattern that needs Unicode's properties."""
    return cast("regex.Pattern[str]", LazyPattern(partial(regex.compile, pattern, flags)))
