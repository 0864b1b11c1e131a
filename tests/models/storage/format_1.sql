-- A database as format 1 wrote it. Never edit this.
PRAGMA application_id = 1111573068;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blocks (
    server BIGINT NOT NULL,
    phrase TEXT NOT NULL,
    enforced BIGINT NOT NULL, 
    PRIMARY KEY (server, phrase)
) WITHOUT ROWID;
INSERT INTO "blocks" VALUES(1,'soggy toast',1);
CREATE TABLE channels (
    id INTEGER PRIMARY KEY,
    server BIGINT NOT NULL,
    key BIGINT NOT NULL,
    name TEXT,
    name_key BIGINT,
    parent BIGINT,
    UNIQUE (server, key)
);
INSERT INTO "channels" VALUES(1,1,10,'general',-3163324551116385881,NULL);
INSERT INTO "channels" VALUES(2,1,-1,NULL,NULL,NULL);
INSERT INTO "channels" VALUES(3,0,-2787753605987043244,'Notes',-2787753605987043244,NULL);
CREATE TABLE doomed (
    id INTEGER PRIMARY KEY,
    urgent BIGINT NOT NULL
);
CREATE TABLE erasures (
    subject BIGINT NOT NULL,
    server BIGINT NOT NULL,
    channel BIGINT,
    author BIGINT,
    since BIGINT,
    until BIGINT NOT NULL,
    crossable BIGINT NOT NULL
);
INSERT INTO "erasures" VALUES(200,-1,NULL,200,NULL,1700000000000,0);
INSERT INTO "erasures" VALUES(-2716167103287312737,1,NULL,-2716167103287312737,NULL,1700000000000,0);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    shelf BIGINT NOT NULL,
    speaker BIGINT NOT NULL, 
    lot BIGINT NOT NULL,     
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
INSERT INTO "messages" VALUES(1,1,1,1686745496,20971520,'heard',0,100,NULL,NULL,1420070400005,NULL,'Don’t feed the Goose, ￼ 猫は​ 庭で​ 寝る');
INSERT INTO "messages" VALUES(2,2,2,1307993249,-7,'prose',0,NULL,NULL,NULL,NULL,NULL,'It is a truth.');
INSERT INTO "messages" VALUES(3,3,3,1249353422,-8,'file',0,NULL,NULL,NULL,NULL,NULL,'local words');
CREATE TABLE opt_outs (
    owner INTEGER PRIMARY KEY,
    since BIGINT NOT NULL
);
INSERT INTO "opt_outs" VALUES(200,1700000000000);
CREATE TABLE places (
    shelf BIGINT NOT NULL,
    gram BIGINT NOT NULL,
    message BIGINT NOT NULL,
    speaker BIGINT NOT NULL,
    PRIMARY KEY (shelf, gram, message)
) WITHOUT ROWID;
INSERT INTO "places" VALUES(1,268144259485,1,1);
INSERT INTO "places" VALUES(1,493543272856,1,1);
INSERT INTO "places" VALUES(1,159596578108125594,1,1);
INSERT INTO "places" VALUES(1,650937423848780185,1,1);
INSERT INTO "places" VALUES(1,2648528347998466460,1,1);
INSERT INTO "places" VALUES(1,3099897369982939551,1,1);
INSERT INTO "places" VALUES(1,3138261275121824155,1,1);
INSERT INTO "places" VALUES(1,5521374660249268640,1,1);
INSERT INTO "places" VALUES(1,8490259139592303006,1,1);
INSERT INTO "places" VALUES(2,12659483809,2,2);
INSERT INTO "places" VALUES(2,3556112524564784293,2,2);
INSERT INTO "places" VALUES(2,4496413389291021476,2,2);
INSERT INTO "places" VALUES(2,6283418966794134691,2,2);
INSERT INTO "places" VALUES(2,8361750936248476834,2,2);
INSERT INTO "places" VALUES(3,483560726222,3,3);
INSERT INTO "places" VALUES(3,3786735952047644367,3,3);
INSERT INTO "places" VALUES(3,7578748932306509520,3,3);
CREATE TABLE settings (
    server BIGINT NOT NULL,
    place BIGINT NOT NULL, 
    name TEXT NOT NULL,
    value TEXT NOT NULL,   
    PRIMARY KEY (server, place, name)
) WITHOUT ROWID;
INSERT INTO "settings" VALUES(1,0,'prefix','"?"');
CREATE TABLE shelves (
    id INTEGER PRIMARY KEY,
    channel BIGINT NOT NULL,
    messages BIGINT NOT NULL
);
INSERT INTO "shelves" VALUES(1,1,1);
INSERT INTO "shelves" VALUES(2,2,1);
INSERT INTO "shelves" VALUES(3,3,1);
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
INSERT INTO "speakers" VALUES(1,1,100,'member','sam',-4216775167422514586,'Sammy',-1161745627209438069);
INSERT INTO "speakers" VALUES(2,1,-3725091647423553617,'voice','Jane',-3937557746825678860,NULL,NULL);
INSERT INTO "speakers" VALUES(3,0,-1474010669535681400,'name','kit',-1115456857135791375,NULL,NULL);
CREATE TABLE state (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) WITHOUT ROWID;
INSERT INTO "state" VALUES('channels',3);
INSERT INTO "state" VALUES('messages',3);
INSERT INTO "state" VALUES('shelves',3);
INSERT INTO "state" VALUES('speakers',3);
CREATE TABLE tallies (
    shelf BIGINT NOT NULL,
    speaker BIGINT NOT NULL,
    messages BIGINT NOT NULL,
    PRIMARY KEY (shelf, speaker)
) WITHOUT ROWID;
INSERT INTO "tallies" VALUES(1,1,1);
INSERT INTO "tallies" VALUES(2,2,1);
INSERT INTO "tallies" VALUES(3,3,1);
CREATE TABLE tombstones (
    key BIGINT NOT NULL,
    server BIGINT NOT NULL,
    outdated_at BIGINT NOT NULL,
    was_learned BIGINT NOT NULL,
    PRIMARY KEY (key, server)
) WITHOUT ROWID;
INSERT INTO "tombstones" VALUES(25165824,1,9223372036854775807,0);
CREATE INDEX shelves_by_channel ON shelves (channel);
CREATE INDEX speakers_by_name ON speakers (server, name_key);
CREATE INDEX speakers_by_nickname ON speakers (server, nickname_key) WHERE nickname_key IS NOT NULL;
CREATE INDEX messages_by_key ON messages (key);
CREATE INDEX messages_by_lot ON messages (shelf, lot);
CREATE INDEX messages_by_speaker ON messages (shelf, speaker, lot);
CREATE INDEX messages_by_time ON messages (shelf, said_at) WHERE said_at IS NOT NULL;
CREATE INDEX messages_by_owner ON messages (owner) WHERE owner IS NOT NULL;
CREATE INDEX messages_by_thread ON messages (thread) WHERE thread IS NOT NULL;
CREATE INDEX threads_by_shelf ON messages (shelf, thread, said_at) WHERE thread IS NOT NULL;
CREATE INDEX messages_by_upload ON messages (upload) WHERE upload IS NOT NULL;
CREATE INDEX tallies_by_speaker ON tallies (speaker);
CREATE INDEX doomed_urgently ON doomed (id) WHERE urgent = 1;
CREATE VIEW live AS
SELECT * FROM messages WHERE NOT EXISTS (SELECT 1 FROM doomed WHERE doomed.id = messages.id);
CREATE INDEX erasures_by_subject ON erasures (subject, server);
COMMIT;
