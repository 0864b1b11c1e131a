"""The training file of the markov-discord bot: an array of {"message"}."""

from collections.abc import Iterator

from models.importing.readers.fields import as_record, required_text
from models.importing.readers.json_stream import first_keys, open_json
from models.importing.readers.source import Source
from models.message import Message, Origin


def recognises(source: Source) -> bool:
    """Whether a file is an array of objects that hold a message and nothing else of use."""
    return first_keys(source) - {"attachments"} == {"message"}


def read(source: Source) -> Iterator[Message]:
    """Yields a message for each object of the array. Raises BadInput."""
    with open_json(source) as cursor:
        for item in cursor.items():
            yield Message(required_text(as_record(item), "message"), origin=Origin.FILE)
        cursor.finish()
