"""Keeps each job's one Discord message up to date: waiting, progress, and how it ended."""

from __future__ import annotations

import dataclasses
import logging
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.commands.reply import Button, Reply, Status
from bot.commands.text import code, joined, literal
from bot.store import jobs

if TYPE_CHECKING:
    from bot.commands.app import App, Outbox
    from bot.jobs.ticket import Ticket

LOOK_SECONDS = 0.25
EDIT_SECONDS = 3.0
OPENING_SECONDS = 20.0  # How long the command's own reply is awaited before a message is posted instead.
BAR_CELLS = 16

log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Message:
    id: int | None = None
    awaited_until: float = 0.0
    edit_at: float = 0.0
    report: tuple[str, float | None] | None = None
    outcome: Reply | None = None


class JobMessages:
    """The store says which messages are behind, so they catch up after a restart too."""

    def __init__(self, app: App, titles: Mapping[str, str]) -> None:
        self._app = app
        self._titles = titles
        self._messages: dict[int, _Message] = {}
        self._tickets: Mapping[int, Ticket[Reply]] = {}
        self._closing = threading.Event()
        self._started = threading.Lock()
        self._thread = threading.Thread(target=self._keep_up, name="job-messages", daemon=True)

    def start(self, tickets: Mapping[int, Ticket[Reply]]) -> None:
        if self._started.acquire(blocking=False):
            self._tickets = tickets
            self._thread.start()

    def opening(self, ticket: Ticket[Reply]) -> Reply:
        """The command's reply, which becomes the job's message."""
        message = self._message(ticket.job)
        message.report = ticket.report

        def remember(message_id: int) -> None:
            message.id = message_id

        return dataclasses.replace(self._progress(ticket.job, *message.report), on_sent=remember)

    def ended(self, ticket: Ticket[Reply]) -> None:
        if ticket.job.place_id:
            self._message(ticket.job).outcome = ticket.outcome

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(EDIT_SECONDS)

    def _message(self, job: jobs.Job) -> _Message:
        awaited_until = job.created_at + OPENING_SECONDS
        return self._messages.setdefault(job.id, _Message(job.message_id, awaited_until))

    def _keep_up(self) -> None:
        while not self._closing.wait(LOOK_SECONDS):
            try:
                if outbox := self._app.outbox:
                    self._record_ids()
                    with self._app.store.read() as db:
                        behind = jobs.to_show(db)
                    for job in behind:
                        self._update(outbox, job)
            except Exception:
                log.exception("A job's message was not updated")
                self._closing.wait(OPENING_SECONDS)

    def _record_ids(self) -> None:
        for job_id, message in self._messages.copy().items():
            with self._app.store.read() as db:
                job = jobs.get(db, job_id)
            if not job or not job.place_id:
                del self._messages[job_id]
            elif message.id != job.message_id:
                with self._app.store.write() as db:
                    jobs.set_message(db, job_id, job.place_id, message.id)

    def _update(self, outbox: Outbox, job: jobs.Job) -> None:
        ticket, message = self._tickets.get(job.id), self._message(job)
        assert job.place_id
        if not message.id and time.time() < message.awaited_until:
            return
        if job.state != "running" and not ticket:
            reply = message.outcome or self._ending(job)
            if not (message.id and outbox.edit(job.place_id, message.id, reply)):
                outbox.post(job.place_id, reply)
            with self._app.store.write() as db:
                jobs.set_message(db, job.id, None, None)
        elif ticket and ticket.report != message.report and time.monotonic() >= message.edit_at:
            message.report, message.edit_at = ticket.report, time.monotonic() + EDIT_SECONDS
            reply = self._progress(job, *message.report)
            if not message.id:
                message.id = outbox.post(job.place_id, reply)
            else:
                outbox.edit(job.place_id, message.id, reply)

    def _progress(self, job: jobs.Job, text: str, fraction: float | None) -> Reply:
        lines = [literal(text)]
        if fraction is not None:
            filled = round(BAR_CELLS * min(max(fraction, 0), 1))
            lines.insert(0, code(f"{'█' * filled}{'░' * (BAR_CELLS - filled)} {fraction:.0%}"))
        cancel = Button("Cancel", "jobs cancel", {"job": job.id})
        return Reply(
            joined(lines),
            self._titles[job.kind],
            footer=f"Job {job.id}",
            buttons=[cancel],
            data={"job": job.id},
        )

    def _ending(self, job: jobs.Job) -> Reply:
        """For a job whose own reply was lost with the process that made it."""
        if job.state == "done":
            return Reply(f"Job {job.id} is done.", self._titles[job.kind])
        return Reply(f"Job {job.id} did not finish. {job.note}".strip(), status=Status.REFUSED)
