"""The posts in a Mastodon archive, which are in its outbox.json."""

import re
from collections.abc import Iterator

from models.importing.authors import name_without_numbers
from models.importing.files.fields import Record, as_record, text_at, without_entities
from models.importing.files.json_stream import open_json
from models.importing.files.source import NotSpeech, Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import Message, Origin
from models.patterns import lazy_re
from models.text.words import GAP

_COLLECTION = lazy_re(r'"orderedItems"\s*:\s*\[')
_AUDIENCE = ("#Public", "as:Public", "/followers")
_NOT_OWN_WORDS = lazy_re(r"<(code|blockquote)>.*?(?:</\1>|\Z)|<p class=\"quote-inline\">RE:", re.DOTALL)
_LINE_END = lazy_re(r"<br ?/?>|</(?:p|li)>")
_TAG = lazy_re(r"<[^<>]*>")


def recognises(source: Source) -> bool:
    """Whether a file is an ActivityPub collection, and no other column of text is asked for."""
    is_as_usual = source.hints.text_column in (None, "object.content", "orderedItems.object.content")
    return is_as_usual and source.head.startswith("{") and bool(_COLLECTION.search(source.head))


def read(source: Source) -> Iterator[Message]:
    """Yields the posts without their tags, and without boosts and direct messages. Raises BadInput."""
    with open_json(source) as cursor:
        for _ in cursor.fields_named("orderedItems"):
            for item in cursor.items():
                if isinstance(item, str):
                    raise NotSpeech("is a list of links to posts; use the outbox.json beside it")
                activity = as_record(item)
                if activity.get("type") == "Announce":
                    source.skipped[Skip.FORWARDED] += 1
                elif _is_direct(activity):
                    source.skipped[Skip.DIRECT] += 1
                else:
                    yield _message(activity)
        cursor.finish()


def _is_direct(activity: Record) -> bool:
    """Whether a post names its readers, and those are neither the public nor the author's followers."""
    readers = [activity.get("to"), activity.get("cc")]
    return readers != [None, None] and not any(audience in str(readers) for audience in _AUDIENCE)


def _message(activity: Record) -> Message:
    content = _NOT_OWN_WORDS.sub(GAP, text_at(activity, "object.content"))
    return DatedMessage(
        without_entities(_TAG.sub("", _LINE_END.sub("\n", content))),
        author=name_without_numbers(text_at(activity, "actor").rpartition("/")[2]),
        origin=Origin.FILE,
        date=text_at(activity, "published", "id"),
        author_varies=True,
    )
