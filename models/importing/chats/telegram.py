"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from collections.abc import Iterator
from hashlib import blake2b

from models.importing.authors import AuthorNames, name_without_numbers
from models.importing.chats.conversations import LoggedMessage, with_reply_positions
from models.importing.files.fields import MENTION, Record, as_record, optional_text
from models.importing.files.json_stream import JsonCursor, open_json
from models.importing.files.source import Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import MAX_ID, Message, Origin
from models.patterns import lazy_re
from models.text.words import GAP

_ONE_CHAT = lazy_re(
    r'"type"\s*:\s*"(personal_chat|bot_chat|saved_messages|(private|public)_(group|supergroup|channel))"'
    r'|"(date_unixtime|from_id|actor_id)"\s*:'
)
_MESSAGES = lazy_re(r'"messages"\s*:\s*\[')
_ACCOUNT = lazy_re(
    r'\{\s*("about"\s*:\s*"[^"]*Telegram|"personal_information"\s*:|"(left_)?chats"\s*:\s*\{\s*"(about|list)")'
)
_MAX_ID_CHARS = 30
_SKIPPED_CHATS = {"bot_chat": Skip.BOT, "verification_codes": Skip.SYSTEM, "replies": Skip.FORWARDED}
_TELEGRAM_ITSELF = ("user777000", "777000")  # It sends the login codes.
# What stands for the pieces of a text that are not the author's own words, or are not for repeating.
_REPLACED = {
    "mention_name": MENTION,
    **dict.fromkeys(("code", "pre", "spoiler", "blockquote", "link", "email", "phone", "bank_card"), GAP),
}


def recognises(source: Source) -> bool:
    """Whether a file opens as either kind of export does."""
    head = source.head
    if not head.startswith("{"):
        return False
    return bool(_ACCOUNT.match(head) or (_MESSAGES.search(head) and _ONE_CHAT.search(head)))


def read(source: Source) -> Iterator[Message]:
    """Yields people's messages, each in a channel that is named after its chat. Raises BadInput."""
    people = AuthorNames()
    with open_json(source) as cursor:
        if _ACCOUNT.match(source.head):
            for _ in _each_chat(cursor):
                yield from _read_chat(source, cursor, people, chosen=False)
        else:
            yield from _read_chat(source, cursor, people, chosen=True)
        cursor.finish()


def _each_chat(cursor: JsonCursor) -> Iterator[None]:
    """Stops before each chat of an account. Its contacts, sessions and the rest are passed over."""
    for _ in cursor.fields_named("chats", "left_chats"):
        for _ in cursor.fields_named("list"):
            yield from cursor.before_each_item()


def _read_chat(source: Source, cursor: JsonCursor, people: AuthorNames, *, chosen: bool) -> Iterator[Message]:
    """Yields one chat's messages. Saved Messages are learned only if `chosen`: exported by themselves."""
    chat: dict[str, object] = {}
    for key in cursor.fields_named("name", "type", "id", "messages"):
        if key != "messages":
            chat[key] = cursor.value()
            continue
        kind = optional_text(chat, "type") or ""
        reason = Skip.DIRECT if kind == "saved_messages" and not chosen else _SKIPPED_CHATS.get(kind)
        if reason:
            source.skipped.update(reason for _ in cursor.items())
        else:
            yield from with_reply_positions(_lines(source, cursor, chat, people))


def _lines(source: Source, cursor: JsonCursor, chat: Record, people: AuthorNames) -> Iterator[LoggedMessage]:
    channel = name_without_numbers(optional_text(chat, "name") or "")
    for record in map(as_record, cursor.items()):
        if reason := _reason_to_skip(record):
            source.skipped[reason] += 1
        elif text := _text(record.get("text")):
            name = name_without_numbers(optional_text(record, "from") or "")
            message = DatedMessage(
                text,
                channel=channel,
                author=name or people.unnamed(str(record.get("from_id") or record.get("from"))),
                fingerprint=_fingerprint(chat, record),
                origin=Origin.FILE,
                date=_date(record),
                author_varies=True,
            )
            yield LoggedMessage(message, str(record.get("id"))[:_MAX_ID_CHARS], _replied_to(record))
        else:
            source.skipped[Skip.NO_TEXT] += 1


def _reason_to_skip(record: Record) -> Skip | None:
    if record.get("type", "message") != "message" or str(record.get("from_id")) in _TELEGRAM_ITSELF:
        return Skip.SYSTEM
    if "forwarded_from" in record:
        return Skip.FORWARDED
    return Skip.BOT if "via_bot" in record or "inline_bot_buttons" in record else None


def _text(value: object) -> str:
    """Joins a text, which is a list of pieces if any of it is formatted."""
    pieces = []
    for piece in value if isinstance(value, list) else [value]:
        if not isinstance(piece, dict):
            piece = {"text": piece}
        pieces.append(_REPLACED.get(str(piece.get("type"))) or optional_text(piece, "text") or "")
    return "".join(pieces).strip()


def _date(record: Record) -> str:
    """Returns a message's time, if possible in the form that is the same in every time zone."""
    return str(record.get("date_unixtime") or record.get("date") or "")


def _replied_to(record: Record) -> str | None:
    target = record.get("reply_to_message_id")
    return None if target is None else str(target)[:_MAX_ID_CHARS]


def _fingerprint(chat: Record, record: Record) -> int | None:
    """Returns a key that outlasts an edit or a renamed chat. Ids alone can repeat in another account."""
    if chat.get("id") is None or record.get("id") is None:
        return None
    key = ascii(f"Telegram {chat['id']} {record['id']} {_date(record)}")
    return int.from_bytes(blake2b(key.encode(), digest_size=8).digest()) % MAX_ID + 1
