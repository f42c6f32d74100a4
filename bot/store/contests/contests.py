"""Contests and their frozen texts."""

import json
import secrets
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from bot.store.database import Db


class Rules(NamedTuple):
    zone: str = ""  # Its midnight renews the daily cap; UTC's if none was given.
    team_size: int = 1
    entries_a_day: int = 5
    kinds: tuple[str, ...] = ("recipe", "arpa", "predictions")
    pseudonyms: bool = False
    staff_role: int | None = None
    file_mb: int = 10


class Contest(NamedTuple):
    id: int
    channel_id: int
    place_id: int
    name: str
    starts_at: float
    deadline: float | None
    practice: str
    from_messages: bool
    salt: bytes
    seen_at: float | None
    announced: int
    announced_deadline: float | None
    rules: Rules
    sizes: dict[str, int]
    server_id: int
    last_extension: float | None


_STORED = Contest._fields[:-2]
_SELECT = (
    f"SELECT {', '.join(f'contests.{field}' for field in _STORED)}, server_id, "
    "(SELECT max(extension) FROM contest_teams WHERE contest_id = contests.id) "
    "FROM contests JOIN channels ON channels.id = channel_id"
)


def _select(db: Db, condition: str, *values: Any) -> list[Contest]:
    found = []
    for *fields, rules, sizes, server_id, extension in db.execute(
        f"{_SELECT} WHERE {condition} ORDER BY contests.id DESC", values
    ):
        stored = Rules(**json.loads(rules))
        rest = stored._replace(kinds=tuple(stored.kinds)), json.loads(sizes), server_id, extension
        found.append(Contest._make((*fields, *rest)))
    return found


def get(db: Db, contest_id: int) -> Contest | None:
    return next(iter(_select(db, "contests.id = ?", contest_id)), None)


def every(db: Db) -> list[Contest]:
    """Newest first, as are all the lists here."""
    return _select(db, "TRUE")


def of_server(db: Db, server_id: int) -> list[Contest]:
    return _select(db, "server_id = ?", server_id)


def joined_by(db: Db, member_id: int) -> list[Contest]:
    return _select(
        db, "contests.id IN (SELECT contest_id FROM contest_students WHERE member_id = ?)", member_id
    )


def secret(db: Db, server_id: int) -> bytes:
    db.execute("INSERT OR IGNORE INTO contest_secrets VALUES (?, ?)", (server_id, secrets.token_bytes(32)))
    return db.execute("SELECT secret FROM contest_secrets WHERE server_id = ?", (server_id,)).get


def add(db: Db, **values: Any) -> Contest:
    query = f"INSERT INTO contests ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) RETURNING id"
    return _select(db, "contests.id = ?", db.execute(query, _as_stored(values)).get)[0]


def update(db: Db, contest_id: int, **values: Any) -> None:
    changes = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE contests SET {changes} WHERE id = ?", (*_as_stored(values), contest_id))


def _as_stored(values: dict[str, Any]) -> list[Any]:
    assert set(values) <= set(_STORED)
    plain = [value._asdict() if isinstance(value, Rules) else value for value in values.values()]
    return [json.dumps(value) if isinstance(value, dict) else value for value in plain]


def delete(db: Db, contest_id: int) -> None:
    db.execute("DELETE FROM contests WHERE id = ?", (contest_id,))


def add_text(
    db: Db, contest_id: int, probes: bytes, handout: bytes, dataset: bytes, authors: Iterable[int]
) -> None:
    db.execute("INSERT INTO contest_texts VALUES (?, ?, ?, ?)", (contest_id, probes, handout, dataset))
    db.execute(
        "INSERT INTO contest_authors SELECT value, ? FROM json_each(?)",
        (contest_id, json.dumps(list(authors))),
    )


def text(db: Db, contest_id: int, part: Literal["probes", "handout", "dataset"]) -> bytes | None:
    """None if the text was withdrawn."""
    return db.execute(f"SELECT {part} FROM contest_texts WHERE contest_id = ?", (contest_id,)).get


def has_text(db: Db, contest_id: int) -> bool:
    return bool(db.execute("SELECT count(*) FROM contest_texts WHERE contest_id = ?", (contest_id,)).get)


def opted_out(db: Db, member_ids: Iterable[int]) -> set[int]:
    """Those of the members who have ever opted out."""
    query = "SELECT member_id FROM opt_outs WHERE member_id IN (SELECT value FROM json_each(?))"
    return {row[0] for row in db.execute(query, (json.dumps(list(member_ids)),))}


def unsearched_sources(db: Db, contest: Contest, before: float) -> list[int]:
    """The library's sources and the server's that may hold the contest's text."""
    query = (
        "SELECT id FROM sources WHERE digest IS NOT NULL AND created_at + 1 <= ? "
        "AND (owner_id IS NULL OR owner_id IN (SELECT id FROM channels WHERE server_id = ?)) "
        "AND id NOT IN (SELECT source_id FROM contest_searches WHERE contest_id = ?)"
    )
    return [row[0] for row in db.execute(query, (before, contest.server_id, contest.id))]


def mark_searched(db: Db, contest_id: int, source_id: int) -> None:
    db.execute(
        "INSERT OR IGNORE INTO contest_searches SELECT id, ? FROM contests WHERE id = ?",
        (source_id, contest_id),
    )
