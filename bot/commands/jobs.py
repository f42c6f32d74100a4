"""How a command starts a job, and how its caller follows it.

@job_kind("train", "Training a GRU")
def train_job(app: App, ticket: Ticket[Reply]) -> Reply:
    snapshot = ...  # Read afresh from the store, by ticket.job.channel_id and ticket.job.options.
    model = ticket.execute(fit, snapshot)  # fit(snapshot, progress) runs in another process.
    with ticket.publishing() as db:
        ...
    return Reply("Trained.")

def train(context: Context, minutes: float) -> Reply:
    return app_jobs(context.app).run(context, "train", {"minutes": minutes})
"""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.commands.job_messages import JobMessages
from bot.commands.reply import Reply
from bot.progress import Progress, no_progress

if TYPE_CHECKING:
    from bot.commands.app import App
    from bot.commands.context import Context
    from bot.jobs.ticket import Ticket

    Perform = Callable[[App, Ticket[Reply]], Reply]

FOLLOW_SECONDS = 0.1


@dataclasses.dataclass(frozen=True)
class JobKind:
    title: str
    perform: (
        Perform  # Runs on a thread of its own, from the top again after a crash. A Refusal fails the job.
    )
    per_server: int = 3  # Unfinished jobs.
    overall: int = 50
    cancellable: bool = True  # By moderators.


JOB_KINDS: dict[str, JobKind] = {}


def job_kind(name: str, title: str, **traits: Any) -> Callable[[Perform], Perform]:
    """Declare the decorated function, in a family's module, as what jobs of this kind do."""

    def declare(perform: Perform) -> Perform:
        JOB_KINDS[name] = JobKind(title, perform, **traits)
        return perform

    return declare


def app_jobs(app: App) -> Jobs:
    return app.service(Jobs)


class Jobs:
    def __init__(self, app: App) -> None:
        from bot.commands.catalogue import commands
        from bot.commands.dispatcher import failure
        from bot.jobs.choice import executor_for
        from bot.jobs.queue import JobQueue
        from bot.jobs.ticket import Kind

        commands()  # The families declare the kinds.
        kinds = [
            Kind(name, partial(kind.perform, app), kind.per_server, kind.overall)
            for name, kind in JOB_KINDS.items()
        ]
        self._messages = JobMessages(app, {name: kind.title for name, kind in JOB_KINDS.items()})
        self.queue = JobQueue(
            app.store,
            executor_for(app.settings),
            kinds,
            app.settings.job_workers,
            failure,
            self._messages.ended,
        )

    def serve(self) -> None:
        """Take on the jobs that no terminal attends. This is for the bot's process."""
        self.queue.serving = True
        self._messages.start(self.queue.tickets)

    def run(
        self, context: Context, kind: str, options: Mapping[str, Any], *, key: str | None = None
    ) -> Reply:
        """A command's reply. The terminal waits for the job's own. Discord gets at once the message that
        will show the job's progress and then its reply."""
        caller = context.caller
        if caller.route == "terminal":
            ticket = self.submit(kind, caller.channel_id, options, attended=True, key=key)
            reply = self.wait(ticket, context.progress)
            assert reply
            return reply
        self.serve()
        ticket = self.queue.submit(
            kind, caller.channel_id, options, attended=False, key=key, place_id=caller.place_id
        )
        return self._messages.opening(ticket)

    def submit(
        self,
        kind: str,
        channel_id: int,
        options: Mapping[str, Any],
        *,
        attended: bool,
        key: str | None = None,
    ) -> Ticket[Reply]:
        """A job without a message. In a terminal it is `attended`, and must be waited for."""
        if not attended:
            self.serve()
        return self.queue.submit(kind, channel_id, options, attended=attended, key=key)

    def wait(
        self, ticket: Ticket[Reply], progress: Progress = no_progress, seconds: float | None = None
    ) -> Reply | None:
        """The job's reply, or None if it has not ended in time. Ctrl+C cancels an attended job."""
        started = time.monotonic()
        try:
            while not ticket.ended.wait(FOLLOW_SECONDS):
                if seconds is not None and time.monotonic() - started >= seconds:
                    return None
                progress(*ticket.report)  # Also if unchanged: the display skips reports that come too soon.
        except BaseException:
            if ticket.job.attended:
                self.queue.cancel(ticket.job.id)
            raise
        return ticket.outcome

    def close(self) -> None:
        self._messages.close()
        self.queue.close()
