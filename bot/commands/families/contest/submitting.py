"""`submit` and `contest check`."""

from pathlib import Path
from typing import Any

from bot.commands.context import Context
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.finding import CONTEST, changing, find, is_staff, require_text
from bot.commands.families.contest.receipts import receipt
from bot.commands.jobs import app_jobs
from bot.commands.model_options import SMOOTHING, SMOOTHING_PARAMETERS, model_choice
from bot.commands.options import Attachment, Integer, Upload, UsageError
from bot.commands.reply import Button, Field, Reply, Status, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted, joined, literal, shortened
from bot.contests import entering, roster, schedule, submission
from bot.contests.submission import Submission
from bot.store.contests import entries, teams
from bot.store.contests.contests import Contest
from lm.errors import Refusal

WAIT_SECONDS = 15  # For the score, before the receipt goes out alone.
WAITING_COMMANDS = 2  # With more entries unscored nobody waits, so that receipts keep flowing in a rush.

ENTRY_OPTIONS = (
    Attachment("file", "An ARPA model or predictions, plain or gzip"),
    Integer("order", "For a recipe: the n of the n-gram; 3 if left out", low=1, high=8),
    SMOOTHING,
    *SMOOTHING_PARAMETERS,
    CONTEST,
)


def _submission(contest: Contest, file: Upload | None, recipe: dict[str, Any], name: str) -> Submission:
    if bool(file) == any(value is not None for value in recipe.values()):
        raise UsageError(
            f"Give either a recipe, as in `!{name} order=3 smoothing=kneser-ney`, or one `file`: "
            "an ARPA model or predictions."
        )
    if not file:
        choice = model_choice(recipe)
        parameters = {option.name: getattr(choice, option.name) for option in SMOOTHING_PARAMETERS}
        return submission.of_recipe(choice.order, choice.smoothing, **parameters)
    return submission.of_file(shortened(roster.tidy(file.name), 60), _content(file, contest.rules.file_mb))


def _content(file: Upload, limit_mb: int) -> bytes:
    content, limit = file.fetch(), limit_mb << 20
    if isinstance(content, Path):
        if not content.is_file():
            raise Refusal("An entry is one file, not a folder or a device. Give the file itself.")
        try:
            with content.open("rb") as stream:
                content = stream.read(limit + 1)
        except OSError as error:
            raise Refusal(f"The file cannot be read: {error.strerror}. Check its permissions.") from None
    if len(content) > limit:
        raise Refusal(
            f"The file is over this contest's limit of {limit_mb} MiB, so nothing was entered. "
            "Compress it with gzip, or prune it, as with `lmplz --prune 0 0 1`."
        )
    return content


def _warn_if_seen(context: Context) -> None:
    if not context.caller.unseen:
        context.notes.append(
            "Others can see your message. Delete it, and use the slash command or a DM next time."
        )


@command(
    "submit",
    "Enter the contest with an n-gram recipe, an ARPA file or predictions",
    *ENTRY_OPTIONS,
    section="Contests",
    examples=["submit order=3 smoothing=kneser-ney discount=0.8"],
    details=(
        "Use the slash command or a direct message, so that nobody sees your entry. What counts is when you "
        "sent it, not when it is scored. An invalid entry costs nothing, and `!contest check` is always free."
    ),
    private=True,
    slow=True,
)
def submit(context: Context, file: Upload | None, contest: str | None, **recipe: Any) -> Reply:
    app, caller, found = context.app, context.caller, find(context, contest)
    with app.store.read() as db:  # Before any download.
        schedule.require_in_time(found, teams.of_member(db, found.id, caller.user_id), caller.sent_at)
        require_text(context, found)
    sent = _submission(found, file, recipe, "submit")
    marking.catch_up(context, found)
    jobs, digest, attended = app_jobs(app), sent.digest, caller.route == "terminal"
    with changing(context, found) as (db, found):
        entry, is_new = entering.accept(
            db, found, caller.user_id, caller.user_name, sent, digest, caller.sent_at
        )
        ticket = marking.enqueue(app, found, entry.id, attended=attended) if is_new else None
        waits = attended or len(entries.queued(db, found.id)) <= WAITING_COMMANDS
        if ticket and not attended:
            entries.update(db, entry.id, untold=True)
    if ticket and waits:
        ended = jobs.wait(ticket, context.progress, None if attended else WAIT_SECONDS)
        if ended and ended.status is not Status.DONE:
            context.notes.append([ended.text, " The entry is safe, and will be scored."])
    if not is_new:
        context.notes.append("Your team had sent this already, so it cost nothing.")
    _warn_if_seen(context)
    with app.store.read() as db:
        latest = entries.get(db, entry.id)
        if not (latest and latest.team_id):
            raise Refusal(
                "The entry was deleted while it was being scored. `!contest entries` lists the others."
            )
        reply = receipt(db, found, latest, context.caller.sent_at)
    if ticket and not attended and latest.state in ("invalid", "failed"):
        with app.store.write() as db:
            entries.update(db, entry.id, untold=False)
    return reply


@command(
    "contest check",
    "Try an entry on the dev text, for free and in detail",
    *ENTRY_OPTIONS,
    section="Contests",
    examples=["contest check order=4 smoothing=witten-bell"],
    details="It takes what `!submit` takes. Nothing is stored, and it does not count as an entry.",
    private=True,
    slow=True,
)
def check(context: Context, file: Upload | None, contest: str | None, **recipe: Any) -> Reply:
    found = find(context, contest)
    if not is_staff(context, found):
        schedule.require_started(found, context.caller.sent_at)
    require_text(context, found)
    sent = _submission(found, file, recipe, "contest check")
    report = marking.checked(context, found, sent)
    with context.app.store.read() as db:
        baselines = {e.label: e.dev or 0 for e in entries.baselines(db, found.id) if e.board == sent.board}
    notes: list[Text] = list(map(literal, report.notes))
    if report.impossible:
        notes.append(
            f"It gives next to nothing to {counted(report.impossible, 'event')}. Only the floor saves those."
        )
    if report.omitted:
        notes.append(f"It omits {counted(report.omitted, 'word')} of the vocabulary, which share its <unk>.")
    if sent.kind not in found.rules.kinds:
        notes.append(f"This contest does not take {submission.KINDS[sent.kind]} as entries.")
    _warn_if_seen(context)
    ladder = sorted([*baselines.items(), ("▶ this entry", report.perplexity)], key=lambda pair: pair[1])
    classes = [
        [name, f"{events:,}", wording.exact_text(score)] for name, events, score in report.by_frequency
    ]
    surprises: list[Text] = [
        [literal(f"{before} "), bold(word), f" {bits:.1f} bits"] for before, word, bits in report.surprises
    ]
    given = {name: value for name, value in recipe.items() if value is not None}
    enter = [Button("Submit it", "submit", {**given, "contest": found.name}, "primary")]
    return Reply(
        [
            literal(sent.label),
            " is valid. Dev perplexity ",
            bold(wording.exact_text(report.perplexity)),
            f" over {counted(report.events, 'event')}.",
        ],
        wording.title(found, "dev check"),
        tables=[
            Table(["On dev", "Perplexity"], [[name, wording.exact_text(score)] for name, score in ladder]),
            Table(["Predicting", "Events", "Perplexity"], classes),
        ],
        fields=[Field("Biggest surprises", joined(surprises), inline=False)],
        notes=notes,
        footer="Nothing was entered",
        buttons=enter * (sent.kind == "recipe" and sent.kind in found.rules.kinds),
        data={"kind": sent.kind, "board": sent.board, **report._asdict(), "baselines": baselines},
    )
