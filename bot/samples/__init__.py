"""The sample voices, which `setup` adds to a server. Each file here holds one, a sentence a line."""

from pathlib import Path

from models import Brain, Scope
from models.importing import Destination, learn_file
from models.text import fold

VOICES = {"Pirate": "pirate.txt", "Regency Aunt": "aunt.txt", "Corporate Memo": "memo.txt"}


async def missing(brain: Brain, server: int) -> list[str]:
    """The samples whose names no voice of a server has."""
    taken = {fold(voice.name) for voice in await brain.directory.speakers(Scope(server, [], voices=True))}
    return [name for name in VOICES if fold(name) not in taken]


async def add(brain: Brain, server: int, owner: int) -> None:
    """Adds the samples that a server lacks. Their `owner` is the bot, so they count as no import."""
    for name in await missing(brain, server):
        await learn_file(
            brain, Path(__file__).with_name(VOICES[name]), Destination(server, author=owner, voice=name)
        )
