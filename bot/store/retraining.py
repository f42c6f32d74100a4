"""Which trained models the chat has left behind."""

from bot.store.database import Db


def knows_deleted_text(db: Db, model_id: int, training_seconds: float) -> bool:
    """Whether the model may have learned a message that has since been deleted or edited."""
    query = (
        "SELECT EXISTS (SELECT 1 FROM trained_model_sources JOIN deletions USING (source_id) "
        "JOIN trained_models ON trained_models.id = model_id WHERE model_id = ? AND trained_at < last_at + ?)"
    )
    return bool(db.execute(query, (model_id, training_seconds)).get)


def most_outdated(db: Db, kind: str, trained_before: float, job_kind: str, tried_before: float) -> int | None:
    """The channel whose model is the oldest of those that miss heard messages or deletes.

    Channels with an unfinished job, or one made since `tried_before`, are passed over.
    """
    query = (
        "SELECT channel_id FROM trained_models AS model WHERE kind = ? AND trained_at < ? AND revision != "
        "(SELECT total(revision) FROM channel_sources JOIN sources ON sources.id = source_id "
        "WHERE channel_id = model.channel_id) "
        "AND NOT EXISTS (SELECT 1 FROM jobs WHERE channel_id = model.channel_id AND jobs.kind = ? "
        "AND (finished_at IS NULL OR created_at >= ?)) ORDER BY trained_at LIMIT 1"
    )
    return db.execute(query, (kind, trained_before, job_kind, tried_before)).get
