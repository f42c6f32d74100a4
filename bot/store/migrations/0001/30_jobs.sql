-- A job holds no text and names no member: its snapshot is read from the other tables each time it starts.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    server_id INTEGER NOT NULL,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    options TEXT NOT NULL,  -- JSON
    key TEXT,  -- no two unfinished jobs of a kind have the same
    state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    attempt INTEGER NOT NULL DEFAULT 0,
    attended INTEGER NOT NULL,  -- a terminal waits for it, and only that process runs it
    runner TEXT,  -- the process that answers for it; NULL while it waits for the bot
    place_id INTEGER,  -- where its message is; NULL if it has none, or once that shows how it ended
    message_id INTEGER,
    fraction REAL,
    note TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    started_at REAL,
    finished_at INTEGER
) STRICT;
CREATE INDEX jobs_by_channel ON jobs (channel_id);
CREATE INDEX jobs_by_server ON jobs (server_id, kind, started_at);
CREATE INDEX jobs_with_message ON jobs (place_id) WHERE place_id IS NOT NULL;
CREATE UNIQUE INDEX jobs_unfinished ON jobs (kind, key) WHERE finished_at IS NULL;
