"""Lists, wildcards, disguises and slurs."""

import codecs

import pytest

from models import BadInput, Brain, Message, Outcome, Scope
from models.text.cleaning import clean
from models.text.finding import WholeWords
from models.text.phrases import finder_through_disguises, normal_pattern, split_list
from models.text.slurs import holds_slur
from tests.models.storage.released import FORMAT_8, write_database


@pytest.mark.parametrize(
    ("typed", "phrases"),
    [
        ("shrek, league,valorant,", ["shrek", "league", "valorant"]),
        ('"hello, world", “so, there” ,tea', ["hello, world", "so, there", "tea"]),
        ("one\r\n\r\ntwo words\n", ["one", "two words"]),
        ("win $1,000, 7,8", ["win $1,000", "7", "8"]),
        ('the "big" one, 6" nails', ['the "big" one', '6" nails']),
        ("猫、犬，鳥", ["猫", "犬", "鳥"]),
    ],
)
def test_lists(typed, phrases):
    assert split_list(typed) == phrases


@pytest.mark.parametrize(
    ("pattern", "held", "not_held"),
    [
        ("taco*", ["taco", "TACOS!", "a tacocat"], ["notaco", "tac"]),
        ("*taco", ["taco", "megataco."], ["tacos"]),
        ("*taco*", ["megatacos"], ["tac o"]),
        ("taco* bell", ["tacos, bell", "taco bell"], ["tacos and bell", "tacos bells"]),
        ("big *taco", ["big megataco"], ["big old taco"]),
        ("ab*", ["ab"], ["abs"]),
        ("shop*ping", ["shop-ping", "shop ping"], ["shopping", "shoplifting ping", "shops ping"]),
        ("**taco**", ["taco"], ["tacos"]),
    ],
)
def test_a_star_counts_only_at_the_edge_of_a_word_of_three_letters(pattern, held, not_held):
    patterns = (normal_pattern(pattern),)
    for holds in (finder_through_disguises(patterns), WholeWords(patterns).said_in):
        assert [text for text in (*held, *not_held) if holds(clean(text))] == held


ERASED, UNSAID, SAID = "erased", "unsaid", "said"
VERDICTS = [
    ("soggy toast", ERASED, ["Soggy, TOAST!", "soggy-toast", "**soggy** toast"]),
    ("soggy toast", UNSAID, ["soggy\ntoast", "s.o.g.g.y toast", "s o g g y toast", "ｓｏｇｇｙ toast"]),
    ("soggy toast", SAID, ["soggytoast", "soggy day toast"]),
    ("don't", ERASED, ["DON’T"]),
    ("don", SAID, ["don't", "London"]),
    ("ll", SAID, ["he'll"]),
    ("shrek", UNSAID, ["Shrek's", "sh'rek", "shrek/fiona", "s h r e k", "S - H - R - E - K"]),
    ("apart", SAID, ["a part", "a p art"]),
    ("horloge", ERASED, ["l'horloge", "horloge🍕"]),
    ("l'horloge", ERASED, ["L’horloge"]),
    ("$1,000", ERASED, ["$1,000"]),
    ("🍕", ERASED, ["pizza🍕", "🍕🍕"]),
    ("❤️", ERASED, ["❤️", "you❤"]),
    ("<:yum:123>", ERASED, ["<:yum:123>"]),
    ("고양이", ERASED, ["고양이를", "고양이에게", "고양이ㅋㅋ"]),
    ("만화", UNSAID, ["만화가"]),
    ("바보 멍청이", UNSAID, ["바보멍청이"]),
    ("京都", ERASED, ["京都に行きました"]),
    ("京都に行きました", ERASED, ["京都に行きました。"]),
    ("京都", UNSAID, ["東京都に行きました"]),
    ("京都", UNSAID, ["我住在东京都附近"]),
    ("今天天气很好", ERASED, ["今天天气很好，我们去公园"]),
    ("食", UNSAID, ["食べる"]),
    ("น้ำ", ERASED, ["น้ำ"]),
    ("thé", ERASED, ["THÉ"]),
    ("thé", UNSAID, ["t̶h̶é̶", "\u0442hé"]),
    ("thé", SAID, ["the", "thè", "the é"]),
    ("\u0442\u043d\u0435", SAID, ["the", "the кот"]),
    ("кот", UNSAID, ["\u043ao\u0442", "к̶о̶т̶"]),
    ("sık", UNSAID, ["SIK"]),
    ("sık", SAID, ["sik"]),
    ("ı", SAID, ["I"]),
    ("καλός", UNSAID, ["ΚΑΛΟΣ"]),
]


@pytest.mark.parametrize(("phrase", "verdict", "texts"), VERDICTS)
async def test_only_a_sure_match_is_erased_and_a_doubtful_one_is_unsaid(stored, phrase, verdict, texts):
    await stored.learn_many(Message(f"we saw {text} today") for text in texts)
    assert await stored.block(0, phrase) == (len(texts) if verdict == ERASED else 0)
    assert len([message async for message in stored.export()]) == (len(texts) if verdict == SAID else 0)


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize(("pattern", "amount"), [("strass*", 2), ("*fiş*", 1), ("*ish", 2), ("*big*", 1)])
async def test_a_wildcard_erases_in_any_case_and_alphabet(stored, pattern, amount, others):
    texts = ["Straßen", "STRASSE", "FIŞI", "a BIG-FISH", "ﬁsh", "fash", "strap"]
    await stored.learn_many(map(Message, texts))
    assert await stored.blocks.add(0, [pattern, *(f"other{number}*" for number in range(others))]) == amount


