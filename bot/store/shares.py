"""Channels that use another channel's corpus. What a channel has borrowed, it does not lend on."""

from bot.store.database import Db


def start(db: Db, channel_id: int, lender_id: int) -> None:
    db.execute("INSERT OR IGNORE INTO shares (channel_id, lender_id) VALUES (?, ?)", (channel_id, lender_id))
    _relink(db, channel_id)


def stop(db: Db, channel_id: int, lender_id: int) -> None:
    db.execute("DELETE FROM shares WHERE channel_id = ? AND lender_id = ?", (channel_id, lender_id))
    _relink(db, channel_id)


def lenders(db: Db, channel_id: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT lender_id FROM shares WHERE channel_id = ?", (channel_id,))]


def borrowers(db: Db, lender_id: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT channel_id FROM shares WHERE lender_id = ?", (lender_id,))]


def in_server(db: Db, server_id: int) -> list[tuple[int, int]]:
    """Pairs of a channel and its lender."""
    query = "SELECT channel_id, lender_id FROM shares JOIN channels ON id = channel_id WHERE server_id = ?"
    return list(db.execute(query, (server_id,)))


def borrowed(db: Db, channel_id: int) -> dict[int, int]:
    """The lender of each source that the channel has through a share."""
    query = "SELECT source_id, lender_id FROM channel_sources WHERE channel_id = ? AND lender_id IS NOT NULL"
    return dict(list(db.execute(query, (channel_id,))))


def follow(db: Db, channel_id: int) -> None:
    """Bring the shares up to date after a change to the channel's own sources."""
    for each in [channel_id, *borrowers(db, channel_id)]:
        _relink(db, each)


def _relink(db: Db, channel_id: int) -> None:
    lent = (
        "SELECT link.source_id, link.channel_id FROM shares "
        "JOIN channel_sources link ON link.channel_id = shares.lender_id "
        "WHERE shares.channel_id = ?1 AND link.lender_id IS NULL ORDER BY link.id"
    )
    db.execute(
        "DELETE FROM channel_sources "
        f"WHERE channel_id = ?1 AND lender_id IS NOT NULL AND (source_id, lender_id) NOT IN ({lent})",
        (channel_id,),
    )
    db.execute(
        "INSERT OR IGNORE INTO channel_sources (source_id, lender_id, channel_id) SELECT *, ?1 FROM "
        f"({lent})",
        (channel_id,),
    )
