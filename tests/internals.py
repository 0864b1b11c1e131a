"""All that tests change or reach for inside the product, so that a move or a new name changes one line here.

Prefer a fault in the fake Discord or the real database to a new row.
"""

from pkgutil import resolve_name
from unittest.mock import patch

# By module: the name that tests use, and the constant or function that it stands for.
NAMES = {
    "bot.cli.learn": {"learn_report": "say"},
    "bot.cli.stopping": {
        "orderly_stop_seconds": "ORDERLY_SECONDS",
        "last_line_seconds": "LAST_LINE_SECONDS",
        "last_resort_seconds": "LAST_RESORT_SECONDS",
    },
    "bot.commands.babble": {"most_agains": "MOST_AGAINS"},
    "bot.commands.blocks": {"moderators_messages": "MODERATORS_MESSAGES", "most_matches": "MOST_COUNTED"},
    "bot.commands.guess": {
        "score_places": "PLACES",
        "voting_seconds": "VOTING_SECONDS",
        "quiet_seconds": "QUIET_SECONDS",
    },
    "bot.commands.privacy": {"erasure_wait_seconds": "ERASURE_WAIT_SECONDS"},
    "bot.commands.stats": {
        "most_completed": "MOST_COMPLETED",
        "most_counted": "MOST_COUNTED",
        "stats_sample": "SAMPLED",
    },
    "bot.connection.identifies": {"seconds_between_identifies": "SECONDS_APART"},
    "bot.connection.shards": {"reconnect_pause_seconds": "FIRST_PAUSE_SECONDS"},
    "bot.connection.sync": {"first_sync_seconds": "FIRST_TRY_SECONDS"},
    "bot.core.background": {"retry_pause_seconds": "FIRST_PAUSE_SECONDS"},
    "bot.core.checks": {"demand_in_cooldowns": "demand"},
    "bot.core.cooldowns": {"most_cooldowns": "MOST_TRACKED"},
    "bot.core.turns": {
        "rest": "REST",
        "active_seconds": "ACTIVE_SECONDS",
        "demand_in_turns": "demand",
        "time_in_turns": "time",
        "asyncio_in_turns": "asyncio",
    },
    "bot.learning.history.backfill": {"backfill_report_seconds": "SECONDS_BETWEEN_REPORTS"},
    "bot.learning.history.catch_up": {"catch_up_messages": "CHECKED_MESSAGES"},
    "bot.learning.history.pages": {"history_page": "PAGE_SIZE"},
    "bot.learning.history.recheck": {"recheck_seconds_per_page": "SECONDS_PER_PAGE"},
    "bot.learning.reactions": {"seconds_between_counts": "SECONDS_BETWEEN_COUNTS"},
    "bot.learning.uploads": {"max_attachment_bytes": "MAX_ATTACHMENT_BYTES"},
    "bot.metrics": {"health_wait_seconds": "DATABASE_WAIT_SECONDS"},
    "bot.settings": {"setting_class": "_Setting"},
    "bot.speaking.access": {"can_coincide": "_can_coincide"},
    "bot.speaking.audience": {"listing_turns": "_listing", "proving_turns": "_proving"},
    "bot.speaking.gate": {"recount_seconds": "RECOUNT_SECONDS"},
    "models.chain.ngrams": {"ngram_hash": "crc32"},
    "models.chain.walks": {
        "walk_page": "PAGE",
        "sampled_run": "SAMPLED_RUN",
        "query_steps": "QUERY_STEPS",
        "draw": "Walker.draw",
    },
    "models.importing.pipeline": {"kept_file_bytes": "KEPT_BYTES"},
    "models.importing.reading": {"upload_batch": "BATCH_MESSAGES"},
    "models.speech.babbler": {"most_steps": "MOST_STEPS"},
    "models.speech.memory": {"remembered_scopes": "SCOPES"},
    "models.speech.spelling": {"letters_sample_chars": "SAMPLE_CHARS"},
    "models.speech.style": {"kept_styles": "KEPT"},
    "models.statistics": {"statistics_portion": "PORTION"},
    "models.storage.blocks": {"enforce_block": "_enforce"},
    "models.storage.reading.corpus": {
        "corpus_portion": "PORTION",
        "counted_messages": "COUNTED_MESSAGES",
        "load_messages": "Corpus._messages",
        "load_texts": "Corpus.texts",
    },
    "models.storage.learning.storing": {"segment_size": "SEGMENT_SIZE"},
    "models.storage.admin.copying": {"copy_page": "PAGE", "copy_database": "copy"},
    "models.storage.forgetting.pending": {
        "max_pending": "MAX_PENDING",
        "pending_pause_seconds": "FIRST_PAUSE_SECONDS",
        "longest_pending_pause_seconds": "LONGEST_PAUSE_SECONDS",
        "pending_closing_seconds": "CLOSING_SECONDS",
    },
    "models.storage.bot_data.posts": {
        "most_posts": "MOST_POSTS",
        "most_with_reactions": "MOST_WITH_REACTIONS",
    },
    "models.storage.bot_data.said": {"most_said_sentences": "MOST_SENTENCES"},
    "models.storage.engine.sqlite": {
        "lock_wait_ms": "LOCK_WAIT_MS",
        "write_turn_seconds": "TURN_SECONDS",
        "writer_pragmas": "_WRITER_PRAGMAS",
        "sqlite_fetch": "Connection.fetch",
    },
    "models.storage.engine.sqlite_files": {
        "probe_wait_seconds": "PROBE_WAIT_SECONDS",
        "sqlite_connect": "connect",
    },
    "models.storage.forgetting.sweeper": {
        "sweep_retry_seconds": "RETRY_SECONDS",
        "sweeper_clock": "now",
        "wake_sweeper": "Sweeper.wake",
    },
    "models.storage.schema.upgrading": {
        "migrations": "MIGRATIONS",
        "upgrade_page": "PAGE",
        "upgrade_report_seconds": "SECONDS_BETWEEN_REPORTS",
    },
    "models.storage.learning.live": {"most_waiting_writes": "MAX_WAITING"},
    "models.text.phrases": {"try_phrase": "_Positions.holds"},
}
_PLACES = {name: (module, path) for module, paths in NAMES.items() for name, path in paths.items()}


def internal(name):
    """The present value of one of `NAMES`."""
    return resolve_name(":".join(_PLACES[name]))


def owner_and_attribute(name):
    """The module or class that holds one of `NAMES`, and what it is called there."""
    module, path = _PLACES[name]
    owner, _, attribute = path.rpartition(".")
    return resolve_name(f"{module}:{owner}"), attribute


def tuning_code(**values):
    """Lines of Python that do in another process what the `tune` fixture does in this one."""
    code = "\n"
    for name, value in values.items():
        internal(name)  # Fails if it has moved, where an assignment would pass and do nothing.
        module, path = _PLACES[name]
        code += f"import {module}; {module}.{path} = {value!r}\n"
    return code


def database_of(brain):
    """For a test that holds a transaction open, or is about the engine. Others use the `sql` fixture."""
    return brain._database


def sweeper_of(brain):
    return brain._sweeper


def sweeper_asleep():
    """Within this block, erased messages stay on the disk, as after a crash."""
    return patch.object(*owner_and_attribute("wake_sweeper"), lambda _: None)


def speech_of(brain):
    return brain._speech


async def corpus_of(brain, scope):
    return await brain._corpus(scope)


async def save_catch_up_mark(bot):
    """Does now what the bot does every five minutes, which take long to simulate."""
    await bot.get_cog("CatchUp").save_progress()
