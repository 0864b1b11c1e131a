import pytest

LINES = ["The rain is on the window", "The dog is by the door", "Oh carry me home tonight"]
STANZA = [
    "The miller rose before the sun,",
    "And walked beside the stream;",
    "His old grey dog began to run",
    "As though it were a dream.",
]


@pytest.mark.parametrize(
    ("verse", "chorus"),
    [
        ("[Verse 1]", "[Chorus]"),
        ("[Verse 1: Ann & Bob]", "[Ann]"),
        ("Verse 1:", "CHORUS"),
        ("(Intro)", "Припев:"),
    ],
)
@pytest.mark.parametrize("repeat", ["", " (x2)", " [2x]", " x3"])
def test_lyrics_give_their_lines_without_labels(texts, verse, chorus, repeat):
    assert texts(f"{verse}\n{LINES[0]}\n{LINES[1]}\n\n{chorus}\n{LINES[2]}{repeat}\n\n{chorus}\n") == LINES


def test_timed_lyrics_lose_their_times(texts):
    timed = "".join(f"[00:1{number}.50]{line}\n" for number, line in enumerate(LINES))
    assert texts(f"[ar:Ann]\n{timed}", "song.lrc") == LINES


@pytest.mark.parametrize("header", ["", "*** START OF THE PROJECT GUTENBERG EBOOK POEMS ***\n\n"])
def test_poems_give_their_lines_without_titles_or_numbers(texts, header):
    stanza = "\n".join(f"  {line}" for line in STANZA)
    assert (
        texts(f"{header}THE MILL\n\nI.\n\n{stanza}      4\n\nThe Second Day\n\n{stanza}\n\n{stanza}")
        == STANZA * 3
    )


def test_chat_about_a_song_keeps_every_line(texts):
    lines = ["which part do you like", "chorus", "I played it x2", "[citation needed]"]
    assert texts("\n".join(lines)) == lines


def test_what_a_lyrics_site_adds_is_left_out(texts):
    song = "12 ContributorsRain Lyrics[Verse]\nThe rain is here\nYou might also like[Chorus]\nGo home\n"
    assert texts(song + "\n[Outro]\nHome again25Embed") == ["The rain is here", "Go home", "Home again"]
