"""`play keyboard`, and its buttons."""

import math
from dataclasses import replace

from bot.commands.context import Context
from bot.commands.families.play.shared import GAME, SCORES, STEP, dice, mover_of, player_of, title
from bot.commands.options import Integer, Prose
from bot.commands.reply import Button, Field, Reply
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted, joined, literal, percent, shortened
from bot.games import keyboard
from bot.games.keyboard import Key
from bot.games.match import Match

TITLE = title(keyboard.KIND)
MOST_WRITERS = 12


@command(
    "play keyboard",
    "Write a story together from the model's next words",
    Prose("opening", "The story's first words", "", position="rest", longest=300),
    section="Play",
    slow=True,
    examples=["play keyboard", "play keyboard Once upon a time"],
    details="The first press adds its word. Each button shows the model's probability for it.",
)
def start(context: Context, opening: str) -> Reply:
    context.progress("Fitting the model…")
    return _board(keyboard.start(context.corpus, player_of(context), opening.strip(), dice()))


@command(
    "play word",
    "Add a word to the story",
    GAME,
    STEP,
    Integer("key", "Which word; without it, other words are offered", low=1, high=keyboard.KEYS),
    section="Play",
    hidden=True,
)
def word(context: Context, game: int, step: int, key: int | None) -> Reply:
    corpus = context.app.corpora.of(context.caller.channel_id)
    match = keyboard.press(corpus, mover_of(context), game, step, key - 1 if key else None, dice())
    return replace(_board(match), replace=True)


@command("play finish", "End the story", GAME, section="Play", hidden=True)
def finish(context: Context, game: int) -> Reply:
    return replace(_board(keyboard.end(context.app.store, mover_of(context), game)), replace=True)


def _board(match: Match) -> Reply:
    if match.is_over:
        return _ending(match)
    game, written, keys = match.game, keyboard.story(match), keyboard.keys(match)
    text, earlier = _text(match, written), _text(match, written[:-1])
    latest = text.removeprefix(earlier)
    shown: Text = [literal(text.removesuffix(latest)), bold(latest), "\u00a0…"]
    place = {"game": game.id, "step": game.step}
    buttons = [
        Button(_label(key), "play word", {**place, "key": number}, "primary")
        for number, key in enumerate(keys, 1)
    ]
    last = (
        f"{match.moves[-1].name} wrote the last word · " if match.moves and not match.player.is_alone else ""
    )
    return Reply(
        shown if text else "Choose the story's first word. Anyone can add the next.",
        title=TITLE,
        footer=f"{last}{len(written)} of {keyboard.LONGEST_STORY} words · {game.state['corpus']}",
        buttons=[
            *buttons,
            Button("Other words", "play word", place),
            Button("The end", "play finish", {"game": game.id}, "success"),
        ],
        data={**place, "text": text, "choices": [key._asdict() for key in keys], "over": False},
    )


def _ending(match: Match) -> Reply:
    written, writers = keyboard.story(match), keyboard.writers(match)
    text, fields = _text(match, written), []
    if writers:
        credits: list[Text] = [
            [bold(w.name), f" {counted(w.words, 'word')} · +{counted(w.points, 'point')}"]
            for w in writers[:MOST_WRITERS]
        ]
        fields.append(Field("Written by", joined(credits), inline=False))
    if written:
        boldest = min(written, key=lambda key: key.probability)
        perplexity = math.exp(-sum(math.log(key.probability) for key in written) / len(written))
        fields.append(Field("Boldest choice", literal(_label(boldest))))
        fields.append(Field("Perplexity", f"{perplexity:,.0f}"))
    return Reply(
        literal(text) if text else "The shortest story ever told.",
        title=f"{TITLE} · the end",
        fields=fields,
        footer=match.game.state["corpus"],
        buttons=[Button("New story", "play keyboard", style="primary"), SCORES],
        data={"game": match.game.id, "text": text, "over": True},
    )


def _text(match: Match, written: list[Key]) -> str:
    from lm.text import tokenize
    from lm.text.spacing import continue_text

    opening = match.game.state["typed"]
    return continue_text(opening, tokenize(opening), [key.token for key in written], [0.0] * len(written))


def _label(key: Key) -> str:
    from lm.text import readable

    return f"{shortened(readable(key.token), 60)} ({percent(key.probability)})"
