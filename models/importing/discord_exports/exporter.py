"""Reads DiscordChatExporter's JSON, CSV and text. Only its JSON has message ids and types."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import PureWindowsPath

from models.errors import BadInput
from models.importing.chats.conversations import in_order_of_time
from models.importing.files.csv_tables import column_name, id_unless_rounded, read_rows, table_with_columns
from models.importing.files.fields import (
    DISCORD_ID,
    MENTION,
    Record,
    as_record,
    optional_number,
    optional_text,
    required_text,
    text_at,
)
from models.importing.files.json_stream import UNKNOWN_FORMAT, open_json
from models.importing.files.source import NotSpeech, Skip, Source, once_per_file
from models.importing.fingerprints import DatedMessage
from models.message import LOCAL, MAX_ID, MAX_MESSAGE_CHARS, Message, Origin
from models.patterns import lazy_re

_SPOKEN_TYPES = ("Default", "Reply")
_PUBLIC_THREADS = ("GuildPublicThread", "GuildNewsThread")

_CSV_COLUMNS = {"author", "date", "content"}
_MAX_AUTHORS = 100_000  # Past these, a webhook is taken for a person. Each takes memory.
_SAMPLE_DATES = 2_000  # These show whether the export was made with --reverse.

# The text export.
_MAX_LINE_CHARS = 2 * MAX_MESSAGE_CHARS  # A longer message is skipped anyway.
_RULE = "=" * 62
_PREAMBLE = lazy_re(rf"{_RULE}\s+Guild:(?P<guild>.*)\s+(?:Channel:(?P<channel>.*))?")
_HEADER = lazy_re(r"\[(?P<date>(?:[^\d\]]*+\d++){3,}[^\d\]]*)\]\s(?P<author>.+?)(?: \(pinned\))?")
_FOOTER = lazy_re(rf"{_RULE}\s+Exported \d.* message\(s\)\s+{_RULE}\s*$")
_EXTRAS = {"{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}"}

_DIRECT_MESSAGES = "Direct Messages"  # Stands where the server's name would.

_CHANNEL_IN_FILE_NAME = lazy_re(r"(?:.* - (?P<name>.+) |.*)\[(?P<id>[0-9]{17,20})\]")
_DISCRIMINATOR = lazy_re(r"#\d{4}$")
_SYSTEM_MESSAGE = lazy_re(
    r"(Joined the server|Pinned a message|Started a thread|Started a call( that lasted [\d,.]+ minutes)?"
    r"|(Added|Removed) a recipient|Added .+ to the group|Removed .+ from the group|Left the group"
    r"|Changed the channel (icon|name))\.|Changed the channel name: .+"
)

# Mentions.
_MAX_NAME_CHARS = 32  # Discord's limit.
_MAX_NAMES = 20_000  # Past these, only the first word of a newcomer's name is left out. Each takes memory.
_FEWEST_USES = 3  # Fewer would take "@ann Thanks" for a name.
_AT = lazy_re(rf"@(?<![\w<]@)(?=([^\s@][^\n@]{{0,{_MAX_NAME_CHARS}}}))")
_NAME_END = lazy_re(r"(?<=\S)(?!\w)")
_SEPARATORS = lazy_re(r"[\s._-]+")
_ONE_WORD = lazy_re(r"[\w./-]*\w")
_CHANNEL = lazy_re(r"(?<![^\s(])#(?![\d#]|[\da-f]{6}\b)[^\sA-Z,.:;!?()]++(?![A-Z])")
_VOICE_CHANNEL = lazy_re(r"(?<![^\s(])#[^\s#][^\n#]{0,99}? \[voice\]")

# Custom emoji, which an export spells as :name:.
_EMOJI = lazy_re(r"<a?:\w+:\d+>|:(\w{2,32}):")
_EMOJI_RUN = lazy_re(r"(?<![\w<:])(?::(?!\d+:)\w{2,32}:)++(?![\w:]) ?")


def read_json(source: Source) -> Iterator[Message]:
    """Yields people's messages from a JSON export, with their ids. Raises BadInput."""
    guild, channel = _guild_and_channel(source)
    direct = str(channel.get("type")).startswith("Direct") or (
        guild.get("name") == _DIRECT_MESSAGES and guild.get("id") == "0"
    )
    template = None if direct else _channel_template(guild, channel)

    has_messages = False
    with open_json(source) as cursor:
        for _ in cursor.fields_named("messages"):
            has_messages = True
            for record in map(as_record, cursor.items()):
                author = as_record(record.get("author"), '"author"')
                if not template:
                    source.skipped[Skip.DIRECT] += 1
                elif required_text(record, "type") not in _SPOKEN_TYPES:
                    source.skipped[Skip.SYSTEM] += 1
                elif author.get("isBot"):
                    source.skipped[Skip.BOT] += 1
                else:
                    yield replace(
                        template,
                        text=_json_text(source, record),
                        id=optional_number(record, "id"),
                        author=optional_text(author, "name"),
                        nickname=optional_text(author, "nickname"),
                        author_id=optional_number(author, "id"),
                        reply_to=_replied_to(record),
                    )
        cursor.finish()
    if not has_messages:
        raise NotSpeech(UNKNOWN_FORMAT)


