"""Files built to be costly. Each test counts work, since a clock would make it flaky."""

import asyncio
import gzip
import io
import threading
import unicodedata
import zipfile
from contextlib import aclosing
from pathlib import Path

import pytest
import sentencex
from hypothesis import given, settings
from hypothesis import strategies as st

from models import BadInput, Brain
from models.importing import Destination, FileImport
from tests.models.importing.internals import (
    MAX_ROW_CHARS,
    Source,
    SteppedReader,
    attached,
    json_stream,
    plain_text,
    read_messages,
    reading,
    ready_to_learn,
    sentences,
)

TABLE = "Author,Date,Content\n"
PROSE = "It was a fine day, and all the world was out. Nobody stayed at home, though some had wished to. " * 3
RULE = "=" * 62 + "\n"
MESSAGES = "m/c200000000000000001/messages.json"
CHANNEL = "m/c200000000000000001/channel.json"
SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).with_name("samples").iterdir())]


def texts_of(source):
    return [message.text for message in ready_to_learn(source)]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as written:
        for name, content in members.items():
            written.writestr(name, content)
    return archive.getvalue()


def record_sizes(monkeypatch, owner, name, argument):
    """The length of one argument in each call of a function."""
    sizes, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: sizes.append(len(given[argument])) or function(*given))
    return sizes


def test_a_flood_of_blank_lines_is_not_read_line_by_line():
    source = attached(b"first\n" + b"\n" * 5_000_000 + b"last", lines=50_000)
    assert texts_of(source) == ["first", "last"]


def test_lines_keep_their_numbers_after_a_flood_of_blank_ones():
    with pytest.raises(BadInput, match="line 100,002: not valid JSON"):
        texts_of(attached('{"text": "a"}\n' + " \n" * 100_000 + "{"))


MANY_MEGABYTES_WITHOUT_A_MESSAGE = {
    "blank lines": gzip.compress(b"a\n" + b"\n" * 3_000_000),
    "empty rows": (TABLE + ("," * 99 + "\n") * 30_000).encode(),
    "skipped JSON": b'{\n"other": [' + (b'"' + b"x" * 97 + b'",') * 30_000 + b"0]}",
    "zipped spaces": zipped({MESSAGES: "[" + " " * 3_000_000 + "]"}),
}


@pytest.mark.parametrize("kind", MANY_MEGABYTES_WITHOUT_A_MESSAGE)
async def test_reading_pauses_and_stops_between_blocks_though_no_message_comes(kind, monkeypatch):
    monkeypatch.setattr(reading, "STEP_SECONDS", 0)
    source, threads = attached(MANY_MEGABYTES_WITHOUT_A_MESSAGE[kind]), set(threading.enumerate())
    async with aclosing(SteppedReader(source, read_messages(source))) as steps:
        [thread] = set(threading.enumerate()) - threads
        assert [await steps.next() for _ in range(40)] == [[]] * 40
        assert not steps.finished
    thread.join(timeout=30)
    assert not thread.is_alive()


async def test_cancelling_an_import_ends_its_reading_in_the_midst_of_a_batch(tmp_path, monkeypatch, tune):
    tune(kept_file_bytes=0)
    (tmp_path / "file").write_text("word\n" * 3)
    file = FileImport(tmp_path / "file", Destination())
    await file.check()
    loop, breaks = asyncio.get_running_loop(), []

    async def cancel():
        task.cancel()

    def read_for_long(source):
        asyncio.run_coroutine_threadsafe(cancel(), loop).result()
        for _ in range(100):
            breaks.append(source.take_break())
        yield from ()

    monkeypatch.setattr(plain_text, "read", read_for_long)
    async with Brain.open() as brain:
        task = asyncio.create_task(file.store(brain))
        with pytest.raises(asyncio.CancelledError):
            await task
    assert not breaks


def test_a_book_in_one_line_is_worked_on_in_pieces(monkeypatch):
    paragraphs = record_sizes(monkeypatch, plain_text, "split_sentences", 0)
    windows = record_sizes(monkeypatch, sentencex, "segment", 1)
    assert texts_of(attached(PROSE * 500)) == texts_of(attached(PROSE)) * 500
    assert max(paragraphs) <= 40_000
    assert max(windows) <= sentences.WINDOW_CHARS and sum(windows) < 1.1 * len(PROSE * 501)


def test_a_long_json_value_is_parsed_only_a_few_times(monkeypatch):
    parsed = record_sizes(monkeypatch, json_stream, "_decode", 0)
    source = attached('[{"message": "a"}, {"message": "' + "b" * 4_000_000 + '"}]', json_chars=5_000_000)
    assert len(texts_of(source)) == 2
    assert sum(parsed) < 3 * 4_000_000


