"""Staff commands that change a contest's times, rules and teams."""

import time
from typing import Any

from bot.commands.context import Context
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.finding import (
    CONTEST,
    LONGEST_NAME,
    actor,
    changing,
    current,
    find,
    for_staff,
    require_text,
)
from bot.commands.families.contest.rules import RULE_OPTIONS, ZONE, changes
from bot.commands.options import Member, String, Switch, UsageError
from bot.commands.reply import Button, Reply, Status
from bot.commands.spec import command
from bot.commands.text import Text, bold, literal, moment
from bot.contests import entering, exposure, roster, schedule, times
from bot.contests.schedule import Stage
from bot.store import compaction
from bot.store.contests import audit, contests, teams
from bot.store.contests.contests import Contest
from bot.store.contests.teams import Student
from bot.store.database import Db
from lm.errors import Refusal

REOPENED = "Final scores had been shown. They are hidden again until the new end, and the audit log says so."


def _restart_clock(context: Context, db: Db, before: Contest) -> Contest:
    """After staff have set a time. No earlier outage may move it, and reminders are due afresh."""
    now, after = context.caller.sent_at, current(db, before)
    stage = schedule.stage(db, after._replace(seen_at=None), now)
    contests.update(
        db, after.id, seen_at=after.seen_at and max(now, time.time()), announced=min(after.announced, stage)
    )
    if schedule.is_over(before, now) and schedule.last_deadline(after) > now:
        require_text(context, after)
        audit.add(db, after.id, actor(context), "reopened the contest after its final scores were shown")
        context.notes.append(REOPENED)
    return current(db, before)


@command(
    "contest edit",
    "Staff: change the deadline or the rules",
    *RULE_OPTIONS,
    Switch("remove_staff_role", "Leave the contest to moderators alone"),
    CONTEST,
    section="Contests",
    examples=["contest edit entries_a_day=10"],
    details="What you leave out stays as it is. Entries and teams that exist already are not affected.",
    private=True,
)
def edit(context: Context, contest: str | None, **options: Any) -> Reply:
    options["remove_staff_role"] = options["remove_staff_role"] or None  # Off asks for nothing.
    with changing(context, find(context, contest, staff=True)) as (db, found):
        if not (given := {name: value for name, value in options.items() if value is not None}):
            raise UsageError(
                "Name what to change, as in `!contest edit deadline=7d`. `!contest` shows the rules."
            )
        rules = found.rules._replace(staff_role=None) if options["remove_staff_role"] else found.rules
        values = changes(context, options, rules, found.starts_at, found.deadline)
        contests.update(db, found.id, **values)
        for name, stored in (("start", "starts_at"), ("deadline", "deadline")):
            if name in given:
                given[name] = times.written(values[stored], values["rules"].zone)
        detail = ", ".join(f"{name} {'+'.join(v) if name == 'kinds' else v}" for name, v in given.items())
        audit.add(db, found.id, actor(context), "changed the rules", detail)
        found = (
            _restart_clock(context, db, found) if given.keys() & {"start", "deadline"} else current(db, found)
        )
        stage = schedule.stage(db, found, context.caller.sent_at)
    return Reply(
        wording.timing(found, stage),
        wording.title(found, "changed"),
        fields=wording.staff_fields(found, context.caller),
        data=wording.facts(found, stage),
    )


def _student(context: Context, db: Db, contest: Contest, member_id: int) -> Student:
    """Staff may act for a member who has not joined, or who erased their entries."""
    known = teams.student(db, contest.id, member_id) or teams.has_left(db, contest, member_id)
    if member_id < 0 and not known:  # A name typed in the terminal, perhaps wrongly.
        raise Refusal(
            "Nobody of that name has joined. Check it, or add them with `--user NAME contest join`."
        )
    teams.set_left(db, contest, member_id, False)
    return teams.student(db, contest.id, member_id) or roster.enrol(
        db, contest, member_id, f"member {member_id}", context.caller.sent_at
    )


def _extension_end(typed: str, zone: str, deadline: float, now: float) -> float:
    end = times.read_time(typed, zone, deadline, is_end=True)
    if end <= deadline:
        raise Refusal(
            f"{times.written(end, zone)} is not after the deadline, {times.written(deadline, zone)}. "
            "Give a later time."
        )
    if end <= now:
        raise Refusal(
            f"{times.written(end, zone)} has passed. Give a later time or a longer span: a span counts "
            f"from the deadline, {times.written(deadline, zone)}."
        )
    return end


