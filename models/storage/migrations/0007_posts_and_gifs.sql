-- What the bot posted lately, for `why` and for staying in character. It holds no text.
CREATE TABLE posts (
    server BIGINT NOT NULL,
    id BIGINT NOT NULL,      -- of the Discord message
    channel BIGINT NOT NULL, -- or thread
    sources TEXT NOT NULL,   -- JSON: keys of messages
    speakers TEXT NOT NULL,  -- JSON: ids in `speakers` of those imitated, which mean nothing once they are erased
    PRIMARY KEY (server, id)
) WITHOUT ROWID;

-- A GIF is a message with no words, whose link is kept in `original`.
CREATE INDEX gifs_by_segment ON messages (segment, speaker) WHERE origin = 'gif';
