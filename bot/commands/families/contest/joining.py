"""`contest show`, `contest join`, `contest team` and `contest data`."""

import dataclasses
import io
import zipfile

from bot.commands.context import Context
from bot.commands.families.contest import wording
from bot.commands.families.contest.finding import (
    CONTEST,
    LONGEST_NAME,
    actor,
    changing,
    find,
    is_staff,
    require_text,
)
from bot.commands.options import String, Switch, UsageError
from bot.commands.reply import Button, Field, File, Reply
from bot.commands.spec import command
from bot.commands.text import Text, bold, code, counted, joined, literal
from bot.contests import roster, schedule
from bot.contests.schedule import Stage
from bot.store.contests import audit, contests, teams
from bot.store.contests.contests import Contest

OTHERS_SHOWN = 10
HANDOUT = {
    "train.txt": "a sentence a line, already tokenised; UNK stands for every rare word",
    "dev.txt": "the same, for tuning",
    "vocabulary.txt": "every word that can occur",
    "prefixes.jsonl": "for the predictions board",
    "starter.py": "run it with Python, and it writes two valid entries",
}


def invitation(contest: Contest, stage: Stage) -> Reply:
    """The contest's card, for everyone."""
    this = {"contest": contest.name}
    buttons = [Button("Join", "contest join", this, "primary"), Button("Get the data", "contest data", this)]
    running = stage < Stage.CLOSED
    return Reply(
        [wording.timing(contest, stage), f"\n{wording.FIRST_STEPS}" * running],
        wording.title(contest),
        fields=wording.rule_fields(contest),
        notes=wording.practice_note(contest),
        buttons=[*buttons * running, Button("Leaderboard", "leaderboard", this)],
        data=wording.facts(contest, stage),
    )


def is_elsewhere(context: Context, contest: Contest) -> bool:
    """A reply in another channel is private, since others there may not be able to see the contest's."""
    return context.caller.channel_id != contest.channel_id


@command(
    "contest show",
    "Show the contest's rules and deadline",
    CONTEST,
    section="Contests",
    examples=["contest"],
    default=True,
)
def show(context: Context, contest: str | None) -> Reply:
    found = find(context, contest, reading=True)
    with context.app.store.read() as db:
        card = invitation(found, schedule.stage(db, found, context.caller.sent_at))
        students = len(teams.students(db, found.id))
        present = contests.of_server(db, found.server_id)
    others = [each.name for each in present if each.channel_id == found.channel_id and each.id != found.id]
    if others:
        context.notes.append(["Also in this channel: ", literal(", ".join(others[:OTHERS_SHOWN]))])
    return dataclasses.replace(
        card,
        footer=f"{counted(students, 'student')} joined",
        data={**card.data, "students": students, "others": others},
        private=is_elsewhere(context, found),
    )


@command(
    "contest join",
    "Join the contest, or change your student id",
    String(
        "student_id",
        "Your id at school, for the grades; only staff see it",
        position="rest",
        longest=64,
        quotable=True,
    ),
    CONTEST,
    section="Contests",
    examples=["contest join", "contest join 00123456"],
    private=True,
)
def join(context: Context, student_id: str | None, contest: str | None) -> Reply:
    caller = context.caller
    with changing(context, find(context, contest)) as (db, found):
        known = teams.student(db, found.id, caller.user_id)
        if not known:
            schedule.require_in_time(found, None, caller.sent_at)
        given = roster.tidy(student_id or "")
        student = roster.enrol(db, found, caller.user_id, caller.user_name, caller.sent_at, given)
        if known and known.student_id not in ("", student.student_id):
            change = f"{known.student_id} to {student.student_id}"
            audit.add(db, found.id, actor(context), "changed their student id", change, caller.user_id)
        team, stage = teams.get(db, student.team_id), schedule.stage(db, found, context.caller.sent_at)
    lines: list[Text] = [["You are in, as ", bold(student.name), ". ", wording.timing(found, stage)]]
    if student.student_id:
        lines.append(["Your student id is ", literal(student.student_id), "."])
    else:
        lines.append("If your teacher wants your student id, add it: `!contest join 00123456`.")
    if found.rules.pseudonyms:
        lines.append(["On the board you are ", bold(team.pseudonym), "."])
    if found.rules.team_size > 1 and not team.name:
        lines.append("To work with others, use `!contest team` before your first entry.")
    if student_id and not caller.unseen:
        context.notes.append("Others can see the message with your id. Delete it: the bot has what it needs.")
    return Reply(
        joined([*lines, wording.FIRST_STEPS]),
        wording.title(found),
        buttons=[Button("Get the data", "contest data", {"contest": found.name})],
        data={"contest": found.name, "name": student.name, "student_id": student.student_id},
    )


