"""Deletes what belongs to a channel or a server that is gone."""

from bot.store import compaction, sources
from bot.store.database import Db


def discord_channels(db: Db) -> dict[int, list[int]]:
    """The known channels by server, less the terminal's and direct messages, which are their own server."""
    found: dict[int, list[int]] = {}
    for channel_id, server_id in db.execute("SELECT id, server_id FROM channels WHERE server_id > 0"):
        found.setdefault(server_id, []).append(channel_id)
    for (server_id,) in db.execute("SELECT id FROM servers WHERE id > 0"):
        found.setdefault(server_id, [])
    return {server_id: channels for server_id, channels in found.items() if channels != [server_id]}


def channels_of(db: Db, server_id: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM channels WHERE server_id = ?", (server_id,))]


def retire_sources(db: Db, channel_id: int) -> None:
    for (source_id,) in list(db.execute("SELECT id FROM sources WHERE owner_id = ?", (channel_id,))):
        sources.retire(db, source_id)


def delete_channel(db: Db, channel_id: int) -> None:
    db.execute("DELETE FROM channels WHERE id = ?", (channel_id,))
    if db.changes():
        compaction.request(db)


def delete_server(db: Db, server_id: int) -> None:
    db.execute("DELETE FROM servers WHERE id = ?", (server_id,))
    if db.changes():
        compaction.request(db)
