-- Each member's totals in the guessing game. They are kept by channel, so that a game in a hidden channel
-- can be left out of what is shown elsewhere.
CREATE TABLE scores (
    server BIGINT NOT NULL,
    channel BIGINT NOT NULL, -- its Discord id, as is the member's
    member BIGINT NOT NULL,
    points BIGINT NOT NULL,  -- the votes that were right
    votes BIGINT NOT NULL,
    PRIMARY KEY (server, channel, member)
) WITHOUT ROWID;
CREATE INDEX scores_by_member ON scores (member);
