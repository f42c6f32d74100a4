-- A channel's own chat. The row stays while listening is off, since what was learned stays too.
CREATE TABLE listening (
    channel_id INTEGER PRIMARY KEY REFERENCES channels ON DELETE CASCADE,
    source_id INTEGER REFERENCES sources ON DELETE SET NULL,
    since_id INTEGER,  -- later messages are learned; NULL while it is off
    retention_days INTEGER,
    history_before_id INTEGER,  -- where reading history goes on; 0 once it has reached the start
    history_read INTEGER NOT NULL
) STRICT;
CREATE INDEX listening_by_source ON listening (source_id);

-- Whose single messages a source lost and when, until the models that learned them are withdrawn.
CREATE TABLE deletions (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    author_id INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (source_id, author_id, hour)
) STRICT;

-- Members who have ever opted out. It holds in every server, and outlives the servers' own data.
CREATE TABLE opt_outs (
    member_id INTEGER PRIMARY KEY,
    until INTEGER,  -- when they opted in again; what they wrote before that stays out
    erased_at REAL  -- their last erasure, which a restored backup must repeat
) STRICT;

-- Members who let the bot imitate them in a server.
CREATE TABLE imitable (
    member_id INTEGER NOT NULL,
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    PRIMARY KEY (member_id, server_id)
) STRICT;
CREATE INDEX imitable_by_server ON imitable (server_id);
