"""Starts recorded jobs in turn, and sees that each one ends, whatever dies."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic

from bot.jobs.executor import Cancelled, Executor, WorkerDied
from bot.jobs.presence import Presence
from bot.jobs.ticket import Kind, Outcome, Ticket
from bot.store import jobs, places
from bot.store.database import Db, Store
from lm.errors import Refusal

MAX_ATTEMPTS = 3
TICK_SECONDS = 0.5  # How soon another process's cancellation is noticed.
UPKEEP_SECONDS = 5.0

CANCELLED = "It was cancelled."
KEPT_DYING = f"Its process died {MAX_ATTEMPTS} times, perhaps for lack of memory. Try it with less text."
ABANDONED = "The terminal that ran it was closed. Start it again."

log = logging.getLogger(__name__)


class AlreadyQueued(Refusal):
    """An unfinished job of this kind has the same key."""


class JobQueue(Generic[Outcome]):
    """Any process runs the jobs that it attends. The one that is `serving`, the bot, runs all the others.

    `explain` turns a job's error into its outcome, and `on_end` hears of each ticket that gets one.
    """

    def __init__(
        self,
        store: Store,
        executor: Executor,
        kinds: Iterable[Kind[Outcome]],
        workers: int,
        explain: Callable[[Exception], Outcome],
        on_end: Callable[[Ticket[Outcome]], None] = lambda ticket: None,
    ) -> None:
        self.serving = False
        self.tickets: dict[int, Ticket[Outcome]] = {}  # Added to only inside a write transaction.
        self._store = store
        self._executor = executor
        self._kinds = {kind.name: kind for kind in kinds}
        self._workers = workers
        self._explain = explain
        self._on_end = on_end
        self._presence = Presence(store.path.parent)
        self._threads = ThreadPoolExecutor(workers * len(self._kinds) or 1, "job")
        self._wake = threading.Event()
        self._closing = False
        self._scheduler = threading.Thread(target=self._schedule, name="job-queue", daemon=True)
        self._scheduler.start()

    def submit(
        self,
        kind: str,
        channel_id: int,
        options: Mapping[str, Any],
        *,
        attended: bool,
        key: str | None = None,
        place_id: int | None = None,
    ) -> Ticket[Outcome]:
        """Record a job. Inside a write transaction, it is a part of that one."""
        limits = self._kinds[kind]
        with self._store.write() as db:
            self._recover(db)
            if key and (twin := jobs.with_key(db, kind, key)):
                raise AlreadyQueued(
                    f"That is already under way as job {twin.id}. See or cancel it with `!jobs`."
                )
            if jobs.count_unfinished(db, kind, places.server_of(db, channel_id)) >= limits.per_server:
                raise Refusal(
                    f"This server's queue is full: {limits.per_server:,} `{kind}` jobs are unfinished. "
                    "Wait for one to end, or see `!jobs`."
                )
            if jobs.count_unfinished(db, kind) >= limits.overall:
                raise Refusal(f"The bot's queue of `{kind}` jobs is full. Try again in a few minutes.")
            runner = self._presence.name if attended else None
            job = jobs.add(db, kind, channel_id, options, key=key, runner=runner, place_id=place_id)
            ticket = self.tickets[job.id] = Ticket(job, self._store, self._executor)
        self._wake.set()
        return ticket

    def cancel(self, job_id: int) -> bool:
        """Cancel any process's job, and say whether it was still unfinished."""
        with self._store.write() as db:
            cancelled = jobs.finish(db, job_id, "cancelled", CANCELLED)
        self._wake.set()
        return cancelled

    def recover(self) -> None:
        """Deal with the jobs of processes that have died."""
        with self._store.read() as db:
            any_orphan = bool(self._orphans(db))
        if any_orphan:
            with self._store.write() as db:
                self._recover(db)

    def close(self) -> None:
        """Stop the running jobs. The bot's go back into the queue for its next start."""
        self._closing = True
        self._wake.set()
        self._scheduler.join()
        for ticket in list(self.tickets.values()):
            ticket.cancel.set()
        self._threads.shutdown()
        for ticket in list(self.tickets.values()):
            self._end(ticket, self._explain(_postponed(ticket.job)), announce=False)
        self._executor.close()
        self._presence.close()

    def _schedule(self) -> None:
        upkeep_at, failing = 0.0, False
        while not self._closing:
            self._wake.clear()
            try:
                if time.monotonic() >= upkeep_at:
                    upkeep_at = time.monotonic() + UPKEEP_SECONDS
                    self.recover()
                    self._record_progress()
                self._stop_cancelled()
                for kind in self._kinds:
                    while not self._closing and self._start_next(kind):
                        pass
                failing = False
            except Exception:  # Such as a full disk. The next tick tries again.
                if not failing:
                    log.exception("The job queue is held up")
                failing = True
            self._wake.wait(TICK_SECONDS)

    def _start_next(self, kind: str) -> bool:
        if (
            sum(each.running and each.job.kind == kind for each in list(self.tickets.values()))
            >= self._workers
        ):
            return False
        turn = (kind, self._presence.name, self.serving)
        with self._store.read() as db:
            if not jobs.next_in_turn(db, *turn):
                return False
        with self._store.write() as db:
            job = jobs.next_in_turn(db, *turn)
            if not job or (job.id in self.tickets and self.tickets[job.id].running):
                return False
            job = jobs.start(db, job, self._presence.name)
            ticket = self.tickets.setdefault(job.id, Ticket(job, self._store, self._executor))
        ticket.job, ticket.running = job, True
        ticket.report = ("Starting" if job.attempt == 1 else "Starting again after an interruption", None)
        self._threads.submit(self._perform, ticket)
        return True

    def _perform(self, ticket: Ticket[Outcome]) -> None:
        job = ticket.job
        log.info("Job %d (%s) starts, attempt %d", job.id, job.kind, job.attempt)
        try:
            try:
                outcome = self._kinds[job.kind].perform(ticket)
            except Exception as error:
                self._settle_failure(ticket, error)
            else:
                with self._store.write() as db:
                    jobs.finish(db, job.id, "done")
                log.info("Job %d is done", job.id)
                self._end(ticket, outcome)
        except Exception as error:  # The store cannot be written. Recovery takes the job up when it can.
            self._end(ticket, self._explain(error))
        self._wake.set()

    def _settle_failure(self, ticket: Ticket[Outcome], error: Exception) -> None:
        job, state, note = ticket.job, "failed", ""
        log.info("Job %d stopped: %s", job.id, type(error).__name__)
        with self._store.write() as db:
            if self._closing and not job.attended and jobs.requeue(db, job.id, job.attempt - 1):
                return
            if (
                isinstance(error, WorkerDied)
                and job.attempt < MAX_ATTEMPTS
                and jobs.requeue(db, job.id, job.attempt)
            ):
                ticket.running = False
                return
            if isinstance(error, Cancelled | WorkerDied):
                state, note = (
                    ("cancelled", CANCELLED) if isinstance(error, Cancelled) else ("failed", KEPT_DYING)
                )
                error = Refusal(f"Job {job.id} did not finish. {note}")
            jobs.finish(db, job.id, state, note)  # type: ignore[arg-type]
        self._end(ticket, self._explain(error))

    def _end(self, ticket: Ticket[Outcome], outcome: Outcome, announce: bool = True) -> None:
        ticket.outcome = outcome
        if announce:
            self._on_end(ticket)
        self.tickets.pop(ticket.job.id, None)
        ticket.ended.set()

    def _stop_cancelled(self) -> None:
        with self._store.read() as db:
            if not self._stale(db):
                return
        with self._store.write() as db:  # This waits for a submission that is not yet committed.
            for ticket in self._stale(db):
                job = jobs.get(db, ticket.job.id)
                if not ticket.running:
                    note = job.note if job else CANCELLED
                    self._end(ticket, self._explain(Refusal(f"Job {ticket.job.id} did not finish. {note}")))
                elif not job or job.state != "done":
                    ticket.cancel.set()

    def _stale(self, db: Db) -> list[Ticket[Outcome]]:
        held = self.tickets.copy()
        return [held[job_id] for job_id in held.keys() - jobs.unfinished_ids(db)] if held else []

    def _orphans(self, db: Db) -> list[jobs.Job]:
        def is_held(job: jobs.Job) -> bool:
            if job.runner == self._presence.name:
                return job.id in self.tickets
            return self._presence.is_alive(str(job.runner))

        return [job for job in jobs.taken(db) if not is_held(job)]

    def _recover(self, db: Db) -> None:
        for job in self._orphans(db):
            log.info("Job %d was interrupted", job.id)
            if job.attended or job.attempt >= MAX_ATTEMPTS:
                jobs.finish(db, job.id, "failed", ABANDONED if job.attended else KEPT_DYING)
            else:
                jobs.requeue(db, job.id, job.attempt)

    def _record_progress(self) -> None:
        """For `jobs` in other processes. The text of a report may quote the corpus, so it stays in memory."""
        if running := [ticket for ticket in list(self.tickets.values()) if ticket.running]:
            with self._store.write() as db:
                for ticket in running:
                    jobs.set_fraction(db, ticket.job.id, ticket.report[1])


def _postponed(job: jobs.Job) -> Refusal:
    return Refusal(
        f"The bot is stopping. Job {job.id} runs when it is back." if not job.attended else ABANDONED
    )
