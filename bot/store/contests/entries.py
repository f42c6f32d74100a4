"""Entries, their files and their losses on the hidden tests."""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from bot.store.database import Db

State = Literal["queued", "scored", "invalid", "failed", "erased"]


class Entry(NamedTuple):
    id: int
    contest_id: int
    number: int | None
    team_id: int | None
    member_id: int | None
    kind: str
    board: str
    label: str
    digest: str
    sent_at: float
    state: State
    void: bool
    picked: bool
    scorings: int
    note: str
    behaviour: str
    dev: float | None
    public: float | None

    @property
    def is_charged(self) -> bool:
        """Whether it counts against the daily cap and locks its team."""
        return self.state not in ("invalid", "failed")

    @property
    def competes(self) -> bool:
        """An entry that waits to be scored again keeps its last scores."""
        return self.dev is not None and not self.void


def _select(db: Db, condition: str, *values: Any) -> list[Entry]:
    # One JSON array, not a row at a time: a board reads thousands of entries.
    query = (
        f"SELECT json_group_array(json_array({', '.join(Entry._fields)})) "
        f"FROM (SELECT * FROM contest_entries WHERE {condition} ORDER BY id)"
    )
    return list(map(Entry._make, json.loads(db.execute(query, values).get)))


def get(db: Db, entry_id: int) -> Entry | None:
    return next(iter(_select(db, "id = ?", entry_id)), None)


def numbered(db: Db, contest_id: int, number: int) -> Entry | None:
    return next(iter(_select(db, "contest_id = ? AND number = ?", contest_id, number)), None)


def of_contest(db: Db, contest_id: int) -> list[Entry]:
    """In the order of their arrival, as are all the lists here. Baselines are among them."""
    return _select(db, "contest_id = ?", contest_id)


def baselines(db: Db, contest_id: int) -> list[Entry]:
    return _select(db, "contest_id = ? AND number IS NULL", contest_id)


def of_team(db: Db, team_id: int) -> list[Entry]:
    return _select(db, "team_id = ?", team_id)


def of_member(db: Db, member_id: int) -> list[Entry]:
    return _select(db, "member_id = ?", member_id)


def queued(db: Db, contest_id: int) -> list[int]:
    query = "SELECT json_group_array(id) FROM contest_entries WHERE contest_id = ? AND state = 'queued'"
    return json.loads(db.execute(query, (contest_id,)).get)


def untold(db: Db) -> list[Entry]:
    """The entries whose result has come since their senders' receipts."""
    return _select(db, "untold AND state != 'queued'")


def last_sent_at(db: Db, contest_id: int) -> float | None:
    return db.execute("SELECT max(sent_at) FROM contest_entries WHERE contest_id = ?", (contest_id,)).get


def add(
    db: Db,
    contest_id: int,
    team_id: int | None,
    member_id: int | None,
    kind: str,
    board: str,
    label: str,
    digest: str,
    sent_at: float,
) -> Entry:
    entry_id = db.execute(
        "INSERT INTO contest_entries (contest_id, team_id, member_id, kind, board, label, digest, sent_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (contest_id, team_id, member_id, kind, board, label, digest, sent_at),
    ).get
    if team_id is not None:
        db.execute(
            "UPDATE contest_entries SET number = "
            "(SELECT ifnull(max(number), 0) + 1 FROM contest_entries WHERE contest_id = ?) WHERE id = ?",
            (contest_id, entry_id),
        )
    return _select(db, "id = ?", entry_id)[0]


def update(db: Db, entry_id: int, **values: Any) -> None:
    assert set(values) <= {*Entry._fields, "untold"}
    changes = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE contest_entries SET {changes} WHERE id = ?", (*values.values(), entry_id))


def save_losses(db: Db, entry_id: int, public: bytes, final: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO contest_losses VALUES (?, ?, ?)", (entry_id, public, final))


def losses(db: Db, entry_ids: Iterable[int], test: Literal["public", "final"]) -> dict[int, bytes]:
    query = f"SELECT entry_id, {test} FROM contest_losses WHERE entry_id IN (SELECT value FROM json_each(?))"
    return dict(db.execute(query, (json.dumps(list(entry_ids)),)))


def save_file(db: Db, entry_id: int, content: bytes) -> None:
    db.execute("INSERT INTO contest_files VALUES (?, ?)", (entry_id, content))


def file(db: Db, entry_id: int) -> bytes | None:
    return db.execute("SELECT content FROM contest_files WHERE entry_id = ?", (entry_id,)).get


def file_sizes(db: Db, contest_id: int) -> dict[int, int]:
    """By entry, oldest first."""
    query = (
        "SELECT id, length(content) FROM contest_entries JOIN contest_files ON entry_id = id "
        "WHERE contest_id = ? ORDER BY id"
    )
    return dict(db.execute(query, (contest_id,)))


def delete_files(db: Db, entry_ids: Iterable[int]) -> None:
    query = "DELETE FROM contest_files WHERE entry_id IN (SELECT value FROM json_each(?))"
    db.execute(query, (json.dumps(list(entry_ids)),))


def trim_invalid(db: Db, team_id: int, kept: int) -> None:
    db.execute(
        "DELETE FROM contest_entries WHERE id IN (SELECT id FROM contest_entries "
        "WHERE team_id = ? AND state = 'invalid' ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (team_id, kept),
    )


def blank(db: Db, entry: Entry) -> None:
    """Keep only the fact that the team sent something at that time."""
    db.execute("DELETE FROM contest_losses WHERE entry_id = ?", (entry.id,))
    delete_files(db, [entry.id])
    texts = dict.fromkeys(("label", "digest", "note", "behaviour"), "")
    nothing = dict.fromkeys(("member_id", "dev", "public"))
    state = "erased" if entry.is_charged else entry.state
    update(db, entry.id, state=state, picked=False, untold=False, **texts, **nothing)
