"""`babble` and `reply`."""

from random import Random

import click

from bot.cli import common
from models import Babble
from models.lab.letters import MAX_LETTER_ORDER
from models.speech.walks import MAX_ORDER


@click.command()
@click.argument("words", nargs=-1)
@common.channel_option
@common.authors_option
@click.option("--start", default="", metavar="PHRASE", help="Open with this phrase, if it was ever said.")
@click.option(
    "--order", type=click.IntRange(0, MAX_ORDER), help="A plain walk, looking back this many words."
)
@click.option("--sentences", type=click.IntRange(1), metavar="N", help="A paragraph of this many sentences.")
@click.option(
    "--letters", type=click.IntRange(1, MAX_LETTER_ORDER), help="Go letter by letter, at this order."
)
@click.option(
    "--length", type=click.IntRange(1), metavar="N", help="Characters, for --letters. [default: 200]"
)
@click.option("--count", type=click.IntRange(1), default=1, metavar="N", help="How many to print.")
@common.seed_option
@common.server_option
@common.db_option
@common.run_async
async def babble(
    words: tuple[str, ...],
    channel: int | str | None,
    authors: tuple[int | str, ...],
    start: str,
    order: int | None,
    sentences: int | None,
    letters: int | None,
    length: int | None,
    count: int,
    seed: int | None,
    server: int,
    db: str | None,
) -> None:
    """Prints sentences, one a line, containing WORDS if it knows them."""
    if letters and (words or order is not None or sentences):
        raise click.UsageError("--letters cannot be combined with WORDS, --order or --sentences.")
    if length and not letters:
        raise click.UsageError("--length goes with --letters.")
    rng = Random(seed)
    async with common.open_brain(db) as brain:
        scope = await common.speech_scope(brain, server, channel, authors)
        for number in range(count):
            if letters:
                said = await brain.letters(letters, scope, length=length or 200, start=start, rng=rng)
            else:
                said = await brain.babble(
                    scope, words=" ".join(words), start=start, order=order, sentences=sentences, rng=rng
                )
            if said.unknown and number == 0:
                common.note(f"Not known here: {', '.join(said.unknown)}. Babbling anyway.")
            common.say(one_line(said))


@click.command()
@common.channel_option
@common.authors_option
@common.seed_option
@common.server_option
@common.db_option
@common.run_async
async def reply(
    channel: int | str | None, authors: tuple[int | str, ...], seed: int | None, server: int, db: str | None
) -> None:
    """Answers each line of standard input, and learns nothing."""
    rng = Random(seed)
    async with common.open_brain(db) as brain:
        scope = await common.speech_scope(brain, server, channel, authors)
        async for prompt in common.lines_typed():
            common.say(one_line(await brain.reply(prompt, scope, rng=rng)))


def one_line(said: Babble) -> str:
    return said.text.replace("\n", " ")
