-- Games in progress. One that ends is deleted, and only its scores remain.
CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    place_id INTEGER NOT NULL,  -- the channel or thread where it is played
    message_id INTEGER,  -- its board, if that quotes members and must be blanked in the end
    kind TEXT NOT NULL,
    host_id INTEGER,
    started_at REAL NOT NULL,
    step INTEGER NOT NULL DEFAULT 1,
    step_at REAL NOT NULL,
    state TEXT  -- JSON; NULL once the game has been withdrawn
) STRICT;
CREATE INDEX games_by_channel ON games (channel_id);

CREATE TABLE game_moves (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    step INTEGER NOT NULL,
    member_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,  -- JSON
    PRIMARY KEY (game_id, step, member_id)
) STRICT;

-- The sources that a game's text was made from, and the documents that it quotes.
CREATE TABLE game_sources (
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (game_id, source_id)
) STRICT;

CREATE TABLE game_quotes (
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    game_id INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    PRIMARY KEY (document_id, game_id)
) STRICT;
CREATE INDEX game_quotes_by_game ON game_quotes (game_id);

-- A game's text goes in the same transaction as the text that it came from.
CREATE TRIGGER withdraw_games_on_deletion AFTER DELETE ON game_quotes BEGIN
    UPDATE games SET state = NULL WHERE id = old.game_id;
END;

CREATE TRIGGER withdraw_games_on_removal AFTER DELETE ON channel_sources BEGIN
    UPDATE games SET state = NULL WHERE channel_id = old.channel_id
        AND id IN (SELECT game_id FROM game_sources WHERE source_id = old.source_id);
END;

CREATE TRIGGER withdraw_games_on_erasure AFTER UPDATE OF digest ON sources BEGIN
    UPDATE games SET state = NULL WHERE id IN (SELECT game_id FROM game_sources WHERE source_id = old.id);
END;

CREATE TRIGGER empty_withdrawn_games AFTER UPDATE OF state ON games WHEN new.state IS NULL BEGIN
    DELETE FROM game_moves WHERE game_id = new.id;
    UPDATE games SET host_id = NULL WHERE id = new.id;
END;

CREATE TABLE game_scores (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    points INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    scored_at REAL NOT NULL,
    PRIMARY KEY (server_id, member_id, kind)
) STRICT;

-- How often a server's members have taken each model's lines for real.
CREATE TABLE game_forgers (
    server_id INTEGER NOT NULL REFERENCES servers ON DELETE CASCADE,
    model TEXT NOT NULL,
    fooled INTEGER NOT NULL,
    guesses INTEGER NOT NULL,
    PRIMARY KEY (server_id, model)
) STRICT;
