-- Times are Unix milliseconds. A "key" is a Discord id if positive, else a hash that stands in for one.

-- The last id given out in each table, and what the janitor has still to do. Ids are never reused.
CREATE TABLE state (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE channels (
    id INTEGER PRIMARY KEY,
    server BIGINT NOT NULL,
    key BIGINT NOT NULL,
    name TEXT,
    name_key BIGINT,
    parent BIGINT,
    UNIQUE (server, key)
);

-- A channel's messages fill one shelf after another, so learning only ever touches a small index.
CREATE TABLE shelves (
    id INTEGER PRIMARY KEY,
    channel BIGINT NOT NULL,
    messages BIGINT NOT NULL
);
CREATE INDEX shelves_by_channel ON shelves (channel);

CREATE TABLE speakers (
    id INTEGER PRIMARY KEY,
    server BIGINT NOT NULL,
    key BIGINT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT,
    name_key BIGINT,
    nickname TEXT,
    nickname_key BIGINT,
    UNIQUE (server, key)
);
CREATE INDEX speakers_by_name ON speakers (server, name_key);
CREATE INDEX speakers_by_nickname ON speakers (server, nickname_key) WHERE nickname_key IS NOT NULL;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    shelf BIGINT NOT NULL,
    speaker BIGINT NOT NULL, -- 0 is nobody
    lot BIGINT NOT NULL,     -- a hash of the text, which puts messages in a random order
    key BIGINT NOT NULL,
    origin TEXT NOT NULL,
    moved BIGINT NOT NULL,
    owner BIGINT,
    thread BIGINT,
    upload BIGINT,
    said_at BIGINT,
    edited_at BIGINT,
    text TEXT NOT NULL
);
CREATE INDEX messages_by_key ON messages (key);
CREATE INDEX messages_by_lot ON messages (shelf, lot);
CREATE INDEX messages_by_speaker ON messages (shelf, speaker, lot);
CREATE INDEX messages_by_time ON messages (shelf, said_at) WHERE said_at IS NOT NULL;
CREATE INDEX messages_by_owner ON messages (owner) WHERE owner IS NOT NULL;
CREATE INDEX messages_by_thread ON messages (thread) WHERE thread IS NOT NULL;
CREATE INDEX threads_by_shelf ON messages (shelf, thread, said_at) WHERE thread IS NOT NULL;
CREATE INDEX messages_by_upload ON messages (upload) WHERE upload IS NOT NULL;

-- The chain: one row for each place where a word was said, sorted by the word and what followed it.
CREATE TABLE places (
    shelf BIGINT NOT NULL,
    gram BIGINT NOT NULL,
    message BIGINT NOT NULL,
    speaker BIGINT NOT NULL,
    PRIMARY KEY (shelf, gram, message)
) WITHOUT ROWID;

CREATE TABLE tallies (
    shelf BIGINT NOT NULL,
    speaker BIGINT NOT NULL,
    messages BIGINT NOT NULL,
    PRIMARY KEY (shelf, speaker)
) WITHOUT ROWID;
CREATE INDEX tallies_by_speaker ON tallies (speaker);

-- Forgotten messages that the janitor has yet to take off the disk. Nothing else reads them.
CREATE TABLE doomed (
    id INTEGER PRIMARY KEY,
    urgent BIGINT NOT NULL
);
CREATE INDEX doomed_urgently ON doomed (id) WHERE urgent = 1;

CREATE VIEW live AS
SELECT * FROM messages WHERE NOT EXISTS (SELECT 1 FROM doomed WHERE doomed.id = messages.id);

-- Versions of a message edited before `outdated_at` must not be learned. For a deletion, that is all.
CREATE TABLE tombstones (
    key BIGINT NOT NULL,
    server BIGINT NOT NULL,
    outdated_at BIGINT NOT NULL,
    was_learned BIGINT NOT NULL,
    PRIMARY KEY (key, server)
) WITHOUT ROWID;

-- What each erasure covered, so that it does not come back. `subject` is its author, else its channel.
CREATE TABLE erasures (
    subject BIGINT NOT NULL,
    server BIGINT NOT NULL,
    channel BIGINT,
    author BIGINT,
    since BIGINT,
    until BIGINT NOT NULL,
    crossable BIGINT NOT NULL
);
CREATE INDEX erasures_by_subject ON erasures (subject, server);

CREATE TABLE opt_outs (
    owner INTEGER PRIMARY KEY,
    since BIGINT NOT NULL
);

CREATE TABLE blocks (
    server BIGINT NOT NULL,
    phrase TEXT NOT NULL,
    enforced BIGINT NOT NULL, -- 0 until the messages that hold it have been found
    PRIMARY KEY (server, phrase)
) WITHOUT ROWID;

CREATE TABLE settings (
    server BIGINT NOT NULL,
    place BIGINT NOT NULL, -- a channel or a member, or 0 for the server
    name TEXT NOT NULL,
    value TEXT NOT NULL,   -- JSON
    PRIMARY KEY (server, place, name)
) WITHOUT ROWID;
