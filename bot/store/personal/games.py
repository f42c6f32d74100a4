"""A member's moves in the games in progress, the games that they host, and their scores."""

import json
from typing import Any

from bot.store.database import Db

LABEL = "Game entries and scores"

_HELD = {
    "score": "SELECT json_object('server', server_id, 'game', kind, 'name', name, 'points', points, "
    "'wins', wins) FROM game_scores WHERE member_id = ?",
    "move": "SELECT json_object('channel', place_id, 'game', kind, 'step', game_moves.step, 'name', name, "
    "'value', json(value)) FROM game_moves JOIN games ON id = game_id WHERE member_id = ?",
    # A host's own words are all that is theirs; the rest of the state holds the answers.
    "hosted game": "SELECT json_object('channel', place_id, 'game', kind, 'text', state ->> 'typed') "
    "FROM games WHERE host_id = ?",
}


def export(db: Db, member_id: int) -> list[dict[str, Any]]:
    return [
        {"kind": kind, **json.loads(str(row))}
        for kind, query in _HELD.items()
        for (row,) in db.execute(query, (member_id,)).fetchall()
    ]


def erase(db: Db, member_id: int) -> int:
    held = len(export(db, member_id))
    db.execute("DELETE FROM game_scores WHERE member_id = ?", (member_id,))
    db.execute("DELETE FROM game_moves WHERE member_id = ?", (member_id,))
    db.execute("UPDATE games SET state = NULL WHERE host_id = ? AND state ->> 'typed' != ''", (member_id,))
    db.execute("UPDATE games SET host_id = NULL WHERE host_id = ?", (member_id,))
    return held
