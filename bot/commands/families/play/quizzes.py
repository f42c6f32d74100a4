"""`play real-or-fake`, `play beat-the-model`, and their buttons."""

from dataclasses import replace
from functools import partial

from bot.commands.context import Context
from bot.commands.families.play import quiz_boards
from bot.commands.families.play.shared import GAME, STEP, dice, mover_of, player_of
from bot.commands.families.play.upkeep import Boards
from bot.commands.options import Integer
from bot.commands.reply import Reply
from bot.commands.spec import command
from bot.games import questions, quiz
from bot.games.questions import Paper


@command(
    "play real-or-fake",
    "Tell the corpus's own lines from those that a model wrote",
    section="Play",
    slow=True,
    examples=["play real-or-fake"],
    details=f"Everyone gets the same {questions.LINES} lines. The end shows which model fooled the most.",
)
def real_or_fake(context: Context) -> Reply:
    context.progress("Forging lines…")
    return _start(
        context, quiz.REAL_OR_FAKE, questions.real_or_fake(context.corpus, context.caller.channel_id, dice())
    )


@command(
    "play beat-the-model",
    "Guess the next word better than the n-gram and the GRU",
    section="Play",
    slow=True,
    examples=["play beat-the-model"],
    details=f"{questions.GAPS} rounds on held-out text. The models get the same words and the same choices.",
)
def beat_the_model(context: Context) -> Reply:
    context.progress("The models are sitting the test…")
    paper = questions.beat_the_model(context.corpus, context.caller.channel_id, dice())
    return _start(context, quiz.BEAT_THE_MODEL, paper)


def _start(context: Context, kind: str, paper: Paper) -> Reply:
    match = quiz.start(context.corpus, player_of(context), kind, paper.questions, paper.quoted)
    remember = partial(context.app.service(Boards).remember, match.game.id)
    board = quiz_boards.board(match)
    return replace(board, notes=paper.notes, on_sent=remember if context.corpus.has_messages else None)


@command(
    "play guess",
    "Answer a question",
    GAME,
    STEP,
    Integer("choice", "Which answer", low=1, high=25, required=True),
    section="Play",
    hidden=True,
)
def guess(context: Context, game: int, step: int, choice: int) -> Reply:
    match = quiz.guess(context.app.store, mover_of(context), game, step, choice - 1)
    verdict = quiz_boards.verdict(match) if match.game.step == step else None
    return replace(quiz_boards.board(match), replace=True, follow_up=verdict)


@command("play reveal", "Close a question", GAME, STEP, section="Play", hidden=True)
def reveal(context: Context, game: int, step: int) -> Reply:
    return replace(
        quiz_boards.board(quiz.move_on(context.app.store, mover_of(context), game, step)), replace=True
    )
