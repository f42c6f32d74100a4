"""What staff, and the bot itself, have done to a contest."""

import time
from typing import NamedTuple

from bot.store.database import Db


class Actor(NamedTuple):
    id: int | None
    name: str


BOT = Actor(None, "the bot")


class Record(NamedTuple):
    at: float
    actor: str
    action: str
    detail: str


def add(
    db: Db, contest_id: int, actor: Actor, action: str, detail: str = "", subject_id: int | None = None
) -> None:
    """`detail` is erased with the data of the student that it is about; `action` must name nobody."""
    db.execute(
        "INSERT INTO contest_audit (contest_id, at, actor_id, actor, action, subject_id, detail) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (contest_id, time.time(), *actor, action, subject_id, detail),
    )


def of_contest(db: Db, contest_id: int) -> list[Record]:
    query = f"SELECT {', '.join(Record._fields)} FROM contest_audit WHERE contest_id = ? ORDER BY id"
    return list(map(Record._make, db.execute(query, (contest_id,))))


def naming(db: Db, member_id: int) -> list[tuple[int, Record]]:
    """The records by or about a member, each with its contest's id."""
    query = (
        f"SELECT contest_id, {', '.join(Record._fields)} FROM contest_audit "
        "WHERE ? IN (actor_id, subject_id) ORDER BY id"
    )
    return [(row[0], Record(*row[1:])) for row in db.execute(query, (member_id,))]


def forget(db: Db, member_id: int) -> None:
    db.execute("UPDATE contest_audit SET actor_id = NULL, actor = 'erased' WHERE actor_id = ?", (member_id,))
    db.execute("UPDATE contest_audit SET subject_id = NULL, detail = '' WHERE subject_id = ?", (member_id,))
