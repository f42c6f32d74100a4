"""`play battle`, its form and its buttons."""

from dataclasses import replace

from bot.commands.context import Context
from bot.commands.families.play.shared import GAME, SCORES, STEP, dice, mover_of, named, player_of, title
from bot.commands.options import Prose, String
from bot.commands.reply import Button, Field, Reply
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted, joined, literal
from bot.games import battle
from bot.games.battle import Entry
from bot.games.match import WINNER_BONUS, Match
from lm.errors import Refusal

TITLE = title(battle.KIND)


@command(
    "play battle",
    "Enter secret prompts, then vote on the model's continuations",
    Prose("theme", "What to aim for; a random theme if left out", "", position="rest", longest=150),
    section="Play",
    slow=True,
    examples=["play battle", "play battle The worst wedding toast"],
    details="The bot enters too. Names are shown only after the vote.",
)
def start(context: Context, theme: str) -> Reply:
    if context.caller.is_direct:
        raise Refusal("Prompt battle needs other people. Start it in a server's channel.")
    context.progress("Fitting the model…")
    return _board(battle.start(context.corpus, player_of(context), " ".join(theme.split()), dice()))


@command(
    "play enter",
    "Your secret prompt",
    GAME,
    Prose(
        "prompt",
        "A few words for the model to continue",
        required=True,
        position="rest",
        ask=True,
        longest=battle.LONGEST_PROMPT,
    ),
    section="Play",
    hidden=True,
)
def enter(context: Context, game: int, prompt: str) -> Reply:
    corpus = context.app.corpora.of(context.caller.channel_id)
    match = battle.enter(corpus, mover_of(context), game, prompt, dice())
    entry = battle.own_entry(match)
    assert entry
    left = battle.TRIES - entry.tries
    more = f"Not happy? Another prompt replaces it: {counted(left, 'try', 'tries')} left." if left else ""
    receipt = Reply(
        ["Your entry: ", _shown(entry)],
        notes=[more or "That was your last try."],
        private=True,
        conversational=True,
        data={"text": entry.text},
    )
    return replace(_board(match), replace=True, follow_up=receipt)


@command(
    "play vote",
    "Vote for an entry",
    GAME,
    String("entry", "Its letter", required=True, position="word", longest=1),
    section="Play",
    hidden=True,
)
def vote(context: Context, game: int, entry: str) -> Reply:
    match = battle.vote(context.app.store, mover_of(context), game, entry)
    receipt = Reply(["You voted for ", bold(entry.upper()), "."], private=True, conversational=True)
    return replace(_board(match), replace=True, follow_up=receipt)


@command("play close", "Close the entries or the vote", GAME, STEP, section="Play", hidden=True)
def close(context: Context, game: int, step: int) -> Reply:
    return replace(
        _board(battle.move_on(context.app.store, mover_of(context), game, step, dice())), replace=True
    )


def _board(match: Match) -> Reply:
    game = match.game
    stage = _result if match.is_over else _lobby if game.step == battle.ENTERING else _ballot
    reply = stage(match)
    return replace(
        reply,
        text=["Theme: ", bold(game.state["theme"]), "\n\n", reply.text],
        footer=" · ".join(filter(None, [reply.footer, game.state["corpus"]])),
        data={"game": game.id, "step": game.step, "over": match.is_over, **reply.data},
    )


def _lobby(match: Match) -> Reply:
    count, game = len(battle.entries(match)), match.game
    return Reply(
        [
            "Give the model the first few words, in secret, and it writes the rest. Then everyone votes "
            "without knowing whose is whose. The bot enters too.\n\n",
            bold(f"{counted(count, 'entry', 'entries')} so far." if count else "No entries yet."),
        ],
        title=TITLE,
        buttons=[
            Button("Enter a prompt", "play enter", {"game": game.id}, "primary"),
            Button("Start the vote", "play close", {"game": game.id, "step": game.step}, disabled=not count),
        ],
    )


def _ballot(match: Match) -> Reply:
    entries, game = battle.entries(match), match.game
    votes = len(match.moves_at(battle.VOTING))
    return Reply(
        joined([[bold(f"{entry.letter})"), " ", literal(entry.text)] for entry in entries], "\n\n"),
        title=f"{TITLE} · vote",
        footer=f"{counted(votes, 'vote')} so far · one each, and not for your own",
        buttons=[
            *(
                Button(e.letter, "play vote", {"game": game.id, "entry": e.letter}, "primary")
                for e in entries
            ),
            Button("Count the votes", "play close", {"game": game.id, "step": game.step}, "success"),
        ],
        data={"entries": [{"letter": entry.letter, "text": entry.text} for entry in entries]},
    )


def _result(match: Match) -> Reply:
    entries, winners = sorted(battle.entries(match), key=lambda entry: -entry.votes), battle.winners(match)
    people = [entry.name for entry in winners if entry.member_id is not None]
    outcome: Text = "The bot wins. Humanity demands a rematch." if winners else "Nobody voted."
    if people:
        feat = "wins" if len(winners) == 1 else "tied with the bot" if len(people) == 1 else "share the win"
        outcome = [
            named(people),
            f" {feat}: +{WINNER_BONUS} points, and {battle.POINTS_PER_VOTE} for each vote.",
        ]
    return Reply(
        outcome,
        fields=[
            Field(f"{'🏆 ' * (e in winners)}{e.name} · {counted(e.votes, 'vote')}", _shown(e), inline=False)
            for e in entries
        ],
        title=f"{TITLE} · results",
        buttons=[Button("Play again", "play battle", style="primary"), SCORES],
        data={"entries": [{"name": e.name, "text": e.text, "votes": e.votes} for e in entries]},
    )


def _shown(entry: Entry) -> Text:
    if entry.member_id is None:
        return literal(entry.text)
    return [bold(entry.prompt), literal(entry.text.removeprefix(entry.prompt))]
