"""Sources, and which channels have them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from bot.store import shares
from bot.store.database import Db

# `chat` is heard in a channel and keeps changing; `export` is members' messages brought as a file.
Kind = Literal["library", "file", "chat", "export"]

ABANDONED_SECONDS = 600  # An import that has been silent this long was killed.
ROWS_PER_DELETE = 5000


class Source(NamedTuple):
    id: int
    owner_id: int | None
    kind: Kind
    name: str
    digest: str
    revision: int
    tokenized: bool
    documents: int
    characters: int
    from_messages: bool


_SELECT = f"SELECT {', '.join(f'sources.{field}' for field in Source._fields)} FROM sources"
_LINKED = f"{_SELECT} JOIN channel_sources link ON source_id = sources.id WHERE channel_id = ?"


def get(db: Db, source_id: int) -> Source | None:
    return _first(db.execute(f"{_SELECT} WHERE id = ?", (source_id,)))


def of_channel(db: Db, channel_id: int) -> list[Source]:
    """The channel's sources, oldest first."""
    return [Source(*row) for row in db.execute(f"{_LINKED} ORDER BY link.id", (channel_id,))]


def usable(db: Db, channel_id: int, learn_from_messages: bool) -> list[Source]:
    """The sources that models may learn from now."""
    members = of_channel(db, channel_id)
    return [each for each in members if each.documents and (learn_from_messages or not each.from_messages)]


def unchanged(db: Db, channel_id: int, as_read: Iterable[Source]) -> bool:
    """Whether the channel still has these sources, with no text erased from them since they were read."""
    present = {source.id: source.digest for source in of_channel(db, channel_id)}
    return all(present.get(source.id) == source.digest for source in as_read)


def in_library(db: Db, name: str) -> Source | None:
    query = f"{_SELECT} WHERE owner_id IS NULL AND name = ? AND digest IS NOT NULL ORDER BY id"
    return _first(db.execute(query, (name,)))


def twin(db: Db, channel_id: int, source_id: int) -> Source | None:
    """The source in which the channel has this one's text already."""
    query = f"{_LINKED} AND fingerprint = (SELECT fingerprint FROM sources WHERE id = ?)"
    return _first(db.execute(query, (channel_id, source_id)))


def digests(db: Db) -> set[str]:
    return {digest for (digest,) in db.execute("SELECT digest FROM sources WHERE digest IS NOT NULL")}


def characters_in(db: Db, channel_id: int) -> int:
    query = "SELECT total(characters) FROM sources JOIN channel_sources ON source_id = sources.id"
    return int(db.execute(f"{query} WHERE channel_id = ?", (channel_id,)).get)


def bytes_in_server_of(db: Db, channel_id: int) -> int:
    """What the channel's server has stored or is importing. The library is nobody's."""
    query = (
        "SELECT total(bytes) FROM sources JOIN channels ON channels.id = owner_id "
        "WHERE server_id = (SELECT server_id FROM channels WHERE id = ?) "
        "AND (digest IS NOT NULL OR touched_at > unixepoch() - 60)"
    )
    return int(db.execute(query, (channel_id,)).get)


def begin(db: Db, owner_id: int | None, kind: Kind, name: str) -> int:
    """Start a source that no channel sees until `complete` and `attach`."""
    query = "INSERT INTO sources (owner_id, kind, name) VALUES (?, ?, ?) RETURNING id"
    return db.execute(query, (owner_id, kind, name)).get


def touch(db: Db, source_id: int) -> bool:
    """Show that an import is alive. False if its source has been removed meanwhile."""
    db.execute("UPDATE sources SET touched_at = unixepoch() WHERE id = ? AND touched_at", (source_id,))
    return bool(db.changes())


def complete(db: Db, source: Source, fingerprint: str | None) -> None:
    db.execute(
        "UPDATE sources SET kind = ?, digest = ?, tokenized = ?, from_messages = ?, fingerprint = ? WHERE "
        "id = ?",
        (source.kind, source.digest, source.tokenized, source.from_messages, fingerprint, source.id),
    )


def rename(db: Db, source_id: int, name: str) -> None:
    db.execute("UPDATE sources SET name = ? WHERE id = ?", (name, source_id))


def renew_digests(db: Db, source_ids: Sequence[int]) -> None:
    """Say that text was taken out of these sources: everything derived from them is withdrawn."""
    db.execute(
        "UPDATE sources SET digest = lower(hex(randomblob(16))) "
        "WHERE digest IS NOT NULL AND id IN (SELECT value FROM json_each(?))",
        (json.dumps(source_ids),),
    )


def attach(db: Db, channel_id: int, source_id: int) -> None:
    db.execute("INSERT INTO channel_sources (channel_id, source_id) VALUES (?, ?)", (channel_id, source_id))
    shares.follow(db, channel_id)


def detach(db: Db, channel_id: int, source_id: int) -> None:
    """Take a source out of a channel. The channel's own source is retired."""
    db.execute("DELETE FROM channel_sources WHERE channel_id = ? AND source_id = ?", (channel_id, source_id))
    if (source := get(db, source_id)) and source.owner_id == channel_id:
        retire(db, source_id)
    shares.follow(db, channel_id)


def retire(db: Db, source_id: int) -> None:
    """Put a source out of every channel's reach at once. `delete_some_retired` then deletes its text."""
    db.execute("DELETE FROM channel_sources WHERE source_id = ?", (source_id,))
    db.execute("UPDATE sources SET digest = NULL, touched_at = 0 WHERE id = ?", (source_id,))
    db.execute(
        "UPDATE listening SET source_id = NULL, since_id = NULL, history_before_id = NULL WHERE source_id "
        "= ?",
        (source_id,),
    )


def retired(db: Db) -> list[int]:
    """Sources that were removed, and imports that were killed."""
    query = (
        "SELECT id FROM sources WHERE touched_at < unixepoch() - ? AND (digest IS NULL OR "
        "(owner_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM channel_sources WHERE source_id = sources.id)))"
    )
    return [source_id for (source_id,) in db.execute(query, (ABANDONED_SECONDS,))]


def delete_some_retired(db: Db, source_id: int) -> bool:
    """Delete a little of the source, so that other writers need not wait long. True once it is gone."""
    retire(db, source_id)
    db.execute(
        "DELETE FROM documents WHERE id IN (SELECT id FROM documents WHERE source_id = ? LIMIT ?)",
        (source_id, ROWS_PER_DELETE),
    )
    if db.changes() == ROWS_PER_DELETE:
        return False
    db.execute("DELETE FROM sources WHERE id = ?", (source_id,))
    return True


def _first(rows: Iterable[Any]) -> Source | None:
    return next(iter([Source(*row) for row in rows]), None)
