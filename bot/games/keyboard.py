"""Keyboard: a story written together, each word chosen from those that the model offers."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus
from bot.games import match as matches
from bot.games.match import Match, Player
from bot.store.database import Store
from lm.errors import Refusal

if TYPE_CHECKING:
    from numpy.random import Generator

KIND = "keyboard"
KEYS = 5
LONGEST_STORY = 80  # Tokens.
TURN_SECONDS = 5  # How long one of several writers waits before going twice in a row.
PATIENCE_SECONDS = 60
WORDS_PER_POINT, MOST_POINTS = 4, 5

_OVERTAKEN = "The story has moved on since you looked. Choose from the new words."


class Key(NamedTuple):
    token: str
    probability: float


class Writer(NamedTuple):
    member_id: int
    name: str
    words: int

    @property
    def points(self) -> int:
        return min(math.ceil(self.words / WORDS_PER_POINT), MOST_POINTS)


def start(corpus: ChannelCorpus, player: Player, opening: str, random: Generator) -> Match:
    offered = _offers(corpus, opening, [], random)
    if not offered:
        raise Refusal("The corpus has no words to offer. Add more text, or try `!corpus add shakespeare`.")
    return matches.start(
        corpus, player, KIND, {"typed": opening, "story": [], "keys": offered, "corpus": corpus.label}
    )


def story(match: Match) -> list[Key]:
    return [Key(*key) for key in match.game.state["story"]]


def keys(match: Match) -> list[Key]:
    return [Key(*key) for key in match.game.state["keys"]]


def writers(match: Match) -> list[Writer]:
    names = {move.member_id: move.name for move in match.moves}
    words = Counter(move.member_id for move in match.moves)
    return [Writer(member_id, names[member_id], count) for member_id, count in words.most_common()]


def press(
    corpus: ChannelCorpus, player: Player, game_id: int, step: int, key: int | None, random: Generator
) -> Match:
    """Add the word on that key or, with None, offer other words. The first press of a step counts."""
    seen = matches.look(corpus.store, player, game_id, KIND)
    seen.expect(step, _OVERTAKEN)
    _check_turn(seen)
    if key is not None and key >= len(keys(seen)):
        raise Refusal(f"Choose one of the {len(keys(seen))} words.")
    written = story(seen) + ([] if key is None else [keys(seen)[key]])
    passed_over = [each.token for each in keys(seen)] if key is None else []
    offered = _offers(corpus, seen.game.state["typed"], written, random, passed_over)
    if key is None and not offered:
        raise Refusal("The model has no other words here. Choose one of these.")
    with matches.turn(corpus.store, player, game_id, KIND) as match:
        match.expect(step, _OVERTAKEN)
        match.depend_on(corpus)
        if key is not None:
            match.play(written[-1].token)
        match.advance(story=written, keys=offered)
        if not offered or len(written) >= LONGEST_STORY:
            _finish(match)
    return match


def end(store: Store, player: Player, game_id: int) -> Match:
    with matches.turn(store, player, game_id, KIND) as match:
        if all(writer.member_id != player.id for writer in writers(match)):
            match.check_may_hurry(PATIENCE_SECONDS)
        _finish(match)
    return match


def _check_turn(match: Match) -> None:
    last = match.own_move(match.game.step - 1)
    wait = math.ceil(match.game.step_at + TURN_SECONDS - match.player.now)
    if last and wait > 0 and len(writers(match)) > 1 and not match.player.is_alone:
        raise Refusal(f"You wrote the last word. Let someone else have a go, or go again in {wait} s.")


def _finish(match: Match) -> None:
    for writer in writers(match):
        match.award(writer.member_id, writer.name, writer.points)
    match.finish()


def _offers(
    corpus: ChannelCorpus,
    opening: str,
    written: Sequence[Key],
    random: Generator,
    passed_over: Sequence[str] = (),
) -> list[Key]:
    from lm.offers import offers

    model, chosen = models.ngram(corpus, models.ModelChoice()), [key.token for key in written]
    return [Key(*offer) for offer in offers(model, opening, chosen, KEYS, random, passed_over)]
