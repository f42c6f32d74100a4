"""The jobs that score entries and run dev checks. The entries table says what is still to be scored."""

from __future__ import annotations

import logging
import secrets
from typing import TYPE_CHECKING

from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.jobs import app_jobs, job_kind
from bot.commands.reply import Reply
from bot.contests import entering
from bot.contests.submission import Submission
from bot.store.contests import audit, contests, entries
from bot.store.contests.contests import Contest
from lm.errors import Refusal

if TYPE_CHECKING:
    from bot.contests.scoring import Invalid, Report, Result, Task
    from bot.jobs.ticket import Ticket

UNSCORABLE = "The bot failed to score it, perhaps for lack of memory. Send a smaller one, or tell the staff."

log = logging.getLogger(__name__)


def _task(app: App, contest: Contest, submission: Submission) -> Task:
    from bot.contests.scoring import Task

    with app.store.read() as db:
        if not (dataset := contests.text(db, contest.id, "dataset")):
            raise Refusal(
                "The contest's text is gone, so nothing can be scored. `!contest` shows what there is."
            )
    return Task(contest.salt, dataset, submission)


@job_kind("score", "Scoring an entry", per_server=100_000, overall=1_000_000, cancellable=False)
def score_entry(app: App, ticket: Ticket[Reply]) -> Reply:
    with app.store.read() as db:
        entry = entries.get(db, ticket.job.options["entry"])
        contest = contests.get(db, entry.contest_id) if entry else None
        if not (entry and contest and entry.state == "queued"):
            return Reply()
        submission = Submission(entry.kind, entry.board, entry.label, entries.file(db, entry.id) or b"")
    has_content = submission.content or entry.kind in ("recipe", "baseline")
    outcome = _outcome(ticket, _task(app, contest, submission)) if has_content else None
    with ticket.publishing() as db:
        from bot.contests.scoring import Invalid

        # It may have been erased meanwhile. Nothing else takes an entry out of the queue.
        if not (entry := entries.get(db, entry.id)) or entry.state != "queued":
            return Reply()
        if isinstance(outcome, Invalid):
            entering.reject(db, entry, "invalid", outcome.reason)
            if entry.dev is not None or entry.note:  # It had been scored, or had failed.
                kept = ", and kept its old scores" * (entry.dev is not None)
                action = f"found entry {entry.number or entry.label} invalid on rescoring{kept}"
                audit.add(db, contest.id, audit.BOT, action, outcome.reason, entry.member_id)
        elif outcome:
            entering.record(db, entry, outcome)
        else:
            entering.reject(db, entry, "failed", UNSCORABLE)
            if has_content:
                audit.add(db, contest.id, audit.BOT, f"failed to score entry {entry.number or entry.label}")
    return Reply()


def _outcome(ticket: Ticket[Reply], task: Task) -> Result | Invalid | None:
    """None if trying again would not help. Such an entry must not hold up the final scores for ever."""
    from bot.contests import scoring
    from bot.jobs.executor import Cancelled, WorkerDied
    from bot.jobs.queue import MAX_ATTEMPTS

    try:
        return ticket.execute(scoring.score, task)
    except (Cancelled, Refusal):
        raise
    except WorkerDied:
        if ticket.job.attempt < MAX_ATTEMPTS:
            raise
    except Exception:
        log.exception("Job %d could not score its entry", ticket.job.id)
    return None


def enqueue(app: App, contest: Contest, entry_id: int, *, attended: bool) -> Ticket[Reply] | None:
    """None if a job has the entry already."""
    from bot.jobs.queue import AlreadyQueued

    try:
        options = {"entry": entry_id}
        return app_jobs(app).submit(
            "score", contest.channel_id, options, attended=attended, key=str(entry_id)
        )
    except AlreadyQueued:
        return None


def catch_up(context: Context, contest: Contest) -> None:
    """In the terminal, where no bot may be running, score whatever has been left waiting."""
    if context.caller.route != "terminal":
        return
    with context.app.store.read() as db:
        waiting = entries.queued(db, contest.id)
    for done, entry_id in enumerate(waiting):
        context.progress("Scoring entries", done / len(waiting))
        if ticket := enqueue(context.app, contest, entry_id, attended=True):
            app_jobs(context.app).wait(ticket)


class _Checks:
    """Dev checks are never stored, so their tasks and reports pass through memory."""

    def __init__(self, app: App) -> None:
        self.tasks: dict[str, Task] = {}


@job_kind("check", "Checking an entry", per_server=100, overall=1000, cancellable=False)
def check_entry(app: App, ticket: Ticket[Reply]) -> Reply:
    from bot.contests import scoring

    task = app.service(_Checks).tasks[ticket.job.options["task"]]
    return Reply(data={"report": ticket.execute(scoring.check, task)})


def checked(context: Context, contest: Contest, submission: Submission) -> Report:
    app, name = context.app, secrets.token_hex(8)
    jobs, tasks = app_jobs(app), app.service(_Checks).tasks
    tasks[name] = _task(app, contest, submission)
    try:
        reply = jobs.wait(
            jobs.submit("check", contest.channel_id, {"task": name}, attended=True), context.progress
        )
    finally:
        del tasks[name]
    assert reply
    if "report" not in reply.data:
        raise Refusal(reply.data["error"])
    return reply.data["report"]
