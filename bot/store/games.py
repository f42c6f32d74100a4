"""Games in progress and their moves. The schema withdraws a game when text that it came from goes."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from bot.store import documents, sources
from bot.store.database import Db


class Game(NamedTuple):
    id: int
    place_id: int
    kind: str
    host_id: int | None
    started_at: float
    step: int
    step_at: float
    state: dict[str, Any]


class Move(NamedTuple):
    step: int
    member_id: int
    name: str
    value: Any


class Board(NamedTuple):
    game_id: int
    place_id: int
    message_id: int


def create(db: Db, channel_id: int, place_id: int, kind: str, host_id: int, now: float, state: Any) -> int:
    return db.execute(
        "INSERT INTO games (channel_id, place_id, kind, host_id, started_at, step_at, state) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6) RETURNING id",
        (channel_id, place_id, kind, host_id, now, json.dumps(state)),
    ).get


def depend(db: Db, game_id: int, made_from: Sequence[sources.Source], quoted: Sequence[int] = ()) -> bool:
    """Tie the game to these sources and documents, unless some of their text has gone since it was read."""
    channel_id = db.execute("SELECT channel_id FROM games WHERE id = ?", (game_id,)).get
    private = [source for source in made_from if source.kind != "library"]
    if not sources.unchanged(db, channel_id, private):
        return False
    if len(documents.by_id(db, quoted)) < len(set(quoted)):
        return False
    db.executemany(
        "INSERT OR IGNORE INTO game_sources VALUES (?, ?)", [(game_id, each.id) for each in private]
    )
    db.executemany("INSERT OR IGNORE INTO game_quotes VALUES (?, ?)", [(each, game_id) for each in quoted])
    return True


def get(db: Db, game_id: int) -> Game | None:
    query = f"SELECT {', '.join(Game._fields)} FROM games WHERE id = ? AND state IS NOT NULL"
    row = db.execute(query, (game_id,)).get
    return Game._make([*row[:-1], json.loads(row[-1])]) if row else None


def update(db: Db, game: Game) -> None:
    db.execute(
        "UPDATE games SET step = ?, step_at = ?, state = ? WHERE id = ?",
        (game.step, game.step_at, json.dumps(game.state), game.id),
    )


def delete(db: Db, game_id: int) -> None:
    db.execute("DELETE FROM games WHERE id = ?", (game_id,))


def moves(db: Db, game_id: int) -> list[Move]:
    query = "SELECT step, member_id, name, value FROM game_moves WHERE game_id = ? ORDER BY step, rowid"
    return [Move._make([*row[:-1], json.loads(row[-1])]) for row in db.execute(query, (game_id,))]


def set_move(db: Db, game_id: int, move: Move) -> None:
    db.execute(
        "INSERT OR REPLACE INTO game_moves VALUES (?, ?, ?, ?, ?)",
        (game_id, *move[:-1], json.dumps(move.value)),
    )


def set_board(db: Db, game_id: int, message_id: int) -> None:
    db.execute("UPDATE games SET message_id = ? WHERE id = ?", (message_id, game_id))


def expire(db: Db, started_before: float) -> None:
    """Drop old games. One with a board to blank stays, without its text, until that is done."""
    db.execute("DELETE FROM games WHERE started_at < ? AND message_id IS NULL", (started_before,))
    db.execute("UPDATE games SET state = NULL WHERE started_at < ? AND state IS NOT NULL", (started_before,))


def withdrawn_boards(db: Db) -> list[Board]:
    query = "SELECT id, place_id, message_id FROM games WHERE state IS NULL AND message_id IS NOT NULL"
    return [Board(*row) for row in db.execute(query)]
