"""Prompt battle: secret prompts, the model's continuations, and a vote without names."""

from __future__ import annotations

import textwrap
from collections import Counter
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

from bot.corpora import models
from bot.corpora.conversation import conversation
from bot.corpora.corpus import ChannelCorpus
from bot.games import match as matches
from bot.games.match import Match, Player
from bot.store.database import Store
from lm.errors import Refusal

if TYPE_CHECKING:
    from numpy.random import Generator

KIND = "battle"
ENTERING, VOTING = 1, 2
MOST_ENTRIES = 14  # With the bot's, three rows of buttons.
TRIES = 3
LONGEST_PROMPT, LONGEST_ENTRY = 80, 220  # Characters.
CONTINUATION = 20  # Tokens.
PATIENCE_SECONDS = 90
POINTS_PER_VOTE = 2
HOUSE_NAME = "the bot"

THEMES = (
    "The worst advice",
    "Famous last words",
    "A villain's catchphrase",
    "The least convincing excuse",
    "A terrible pick-up line",
    "The opening line of a bestseller",
    "A fortune cookie gone wrong",
    "The most dramatic overreaction",
    "A campaign promise",
    "A one-star review",
    "A wedding toast",
    "The politest insult",
    "Something never to say in a job interview",
    "A motto for this server",
    "Breaking news",
    "What the cat is thinking",
)
_CLOSED = "Too late: entries have closed. You can still vote."


class Entry(NamedTuple):
    member_id: int | None  # None for the bot's own.
    name: str
    prompt: str
    text: str  # It begins with the prompt.
    tries: int = 1
    letter: str = ""
    votes: int = 0


def start(corpus: ChannelCorpus, player: Player, theme: str, random: Generator) -> Match:
    """The bot's entry is its answer to the theme."""
    chosen = theme or THEMES[random.integers(len(THEMES))]
    house = _on_one_line(conversation(corpus).answer(chosen, int(random.integers(2**32))).text)
    state = {"typed": theme, "theme": chosen, "house": house, "corpus": corpus.label}
    return matches.start(corpus, player, KIND, state)


def entries(match: Match) -> list[Entry]:
    """The members' entries; from the vote on, the bot's too, in the order of their letters."""
    found = [Entry(move.member_id, move.name, *move.value) for move in match.moves_at(ENTERING)]
    if match.game.step == ENTERING:
        return found
    votes = Counter(move.value for move in match.moves_at(VOTING))
    house = Entry(None, HOUSE_NAME, "", match.game.state["house"], letter=match.game.state["house_letter"])
    return sorted(
        (each._replace(votes=votes[each.letter]) for each in [*found, house]), key=lambda e: e.letter
    )


def own_entry(match: Match) -> Entry | None:
    return next((entry for entry in entries(match) if entry.member_id == match.player.id), None)


def winners(match: Match) -> list[Entry]:
    most = max(entry.votes for entry in entries(match))
    return [entry for entry in entries(match) if entry.votes == most > 0]


def enter(corpus: ChannelCorpus, player: Player, game_id: int, prompt: str, random: Generator) -> Match:
    """A new prompt replaces the player's last one. The same prompt again changes nothing."""
    prompt = " ".join(prompt.split())
    if not prompt:
        raise Refusal("The prompt is empty. Write a few words for the model to continue.")
    matches.look(corpus.store, player, game_id, KIND).expect(ENTERING, _CLOSED)
    text = _continued(corpus, prompt, random)
    with matches.turn(corpus.store, player, game_id, KIND) as match:
        match.expect(ENTERING, _CLOSED)
        earlier = own_entry(match)
        if earlier and earlier.prompt == prompt:
            return match
        if earlier and earlier.tries >= TRIES:
            raise Refusal(f"You have had your {TRIES} tries, so your last entry stands.")
        if not earlier and len(entries(match)) >= MOST_ENTRIES:
            raise Refusal(f"This battle is full, with {MOST_ENTRIES} entries. You can still vote.")
        match.depend_on(corpus)
        match.play([prompt, text, earlier.tries + 1 if earlier else 1])
    return match


def vote(store: Store, player: Player, game_id: int, letter: str) -> Match:
    with matches.turn(store, player, game_id, KIND) as match:
        match.expect(VOTING, "Voting has not begun. Enter a prompt first.")
        if earlier := match.own_move(VOTING):
            raise Refusal(f"You have voted already, for {earlier.value}.")
        entry = next((entry for entry in entries(match) if entry.letter == letter.upper()), None)
        if entry is None:
            raise Refusal("There is no such entry now. Vote for another.")
        if entry.member_id == player.id:
            raise Refusal("Nice try: that one is yours. Vote for another.")
        match.play(entry.letter)
    return match


def move_on(store: Store, player: Player, game_id: int, step: int, random: Generator) -> Match:
    """From entering to voting, and from voting to the result."""
    with matches.turn(store, player, game_id, KIND) as match:
        match.expect(step, "The battle has moved on already.")
        if step == ENTERING and not entries(match):
            raise Refusal("Nobody has entered yet. Be the first.")
        match.check_may_hurry(PATIENCE_SECONDS)
        if step == ENTERING:
            _deal_letters(match, random)
        else:
            for entry in entries(match):
                if entry.member_id is not None:
                    match.award(
                        entry.member_id, entry.name, POINTS_PER_VOTE * entry.votes, entry in winners(match)
                    )
            match.finish()
    return match


def _deal_letters(match: Match, random: Generator) -> None:
    entered = match.moves_at(ENTERING)
    house_letter, *letters = (ascii_uppercase[index] for index in random.permutation(len(entered) + 1))
    for move, letter in zip(entered, letters, strict=True):
        match.record(move._replace(value=[*move.value, letter]))
    match.advance(house_letter=house_letter)


def _continued(corpus: ChannelCorpus, prompt: str, random: Generator) -> str:
    model, seed = models.ngram(corpus, models.ModelChoice()), int(random.integers(2**32))
    try:
        text = model.generate(prompt, length=CONTINUATION, min_length=6, seed=seed, copy_guard=True)
    except Refusal:
        raise Refusal("The corpus is too small to say anything new. Add more text.") from None
    return _on_one_line(text)


def _on_one_line(text: str) -> str:
    return textwrap.shorten(text, LONGEST_ENTRY, placeholder="…", break_on_hyphens=False)