@command(
    "contest team",
    "Show your team, start one, or join one with its code",
    String("name", "The team's name", position="rest", longest=LONGEST_NAME, quotable=True),
    String("code", "From a member, to join their team", longest=20),
    Switch("leave", "Work alone again", False),
    CONTEST,
    section="Contests",
    examples=["contest team"],
    details=(
        "Start a team with `!contest team Night Owls`. The reply has a code for your teammates. "
        "A team is locked at its first entry."
    ),
    private=True,
)
def team_(
    context: Context, name: str | None, leave: bool, contest: str | None, **secret: str | None
) -> Reply:
    caller, given = context.caller, secret["code"] or ""
    if (leave and name) or (given and not name):
        raise UsageError("Give a team's `name`, with its `code` if it exists, or `leave=on` by itself.")
    with changing(context, find(context, contest)) as (db, found):
        team = teams.of_member(db, found.id, caller.user_id)
        if name or leave:
            student = roster.enrol(db, found, caller.user_id, caller.user_name, caller.sent_at)
            team = roster.change_team(db, found, student, name and roster.tidy(name), given, caller.sent_at)
        members = [student.name for student in teams.members(db, team.id)] if team else []
        locked = bool(team and roster.is_locked(db, team))
    data = {"team": team and team.name, "members": members, "locked": locked}
    if not (team and team.name):
        may_join = found.rules.team_size > 1 and not locked
        hint = " Start a team with `!contest team Night Owls`, or add its `code` to join one." * may_join
        return Reply(f"You work alone.{hint}", wording.title(found), data=data)
    fields = [Field("Members", joined(list(map(literal, members)), ", "), inline=False)]
    if found.rules.pseudonyms:
        fields.append(Field("On the board", literal(team.pseudonym)))
    if not locked:
        fields.append(Field("Code", code(team.code)))
        context.notes.append(
            "Teammates give `!contest team` this name and `code`. The first entry locks the team."
        )
    text: Text = ["Your team is ", bold(team.name), ". It is locked." if locked else "."]
    return Reply(text, wording.title(found), fields=fields, data=data | {"code": team.code})


@command(
    "contest data",
    "Get the training text, the vocabulary and a starter script",
    CONTEST,
    section="Contests",
    examples=["contest data"],
    private=True,
    slow=True,
)
def data_(context: Context, contest: str | None) -> Reply:
    found = find(context, contest)
    if not is_staff(context, found):
        schedule.require_started(found, context.caller.sent_at)
    with context.app.store.read() as db:
        require_text(context, found)
        packed = contests.text(db, found.id, "handout") or b""
    files = [File(wording.file_name(found, "data.zip"), packed)]
    if context.caller.route == "terminal":
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files = [File(name, archive.read(name)) for name in archive.namelist()]
    return Reply(
        joined([[code(name), f": {meaning}"] for name, meaning in HANDOUT.items()]),
        wording.title(found, "data"),
        notes=[
            f"An entry's file may have {found.rules.file_mb} MiB. Gzip makes it about a third of its size."
        ],
        files=files,
        data={"contest": found.name, "files": [file.name for file in files], "sizes": found.sizes},
    )
