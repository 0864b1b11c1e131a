"""What is stored but is not speech: orders to other bots, game results, names called out, and spam.

It is left out when a message is read, so the rules can change without anything being learned again.
"""

import re
from collections.abc import Container, Iterator

from models.patterns import lazy_re
from models.text.words import GAP, as_written, fold

MOST_REPEATS = 3  # Of a word or a short phrase in a row.
MOST_ADDRESSEES = 4  # As in "tess, ravi: lunch?"
MOST_ADDRESSED_LINES = 10  # Of one message. With more, a pasted list has more names looked up.

# Each bot's prefix, and its commands. The prefixes are words too, so any other word after one is speech.
_WORD_COMMANDS = {
    "owo|uwu": """h b s w z q cf bj ah hb lb wc inv hunt autohunt huntbot battle zoo sell sacrifice sac cash
        money cowoncy daily vote quest checklist cl give send pray curse cookie slots slot coinflip blackjack
        lottery lootbox crate weapon weapons team inventory equip use buy shop profile level top my dex
        upgrade dismantle marry ship hug kiss slap pat cuddle bite kill help""",
    "pls": """beg fish hunt dig search crime rob steal bankrob heist bal balance dep deposit with withdraw
        daily weekly monthly work inv inventory shop buy sell use give share gift pm postmeme postmemes meme
        hl highlow trivia slots bet gamble bj blackjack se snakeeyes scratch lottery profile level rich lb
        pet adventure stream farm craft item prestige vote""",
    "rpg": """hunt adventure adv heal chop axe fish net pickup ladder mine pickaxe training tr daily weekly
        vote quest duel arena dungeon miniboss farm craft dismantle trade buy sell open shop inventory inv
        profile p i cd rd cooldowns ready enchant horse pets guild start help""",
}
_COMMANDS_OF = {
    prefix: frozenset(commands.split())
    for prefixes, commands in _WORD_COMMANDS.items()
    for prefix in prefixes.split("|")
}
_ARGUMENTS = lazy_re(
    r"""(?: [ ] (?! (?:an?|the|this|that|it|me|us|him|her|them|you|your|my|some|is|was|are|and|for|to|on|in
                      |of|with|up|out|now|here|more)\b )
            \S*[^\s.,!?] ){0,4}""",
    re.VERBOSE,
)
_SHORT_COMMAND = lazy_re(
    r"owo(?:h|b|s|z|cf|bj|inv|hunt|battle|zoo|cash|daily|pray)|k(?:cd|wi|ci|lu|daily|drop|vote|work)|s(?:cd|drop)"
)
_BOT_NAME = lazy_re(r"(?!(?:\w*ro|ab|chat|tal|tur|aim|auto|spam|sa|ca)bot\Z)[a-z]{1,12}bot")
_ABOUT_IT = lazy_re(  # What follows a name that is a sentence's subject.
    r"""\w*(?:[^su]s|ed|ly|n't) | and|or|can|could|will|would|should|must|might|may|did|had|just|also|still
      | never|only|went|got|said|broke|told|gave|took|made|keep|that|which|in|on|for|to|with|from""",
    re.VERBOSE,
)

_TILES = lazy_re(r"(?:[\U0001f7e0-\U0001f7eb⬛⬜◼◻⚫⚪🔴🔵💡✅❌]\ufe0f? ?){3}")
_SCORE = lazy_re(r"[\dX]/\d|#\d|\d\n")
_GAME_TITLE = lazy_re(
    r"""^(?: \#?\w{1,20}(?:dle|Guessr) [ ] \#?\d[\d,. ]{0,8} [ ] [\dX][\d,]{0,6}/\d   # Wordle 1,411 3/6
           | (?:[A-Z]\w{1,20}[ ]){1,2} \#\d{1,5} [ ]\|[ ] \d                          # Queens #212 | 0:48
           | I[ ]solved[ ]the[ ].{0,60}Crossword[ ]in[ ]\d )""",
    re.VERBOSE | re.MULTILINE,
)
_COMMENT = lazy_re(rf"(?![\"“])[^\d#{GAP} ]++(?: [^\d#{GAP} ]++){{3,}}")  # Four words, and no figures.

