import time
from functools import partial

from bot.games import keyboard
from tests.support.chat import said
from tests.support.games import (
    at_once,
    loaded_dice,  # noqa: F401
    points,
)


def first_word(player, board):
    return player.press(board, board.buttons[0].label)


def test_of_presses_at_the_same_time_one_adds_its_word(chat):
    board, writers = chat("play keyboard The value of"), [chat.member(n) for n in range(1, 5)]
    presses = [partial(first_word, writer, board) for writer in writers]
    (moved,) = at_once(*presses, *presses)
    assert moved.data["text"] == f"The value of {board.data['choices'][0]['token']}"
    assert "moved on" in said(first_word(chat, board))


def test_writers_take_turns_and_share_the_points(chat):
    ann, bo = chat.member(1), chat.member(2)
    board = chat("play keyboard")
    for writer in (ann, ann, ann, ann, ann, bo):
        board = first_word(writer, board)
    assert "Let someone else" in said(first_word(bo, board))
    board = first_word(bo.but(sent_at=time.time() + keyboard.TURN_SECONDS), board)
    assert "Give the others a moment" in said(chat.member(3).press(board, "The end"))
    (ending,) = at_once(*[partial(ann.press, board, "The end")] * 2)
    assert ending.data["text"] == board.data["text"] and "member1 5 words" in said(ending)
    assert points(chat) == {"member1": 2, "member2": 1}


def test_other_words_are_other(chat):
    board = chat("play keyboard The")
    other = chat.press(board, "Other words")
    before, after = ({choice["token"] for choice in each.data["choices"]} for each in (board, other))
    assert other.data["text"] == "The" and len(after) == 5 and not before & after


def test_a_story_ends_by_itself(chat):
    board, presses = chat("play keyboard"), 0
    while not board.data["over"]:
        board, presses = first_word(chat, board), presses + 1
    assert presses == keyboard.LONGEST_STORY and points(chat) == {"mod": keyboard.MOST_POINTS}


def test_a_tiny_corpus_and_an_empty_story(chat):
    chat.add(["hi"])
    board = chat("play keyboard zeppelin")
    assert "no other words" in said(chat.press(board, "Other words"))
    assert chat.press(board, "The end").data["text"] == "zeppelin"
