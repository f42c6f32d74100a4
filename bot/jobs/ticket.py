"""A job as the process that runs it, or waits for it, holds it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bot.jobs.executor import Cancelled, Executor, Work
from bot.store import jobs
from bot.store.database import Db, Store

Outcome = TypeVar("Outcome")


class Ticket(Generic[Outcome]):
    def __init__(self, job: jobs.Job, store: Store, executor: Executor) -> None:
        self.job = job
        self.report: tuple[str, float | None] = ("Waiting for its turn", None)
        self.outcome: Outcome | None = None
        self.ended = threading.Event()
        self.cancel = threading.Event()
        self.running = False
        self._store = store
        self._executor = executor

    def progress(self, text: str, fraction: float | None = None) -> None:
        """Say where the job is. Raises Cancelled once it should stop."""
        if self.cancel.is_set():
            raise Cancelled
        self.report = (text, fraction)

    def execute(self, work: Work, snapshot: Any, check: Callable[[], None] | None = None) -> Any:
        """`work(snapshot, progress)` in another process. `check` runs here before each of its reports
        is accepted, and may stop it with a Refusal."""

        def progress(text: str, fraction: float | None = None) -> None:
            if check:
                check()
            self.progress(text, fraction)

        return self._executor.run(work, snapshot, progress, self.cancel)

    @contextmanager
    def publishing(self) -> Iterator[Db]:
        """The transaction that saves the result and marks the job done, so that it counts exactly once.
        Raises Cancelled if the job was cancelled or its channel purged."""
        with self._store.write() as db:
            if not jobs.finish(db, self.job.id, "done"):
                raise Cancelled
            yield db


@dataclass(frozen=True)
class Kind(Generic[Outcome]):
    """Each kind has its own workers, so scoring an entry never waits behind an hour of training."""

    name: str
    perform: Callable[[Ticket[Outcome]], Outcome]
    per_server: int  # Unfinished jobs.
    overall: int
