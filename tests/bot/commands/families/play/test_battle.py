from functools import partial

from bot.games import battle
from tests.support.chat import said
from tests.support.games import (
    at_once,
    loaded_dice,  # noqa: F401
    points,
)


def enter(player, board, prompt):
    return player.press(board, "Enter a prompt", prompt=prompt)


def letter(ballot, prompt):
    return next(entry["letter"] for entry in ballot.data["entries"] if entry["text"].startswith(prompt))


def test_a_battle_from_secret_prompts_to_points(chat):
    ann, bo, cy, spectator = (chat.member(n) for n in range(1, 5))
    board, prompts = chat("play battle Worst advice"), {ann: "Ann says the", bo: "Bo wants a", cy: "Cy is"}
    assert "Nobody has entered" in said(chat.press(board, "Start the vote"))
    entered = at_once(*[partial(enter, player, board, prompt) for player, prompt in prompts.items()] * 2)
    assert all(reply.follow_up.private and "2 tries left" in said(reply.follow_up) for reply in entered)
    assert not any(prompt in str(reply.text) for reply in entered for prompt in prompts.values())

    (ballot,) = at_once(*[partial(chat.press, board, "Start the vote")] * 2)
    assert len(ballot.data["entries"]) == 4 and "member" not in said(ballot) + str(ballot.buttons)
    assert "entries have closed" in said(enter(spectator, board, "Wait for"))
    anns, bos = letter(ballot, "Ann"), letter(ballot, "Bo")
    assert "yours" in said(ann.press(ballot, anns))
    votes = [
        partial(bo.press, ballot, anns),
        partial(cy.press, ballot, anns),
        partial(ann.press, ballot, bos),
    ]
    assert len(at_once(*votes, *votes)) == 3
    assert "voted already" in said(cy.press(ballot, bos))
    assert "4 votes so far" in said(spectator.press(ballot, anns))

    (result,) = at_once(*[partial(chat.press, ballot, "Count the votes")] * 2)
    assert "member1 wins" in said(result) and "Worst advice" in said(result)
    assert points(chat) == {"member1": 3 * 2 + 3, "member2": 2, "member3": 0}
    assert "is over" in said(chat.press(ballot, anns))


def test_letters_do_not_follow_the_order_of_entry(chat):
    letters = set()
    for _ in range(25):
        board = enter(chat, chat("play battle"), "Mine is")
        letters.add(letter(chat.press(board, "Start the vote"), "Mine is"))
    assert letters == {"A", "B"}


def test_tries_and_places_are_limited(chat):
    board = chat("play battle")
    for prompt in ("One", "Two", "Three"):
        enter(chat, board, prompt)
    assert "3 tries" in said(enter(chat, board, "Four"))
    assert "empty" in said(enter(chat.member(1), board, "  "))
    replies = [enter(chat.member(n), board, "x" * battle.LONGEST_PROMPT) for n in range(battle.MOST_ENTRIES)]
    assert "is full" in said(replies[-1])
    ballot = chat.press(board, "Start the vote")
    assert letter(ballot, "Three") and len(ballot.data["entries"]) == battle.MOST_ENTRIES + 1
    assert "Nobody voted" in said(chat.press(ballot, "Count the votes"))


def test_the_bot_can_win_but_gets_no_points(chat):
    ballot = chat.press(enter(chat, chat("play battle"), "Mine is"), "Start the vote")
    chat.press(ballot, "AB".replace(letter(ballot, "Mine is"), ""))
    assert "The bot wins" in said(chat.press(ballot, "Count the votes"))
    assert points(chat) == {"mod": 0}


def test_it_needs_company(chat):
    assert "other people" in chat.but(is_direct=True).refused("play battle")
