"""`play` by itself, and `play scores`."""

from bot.commands import catalogue
from bot.commands.context import Context
from bot.commands.families.play.shared import GAMES, SCORES, cell, title
from bot.commands.options import Choice
from bot.commands.reply import Button, Field, Reply, Table
from bot.commands.spec import command
from bot.commands.text import joined
from bot.store import game_scores

TOP = 10


@command("play menu", "Choose a game", section="Play", default=True, examples=["play"])
def menu(context: Context) -> Reply:
    return Reply(
        "Each takes a minute or two, on this channel's corpus. Anyone can join in.",
        title="Games",
        fields=[
            Field(title(kind), catalogue.commands()[f"play {kind}"].summary, inline=False) for kind in GAMES
        ],
        buttons=[
            *(Button(name, f"play {kind}", style="primary") for kind, (_, name) in GAMES.items()),
            SCORES,
        ],
        data={"games": list(GAMES)},
    )


@command(
    "play scores",
    "Show this server's best players",
    Choice(
        "game",
        "Count only this game",
        choices=tuple(GAMES),
        aliases={"prompt-battle": "battle"},
        position="rest",
    ),
    section="Play",
    examples=["play scores", "play scores real-or-fake"],
)
def scores(context: Context, game: str | None) -> Reply:
    caller = context.caller
    with context.app.store.read() as db:
        standings = game_scores.standings(db, caller.server_id, game)
        forgers = game_scores.forgers(db, caller.server_id) if game in (None, "real-or-fake") else []
    heading = f"🏆 Scores · {GAMES[game][1]}" if game else "🏆 Scores"
    if not standings:
        return Reply(
            "Nobody has played yet.", heading, buttons=[Button("Play", "play menu")], data={"rows": []}
        )
    ranks: dict[tuple[int, int], int] = {}
    rows = [
        {
            "rank": ranks.setdefault((each.points, each.wins), place),
            "name": each.name,
            "score": each.points,
            "wins": each.wins,
        }
        for place, each in enumerate(standings, 1)
    ]
    shown = [
        [str(row["rank"]), cell(each.name), f"{each.points:,}", f"{each.wins:,}"]
        for place, (row, each) in enumerate(zip(rows, standings, strict=True))
        if place < TOP or each.member_id == caller.user_id
    ]
    records = [f"The {f.model}: {f.fooled / f.guesses:.0%} ({f.fooled:,} of {f.guesses:,})" for f in forgers]
    return Reply(
        title=heading,
        tables=[Table(["#", "Player", "Points", "Wins"], shown)],
        fields=[Field("Fakes taken for real", joined(records), inline=False)] if records else [],
        data={"rows": rows, "forgers": [forger._asdict() for forger in forgers]},
    )
