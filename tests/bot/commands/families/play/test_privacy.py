"""What games keep, and when it goes."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from bot.commands.families.play import upkeep
from bot.games import match, questions, quiz
from bot.games.match import Player
from bot.store import listening
from bot.store.personal import games as held
from lm.errors import Refusal
from tests.support.chat import said
from tests.support.games import (
    AUTHOR,
    answer,
    as_chat,
    loaded_dice,  # noqa: F401
    points,
    question_of,
)


@pytest.fixture
def settings_overrides():
    return {"learn_from_messages": True}


@pytest.fixture
def edits(app):
    edited = []
    app.outbox = SimpleNamespace(edit=lambda *arguments: edited.append(arguments))
    return edited


def query(app, sql):
    with app.store.read() as db:
        return [value for (value,) in db.execute(sql)]


def delete_a_quoted_message(chat):
    with chat.app.store.write() as db:
        listening.drop(db, query(chat.app, "SELECT document_id FROM game_quotes")[-1:])


REMOVALS = {
    "deletion": delete_a_quoted_message,
    "erasure": lambda chat: chat.member(AUTHOR)("privacy erase confirm=on"),
    "removal": lambda chat: chat("corpus remove talk.json"),
}


@pytest.mark.parametrize("kind", quiz.KINDS)
@pytest.mark.parametrize("removal", REMOVALS)
def test_a_quiz_goes_with_the_chat_that_it_quotes(app, chat, edits, kind, removal):
    chat.add(as_chat(), "talk.json", "export")
    board = chat(f"play {kind}")
    board.on_sent(555)
    answer(chat, board)
    upkeep.tidy_games(app)
    assert not edits

    REMOVALS[removal](chat)
    assert query(app, "SELECT state FROM games") == [None] and not query(app, "SELECT name FROM game_moves")
    assert "is over" in said(chat.press(board, "Reveal"))
    upkeep.tidy_games(app)
    assert edits == [(chat.caller.place_id, 555, upkeep.BLANK)] and not query(app, "SELECT id FROM games")


@pytest.mark.parametrize("game", ["keyboard", "battle"])
def test_generated_text_goes_with_an_erasure(app, chat, game):
    chat.add(as_chat(), "talk.json", "export")
    chat(f"play {game}")
    REMOVALS["erasure"](chat)
    assert query(app, "SELECT state FROM games") == [None]


def test_text_erased_while_questions_are_set_starts_no_game(app, chat):

    chat.add(as_chat(), "talk.json", "export")
    corpus = app.corpora.of(10)
    paper = questions.real_or_fake(corpus, 10, np.random.default_rng(0))
    REMOVALS["erasure"](chat)
    with pytest.raises(Refusal, match="changed"):
        quiz.start(corpus, Player(1, "ann", 1, 10, 10, time.time()), quiz.REAL_OR_FAKE, *paper[:2])
    assert not query(app, "SELECT id FROM games")


@pytest.mark.parametrize("kind", quiz.KINDS)
def test_chat_is_quoted_without_names_and_not_on_the_last_board(app, chat, kind):
    chat.add(as_chat(), "talk.json", "export")
    player = chat.but(route="terminal", is_direct=True)
    board = player(f"play {kind}")
    while not board.data["over"]:
        last = question_of(app, board.data["game"], board.data["step"])
        board = answer(player, board)
        assert "Wilhelmina" not in said(board) and "secret-channel" not in said(board)
    assert " ".join(last.text.split()[-4:]) not in said(board)
    assert not query(app, "SELECT id FROM games") + query(app, "SELECT game_id FROM game_quotes")


def test_a_member_s_entries_and_scores_are_exported_and_erased(app, chat):
    ann, bo = chat.member(1), chat.member(2)
    answer(ann, ann("play real-or-fake"))
    story, board = ann("play keyboard Dear diary"), chat("play battle")
    for player, prompt in ((ann, "Quokkas are"), (bo, "Bo is")):
        player.press(board, "Enter a prompt", prompt=prompt)
    ballot = chat.press(board, "Start the vote")
    with app.store.read() as db:
        exported = str(held.export(db, 1))
    assert (
        all(part in exported for part in ("Quokkas are", "Dear diary", "'points': 1"))
        and "Bo is" not in exported
    )

    ann("privacy erase confirm=on")
    with app.store.read() as db:
        assert held.export(db, 1) == []
    assert "is over" in said(chat.press(story, "The end"))
    result = said(chat.press(ballot, "Count the votes"))
    assert "Bo is" in result and "Quokkas" not in result and points(chat) == {"member2": 0}


def test_games_and_scores_expire(app, chat, edits, monkeypatch):
    chat("play keyboard")
    chat.add(as_chat(), "talk.json", "export")
    board, now = chat("play real-or-fake"), time.time()
    board.on_sent(555)
    answer(chat, board)
    for later, scores in ((match.GAME_SECONDS, ["mod"]), (match.SCORE_SECONDS, [])):
        monkeypatch.setattr(upkeep, "time", SimpleNamespace(time=lambda later=later: now + later + 60))
        upkeep.tidy_games(app)
        assert not query(app, "SELECT id FROM games") and len(edits) == 1
        assert query(app, "SELECT name FROM game_scores") == scores
