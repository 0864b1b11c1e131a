"""What Slack, Messenger and Instagram put in their records besides people's words."""

import re
from contextlib import suppress

from models.importing.readers.chats.twitter import unescaped
from models.importing.readers.fields import Record
from models.text.words import GAP

_SLACK_MARKUP = re.compile(r"<(?:[@#!]|https?:|mailto:|tel:)[^<>]*>")
_META_NOTICE_KEYS = ("share.link", "share.share_text", "call_duration", "is_unsent", "missed")
# Meta marks these in no way. In other languages, only those that open with the sender's name are known.
_META_NOTICE = re.compile(
    r"Liked a message|Reacted \S+ to your message ?|This poll is no longer available\."
    r"|.{1,60} sent an attachment\."
)


def as_typed(record: Record) -> Record | None:
    """A record with its text as it was typed, or None if the service wrote it."""
    if "ts" in record and isinstance(record.get("text"), str):
        return _from_slack(record)
    if "sender_name" in record and "timestamp_ms" in record:
        return _from_meta(record)
    return record


def _from_slack(record: Record) -> Record | None:
    if record.get("subtype"):  # Joins, topics and bots.
        return None
    return {**record, "text": unescaped(_SLACK_MARKUP.sub(GAP, record["text"]))}


def _from_meta(record: Record) -> Record | None:
    if any(map(record.get, _META_NOTICE_KEYS)) or record.get("type", "Generic") != "Generic":
        return None
    sender, content = _mended(record["sender_name"]), _mended(record.get("content"))
    opens_with_sender = content.startswith((f"{sender} ", f"{sender}'s "))
    if (opens_with_sender and content.endswith(".")) or _META_NOTICE.fullmatch(content):
        return None
    return {**record, "sender_name": sender, "content": content}


def _mended(value: object) -> str:
    """Meta's JSON spells each byte of UTF-8 as a character of its own."""
    text = value if isinstance(value, str) else ""
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text
