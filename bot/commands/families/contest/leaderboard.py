"""`leaderboard`."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from bot.charts.bars import bar_chart
from bot.charts.race import Runner, race_chart
from bot.commands.context import Context
from bot.commands.families.contest import marking, wording
from bot.commands.families.contest.finding import CONTEST, current, find
from bot.commands.families.contest.joining import is_elsewhere
from bot.commands.options import Choice, Integer
from bot.commands.paging import Page
from bot.commands.reply import Button, Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted, shortened
from bot.contests import exposure, schedule
from bot.contests.standings import Row, Standings
from bot.contests.times import zone_of

PAGE_ROWS = 15
CHARTED_TEAMS = 5


@command(
    "leaderboard",
    "Show the contest's standings, with a chart over time",
    Integer("page", "Which page", low=1, high=1000, position="word"),
    Choice("board", "Models, or next-word predictions", choices=("models", "predictions")),
    CONTEST,
    section="Contests",
    examples=["leaderboard"],
    details=(
        "Scores are perplexities, so lower is better. While the contest runs they come from the public test, "
        "rounded. After the last extension they come from the final test, and `=` marks a tie."
    ),
    slow=True,
)
def leaderboard(context: Context, page: int | None, board: str | None, contest: str | None) -> Reply:
    caller, found = context.caller, find(context, contest, reading=True)
    marking.catch_up(context, found)
    found = exposure.reviewed(context.app.store, found)
    with context.app.store.read() as db:
        standings = Standings(db, current(db, found), context.caller.sent_at)
        # In a channel, pointing at the caller's row would give their pseudonym away.
        private = is_elsewhere(context, found) or caller.route == "terminal"
        own = standings.team_of(caller.user_id) if private or not found.rules.pseudonyms else None
        reply = board_reply(standings, board or standings.boards[0], page or 1, own)
    turns_page = caller.route == "button" and page is not None
    return dataclasses.replace(reply, private=is_elsewhere(context, found), replace=turns_page)


def board_reply(standings: Standings, board: str, page: int = 1, own: int | None = None) -> Reply:
    contest, rows = standings.contest, standings.rows(board)
    paging, teams = Page.nearest(page, PAGE_ROWS, len(rows)), sum(bool(row.team_id) for row in rows)
    text: list[Text] = [wording.timing(contest, standings.stage), " Lower is better."]
    if mine := next((row for row in rows if own and row.team_id == own), None):
        text += ["\n", bold(mine.name), f" has rank {mine.rank}{' (tied)' * mine.tied} of {teams}."]
    notes = wording.practice_note(contest)
    if standings.waiting:
        notes.append(f"{counted(standings.waiting, 'entry', 'entries')} still to be scored.")
    if standings.is_final and any(row.tied for row in rows):
        notes.append("`=` marks a tie: a paired bootstrap cannot tell those entries from the first of them.")
    what = ("final scores" if standings.is_final else "leaderboard") + " for predictions" * (
        board != "models"
    )
    return Reply(
        text,
        wording.title(contest, what),
        tables=[_table(rows[paging.span], standings.is_final, own)],
        notes=notes,
        footer=" · ".join(filter(None, [paging.footer, counted(teams, "team"), "baselines have no rank"])),
        pictures=[_picture(standings, board, rows, own)],
        buttons=_buttons(standings, board, paging),
        data={
            **wording.facts(contest, standings.stage),
            "board": board,
            "final": standings.is_final,
            "waiting": standings.waiting,
            "rows": [
                {"name": row.name, "score": row.score, "rank": row.rank, "tied": row.tied}
                | {"public_score": row.public, "baseline": row.team_id is None}
                for row in rows
            ],
        },
    )


def _table(rows: Sequence[Row], is_final: bool, own: int | None) -> Table:
    cells = [
        [
            f"{'▶' * (row.team_id == own)}{row.rank}{'=' * row.tied}" if row.team_id else "",
            shortened(row.name, 20),
            *([wording.exact_text(row.score)] if is_final else []),
            wording.public_text(row.public),
        ]
        for row in rows
    ]
    return Table(["#", "Name", *["Final"] * is_final, "Public"], cells)


def _buttons(standings: Standings, board: str, page: Page) -> list[Button]:
    this = {"contest": standings.contest.name}
    others = [
        Button(other.capitalize(), "leaderboard", {"page": 1, "board": other, **this})
        for other in standings.boards
        if other != board
    ]
    turns = page.buttons("leaderboard", {"board": board, **this})
    return [*turns, *others, Button("My entries", "contest entries", this)]


def _picture(standings: Standings, board: str, rows: Sequence[Row], own: int | None) -> Picture:
    contest = standings.contest
    baselines = [(row.name, row.public) for row in rows if not row.team_id]
    ranked = [row for row in rows if row.team_id]
    if not ranked:
        names, scores = zip(*baselines, strict=True)
        labels = list(map(wording.public_text, scores))
        draw = partial(
            bar_chart,
            "The baselines to beat",
            names,
            scores,
            subtitle="Perplexity: lower is better",
            value_labels=labels,
        )
        return Picture("leaderboard.png", "The baselines' public scores", draw)

    def gains(row: Row) -> list[tuple[float, float]]:
        return [
            (e.sent_at, e.public) for e in standings.entries[row.team_id] if e.board == board and e.public
        ]

    runners = [
        Runner(row.name, gains(row), place if place <= CHARTED_TEAMS or row.team_id == own else 0)
        for place, row in enumerate(ranked, 1)
    ]
    end = min(standings.now, schedule.last_deadline(contest))
    subtitle = f"Best public perplexity so far, lower is better · {contest.rules.zone or 'UTC'}"
    draw = partial(
        race_chart,
        wording.title(contest),
        runners,
        baselines,
        end,
        zone_of(contest.rules.zone),
        subtitle=subtitle,
    )
    return Picture("leaderboard.png", "Each team's best public score over time, with the baselines", draw)
