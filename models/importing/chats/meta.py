"""What Messenger and Instagram add to their records, which are otherwise read as any JSON is."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from models.importing.files.fields import Record
from models.importing.files.source import Skip, Source
from models.patterns import lazy_re

EDITED = " (edited)"

_NOTICE_KEYS = ("share.link", "share.share_text", "call_duration", "is_unsent", "missed")
# Meta marks these in no way, and they may open with a nickname.
_NOTICE = lazy_re(
    r"""(?!I\ ) (?:.{1,60}\ )?
        (?: [Ll]iked\ a\ message | [Rr]eacted\ \S+\ to\ your\ message | unsent\ a\ message ) \.?\ ?
      | This\ poll\ is\ no\ longer\ available\. | The\ (?:video\ )?(?:call|chat)\ ended\.
      | You\ are\ now\ connected\ on\ Messenger\.?
      | (?!I\ ) .{1,60}\ (?: sent\ an\ attachment | named\ the\ group\ .+ | (?:left|joined)\ the\ group
          | changed\ the\ (?:(?:chat\ )?theme|group\ (?:photo|name))(?:\ to\ .+)?
          | (?:set|cleared)\ (?:the|your|his|her|their)\ (?:own\ )?(?:nickname|emoji|quick\ reaction).*
          | (?:added|removed)\ .+\ (?:to|from)\ the\ group | (?:un)?pinned\ a\ message )\.""",
    re.VERBOSE,
)
# People say these too, so they count only after the sender's first name.
_DEED = lazy_re(
    r"(?:(?:started|joined|missed) .*(?:call|chat|video)|created (?:the group|a poll).*"
    r"|(?:voted|responded) .+|(?:removed|changed) \w+ vote .+|waved .+|turned (?:on|off) .+"
    r"|(?:sent|shared) an? [\w ]{1,20})\."
)
_MAX_NOTICE_CHARS = 300
_EDIT_WINDOW_MS = 15 * 60_000  # A message can be edited for so long.
_EDITS_KEPT = 5
_ALIKE = 0.6  # Less would take an unrelated message for the earlier version of an edited one.


def is_record(record: Record) -> bool:
    """Whether a record has the keys of an export, other than one of encrypted chats."""
    return "sender_name" in record and "timestamp_ms" in record


def written_by_people(source: Source, records: Iterable[Record]) -> Iterator[Record]:
    """Yields records with their letters mended, without notices and what was later edited. Others pass."""
    edits: deque[Record] = deque(
        maxlen=_EDITS_KEPT
    )  # The newest come first, so an edit precedes its original.
    for record in records:
        if is_record(record):
            record = {**record, **{key: _repaired(record.get(key)) for key in ("sender_name", "content")}}
            edit = next((edit for edit in edits if _is_version_of(edit, record)), None)
            if edit:
                edits.remove(edit)
            if record["content"].endswith(EDITED):
                edits.append(record)
            reason = Skip.EDITED if edit else Skip.SYSTEM if _is_notice(record) else None
        else:
            is_unsent = record.get("isUnsent") is True or record.get("type") == "placeholder"
            reason = Skip.SYSTEM if is_unsent and "senderName" in record else None
        if reason:
            source.skipped[reason] += 1
        else:
            yield record


def _is_notice(record: Record) -> bool:
    """Whether the app wrote a record. In other languages than English, only the full name shows that."""
    if any(map(record.get, _NOTICE_KEYS)) or record.get("type", "Generic") != "Generic":
        return True
    sender, content = record["sender_name"], record["content"]
    if content.startswith((f"{sender} ", f"{sender}'s ")) and content.endswith("."):
        return True
    subject, _, deed = content.partition(" ")
    is_own_deed = subject == sender.partition(" ")[0] and _DEED.fullmatch(deed[:_MAX_NOTICE_CHARS])
    return bool(is_own_deed or _NOTICE.fullmatch(content[:_MAX_NOTICE_CHARS]))


def _is_version_of(edit: Record, record: Record) -> bool:
    """Whether a record is what its sender wrote before this edit. Only their likeness links the two."""
    times = edit["timestamp_ms"], record["timestamp_ms"]
    is_recent = all(isinstance(time, int) for time in times) and 0 <= times[0] - times[1] <= _EDIT_WINDOW_MS
    if not is_recent or edit["sender_name"] != record["sender_name"]:
        return False
    later, earlier = (one["content"].removesuffix(EDITED)[:100] for one in (edit, record))
    return SequenceMatcher(None, later, earlier).ratio() >= _ALIKE


def _repaired(value: object) -> str:
    """Decodes text from Meta's JSON, which spells each byte of UTF-8 as a character of its own."""
    text = value if isinstance(value, str) else ""
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text
