"""Makes messages from records of any shape, CSV rows or JSON objects, by finding the columns that matter."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from models.errors import BadInput
from models.importing.authors import AuthorNames
from models.importing.chats import meta, slack
from models.importing.chats.conversations import in_order_of_time
from models.importing.chats.twitter import RETWEET, tweet_text
from models.importing.files.csv_tables import MAX_COLUMNS, column_name
from models.importing.files.fields import Record, optional_text, without_entities
from models.importing.files.options import Hints
from models.importing.files.refusals import LOG_LEVELS
from models.importing.files.source import NotSpeech, Skip, Source, quoted, take_sample
from models.importing.fingerprints import DatedMessage
from models.importing.writing import verse
from models.message import MAX_MESSAGE_CHARS, Message, Origin
from models.patterns import lazy_re, lazy_regex
from models.text.words import GAP

# The columns are judged from this much. More is surer, and takes more memory.
_SAMPLE_RECORDS = 200
_SAMPLE_CHARS = 300_000
# A row's number, Slack's and Telegram's ids, and a hash or UUID. Longer numbers may be phone numbers.
_ID = lazy_re(r"\d{1,6}|[UW](?=[A-Z]*\d)[A-Z\d]{8,10}|user\d{6,}|[\da-f-]{24,}")
# A key in JSON of what is in a list, or more than one object deep.
_DEEP_PATH = lazy_re(r"\S\.[^.\s][^.]*\.\S|\S\.\d+$")

# Names as `column_name` spells them. Any of these is evidently the text, unless another is there too.
_TEXT_NAMES = """
    text fulltext tweet tweettext tweetfulltext message messagetext messagebody messagecontent msg content
    contents rawcontent body commenttext commentbody reviewtext dialogue dialog utterance sentence quote
    lyrics texto texte testo tekst mensaje mensagem messaggio nachricht bericht inhalt contenido contenu
    conteúdo wiadomość mesaj pesan текст сообщение 内容 內容 消息 本文 メッセージ 내용 메시지
"""
# These are the text only if none of those is there.
_OTHER_TEXT_NAMES = "line comment review post selftext speech transcript caption joke kommentar comentario"
# The first of these that is there is the author.
_AUTHOR_NAMES = """
    author authorname authorusername sender sendername speaker speakername character charactername
    username screenname userscreenname userusername userprofilerealname displayname nickname nick handle
    user from fromname fromusername autor auteur autore absender usuario utilisateur benutzer remitente
    автор отправитель 作者 发送者 送信者 작성자 person who name nombre nom nome имя 名前 이름
    authorid senderid userid fromid phone phonenumber
"""
_DATE_NAMES = """
    timestamp timestampms createdat createdutc datetime sentat date ts created time datum fecha дата
    tweetid idstr messageid
