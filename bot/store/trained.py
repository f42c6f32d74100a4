"""Trained weights. The schema withdraws them when text that they learned from is removed or erased."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.store import sources
from bot.store.database import Db


class Trained(NamedTuple):
    id: int
    revision: int
    trained_at: int


def publish(db: Db, channel_id: int, kind: str, data: bytes, learned_from: Sequence[sources.Source]) -> bool:
    """Replace the channel's model, unless a source was removed or had text erased since it was read."""
    if not sources.unchanged(db, channel_id, learned_from):
        return False
    db.execute("DELETE FROM trained_models WHERE channel_id = ? AND kind = ?", (channel_id, kind))
    model_id = db.execute(
        "INSERT INTO trained_models (channel_id, kind, revision, data) VALUES (?, ?, ?, ?) RETURNING id",
        (channel_id, kind, sum(source.revision for source in learned_from), data),
    ).get
    db.executemany(
        "INSERT INTO trained_model_sources (model_id, source_id) VALUES (?, ?)",
        [(model_id, source.id) for source in learned_from],
    )
    return True


def latest(db: Db, channel_id: int, kind: str) -> Trained | None:
    query = "SELECT id, revision, trained_at FROM trained_models WHERE channel_id = ? AND kind = ?"
    row = db.execute(query, (channel_id, kind)).get
    return Trained(*row) if row else None


def usable(db: Db, channel_id: int, kind: str, in_use: Sequence[sources.Source]) -> Trained | None:
    """The latest model, unless it learned from messages that are not in use, as when learning is off."""
    model = latest(db, channel_id, kind)
    idle = source_ids(db, model.id) - {source.id for source in in_use} if model else set()
    knows_idle = any((source := sources.get(db, each)) and source.from_messages for each in idle)
    return None if knows_idle else model


def weights(db: Db, model_id: int) -> bytes:
    return db.execute("SELECT data FROM trained_models WHERE id = ?", (model_id,)).get


def source_ids(db: Db, model_id: int) -> set[int]:
    return {
        row[0]
        for row in db.execute("SELECT source_id FROM trained_model_sources WHERE model_id = ?", (model_id,))
    }
