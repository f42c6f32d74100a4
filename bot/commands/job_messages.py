"""Keeps each job's one Discord message up to date: waiting, progress, and how it ended."""

from __future__ import annotations

import dataclasses
import logging
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.commands.reply import Button, Reply, Status, progress_text
from bot.store import jobs

if TYPE_CHECKING:
    from bot.commands.app import App, Outbox
    from bot.jobs.ticket import Ticket

LOOK_SECONDS = 0.25
EDIT_SECONDS = 3.0
RETRY_SECONDS = 15.0
ENDING_TRIES = 8
OPENING_SECONDS = 20.0  # How long the command's own reply is awaited before a message is posted instead.

log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Message:
    id: int | None = None
    awaited_until: float = 0.0
    edit_at: float = 0.0
    report: tuple[str, float | None] | None = None
    outcome: Reply | None = None
    tries: int = 0
    retry_at: float = 0.0

    def remember(self, message_id: int) -> None:
        self.id = message_id

    def edit(self, outbox: Outbox, place_id: int, reply: Reply) -> bool:
        return self.id is not None and outbox.edit(place_id, self.id, reply)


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
        return dataclasses.replace(self._progress(ticket.job, *message.report), on_sent=message.remember)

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
                self._closing.wait(RETRY_SECONDS)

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
        if not message.id and time.time() < message.awaited_until:
            return
        if job.state != "running" and not ticket:
            self._show_ending(outbox, job, message)
        elif ticket and ticket.report != message.report and time.monotonic() >= message.edit_at:
            self._show_progress(outbox, job, message, ticket.report)

    def _show_progress(
        self, outbox: Outbox, job: jobs.Job, message: _Message, report: tuple[str, float | None]
    ) -> None:
        assert job.place_id
        message.report, reply = report, self._progress(job, *report)
        if message.id:
            shown = message.edit(outbox, job.place_id, reply)
        else:
            shown = bool(outbox.post(job.place_id, dataclasses.replace(reply, on_sent=message.remember)))
        message.edit_at = time.monotonic() + (EDIT_SECONDS if shown else RETRY_SECONDS)

    def _show_ending(self, outbox: Outbox, job: jobs.Job, message: _Message) -> None:
        """In a new message, if the old one was deleted."""
        assert job.place_id
        if time.monotonic() < message.retry_at:
            return
        reply = message.outcome or self._ending(job)
        shown = message.edit(outbox, job.place_id, reply) or outbox.post(job.place_id, reply)
        message.tries, message.retry_at = message.tries + 1, time.monotonic() + RETRY_SECONDS
        if shown or message.tries >= ENDING_TRIES:
            with self._app.store.write() as db:
                jobs.set_message(db, job.id, None, None)

    def _progress(self, job: jobs.Job, text: str, fraction: float | None) -> Reply:
        cancel = Button("Cancel", "jobs cancel", {"job": job.id})
        return Reply(
            progress_text(text, fraction),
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