"""
TEXT_NAMES = frozenset(f"{_TEXT_NAMES} {_OTHER_TEXT_NAMES}".split())

_MOST_NAMES_SHOWN = 12
_JUDGED_CHARS = 300  # Of each value.
_SENTENCE_WORDS = 4  # Fewer would take names, titles and addresses for speech.
_RETWEET_SHARE = 0.02  # Less would take a chat for tweets if someone pasted one.
_TWEET_COLUMN = lazy_re(r"tweet|^id_str$", re.IGNORECASE)
_LEVEL_NAMES = {"level", "levelname", "loglevel", "severity"}
_LETTERS = lazy_regex(r"[\p{L}\p{M}]")
_UNSPACED = lazy_regex(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}")
_NOT_WORDS = lazy_re(r"[\d\s.,:/+TZ-]*|true|false|[\[{]\s*['\"{].*", re.IGNORECASE | re.DOTALL)
_LINE_BREAK = lazy_re(r"<br ?/?>")
_SONG_SHARE = 0.2  # Of the texts, those with a label such as [Chorus]. Less would cut up a chat about music.


@dataclass(frozen=True, slots=True)
class Columns:
    """Which keys of each record hold its text, author and date."""

    text: str
    author: str | None
    date: str | None
    of_tweets: bool
    of_songs: bool


def read_records(
    source: Source, records: Iterable[Record], *, text_only_fingerprints: bool = False, is_table: bool = False
) -> Iterator[Message]:
    """Yields a message for each record. Raises BadInput unless one column is evidently the text.

    `text_only_fingerprints` leaves authors and dates out of the fingerprints. Such files were once stored
    that way, and would otherwise be learned a second time.
    """
    remaining = iter(records)
    sample = take_sample(remaining, _SAMPLE_RECORDS, _SAMPLE_CHARS, lambda record: len(repr(record)))
    if not sample:
        return
    keys = dict.fromkeys(chain.from_iterable(sample))
    names = list(islice((key for key in keys if is_table or not _DEEP_PATH.search(key)), MAX_COLUMNS))
    deep = list(islice((key for key in keys if not is_table and _DEEP_PATH.search(key)), MAX_COLUMNS))
    columns = _choose_columns(sample, names, deep, source.hints)
    source.format += f" with its text in {quoted(columns.text, 30)}"

    messages = _messages(
        source, chain(sample, remaining), columns, text_only_fingerprints=text_only_fingerprints
    )
    yield from in_order_of_time(messages, [_cell(record, columns.date) for record in sample])


def _messages(
    source: Source, records: Iterable[Record], columns: Columns, *, text_only_fingerprints: bool
) -> Iterator[Message]:
    people = AuthorNames()
    for record in meta.written_by_people(source, records):
        is_from_slack = "ts" in record and columns.text == "text" and isinstance(record.get("text"), str)
        cell = slack.as_typed(record) if is_from_slack else _cell(record, columns.text)
        original = tweet_text(cell) if cell and columns.of_tweets else cell
        if cell is None or original is None:
            source.skipped[Skip.SYSTEM if cell is None else Skip.FORWARDED] += 1
            continue
        if meta.is_record(record):
            cell = cell.removesuffix(meta.EDITED)
        elif not is_from_slack:
            cell = without_entities(_LINE_BREAK.sub("\n", cell))
        original = original.replace("\r\n", "\n").strip()
        # A row that had any text stays in the file's chain of fingerprints, even if no word is left of it.
        message = DatedMessage(cell.strip() or (original and GAP), origin=Origin.FILE, original=original)
        if written := _cell(record, columns.author).strip():
            message.author = people.unnamed(written) if _ID.fullmatch(written) else people.name(written)
            message.original_author = "" if text_only_fingerprints else None
        if not text_only_fingerprints:
            message.date = _cell(record, columns.date)
            message.author_varies = bool(message.date)
        if columns.of_songs and original and len(cell) <= MAX_MESSAGE_CHARS:
            for part, line in enumerate(verse.sung_lines(cell) or [GAP], 1):
                yield replace(message, text=line, origin=Origin.PROSE, part=part)
        else:
            yield message


def _cell(record: Record, key: str | None) -> str:
    """Returns a value as text. A tool that writes JSON may have made a number of the message "42"."""
    if key is None:
        return ""
    value = record.get(key)
    if isinstance(value, str):
        return optional_text(record, key) or ""
    return str(value) if type(value) in (int, float) and value == value else ""  # NaN is unequal to itself.


def _choose_columns(sample: Sequence[Record], names: list[str], deep: list[str], hints: Hints) -> Columns:
    """Finds the text, author and date among the columns, by their names and their first values.

    Only a hint chooses one of the `deep` ones.
    Raises NotSpeech if no column holds text, and BadInput if several do or a hint names none.
    """
    text = (
        _named(hints.text_column, names + deep)
        if hints.text_column
        else _text_column(sample, names, deep, hints)
    )
    others = {column_name(name): name for name in reversed(names) if name != text}
    author = next((others[name] for name in _AUTHOR_NAMES.split() if name in others), None)
    if hints.author_column:
        author = _named(hints.author_column, names + deep)
    date = next((others[name] for name in _DATE_NAMES.split() if name in others), None)
    retweets = sum(str(record.get(text)).startswith(RETWEET) for record in sample)
    names_tweets = any(map(_TWEET_COLUMN.search, names))
    cells = [_cell(record, text)[:MAX_MESSAGE_CHARS] for record in sample]
    names_lyrics = "lyric" in text.lower() and any("\n" in cell for cell in cells)
    of_songs = names_lyrics or sum(map(verse.has_label, cells)) > _SONG_SHARE * len(sample)
    return Columns(text, author, date, names_tweets or retweets > _RETWEET_SHARE * len(sample), of_songs)


def is_sentence(value: str) -> bool:
    """Whether a value is several words, and not a title in which each has a capital."""
    value = value[:_JUDGED_CHARS]
    words = len(value.split()) + len(_UNSPACED.findall(value))
    is_wordy = len(_LETTERS.findall(value)) > len(value) * 0.6
    return words >= _SENTENCE_WORDS and is_wordy and not value.istitle() and not _NOT_WORDS.fullmatch(value)


def _text_column(sample: Sequence[Record], names: list[str], deep: list[str], hints: Hints) -> str:
    values = {name: [str(record[name]) for record in sample if record.get(name)] for name in names + deep}
    levels = [value for name in names if column_name(name) in _LEVEL_NAMES for value in values[name]]
    if sum(level.upper() in LOG_LEVELS for level in levels) > len(sample) / 2:
        cure = "; to learn it anyway, give --text-column" if hints.in_terminal else ""
        raise NotSpeech(f"looks like a program's log, as its level {quoted(levels[0], 30)} shows{cure}")

    spoken = [name for name in values if sum(map(is_sentence, values[name])) > len(sample) / 2]
    worded = [name for name in names if _holds_words(values[name])]
    found = (
        [name for name in worded if column_name(name) in _TEXT_NAMES.split()]
        or [name for name in worded if column_name(name) in TEXT_NAMES]
        or [name for name in spoken if name in names]
        or [name for name in names if column_name(name) in TEXT_NAMES and not values[name]]
    )
    if found and all(values[name] == values[found[0]] for name in found):
        return found[0]

    if hints.in_terminal:
        advice = "choose one with --text-column"
    else:
        advice = 'save it with the messages, and nothing else, under the name "text"'
    if found:
        raise BadInput(f"has text in several columns ({listed(found)}); {advice}")
    choices = listed(sorted(values, key=lambda name: name not in spoken))
    raise NotSpeech(f"is data with no evident column of text (it has {choices}); {advice}")


def _holds_words(values: Sequence[str]) -> bool:
    return sum(not _NOT_WORDS.fullmatch(value[:_JUDGED_CHARS]) for value in values) > len(values) / 3


def _named(hint: str, names: Sequence[str]) -> str:
    """Returns the column that a hint gives by its name, or by its number from 1. Raises BadInput."""
    if hint in names:
        return hint
    for number, name in enumerate(names, 1):
        if hint == quoted(name)[1:-1] or column_name(hint) in (column_name(name), str(number)):
            return name
    raise BadInput(f"has no column {quoted(hint)} (it has {listed(names)})")


def listed(names: Sequence[str]) -> str:
    """Returns the first few names of columns, to show in a message."""
    shown = ", ".join(quoted(name) for name in names[:_MOST_NAMES_SHOWN]) or "none"
    return f"{shown} and more" if len(names) > _MOST_NAMES_SHOWN else shown
