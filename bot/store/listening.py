"""Which channels learn from their own chat, and the messages heard in them."""

import json
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from bot.store import documents, sources
from bot.store.database import Db
from bot.store.document import Document

CHAT_NAME = "chat"
DISCORD_EPOCH = 1_420_070_400


class Listening(NamedTuple):
    channel_id: int
    source_id: int | None = None
    since_id: int | None = None  # None while it is off.
    retention_days: int | None = None
    history_before_id: int | None = None
    history_read: int = 0

    @property
    def is_on(self) -> bool:
        return self.since_id is not None

    def oldest_kept_id(self, now: float) -> int:
        return first_id_at(now - 86_400 * self.retention_days) if self.retention_days else 0


_SELECT = f"SELECT {', '.join(Listening._fields)} FROM listening"
_AMONG = "IN (SELECT value FROM json_each(?))"


def first_id_at(unix_time: float) -> int:
    """Discord's ids begin with their time."""
    return max(int((unix_time - DISCORD_EPOCH) * 1000), 0) << 22


def of_channel(db: Db, channel_id: int) -> Listening:
    return of_channels(db, [channel_id]).get(channel_id, Listening(channel_id))


def of_channels(db: Db, channel_ids: Sequence[int]) -> dict[int, Listening]:
    fields = ", ".join(Listening._fields)
    query = f"SELECT json_group_array(json_array({fields})) FROM listening WHERE channel_id {_AMONG}"
    return {row[0]: Listening(*row) for row in json.loads(db.execute(query, (json.dumps(channel_ids),)).get)}


def with_chat(db: Db) -> list[Listening]:
    return [Listening(*row) for row in db.execute(f"{_SELECT} WHERE source_id IS NOT NULL")]


def save(db: Db, state: Listening) -> None:
    db.execute("INSERT OR REPLACE INTO listening VALUES (?, ?, ?, ?, ?, ?)", state)


def switch_on(db: Db, channel_id: int, since_id: int) -> None:
    state = of_channel(db, channel_id)
    source_id = state.source_id
    if source_id is None:
        source_id = sources.begin(db, channel_id, "chat", CHAT_NAME)
        source = sources.get(db, source_id)
        assert source
        sources.complete(db, source._replace(digest=secrets.token_hex(16), from_messages=True), None)
        sources.attach(db, channel_id, source_id)
    save(db, state._replace(source_id=source_id, since_id=state.since_id or since_id))


def advance_history(db: Db, state: Listening, before_id: int, read: int) -> None:
    """Unless the chat was removed since `state` was read."""
    db.execute(
        "UPDATE listening SET history_before_id = ?, history_read = history_read + ? WHERE source_id = ?",
        (before_id, read, state.source_id),
    )


def count_before(db: Db, source_id: int | None, message_id: int) -> int:
    query = "SELECT count(*) FROM documents WHERE source_id = ? AND message_id < ?"
    return db.execute(query, (source_id, message_id)).get


def full_channels(db: Db, channel_ids: Sequence[int], most_characters: int, most_bytes: int) -> set[int]:
    """Those whose corpus, or whose server, has no more room."""
    query = f"""
        WITH asked AS (SELECT id, server_id FROM channels WHERE id {_AMONG})
        SELECT id FROM asked WHERE server_id IN (
            SELECT server_id FROM channels JOIN sources ON owner_id = channels.id
            WHERE server_id IN (SELECT server_id FROM asked) AND digest IS NOT NULL
            GROUP BY server_id HAVING sum(bytes) >= ?
        ) OR ? <= (
            SELECT total(characters) FROM channel_sources JOIN sources ON sources.id = source_id
            WHERE channel_id = asked.id
        )"""
    return {row[0] for row in db.execute(query, (json.dumps(channel_ids), most_bytes, most_characters))}


def stored_texts(db: Db, messages: Sequence[tuple[int, int]]) -> dict[int, tuple[int, str]]:
    """For those of the (source id, message id) pairs that are stored: message id to document id and text."""
    query = (
        "SELECT json_group_array(json_array(message_id, documents.id, text)) FROM json_each(?) "
        "CROSS JOIN documents ON source_id = value ->> 0 AND message_id = value ->> 1"
    )
    rows = json.loads(db.execute(query, (json.dumps(messages),)).get)
    return {message_id: (document_id, text) for message_id, document_id, text in rows}


def add(db: Db, messages: Sequence[tuple[Document, int, int | None]]) -> int:
    """Store each document under its source id and thread id."""
    rows = json.dumps([(*document, *place) for document, *place in messages], ensure_ascii=False)
    width = len(Document._fields)
    return documents.insert(db, f"value ->> {width}", f"value ->> {width + 1}", (rows,))


def drop(db: Db, document_ids: Sequence[int]) -> None:
    _drop(db, f"id {_AMONG}", (json.dumps(document_ids),))


def drop_thread(db: Db, source_id: int, thread_id: int) -> None:
    _drop(db, "source_id = ? AND thread_id = ?", (source_id, thread_id))


def drop_some_before(db: Db, source_id: int, message_id: int) -> bool:
    """Delete a few thousand of the messages older than this one. False if there were none."""
    old = f"SELECT id FROM documents WHERE source_id = ? AND message_id < ? LIMIT {sources.ROWS_PER_DELETE}"
    return _drop(db, f"id IN ({old})", (source_id, message_id))


def drop_deleted(db: Db, server_id: int, message_ids: Sequence[int]) -> None:
    """From all of the server's chats, since an archived thread's parent is unknown, and from its imports."""
    condition = (
        "source_id IN (SELECT sources.id FROM sources JOIN channels ON channels.id = owner_id "
        f"WHERE server_id = ? AND kind = ?) AND message_id {_AMONG}"
    )
    _drop(db, condition, (server_id, "chat", json.dumps(message_ids)))
    sources.renew_digests(db, documents.delete(db, condition, (server_id, "export", json.dumps(message_ids))))


def recent(db: Db, source_id: int, count: int) -> list[tuple[int | None, int]]:
    """The thread id and message id of the newest messages."""
    query = (
        "SELECT thread_id, message_id FROM documents "
        "WHERE source_id = ? AND message_id IS NOT NULL ORDER BY message_id DESC LIMIT ?"
    )
    return list(db.execute(query, (source_id, count)))


def withdraw_outdated_models(db: Db, deleted_before: float, training_seconds: float) -> None:
    """Delete the trained models that may have learned a message which was deleted before this time."""
    db.execute(
        "DELETE FROM trained_models WHERE id IN (SELECT model_id FROM trained_model_sources "
        "JOIN deletions USING (source_id) JOIN trained_models ON trained_models.id = model_id "
        "WHERE hour * 3600 < ? AND trained_at < last_at + ?)",
        (deleted_before, training_seconds),
    )
    db.execute("DELETE FROM deletions WHERE (hour + 1) * 3600 < ?", (deleted_before,))


def withdraw_models_of_messages(db: Db) -> None:
    db.execute(
        "DELETE FROM trained_models WHERE id IN (SELECT model_id FROM trained_model_sources "
        "JOIN sources ON sources.id = source_id WHERE from_messages)"
    )


def _drop(db: Db, condition: str, values: Sequence[object]) -> bool:
    db.execute(
        "INSERT OR REPLACE INTO deletions SELECT source_id, ifnull(author_id, 0), unixepoch() / 3600, "
        f"unixepoch() FROM documents WHERE {condition}",
        values,
    )
    return bool(documents.delete(db, condition, values))
