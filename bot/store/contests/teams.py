"""A contest's students and their teams."""

import hashlib
import json
from typing import Any, NamedTuple

from bot.store.contests.contests import Contest
from bot.store.database import Db


class Student(NamedTuple):
    contest_id: int
    member_id: int
    team_id: int
    name: str
    student_id: str
    joined_at: float


class Team(NamedTuple):
    id: int
    contest_id: int
    name: str | None  # None for a student who works alone.
    pseudonym: str
    code: str
    extension: float | None


def _students(db: Db, condition: str, *values: Any) -> list[Student]:
    query = f"SELECT {', '.join(Student._fields)} FROM contest_students WHERE {condition} ORDER BY rowid"
    return list(map(Student._make, db.execute(query, values)))


def _teams(db: Db, condition: str, *values: Any) -> list[Team]:
    query = f"SELECT {', '.join(Team._fields)} FROM contest_teams WHERE {condition} ORDER BY id"
    return list(map(Team._make, db.execute(query, values)))


def student(db: Db, contest_id: int, member_id: int) -> Student | None:
    return next(iter(_students(db, "contest_id = ? AND member_id = ?", contest_id, member_id)), None)


def students(db: Db, contest_id: int) -> list[Student]:
    return _students(db, "contest_id = ?", contest_id)


def members(db: Db, team_id: int) -> list[Student]:
    return _students(db, "team_id = ?", team_id)


def get(db: Db, team_id: int) -> Team:
    return _teams(db, "id = ?", team_id)[0]


def of_contest(db: Db, contest_id: int) -> list[Team]:
    return _teams(db, "contest_id = ?", contest_id)


def of_member(db: Db, contest_id: int, member_id: int) -> Team | None:
    found = student(db, contest_id, member_id)
    return get(db, found.team_id) if found else None


def add(db: Db, contest_id: int, name: str | None, pseudonym: str, code: str) -> Team:
    query = "INSERT INTO contest_teams (contest_id, name, pseudonym, code) VALUES (?, ?, ?, ?) RETURNING id"
    return get(db, db.execute(query, (contest_id, name, pseudonym, code)).get)


def save_student(db: Db, saved: Student) -> None:
    db.execute(
        "INSERT INTO contest_students VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET team_id = ?3, name = ?4, student_id = ?5",
        saved,
    )


def extend(db: Db, team_id: int, until: float | None) -> None:
    db.execute("UPDATE contest_teams SET extension = ? WHERE id = ?", (until, team_id))


def delete(db: Db, team_id: int) -> None:
    db.execute("DELETE FROM contest_teams WHERE id = ?", (team_id,))


def _mark(contest: Contest, member_id: int) -> tuple[int, bytes]:
    return contest.id, hashlib.blake2b(str(member_id).encode(), digest_size=16, key=contest.salt).digest()


def has_left(db: Db, contest: Contest, member_id: int) -> bool:
    query = "SELECT count(*) FROM contest_leavers WHERE contest_id = ? AND mark = ?"
    return bool(db.execute(query, _mark(contest, member_id)).get)


def set_left(db: Db, contest: Contest, member_id: int, left: bool) -> None:
    query = (
        "INSERT OR IGNORE INTO contest_leavers VALUES (?, ?)"
        if left
        else "DELETE FROM contest_leavers WHERE contest_id = ? AND mark = ?"
    )
    db.execute(query, _mark(contest, member_id))


def pseudonyms(db: Db, contest_id: int) -> set[str]:
    query = "SELECT json_group_array(pseudonym) FROM contest_teams WHERE contest_id = ?"
    return set(json.loads(db.execute(query, (contest_id,)).get))
