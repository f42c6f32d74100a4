"""A member's part in contests: as a student, as staff, or as an author of the text."""

import time
from datetime import UTC, datetime
from typing import Any

from bot.store.contests import audit, contests, entries, teams
from bot.store.contests.contests import Contest
from bot.store.database import Db

LABEL = "Contest places and entries"


def _written_in(db: Db, member_id: int) -> list[int]:
    query = "SELECT contest_id FROM contest_authors WHERE member_id = ?"
    return [row[0] for row in db.execute(query, (member_id,))]


def _when(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).isoformat(timespec="seconds")


def export(db: Db, member_id: int) -> list[dict[str, Any]]:
    """Final scores are left out: the board shows them, once they are due."""
    rows: list[tuple[int, dict[str, Any]]] = []
    for contest in contests.joined_by(db, member_id):
        student = teams.student(db, contest.id, member_id)
        assert student
        team = teams.get(db, student.team_id)
        place = {"name": student.name, "student_id": student.student_id, "joined": _when(student.joined_at)}
        rows.append((contest.id, place | {"team": team.name, "pseudonym": team.pseudonym}))
    for entry in entries.of_member(db, member_id):
        sent = {"entry": entry.number, "kind": entry.kind, "content": entry.label, "sha256": entry.digest}
        result = {"state": entry.state, "note": entry.note, "dev": entry.dev, "public": entry.public}
        rows.append((entry.contest_id, sent | {"sent": _when(entry.sent_at)} | result))
    for contest_id, record in audit.naming(db, member_id):
        rows.append((contest_id, {"audit": record.action, "time": _when(record.at)}))
    rows += [(contest_id, {"text": "holds your messages"}) for contest_id in _written_in(db, member_id)]
    names = {contest.id: contest.name for contest in contests.every(db)}
    return [{"contest": names[contest_id], **row} for contest_id, row in rows]


def erase(db: Db, member_id: int) -> int:
    count = len(export(db, member_id))
    for contest in contests.joined_by(db, member_id):
        _remove_student(db, contest, member_id)
    for contest_id in _written_in(db, member_id):
        _withdraw_text(db, contest_id)
    audit.forget(db, member_id)
    return count


def _remove_student(db: Db, contest: Contest, member_id: int) -> None:
    team = teams.of_member(db, contest.id, member_id)
    assert team
    own = [entry for entry in entries.of_member(db, member_id) if entry.contest_id == contest.id]
    if any(entry.is_charged for entry in [*own, *entries.of_team(db, team.id)]):
        teams.set_left(db, contest, member_id, True)
        audit.add(db, contest.id, audit.BOT, "removed a student who erased their data")
    for entry in own:
        entries.blank(db, entry)
    if own and contests.has_text(db, contest.id):  # Scoring a teammate's entry redoes the team's real gains.
        for entry in [entry for entry in entries.of_team(db, team.id) if entry.state == "scored"][-1:]:
            entries.update(db, entry.id, state="queued")
    db.execute("DELETE FROM contest_students WHERE contest_id = ? AND member_id = ?", (contest.id, member_id))
    if not teams.members(db, team.id):
        teams.delete(db, team.id)


def _withdraw_text(db: Db, contest_id: int) -> None:
    """The contest ends with the scores that it has. The entry files learned from the text, so they go too."""
    now = time.time()
    db.execute("DELETE FROM contest_texts WHERE contest_id = ?", (contest_id,))
    db.execute("DELETE FROM contest_authors WHERE contest_id = ?", (contest_id,))
    entries.delete_files(db, entries.file_sizes(db, contest_id))
    db.execute(
        "UPDATE contest_entries SET note = '', "
        "state = iif(state != 'queued', state, iif(dev IS NULL, 'failed', 'scored')) WHERE contest_id = ?",
        (contest_id,),
    )
    db.execute("UPDATE contest_teams SET extension = NULL WHERE contest_id = ?", (contest_id,))
    db.execute(
        "UPDATE contests SET starts_at = min(starts_at, ?1), deadline = min(ifnull(deadline, ?1), ?1), "
        "seen_at = NULL WHERE id = ?2",
        (now, contest_id),
    )
    audit.add(db, contest_id, audit.BOT, "ended the contest: an author of its text erased their data")
