"""Staff commands on entries and results: `contest entry`, `void`, `rescore`, `audit` and `grades`."""

import dataclasses

from bot.commands.context import Context
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.finding import CONTEST, actor, changing, current, find, require_text
from bot.commands.families.contest.receipts import ENTRY, facts
from bot.commands.options import String, Switch
from bot.commands.reply import Field, File, Reply
from bot.commands.spec import command
from bot.commands.text import Text, bold, code, counted, joined, literal, moment, shortened
from bot.contests import entering, exposure, grades, roster
from bot.contests.standings import Standings
from bot.contests.submission import GZIP
from bot.contests.times import written
from bot.store.contests import audit, entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.entries import Entry
from bot.store.database import Db
from lm.errors import Refusal

SHOWN = 8
REQUIRED_ENTRY = dataclasses.replace(ENTRY, required=True)


def _numbered(db: Db, contest: Contest, number: int) -> Entry:
    entry = entries.numbered(db, contest.id, number)
    if not entry or entry.state == "erased":
        raise Refusal(f"The contest has no entry {number}. `!contest audit` lists them all.")
    return entry


def _sender(db: Db, entry: Entry) -> str:
    student = teams.student(db, entry.contest_id, entry.member_id or 0)
    return student.name if student else ""


@command(
    "contest entry",
    "Staff: show one entry, with its file",
    REQUIRED_ENTRY,
    CONTEST,
    section="Contests",
    private=True,
    slow=True,
)
def show_entry(context: Context, entry: int, contest: str | None) -> Reply:
    found = find(context, contest, staff=True, reading=True)
    with context.app.store.read() as db:
        shown = _numbered(db, found, entry)
        sender, content = _sender(db, shown), entries.file(db, shown.id)
    data = facts(found, shown) | {"sender": sender}
    if shown.kind != "recipe" and not content:
        context.notes.append("Its file is no longer kept.")
    return Reply(
        [
            literal(shown.label),
            " from ",
            bold(sender),
            ". ",
            literal(shown.note or f"It is {data['state']}."),
        ],
        wording.title(found, f"entry {entry}"),
        fields=[
            Field("SHA-256", code(shown.digest), inline=False),
            Field("Received", moment(shown.sent_at)),
            *([Field("Dev perplexity", wording.exact_text(shown.dev))] if shown.dev else []),
        ],
        # A student chose the name, so its ending is not to be trusted on a teacher's computer.
        files=[File(f"entry-{entry}-{shown.kind}.{'gz' if content.startswith(GZIP) else 'txt'}", content)]
        if content
        else [],
        data=data,
        verbatim=True,
    )


@command(
    "contest void",
    "Staff: strike an entry from the boards, or bring it back",
    REQUIRED_ENTRY,
    String("reason", "For the audit log; the team sees it too", position="rest", longest=300, quotable=True),
    Switch("undo", "Let it count again", False),
    CONTEST,
    section="Contests",
    details="For example, `!contest void 12 copied from entry 9`. The team's next best entry then counts.",
    private=True,
    slow=True,
)
def void(context: Context, entry: int, reason: str | None, undo: bool, contest: str | None) -> Reply:
    with changing(context, find(context, contest, staff=True)) as (db, found):
        struck, reason = _numbered(db, found, entry), roster.tidy(reason or "")
        if not struck.is_charged or not struck.team_id:
            raise Refusal(f"Entry {entry} was never scored, so it does not count anyway.")
        sender = _sender(db, struck)
        entries.update(
            db,
            struck.id,
            void=not undo,
            note="" if undo else f"Voided by the staff{f': {reason}' if reason else '.'}",
        )
        entering.climb(db, struck.team_id)
        action = f"{'restored' if undo else 'voided'} entry {entry}"
        audit.add(
            db, found.id, actor(context), action, ": ".join(filter(None, [sender, reason])), struck.member_id
        )
        final = entering.final_entry(entries.of_team(db, struck.team_id), struck.board)
    counts = (
        f" Entry {final.number} counts for that team."
        if final
        else " That team has no other entry on its board."
    )
    return Reply(
        [f"Entry {entry} from ", bold(sender), " counts again." if undo else " is void.", counts],
        wording.title(found),
        data={"entry": entry, "void": not undo, "final_entry": final and final.number},
    )


