"""A Twitter archive: zipped, unpacked, or its tweets.js. Only the tweets are opened.

A long post stays cut where tweets.js cuts it.
"""

from collections.abc import Iterator

from models.importing.authors import AuthorNames
from models.importing.files.bundle import Bundle, file_name, reading_member
from models.importing.files.fields import Record, as_record, optional_text, required_text
from models.importing.files.json_stream import open_json
from models.importing.files.source import NotSpeech, Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import Message, Origin
from models.patterns import lazy_re

RETWEET = "RT @"

# Each file is a script that assigns a JSON array. Archives from before 2019 have one for each month.
_ASSIGNMENT = lazy_re(r"(?:window\.YTD|Grailbird\.data)\.(?P<part>\w+)[\w.]*\s*=")
_TWEETS_PART = lazy_re(r"tweets?|tweets_\d{4}_\d\d")
_TWEETS_FILE = lazy_re(r"(?:^|/)(?:tweets?(?:-part\d+)?|tweets/\d{4}_\d\d)\.js$")
_ACCOUNT_FILE = "account.js"


def recognises(source: Source) -> bool:
    """Whether a file is any part of an archive."""
    return bool(_ASSIGNMENT.match(source.head))


def read(source: Source) -> Iterator[Message]:
    """Yields the tweets of one file. Only an account.js beside it can say whose they are."""
    return _tweets(source, _username(source.beside(_ACCOUNT_FILE)))


def is_zipped_archive(source: Source) -> bool:
    """Whether a zip file holds an archive's tweets."""
    if not any(map(_TWEETS_FILE.search, Bundle(source).names())):
        return False
    with Bundle(source).open(_TWEETS_FILE.search) as members:
        return recognises(next(iter(members.values())))


def is_unpacked_archive(source: Source) -> bool:
    """Whether a folder is an archive's top folder, or its folder of data."""
    names = [file_name(name) for name in _bundle(source).names() if _is_read(name)]
    return _ACCOUNT_FILE in names and len(names) > 1


def read_bundle(source: Source) -> Iterator[Message]:
    """Yields the tweets of a whole archive, zipped or unpacked."""
    with _bundle(source).open(_is_read) as members:
        account = next((members[name] for name in members if file_name(name) == _ACCOUNT_FILE), None)
        author = _username(account)
        for name in filter(_TWEETS_FILE.search, members):
            with reading_member(members[name]):
                yield from _tweets(members[name], author)


def tweet_text(tweet: str) -> str | None:
    """Returns a tweet's text as it was typed, or None for a retweet."""
    return None if tweet.startswith(RETWEET) else unescaped(tweet)


def unescaped(text: str) -> str:
    """Undoes the only three escapes that Twitter and Slack write."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _is_read(name: str) -> bool:
    return bool(_TWEETS_FILE.search(name)) or file_name(name) == _ACCOUNT_FILE


def _bundle(source: Source) -> Bundle:
    """Returns an archive's files. Only its top folder is searched for "data", as any folder may have one."""
    folder = Bundle(source).folder
    is_top = folder and ((folder / "assets").is_dir() or any(folder.glob("*archive*.html")))
    return Bundle(source, "data/*.js" if is_top else "*.js")


def _username(account: Source | None) -> str | None:
    """Reads the username from account.js. The rest of that file is private."""
    if account is None:
        return None
    with reading_member(account):
        records = _records(account, "account") if recognises(account) else iter([])
        name = optional_text(next(records, {}), "username")
    return name and AuthorNames().name(name)


def _tweets(file: Source, author: str | None) -> Iterator[Message]:
    assignment = _ASSIGNMENT.match(file.head)
    if not (assignment and _TWEETS_PART.fullmatch(assignment["part"])):
        raise NotSpeech(
            "is a part of a Twitter archive that is not learned; use its tweets.js, or the whole zip"
        )
    for tweet in _records(file, "tweet"):
        text = tweet_text(optional_text(tweet, "text") or required_text(tweet, "full_text"))
        if text is None:
            file.skipped[Skip.FORWARDED] += 1
            continue
        # A later archive has its new tweets first, so each must be known without those before it.
        date = optional_text(tweet, "id_str") or optional_text(tweet, "created_at") or "undated"
        yield DatedMessage(text, author=author, origin=Origin.FILE, date=date, author_varies=True)


def _records(file: Source, wrapper: str) -> Iterator[Record]:
    """Yields the objects of a file's array. Newer archives put each inside another, under `wrapper`."""
    with open_json(file) as cursor:
        cursor.skip_past("=")
        for record in map(as_record, cursor.items()):
            yield as_record(record.get(wrapper, record))
        if cursor.peek() == ";":
            cursor.skip_past(";")
        cursor.finish()