def _json_text(source: Source, record: Record) -> str:
    text = required_text(record, "content")
    if ":" in text:
        tags = {
            text_at(
                emoji, "name"
            ): f"<{'a' if emoji.get('isAnimated') else ''}:{text_at(emoji, 'name')}:{id}>"
            for emoji in _records(record, "inlineEmojis")
            if DISCORD_ID.fullmatch(id := text_at(emoji, "id"))
        }
        text = _EMOJI.sub(lambda emoji: tags.get(emoji[1], emoji[0]), text)
    names = (text_at(person, key) for person in _records(record, "mentions") for key in ("name", "nickname"))
    text = _MentionFinder(names).replace_mentions(text)
    return _roles(source).replace_mentions(text) if "@" in text else text


def _records(record: Record, key: str) -> list[Record]:
    """Returns the objects in a field's list, if it has one."""
    items = record.get(key)
    return [as_record(item, f'each of "{key}"') for item in items] if isinstance(items, list) else []


@once_per_file
def _roles(source: Source) -> "_MentionFinder":
    """Finds the roles' names. An export gives only those of the people in it, wherever they appear."""
    roles = _MentionFinder()
    with suppress(BadInput), open_json(source) as cursor:  # The reader names the fault when it gets there.
        for _ in cursor.fields_named("messages"):
            for record in map(as_record, cursor.items()):
                people = _records(record, "mentions")
                if not people:
                    roles.add("", text_at(record, "content"))
                for person in [as_record(record.get("author")), *people]:
                    for role in _records(person, "roles"):
                        roles.add(text_at(role, "name"), "")
    return roles


def _replied_to(record: Record) -> int | None:
    """Returns the id that a message replies to. Forwards and crossposts have a reference too."""
    if record["type"] != "Reply":
        return None
    return optional_number(as_record(record.get("reference") or {}, '"reference"'), "messageId")


def _guild_and_channel(source: Source) -> tuple[Record, Record]:
    """Reads the export's server and channel ahead of its messages, as a JSON tool may reorder the keys."""
    found = {}
    with open_json(source) as cursor:
        for key in cursor.fields_named("guild", "channel"):
            value = cursor.value()
            if isinstance(value, dict):
                found[key] = value
            if len(found) == 2:
                return found["guild"], found["channel"]
    raise NotSpeech(UNKNOWN_FORMAT)


def _channel_template(guild: Record, channel: Record) -> Message:
    """Returns a message with no text, in the server, channel and thread that were exported."""
    template = Message(
        "",
        server=optional_number(guild, "id", lowest=LOCAL) or LOCAL,
        channel=optional_text(channel, "name"),
        channel_id=optional_number(channel, "id"),
        origin=Origin.FILE,
    )
    # A thread's "category" is its parent channel.
    parent_id = optional_number(channel, "categoryId", lowest=0) or None
    if channel.get("type") == "GuildPrivateThread":
        template.parent_id = parent_id
    elif channel.get("type") in _PUBLIC_THREADS and parent_id:
        template.thread_id, template.channel_id = template.channel_id, parent_id
        template.channel = optional_text(channel, "category")
    return template