@command(
    "contest extend",
    "Staff: give a student's team a later deadline",
    Member("member", "The student", required=True, position="word"),
    String(
        "until",
        "A time, a span after the deadline such as 2d, or none",
        required=True,
        position="rest",
        longest=80,
        quotable=True,
    ),
    ZONE,
    CONTEST,
    section="Contests",
    details=(
        "For example, `!contest extend @ada 2d`. Final scores wait for the last extension. To move "
        "everyone's deadline, use `!contest edit`."
    ),
    private=True,
)
def extend(context: Context, member: int, until: str, zone: str | None, contest: str | None) -> Reply:
    now = context.caller.sent_at
    with changing(context, find(context, contest, staff=True)) as (db, found):
        if found.deadline is None:
            raise Refusal("The contest has no deadline to extend. Set one with `!contest edit`.")
        zone, end = times.read_zone(zone) if zone else found.rules.zone, None
        if until.casefold() != "none":
            end = _extension_end(until, zone, found.deadline, now)
        student = _student(context, db, found, member)
        teams.extend(db, student.team_id, end)
        action = "gave an extension" if end else "took back an extension"
        detail = student.name + (f" until {times.written(end, zone)}" if end else "")
        audit.add(db, found.id, actor(context), action, detail, member)
        _restart_clock(context, db, found)
        names = ", ".join(each.name for each in teams.members(db, student.team_id))
    return Reply(
        ["The deadline for ", bold(names), " is ", moment(end or found.deadline), "."],
        wording.title(found),
        data={"deadline": times.written(end or found.deadline, zone)},
    )


@command(
    "contest assign",
    "Staff: add a student, or put one in a team even if it is locked",
    Member("member", "The student", required=True, position="word"),
    String(
        "team", "The team's name; none to work alone", position="rest", longest=LONGEST_NAME, quotable=True
    ),
    CONTEST,
    section="Contests",
    details="Entries stay with the team that sent them, unless its last member moves: then they move too.",
    private=True,
)
def assign(context: Context, member: int, team: str | None, contest: str | None) -> Reply:
    with changing(context, find(context, contest, staff=True)) as (db, found):
        student = _student(context, db, found, member)
        placed = teams.get(db, student.team_id)
        if team:
            placed = roster.move(db, found, student, None if team.casefold() == "none" else roster.tidy(team))
            entering.climb(db, placed.id)
        audit.add(
            db,
            found.id,
            actor(context),
            "placed a student",
            f"{student.name} in {placed.name or 'no team'}",
            member,
        )
        size = len(teams.members(db, placed.id))
    if size > found.rules.team_size:
        context.notes.append(f"The team now has {size} members, more than students may form by themselves.")
    where: Text = (
        [" is in the team ", bold(placed.name), "."]
        if placed.name
        else " is in the contest, and works alone."
    )
    return Reply(
        [bold(student.name), where], wording.title(found), data={"team": placed.name, "members": size}
    )


@command(
    "contest close",
    "Staff: end the contest now and release the final scores",
    Switch("everyone", "End the extensions too", False),
    CONTEST,
    section="Contests",
    examples=["contest close"],
    details="A contest with a deadline closes by itself. Extensions go on, unless you add `everyone=on`.",
    private=True,
    slow=True,
)
def close(context: Context, everyone: bool, contest: str | None) -> Reply:
    found = exposure.reviewed(context.app.store, find(context, contest, staff=True))
    with changing(context, found) as (db, found):
        now = context.caller.sent_at - 0.001  # This very command comes after the end.
        if not schedule.is_over(found, now):
            deadline = min(now, schedule.deadline_of(found, None))
            contests.update(
                db,
                found.id,
                deadline=deadline,
                starts_at=min(found.starts_at, deadline),
                seen_at=found.seen_at and max(now, time.time()),
            )
            for team in teams.of_contest(db, found.id) if everyone else []:
                teams.extend(db, team.id, team.extension and min(team.extension, now))
            audit.add(db, found.id, actor(context), "closed the contest" + " for everyone" * everyone)
    marking.catch_up(context, found)
    with context.app.store.read() as db:
        stage = schedule.stage(db, found := current(db, found), context.caller.sent_at)
    this = {"contest": found.name}
    buttons = [Button("Final scores", "leaderboard", this), Button("Grades", "contest grades", this)]
    if stage is Stage.CLOSED:
        buttons = [Button("End the extensions too", "contest close", {**this, "everyone": True}, "danger")]
    released = " The final scores are out." * (stage is Stage.FINAL)
    text: Text = [wording.timing(found, stage), released]
    reply = Reply(text, wording.title(found), buttons=buttons, data=wording.facts(found, stage))
    return for_staff(context, reply)


@command(
    "contest delete",
    "Staff: delete a contest with its entries and grades",
    String(
        "contest",
        "Its name",
        required=True,
        position="rest",
        longest=LONGEST_NAME,
        complete=CONTEST.complete,
        quotable=True,
    ),
    Switch("confirm", "Go ahead without asking", False),
    section="Contests",
    private=True,
    slow=True,
)
def delete(context: Context, contest: str, confirm: bool) -> Reply:
    found = find(context, contest, staff=True)
    if not confirm:
        asking = Reply(
            [
                "This deletes ",
                bold(found.name),
                " with its entries and grades for good. Nothing has been deleted yet.",
            ],
            buttons=[
                Button("Get the grades first", "contest grades", {"contest": found.name}),
                Button("Delete it", "contest delete", {"contest": found.name, "confirm": True}, "danger"),
            ],
            status=Status.REFUSED,
        )
        return for_staff(context, asking)
    with context.app.store.write() as db:
        contests.delete(db, found.id)
        compaction.request(db)
    return Reply(["Deleted ", literal(found.name), "."], replace=True, data={"deleted": found.name})
