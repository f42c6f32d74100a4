"""Each server's points, and its record of the models that fooled it."""

from typing import NamedTuple

from bot.store.database import Db


class Standing(NamedTuple):
    member_id: int
    name: str
    points: int
    wins: int


class Forger(NamedTuple):
    model: str
    fooled: int
    guesses: int


def add(db: Db, server_id: int, kind: str, gain: Standing, now: float) -> None:
    db.execute(
        "INSERT INTO game_scores (server_id, kind, member_id, name, points, wins, scored_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET points = points + excluded.points, wins = wins + excluded.wins",
        (server_id, kind, *gain, now),
    )
    db.execute(
        "UPDATE game_scores SET name = ?, scored_at = ? WHERE server_id = ? AND member_id = ?",
        (gain.name, now, server_id, gain.member_id),
    )


def standings(db: Db, server_id: int, kind: str | None = None) -> list[Standing]:
    """In one game or in all, best first."""
    query = (
        "SELECT member_id, name, sum(points), sum(wins) FROM game_scores "
        "WHERE server_id = ? AND kind = ifnull(?, kind) GROUP BY member_id ORDER BY 3 DESC, 4 DESC, name"
    )
    return [Standing(*row) for row in db.execute(query, (server_id, kind))]


def add_forgery(db: Db, server_id: int, forger: Forger) -> None:
    db.execute(
        "INSERT INTO game_forgers VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET fooled = fooled + excluded.fooled, guesses = guesses + excluded.guesses",
        (server_id, *forger),
    )


def forgers(db: Db, server_id: int) -> list[Forger]:
    query = (
        "SELECT model, fooled, guesses FROM game_forgers WHERE server_id = ? "
        "ORDER BY 1.0 * fooled / guesses DESC"
    )
    return [Forger(*row) for row in db.execute(query, (server_id,))]


def expire(db: Db, scored_before: float) -> None:
    db.execute("DELETE FROM game_scores WHERE scored_at < ?", (scored_before,))
