"""The documents of a source.

Rows cross between SQLite and Python as JSON arrays. One row at a time, each would give up the interpreter
lock and wait to get it back from whichever thread is busy.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bot.store.database import Db, Store
from bot.store.document import Document

ROWS_PER_READ = 20_000
ROW_OVERHEAD = 80  # Bytes of a row's numbers and index entries.

_BULK = {"cache_size": -24_000, "wal_autocheckpoint": 8000}  # KiB and pages.
_FIELDS = ", ".join(Document._fields)
_BYTES = (
    f"{ROW_OVERHEAD} + octet_length(text) + ifnull(octet_length(author_name), 0)"
    " + ifnull(octet_length(category), 0) + ifnull(octet_length(title), 0)"
)
_VALUES = ", ".join(f"value ->> {index}" for index in range(len(Document._fields)))


@contextmanager
def in_bulk(store: Store) -> Iterator[None]:
    """Give this thread's connection room, so that it does not decrypt and copy index pages over and over."""
    with store.read() as db:
        usual = {name: db.pragma(name) for name in _BULK}
    try:
        for name, value in _BULK.items():
            db.pragma(name, value)
        yield
    finally:
        for name, value in usual.items():
            db.pragma(name, value)


def append(db: Db, source_id: int, rows: str) -> int:
    """Store a JSON array of Documents, less repeated message ids and authors who opted out."""
    return insert(db, "?2", "NULL", (rows, source_id))


def insert(db: Db, source: str, thread: str, values: Sequence[Any]) -> int:
    """The one way in for documents, so that an opt-out holds from the moment that it is written.

    The first value is a JSON array of Documents; `source` and `thread` are SQL for each one's place."""
    last_id = db.execute("SELECT ifnull(max(id), 0) FROM documents").get
    db.execute(
        f"INSERT OR IGNORE INTO documents ({_FIELDS}, source_id, thread_id) "
        f"SELECT {_VALUES}, {source}, {thread} FROM jsonb_each(?1) WHERE NOT EXISTS ("
        "SELECT 1 FROM opt_outs WHERE member_id = value ->> 1 AND ifnull(value ->> 3 <= until, TRUE))",
        values,
    )
    added = db.changes()
    _recount(db, "+", "id > ?", (last_id,))
    return added


def delete(db: Db, condition: str, values: Sequence[Any]) -> list[int]:
    """The one way out for single documents. Returns the ids of the sources that lost some."""
    query = f"SELECT json_group_array(DISTINCT source_id) FROM documents WHERE {condition}"
    if source_ids := json.loads(db.execute(query, values).get):
        _recount(db, "-", condition, values)
        db.execute(f"DELETE FROM documents WHERE {condition}", values)
    return source_ids


def _recount(db: Db, sign: str, condition: str, values: Sequence[Any]) -> None:
    # The plus keeps the planner from walking the whole index of sources to group a few rows.
    query = (
        f"UPDATE sources SET documents = documents {sign} number, characters = characters {sign} length, "
        f"bytes = bytes {sign} room, revision = revision + iif(kind = 'chat', number, 0) FROM ("
        f"SELECT source_id, count(*) AS number, sum(length(text)) AS length, sum({_BYTES}) AS room "
        f"FROM documents WHERE {condition} GROUP BY +source_id) WHERE id = source_id"
    )
    db.execute(query, values)


def column(db: Db, source_id: int, field: str) -> list[Any]:
    """One field of Document, or `id`, for every document of the source in order."""
    assert field == "id" or field in Document._fields
    return [value for page in _pages(db, field, "source_id", source_id) for value in page]


def column_at(db: Db, ids: Sequence[int], field: str, deleted: Any) -> list[Any]:
    """One field for each of these documents, with `deleted` in place of those that are gone."""
    assert field == "id" or field in Document._fields
    query = (
        f"SELECT json_group_array(iif(documents.id IS NULL, ?, documents.{field})) "
        "FROM json_each(?) LEFT JOIN documents ON documents.id = value"
    )
    pages = (json.dumps(list(ids[at : at + ROWS_PER_READ])) for at in range(0, len(ids), ROWS_PER_READ))
    return [value for page in pages for value in json.loads(db.execute(query, (deleted, page)).get)]


def ids_by_author(db: Db, source_id: int, author_id: int) -> list[int]:
    query = "SELECT json_group_array(id) FROM documents WHERE author_id = ? AND +source_id = ?"
    return json.loads(db.execute(query, (author_id, source_id)).get)


def heard_ids(db: Db, source_id: int) -> list[int]:
    """The ids of a chat's documents in the order of their messages, which is not the order they came in."""
    query = (
        "SELECT json_group_array(id) FROM (SELECT id FROM documents "
        "WHERE source_id = ? AND message_id IS NOT NULL ORDER BY message_id)"
    )
    return json.loads(db.execute(query, (source_id,)).get)


def of_source(db: Db, source_id: int) -> Iterator[Document]:
    for page in _pages(db, f"json_array({_FIELDS})", "source_id", source_id):
        yield from map(Document._make, page)


def page_after(db: Db, source_id: int, last_id: int) -> tuple[int | None, list[Document]]:
    """The id to go on after, None at the end, and the next documents of the source."""
    next_id, rows = _page(db, f"json_array({_FIELDS})", "source_id", source_id, last_id)
    return next_id, list(map(Document._make, rows))


def of_author(db: Db, author_id: int) -> Iterator[tuple[int, Document]]:
    """Each with the id of its source."""
    for page in _pages(db, f"json_array(source_id, {_FIELDS})", "author_id", author_id):
        yield from ((row[0], Document(*row[1:])) for row in page)


def by_id(db: Db, ids: Sequence[int]) -> dict[int, Document]:
    """Those of the documents that still exist."""
    query = f"SELECT id, {_FIELDS} FROM documents WHERE id IN (SELECT value FROM json_each(?))"
    return {row[0]: Document(*row[1:]) for row in db.execute(query, (json.dumps(ids),))}


def _pages(db: Db, selected: str, key: str, value: int) -> Iterator[list[Any]]:
    last_id: int | None = 0
    while last_id is not None:
        last_id, page = _page(db, selected, key, value, last_id)
        yield page


def _page(db: Db, selected: str, key: str, value: int, last_id: int) -> tuple[int | None, list[Any]]:
    query = (
        f"SELECT max(id), json_group_array({selected}) FROM (SELECT * FROM documents "
        f"WHERE {key} = ? AND id > ? ORDER BY id LIMIT {ROWS_PER_READ})"
    )
    next_id, page = db.execute(query, (value, last_id)).get
    return next_id, json.loads(page)
