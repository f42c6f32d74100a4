-- The options of the topics that a channel last asked for, which `topic=3` then refers to.
CREATE TABLE topic_choices (
    channel_id INTEGER PRIMARY KEY REFERENCES channels ON DELETE CASCADE,
    sources INTEGER NOT NULL,  -- a checksum of the sources' digests: the choice lapses when they change
    number INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    method TEXT NOT NULL
) STRICT;
