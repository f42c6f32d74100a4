"""`jobs`: what the server has running and waiting."""

from bot.commands.app import App
from bot.commands.context import Context
from bot.commands.jobs import JOB_KINDS, app_jobs
from bot.commands.options import Integer
from bot.commands.reply import Button, Reply, Table
from bot.commands.spec import chore, command
from bot.commands.text import counted
from bot.store import jobs
from lm.errors import Refusal

SHOWN = 12
CANCEL_BUTTONS = 5


@chore(3600)
def serve_jobs(app: App) -> None:
    app_jobs(app).serve()
    with app.store.write() as db:
        jobs.forget_old(db)


def _visible(context: Context) -> list[jobs.Job]:
    """The server's jobs. The terminal sees every server's."""
    app_jobs(context.app).queue.recover()
    with context.app.store.read() as db:
        return jobs.of_server(db, None if context.caller.route == "terminal" else context.caller.server_id)


def _may_cancel(context: Context, job: jobs.Job) -> bool:
    here = job.channel_id == context.caller.channel_id
    return context.is_server_moderator or (here and context.is_moderator)


def _state(job: jobs.Job) -> str:
    return f"running {job.fraction:.0%}" if job.state == "running" and job.fraction is not None else job.state


@command(
    "jobs list",
    "Show the server's running, waiting and recent jobs.",
    section="Server",
    examples=["jobs"],
    details=(
        "Training and contest scoring run as jobs. Servers take turns, "
        "and a job survives a restart of the bot."
    ),
    default=True,
)
def list_jobs(context: Context) -> Reply:
    everything = _visible(context)
    shown = everything[:SHOWN]
    data = {
        "jobs": [{"id": job.id, "kind": job.kind, "state": job.state, "note": job.note} for job in everything]
    }
    if not everything:
        return Reply("No job is running or waiting. `!train` starts one.", data=data, conversational=True)
    active = [job for job in everything if job.state in ("queued", "running")]
    waiting = sum(job.state == "queued" for job in active)
    cancellable = [job for job in active if JOB_KINDS[job.kind].cancellable and _may_cancel(context, job)]
    return Reply(
        f"{counted(len(active) - waiting, 'job')} running, {waiting:,} waiting.",
        title="Jobs",
        tables=[Table(["Job", "Kind", "State"], [[str(job.id), job.kind, _state(job)] for job in shown])],
        notes=[f"Job {job.id}: {job.note}" for job in shown if job.state == "failed" and job.note],
        footer=f"{len(everything) - SHOWN:,} more are not shown" if len(everything) > SHOWN else "",
        buttons=[
            Button(f"Cancel {job.id}", "jobs cancel", {"job": job.id}) for job in cancellable[:CANCEL_BUTTONS]
        ],
        data=data,
    )


@command(
    "jobs cancel",
    "Stop a running job, or take a waiting one out of the queue.",
    Integer(
        "job", "The job's number; by default the one in this channel.", low=1, high=2**53 - 1, position="word"
    ),
    section="Server",
    examples=["jobs cancel"],
    rights="moderator",
)
def cancel_job(context: Context, job: int | None) -> Reply:
    everything = _visible(context)
    if job is None:
        here = [each for each in everything if each.channel_id == context.caller.channel_id]
        active = [
            each.id
            for each in here
            if each.state in ("queued", "running") and JOB_KINDS[each.kind].cancellable
        ]
        if not active:
            return Reply("This channel has no job to cancel.", data={"cancelled": None}, conversational=True)
        if len(active) > 1:
            raise Refusal(f"This channel has several jobs. Name one, as in `!jobs cancel {active[0]}`.")
        job = active[0]
    found = next((each for each in everything if each.id == job), None)
    if not found:
        raise Refusal(f"This server has no job {job}. `!jobs` lists them.")
    if not JOB_KINDS[found.kind].cancellable:
        raise Refusal(f"Job {job} cannot be cancelled: others depend on its result. Let it finish.")
    if not _may_cancel(context, found):
        raise Refusal(f"Job {job} belongs to another channel. Cancel it there.")
    if not app_jobs(context.app).queue.cancel(job):
        raise Refusal(f"Job {job} has already ended.")
    return Reply(f"Job {job} is cancelled.", data={"cancelled": job}, conversational=True)
