"""Servers, channels and the preferences that moderators set for them."""

import json
from typing import Any

from bot.store.database import Db

TERMINAL_SERVER = 0


def server_of(db: Db, channel_id: int) -> int | None:
    return db.execute("SELECT server_id FROM channels WHERE id = ?", (channel_id,)).get


def register(db: Db, server_id: int, channel_id: int) -> None:
    """Record a channel. One that the terminal reached first moves to its real server."""
    db.execute("INSERT OR IGNORE INTO servers (id) VALUES (?)", (server_id,))
    db.execute(
        "INSERT INTO channels (id, server_id) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET server_id = ?2",
        (channel_id, server_id),
    )
    db.execute("UPDATE preferences SET server_id = ? WHERE channel_id = ?", (server_id, channel_id))


def preferences(db: Db, server_id: int) -> dict[int | None, dict[str, Any]]:
    """The server's preferences by channel; those of the whole server are under None."""
    found: dict[int | None, dict[str, Any]] = {}
    rows = db.execute("SELECT channel_id, name, value FROM preferences WHERE server_id = ?", (server_id,))
    for channel_id, name, value in rows:
        found.setdefault(channel_id, {})[name] = json.loads(value)
    return found


def set_preference(db: Db, server_id: int, channel_id: int | None, name: str, value: Any) -> None:
    db.execute(
        "INSERT OR REPLACE INTO preferences (server_id, channel_id, name, value) VALUES (?, ?, ?, ?)",
        (server_id, channel_id, name, json.dumps(value)),
    )
