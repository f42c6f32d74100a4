"""Which topics each channel last asked for."""

from typing import NamedTuple

from bot.store.database import Db


class TopicChoice(NamedTuple):
    number: int | None = None  # None leaves it to coherence.
    seed: int = 0
    method: str = "fast"


def get(db: Db, channel_id: int, sources: int) -> TopicChoice | None:
    query = "SELECT number, seed, method FROM topic_choices WHERE channel_id = ? AND sources = ?"
    row = db.execute(query, (channel_id, sources)).fetchone()
    return TopicChoice(*row) if row else None


def put(db: Db, channel_id: int, sources: int, choice: TopicChoice) -> None:
    db.execute(
        "INSERT OR REPLACE INTO topic_choices VALUES (?, ?, ?, ?, ?)",
        (channel_id, sources, *choice),
    )
