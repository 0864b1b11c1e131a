"""A Twitter archive: zipped, unpacked, or its tweets.js. Only the tweets are opened."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from models.importing.readers.archives import member_names, naming, open_members
from models.importing.readers.chats.people import People
from models.importing.readers.fields import Record, as_record, optional_text, required_text
from models.importing.readers.fingerprints import DatedMessage
from models.importing.readers.format import NotSpeech
from models.importing.readers.json_stream import open_json
from models.importing.readers.source import Skip, Source
from models.message import Message, Origin

RETWEET = "RT @"

# Each file is a script that assigns a JSON array. Archives from before 2019 have one for each month.
_ASSIGNMENT = re.compile(r"(?:window\.YTD|Grailbird\.data)\.(?P<part>\w+)[\w.]*\s*=")
_TWEETS_PART = re.compile(r"tweets?|tweets_\d{4}_\d\d")
_TWEETS_FILE = re.compile(r"(?:^|/)(?:tweets?(?:-part\d+)?|tweets/\d{4}_\d\d)\.js$")
_ACCOUNT_FILE = "account.js"


def recognises(source: Source) -> bool:
    """Whether a file is any part of an archive."""
    return bool(_ASSIGNMENT.match(source.head))


def read(source: Source) -> Iterator[Message]:
    """Yields the tweets of one file. Only an account.js beside it can say whose they are."""
    account = source.path and source.path.with_name(_ACCOUNT_FILE)
    author = _owner(_file_in(source, account)) if account and account.is_file() else None
    yield from _tweets(source, source, author)


def is_zipped_archive(source: Source) -> bool:
    """Whether a zip file holds an archive's tweets."""
    if not any(map(_TWEETS_FILE.search, member_names(source))):
        return False
    with open_members(source, _TWEETS_FILE.search) as members:
        return recognises(next(iter(members.values())))


def read_zip(source: Source) -> Iterator[Message]:
    """Yields the tweets of a zipped archive."""
    with open_members(source, lambda name: _TWEETS_FILE.search(name) or _is_account(name)) as members:
        yield from _read_archive(source, members)


def is_unpacked_archive(source: Source) -> bool:
    """Whether a folder is an archive's top folder, or its folder of data."""
    assert source.path
    names = [path.name for path in _files_of(source.path)]
    return _ACCOUNT_FILE in names and len(names) > 1


def read_folder(source: Source) -> Iterator[Message]:
    """Yields the tweets of an unpacked archive."""
    assert source.path
    return _read_archive(source, {path.name: _file_in(source, path) for path in _files_of(source.path)})


def own_words(tweet: str) -> str | None:
    """A tweet's text as it was typed, or None for a retweet."""
    return None if tweet.startswith(RETWEET) else unescaped(tweet)


def unescaped(text: str) -> str:
    """Undoes the only three escapes that Twitter and Slack write."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _files_of(folder: Path) -> list[Path]:
    # A folder of downloads may hold an archive's data among much else.
    data = folder / "data" if (folder / "assets").is_dir() or any(folder.glob("*archive*.html")) else folder
    return sorted(
        path for path in data.glob("*.js") if _TWEETS_FILE.search(path.name) or _is_account(path.name)
    )


def _file_in(archive: Source, path: Path) -> Source:
    return archive.member(path.name, lambda: path.open("rb"), archive.limits)


def _is_account(name: str) -> bool:
    return name.rpartition("/")[2] == _ACCOUNT_FILE


def _read_archive(archive: Source, members: Mapping[str, Source]) -> Iterator[Message]:
    author = next((_owner(member) for name, member in members.items() if _is_account(name)), None)
    for name, member in members.items():
        if not _is_account(name):
            with naming(member):
                yield from _tweets(member, archive, author)


def _owner(account: Source) -> str | None:
    """The username. The rest of the file is private."""
    with naming(account):
        records = _records(account, "account") if recognises(account) else iter([])
        name = optional_text(next(records, {}), "username")
    return name and People().name(name)


def _tweets(file: Source, counted_in: Source, author: str | None) -> Iterator[Message]:
    assignment = _ASSIGNMENT.match(file.head)
    if not (assignment and _TWEETS_PART.fullmatch(assignment["part"])):
        raise NotSpeech(
            "is a part of a Twitter archive that is not learned; use its tweets.js, or the whole zip"
        )
    for tweet in _records(file, "tweet"):
        text = own_words(optional_text(tweet, "text") or required_text(tweet, "full_text"))
        if text is None:
            counted_in.skipped[Skip.FORWARDED] += 1
            continue
        # A later archive has its new tweets first, so each must be known without those before it.
        date = optional_text(tweet, "id_str") or optional_text(tweet, "created_at") or "undated"
        yield DatedMessage(text, author=author, origin=Origin.FILE, date=date, author_varies=True)


def _records(file: Source, wrapper: str) -> Iterator[Record]:
    """The objects of a file's array. Newer archives put each inside another, under the key `wrapper`."""
    with open_json(file) as cursor:
        cursor.pass_over("=")
        for record in map(as_record, cursor.items()):
            yield as_record(record.get(wrapper, record))
        if cursor.peek() == ";":
            cursor.pass_over(";")
        cursor.finish()
