"""`generate`, and its Why? button."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING, Any

from bot.commands.blocked_words import MASK
from bot.commands.context import Context
from bot.commands.generation import OPTIONS, write
from bot.commands.options import Integer
from bot.commands.parser import option_words
from bot.commands.reply import Button, Reply, Table
from bot.commands.spec import command
from bot.commands.text import bold, literal, percent, shortened
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm.generation import Step

CONTINUED_CHARACTERS = 1200  # Continue keeps this much of the text, so a story can go on for ever.
EXPLAINED_STEPS = 60
RIVALS = 2
FINGERPRINTS = 1000


def _by_name(given: dict[str, Any]) -> dict[str, Any]:
    return {parameter.removesuffix("_"): value for parameter, value in given.items()}


def _fingerprint(tokens: list[str]) -> int:
    return zlib.crc32(" ".join(tokens).encode()) % FINGERPRINTS


def _tail(text: str) -> str:
    """The end of a text, from a word's beginning."""
    kept = text[-CONTINUED_CHARACTERS:]
    return (kept if kept == text else kept.split(maxsplit=1)[-1]).strip()


@command(
    "generate",
    "Write text in the corpus's voice",
    *OPTIONS,
    section="Play",
    examples=[
        "generate",
        "generate once upon a time",
        "generate order=2 temperature=1.2 the king",
        "generate model=gru IAGO",
        "generate blend=shakespeare,brown/news with=money",
    ],
    menu="Continue this",
)
def generate(context: Context, prompt: str, **given: Any) -> Reply:
    options = _by_name(given)
    written, label, _ = write(context, prompt, options)
    fresh, exact = {**options, "seed": None}, {**options, "seed": written.seed}
    continuation = written.text.removeprefix(prompt)
    return Reply(
        [bold(written.text.removesuffix(continuation)), literal(continuation)],
        notes=written.notes,
        footer=f"{label} · {option_words(exact)}",
        buttons=[
            Button("Again", "generate", {**fresh, "prompt": prompt}, "primary"),
            Button("Continue", "generate", {**fresh, "with": None, "prompt": _tail(written.text)}),
            Button("Why?", "why", {**exact, "of": _fingerprint(written.tokens), "prompt": prompt}),
        ],
        data={"text": written.text, "seed": written.seed, "model": label, "unknown": written.unknown},
    )


def _row(step: Step) -> list[str]:
    from lm.text import readable

    rivals = [rival for rival in step.rivals if rival[0] != step.token][:RIVALS]
    shown = [f"{shortened(readable(token), 10)} {percent(probability)}" for token, probability in rivals]
    return [shortened(readable(step.token), 14), percent(step.probability), " · ".join(shown)]


@command(
    "why",
    "Show each generated token's probability and rivals",
    *OPTIONS,
    Integer("of", "Identifies the text to explain", low=0, high=FINGERPRINTS),
    section="Learn",
    hidden=True,
    private=True,
)
def why(context: Context, prompt: str, of: int | None, **given: Any) -> Reply:
    if of is not None and MASK in prompt:
        raise Refusal("That prompt has a blocked word, so its text cannot be explained. Try another prompt.")
    options = _by_name(given)
    written, label, normalized = write(context, prompt, options, rivals=RIVALS + 1)
    if of not in (None, _fingerprint(written.tokens)):
        raise Refusal("The model has changed since it wrote that. Press Again, and ask about the new text.")
    steps, measure = written.steps, "probability" if normalized else "score"
    cut = f" These are the first {EXPLAINED_STEPS} of {len(steps)}." * (len(steps) > EXPLAINED_STEPS)
    return Reply(
        f"Each token, the model's own {measure} for it, and the likeliest others. `</s>` is an end.{cut}",
        title="Why this text?",
        tables=[Table(["Chosen", "P", "Rivals"], list(map(_row, steps[:EXPLAINED_STEPS])))],
        footer=label,
        data={"text": written.text, "steps": [step._asdict() for step in steps]},
    )
