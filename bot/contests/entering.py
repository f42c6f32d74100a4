"""Accepting entries and recording their results. Call these inside a write transaction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.contests import roster, schedule
from bot.contests.submission import KINDS, Submission
from bot.contests.times import day_around, written
from bot.store.contests import entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.entries import Entry
from bot.store.database import Db
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.contests.scoring import Result

INVALID_ENTRIES_KEPT = 20  # A team's. They are free, so nothing else bounds them.
FILE_BYTES_KEPT = 1 << 30  # A contest's. Past it the oldest files go, but for those that count.


def require_allowed(contest: Contest, kind: str) -> None:
    if kind not in contest.rules.kinds:
        allowed = " and ".join(KINDS[each] for each in contest.rules.kinds)
        raise Refusal(f"This contest takes {allowed}, not {KINDS[kind]}. Nothing was entered.")


def left_today(contest: Contest, own: Sequence[Entry], moment: float) -> int:
    start, end = day_around(moment, contest.rules.zone)
    used = sum(entry.is_charged and start <= entry.sent_at < end for entry in own)
    return max(contest.rules.entries_a_day - used, 0)


def accept(
    db: Db, contest: Contest, member_id: int, name: str, submission: Submission, digest: str, sent_at: float
) -> tuple[Entry, bool]:
    """The entry, and whether it is new. Sending the same again, as after a lost reply, costs nothing."""
    schedule.require_started(contest, sent_at)
    schedule.require_in_time(contest, teams.of_member(db, contest.id, member_id), sent_at)
    require_allowed(contest, submission.kind)
    student = roster.enrol(db, contest, member_id, name, sent_at)
    own = entries.of_team(db, student.team_id)
    if twin := next((entry for entry in own if entry.digest == digest and entry.is_charged), None):
        return twin, False
    if not left_today(contest, own, sent_at):
        renewed = written(day_around(sent_at, contest.rules.zone)[1], contest.rules.zone)
        raise Refusal(
            f"Your team has reached the limit of {contest.rules.entries_a_day} scored entries a day, so this "
            f"one was not entered. The next day begins at {renewed}. `!contest check` is always free."
        )
    kind, board, label, content = submission
    entry = entries.add(db, contest.id, student.team_id, member_id, kind, board, label, digest, sent_at)
    if content:
        entries.save_file(db, entry.id, content)
    return entry, True


def record(db: Db, entry: Entry, result: Result) -> None:
    entries.save_losses(db, entry.id, result.public, result.final)
    scores = {"dev": result.dev, "behaviour": result.behaviour, "scorings": entry.scorings + 1}
    entries.update(db, entry.id, state="scored", note=entry.note if entry.void else "", **scores)
    if entry.team_id is None:
        from bot.contests.losses import Losses

        entries.update(db, entry.id, public=Losses.unpack(result.public).rounded)
    else:
        climb(db, entry.team_id)
        _make_room(db, entry.contest_id)


def reject(db: Db, entry: Entry, state: entries.State, reason: str) -> None:
    """It costs its team nothing. One that has scores from before keeps them."""
    if entry.dev is not None:
        entries.update(db, entry.id, state="scored")
    else:
        entries.update(db, entry.id, state=state, note=reason, picked=False)
        if state == "invalid":
            entries.delete_files(db, [entry.id])
    if entry.team_id is not None:
        climb(db, entry.team_id)
        entries.trim_invalid(db, entry.team_id, INVALID_ENTRIES_KEPT)


def climb(db: Db, team_id: int) -> None:
    """Work out afresh which of a team's entries were real gains, in the order of their arrival."""
    from bot.contests.losses import Losses, is_real_gain

    own = entries.of_team(db, team_id)
    packed = entries.losses(db, [entry.id for entry in own if entry.competes], "public")
    best: dict[str, Losses] = {}
    for entry in own:
        public = None
        if entry.id in packed:
            losses = Losses.unpack(packed[entry.id])
            if entry.board not in best or is_real_gain(losses, best[entry.board]):
                best[entry.board], public = losses, losses.rounded
        if public != entry.public:
            entries.update(db, entry.id, public=public)


def best_entry(own: Sequence[Entry], board: str) -> Entry | None:
    """The team's last real gain."""
    return next((e for e in reversed(own) if e.board == board and e.public is not None and e.competes), None)


def final_entry(own: Sequence[Entry], board: str) -> Entry | None:
    picked = next((entry for entry in own if entry.board == board and entry.picked and entry.competes), None)
    return picked or best_entry(own, board)


def pick(db: Db, contest: Contest, member_id: int, number: int | None, sent_at: float) -> Entry | None:
    """Choose the team's final entry on that entry's board or, with no number, go back to the best."""
    team = teams.of_member(db, contest.id, member_id)
    schedule.require_in_time(contest, team, sent_at)
    own = entries.of_team(db, team.id) if team else []
    chosen = next((entry for entry in own if entry.number == number), None)
    if number and not (chosen and not chosen.void and chosen.state in ("queued", "scored")):
        raise Refusal(f"Your team has no valid entry {number}. `!contest entries` lists them.")
    for entry in own:
        if entry == chosen or (entry.picked and (chosen is None or entry.board == chosen.board)):
            entries.update(db, entry.id, picked=entry == chosen)
    return chosen


def _make_room(db: Db, contest_id: int) -> None:
    sizes = entries.file_sizes(db, contest_id)
    excess = sum(sizes.values()) - FILE_BYTES_KEPT
    for entry_id, size in sizes.items():
        if excess <= 0:
            return
        entry = entries.get(db, entry_id)
        if entry and entry.team_id and entry.state != "queued":
            own = entries.of_team(db, entry.team_id)
            if entry not in (best_entry(own, entry.board), final_entry(own, entry.board)):
                entries.delete_files(db, [entry_id])
                excess -= size
