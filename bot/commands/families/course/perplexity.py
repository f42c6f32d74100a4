"""`perplexity`: how surprising a text is."""

from __future__ import annotations

import math
import weakref
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import lm
from bot.commands.context import Context
from bot.commands.families.course import scores
from bot.commands.families.course.inputs import COLUMN, FILE, TEXT, documents_to_score
from bot.commands.model_options import MODEL_OPTIONS, chosen_model, corpus_for, model_choice
from bot.commands.options import Upload
from bot.commands.reply import Reply, Table
from bot.commands.spec import command
from bot.commands.text import Text, bold, counted
from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import Fitted, ModelChoice
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm import LanguageModel, Score
    from lm.arrays import Floats

FEWEST_LINES = 10  # To rank a text among.
RANKED_CHARACTERS = 200_000  # Of held-out text.
RANKED_TOKENS = 50_000  # Of the text.
SLOW_MODEL_CHARACTERS = 2_000_000  # The most that Discord may ask the mixture or the GRU to score.
CHECKED_LINES = 8  # Each is a search of the whole corpus.


@command(
    "perplexity",
    "Measure how surprising a text is to the model",
    replace(TEXT, help="The text to score; without one, the corpus's own held-out text"),
    FILE,
    COLUMN,
    *MODEL_OPTIONS,
    section="Learn",
    examples=[
        "perplexity to be or not to be",
        "perplexity",
        "perplexity order=2 smoothing=mle my good lord",
        "perplexity unit=character good morrow",
    ],
    details="Type the text, attach a file or reply to a message. Lower is less surprising.",
    menu="How surprising?",
)
def perplexity(context: Context, text: str, file: Upload | None, column: str | None, **options: Any) -> Reply:
    choice = model_choice(options)
    documents, name = documents_to_score(context, text, file, column)
    if not documents:
        return _on_held_out(context, context.corpus, choice)

    is_slow = choice.model != "ngram" and context.caller.route != "terminal"
    if is_slow and sum(map(len, documents)) > SLOW_MODEL_CHARACTERS:
        raise Refusal(
            f"`model={choice.model}` scores up to {SLOW_MODEL_CHARACTERS:,} characters here. "
            "Score a part of the text, or use `model=ngram`."
        )
    corpus = corpus_for(context, choice)
    fitted = chosen_model(context, choice, corpus)
    context.progress("Scoring…")
    score = fitted.model.evaluate(documents)
    reply = scores.in_detail(fitted.model, score, f"{name} under the " * bool(name) + fitted.description)
    familiar, checked = _lines_in_corpus(corpus, fitted, score)
    rank, lines = _standing(
        context, context.app.corpora.settled(context.caller.channel_id, corpus), choice, score
    )
    remarks: list[Text] = [reply.text]
    if rank is not None:
        verdict = "more surprising" if rank >= 0.5 else "less surprising"
        percent = math.floor(max(rank, 1 - rank) * 100 + 1e-9)
        remarks += [
            " The text is ",
            bold(f"{verdict} than {'all' if percent == 100 else f'{percent}%'}"),
            f" of the corpus's {counted(lines, 'held-out line')}.",
        ]
    if familiar:
        much = "This text" if familiar == checked else "Some of this text"
        trained = "may have been" if choice.model == "gru" else "was"
        remarks += [
            "\n",
            bold("Trained-on text."),
            f" {much} is in the corpus, so the model {trained} trained on it: it is no fair test.",
        ]
    data = {
        "model": fitted.label,
        "trained_on": familiar > 0,
        "more_surprising_than": rank,
        "held_out_lines": lines,
    }
    return replace(reply, text=remarks, data={**reply.data, **data})


def _can_hold_out(corpus: ChannelCorpus) -> bool:
    held_out = models.held_out(corpus)
    return any(map(str.strip, held_out)) and sum(map(len, held_out)) * 2 < corpus.characters


def _on_held_out(context: Context, corpus: ChannelCorpus, choice: ModelChoice) -> Reply:
    if not _can_hold_out(corpus):
        raise Refusal(
            "The corpus is too small to hold some of it out. Add more text, or give a text to score: "
            "`!perplexity some words`."
        )
    fitted = chosen_model(context, choice, training_only=True)
    context.progress("Scoring…")
    key = "held-out score", weakref.ref(fitted.model), fitted.description
    return corpus.derived(key, lambda this: _held_out_reply(fitted, choice, models.held_out(this)))


