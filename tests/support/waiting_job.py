"""A probe for the launcher: `!await PATH` starts a job that lasts until the file exists."""

from bot.commands.jobs import app_jobs, job_kind
from bot.commands.options import String
from bot.commands.reply import Reply
from bot.commands.spec import command
from bot.store import facts
from tests.support import work


@job_kind("await", "Awaiting a file")
def await_job(app, ticket):
    ticket.execute(work.wait_for_file, ticket.job.options["path"])
    with ticket.publishing() as db:
        published = int(facts.recall(db, "published") or 0) + 1
        facts.remember(db, "published", str(published))
    return Reply(f"Result {published} came on attempt {ticket.job.attempt}.")


@command("await", "Wait for a file", String("path", "The file", position="rest"), section="Server")
def await_file(context, path):
    return app_jobs(context.app).run(context, "await", {"path": path})
