"""`generate`, and its Why? button."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bot.commands.context import Context
from bot.commands.model_options import MODEL_OPTIONS, chosen_model, model_choice
from bot.commands.options import Integer, Number, String, Switch
from bot.commands.parser import option_words
from bot.commands.reply import Button, Reply, Table
from bot.commands.spec import command
from bot.commands.text import bold, literal
from bot.corpora import models
from bot.corpora.models import Fitted
from lm.errors import Refusal

if TYPE_CHECKING:
    from lm import Generation

LONGEST_PROMPT = 2000
CONTINUED_CHARACTERS = 1200  # Continue keeps this much of the text, so a story can go on for ever.
EXPLAINED_STEPS = 40

OPTIONS = (
    String("prompt", "The words to continue from", "", position="rest", longest=LONGEST_PROMPT),
    Integer("length", "The most tokens to write", low=1, high=2000),
    Number("temperature", "0 is greedy, 1 is the model as it is, more is wilder", low=0, high=10),
    Integer("top_k", "Choose among this many of the likeliest tokens", low=0, high=1_000_000),
    Number("top_p", "Choose among the likeliest tokens that have this much probability", low=0, high=1),
    Integer("seed", "The same seed gives the same text", low=0, high=2**32 - 1),
    Switch("copy_guard", "Off lets it recite the corpus, except for chat"),
    *MODEL_OPTIONS,
)


def _sample(
    context: Context, prompt: str, options: Mapping[str, Any], rivals: int = 0
) -> tuple[Fitted, Generation]:
    choice = model_choice(options)
    fitted = chosen_model(context, choice)
    corpus = context.app.corpora.of(context.caller.channel_id) if choice.model == "gru" else context.corpus
    wanted = options["copy_guard"]
    if corpus.has_messages and not fitted.is_starter_gru:
        if wanted is False:
            raise Refusal(
                "The copy guard stays on for a corpus with members' messages. Leave out `copy_guard`."
            )
        wanted = True
    elif wanted is None:
        textbook = options["temperature"] == 0 or choice.smoothing == "mle"
        wanted = not (textbook and all(source.kind == "library" for source in corpus.sources))
    guard = wanted and (fitted.model.copy_guard or models.copy_guard(corpus, choice.unit))
    sampling = {name: options[name] for name in ("length", "temperature", "top_k", "top_p", "seed")}
    return fitted, fitted.model.sample(prompt, **sampling, copy_guard=guard, rivals=rivals)


@command(
    "generate",
    "Write text in the corpus's voice",
    *OPTIONS,
    section="Play",
    examples=[
        "generate",
        "generate once upon a time",
        "generate order=2 temperature=1.2 the",
        "generate model=gru IAGO",
    ],
    menu="Continue this",
)
def generate(context: Context, prompt: str, **options: Any) -> Reply:
    fitted, written = _sample(context, prompt, options)
    repeatable = {**options, "seed": None}
    exact = {**repeatable, "seed": written.seed}
    continuation = written.text.removeprefix(prompt)
    return Reply(
        [bold(prompt), literal(continuation)] if continuation != written.text else literal(written.text),
        notes=written.notes,
        footer=f"{fitted.label} on {fitted.learned_from} · {option_words(exact)}",
        buttons=[
            Button("Again", "generate", {**repeatable, "prompt": prompt}, "primary"),
            Button(
                "Continue", "generate", {**repeatable, "prompt": written.text[-CONTINUED_CHARACTERS:].strip()}
            ),
            Button("Why?", "why", {**exact, "prompt": prompt}),
        ],
        data={"text": written.text, "seed": written.seed, "model": fitted.label, "unknown": written.unknown},
    )


@command(
    "why",
    "Show each generated token's probability and rivals",
    *OPTIONS,
    section="Learn",
    hidden=True,
    private=True,
)
def why(context: Context, prompt: str, **options: Any) -> Reply:
    from lm.text import readable

    fitted, written = _sample(context, prompt, options, rivals=3)
    rows = [[readable(step.token), f"{step.probability:.1%}", ""] for step in written.steps[:EXPLAINED_STEPS]]
    return Reply(
        title="Why these words?", tables=[Table(["Chosen", "P", "Rivals"], rows)], footer=fitted.label
    )
