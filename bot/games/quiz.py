"""The rules of Real or fake and Beat the model: everyone answers the same questions, one at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.corpora.corpus import ChannelCorpus
from bot.games import match as matches
from bot.games.match import Match, Player
from bot.store import game_scores
from bot.store.database import Store
from bot.store.game_scores import Forger
from lm.errors import Refusal

REAL_OR_FAKE, BEAT_THE_MODEL = KINDS = "real-or-fake", "beat-the-model"
POINTS = {REAL_OR_FAKE: 1, BEAT_THE_MODEL: 2}  # For a right answer.
PATIENCE_SECONDS = 20


class Question(NamedTuple):
    text: str
    choices: Sequence[str]
    answer: int
    title: str = ""  # The work that it is from. Never set for chat.
    forger: str = ""  # The model that wrote it.
    rivals: Sequence[tuple[str, int]] = ()  # Each competing model and its choice.


class Result(NamedTuple):
    member_id: int | None  # None for a model.
    name: str
    right: int
    answered: int


def start(
    corpus: ChannelCorpus, player: Player, kind: str, asked: Sequence[Question], quoted: Sequence[int]
) -> Match:
    state = {"questions": asked, "corpus": corpus.label, "is_chat": corpus.has_messages}
    return matches.start(corpus, player, kind, state, quoted)


def questions(match: Match) -> list[Question]:
    return [Question(*fields) for fields in match.game.state["questions"]]


def guess(store: Store, player: Player, game_id: int, step: int, choice: int) -> Match:
    """A question closes by itself once everyone who answered the one before has answered it."""
    with matches.turn(store, player, game_id, *KINDS) as match:
        if earlier := match.own_move(step):
            chosen = questions(match)[step - 1].choices[earlier.value]
            raise Refusal(f"You have answered that one already: “{chosen}”.")
        match.expect(step, "Too late for that one. The next is waiting for you.")
        question = questions(match)[step - 1]
        if choice >= len(question.choices):
            raise Refusal(f"Choose one of the {len(question.choices)} answers.")
        match.play(choice)
        match.award(player.id, player.name, POINTS[match.game.kind] * (choice == question.answer))
        if question.forger:
            game_scores.add_forgery(
                match.db, player.server_id, Forger(question.forger, choice != question.answer, 1)
            )
        if player.is_alone or (match.moves_at(step - 1) and not awaited(match)):
            _close(match)
    return match


def move_on(store: Store, player: Player, game_id: int, step: int) -> Match:
    with matches.turn(store, player, game_id, *KINDS) as match:
        match.expect(step, "The game has moved on already.")
        match.check_may_hurry(PATIENCE_SECONDS)
        _close(match)
    return match


def awaited(match: Match) -> list[str]:
    """Who answered the last question and has yet to answer this one."""
    answered = {move.member_id for move in match.moves_at(match.game.step)}
    return [move.name for move in match.moves_at(match.game.step - 1) if move.member_id not in answered]


def results(match: Match) -> list[Result]:
    """The players and the competing models on the closed questions, best first."""
    closed = questions(match)[: match.game.step - 1]
    marks: dict[int | str, list[bool]] = {}
    names = {move.member_id: move.name for move in match.moves}
    for step, question in enumerate(closed, 1):
        answers: list[tuple[int | str, int]] = [(move.member_id, move.value) for move in match.moves_at(step)]
        answers += question.rivals
        for who, choice in answers:
            marks.setdefault(who, []).append(choice == question.answer)
    found = [
        Result(who, names[who], sum(got), len(got))
        if isinstance(who, int)
        else Result(None, who, sum(got), len(got))
        for who, got in marks.items()
    ]
    return sorted(found, key=lambda result: (-result.right, result.member_id is not None, result.answered))


def winners(match: Match) -> list[Result]:
    """The best players, if they had someone to beat and did better than every model."""
    everyone = results(match)
    to_beat = max((result.right for result in everyone if result.member_id is None), default=0)
    if len(everyone) < 2 or everyone[0].right <= to_beat:
        return []
    return [result for result in everyone if result.right == everyone[0].right]


def forgers(match: Match) -> list[Forger]:
    """How many players each model fooled in this game, most first."""
    marks: dict[str, list[bool]] = {}
    for step, question in enumerate(questions(match), 1):
        for move in match.moves_at(step) if question.forger else ():
            marks.setdefault(question.forger, []).append(move.value != question.answer)
    found = [Forger(model, sum(fooled), len(fooled)) for model, fooled in marks.items()]
    return sorted(found, key=lambda forger: (-forger.fooled, forger.guesses))


def _close(match: Match) -> None:
    match.advance()
    if match.game.step > len(questions(match)):
        for winner in winners(match):
            assert winner.member_id is not None
            match.award(winner.member_id, winner.name, 0, won=True)
        match.finish()