def _held_out_reply(fitted: Fitted, choice: ModelChoice, held_out: list[str]) -> Reply:
    score = fitted.model.evaluate(held_out)
    reply = scores.summary(score, fitted.description)
    source = "" if choice.model == "gru" else ", under a model fitted on the rest"
    opening = f"This is for the held-out tenth of the corpus ({counted(len(held_out), 'passage')}){source}. "
    return replace(
        reply,
        text=[opening, reply.text],
        tables=_coverage(fitted.model, score),
        data={**reply.data, "model": fitted.label, "held_out": True, "trained_on": False},
    )


def _coverage(model: LanguageModel, score: Score) -> list[Table]:
    """How many of the text's n-grams the model had seen: why it needs smoothing."""
    if not isinstance(model, lm.NgramModel):
        return []
    orders = model.explain(score.corpus).orders
    rows = [[f"{order}-gram", f"{(orders == order).mean():.1%}"] for order in range(model.order, 0, -1)]
    return [Table(["Longest match", "Tokens"], [*rows, ["none", f"{(orders == 0).mean():.1%}"]])]


def _lines_in_corpus(corpus: ChannelCorpus, fitted: Fitted, score: Score) -> tuple[int, int]:
    """How many of the text's lines are in the corpus that the model learned, and how many were checked."""
    if fitted.is_starter_gru and not any(map(models.starter_gru_learned, corpus.sources)):
        return 0, 0
    text = score.corpus
    guard = fitted.model.copy_guard or models.copy_guard(corpus, text.tokenizer)
    sampled = range(0, text.sentence_count, math.ceil(text.sentence_count / CHECKED_LINES))
    lines = [text.text(text.sentence(index).tolist()) for index in sampled]
    found = [line for line in lines if line in guard]
    # Any corpus has a "Yes." or two: in a longer text such scraps say nothing.
    telling = sum(map(len, found)) * 5 >= sum(map(len, lines))
    return len(found) * telling, len(lines)


def _standing(
    context: Context, corpus: ChannelCorpus, choice: ModelChoice, score: Score
) -> tuple[float | None, int]:
    """The share of held-out lines that are less surprising than the text, and their number.

    One model that has not seen those lines scores both them and the text. Unknown words pay for their
    spelling: under a smoothing that sets much aside for them, gibberish would otherwise look ordinary.
    """
    if not score.normalized or math.isinf(score.perplexity) or not _can_hold_out(corpus):
        return None, 0
    model = models.fitted(corpus, choice, context.caller.channel_id, training_only=True).model
    key = "line surprise", weakref.ref(model)
    lines = corpus.derived(key, lambda this: _line_surprise(model, models.held_out(this)))
    opening = score.corpus.select(score.document_offsets[:-1] < RANKED_TOKENS)
    own = float(_spelled_bits(_alone(model).evaluate(opening)).mean())
    if len(lines) < FEWEST_LINES or math.isinf(own):
        return None, 0
    return float((lines < own).mean()), len(lines)


def _alone(model: LanguageModel) -> LanguageModel:
    return model.forgetting() if isinstance(model, lm.MixtureModel) else model


def _spelled_bits(score: Score) -> Floats:
    from lm.text.spelling import spelling_bits

    unknown = score.corpus.vocabulary.decode(score.events[score.is_unknown].tolist())
    bits = score.bits.astype(float)
    bits[score.is_unknown] += spelling_bits(unknown, score.vocabulary, score.corpus.tokenizer)
    return bits


def _line_surprise(model: LanguageModel, held_out: list[str]) -> Floats:
    """The bits per token of each line, scored as a text of its own would be."""
    import numpy as np

    sample = held_out[:: math.ceil(sum(map(len, held_out)) / RANKED_CHARACTERS)]
    score = _alone(model).evaluate(sample)
    sizes = np.diff(score.corpus.sentence_offsets)
    lengths = sizes + score.boundaries
    sums = np.bincount(np.repeat(np.arange(len(lengths)), lengths), _spelled_bits(score), len(lengths))
    return sums[sizes > 0] / lengths[sizes > 0]
