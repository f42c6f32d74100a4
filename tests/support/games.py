"""Text to play on, and a look behind the boards."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

import numpy as np
import pytest

from bot.commands.reply import Status
from bot.corpora import library
from bot.games.quiz import Question
from bot.store import games
from bot.store.document import Document

AUTHOR = 777


@pytest.fixture(autouse=True)
def loaded_dice(monkeypatch):
    """Import it to have the games and the answers draw the same numbers in every run."""
    seeds, generator = count(), np.random.default_rng
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: generator(next(seeds) if seed is None else seed)
    )
    monkeypatch.setattr(secrets, "randbelow", lambda limit: next(seeds))


@cache
def manual():
    return [document.text for document in library.read(library.STARTER)]


def as_chat():
    return [
        Document(text, AUTHOR + index % 2, "Wilhelmina", message_id=index + 1, title="#secret-channel")
        for index, text in enumerate(manual())
    ]


def question_of(app, game_id, step):
    with app.store.read() as db:
        return Question(*games.get(db, game_id).state["questions"][step - 1])


def answer(player, board, right=True):
    question = question_of(player.app, board.data["game"], board.data["step"])
    return player.press(board, question.choices[question.answer - (not right)])


def points(chat, game=""):
    return {row["name"]: row["score"] for row in chat(f"play scores {game}").data["rows"]}


def at_once(*presses):
    """Run the presses on a thread each, and give the replies of those that went through."""
    with ThreadPoolExecutor(len(presses)) as pool:
        replies = list(pool.map(lambda press: press(), presses))
    assert not any("Something went wrong" in str(reply.text) for reply in replies)
    return [reply for reply in replies if reply.status is Status.DONE]
