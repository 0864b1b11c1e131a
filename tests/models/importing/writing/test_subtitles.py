import pytest

from models.errors import BadInput

SRT = """1
00:00:01,000 --> 00:00:03,000
The kettle is humming
again, my dear.

2
00:00:04,000 --> 00:00:06,000
<i>The cat is on the roof.</i>

3
00:00:07,000 --> 00:00:09,000
- Fetch the ladder.
- Which one?
"""
SENTENCES = [
    "The kettle is humming again, my dear.",
    "The cat is on the roof.",
    "Fetch the ladder.",
    "Which one?",
]


def srt(*cues, seconds_apart=1):
    times = (
        f"00:00:{n * seconds_apart:02},000 --> 00:00:{n * seconds_apart:02},900" for n in range(len(cues))
    )
    return "".join(
        f"{n}\n{time}\n{cue}\n\n" for n, (time, cue) in enumerate(zip(times, cues, strict=True), 1)
    )


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(
        f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{cue}\n\n" for n, cue in enumerate(cues)
    )


@pytest.mark.parametrize(
    "content",
    [
        SRT,
        SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.encode("utf-16"),
    ],
    ids=["plain", "Windows", "double-spaced", "no blank lines", "UTF-16"],
)
def test_subtitles_give_their_sentences(texts, content):
    assert texts(content) == SENTENCES


def test_webvtt_has_names_notes_and_styles_that_are_not_speech(texts):
    content = (
        "WEBVTT - A film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
        "the opening\n00:01.000 --> 00:02.000 align:start\n<c.red>Salt &amp; pepper</c>\n\n"
        "NOTE check this\nand this\n\nan empty one\n00:02.000 --> 00:02.500\n\n"
        "the end\n00:02.500 --> 00:03.000\nare <00:02.700>on the table.\n"
    )
    assert texts(content) == ["Salt & pepper are on the table."]


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (
            ["When I came home,", "I saw it. It was", "on the roof."],
            ["When I came home, I saw it.", "It was on the roof."],
        ),
        (
            ["I thought...", "...you had left.", "Well...", "Go."],
            ["I thought you had left.", "Well...", "Go."],
        ),
        (["Ask Mr.", "Pell about it."], ["Ask Mr. Pell about it."]),
        (["[door\nslams]", "- (sighs) Go.\n- [Bob] No!", "ANN: Why?", "♪♪"], ["Go.", "No!", "Why?"]),
        (["{\\an8}Wait", "- Go. - No.", ">> Why?"], ["Wait", "Go.", "No.", "Why?"]),
        (["♪ Carry me home ♪", "♪ Once more ♪", "Hush."], ["Carry me home", "Once more", "Hush."]),
        (["Run.", "Run.", "Run."], ["Run.", "Run.", "Run."]),
        (["Listen: it hums.", "Subtitles by Al."], ["Listen: it hums."]),
        (["貓在", "屋頂上。"], ["貓在屋頂上。"]),
        (["貓在屋頂上", "去拿梯子"], ["貓在屋頂上", "去拿梯子"]),
    ],
)
def test_cues_are_joined_into_what_is_said(texts, cues, sentences):
    assert texts(srt(*cues)) == sentences


def test_a_silence_ends_a_sentence(texts):
    assert texts(srt("London", "Come in.", seconds_apart=9)) == ["London", "Come in."]


@pytest.mark.parametrize(
    "cues",
    [
        [
            " \nthe cat<00:00.500><c> is</c>",
            "the cat is\n ",
            "the cat is\nup there",
            "up there\n ",
            "up there\nup there",
        ],
        ["the cat is", "the cat is\nup there", "the cat is\nup there\nup there"],
    ],
)
def test_rolling_captions_are_not_doubled_and_real_repeats_count(texts, cues):
    assert texts(vtt(*cues)) == ["the cat is", "up there", "up there"]


def test_captions_that_grow_word_by_word_are_not_doubled(texts):
    assert texts(vtt("The cat", "The cat is", "The cat is here.", "Go.")) == ["The cat is here.", "Go."]


@pytest.mark.parametrize("label", ["<v {}>", "<v.loud {}>", "{}: "])
def test_speakers_are_authors_where_every_cue_names_one(read, label):
    cues = [("Ann Lee", "It hums"), ("Ann Lee", "again."), ("Bob", "Does it?")]
    messages = read(vtt(*(label.format(name) + text for name, text in cues)))
    assert [(m.author, m.text) for m in messages] == [("Ann Lee", "It hums again."), ("Bob", "Does it?")]


def test_a_number_or_a_line_like_a_credit_is_speech(texts):
    content = srt("It was in", "1984", "that it was ripped by the cat.", "Ripped by Ann")
    assert texts(content) == ["It was in 1984 that it was ripped by the cat."]


@pytest.mark.parametrize(
    "content",
    [
        "[Script Info]\nTitle: Sheds\n\n[Events]\n"
        + "Dialogue: 0,0:00:01.00,0:00:02.00,Main,,It hums.\n" * 20,
        "{0}{40}It hums.\n{50}{90}It does.\n",
        "0:00:01.000,0:00:02.000\nIt hums.\n",
    ],
    ids=["ASS", "MicroDVD", "SBV"],
)
def test_other_subtitles_are_refused_as_such(texts, content):
    with pytest.raises(BadInput, match="save them as SRT"):
        texts(content)
