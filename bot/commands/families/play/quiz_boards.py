"""How the two quizzes look."""

from typing import Any

from bot.commands.families.play.shared import SCORES, cell, named, title
from bot.commands.reply import Button, Field, Reply, Table
from bot.commands.text import Text, bold, counted, italic, joined, literal, plain
from bot.games import quiz
from bot.games.match import WINNER_BONUS, Match
from bot.games.quiz import Question

INTRODUCTIONS = {
    quiz.REAL_OR_FAKE: "Each line is either from the corpus or made up by a model. Can you tell?",
    quiz.BEAT_THE_MODEL: "You against two models, on text that they have never seen.",
}
MOST_ROWS = 15
ECHOED_WORDS = 6


def board(match: Match) -> Reply:
    return _ending(match) if match.is_over else _question(match)


def verdict(match: Match) -> Reply:
    """For the player alone, while the others are still thinking."""
    step = match.game.step
    question, move = quiz.questions(match)[step - 1], match.own_move(step)
    assert move
    right = move.value == question.answer
    praise = f"✅ Right, +{quiz.POINTS[match.game.kind]}! " if right else "❌ Not this time. "
    return Reply([praise, _answer(question), " Don't tell the others."], private=True, conversational=True)


def _question(match: Match) -> Reply:
    game, asked = match.game, quiz.questions(match)
    question, place = asked[game.step - 1], {"game": game.id, "step": game.step}
    is_gap = game.kind == quiz.BEAT_THE_MODEL
    ask = "Guess the next word" if is_gap else f"Line {game.step}"
    buttons = [
        Button(label, "play guess", {**place, "choice": number}, "primary")
        for number, label in enumerate(question.choices, 1)
    ]
    if not match.player.is_alone:
        buttons.append(Button("Reveal", "play reveal", place))
    fields = [Field(ask, bold(question.text + "_____" * is_gap), inline=False)]
    if standings := quiz.results(match):
        marks: list[Text] = [[literal(result.name), f" {result.right}"] for result in standings[:MOST_ROWS]]
        fields.insert(0, Field("Right so far", joined(marks, " · "), inline=False))
    return Reply(
        _reveal(match) if game.step > 1 else INTRODUCTIONS[game.kind],
        title=f"{title(game.kind)} · {game.step} of {len(asked)}",
        fields=fields,
        footer=_waiting(match) + game.state["corpus"],
        buttons=buttons,
        data={**place, "text": question.text, "choices": question.choices, **_standings(match)},
    )


def _waiting(match: Match) -> str:
    answers, awaited = len(match.moves_at(match.game.step)), quiz.awaited(match)
    if not answers:
        return ""
    hint = f"waiting for {plain(named(awaited))}" if awaited else "press Reveal when everyone is in"
    return f"{counted(answers, 'answer')} · {hint} · "


def _answer(question: Question) -> Text:
    source: Text = [", from ", italic(question.title)] if question.title else ""
    if question.rivals:
        return ["The word was ", bold(question.choices[question.answer]), source, "."]
    if question.forger:
        return ["It was ", bold("fake"), f": the {question.forger} wrote it."]
    return ["It was ", bold("real"), source, "."]


def _reveal(match: Match) -> Text:
    """The question that has just closed. A finished board stays for good, so it quotes no chat."""
    step = match.game.step - 1
    question, moves = quiz.questions(match)[step - 1], match.moves_at(step)
    right = [move.name for move in moves if move.value == question.answer]
    wrong = [move.name for move in moves if move.value != question.answer]
    lines: list[Text] = []
    if not (match.is_over and match.game.state["is_chat"]):
        words = question.text.split()
        lines.append(
            italic(f"…{' '.join(words[-ECHOED_WORDS:])} _____" if question.rivals else question.text)
        )
    if match.player.is_alone and moves:
        lines.append(["✅ Right! " if right else "❌ No. ", _answer(question)])
    else:
        lines.append(_answer(question))
        lines.append(
            joined([[mark, named(names)] for mark, names in (("✅ ", right), ("❌ ", wrong)) if names], "  ")
        )
    picks: list[Text] = [
        [f"{'✅' if choice == question.answer else '❌'} {name} said ", italic(question.choices[choice])]
        for name, choice in question.rivals
    ]
    return joined([line for line in [*lines, joined(picks, "  ")] if line])


def _ending(match: Match) -> Reply:
    kind, results, forgers = match.game.kind, quiz.results(match), quiz.forgers(match)
    rows = [
        [
            cell(r.name) if r.member_id is not None else f"the {r.name}",
            f"{r.right} of {r.answered}",
            f"{r.right / r.answered:.0%}",
        ]
        for r in results
        if r.member_id is None or r in results[:MOST_ROWS]
    ]
    fooled = [
        ["🥇 " * (each.fooled == forgers[0].fooled > 0), f"The {each.model}: {each.fooled} of {each.guesses}"]
        for each in forgers
    ]
    return Reply(
        [_reveal(match), "\n\n", _outcome(match)],
        title=f"{title(kind)} · results",
        tables=[Table(["Player", "Right", "Accuracy"], rows)] if rows else [],
        fields=[Field("Players fooled", joined(fooled), inline=False)] if forgers else [],
        footer=match.game.state["corpus"],
        buttons=[Button("Play again", f"play {kind}", style="primary"), SCORES],
        data={
            "game": match.game.id,
            **_standings(match),
            "forgers": [forger._asdict() for forger in forgers],
        },
    )


def _outcome(match: Match) -> Text:
    results, winners = quiz.results(match), quiz.winners(match)
    players = [result for result in results if result.member_id is not None]
    if winners:
        feat = "beat the models" if match.game.kind == quiz.BEAT_THE_MODEL else "got the most right"
        return ["🏆 ", named([winner.name for winner in winners]), f" {feat}: +{WINNER_BONUS} points."]
    if not players:
        return "Nobody played."
    if match.game.kind == quiz.BEAT_THE_MODEL:
        best = results[0]
        return (
            f"🤝 A draw with the {best.name}."
            if players[0].right == best.right
            else f"🤖 The {best.name} wins this time."
        )
    perfect = players[0].right == len(quiz.questions(match))
    return "🏆 Nothing gets past you." if perfect else "🏁 That was the last one."


def _standings(match: Match) -> dict[str, Any]:
    rows = [{"name": r.name, "right": r.right, "answered": r.answered} for r in quiz.results(match)]
    return {"results": rows, "over": match.is_over}
