"""The connected bot's sign of life, by whose gaps an outage is measured."""

import time

from bot.commands.app import App
from bot.contests import schedule
from bot.store.contests import contests
from bot.store.contests.contests import Contest

BEAT_SECONDS = 3
LONGEST_SILENCE = 4 * BEAT_SECONDS


class Clock:
    def __init__(self, app: App) -> None:
        self._app = app
        self._last: float | None = None

    def beat(self) -> None:
        with self._app.store.read() as db:
            running = any(not schedule.is_over(contest, time.time()) for contest in contests.every(db))
        if running:
            with self._app.store.write() as db:  # However quick a restart was, it lost that time.
                schedule.keep_time(db, time.time(), 0 if self._last is None else LONGEST_SILENCE)
        self._last = time.time()

    def is_behind(self, contest: Contest) -> bool:
        """Whether the bot has come back, or passed a deadline, since it last looked at the contest."""
        if contest.seen_at is None or schedule.is_over(contest, now := time.time()):
            return False
        passed = now > schedule.last_deadline(contest)
        return passed or self._last is None or now - contest.seen_at > LONGEST_SILENCE
