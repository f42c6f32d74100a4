"""Which trained models the chat has left behind. `training_seconds` is the longest that a job may take."""

from bot.store.database import Db

RETRAIN_AFTER_SECONDS = 18 * 3600  # Early enough to replace a model before a deleted message withdraws it.
RETRY_SECONDS = 3600

_CHAT_CHANGED = (
    "model.revision != (SELECT total(revision) FROM channel_sources JOIN sources ON sources.id = source_id "
    "WHERE channel_id = model.channel_id)"
)
_DUE_FOR_WITHDRAWAL = (
    "EXISTS (SELECT 1 FROM trained_model_sources JOIN deletions USING (source_id) "
    "WHERE model_id = model.id AND model.trained_at < last_at + :training_seconds)"
)


def knows_deleted_text(db: Db, model_id: int, training_seconds: float) -> bool:
    """Whether the model may have learned a message that has since been deleted or edited."""
    query = f"SELECT {_CHAT_CHANGED} AND {_DUE_FOR_WITHDRAWAL} FROM trained_models AS model WHERE id = :id"
    return bool(db.execute(query, {"id": model_id, "training_seconds": training_seconds}).get)


def most_outdated(db: Db, kind: str, job_kind: str, now: float, training_seconds: float) -> int | None:
    """The channel with the oldest model that is due to be trained again, and has no recent job."""
    query = (
        "SELECT channel_id FROM trained_models AS model WHERE kind = :kind AND trained_at < :old "
        f"AND ({_CHAT_CHANGED} OR {_DUE_FOR_WITHDRAWAL}) "
        "AND NOT EXISTS (SELECT 1 FROM jobs WHERE channel_id = model.channel_id AND jobs.kind = :job_kind "
        "AND (finished_at IS NULL OR created_at >= :recent)) ORDER BY trained_at LIMIT 1"
    )
    times = {"old": now - RETRAIN_AFTER_SECONDS, "recent": now - RETRY_SECONDS}
    return db.execute(
        query, {"kind": kind, "job_kind": job_kind, "training_seconds": training_seconds, **times}
    ).get
