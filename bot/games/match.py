"""What all games share: players, starting, taking a turn in one transaction, points and expiry."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bot.corpora.corpus import ChannelCorpus
from bot.store import game_scores, games
from bot.store.database import Db, Store
from bot.store.games import Game, Move
from lm.errors import Refusal

GAME_SECONDS = 24 * 3600
SCORE_SECONDS = 365 * 24 * 3600
WINNER_BONUS = 3

_OVER = "This game is over. `!play` starts another."


@dataclass(frozen=True)
class Player:
    id: int
    name: str
    server_id: int
    channel_id: int
    place_id: int
    now: float
    is_moderator: bool = False
    is_alone: bool = False  # In the terminal or a direct message, where nobody else is waited for.


@dataclass
class Match:
    """A game as it stands. Its methods write in the transaction that it was opened in."""

    db: Db
    player: Player
    game: Game
    moves: list[Move]
    is_over: bool = False

    def moves_at(self, step: int) -> list[Move]:
        return [move for move in self.moves if move.step == step]

    def own_move(self, step: int) -> Move | None:
        return next((move for move in self.moves_at(step) if move.member_id == self.player.id), None)

    def expect(self, step: int, too_late: str) -> None:
        if step != self.game.step:
            raise Refusal(too_late)

    def play(self, value: Any) -> None:
        self.record(Move(self.game.step, self.player.id, self.player.name, value))

    def record(self, move: Move) -> None:
        """It replaces any earlier move by that member at that step."""
        games.set_move(self.db, self.game.id, move)
        self.moves = [*(other for other in self.moves if other[:2] != move[:2]), move]

    def check_may_hurry(self, seconds: float) -> None:
        """The host and moderators may move a game on at once, and anyone else after a wait."""
        wait = math.ceil(self.game.step_at + seconds - self.player.now)
        if wait > 0 and not (self.player.id == self.game.host_id or self.player.is_moderator):
            raise Refusal(
                f"Give the others a moment. Whoever started the game can go on now; you can in {wait} s."
            )

    def advance(self, **state: Any) -> None:
        changed = {**self.game.state, **state}
        self.game = self.game._replace(step=self.game.step + 1, step_at=self.player.now, state=changed)
        games.update(self.db, self.game)

    def finish(self) -> None:
        games.delete(self.db, self.game.id)
        self.is_over = True

    def award(self, member_id: int, name: str, points: int, won: bool = False) -> None:
        gain = game_scores.Standing(member_id, name, points + WINNER_BONUS * won, int(won))
        game_scores.add(self.db, self.player.server_id, self.game.kind, gain, self.player.now)

    def depend_on(self, corpus: ChannelCorpus, quoted: Sequence[int] = ()) -> None:
        """Have the game withdrawn with the corpus's text, or with the documents at these positions."""
        if not games.depend(self.db, self.game.id, corpus.sources, corpus.document_ids(quoted)):
            raise Refusal("The corpus changed just now. Try again.")


def start(
    corpus: ChannelCorpus, player: Player, kind: str, state: dict[str, Any], quoted: Sequence[int] = ()
) -> Match:
    with corpus.store.write() as db:
        expire(db, player.now)
        game_id = games.create(db, player.channel_id, player.place_id, kind, player.id, player.now, state)
        match = _opened(db, player, game_id, [kind])
        match.depend_on(corpus, quoted)
    return match


def look(store: Store, player: Player, game_id: int, *kinds: str) -> Match:
    """The game, for checks before slow work. Its turn must check again."""
    with store.read() as db:
        return _opened(db, player, game_id, kinds)


@contextmanager
def turn(store: Store, player: Player, game_id: int, *kinds: str) -> Iterator[Match]:
    """Turns happen one at a time, in all processes, and one that is refused changes nothing."""
    with store.write() as db:
        yield _opened(db, player, game_id, kinds)


def expire(db: Db, now: float) -> None:
    games.expire(db, now - GAME_SECONDS)
    game_scores.expire(db, now - SCORE_SECONDS)


def _opened(db: Db, player: Player, game_id: int, kinds: Sequence[str]) -> Match:
    game = games.get(db, game_id)
    if not game or game.place_id != player.place_id or game.kind not in kinds:
        raise Refusal(_OVER)
    if player.now - game.started_at > GAME_SECONDS:
        raise Refusal(_OVER)
    return Match(db, player, game, games.moves(db, game_id))