@command(
    "contest rescore",
    "Staff: score one entry again, or all of them",
    ENTRY,
    CONTEST,
    section="Contests",
    examples=["contest rescore"],
    details="For after an upgrade of the bot, or an entry that it failed to score. It costs teams nothing.",
    private=True,
    slow=True,
)
def rescore(context: Context, entry: int | None, contest: str | None) -> Reply:
    with changing(context, find(context, contest, staff=True)) as (db, found):
        require_text(context, found)
        wanted = [_numbered(db, found, entry)] if entry else entries.of_contest(db, found.id)
        wanted = [each for each in wanted if each.state in ("scored", "failed") and each.label]
        kept = entries.file_sizes(db, found.id)
        due = [each for each in wanted if each.kind in ("recipe", "baseline") or each.id in kept]
        if entry and not due:
            raise Refusal(
                f"Entry {entry} is invalid, is waiting already, or no longer has its file. Nothing was done."
            )
        for each in due:
            entries.update(db, each.id, state="queued")
        audit.add(db, found.id, actor(context), f"rescored {f'entry {entry}' if entry else 'every entry'}")
    marking.catch_up(context, found)
    if gone := len(wanted) - len(due):
        context.notes.append(
            f"{counted(gone, 'entry', 'entries')} no longer had a file, and kept the old scores."
        )
    count = counted(
        sum(each.kind != "baseline" for each in due), "entry", "entries"
    ) + " and the baselines" * (not entry)
    done = "Scored again" if context.caller.route == "terminal" else "Queued to be scored again"
    return Reply(
        f"{done}: {count}.", wording.title(found), data={"entries": [e.number for e in due if e.number]}
    )


def _copies(standings: Standings) -> list[Text]:
    return [
        literal(
            shortened(", ".join(f"{standings.real_names[e.team_id or 0]} ({e.number})" for e in group), 120)
        )
        for group in standings.copies
    ]


@command(
    "contest audit",
    "Staff: identical files, the log of staff actions, and every entry",
    CONTEST,
    section="Contests",
    examples=["contest audit"],
    private=True,
    slow=True,
)
def show_audit(context: Context, contest: str | None) -> Reply:
    found = find(context, contest, staff=True, reading=True)
    with context.app.store.read() as db:
        standings, log = (
            Standings(db, current(db, found), context.caller.sent_at),
            audit.of_contest(db, found.id),
        )
    names = {student.member_id: student.name for members in standings.members.values() for student in members}
    sent = [
        {"sender": names.get(entry.member_id or 0, ""), "team": standings.real_names[entry.team_id or 0]}
        | facts(found, entry)
        | {"public_score": entry.public, "times_scored": entry.scorings, "note": entry.note}
        for entry in sorted(entry for team_id in standings.teams for entry in standings.entries[team_id])
    ]
    records = [
        {"time": written(at, found.rules.zone), "by": by, "action": action, "detail": detail}
        for at, by, action, detail in log
    ]
    lines: list[Text] = [
        [moment(at), " ", bold(by), literal(f" {action}" + f": {detail}" * bool(detail))]
        for at, by, action, detail in log
    ]
    copies = _copies(standings)
    return Reply(
        joined(lines[-SHOWN:]),
        wording.title(found, "audit"),
        fields=[Field("Identical files (entry numbers)", joined(copies[:SHOWN]) or "None", inline=False)],
        notes=["Teams that ran the same script or tool unchanged have identical files too."] * bool(copies),
        files=[
            File(wording.file_name(found, f"{name}.csv"), grades.as_csv(rows, rows[0]))
            for name, rows in (("audit", records), ("entries", sent))
            if rows
        ],
        data={
            "log": records,
            "entries": sent,
            "identical": [[e.number for e in group] for group in standings.copies],
        },
        verbatim=True,
    )


@command(
    "contest grades",
    "Staff: get a CSV with one row a student",
    CONTEST,
    section="Contests",
    examples=["contest grades"],
    details="Until the last extension has ended, the final scores and ranks in it are empty, for staff too.",
    private=True,
    slow=True,
)
def show_grades(context: Context, contest: str | None) -> Reply:
    found = find(context, contest, staff=True, reading=True)
    marking.catch_up(context, found)
    found = exposure.reviewed(context.app.store, found)
    with context.app.store.read() as db:
        standings = Standings(db, found := current(db, found), context.caller.sent_at)
        rows = grades.sheet(standings)
    idle, flagged = sum(not row["team_entries"] for row in rows), sum(bool(row["flags"]) for row in rows)
    notes = wording.practice_note(found)
    if not standings.is_final:
        notes.append("These grades are provisional: final scores and ranks come when the contest has ended.")
    if flagged:
        notes.append(f"Look at the `flags` column of {counted(flagged, 'student')}, and at `!contest audit`.")
    content = grades.as_csv(rows, rows[0] if rows else ["name", "student_id", "discord_id", "team"])
    return Reply(
        [
            wording.timing(found, standings.stage),
            f" {counted(len(rows), 'student')}",
            f", of whom {idle} sent nothing." if idle else ".",
        ],
        wording.title(found, "grades"),
        notes=notes,
        files=[
            File(
                wording.file_name(found, "grades.csv" if standings.is_final else "provisional-grades.csv"),
                content,
            )
        ],
        data={**wording.facts(found, standings.stage), "final": standings.is_final, "rows": rows},
        verbatim=True,
    )
