import time
from functools import partial

import pytest

import lm
from bot.commands.reply import Status
from bot.games import match, quiz
from tests.support.chat import said
from tests.support.games import (
    answer,
    at_once,
    loaded_dice,  # noqa: F401
    manual,
    points,
    question_of,
)

QUIZZES = pytest.mark.parametrize("kind", quiz.KINDS)


@QUIZZES
def test_a_crowd_plays_with_double_and_late_clicks(chat, kind):
    sharp, dull = [chat.member(n) for n in (1, 2)], [chat.member(n) for n in (3, 4, 5)]
    board, asked = chat(f"play {kind}"), 0
    while not board.data["over"]:
        question, asked = question_of(chat.app, board.data["game"], board.data["step"]), asked + 1
        presses = [
            partial(p.press, board, question.choices[question.answer - (p in dull)]) for p in sharp + dull
        ]
        replies = at_once(*presses, *presses)
        assert len(replies) == 5
        closed = [reply for reply in replies if not reply.follow_up]
        assert len(closed) == (asked > 1)  # The first question waits for whoever may join.
        old, board = board, closed[0] if closed else chat.press(board, "Reveal")
        late = chat.member(9).press(old, old.buttons[0].label)
        assert late.status is Status.REFUSED and ("Too late" in said(late) or board.data["over"])
        assert chat.press(old, "Reveal").status is Status.REFUSED

    results = {row["name"]: row["right"] for row in board.data["results"]}
    to_beat = max(results.get("4-gram", 0), results.get("GRU", 0))
    best = asked * quiz.POINTS[kind] + match.WINNER_BONUS * (asked > to_beat)
    assert points(chat) == {"member1": best, "member2": best, "member3": 0, "member4": 0, "member5": 0}
    if kind == quiz.REAL_OR_FAKE:
        assert all(5 * row["fooled"] == 3 * row["guesses"] for row in board.data["forgers"])
        assert board.data["forgers"] and "🥇" in said(board)
        assert all(row in chat("play scores").data["forgers"] for row in board.data["forgers"])
    else:
        assert asked == 5 and "the GRU" in said(board) and "the 4-gram" in said(board)


@QUIZZES
def test_only_the_player_learns_the_answer_early(chat, kind):
    board = chat(f"play {kind}")
    right, wrong = answer(chat.member(1), board), answer(chat.member(2), board, right=False)
    assert right.replace and right.follow_up.private and "Right" in said(right.follow_up)
    assert "Not this time" in said(wrong.follow_up)
    assert (wrong.text, wrong.fields, wrong.buttons) == (board.text, board.fields, board.buttons)
    assert "already" in said(answer(chat.member(2), board))


@QUIZZES
def test_alone_each_answer_brings_the_next_question(chat, kind):
    player = chat.member(1, is_direct=True)
    board = player(f"play {kind}")
    while not board.data["over"]:
        board = answer(player, board, right=False)
        assert "❌ No." in said(board) and not board.follow_up
    assert points(player) == {"member1": 0}
    assert player.press(board, "Play again").data["step"] == 1


def test_others_may_move_the_game_on_only_after_a_wait(chat):
    board = chat.member(1)("play real-or-fake")
    assert "Give the others a moment" in said(chat.member(2).press(board, "Reveal"))
    patient = chat.member(2, sent_at=time.time() + quiz.PATIENCE_SECONDS + 1)
    board = patient.press(board, "Reveal")
    assert chat.member(1).press(board, "Reveal").data["step"] == 3


def test_games_and_scores_keep_to_their_place(chat):
    board = chat("play real-or-fake")
    for elsewhere in (chat.but(channel_id=11), chat.but(place_id=12), chat.but(server_id=2, channel_id=20)):
        assert "is over" in said(answer(elsewhere, board))
    assert "is over" in said(answer(chat.but(sent_at=time.time() + match.GAME_SECONDS + 9), board))
    assert "is over" in chat.refused(f"play finish game={board.data['game']}")
    answer(chat, board)
    assert points(chat.but(channel_id=11)) == points(chat, "real or fake") == {"mod": 1}
    assert points(chat.but(server_id=2, channel_id=20)) == points(chat, "keyboard") == {}


def test_moves_are_not_typed_in_public(chat):
    line = f"play guess game={chat('play real-or-fake').data['game']} step=1 choice="
    assert "buttons" in chat.but(route="message").refused(f"{line}1")
    assert "Choose one" in chat.refused(f"{line}3")


def test_beat_the_model_asks_only_about_held_out_text(chat):

    held_out = lm.split(manual())[1]
    game = chat("play beat-the-model").data["game"]
    for step in range(1, 6):
        question = question_of(chat.app, game, step)
        line = question.text.removeprefix("…") + question.choices[question.answer]
        assert any(line in passage for passage in held_out)


@QUIZZES
def test_a_tiny_corpus_is_refused_with_a_remedy(chat, kind):
    chat.add(["we bake bread", "we bake pies in the big old oven every day"])
    assert "corpus add shakespeare" in chat.refused(f"play {kind}")
