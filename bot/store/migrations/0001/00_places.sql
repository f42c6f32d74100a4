-- Every other table refers to these two with ON DELETE CASCADE, so deleting a row here purges its data.
-- Discord's ids are positive. The terminal's server is 0 and its named channels are negative.
CREATE TABLE servers (id INTEGER PRIMARY KEY) STRICT;

CREATE TABLE channels (
    id INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE
) STRICT;
CREATE INDEX channels_by_server ON channels (server_id);

CREATE TABLE preferences (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    channel_id INTEGER REFERENCES channels ON DELETE CASCADE,  -- NULL: the whole server
    name TEXT NOT NULL,
    value TEXT NOT NULL  -- JSON
) STRICT;
CREATE UNIQUE INDEX preferences_by_place ON preferences (server_id, ifnull(channel_id, 0), name);
CREATE INDEX preferences_by_channel ON preferences (channel_id);

-- What the process itself must remember, such as the hash of the slash commands last synced.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
