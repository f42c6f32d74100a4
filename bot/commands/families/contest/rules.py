"""The options that set a contest's rules and times, shared by `contest create` and `contest edit`."""

import re
from collections.abc import Mapping
from typing import Any

from bot.commands.caller import Caller
from bot.commands.context import Context
from bot.commands.options import Integer, Option, Role, String, Switch, Time
from bot.contests import times
from bot.contests.submission import KINDS
from bot.store.contests.contests import Rules
from lm.errors import Refusal

LARGEST_FILE_MB = 256


class Kinds(Option):
    @property
    def expects(self) -> str:
        return "any of recipe, arpa and predictions, with commas between them"

    def convert(self, typed: str, caller: Caller) -> tuple[str, ...]:
        singular = {kind.removesuffix("s"): kind for kind in KINDS}
        words = {word.removesuffix("s") for word in re.findall(r"\w+", typed.casefold())} - {"and", "or"}
        if words == {"all"}:
            return tuple(KINDS)
        if not words or not words <= singular.keys():
            raise self.refuse(typed)
        return tuple(kind for word, kind in singular.items() if word in words)


def _zones(context: Context, typed: str) -> list[str]:
    return ["UTC", *times.zone_names().values()]


ZONE = String("zone", "The time zone, such as Europe/Berlin", longest=60, complete=_zones)
RULE_OPTIONS = (
    Time("deadline", "YYYY-MM-DD 17:00, or a span from now such as 7d", longest=80),
    ZONE,
    Time("start", "When it opens, if not now", longest=80),
    Integer("team_size", "The most members of a team; at first 1", low=1, high=20),
    Integer("entries_a_day", "Scored entries for each team; at first 5", low=1, high=1000),
    Kinds("kinds", "The kinds of entry allowed: recipe, arpa, predictions; at first all"),
    Switch("pseudonyms", "Keep students' names off the board"),
    Role("staff_role", "A role that may run the contest, besides moderators"),
    Integer(
        "file_mb",
        "The largest entry file; at first 10, which any Discord account can send",
        low=1,
        high=LARGEST_FILE_MB,
    ),
)


def changes(
    context: Context, options: Mapping[str, Any], rules: Rules, starts_at: float, deadline: float | None
) -> dict[str, Any]:
    """The contest's rules and times once the options are applied to the given ones."""
    now = context.caller.sent_at
    zone = times.read_zone(options["zone"]) if options["zone"] else None
    given = {name: options[name] for name in Rules._fields if options[name] is not None}
    if not zone and not rules.zone:  # A time's own zone is then the contest's.
        zone = next(
            filter(None, (times.split_zone(options[name] or "")[1] for name in ("deadline", "start"))), None
        )
    rules = rules._replace(**given)._replace(zone=zone or rules.zone)
    if options["start"]:
        starts_at = times.read_time(options["start"], rules.zone, now, is_end=False)
    if options["deadline"]:
        deadline = _future_time(options["deadline"], rules.zone, now)
    if (options["start"] or options["deadline"]) and deadline is not None and deadline <= starts_at:
        raise Refusal("The deadline must come after the start. Change one of them.")
    return {"rules": rules, "starts_at": starts_at, "deadline": deadline}


def _future_time(typed: str, zone: str, now: float) -> float:
    until = times.read_time(typed, zone, now, is_end=True)
    if until <= now:
        raise Refusal(f"{times.written(until, zone)} has passed. Give a later time.")
    return until
