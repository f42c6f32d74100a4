"""What several contest replies say."""

import math
import re
from typing import Any

from bot.commands.caller import Caller
from bot.commands.reply import Field
from bot.commands.text import Text, joined, literal, moment, role
from bot.contests import schedule
from bot.contests.schedule import Stage
from bot.contests.submission import KINDS
from bot.contests.times import written
from bot.store.contests.contests import Contest

_STATES = {Stage.UPCOMING: "upcoming", Stage.FINAL: "final"}


def title(contest: Contest, what: str = "") -> str:
    return contest.name + " (practice)" * bool(contest.practice) + f": {what}" * bool(what)


def file_name(contest: Contest, ending: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', contest.name).strip('-') or 'contest'}-{ending}"


def public_text(score: float) -> str:
    """All of its four digits, and no more."""
    return f"{score:,.{max(3 - math.floor(math.log10(max(score, 1))), 0)}f}"


def exact_text(score: float) -> str:
    return f"{score:,.2f}"


def practice_note(contest: Contest) -> list[Text]:
    reason = f"Practice only: {contest.practice}, so students can reach the hidden tests."
    return [literal(reason)] if contest.practice else []


def timing(contest: Contest, stage: Stage) -> Text:
    if stage is Stage.FINAL:
        return ["Ended ", moment(schedule.last_deadline(contest)), "."]
    if stage is Stage.SCORING:
        return "Closed. Final scores come as soon as every entry is scored."
    if stage is Stage.UNWATCHED:
        return (
            "Closed, unless the bot was down in the last hour: then it reopens for the time lost when the "
            "bot is back. Staff can end it for good with `!contest close`."
        )
    if stage is Stage.CLOSED:
        last = moment(schedule.last_deadline(contest))
        return ["Closed. Final scores come when the last extension ends, ", last, "."]
    end: Text = (
        [" until ", moment(contest.deadline), "."] if contest.deadline else " until the staff close it."
    )
    return ["Runs from ", moment(contest.starts_at), end] if stage is Stage.UPCOMING else ["Open", end]


def rule_fields(contest: Contest) -> list[Field]:
    rules, sizes = contest.rules, contest.sizes
    takes = ", ".join(KINDS[kind] for kind in rules.kinds)
    files = f"; files up to {rules.file_mb} MiB" * (rules.kinds != ("recipe",))
    text = [
        f"{sizes['train']:,} training tokens, {sizes['dev']:,} dev, {sizes['vocabulary']:,} words",
        f"Hidden: {sizes['public']:,} tokens for the public score, {sizes['final']:,} for the final",
    ]
    teams = f"Up to {rules.team_size} members" if rules.team_size > 1 else "Everyone works alone"
    return [
        Field("Text", joined(text), inline=False),
        Field("Entries", takes + files, inline=False),
        Field(
            "Scored entries",
            [f"{rules.entries_a_day} a day, from midnight in ", literal(rules.zone or "UTC")],
        ),
        Field("Teams", teams + "; the board shows pseudonyms" * rules.pseudonyms),
    ]


def staff_fields(contest: Contest, caller: Caller) -> list[Field]:
    """The rules as staff see them. A `!` command is answered in a direct message, which cannot name roles."""
    staff: Text = "none"
    if contest.rules.staff_role:
        mention = role(contest.rules.staff_role)
        staff = mention.text if caller.route == "message" else mention
    return [*rule_fields(contest), Field("Staff role", staff)]


FIRST_STEPS = (
    "Predict the hidden text: the lowest perplexity wins. `!contest data` has the training text and a "
    "starter script, `!contest check` tries an entry for free, and `!submit` enters it."
)


def facts(contest: Contest, stage: Stage) -> dict[str, Any]:
    """For `--json`."""
    return {
        "contest": contest.name,
        "practice": bool(contest.practice),
        "state": _STATES.get(stage, "open" if stage < Stage.CLOSED else "closed"),
        "starts_at": written(contest.starts_at, contest.rules.zone),
        "deadline": contest.deadline and written(contest.deadline, contest.rules.zone),
        "rules": contest.rules._asdict(),
        "sizes": contest.sizes,
    }