def is_csv(source: Source) -> bool:
    """Whether a table has the exporter's columns. With others instead, its ids may not be Discord's."""
    table = table_with_columns(source, _CSV_COLUMNS)
    hints = source.hints
    chosen = column_name(hints.text_column or "content"), column_name(hints.author_column or "author")
    if not table or chosen != ("content", "author"):
        return False
    own = {*_CSV_COLUMNS, "reactions", "authorid"} if "AuthorID" in source.head else _CSV_COLUMNS
    return "attachments" in table.columns or table.columns <= own


def read_csv(source: Source) -> Iterator[Message]:
    """Yields people's messages from a CSV export. Raises BadInput."""
    table = table_with_columns(source, _CSV_COLUMNS)
    assert table
    names, webhooks = _MentionFinder(), _Webhooks()

    def convert(row: Record) -> DatedMessage:
        author_id = id_unless_rounded(source, row, "authorid")
        return _dated_message(
            required_text(row, "author"),
            required_text(row, "date"),
            required_text(row, "content"),
            None if author_id in webhooks.ids else author_id,
        )

    def survey(row: Record) -> None:
        message = convert(row)
        names.add(message.author or "", message.text)
        if message.author_id:
            webhooks.add(message.author_id, row["author"])

    for _ in read_rows(source, table, survey):
        pass
    dates = list(islice(read_rows(source, table, lambda row: row["date"]), _SAMPLE_DATES))
    return in_order_of_time(_human_messages(source, read_rows(source, table, convert), names), dates)


class _Webhooks:
    """Finds the ids of webhooks, which speak under many names.

    One export calls a member by one name, but two that were joined may show a change of name.
    """

    def __init__(self) -> None:
        self.ids: set[int] = set()
        self._last_names: dict[int, int] = {}  # As hashes, since a cell may be long.
        self._changes: Counter[int] = Counter()

    def add(self, author_id: int, name: str) -> None:
        """Takes in the author of the next row."""
        if author_id not in self._last_names and len(self._last_names) >= _MAX_AUTHORS:
            return
        if self._last_names.setdefault(author_id, hash(name)) != hash(name):
            self._last_names[author_id] = hash(name)
            self._changes[author_id] += 1
            if name.endswith("#0000") or self._changes[author_id] > 1:
                self.ids.add(author_id)


def is_text(source: Source) -> bool:
    """Whether a file opens as a text export does."""
    return bool(_PREAMBLE.match(source.head))


def read_text(source: Source) -> Iterator[Message]:
    """Yields people's messages from a text export. Raises BadInput."""
    preamble = _PREAMBLE.match(source.head)
    assert preamble
    channel = (preamble["channel"] or "").rpartition(" / ")[2].strip() or None
    direct = preamble["guild"].strip() == _DIRECT_MESSAGES
    names = _MentionFinder()
    for message in _text_messages(source):
        names.add(message.author or "", message.text)
    messages = _human_messages(source, _text_messages(source), names, channel=channel, direct=direct)
    return in_order_of_time(messages, [one.date for one in islice(_text_messages(source), _SAMPLE_DATES)])


def _text_messages(source: Source) -> Iterator[DatedMessage]:
    lines = (line.rstrip() for line in source.lines())
    if _RULE not in lines or _RULE not in lines:  # Reads past both rules of the preamble.
        raise BadInput("the export is cut short in its preamble")

    header, body = None, ""
    after_blank, in_extras = True, False
    for line in lines:
        if after_blank and (next_header := _HEADER.fullmatch(line[:_MAX_LINE_CHARS])):
            if header:
                yield _dated_message(header["author"], header["date"], body)
            header, body, in_extras = next_header, "", False
        elif line in _EXTRAS:
            in_extras = True
        elif not in_extras and len(body) <= _MAX_LINE_CHARS:
            body += line[:_MAX_LINE_CHARS] + "\n"
        after_blank = not line
    if header:
        yield _dated_message(header["author"], header["date"], _FOOTER.sub("", body))


