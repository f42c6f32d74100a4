"""The chain rule, token by token: each one's probability, and what the model went by."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bot.commands.families.course import wording
from bot.commands.reply import Table

if TYPE_CHECKING:
    from lm import Corpus, LanguageModel, NgramModel, Score

MOST_STEPS = 2000  # In `--json`.
MOST_ROWS = 25

Step = dict[str, Any]


def steps_of(model: LanguageModel, score: Score) -> list[Step]:
    """The first events of a scored text."""
    import lm

    spellings = score.corpus.vocabulary.decode(score.events[:MOST_STEPS].tolist())
    steps: list[Step] = [
        {"token": spelling, "probability" if score.normalized else "score": value, "unknown": unknown}
        for spelling, value, unknown in zip(
            spellings,
            score.probabilities[:MOST_STEPS].tolist(),
            score.is_unknown[:MOST_STEPS].tolist(),
            strict=True,
        )
    ]
    opening = score.corpus.select(score.document_offsets[:-1] < MOST_STEPS)
    if isinstance(model, lm.NgramModel):
        _add_contexts(steps, model, score, opening)
    elif isinstance(model, lm.MixtureModel):
        for step, name in zip(steps, model.leading_components(opening), strict=False):
            step["mostly_from"] = name
    return steps


def _add_contexts(steps: list[Step], model: NgramModel, score: Score, opening: Corpus) -> None:
    """The context is that of the longest n-gram seen, or all of it for a model that never backs off."""
    from lm.text import END

    seen, name = model.explain(opening), model.smoothing.name if model.smoothing else None
    before = ["<s>"] * model.boundaries
    for event, (step, found) in enumerate(zip(steps, seen.orders.tolist(), strict=False)):
        size = max(found - 1, 0)
        if name == "laplace":
            size = min(model.order - 1, len(before))
        elif name == "mle":
            size = int(seen.context_counts[1:, event].astype(bool).sum())
        step["context"] = before[len(before) - size :]
        if name:  # A model from a file has no counts.
            step["count"], step["context_count"] = (
                int(seen.counts[size, event]),
                int(seen.context_counts[size, event]),
            )
        before = ["<s>"] if score.events[event] == END else [*before[-model.order :], step["token"]]


def table_of(steps: list[Step], tokenizer: str) -> Table:
    cells = {
        "token": ("Token", lambda step: wording.token(step["token"])),
        "context": (
            "Context used",
            lambda step: "(unknown)" if _alone(step) else wording.context(step["context"], tokenizer) or "–",
        ),
        "mostly_from": ("Mostly from", lambda step: "(unknown)" if step["unknown"] else step["mostly_from"]),
        "count": ("Seen", lambda step: f"{step['count']}/{step['context_count']}"),
        "probability": ("P", lambda step: wording.probability(step["probability"])),
        "score": ("Score", lambda step: wording.probability(step["score"])),
    }
    shown = [cell for key, cell in cells.items() if key in steps[0]]
    rows = [[write(step) for _, write in shown] for step in steps[:MOST_ROWS]]
    return Table([heading for heading, _ in shown], rows)


def _alone(step: Step) -> bool:
    return step["unknown"] and not step["context"]
