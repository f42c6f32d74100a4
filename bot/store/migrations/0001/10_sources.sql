CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner_id INTEGER REFERENCES channels ON DELETE CASCADE,  -- NULL for the library, which channels share
    kind TEXT NOT NULL CHECK (kind IN ('library', 'file', 'chat', 'export')),
    name TEXT NOT NULL,
    digest TEXT,  -- names the content; NULL while it is imported or removed; replaced by an erasure
    fingerprint TEXT,  -- of the text alone, as it was brought: tells a second copy
    revision INTEGER NOT NULL DEFAULT 0,  -- counts heard messages, edits and single deletes
    tokenized INTEGER NOT NULL DEFAULT 0,
    from_messages INTEGER NOT NULL DEFAULT 0,  -- it came as Discord message content
    documents INTEGER NOT NULL DEFAULT 0,
    characters INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,  -- an estimate of the room that it takes
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    touched_at INTEGER NOT NULL DEFAULT (unixepoch())  -- an import's last sign of life; 0 once removed
) STRICT;
CREATE INDEX sources_by_owner ON sources (owner_id, name);

CREATE TABLE channel_sources (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    lender_id INTEGER REFERENCES channels ON DELETE CASCADE,  -- set where it comes through a share
    UNIQUE (channel_id, source_id)
) STRICT;
CREATE INDEX channel_sources_by_source ON channel_sources (source_id);
CREATE INDEX channel_sources_by_lender ON channel_sources (lender_id) WHERE lender_id IS NOT NULL;

-- `corpus use`: the channel also has whatever sources the lender has added itself.
CREATE TABLE shares (
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    lender_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    PRIMARY KEY (channel_id, lender_id)
) STRICT;
CREATE INDEX shares_by_lender ON shares (lender_id);

-- Rows never change and ids are never reused, so an id names one text for good: an edit is a new row.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    text TEXT NOT NULL,
    author_id INTEGER,
    author_name TEXT,
    time INTEGER,
    message_id INTEGER,
    category TEXT,
    title TEXT,
    thread_id INTEGER  -- of a message that was heard in a thread
) STRICT;
CREATE INDEX documents_by_source ON documents (source_id);
CREATE INDEX documents_by_author ON documents (author_id) WHERE author_id IS NOT NULL;
CREATE UNIQUE INDEX documents_by_message ON documents (source_id, message_id) WHERE message_id IS NOT NULL;