@pytest.mark.parametrize(
    "text", ["a" + "\u0301\u0316" * 5_000, "a" + "\uff9e\u0301" * 5_000, "\ufdfa" * 200_000]
)
def test_text_that_is_costly_to_normalise_is_not(text, monkeypatch):
    normalised = record_sizes(monkeypatch, unicodedata, "normalize", 1)
    assert texts_of(attached(text)) == [text]
    assert sum(normalised) < 100


def test_few_long_lines_are_held_to_judge_the_layout():
    source, breaks = attached(("a" * 100_000 + "\n") * 100), []
    source.take_break = lambda: breaks.append(1)
    assert source.encoding and source.head
    breaks.clear()
    next(read_messages(source))
    assert len(breaks) < 130  # Two for each block of the file, which has over 150.


COSTLY = {
    "lines": (TABLE + ",\n" * 1_001, "has more than 1,000 lines"),
    "row": (TABLE + ('"\n' + "x" * 9_999 + '",') * (MAX_ROW_CHARS // 9_999), "line 2: the row is longer"),
    "packed lines": (gzip.compress(b"\n" * 500_000), "has more than 1,000 lines"),
    "padding": (gzip.compress(b"a") + b"\0" * 500_000, "mostly padding"),
    "empty gzip members": (gzip.compress(b"a") + gzip.compress(b"") * 25_000, "mostly padding"),
    "line": ("😀" * 2_000_001, "line 1: longer than 2,000,000"),
    "JSON line": ('{"text": "a", "b": [' + "[]," * 200_000 + "0]}", "line 1: longer than 500,000"),
    "JSON value": ('[{"message": [' + "[]," * 200_000 + "0]}]", "longer than 500,000"),
    "zip list": (zipped({MESSAGES: "[]"} | {f"{n:0200}": "" for n in range(500)}), "too many files"),
    "bzip2": (zipped({MESSAGES: "[]"}, zipfile.ZIP_BZIP2), "is packed in a way that cannot be read"),
    "channel file": (zipped({MESSAGES: "[]", CHANNEL: " " * 2_000_000}), "unpacks to more than 1 MB"),
}


@pytest.mark.parametrize("kind", COSTLY)
def test_what_would_take_too_much_is_refused(kind):
    content, complaint = COSTLY[kind]
    with pytest.raises(BadInput, match=complaint):
        texts_of(attached(content, lines=1_000, zip_list_bytes=100_000, unpacked_bytes=1_000_000))


@pytest.mark.parametrize("header", ["\tAuthor\tDate\tContent\n\t", "\n \nTitle\n\nAuthor\tDate\tContent\n"])
def test_a_header_is_found_after_white_space(header):
    assert texts_of(attached(header + "ann\ttoday\thello\n")) == ["hello"]


def test_a_name_in_json_must_be_text():
    with pytest.raises(BadInput, match="line 2: not valid JSON"):
        texts_of(attached('{\n"a": 1, []: 2}'))


PIECES = [b'"', b"[", b"]", b"{", b"}", b",", b";", b"\t", b"\n", b"\r", b"\xff", b"\0", b"0", b"null", b" "]
EDITS = st.tuples(
    st.floats(0, 1), st.sampled_from([0, 1, 4, 30, 9_999]), st.sampled_from(PIECES) | st.binary(max_size=4)
)
STARTS = [TABLE + "a,b,c\n", PROSE, RULE + "Guild: g\n" + RULE + "\n[1/2/3] a\nb\n", '{"text": "a"}\n']


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES + [start.encode() for start in STARTS]), st.lists(EDITS, max_size=4))
def test_a_damaged_file_never_crashes_a_reader_or_stays_open(sample, edits):
    data = bytearray(sample)
    for where, length, piece in edits:
        start = int(where * len(data))
        data[start : start + length] = piece
    opened = []
    source = Source("file", lambda: opened.append(io.BytesIO(data)) or opened[-1])
    try:
        texts_of(source)
    except BadInput as error:  # While it is alive, so are the readers in its traceback.
        assert all(file.closed for file in opened), error
    assert all(file.closed for file in opened)


@pytest.mark.parametrize("broken", [TABLE + 'a,b,"c"d\nmore', TABLE + "a,b\nmore", '{"text": 5}\nmore'])
def test_a_broken_file_is_closed_before_its_error_is_handled(broken):
    opened = []
    source = Source("file", lambda: opened.append(io.BytesIO(broken.encode())) or opened[-1])
    with pytest.raises(BadInput) as _kept_alive:
        texts_of(source)
    assert all(file.closed for file in opened)


async def test_a_paused_reading_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(reading, "STEP_SECONDS", 0)
    sources = [attached(gzip.compress(b"hello\n" * 3)) for _ in range(2)]
    first, second = (SteppedReader(source, read_messages(source)) for source in sources)
    async with aclosing(second), aclosing(first), asyncio.timeout(30):
        while not first.finished:
            assert len(await first.next()) == len(await second.next())
    assert second.finished
