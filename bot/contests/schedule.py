"""When a contest takes entries, when its final scores are due, and what an outage does to both."""

import math
from enum import IntEnum

from bot.contests.times import span_text, written
from bot.store.contests import audit, contests, entries, teams
from bot.store.contests.contests import Contest
from bot.store.contests.teams import Team
from bot.store.database import Db
from lm.errors import Refusal

HOUR, DAY = 3600, 86400
PROTECTED_SECONDS = HOUR  # Before a deadline.
DEADLINE_MOVED = "moved the deadline"  # In the audit log.
FILES_KEPT_DAYS, KEPT_DAYS, IDLE_DAYS = 30, 180, 365


class Stage(IntEnum):
    UPCOMING = 0
    OPEN = 1
    LAST_DAY = 2
    LAST_HOUR = 3
    CLOSED = 4  # But for extensions.
    UNWATCHED = 5  # The last deadline has passed, and the bot has not been connected since.
    SCORING = 6
    FINAL = 7


def deadline_of(contest: Contest, team: Team | None) -> float:
    return _later(contest.deadline, team.extension if team else None)


def last_deadline(contest: Contest) -> float:
    return _later(contest.deadline, contest.last_extension)


def _later(deadline: float | None, extension: float | None) -> float:
    return math.inf if deadline is None else max(deadline, extension or 0)


def _has_passed(contest: Contest, deadline: float, now: float) -> bool:
    """Until the bot has looked at the clock after a deadline, an outage may still move it."""
    return now > deadline and (contest.seen_at is None or contest.seen_at >= deadline)


def is_over(contest: Contest, now: float) -> bool:
    return _has_passed(contest, last_deadline(contest), now)


def stage(db: Db, contest: Contest, now: float) -> Stage:
    """A command gives the time of its message. So whoever has seen a final score can send nothing in time,
    even if this machine's clock differs from Discord's."""
    deadline = deadline_of(contest, None)
    if is_over(contest, now):
        return Stage.SCORING if entries.queued(db, contest.id) else Stage.FINAL
    if now > deadline:
        return Stage.UNWATCHED if now > last_deadline(contest) else Stage.CLOSED
    if now < contest.starts_at:
        return Stage.UPCOMING
    return (
        Stage.OPEN if deadline - now > DAY else Stage.LAST_DAY if deadline - now > HOUR else Stage.LAST_HOUR
    )


def require_started(contest: Contest, sent_at: float) -> None:
    if sent_at < contest.starts_at:
        raise Refusal(
            f"The contest starts at {written(contest.starts_at, contest.rules.zone)}. Come back then."
        )


def require_in_time(contest: Contest, team: Team | None, sent_at: float) -> None:
    """By the time of the message, however late the bot gets to it."""
    if sent_at > (deadline := deadline_of(contest, team)):
        raise Refusal(
            f"The contest closed at {written(deadline, contest.rules.zone)}, so nothing was changed. "
            "Ask the staff if you need an extension."
        )


def after_outage(deadline: float, down_at: float, up_at: float) -> float:
    """The deadline, with the part of its last hour that was lost given back once the bot is up."""
    lost = min(up_at, deadline) - max(down_at, deadline - PROTECTED_SECONDS)
    return max(deadline, up_at) + lost if lost > 0 else deadline


def keep_time(db: Db, now: float, longest_silence: float) -> None:
    """Note that the bot is connected. A longer silence since the last call was an outage."""
    for contest in contests.every(db):
        # A channel of the terminal does not depend on the bot.
        if contest.channel_id < 0 or is_over(contest, now) or now <= (contest.seen_at or 0):
            continue
        if contest.seen_at is not None and now - contest.seen_at > longest_silence:
            _give_back(db, contest, contest.seen_at, now)
        contests.update(db, contest.id, seen_at=now)


def _give_back(db: Db, contest: Contest, down_at: float, up_at: float) -> None:
    def moved(deadline: float | None, action: str) -> float | None:
        if deadline is None or (later := after_outage(deadline, down_at, up_at)) == deadline:
            return None
        detail = f"to {written(later, contest.rules.zone)}, after an outage of {span_text(up_at - down_at)}"
        audit.add(db, contest.id, audit.BOT, action, detail)
        return later

    for team in teams.of_contest(db, contest.id):
        if until := moved(team.extension, "moved an extension"):
            teams.extend(db, team.id, until)
    if until := moved(contest.deadline, DEADLINE_MOVED):
        contests.update(db, contest.id, deadline=until)


def expire(db: Db, now: float) -> bool:
    """Delete what has been kept long enough, and say whether there was any."""
    deleted = False
    for contest in contests.every(db):
        ended_at = last_deadline(contest)
        if ended_at == math.inf:
            ended_at = max(contest.starts_at, entries.last_sent_at(db, contest.id) or 0) + IDLE_DAYS * DAY
            if now > ended_at:
                contests.update(db, contest.id, deadline=ended_at)
        if now > ended_at + KEPT_DAYS * DAY:
            contests.delete(db, contest.id)
            deleted = True
        elif now > ended_at + FILES_KEPT_DAYS * DAY and (files := entries.file_sizes(db, contest.id)):
            entries.delete_files(db, files)
            deleted = True
    return deleted
