"""A score as a reply."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.charts.surprise import MOST_TOKENS, Token, surprise_chart
from bot.commands.families.course import chain_rule, wording
from bot.commands.reply import Field, Picture, Reply
from bot.commands.text import Text, code, counted, joined, literal

if TYPE_CHECKING:
    from lm import LanguageModel, Score

NAMED_WORDS = 5
_FLATTERED = (
    "This model gives each unknown word all that it sets aside for them, which flatters the perplexity. "
    "Bits per character also charges for their spelling."
)


def summary(score: Score, footer: str) -> Reply:
    """The figures alone, which quote nothing but the n-gram that makes a perplexity infinite."""
    unit, words = wording.noun(score.corpus.tokenizer), len(score.corpus.ids)
    ends = f" + {counted(score.tokens - words, 'end')}" * score.boundaries
    fields = [Field("Tokens", f"{words:,}{ends}"), Field(f"Unknown {unit}s", f"{score.unknown:,}")]
    data: dict[str, Any] = {"perplexity": None, "tokens": score.tokens, "unknown": score.unknown}
    if not score.normalized:
        mean = float(score.bits.mean())
        fields.insert(0, Field("Mean −log₂ score", wording.number(mean)))
        text: Text = "This model's scores do not sum to 1. They rank texts, but they give no perplexity."
        return Reply(
            text, "Scores, not probabilities", fields=fields, footer=footer, data=data | {"mean_cost": mean}
        )

    measures = ("perplexity", "perplexity_known", "bits_per_token", "bits_per_character")
    data |= {name: getattr(score, name) for name in measures}
    if (ngram := score.impossible) is not None:
        named = code(
            wording.context(ngram, "character")
            if unit == "character"
            else " ".join(map(wording.token, ngram))
        )
        text = ["The model never saw ", named, ", so it gives the text a probability of zero."]
        data["impossible"] = ngram
        return Reply(text, "The perplexity is infinite", fields=fields, footer=footer, data=data)

    fields.insert(0, Field("Bits per token", wording.number(score.bits_per_token)))
    if score.unknown or unit == "word":
        fields.insert(1, Field("Bits per character", wording.number(score.bits_per_character)))
    if score.unknown:
        fields.append(Field(f"Perplexity of the known {unit}s", wording.number(score.perplexity_known)))
    shown = wording.number(score.perplexity)
    text = f"The model was as unsure as if it had to pick from {shown} equally likely {unit}s each time."
    notes = [_FLATTERED] if _favours_unknown(score) else []
    return Reply(text, f"Perplexity {shown}", fields=fields, notes=notes, footer=footer, data=data)


def _favours_unknown(score: Score) -> bool:
    """Whether an unknown token got over ten times an even share of the probability."""
    even = math.log2(len(score.vocabulary) / 10)
    return bool(score.unknown) and float(score.bits[score.is_unknown].mean()) < even


def in_detail(model: LanguageModel, score: Score, footer: str) -> Reply:
    """The figures, with the words that stand out, the chain rule and the picture."""
    reply, tokenizer = summary(score, footer), model.tokenizer
    steps, unknown, surprising = (
        chain_rule.steps_of(model, score),
        score.unknown_words,
        _most_surprising(score),
    )
    fields, notes = list(reply.fields), list(reply.notes)
    if unknown:
        fields.append(
            Field(
                "Unknown",
                _listed([_unknown(model, word) for word in unknown[:NAMED_WORDS]], len(unknown)),
                False,
            )
        )
    if surprising and score.normalized:
        named: list[Text] = [
            [code(wording.token(word)), f" {wording.number(bits)} bits"] for word, bits in surprising
        ]
        fields.append(Field("Most surprising", joined(named, ", "), False))
    if score.tokens > chain_rule.MOST_ROWS:
        notes.append(f"The table has the first {chain_rule.MOST_ROWS} of {score.tokens:,} tokens.")
    details = {
        "unknown_words": unknown[: chain_rule.MOST_STEPS],
        "surprising": [{"token": word, "bits": bits} for word, bits in surprising],
        "steps": steps,
    }
    return replace(
        reply,
        tables=[chain_rule.table_of(steps, tokenizer)],
        fields=fields,
        notes=notes,
        pictures=[_picture(score, reply)],
        data={**reply.data, **details},
    )


def _most_surprising(score: Score) -> list[tuple[str, float]]:
    """Known tokens, each once. In a short text, no more than half of them."""
    import numpy as np

    from lm.text import RESERVED

    known = ~score.is_unknown & (score.events >= RESERVED)
    worst = np.full(len(score.corpus.vocabulary), -1.0)
    np.maximum.at(worst, score.events[known], score.bits[known])
    wanted = min(NAMED_WORDS, math.ceil(np.count_nonzero(worst >= 0) / 2))
    return [(score.corpus.vocabulary[i], float(worst[i])) for i in np.argsort(-worst, kind="stable")[:wanted]]


def _unknown(model: LanguageModel, word: str) -> Text:
    named = code(wording.token(word))
    cases = model.vocabulary.other_cases(word)
    return [named, " (it knows ", code(wording.token(model.vocabulary[cases[0]])), ")"] if cases else named


def _listed(names: list[Text], total: int) -> Text:
    return [joined(names, ", "), literal(f" and {total - len(names):,} more" * (total > len(names)))]


def _picture(score: Score, reply: Reply) -> Picture:
    from lm.text import END

    characters = score.corpus.tokenizer == "character"
    tokens = []
    for event, bits, unknown in zip(score.events[:MOST_TOKENS], score.bits, score.is_unknown, strict=False):
        spelling = score.corpus.vocabulary[event]
        label = "⏎" if event == END else " " if spelling == " " else wording.token(spelling)
        tokens.append(Token(label, float(bits), bool(unknown), ends_line=event == END or spelling == "\n"))
    draw = partial(surprise_chart, reply.title, tokens, subtitle=reply.footer, characters=characters)
    return Picture("surprise.png", "The text, with each token coloured by its surprise", draw)
