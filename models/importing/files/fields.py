"""Checked access to the fields of a record from outside. A null field is an absent one."""

import html
from collections.abc import Mapping
from html.entities import html5
from typing import Any

from models.errors import BadInput
from models.message import MAX_ID
from models.patterns import lazy_re

Record = Mapping[str, Any]

DISCORD_ID = lazy_re(r"[0-9]{17,20}")
MENTION = "<@0>"  # A reader puts it for a mention that cleaning would not know for one.

_DIGITS = lazy_re(r"[0-9]{1,19}")
_ENTITY = lazy_re(r"&(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|(\w{2,32};))")
_LONE_SURROGATE = lazy_re(r"[\ud800-\udfff]")


def as_record(value: object, what: str = "a message") -> Record:
    """Returns a JSON object as it is. Raises BadInput for any other value."""
    if not isinstance(value, dict):
        raise BadInput(f"{what} must be a JSON object")
    return value


def optional_text(record: Record, key: str) -> str | None:
    """Returns a field's text, or None if it is absent. Raises BadInput if it is not text."""
    value = record.get(key)
    if value is None:
        return None
    if not isinstance(value, str):
        raise BadInput(f'"{key}" must be text')
    # JSON can spell half an emoji, which no database can store.
    return value if value.isascii() else _LONE_SURROGATE.sub("", value)


def required_text(record: Record, key: str) -> str:
    """Returns a field's text. Raises BadInput if it is absent or not text."""
    text = optional_text(record, key)
    if text is None:
        raise BadInput(f'"{key}" is missing')
    return text


def text_at(record: Record, *paths: str) -> str:
    """Returns the first text found at one of these dotted paths, such as "user.name", or else ""."""
    for path in paths:
        value: object = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value and isinstance(value, str):
            return _LONE_SURROGATE.sub("", value)
    return ""


def without_entities(text: str) -> str:
    """Turns `&amp;` and the like into characters. Without its semicolon, as in `R&D`, it is only text."""
    return _ENTITY.sub(lambda one: html5.get(one[1], one[0]) if one[1] else html.unescape(one[0]), text)


def flag(record: Record, key: str) -> bool:
    """Returns a field's truth, or False if it is absent. Raises BadInput for any other value."""
    if not isinstance(value := record.get(key), bool | None):
        raise BadInput(f'"{key}" must be true or false')
    return bool(value)


def optional_number(record: Record, key: str, lowest: int = 1) -> int | None:
    """Returns an id or a time, written as an integer or as digits, or None if absent. Raises BadInput."""
    value = record.get(key)
    if value is None or value == "":
        return None
    if isinstance(value, str) and _DIGITS.fullmatch(value):
        value = int(value)
    if type(value) is not int or not lowest <= value <= MAX_ID:
        raise BadInput(f'"{key}" must be a whole number from {lowest} to {MAX_ID}')
    return value
