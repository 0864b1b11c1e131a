"""IRC logs, as irssi, WeeChat, mIRC, HexChat, ZNC and Ubuntu's archive write them."""

import re
from collections.abc import Iterator

from models.importing.authors import AuthorNames
from models.importing.chats.conversations import LoggedMessage, with_reply_positions
from models.importing.files.refusals import LOG_LEVELS
from models.importing.files.source import Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import Message, Origin
from models.patterns import lazy_re

_MAX_NICKS = 50_000  # Past these, a mention of a newcomer stays in the text. Each takes memory.
# "well, yes" addresses someone called well only if they spoke within so many lines.
_RECENT_LINES = 300
_SERVICES = {"chanserv", "nickserv", "memoserv"}

_COLOURS = lazy_re(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d-\x1f]|\x1b\[[\d;]*m")
_NICK = r"[\w\[\]\\`^{|}][\w\[\]\\`^{|}./-]{0,39}"
_STAMP = r"""(?: \d\d(?=\[) )?  # What is left of a colour code when a log is pasted.
             [\[(]? (?: (?:[^\W\d]{2,5}\.?\ ){1,2} [\d\ ]?\d\ (?:\d{4}\ )?
                      | \d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}[\ T,@-]{1,3} )?
             \d\d?:\d\d (?::\d\d (?:\.\d{1,6})?)? (?:\ ?[AaPp][Mm]|Z|\ ?[+-]\d\d:?\d\d)? [\])]?"""
_SAID = lazy_re(
    rf"""(?: {_STAMP} \s{{0,20}} )? <\ {{0,20}} [~&@%+!]?
         (?P<nick> {_NICK} (?:\ {_NICK}){{0,3}} )  # Bridges allow spaces, and Ubuntu's logs put one after ].
         \ ? (?::\#\S{{1,50}})? > (?:\s|$)
       | \d{{4}}-\d\d-\d\d\ \d\d:\d\d:\d\d \t [~&@%+!]?(?P<weechat_nick>{_NICK}) \t""",
    re.VERBOSE,
)
_EVENT = lazy_re(
    rf"""(?: {_STAMP} \s{{1,20}} )? (?: -!- | \*{{1,4}} | === | <?--+>? | =!= | -{_NICK}(?:[(:/]\S*)?- ) \s
       | Session\ (?:Start|Close|Ident|Time)""",
    re.VERBOSE,
)
_STAMPED = lazy_re(_STAMP, re.VERBOSE)
_JOINED = lazy_re(rf"(?:Joins: )?[@+]?({_NICK}) ++[\[(][^\s@]*@")
_ADDRESSED = lazy_re(rf"@?({_NICK}) ?([:,])(?:\s+|$)")
_CLOSING_TAG = lazy_re(r"</\w+>\s*$", re.MULTILINE)


def recognises(source: Source) -> bool:
    """Whether most of the first lines are speech, joins and the like."""
    lines = [line for line in _COLOURS.sub("", source.head).split("\n") if line.strip()]
    nicks = [said["nick"] or said["weechat_nick"] for said in map(_SAID.match, lines) if said]
    events = [event for event in map(_EVENT.match, lines) if event]
    joins = sum(bool(_JOINED.match(event.string, event.end())) for event in events)
    if len(nicks) + len(events) < 0.6 * len(lines) or len(nicks) + joins < len(events) / 20:
        return False
    if not any(map(_STAMPED.match, lines)):  # Then markup, and lists with bullets, look much the same.
        return len(nicks) > max(len(lines) / 2, 1) and not _CLOSING_TAG.search(source.head)
    not_people = sum(nick.upper() in LOG_LEVELS or nick.isdigit() for nick in nicks)
    return not_people < len(nicks) / 2 if nicks else joins > 0


def read(source: Source) -> Iterator[Message]:
    """Yields what people said, without the nicks that a line opens by addressing."""
    return with_reply_positions(_lines(source, _all_nicks(source)))


def _all_nicks(source: Source) -> set[str]:
    """Returns who speaks or joins anywhere in the log, since people are addressed before they speak."""
    nicks: set[str] = set()
    for line in source.lines():
        line = _COLOURS.sub("", line)
        if said := _SAID.match(line):
            nicks.add(_key(said["nick"] or said["weechat_nick"]))
        elif event := _EVENT.match(line):
            joined = _JOINED.match(line, event.end())
            nicks.update([_key(joined[1])] if joined else [])
        if len(nicks) >= _MAX_NICKS:
            break
    return nicks


def _lines(source: Source, everyone: set[str]) -> Iterator[LoggedMessage]:
    people = AuthorNames()
    last_spoke: dict[str, int] = {}
    for number, line in enumerate(filter(str.strip, source.lines())):
        said = _SAID.match(_COLOURS.sub("", line))
        if not said:
            source.skipped[Skip.SYSTEM] += 1
            continue
        nick, written = said["nick"] or said["weechat_nick"], said.string[said.end() :].strip()
        if _key(nick) in _SERVICES:
            source.skipped[Skip.BOT] += 1
            continue

        start, reply_to = 0, None
        while (addressed := _ADDRESSED.match(written, start)) and _key(addressed[1]) in everyone:
            their_line = last_spoke.get(_key(addressed[1]))
            is_recent = their_line is not None and number - their_line <= _RECENT_LINES
            if addressed[2] == "," and not is_recent:
                break
            start = addressed.end()
            if reply_to is None and is_recent:
                reply_to = their_line

        if start == len(written):
            source.skipped[Skip.NO_TEXT] += 1
            continue
        if _key(nick) in everyone:
            last_spoke[_key(nick)] = number
        # It has no date, as most lines give only a time. A longer log may know more nicks.
        message = DatedMessage(
            written[start:], author=people.name(nick), origin=Origin.FILE, original=written
        )
        yield LoggedMessage(message, number, reply_to)


def _key(nick: str) -> str:
    """Returns a nick in lower case, without the underscores that a client adds to one that is taken."""
    return nick.lower().rstrip("_") or nick
