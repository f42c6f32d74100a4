"""What the games' commands share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bot.commands.context import Context
from bot.commands.options import Integer
from bot.commands.reply import Button
from bot.commands.text import Text, bold, joined, shortened
from bot.games.match import Player
from lm.errors import Refusal

if TYPE_CHECKING:
    from numpy.random import Generator

GAMES = {
    "real-or-fake": ("🎭", "Real or fake"),
    "beat-the-model": ("🤖", "Beat the model"),
    "keyboard": ("⌨️", "Keyboard"),
    "battle": ("⚔️", "Prompt battle"),
}
GAME = Integer("game", "Which game", low=1, high=2**62, required=True)
STEP = Integer("step", "Which of its steps", low=1, high=10_000, required=True)
SCORES = Button("Scores", "play scores")
MOST_NAMES = 8
NAME_WIDTH = 18  # In a table, so that a row fits on a phone.


def title(kind: str) -> str:
    return " ".join(GAMES[kind])


def player_of(context: Context) -> Player:
    caller = context.caller
    return Player(
        caller.user_id,
        caller.user_name,
        caller.server_id,
        caller.channel_id,
        caller.place_id,
        caller.sent_at,
        context.is_moderator,
        is_alone=caller.is_direct or caller.route == "terminal",
    )


def mover_of(context: Context) -> Player:
    """A typed move would show everyone a guess, a vote or an entry, and leave the board behind."""
    if context.caller.route == "message":
        raise Refusal("Use the game's buttons for that. `!play` starts a game.")
    return player_of(context)


def dice() -> Generator:
    """There is no seed option: whoever knew the seed would know the answers."""
    import numpy as np

    return np.random.default_rng()


def named(names: Sequence[str]) -> Text:
    """Ann, Bo and Cy."""
    shown: list[Text] = [bold(name) for name in names[:MOST_NAMES]]
    if len(names) > MOST_NAMES:
        shown.append(f"{len(names) - MOST_NAMES} more")
    return [joined(shown[:-1], ", "), " and " * (len(shown) > 1), shown[-1]]


def cell(name: str) -> str:
    return shortened(name, NAME_WIDTH)
