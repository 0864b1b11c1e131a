"""Scores babblebot's speech beside markovify's and cobe's: python -m benchmarks.quality LOG.jsonl.gz"""

import argparse
import asyncio
import random
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

import markovify
from cobe.brain import Brain as Cobe

from benchmarks.judge import Judge, recognised, relevance, words
from benchmarks.logs import Said, add_bots_option, markdown_table, read_log
from models import Brain, Message, Origin, Scope
from models.text.cleaning import clean, is_command
from models.text.words import GAP, as_written

SENTENCES = 1_000
PROMPTS = 300
PROMPT_WORDS = 4
HELD_BACK = 1_000
AUTHORS = 8
LINES_PER_AUTHOR = 100
LITTLE_TEXT = 50
LITTLE_REQUESTS = 100

Scores = dict[str, dict[str, float]]  # By row, then by measure.


def visible(said: Said) -> str:
    """What babblebot keeps of a message. The peers and the judge get this, so that all see the same words."""
    text = clean(said.text)
    return "" if is_command(text) else " ".join(as_written(text).replace(GAP, " ").split())


@asynccontextmanager
async def babblebot(log: Sequence[Said]) -> AsyncIterator[Brain]:
    async with Brain.open() as brain:
        await brain.learn_many(Message(said.text, author=said.author, origin=Origin.FILE) for said in log)
        yield brain


def markovify_lines(log: Sequence[Said], count: int) -> list[str | None]:
    model = markovify.NewlineText("\n".join(map(visible, log)))
    return [model.make_sentence(tries=100) for _ in range(count)]


def cobe_replies(log: Sequence[Said], prompts: Sequence[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        cobe = Cobe(str(Path(folder, "cobe.brain")))
        cobe.start_batch_learning()
        for said in log:
            cobe.learn(visible(said))
        cobe.stop_batch_learning()
        replies = [cobe.reply(prompt, loop_ms=50) for prompt in prompts]
        cobe.graph.close()
    return replies


async def sentences(log: Sequence[Said], count: int, rng: random.Random, show: int = 0) -> Scores:
    judge = Judge(list(map(visible, log)))
    async with babblebot(log) as brain:
        ours = [(await brain.babble(rng=rng)).text for _ in range(count)]
    print(*ours[:show], sep="\n")
    return {"babblebot": judge.report(ours), "markovify": judge.report(markovify_lines(log, count))}


async def replies(log: Sequence[Said], later: Sequence[Said], rng: random.Random, show: int) -> Scores:
    judge = Judge(list(map(visible, log)))
    prompts = [text for text in map(visible, later) if len(words(text)) >= PROMPT_WORDS][:PROMPTS]
    async with babblebot(log) as brain:
        ours = [(await brain.reply(prompt, rng=rng)).text for prompt in prompts]
    for prompt, reply in islice(zip(prompts, ours, strict=True), show):
        print(f"> {prompt}\n  {reply}")
    answers = {"babblebot": ours, "cobe": cobe_replies(log, prompts)}
    return {
        name: judge.report(said) | {"relevance": relevance(prompts, said)} for name, said in answers.items()
    }


async def imitations(log: Sequence[Said], rng: random.Random) -> Scores:
    busiest = [author for author, _ in Counter(said.author for said in log).most_common(AUTHORS)]
    own = {author: [said for said in log if said.author == author] for author in busiest}
    unseen = {author: list(map(visible, own[author][1::2])) for author in busiest}
    ours = {}
    async with babblebot([said for author in busiest for said in own[author][::2]]) as brain:
        for author in busiest:
            scope = Scope(authors=[author])
            ours[author] = [(await brain.babble(scope, rng=rng)).text for _ in range(LINES_PER_AUTHOR)]
    theirs = {a: list(filter(None, markovify_lines(own[a][::2], LINES_PER_AUTHOR))) or [""] for a in busiest}
    return {
        name: {
            "recognised": recognised(unseen, lines),
            "distinct": sum(len(set(said)) for said in lines.values()) / (AUTHORS * LINES_PER_AUTHOR),
        }
        for name, lines in {"babblebot": ours, "markovify": theirs}.items()
    }


def table(results: dict[str, Scores]) -> str:
    def cell(measure: str, value: float | None) -> str:
        styles = {"fluency": ".2f", "relevance": ".3f", "words": ".1f"}
        return "" if value is None else format(value, styles.get(measure, ".1%"))

    rows = {f"{test}: {system}": row for test, scores in results.items() for system, row in scores.items()}
    measures = list(dict.fromkeys(measure for row in rows.values() for measure in row))
    body = [[name, *(cell(measure, row.get(measure)) for measure in measures)] for name, row in rows.items()]
    return markdown_table([["", *(measure.replace("_", " ") for measure in measures)], *body])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--channel", help="use this channel of the log alone")
    parser.add_argument("--messages", type=int, default=20_000, help="how many to learn")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="print the first sentences and replies")
    add_bots_option(parser)
    options = parser.parse_args()

    everything = list(
        islice(read_log(options.log, options.bots, options.channel), options.messages + HELD_BACK)
    )
    if len(everything) < 2 * HELD_BACK:
        parser.error(f"the log needs at least {2 * HELD_BACK:,} messages")
    log, later = (list(filter(visible, part)) for part in (everything[:-HELD_BACK], everything[-HELD_BACK:]))
    rng = random.Random(options.seed)
    random.seed(options.seed)  # The peers use the global generator.
    results = {
        "sentences": await sentences(log, SENTENCES, rng, options.show),
        "replies": await replies(log, later, rng, options.show),
        "imitations": await imitations(log, rng),
        f"{LITTLE_TEXT} messages": await sentences(log[:LITTLE_TEXT], LITTLE_REQUESTS, rng),
    }
    print(f"\n{len(everything) - HELD_BACK:,} messages\n\n{table(results)}")


if __name__ == "__main__":
    asyncio.run(main())
