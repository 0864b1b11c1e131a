import codecs
import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest

from models import Brain, Scope
from models.importing import Destination, Skip, find_files, learn_file
from models.message import LOCAL
from models.text.cleaning import clean
from models.text.words import GAP

EXPECTED = json.loads((Path(__file__).parent / "expected.json").read_text(encoding="utf-8"))
SOUND = [name for name, messages in EXPECTED.items() if isinstance(messages, list)]
SERVER, GENERAL, SOUP = 300000000000000001, 200000000000000001, 200000000000000002


def sample(samples, word):
    return next(path for path in samples.iterdir() if word in path.name)


def described(message):
    ids = {
        "author_id": message.author_id,
        "channel_id": message.thread_id or message.channel_id,
        "message_id": message.id,
    }
    return {"author": message.author, "text": message.text} | {k: v and str(v) for k, v in ids.items()}


@pytest.mark.parametrize("name", SOUND)
def test_each_sample_gives_its_messages(read, samples, name):
    assert [described(message) for message in read(samples / name)] == EXPECTED[name]


@pytest.mark.parametrize("name", SOUND)
async def test_a_file_too_large_to_keep_in_memory_is_learned_just_the_same(samples, name, tune):
    async def learned():
        async with Brain.open() as brain:
            report = await learn_file(brain, samples / name, Destination())
            scopes = [Scope(server, voices=True) for server in await brain.directory.servers()]
            return str(report), [message for scope in scopes async for message in brain.export(scope)]

    kept = await learned()
    tune(kept_file_bytes=500)
    assert await learned() == kept


@pytest.mark.parametrize("name", [name for name in SOUND if not name.endswith(".zip")])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: f"\n\n{text}\n\n".encode(),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["bom", "utf-16-crlf", "utf-16-be", "blank-lines", "gzip"],
)
def test_a_sample_saved_again_reads_the_same_whatever_its_suffix(read, samples, name, save):
    text = (samples / name).read_text(encoding="utf-8-sig")
    assert read(save(text), name + ".bak") == read(samples / name)


def test_a_public_thread_joins_its_parents_chain(read, samples):
    first = read(sample(samples, "soup"))[0]
    assert (first.server, first.channel, first.channel_id, first.thread_id) == (
        SERVER,
        "general",
        GENERAL,
        SOUP,
    )


def test_a_private_thread_keeps_its_own_chain(read, samples):
    first = read(sample(samples, "soup").read_bytes().replace(b"PublicThread", b"PrivateThread"))[0]
    assert (first.channel_id, first.parent_id, first.thread_id) == (SOUP, GENERAL, None)


def test_json_reads_the_same_minified_with_its_messages_first(read, samples):
    export = json.loads(sample(samples, "soup").read_bytes())
    assert read(json.dumps(dict(reversed(export.items())))) == read(sample(samples, "soup"))


@pytest.mark.parametrize("indent", [None, 2])
def test_json_streams_across_blocks(texts, indent):
    said = [f'line {number} of "é\\ 🍵' for number in range(12_000)]
    assert texts(json.dumps([{"message": text, "n": 12345.5} for text in said], indent=indent)) == said


@pytest.mark.parametrize(
    ("word", "name", "old", "new", "count"),
    [
        ("soup", "dm.json", b"GuildPublicThread", b"DirectTextChat", 4),
        ("2019.txt", "dm.txt", b"Example Guild", b"Direct Messages", 3),
        ("bom-crlf.csv", "Direct Messages - user_b [200000000000000007].csv", b"", b"", 4),
    ],
)
def test_direct_messages_are_skipped_and_counted(samples, opened, word, name, old, new, count):
    source, messages = opened(sample(samples, word).read_bytes().replace(old, new), name)
    assert messages == []
    assert source.skipped == {Skip.DIRECT: count}


