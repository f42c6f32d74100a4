"""Joining a contest, and forming teams. Call these inside a write transaction."""

import secrets
import unicodedata

from bot.contests import schedule
from bot.contests.submission import BASELINES
from bot.store.contests import entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.teams import Student, Team
from bot.store.database import Db
from lm.errors import Refusal

MAX_STUDENTS = 5000
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_COLOURS = (
    "Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Ebony Golden Hazel Indigo Ivory Jade Lilac Maple "
    "Misty Ochre Olive Onyx Pearl Ruby Russet Sable Sage Scarlet Silver Slate Teal Violet"
)
_ANIMALS = (
    "Badger Bison Crane Dingo Egret Falcon Ferret Gecko Heron Ibex Jackal Koala Lemur Lynx Marten Moose "
    "Newt Ocelot Otter Owl Panda Puffin Quail Raven Seal Stoat Tapir Toucan Walrus Wren"
)


def tidy(name: str) -> str:
    """One line, without the characters that are invisible or turn text around."""
    visible = (c for c in " ".join(name.split()) if c == "\u200d" or unicodedata.category(c)[0] != "C")
    return "".join(visible).strip()


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def enrol(db: Db, contest: Contest, member_id: int, name: str, now: float, student_id: str = "") -> Student:
    """The member as a student, who works alone if new. Their name is brought up to date."""
    student = teams.student(db, contest.id, member_id)
    if student is None:
        if teams.has_left(db, contest, member_id):
            raise Refusal(
                "You erased your entries in this contest, so you cannot start afresh by yourself. "
                "Ask the staff to let you back in with `!contest assign`."
            )
        student = Student(contest.id, member_id, _new_team(db, contest, None).id, "", "", now)
    student = student._replace(
        name=tidy(name) or student.name or "?", student_id=student_id or student.student_id
    )
    teams.save_student(db, student)
    return student


def _new_team(db: Db, contest: Contest, name: str | None) -> Team:
    taken = teams.pseudonyms(db, contest.id)
    if len(taken) >= MAX_STUDENTS:
        raise Refusal(f"This contest is full, with {MAX_STUDENTS:,} teams. Ask the staff for a second one.")
    pseudonym = f"{secrets.choice(_COLOURS.split())} {secrets.choice(_ANIMALS.split())}"
    while pseudonym in taken:
        pseudonym = f"{pseudonym.rstrip(' 0123456789')} {secrets.randbelow(98) + 2}"
    return teams.add(
        db, contest.id, name, pseudonym, "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
    )


def named(db: Db, contest: Contest, name: str) -> Team | None:
    matching = (t for t in teams.of_contest(db, contest.id) if t.name and name_key(t.name) == name_key(name))
    return next(matching, None)


def is_locked(db: Db, team: Team) -> bool:
    """An extension locks a team too, or anyone could share it by joining."""
    return team.extension is not None or any(entry.is_charged for entry in entries.of_team(db, team.id))


def change_team(db: Db, contest: Contest, student: Student, name: str | None, code: str, now: float) -> Team:
    """A student's own move: to a new team, to one whose code they have or, with no name, out of theirs."""
    if contest.rules.team_size == 1:
        raise Refusal("This contest has no teams: everyone works alone. `!submit` enters you.")
    schedule.require_in_time(contest, None, now)
    own, target = teams.get(db, student.team_id), named(db, contest, name) if name else None
    if target == own or not (name or own.name):
        return own
    if is_locked(db, own):
        raise Refusal("Teams are locked at their first entry or extension, and yours has one. Ask the staff.")
    if target:
        if not secrets.compare_digest(code.strip().upper().encode(), target.code.encode()):
            raise Refusal(
                "That team exists. To join it, add the `code` that its members see with `!contest team`. "
                "To start your own, choose another name."
            )
        if is_locked(db, target):
            raise Refusal("That team is locked, since it has an entry or an extension. Ask the staff.")
        if len(teams.members(db, target.id)) >= contest.rules.team_size:
            raise Refusal(f"That team is full: teams have {contest.rules.team_size} members at most.")
    elif code:
        raise Refusal("There is no team of that name. Check its spelling, or leave out `code` to start it.")
    return move(db, contest, student, name)


def move(db: Db, contest: Contest, student: Student, name: str | None) -> Team:
    """Put a student in a team, whatever the rules. The last to leave a team takes its entries along."""
    if name is not None and (not name or name_key(name) in map(name_key, BASELINES)):
        raise Refusal("A team cannot have that name. Choose another.")
    old = teams.get(db, student.team_id)
    new = (named(db, contest, name) if name else None) or _new_team(db, contest, name)
    teams.save_student(db, student._replace(team_id=new.id))
    if not teams.members(db, old.id):
        decided = {entry.board for entry in entries.of_team(db, new.id) if entry.picked}
        for entry in entries.of_team(db, old.id):
            entries.update(db, entry.id, team_id=new.id, picked=entry.picked and entry.board not in decided)
        if old.extension and old.extension > (new.extension or 0):
            teams.extend(db, new.id, old.extension)
        teams.delete(db, old.id)
    return teams.get(db, new.id)
