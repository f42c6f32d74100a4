"""What a team is told of its own entries: receipts, `contest entries` and `contest pick`."""

from typing import Any

from bot.commands.context import Context
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.finding import CONTEST, changing, current, find
from bot.commands.options import Integer, Member
from bot.commands.reply import Button, Field, Reply, Status, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold, code, joined, literal, moment, shortened
from bot.contests import entering, schedule
from bot.contests.standings import Standings
from bot.contests.times import written
from bot.store.contests import entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.entries import Entry
from bot.store.database import Db
from lm.errors import Refusal

SHOWN = 15
REJECTIONS_SHOWN = 3
ENTRY = Integer("entry", "The entry's number", low=1, high=10**9, position="word")


def facts(contest: Contest, entry: Entry) -> dict[str, Any]:
    return {
        "entry": entry.number,
        "kind": entry.kind,
        "board": entry.board,
        "submitted": entry.label,
        "sha256": entry.digest,
        "time": written(entry.sent_at, contest.rules.zone),
        "state": "void" if entry.void else entry.state,
        "dev_perplexity": entry.dev,
        "real_gain": entry.public is not None,
    }


def rejection(contest: Contest, entry: Entry) -> Reply:
    text: Text = [literal(entry.note), " It cost you nothing."]
    data = {**facts(contest, entry), "error": entry.note}
    return Reply(
        text, wording.title(contest, f"entry {entry.number} does not count"), status=Status.REFUSED, data=data
    )


def receipt(db: Db, contest: Contest, entry: Entry, now: float) -> Reply:
    if not entry.is_charged:
        return rejection(contest, entry)
    own = entries.of_team(db, entry.team_id or 0)
    best, left = entering.best_entry(own, entry.board), entering.left_today(contest, own, now)
    this = {"contest": contest.name}
    return Reply(
        _verdict(entry, best),
        wording.title(contest, f"entry {entry.number}"),
        fields=[
            Field("Entry", literal(entry.label), inline=False),
            Field("SHA-256", code(entry.digest), inline=False),
            Field("Received", moment(entry.sent_at)),
            Field("Left today", f"{left} of {contest.rules.entries_a_day}"),
            *([Field("Dev perplexity", wording.exact_text(entry.dev))] if entry.dev else []),
            *(
                [Field("Public score", bold(wording.public_text(best.public)))]
                if entry.dev and best and best.public
                else []
            ),
        ],
        buttons=[
            Button("My entries", "contest entries", this),
            Button("Leaderboard", "leaderboard", {**this, "board": entry.board}),
        ],
        data={
            **facts(contest, entry),
            "score": best.public if best and entry.dev else None,
            "left_today": left,
        },
    )


def _verdict(entry: Entry, best: Entry | None) -> Text:
    if entry.void:
        return "The staff have voided this entry, so it does not count."
    if entry.dev is None:
        return "Received in time. It is waiting to be scored; `!contest entries` will have the result."
    if entry == best:
        return "Scored. This is your best so far."
    return (
        f"Scored. It is no real gain on entry {best and best.number}, so your public score stays. "
        f"If you trust it more, `!contest pick {entry.number}` makes it your final entry."
    )


def _status(entry: Entry, counted: set[Entry | None]) -> str:
    if entry.void or entry.state != "scored":
        return "void" if entry.void else "waiting" if entry.state == "queued" else entry.state
    return (wording.public_text(entry.public) if entry.public else "no gain") + " ★" * (entry in counted)


def _place(standings: Standings, team_id: int, board: str) -> list[Field]:
    rows = [row for row in standings.rows(board) if row.team_id]
    row = next((row for row in rows if row.team_id == team_id), None)
    if not row:
        return []
    score = (
        f"final score {wording.exact_text(row.score)}"
        if standings.is_final
        else f"public score {wording.public_text(row.score)}"
    )
    return [
        Field(
            board.capitalize(), f"Rank {row.rank}{' (tied)' * row.tied} of {len(rows)}, {score}", inline=False
        )
    ]


@command(
    "contest entries",
    "List your team's entries, rank and deadline",
    Member("member", "For staff: whose"),
    CONTEST,
    section="Contests",
    examples=["contest entries"],
    private=True,
)
def list_entries(context: Context, member: int | None, contest: str | None) -> Reply:
    member_id, now = member or context.caller.user_id, context.caller.sent_at
    found = find(context, contest, staff=member_id != context.caller.user_id, reading=True)
    marking.catch_up(context, found)
    with context.app.store.read() as db:
        standings = Standings(db, found := current(db, found), now)
        if not (team := teams.of_member(db, found.id, member_id)):
            if member:
                raise Refusal("That member has not joined the contest. `!contest grades` lists who has.")
            return Reply(
                "You have no entries yet. `!submit` makes the first.",
                wording.title(found),
                data={"entries": []},
            )
        fields = [field for board in standings.boards for field in _place(standings, team.id, board)]
    own, deadline = standings.entries[team.id], schedule.deadline_of(found, team)
    counted = {entering.final_entry(own, board) for board in standings.boards}
    if now <= deadline:
        fields.append(
            Field("Left today", f"{entering.left_today(found, own, now)} of {found.rules.entries_a_day}")
        )
        fields += [Field("Deadline", moment(deadline))] if found.deadline else []
    listed = [entry for entry in own if entry in counted or entry.void or entry in own[-SHOWN:]]
    rows = [
        [
            str(entry.number),
            _short(entry),
            wording.exact_text(entry.dev) if entry.dev else "",
            _status(entry, counted),
        ]
        for entry in listed
    ]
    fields += [Field(f"Entry {e.number}", literal(e.note), inline=False) for e in reversed(own) if e.void]
    rejected = [entry for entry in listed if entry.note and not entry.void]
    notes: list[Text] = [[f"Entry {e.number}: ", literal(e.note)] for e in rejected[-REJECTIONS_SHOWN:]]
    name = bold(standings.real_names[team.id])
    return Reply(
        [
            name,
            [", on the board as ", bold(team.pseudonym)] if found.rules.pseudonyms else "",
            "" if own else " has no entries yet.",
        ],
        wording.title(found, "entries"),
        tables=[Table(["#", "Entry", "Dev", "Public"], rows)] if rows else [],
        fields=fields,
        notes=notes,
        footer="★ counts for the final score" * any(counted),
        data={
            "entries": [
                {**facts(found, e), "public": e.public, "final_entry": e in counted, "note": e.note}
                for e in own
            ]
        },
    )


def _short(entry: Entry) -> str:
    label = (
        entry.label.replace("order=", "").replace(" smoothing=", " ")
        if entry.kind == "recipe"
        else entry.label
    )
    return shortened(label, 28)


@command(
    "contest pick",
    "Choose the entry that gets your final score",
    ENTRY,
    CONTEST,
    section="Contests",
    examples=["contest pick"],
    details=(
        "`!contest pick 12` picks entry 12, and later entries do not change that. "
        "With no number, your best public entry counts again."
    ),
    private=True,
)
def pick(context: Context, entry: int | None, contest: str | None) -> Reply:
    with changing(context, find(context, contest)) as (db, found):
        chosen = entering.pick(db, found, context.caller.user_id, entry, context.caller.sent_at)
    if not chosen:
        return Reply(
            "Your best public entry counts for the final score.", wording.title(found), data={"entry": None}
        )
    text: Text = [
        f"Entry {chosen.number}, ",
        literal(chosen.label),
        ", counts for the final score, even if you send a better one.",
    ]
    return Reply(
        joined([text, "`!contest pick` with no number goes back to your best."]),
        wording.title(found),
        data={"entry": chosen.number},
    )