def test_an_export_without_message_ids_stays_local_unless_given_a_server(read, samples):
    kitchen = sample(samples, "kitchen")
    assert {(message.server, message.channel) for message in read(kitchen)} == {(LOCAL, "kitchen")}
    assert {message.server for message in read(kitchen, server=SERVER)} == {SERVER}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_csv_saved_by_a_spreadsheet_reads_the_same(read, samples, delimiter):
    original = sample(samples, "bom-crlf.csv")
    rows = csv.reader(io.StringIO(original.read_text(encoding="utf-8-sig").replace("02.03.2023", "2/3/2023")))
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(
        [["My export", ""], *([*row, ""] for row in rows), ["", ""]]
    )
    assert [(m.text, m.author_id, m.fingerprint) for m in read(saved.getvalue())] == [
        (m.text, m.author_id, m.fingerprint) for m in read(original)
    ]


def test_an_id_that_a_spreadsheet_rounded_credits_no_member(read):
    export = "AuthorID,Author,Date,Content\n{},ann,1/2/2024 9:00,hello\n"
    [rounded], [exact] = read(export.format("1.23457E+17")), read(export.format(123456789012345678))
    assert (rounded.author, rounded.author_id, rounded.fingerprint) == ("ann", None, exact.fingerprint)


@pytest.fixture
def unpacked(samples, tmp_path):
    with zipfile.ZipFile(samples / "package.zip") as archive:
        archive.extractall(tmp_path / "downloads" / "package")
    return tmp_path / "downloads" / "package"


def test_an_unpacked_package_reads_like_its_zip(read, samples, unpacked):
    assert list(find_files(unpacked.parent)) == [unpacked]
    assert sorted(read(unpacked), key=lambda m: m.id) == sorted(
        read(samples / "package.zip"), key=lambda m: m.id
    )


def test_no_part_of_an_unpacked_package_gives_away_a_direct_message(texts, unpacked):
    direct = unpacked / "Nachrichten" / "c200000000000000007"
    assert texts(direct) == texts(direct / "messages.json") == []
    assert len(texts(direct.parent)) == 5


def exported(*rows):
    lines = [f'"{SERVER + who}","{name}","2024-03-02 10:01","{text}","",""' for who, name, text in rows]
    return "\n".join(["AuthorID,Author,Date,Content,Attachments,Reactions", *lines])


@pytest.mark.parametrize(
    ("author", "written", "stored"),
    [
        ("Ann Smith", "@Ann Smith the cat is out", "the cat is out"),
        ("ann.smith", "@Ann Smith, the cat is out", "the cat is out"),
        ("Ann 🍵", "ask @Ann 🍵 in #tea-room today", f"ask {GAP} in {GAP} today"),
        ("ann", "@ann Smith is #1 in C# and #ff0000", "Smith is #1 in C# and #ff0000"),
    ],
)
def test_a_mention_that_is_spelled_out_is_left_out_whole(texts, author, written, stored):
    assert clean(texts(exported((1, "bob", written), (2, author, "hi")))[0]) == stored


def test_words_that_always_follow_a_mention_are_part_of_its_name(texts):
    said = ["@Tea Club Hello all", "@Tea Club at ten", "@Tea Club, come", "@Bob Thanks"]
    stored = map(clean, texts(exported(*((1, "ann", text) for text in said))))
    assert list(stored) == ["Hello all", "at ten", "come", "Thanks"]


def test_a_message_keeps_its_fingerprint_whichever_mentions_are_found(added):
    first = (1, "bob", "@Ann Smith hello")
    assert added(exported(first), exported(first, (2, "Ann Smith", "hi"))) == ["hi"]


@pytest.mark.parametrize(
    ("names", "is_member"),
    [(["ann#0000", "bob#0000"], False), (["ann", "bob", "ann"], False), (["ann", "ann", "annie"], True)],
)
def test_a_webhooks_id_credits_nobody_but_a_renamed_members_does(read, names, is_member):
    messages = read(exported(*((1, name, "hi") for name in names)))
    assert [message.author for message in messages] == [name.removesuffix("#0000") for name in names]
    assert {bool(message.author_id) for message in messages} == {is_member}


def test_an_export_saved_with_tabs_keeps_a_quotation_that_opens_a_line(texts):
    export = 'Author\tDate\tContent\nann\ttoday\t"two rungs\n""plenty"""\n'
    assert texts(export) == ['two rungs\n"plenty"']
