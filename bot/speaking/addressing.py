"""Whether a message speaks to the bot, and what it says once the address is left out."""

import re
from collections.abc import Sequence
from functools import lru_cache

import discord

NAMES_KEPT = 1_000  # Patterns, one for each nickname that the bot goes by. Fewer would compile some again.
ENDING_CHARS = 150  # A nickname's 32, with room for the marks and emoji after it.

_GREETING = r"(?:hey|hi|hello|yo|oi|ok|okay|dear),? "
# In the middle of a message, a name is a call only if it is set apart on both sides.
_BEFORE_A_CALL = r"""\b(?:hey|hi|hello|yo|oi|dear|morning|afternoon|evening|night|goodnight|gm|gn|bye
    |welcome\ back|thanks|thank\ you|thx|ty|sorry|please|ok|okay|you\ think)|[,.!?]"""
_AFTER_A_CALL = r"""[,:!?.]{1,9}\s(?!(?:and|or)\s|\w{1,32}(?:,|\ and\b|\ or\b))  # Not in a list of names.
    | \s(?=(?:how|what|why|where|who|tell\ me|(?:are|can|could|did|do|have|will|would)\ (?:you|u))\b)"""
_DECORATION = r"(?:<a?:\w{1,32}:\d{1,20}>|[:;=]-?[DPpO3]|(?<=\s)xD|[\W_])"  # Marks, emoji and smileys.


def is_addressed(message: discord.Message, other_names: Sequence[str] = ()) -> bool:
    """Whether a message in a server mentions the bot or its role, replies to it, or calls it by name."""
    server, target = message.guild, replied_to(message)
    # `mentioned_in` takes @everyone for a mention, and misses the role.
    return server is not None and (
        server.me in message.mentions
        or any(role == server.self_role for role in message.role_mentions)
        or (target is not None and target.author == server.me)
        or _without_name(message.content, server.me, other_names) != message.content
    )


def prompt_of(message: discord.Message) -> str:
    """Returns a message's text without the bot's mention or name."""
    if message.guild is None:
        return message.content
    me, role = message.guild.me, message.guild.self_role
    own_mentions = rf"<@(?:!?{me.id}|&{role.id if role else 0})>[,:]?"
    return _without_name(re.sub(own_mentions, " ", message.content).strip(), me).strip()


def replied_to(message: discord.Message) -> discord.Message | None:
    """Returns the message that this one replies to, or None if there is none or Discord did not send it."""
    if message.type is not discord.MessageType.reply or message.reference is None:
        return None
    target = message.reference.resolved or message.reference.cached_message
    return target if isinstance(target, discord.Message) else None


def _without_name(text: str, me: discord.Member, other_names: Sequence[str] = ()) -> str:
    anywhere, opening, closing, middle = _name_patterns(me.name, me.display_name, *other_names)
    if not anywhere.search(text):
        return text
    if found := opening.match(text):
        return text[found.end() :] or found["greeting"] or ""
    if found := closing.search(text, max(len(text) - ENDING_CHARS, 0)):
        return text[: found.start()].rstrip(" ,")
    return middle.sub(r"\g<before> ", text, count=1)


@lru_cache(NAMES_KEPT)
def _name_patterns(*names: str) -> tuple[re.Pattern[str], ...]:
    """Returns patterns for a name anywhere, and for a call by it at a text's start, end and middle.

    Neither "babblebot's" nor a link is a call.
    """
    any_name = "|".join(map(re.escape, sorted(set(names), key=len, reverse=True)))
    name = f"[*@]{{0,3}}(?:{any_name})"
    return (
        re.compile(any_name, re.IGNORECASE),
        re.compile(
            rf"(?P<greeting>{_GREETING})?{name}[,:!?.*]{{0,9}}(?:\s|(?<=[,:])(?!/)|\Z)", re.IGNORECASE
        ),
        re.compile(rf"(?<![^\s,]){name}{_DECORATION}*+\Z", re.IGNORECASE),
        re.compile(rf"(?P<before>{_BEFORE_A_CALL})\s{name}(?:{_AFTER_A_CALL})", re.IGNORECASE | re.VERBOSE),
    )
