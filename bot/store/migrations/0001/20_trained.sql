CREATE TABLE trained_models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    kind TEXT NOT NULL,
    revision INTEGER NOT NULL,  -- the sum of its sources' revisions when their text was read
    trained_at INTEGER NOT NULL DEFAULT (unixepoch()),
    data BLOB NOT NULL,
    UNIQUE (channel_id, kind)
) STRICT;

CREATE TABLE trained_model_sources (
    model_id INTEGER NOT NULL REFERENCES trained_models ON DELETE CASCADE,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (source_id, model_id)
) STRICT;
CREATE INDEX trained_model_sources_by_model ON trained_model_sources (model_id);

-- A model goes in the same transaction as any text that it learned from.
CREATE TRIGGER withdraw_on_removal AFTER DELETE ON channel_sources BEGIN
    DELETE FROM trained_models WHERE channel_id = old.channel_id
        AND id IN (SELECT model_id FROM trained_model_sources WHERE source_id = old.source_id);
END;

CREATE TRIGGER withdraw_on_erasure AFTER UPDATE OF digest ON sources BEGIN
    DELETE FROM trained_models WHERE id IN (SELECT model_id FROM trained_model_sources WHERE source_id = old.id);
END;
