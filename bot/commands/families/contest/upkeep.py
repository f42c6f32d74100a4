"""What the running bot does for contests by itself: keeping time, scoring, announcing and expiring."""

import dataclasses
import time

from bot.commands.app import App
from bot.commands.classroom import classroom_of
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.clock import BEAT_SECONDS, Clock
from bot.commands.families.contest.joining import invitation
from bot.commands.families.contest.leaderboard import board_reply
from bot.commands.families.contest.receipts import rejection
from bot.commands.reply import Button, Reply
from bot.commands.spec import chore
from bot.contests import exposure, schedule
from bot.contests.schedule import Stage
from bot.contests.standings import Standings
from bot.store import compaction, jobs
from bot.store.contests import audit, contests, entries
from bot.store.contests.contests import Contest
from bot.store.database import Db

SETTLING_SECONDS = 30  # For entries that were sent in time and are still on their way.
RETRY_SECONDS = 600  # After a channel refused an announcement.


@chore(BEAT_SECONDS)
def keep_contest_time(app: App) -> None:
    if (classroom := classroom_of(app)) and classroom.is_connected():
        app.service(Clock).beat()


@chore(5)
def score_waiting_entries(app: App) -> None:
    """Those whose job was lost, as with a closed terminal, and those that staff want scored again."""
    with app.store.read() as db:
        waiting = [
            (contest, entry_id)
            for contest in contests.every(db)
            for entry_id in entries.queued(db, contest.id)
        ]
        jobless = [
            (contest, entry_id)
            for contest, entry_id in waiting
            if not jobs.with_key(db, "score", str(entry_id))
        ]
    for contest, entry_id in jobless:
        marking.enqueue(app, contest, entry_id, attended=False)


@chore(5)
def tell_of_invalid_entries(app: App) -> None:
    """A student who got only a receipt must hear at once that the entry does not count."""
    with app.store.read() as db:
        untold = [(entry, contests.get(db, entry.contest_id)) for entry in entries.untold(db)]
    if not (untold and (classroom := classroom_of(app))):
        return
    for entry, contest in untold:
        if contest and entry.member_id and not entry.is_charged:
            classroom.tell(entry.member_id, rejection(contest, entry))
    with app.store.write() as db:
        for entry, _ in untold:
            entries.update(db, entry.id, untold=False)


class _Refusals(dict[int, float]):
    """When each contest's channel last refused an announcement."""

    def __init__(self, app: App) -> None:
        super().__init__()


@chore(5)
def announce_contests(app: App) -> None:
    refusals, now = app.service(_Refusals), time.time()
    with app.store.read() as db:
        heard = [
            each
            for each in contests.every(db)
            if each.channel_id > 0 and now > refusals.get(each.id, 0) + RETRY_SECONDS
        ]
        heard = [contest for contest in heard if not app.service(Clock).is_behind(contest)]
        due = [(contest, news) for contest in heard if (news := _news(db, contest, now))]
    for contest, (stage, reply) in due:
        if not app.outbox:
            return
        if app.outbox.post(contest.place_id, reply):
            with app.store.write() as db:
                contests.update(db, contest.id, announced=stage, announced_deadline=contest.deadline)
        else:
            refusals[contest.id] = now


def _news(db: Db, contest: Contest, now: float) -> tuple[Stage, Reply] | None:
    stage, deadline = schedule.stage(db, contest, now), schedule.deadline_of(contest, None)
    if stage >= Stage.CLOSED:
        last = schedule.last_deadline(contest)
        if stage <= contest.announced:
            return None
        if stage is Stage.FINAL and now > last + SETTLING_SECONDS:
            standings = Standings(db, contest, now)
            first, *others = (board_reply(standings, board) for board in standings.boards)
            second = next((reply for reply in others if any(row["rank"] for row in reply.data["rows"])), None)
            return stage, dataclasses.replace(first, follow_up=second)
        awaits_extension = stage is Stage.CLOSED and now > deadline + SETTLING_SECONDS
        return (
            (stage, Reply(wording.timing(contest, stage), wording.title(contest, "closed")))
            if awaits_extension
            else None
        )
    if stage and not contest.announced:
        return stage, invitation(contest, stage)
    if stage and contest.deadline != contest.announced_deadline:
        moved_by_bot = audit.of_contest(db, contest.id)[-1].action == schedule.DEADLINE_MOVED
        what = "more time, after an outage of the bot" if moved_by_bot else "new deadline"
    elif stage > contest.announced:
        what = "the last hour" if stage is Stage.LAST_HOUR else "the last day"
    else:
        return None
    text = [wording.timing(contest, stage), " Check which entry counts for you with `!contest entries`."]
    buttons = [Button("My entries", "contest entries", {"contest": contest.name})]
    return stage, Reply(text, wording.title(contest, what), buttons=buttons)


@chore(60)
def look_for_hidden_text(app: App) -> None:
    with app.store.read() as db:
        running = [contest for contest in contests.every(db) if not schedule.is_over(contest, time.time())]
    for contest in running:
        exposure.reviewed(app.store, contest)


@chore(3600)
def expire_contests(app: App) -> None:
    with app.store.write() as db:
        if schedule.expire(db, time.time()):
            compaction.request(db)