_ADDRESSEE = lazy_re(  # The look-ahead only rules most lines out sooner.
    rf"(?=[^,:;>-]{{0,41}}+[,:;>-])([^,:;>\n{GAP}]{{1,40}}?)(?: ?[,:;>]++| -++(?= ))( |\Z|(?=\w))"
)
# These open a sentence far more often than they call anyone, even if someone has taken one as a name.
_OPENERS = frozenset(
    """ah also and anyway btw but cool haha hello hey hi hmm i lol me nah nice no nope now oh ok okay please
    right so sorry sure thanks then wait well what wow yeah yep yes you""".split()  # noqa: SIM905
)
_RUN = lazy_re(rf"(?<!\S)(\S++(?: \S++){{0,3}}?)(?: \1(?!\S)){{{MOST_REPEATS},}}+", re.IGNORECASE)


def spoken(text: str) -> str:
    """Removes commands, game results and long runs from stored text. It may leave "", but no new pair."""
    rows = text.split("\n")
    if _is_a_game_result(text):
        rows = [row for row in rows if _COMMENT.fullmatch(row) and not _TILES.search(row)]
    return "\n".join([_without_runs(row) for row in rows if row and not _is_a_word_command(row)])


def possible_addressees(text: str) -> set[str]:
    """Finds what stands where a name would in "tess: hello" or "tess, hello" on each line, and folds it."""
    return {name for row in text.split("\n")[:MOST_ADDRESSED_LINES] for name, _ in _openings(row)}


def without_addressees(text: str, names: Container[str]) -> str:
    """Removes those of a text's `possible_addressees` that are names. Returns GAP if nothing else is left."""
    rows = text.split("\n")
    rows[:MOST_ADDRESSED_LINES] = [_after_names(row, names) for row in rows[:MOST_ADDRESSED_LINES]]
    return "\n".join(filter(None, rows)) or GAP


def _openings(row: str) -> Iterator[tuple[str, re.Match[str]]]:
    at = 0
    for _ in range(MOST_ADDRESSEES):
        found = _ADDRESSEE.match(row, at)
        if not found or found[1].count(" ") > 2 or (name := fold(as_written(found[1]))) in _OPENERS:
            return
        yield name, found
        at = found.end()


def _after_names(row: str, names: Container[str]) -> str:
    rest = row
    for name, found in _openings(row):
        if name not in names:
            break
        rest = row[found.end() :]
        if rest and not found[2]:  # "tess:look" is one word to the chain, so "look" has to go too.
            rest = f"{GAP} {rest.partition(' ')[2]}".rstrip()
    return rest


def _is_a_word_command(row: str) -> bool:
    """Returns whether it is an order such as "owo hunt" or "pls dep all", which has no sign to tell it by."""
    first, _, rest = row.partition(" ")
    first = first.lower()
    if first in _COMMANDS_OF:
        command = rest.partition(" ")[0].lower()
        return command in _COMMANDS_OF[first] and bool(_ARGUMENTS.fullmatch(rest.lower(), len(command)))
    if first.endswith("bot") and _BOT_NAME.fullmatch(first):
        command = rest.partition(" ")[0].lower()
        return command.isalpha() and command not in ("is", "was") and not _ABOUT_IT.fullmatch(command)
    return bool(_SHORT_COMMAND.fullmatch(first) and _ARGUMENTS.fullmatch(row.lower(), len(first)))


def _is_a_game_result(text: str) -> bool:
    """Returns whether it has a daily puzzle's title and score, or rows of coloured tiles."""
    if not text.isascii() and _TILES.search(text):
        return bool(_SCORE.search(text)) or sum(bool(_TILES.search(row)) for row in text.split("\n")) > 1
    return ("/" in text or "#" in text) and bool(_GAME_TITLE.search(text))


def _without_runs(row: str) -> str:
    if row.count(" ") < MOST_REPEATS:
        return row
    words = row.lower().split()
    if len(words) - len(set(words)) < MOST_REPEATS:  # Most lines, and far quicker than the pattern.
        return row
    return _RUN.sub(lambda run: run[0][: (len(run[1]) + 1) * MOST_REPEATS - 1], row)
