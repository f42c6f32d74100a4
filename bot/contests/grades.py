"""The grade sheet: one row a student."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bot.contests.entering import final_entry
from bot.contests.roster import name_key
from bot.contests.standings import Row, Standings
from bot.contests.times import written
from bot.store.contests.teams import Student

_BOARD_COLUMNS = (
    "entry", "submitted", "time", "sha256", "public_score", "final_score", "rank", "tied", "baselines_beaten",
)  # fmt: skip
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
_KEPT_NUMBER = re.compile(r"[1-9][0-9]{0,10}")  # A spreadsheet shows longer ones as 1.23E+11.
_LIKE_A_NUMBER = re.compile(r"[(.$]?[0-9][0-9\s.,:/eE+%)-]*")


def sheet(standings: Standings) -> list[dict[str, Any]]:
    """Final scores and all that follows from them are None until they are due."""
    contest = standings.contest
    first, *others = standings.boards
    rows = {board: standings.rows(board) for board in standings.boards}
    # The second board gets columns of its own once somebody is on it.
    prefixes = {first: ""} | {board: f"{board}_" for board in others if any(r.team_id for r in rows[board])}
    students = [student for members in standings.members.values() for student in members]
    flags = _flags(standings, students)
    records = []
    for student in sorted(students, key=lambda student: name_key(student.name)):
        team = standings.teams[student.team_id]
        record: dict[str, Any] = {
            "name": student.name,
            "student_id": student.student_id,
            "discord_id": str(student.member_id) if student.member_id > 0 else "",
            "team": standings.real_names[team.id],
            **({"pseudonym": team.pseudonym} if contest.rules.pseudonyms else {}),
        }
        for board, prefix in prefixes.items():
            results = _results(standings, board, rows[board], team.id)
            record |= {prefix + column: results.get(column) for column in _BOARD_COLUMNS}
        own = standings.entries[team.id]
        records.append(
            record
            | {
                "team_entries": sum(entry.is_charged for entry in own),
                "own_entries": sum(
                    entry.is_charged and entry.member_id == student.member_id for entry in own
                ),
                "extension": written(team.extension, contest.rules.zone) if team.extension else "",
                "contest": "practice" if contest.practice else "graded",
                "flags": " | ".join(flags[student.member_id]),
            }
        )
    return records


def _results(standings: Standings, board: str, rows: Sequence[Row], team_id: int) -> dict[str, Any]:
    row = next((row for row in rows if row.team_id == team_id), None)
    entry = final_entry(standings.entries[team_id], board)
    if not row or not entry:
        return {"baselines_beaten": 0 if standings.is_final else None}
    results = {
        "entry": entry.number,
        "submitted": entry.label,
        "time": written(entry.sent_at, standings.contest.rules.zone),
        "sha256": entry.digest,
        "public_score": row.public,
    }
    if not standings.is_final:
        return results
    from bot.contests.losses import beats

    beaten = sum(beats(row.score, other.score) for other in rows if other.team_id is None)
    tied = "yes" if row.tied else "no"
    return results | {
        "final_score": round(row.score, 3),
        "rank": row.rank,
        "tied": tied,
        "baselines_beaten": beaten,
    }


def _flags(standings: Standings, students: Sequence[Student]) -> dict[int, list[str]]:
    """What a teacher should look at before grading, by member."""
    of_team: dict[int | None, list[str]] = {team_id: [] for team_id in standings.teams}
    for group in standings.copies:
        for entry in group:
            others = [str(other.number) for other in group if other.team_id != entry.team_id]
            more = f" and {len(others) - 3} more" * (len(others) > 3)
            of_team[entry.team_id].append(
                f"entry {entry.number} is identical to entry {' and '.join(others[:3])}{more}"
            )
    for team_id in standings.teams:
        for entry in standings.entries[team_id]:
            if entry.void or entry.state == "failed":
                of_team[team_id].append(
                    f"entry {entry.number} {'is void' if entry.void else 'was not scored'}"
                )
    uses = Counter(name_key(student.student_id) for student in students if student.student_id)
    return {
        student.member_id: of_team[student.team_id]
        + ["another student gave the same id"] * (uses[name_key(student.student_id)] > 1)
        for student in students
    }


def as_csv(records: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> bytes:
    """UTF-8 with the mark that Excel needs to see that."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    for record in records:
        writer.writerow({name: _as_text(v) if isinstance(v, str) else v for name, v in record.items()})
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell, or from dropping its zeros and last digits.
    Where the list separator is a semicolon, a cell may also begin after one."""
    is_time = re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[+-]\d\d:\d\d", cell)
    if _LIKE_A_NUMBER.fullmatch(cell) and not (_KEPT_NUMBER.fullmatch(cell) or is_time):
        return f"'{cell}"
    return _FORMULA.sub(r"\1'", cell)
