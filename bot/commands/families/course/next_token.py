"""`next`: what may follow a text."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.charts.bars import bar_chart
from bot.commands.context import Context
from bot.commands.families.course import wording
from bot.commands.model_options import MODEL_OPTIONS, chosen_model, model_choice
from bot.commands.options import Integer, Prose
from bot.commands.reply import Button, Picture, Reply, Table
from bot.commands.spec import command
from bot.commands.text import literal

if TYPE_CHECKING:
    from lm import LanguageModel, NgramModel
    from lm.arrays import Array, Ids

CONTEXT = Prose("text", "The text so far; without one, the start of a sentence", "", position="rest")
TOP = Integer("top", "How many to show", 10, low=1, high=50)
MOST_BARS = 20
NAMED_COMPONENTS = 6
BUTTONS = 4
BUTTON_CHARACTERS = 50


@command(
    "next",
    "Show what is likely to follow a text, with counts and probabilities",
    CONTEXT,
    TOP,
    *MODEL_OPTIONS,
    section="Learn",
    examples=["next my good", "next order=2 smoothing=mle the", "next model=mix to be or not to"],
)
def next_token(context: Context, text: str, top: int, **options: Any) -> Reply:
    fitted = chosen_model(context, model_choice(options))
    text = text or context.caller.replied_text
    reply = predictions(fitted.model, text, top, fitted.description)
    buttons = [
        Button(
            wording.token(token),
            "next",
            {**options, "text": longer, "top": top if top != TOP.default else None},
        )
        for token, longer in _continuations(fitted.model, text, [row["token"] for row in reply.data["next"]])
    ]
    return replace(reply, buttons=buttons, data={**reply.data, "model": fitted.label})


def predictions(model: LanguageModel, text: str, top: int, footer: str) -> Reply:
    import lm
    from lm.prompt import Prompt

    prompt = Prompt.read(model, text)
    weights = model.distribution(prompt.history)
    ids = model.ranked(weights, prompt.history, top)
    measure = "probability" if model.normalized else "score"
    tokens, values = model.vocabulary.decode(ids.tolist()), weights[ids].tolist()
    outcomes = [{"token": token, measure: value} for token, value in zip(tokens, values, strict=True)]
    data: dict[str, Any] = {"next": outcomes, "unknown": prompt.unknown}
    columns = {
        "Next": list(map(wording.token, tokens)),
        measure.title(): list(map(wording.probability, values)),
    }

    sources, notes = [], list(prompt.notes)
    ngrams = model.panel.ngrams if isinstance(model, lm.MixtureModel) else model
    if isinstance(ngrams, lm.NgramModel):
        for outcome, (order, count) in zip(
            outcomes, _longest_matches(ngrams, prompt.history, ids), strict=True
        ):
            outcome |= {"order": order, "count": count} if ngrams.smoothing else {"order": order}
        if ngrams.smoothing:
            columns["Count"] = [f"{outcome['count']:,}" for outcome in outcomes]
        columns["Order"] = [str(outcome["order"] or "–") for outcome in outcomes]
        data["orders"] = _orders(ngrams, prompt.history, weighted=ngrams is model)
        sources.append(_orders_table(data["orders"], model.tokenizer))
        if ngrams is model and (note := _continuation_note(ngrams, data["orders"][0])):
            notes.append(note)
    if isinstance(model, lm.MixtureModel):
        data["components"] = model.weights(prompt.history)
        heaviest = sorted(data["components"].items(), key=lambda item: -item[1])[:NAMED_COMPONENTS]
        sources.append(Table(["Component", "Weight"], [[name, f"{weight:.0%}"] for name, weight in heaviest]))

    ending = " ".join(text.split())
    title = f"After “{ending if len(ending) <= 40 else '…' + ending[-39:]}”" if ending else "At the start"
    bars = columns["Next"][:MOST_BARS], values[:MOST_BARS]
    labels = [f"{value:.1%}" if model.normalized and value >= 5e-4 else f"{value:.2g}" for value in bars[1]]
    draw = partial(bar_chart, title, *bars, subtitle=footer, value_labels=labels)
    if not model.normalized:
        notes.append("These are scores, which do not sum to 1.")
    return Reply(
        title=title,
        tables=[Table(list(columns), list(zip(*columns.values(), strict=True))), *sources],
        notes=list(map(literal, notes)),
        footer=footer,
        pictures=[Picture("next.png", "A bar for each of the likeliest next tokens", draw)],
        data=data,
    )


def _longest_matches(model: NgramModel, history: Ids, ids: Array) -> list[tuple[int, int]]:
    """For each id, the order and count of the longest n-gram in which it followed the history."""
    matches = [(0, 0)] * len(ids)
    for row in model.rows(history):
        for index, place in enumerate(row.ids.searchsorted(ids).tolist()):
            if place < len(row.ids) and row.ids[place] == ids[index]:
                matches[index] = len(row.context) + 1, int(row.counts[place])
    return matches


def _orders(model: NgramModel, history: Ids, weighted: bool) -> list[dict[str, Any]]:
    """The contexts that were seen, longest first. Under interpolation, each has a share of the whole."""
    from lm.ngram.weights import INTERPOLATE

    orders, left = [], 1.0
    for row in reversed(model.rows(history)):
        order = {
            "order": len(row.context) + 1,
            "context": model.vocabulary.decode(row.context.tolist()),
            "followers": len(row.ids),
        }
        if model.smoothing:
            order["count"] = int(row.counts.sum())
        if weighted and model.weights.rule == INTERPOLATE:
            order["weight"] = left * (1 - row.backoff) if len(row.context) else left
            left *= row.backoff
        orders.append(order)
    return orders


def _continuation_note(model: NgramModel, longest: dict[str, Any]) -> str | None:
    """Why the likeliest token may not be the commonest."""
    below_top = 1 < longest["order"] < model.order and longest["context"][0] != "<s>"
    if not (below_top and model.smoothing and model.smoothing.name == "kneser-ney"):
        return None
    return (
        f"Below its top order, Kneser-Ney goes by how many different tokens came before an n-gram. "
        f"With order={longest['order']} it goes by these counts."
    )


def _orders_table(orders: list[dict[str, Any]], tokenizer: str) -> Table:
    columns = {
        "order": ("Order", str),
        "context": ("Context", lambda context: wording.context(context, tokenizer) or "–"),
        "count": ("Seen", "{:,}".format),
        "followers": ("Followers", "{:,}".format),
        "weight": ("Weight", "{:.0%}".format),
    }
    shown = {key: column for key, column in columns.items() if key in orders[0]}
    rows = [[write(order[key]) for key, (_, write) in shown.items()] for order in orders]
    return Table([heading for heading, _ in shown.values()], rows)


def _continuations(model: LanguageModel, text: str, tokens: list[str]) -> list[tuple[str, str]]:
    """The likeliest words, each with the end of the text that it would make."""
    from lm.text import tokenize
    from lm.text.corpus import join_tokens

    if model.tokenizer == "character":
        return []
    before = tokenize(text, model.tokenizer)
    while sum(len(token) + 1 for token in before) > BUTTON_CHARACTERS:
        del before[0]
    words = [token for token in tokens if token in model.vocabulary][:BUTTONS]
    return [(word, join_tokens([*before, word], model.tokenizer)) for word in words]