def _dated_message(author: str, date: str, text: str, author_id: int | None = None) -> DatedMessage:
    """Returns an exported message, whose date stays as the file spells it."""
    return DatedMessage(
        text.strip(),
        author=_DISCRIMINATOR.sub("", author) or None,
        author_id=author_id,
        origin=Origin.FILE,
        date=date,
    )


def _human_messages(
    source: Source,
    messages: Iterable[DatedMessage],
    names: "_MentionFinder",
    *,
    channel: str | None = None,
    direct: bool = False,
) -> Iterator[Message]:
    """Drops a CSV or text export's system messages, and puts the rest in the channel that its name gives."""
    file_name = PureWindowsPath(source.name).name  # Understands both kinds of slash.
    direct = direct or file_name.startswith(f"{_DIRECT_MESSAGES} - ")
    channel_id = None
    if (named := _CHANNEL_IN_FILE_NAME.match(file_name)) and 0 < int(named["id"]) <= MAX_ID:
        channel, channel_id = channel or named["name"], int(named["id"])

    for message in messages:
        if direct:
            source.skipped[Skip.DIRECT] += 1
        elif _SYSTEM_MESSAGE.fullmatch(message.text):
            source.skipped[Skip.SYSTEM] += 1
        else:
            message.channel, message.channel_id = channel, channel_id
            message.original, message.text = message.text, names.replace_mentions(message.text)
            yield message


class _MentionFinder:
    """Finds the mentions that an export spells out, as `@Ann Smith` and `#kitchen`.

    Cleaning knows `@ann` for a mention, but cannot tell where a name with spaces ends.
    """

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._known = set(map(_name_key, names))
        # By the first word after an @: the words that always follow it, and how often it was used.
        self._followers: dict[str, tuple[list[str], int]] = {}

    def add(self, author: str, text: str) -> None:
        """Takes in a message's author, and the words after each of its @ signs."""
        if len(self._known) < _MAX_NAMES:
            self._known.add(_name_key(author))
        for at in _AT.finditer(text, 0, MAX_MESSAGE_CHARS):
            first, *rest = at[1].split()
            if first in self._followers or len(self._followers) < _MAX_NAMES:
                rest = [word.rstrip(",.:;!?") for word in takewhile(lambda word: word[0].isupper(), rest)]
                earlier, uses = self._followers.get(first, (rest, 0))
                shared = takewhile(lambda pair: pair[0] == pair[1], zip(earlier, rest, strict=False))
                self._followers[first] = [word for word, _ in shared], uses + 1

    def replace_mentions(self, text: str) -> str:
        """Returns the text with MENTION for each channel, and for each name of more than one word.

        An emoji that has only its name is left out, as Discord would show that as text.
        """
        if ":" in text:
            text = _EMOJI_RUN.sub("", text)
        if "#" in text:
            text = _CHANNEL.sub(MENTION, _VOICE_CHANNEL.sub(MENTION, text))
        kept, done = [], 0
        for at in _AT.finditer(text, 0, MAX_MESSAGE_CHARS):
            name = self._name_at_start(at[1])
            if name and not _ONE_WORD.fullmatch(name):
                kept.append(text[done : at.start()])
                done = at.end() + len(name)
        return MENTION.join([*kept, text[done:]])

    def _name_at_start(self, text: str) -> str | None:
        """Returns the longest known name that a text opens with."""
        first = text.split()[0]
        followers, uses = self._followers.get(first, ([], 0))
        habitual = " ".join([first, *followers]) if followers and uses >= _FEWEST_USES else None
        for end in reversed([found.start() for found in _NAME_END.finditer(text)]):
            name = text[:end]
            if name == habitual or (name[-1] not in "._-" and _name_key(name) in self._known):
                return name
        return None


def _name_key(name: str) -> str:
    """Returns a name for comparing, so that the username ann.smith matches the mention Ann Smith."""
    return _SEPARATORS.sub("", name[: 2 * _MAX_NAME_CHARS]).casefold()
