"""Members' choices, what is stored about them, and its erasure."""

import time
from typing import NamedTuple

from bot.store import compaction, documents, listening, sources
from bot.store.database import Db
from bot.store.personal import holdings


class Held(NamedTuple):
    """A member's share of one source."""

    source_id: int
    server_id: int
    channel_id: int
    kind: sources.Kind
    documents: int


def held(db: Db, member_id: int) -> list[Held]:
    query = (
        "SELECT source_id, server_id, owner_id, kind, count(*) FROM documents "
        "CROSS JOIN sources ON sources.id = source_id CROSS JOIN channels ON channels.id = owner_id "
        "WHERE author_id = ? GROUP BY +source_id"
    )
    return [Held(*row) for row in db.execute(query, (member_id,))]


def is_opted_out(db: Db, member_id: int) -> bool:
    query = "SELECT count(*) FROM opt_outs WHERE member_id = ? AND until IS NULL"
    return bool(db.execute(query, (member_id,)).get)


def opt_out(db: Db, member_id: int) -> None:
    db.execute(
        "INSERT INTO opt_outs (member_id) VALUES (?) ON CONFLICT DO UPDATE SET until = NULL", (member_id,)
    )
    db.execute("DELETE FROM imitable WHERE member_id = ?", (member_id,))


def opt_in(db: Db, member_id: int, now: float) -> None:
    db.execute("UPDATE opt_outs SET until = ? WHERE member_id = ? AND until IS NULL", (int(now), member_id))


def imitable_in(db: Db, member_id: int) -> list[int]:
    """The servers where the member may be imitated."""
    return [row[0] for row in db.execute("SELECT server_id FROM imitable WHERE member_id = ?", (member_id,))]


def set_imitable(db: Db, member_id: int, server_id: int, allowed: bool) -> None:
    query = (
        "INSERT OR IGNORE INTO imitable (member_id, server_id) VALUES (?, ?)"
        if allowed
        else "DELETE FROM imitable WHERE member_id = ? AND server_id = ?"
    )
    db.execute(query, (member_id, server_id))


def erase(db: Db, member_id: int) -> int:
    """Opt the member out, and delete what they wrote and what learned from it. Returns how many items."""
    first_time = not is_opted_out(db, member_id) or not _erased_at(db, member_id)
    opt_out(db, member_id)
    db.execute("UPDATE opt_outs SET erased_at = ? WHERE member_id = ?", (time.time(), member_id))
    count = db.execute("SELECT count(*) FROM documents WHERE author_id = ?", (member_id,)).get
    changed = documents.delete(db, "author_id = ?", (member_id,))
    # A model may still know messages that the member deleted a moment ago.
    deleted = db.execute("DELETE FROM deletions WHERE author_id = ? RETURNING source_id", (member_id,))
    sources.renew_digests(db, changed + [source_id for (source_id,) in deleted])
    count += sum(holding.erase(db, member_id) for holding in holdings())
    if count or first_time:  # Messages that were deleted earlier may have left stale bytes too.
        compaction.request(db)
    return count


def carry_over(current: Db, restored: Db) -> int:
    """Repeat in a restored store the choices made since its backup. Returns how many erasures."""
    repeated = 0
    for member_id, until, erased_at in current.execute("SELECT member_id, until, erased_at FROM opt_outs"):
        known = _erased_at(restored, member_id)
        if erased_at is not None and erased_at > (known or 0):
            erase(restored, member_id)
            repeated += 1
        restored.execute(
            "INSERT OR REPLACE INTO opt_outs VALUES (?, ?, ?)", (member_id, until, erased_at or known)
        )
    for member_id, server_id in list(restored.execute("SELECT member_id, server_id FROM imitable")):
        if server_id not in imitable_in(current, member_id):
            set_imitable(restored, member_id, server_id, False)
    for state in listening.with_chat(restored):
        if not listening.of_channel(current, state.channel_id).is_on:
            listening.save(restored, state._replace(since_id=None))
    return repeated


def _erased_at(db: Db, member_id: int) -> float | None:
    return db.execute("SELECT erased_at FROM opt_outs WHERE member_id = ?", (member_id,)).get
