import pytest

from bot.arguments import Manner, Request, parse_duration_ms, parse_manner, parse_percent, parse_request
from models import BadInput


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cats and dogs", Request(words=["cats", "and", "dogs"])),
        ("and then", Request(words=["and", "then"])),
        ("tell me", Request(words=["tell", "me"])),
        ("ME, <@!2> + <#3> tea", Request([2, 1], [3], words=["tea"])),
        ("server as Jane tea", Request(whole_server=True, names=["Jane", "tea"])),
        ("as", Request(words=["as"])),
        ("#1 fan", Request(words=["#1", "fan"])),
    ],
)
def test_requests(text, expected):
    assert parse_request(text, caller=1) == expected


@pytest.mark.parametrize(
    ("text", "manner", "rest"),
    [
        ("me Count: 2 order:0 tea", Manner(order=0, count=2), "me tea"),
        ("start:Every author count:2", Manner(count=2, start="Every author"), ""),
        ("start:“good morning” tea", Manner(start="good morning"), "tea"),
        ("start:hello <@2>", Manner(start="hello"), "<@2>"),
        ("disorder:9", Manner(), "disorder:9"),
    ],
)
def test_options(text, manner, rest):
    parsed, left = parse_manner(text)
    assert (parsed, left.split()) == (manner, rest.split())


@pytest.mark.parametrize(
    ("text", "seconds"), [("30m", 1800), ("1H30m", 5400), ("2 hours", 7200), ("0.5d", 43200)]
)
def test_durations(text, seconds):
    assert parse_duration_ms(text) == seconds * 1000


@pytest.mark.parametrize("text", ["", "30", "0m", "-1h", "2 months", "9999999d", "1h ago"])
def test_bad_durations(text):
    with pytest.raises(BadInput):
        parse_duration_ms(text)


def test_percentages():
    assert [parse_percent(text) for text in ("2%", "0,5 %", ".5", "OFF", "100")] == [2, 0.5, 0.5, 0, 100]


@pytest.mark.parametrize("text", ["101%", "-1", "nan", "1e2", "often"])
def test_bad_percentages(text):
    with pytest.raises(BadInput):
        parse_percent(text)
