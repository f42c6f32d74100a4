"""Which contest a command means, and who is its staff."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager

from bot.commands.classroom import classroom_of
from bot.commands.context import Context
from bot.commands.families.contest.clock import Clock
from bot.commands.link import LinkHolder, require_learning
from bot.commands.options import String
from bot.commands.parser import Request
from bot.commands.reply import Reply
from bot.commands.text import Text, command_line, joined
from bot.contests import roster, schedule
from bot.store.contests import contests, teams
from bot.store.contests.audit import Actor
from bot.store.contests.contests import Contest
from bot.store.database import Db
from lm.errors import Refusal

LONGEST_NAME = 40
MOST_LOOKUPS = 10  # Contests in which a stranger's direct message is looked for. Each is a request.


def is_staff(context: Context, contest: Contest) -> bool:
    """Rights in some other channel or server count for nothing."""
    caller = context.caller
    if caller.is_direct or caller.server_id != contest.server_id:
        return False
    manages = caller.manages_channel and caller.channel_id == contest.channel_id
    return manages or context.is_server_moderator or contest.rules.staff_role in caller.role_ids


def for_staff(context: Context, reply: Reply) -> Reply:
    """A `!` command is answered in a direct message, where staff buttons fail, so they are spelled out."""
    if context.caller.route != "message":
        return reply
    lines: list[Text] = [
        [
            f"{button.label}: type ",
            command_line(Request.of(button.command, button.options).line()),
            " in the server.",
        ]
        for button in reply.buttons
    ]
    return dataclasses.replace(reply, text=joined([reply.text, *lines]), buttons=())


def actor(context: Context) -> Actor:
    return Actor(context.caller.user_id, roster.tidy(context.caller.user_name))


def _within_reach(context: Context) -> list[list[Contest]]:
    """The contests that the caller may use from here: the nearest ones first."""
    caller, link = context.caller, context.app.service(LinkHolder).link
    with context.app.store.read() as db:
        joined, present = contests.joined_by(db, caller.user_id), contests.of_server(db, caller.server_id)
    if caller.is_direct:
        return [joined]
    here = [contest for contest in present if contest.channel_id == caller.channel_id]
    visible = [
        contest
        for contest in present
        if contest not in here
        and (is_staff(context, contest) or (link and link.may_view(caller, contest.channel_id)))
    ]
    return [here, [contest for contest in joined if contest in present and contest not in here], visible]


def _open_to_stranger(context: Context, name: str | None) -> list[Contest]:
    """For a direct message from someone who has not joined: running contests whose channel they can see."""
    classroom, caller = classroom_of(context.app), context.caller
    with context.app.store.read() as db:
        running = [each for each in contests.every(db) if caller.sent_at <= schedule.last_deadline(each)]
    running = [each for each in _called(running, name) if each.channel_id > 0]
    if not classroom or len(running) > MOST_LOOKUPS:
        return []
    return [each for each in running if classroom.admits(caller.user_id, each.channel_id)]


def _called(candidates: list[Contest], name: str | None) -> list[Contest]:
    return [each for each in candidates if not name or roster.name_key(each.name) == roster.name_key(name)]


def find(context: Context, name: str | None, *, staff: bool = False, reading: bool = False) -> Contest:
    """The named contest, or the nearest that is running, or else the nearest and newest.

    Where several are running, only a command that is just `reading` takes the newest unasked."""
    caller, name = context.caller, name and roster.tidy(name)
    if staff and caller.is_direct:
        raise Refusal("Staff commands work in the contest's server, not in a direct message.")
    tiers = [_called(tier, name) for tier in _within_reach(context)]
    if caller.route == "terminal" and not name:
        tiers = tiers[:1]
    if caller.is_direct and not _running(context, tiers[0], staff) and not (name and tiers[0]):
        tiers.insert(0, _open_to_stranger(context, name))
    if not (nearest := next(filter(None, tiers), None)):
        raise Refusal(_none_found(context, name))
    running = _running(context, nearest, staff)
    if len(running) > 1 and not reading:
        names = ", ".join(sorted({contest.name for contest in running}))
        remedy = "Use its own channel." if name else "Name one with the `contest` option."
        raise Refusal(f"Several contests are running: {names}. {remedy} Nothing was changed.")
    contest, clock = (running or nearest)[0], context.app.service(Clock)
    if staff and not is_staff(context, contest):
        raise Refusal("That is for the contest's staff: moderators of its channel, and its staff role.")
    if caller.route != "terminal" and clock.is_behind(contest):
        clock.beat()
        with context.app.store.read() as db:
            return current(db, contest)
    return contest


def _running(context: Context, candidates: list[Contest], staff: bool) -> list[Contest]:
    """Those that take the caller's entries now or, failing that, those that have not ended."""
    caller = context.caller
    unfinished = [each for each in candidates if not schedule.is_over(each, caller.sent_at)]
    if staff or len(unfinished) < 2:
        return unfinished
    with context.app.store.read() as db:
        ends = [
            schedule.deadline_of(each, teams.of_member(db, each.id, caller.user_id)) for each in unfinished
        ]
    taking = [
        each for each, end in zip(unfinished, ends, strict=True) if each.starts_at <= caller.sent_at <= end
    ]
    return taking or unfinished


def _none_found(context: Context, name: str | None) -> str:
    if context.caller.is_direct:
        return "The bot cannot tell which contest is yours. Run `!contest join` in its channel first."
    if name:
        return f"There is no contest “{name}” here. `!contest` shows this channel's."
    return "This channel has no contest. A moderator starts one with `!contest create`."


def current(db: Db, contest: Contest) -> Contest:
    if fresh := contests.get(db, contest.id):
        return fresh
    raise Refusal("The contest has just been deleted. `!contest` shows what there is.")


@contextmanager
def changing(context: Context, contest: Contest) -> Iterator[tuple[Db, Contest]]:
    """A write transaction, and the contest as it is in it."""
    with context.app.store.write() as db:
        yield db, current(db, contest)


def require_text(context: Context, contest: Contest) -> None:
    with context.app.store.read() as db:
        if not contests.has_text(db, contest.id):
            raise Refusal(
                "This contest's text was withdrawn when one of its authors erased their data. "
                "Its board and grades remain; for more entries, staff must create a new contest."
            )
    if contest.from_messages:
        require_learning(context.app, "This contest's text came from Discord messages.")


def _names(context: Context, typed: str) -> list[str]:
    return list(dict.fromkeys(contest.name for tier in _within_reach(context) for contest in tier))


CONTEST = String(
    "contest", "Which one, if there are several", longest=LONGEST_NAME, complete=_names, quotable=True
)
