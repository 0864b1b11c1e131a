"""What the log may and may not hold."""

import logging
from types import SimpleNamespace

import pytest

from bot.logs import OneLine


def line(name, message, *args, error=None):
    details = error and (type(error), error, error.__traceback__)
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, args, details)
    return OneLine("my.secret.token").format(record).split(" ", 2)[2]


def test_an_exception_is_named_and_placed_but_not_quoted():
    try:
        try:
            {}["otter plan"]
        except KeyError as cause:
            raise ValueError("otter plan") from cause
    except ValueError as error:
        text = line("discord.client", "Ignoring exception in %s", "on_message", error=error)
    assert text.startswith(
        "ERROR   discord.client: Ignoring exception in on_message | ValueError at bot/test_logs"
    )
    assert ", from KeyError at " in text
    assert "otter" not in text


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (("bot.x", "two\nlines\x1b[2J"), "two lines"),
        (("bot.x", "with %s", "my.secret.token"), "with [hidden]"),
        (
            ("models.x", "postgresql://me:p@ss@db/x?password=pw"),
            "postgresql://me:[hidden]@db/x?password=[hidden]",
        ),
        (("discord.http", "POST %s", "/webhooks/1/abc?wait=1"), "discord.http: POST /webhooks/1/[hidden]"),
        (
            ("discord.ui", "in item %r", SimpleNamespace(label="otter")),
            "discord.ui: in item 'SimpleNamespace'",
        ),
        (("asyncio", "Never retrieved\nfuture: <ValueError('otter')>"), "asyncio: Never retrieved"),
        (("asyncio", "Exception in callback say('otter')"), "asyncio: Exception in callback say"),
    ],
)
def test_a_line_holds_no_secret_and_no_text(record, expected):
    assert line(*record) == f"ERROR   {expected}"
