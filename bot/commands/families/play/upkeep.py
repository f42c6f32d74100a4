"""Expiry, and blanking the board of an unfinished game that quotes members."""

import time
from concurrent.futures import ThreadPoolExecutor

from bot.commands.app import App
from bot.commands.reply import Button, Reply
from bot.commands.spec import chore
from bot.games import match
from bot.store import games

BLANK = Reply(
    "This game was not finished, and its lines are gone: it ran out of time, or text was deleted.",
    title="Game closed",
    buttons=[Button("Play something", "play menu")],
)


class Boards:
    """Notes which message a game's board is, without making the event loop wait for the store."""

    def __init__(self, app: App) -> None:
        self._store = app.store
        self._writer = ThreadPoolExecutor(1, "boards")

    def remember(self, game_id: int, message_id: int) -> None:
        self._writer.submit(self._write, game_id, message_id)

    def flush(self) -> None:
        self._writer.submit(lambda: None).result()

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, game_id: int, message_id: int) -> None:
        with self._store.write() as db:
            games.set_board(db, game_id, message_id)


@chore(30)
def tidy_games(app: App) -> None:
    app.service(Boards).flush()
    with app.store.write() as db:
        match.expire(db, time.time())
        boards = games.withdrawn_boards(db)
    for board in boards:
        if outbox := app.outbox:
            outbox.edit(board.place_id, board.message_id, BLANK)
            with app.store.write() as db:
                games.delete(db, board.game_id)
