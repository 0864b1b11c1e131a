"""Everything that knows language and data. `Brain` is the stored model; the rest works in memory."""

from importlib import import_module
from typing import TYPE_CHECKING

from models.brain import Brain
from models.chain.completion import MAX_DEPTH
from models.errors import BabbleError, BadInput, NeverSaid, NothingLearned, StorageError, StorageUnavailable
from models.in_memory.letters import markov_text
from models.in_memory.markov_chain import MarkovChain, count_characters, count_ngrams
from models.in_memory.trie import FrequencyTrie
from models.message import LOCAL, MAX_ID, Message, Origin, Outcome, now, time_of
from models.names import JOINERS, MAX_NAME_WORDS, AmbiguousName, Names
from models.request import CHAT_OPTIONS, OPTIONS, Request
from models.scenes import SceneLine, scene
from models.scope import EVERYONE, Author, Erasure, Kind, Scope, Speaker
from models.speech.babbler import Babble
from models.speech.factory import MAX_AUTHORS
from models.speech.replies.prompts import grave_reply
from models.statistics import Stats
from models.storage.admin.backups import back_up, back_up_into
from models.storage.admin.carry_over import Reset
from models.storage.admin.restoring import Restore, restoring
from models.storage.blocks import Found, Match
from models.storage.bot_data.posts import Post
from models.storage.bot_data.scores import Score, Vote
from models.storage.bot_data.settings import FILTER_SLURS, IGNORED, NO_IMITATION, is_ignored_at
from models.storage.engine.database import Damaged
from models.storage.learning.entries import Entry
from models.storage.reading.history import Expected, StoredText
from models.storage.schema.upgrading import FORMAT
from models.tracing import Part, trace

if TYPE_CHECKING:
    from models.importing import read_text
    from models.voice import Voice
else:

    def __getattr__(name: str) -> object:
        """Imports what reads files only when it is asked for, so that speaking starts sooner."""
        if module := {"Voice": "models.voice", "read_text": "models.importing"}.get(name):
            return getattr(import_module(module), name)
        raise AttributeError(f"module 'models' has no attribute {name!r}")


__all__ = [
    "CHAT_OPTIONS",
    "EVERYONE",
    "FILTER_SLURS",
    "FORMAT",
    "IGNORED",
    "JOINERS",
    "LOCAL",
    "MAX_AUTHORS",
    "MAX_DEPTH",
    "MAX_ID",
    "MAX_NAME_WORDS",
    "NO_IMITATION",
    "OPTIONS",
    "AmbiguousName",
    "Author",
    "Babble",
    "BabbleError",
    "BadInput",
    "Brain",
    "Damaged",
    "Entry",
    "Erasure",
    "Expected",
    "Found",
    "FrequencyTrie",
    "Kind",
    "MarkovChain",
    "Match",
    "Message",
    "Names",
    "NeverSaid",
    "NothingLearned",
    "Origin",
    "Outcome",
    "Part",
    "Post",
    "Request",
    "Reset",
    "Restore",
    "SceneLine",
    "Scope",
    "Score",
    "Speaker",
    "Stats",
    "StorageError",
    "StorageUnavailable",
    "StoredText",
    "Voice",
    "Vote",
    "back_up",
    "back_up_into",
    "count_characters",
    "count_ngrams",
    "grave_reply",
    "is_ignored_at",
    "markov_text",
    "now",
    "read_text",
    "restoring",
    "scene",
    "time_of",
    "trace",
]
