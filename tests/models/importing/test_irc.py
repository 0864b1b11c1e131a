import pytest

LOGS = {
    "irssi": """--- Log opened Sat Feb 03 09:00:00 2024
09:05 -!- ann [~ann@host.example] has joined #garden
09:06 < ann> the kettle is humming
09:07 <@bob> ann: the cat is out
09:08  * ann fetches a ladder
--- Day changed Sun Feb 04 2024""",
    "WeeChat": """2024-02-03 09:05:00\t-->\tann (~ann@host.example) has joined #garden
2024-02-03 09:05:00\t--\tTopic for #garden is "cats"
2024-02-03 09:06:00\tann\tthe kettle is humming
2024-02-03 09:07:00\t@bob\tann: the cat is out
2024-02-03 09:08:00\t *\tann fetches a ladder
2024-02-03 09:09:00\t<--\tann (~ann@host.example) has quit""",
    "mIRC": """Session Start: Sat Feb 03 09:00:00 2024
Session Ident: #garden
\x0303[09:05] * Now talking in #garden
\x0301[09:06] <ann> the \x02kettle\x02 is \x0304,01humming\x0f
01[09:07] <+bob> ann, the cat is out
[09:08] -ChanServ- welcome""",
    "HexChat": """**** BEGIN LOGGING AT Sat Feb  3 09:00:00 2024

Feb 03 09:05:00 *\tann (~ann@host.example) has joined
Feb 03 09:06:00 <ann>\tthe kettle is humming
févr. 03 09:07:00 <bob>\tAnn: the cat is out""",
    "ZNC": """[09:05:00] *** Joins: ann (~ann@host.example)
[09:06:00] <ann> the kettle is humming
[09:06:30] <NickServ> You are now identified.
[09:07:00] <bob> ann: the cat is out""",
    "Ubuntu": """=== ann_ is now known as ann
[09:06] <ann> the kettle is humming
[09:07] <bob> ann: the cat is out""",
    "ISO dates": """[2024-02-03T09:06:00+0100] <ann> the kettle is humming
[2024-02-03 09:07:00] <bob> ann: the cat is out""",
    "no times": "<ann> the kettle is humming\n<bob> ann: the cat is out",
}


@pytest.mark.parametrize("client", LOGS)
def test_each_clients_log_gives_what_was_said(opened, client):
    source, messages = opened(LOGS[client])
    assert [(m.author, m.text) for m in messages] == [
        ("ann", "the kettle is humming"),
        ("bob", "the cat is out"),
    ]
    assert source.format == "an IRC log"


def log(*lines):
    return "".join(f"09:06 {line}\n" for line in lines)


def test_only_a_nick_is_taken_for_a_mention(texts):
    said = log("<ann> well: hello", "<ann> note: it rains", "<ann> well, it does", "<well> ann: well: hi")
    assert texts(said) == ["hello", "note: it rains", "well, it does", "hi"]


def test_a_nick_may_hold_a_space(said):
    assert said(log("<ann[away] > hi", "<Bob Lee> hello")) == [("ann[away]", "hi"), ("Bob Lee", "hello")]


def test_a_log_may_open_with_nothing_but_joins(texts):
    assert texts(log(*["-!- ann [~ann@host.example] has joined #garden"] * 2_000, "<ann> hi")) == ["hi"]


def test_a_longer_log_adds_only_what_is_new_though_it_knows_more_nicks(added):
    start = log("<ann> bob: are you there", "<ann> hello")
    assert added(start, start + log("<bob> yes")) == ["yes"]


def test_a_line_answers_whom_it_addresses_or_else_the_line_before(answers):
    said = log("<ann> tea?", "<cy> rain again", "<di> so it is", "<bob> ann: yes please")
    assert answers(said) == {"tea?": "yes please", "rain again": "so it is"}