async def test_a_list_with_wildcards_erases_what_its_phrases_do_one_by_one(stored):
    texts = ["tacos bell", "big megacoin", "red pot", "pot red", "red-pot", "word999x", "word1000x"]
    lists = [["taco* bell", "red pot"], ["big *coin", "red pot"], ["taco* bell", "big *coin", "red pot"]]
    lists.append([f"word{number}x" for number in range(1_000)])
    for server, (phrases, erased) in enumerate(zip(lists, (3, 3, 4, 1), strict=True)):
        await stored.learn_many(Message(text, server) for text in texts)
        assert await stored.blocks.add(server, phrases) == erased


@pytest.mark.parametrize(
    "text", ["bad\u034fword", "bádword", "b̶a̶d̶w̶o̶r̶d̶", "b\u0430dword", "ВАDWОRD", "ʙᴀᴅᴡᴏʀᴅ", "bad\u3164word"]
)
async def test_a_disguise_stops_learning_and_speech_but_erases_nothing(stored, text):
    await stored.learn(f"say {text} twice")
    await stored.learn("say nothing twice")
    assert await stored.block(0, "badword") == 0
    assert len([message async for message in stored.export(with_blocked=True)]) == 2
    assert {(await stored.babble()).text for _ in range(5)} == {"say nothing twice"}
    assert await stored.learn(f"{text} again") is Outcome.BLOCKED
    assert await stored.learn(f"{text}smith again") is Outcome.LEARNED


@pytest.mark.parametrize(("phrase", "other"), [("कम", "काम"), ("かき", "がき"), ("🇺🇸", "us"), ("가", "각")])
def test_a_mark_that_makes_another_word_is_no_disguise(phrase, other):
    holds = finder_through_disguises((normal_pattern(phrase),))
    assert (holds(clean(phrase)), holds(clean(other))) == (True, False)


async def test_python_blocks_are_literal(stored):
    await stored.learn_many(Message(text) for text in ("tacos", "taco", "shrek", "shrek, league"))
    assert (await stored.block(0, "taco*"), await stored.block(0, "shrek, league")) == (1, 1)
    assert await stored.blocked(0) == ("shrek league", "taco")


async def test_a_list_past_the_limit_blocks_nothing(stored):
    with pytest.raises(BadInput, match="up to 1,000"):
        await stored.blocks.add(0, [f"word{number}" for number in range(1_001)])
    assert await stored.blocked(0) == ()


def test_only_phrases_whose_longest_word_is_there_are_tried(tune):
    tried = []
    tune(try_phrase=lambda _, phrase: tried.append(phrase))
    finder_through_disguises((*(f"a word{number}x" for number in range(1_000)), "kites"))(
        "a word about kites"
    )
    assert tried == ["kites"]


async def test_a_block_from_another_process_counts_at_once(stored, database):
    await stored.learn("kites need wind", server=1)
    assert not (await stored.blocked_text_test(1))("soggy")
    async with type(stored).open(database) as other:
        await other.block(1, "soggy")
    assert (await stored.blocked_text_test(1))("soggy")
    assert await stored.size(Scope(1)) == 1


# In ROT13, to spare the reader.
@pytest.mark.parametrize(
    "hidden",
    [
        "avttre",
        "AVTTREF",
        "avttnm",
        "a1tt3e",
        "avvvttre",
        "a.v.t.t.r.e",
        "**sn**ttbg",
        "snttbgel",
        "sntf",
        "xvxrf",
        "enturnq",
        "genaavrf",
        "ergneqrq",
        "fcnm",
        "<:avttre:123>",
        "ovt_avttre_99",
        "ergneq'f",
    ],
)
def test_slurs_are_found_with_their_plurals_and_disguises(hidden):
    slur = codecs.decode(hidden, "rot13")
    assert holds_slur(f"you {slur}!")
    assert holds_slur(slur.replace("e", "\u0435").replace("i", "í"))


@pytest.mark.parametrize(
    "text",
    [
        "fuck",
        "shit",
        "damn",
        "snigger",
        "niggardly",
        "Niger",
        "Nigeria",
        "raccoon",
        "cocoon",
        "tycoon",
        "spices",
        "spicy",
        "Pakistan",
        "Japan",
        "japes",
        "homogeneous",
        "homework",
        "retardant",
        "among",
        "mongodb",
        "woop",
        "about",
        "above",
        "mustard",
        "custard",
        "Scunthorpe",
        "con",
    ],
)
def test_swearing_and_innocent_words_stay(text):
    assert not holds_slur(f"well, {text}.")


@pytest.mark.parametrize("text", ["ho\u039co", "a\u3164retard", "window licker", "window-lickers", "h0mo"])
def test_a_slur_is_found_as_a_reader_would_see_it(text):
    assert holds_slur(text)


@pytest.mark.parametrize(
    "text",
    [
        "Homo sapiens",
        "my Maine Coon",
        "spick and span",
        "a window, licker of stamps",
        "we are tardy",
        "r e t a r dant",
    ],
)
def test_an_innocent_phrase_is_no_slur(text):
    assert not holds_slur(text)


@pytest.mark.parametrize("text", ["\u0397O\u039dE\u03a5", "my\u3164honey"])
def test_a_block_holds_against_greek_capitals_and_blank_letters(text):
    assert finder_through_disguises(("honey",))(text)


async def test_an_unfinished_block_of_an_earlier_version_erases_nothing(database):
    unfinished = f"{FORMAT_8}\nINSERT INTO blocks SELECT DISTINCT server, 'the', 0 FROM channels;"
    async with Brain.open(await write_database(database, 8, unfinished), create=False) as brain:
        scopes = [Scope(server, voices=True) for server in await brain.directory.servers()]
        sizes = [await brain.size(scope) for scope in scopes]
        await brain.tidy()
        assert [await brain.size(scope) for scope in scopes] == sizes
        assert sum([await brain.block(scope.server, "the") for scope in scopes]) > 0
