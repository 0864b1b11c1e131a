"""The training file of the markov-discord bot: an array of {"message"}."""

from collections.abc import Iterator

from models.message import Message, Origin
from models.readers.fields import as_record, required_text
from models.readers.json_stream import open_json
from models.readers.source import Source


def read(source: Source) -> Iterator[Message]:
    with open_json(source) as cursor:
        for item in cursor.items():
            yield Message(required_text(as_record(item), "message"), origin=Origin.FILE)
        cursor.finish()
