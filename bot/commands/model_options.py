"""The options that choose a language model, shared by every command that uses one."""

from collections.abc import Mapping
from typing import Any

from bot.commands.caller import Caller
from bot.commands.context import Context
from bot.commands.options import Choice, Integer, Number, Option, Switch, UsageError
from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import Fitted, ModelChoice

SMOOTHINGS = (
    "kneser-ney",
    "mle",
    "laplace",
    "good-turing",
    "backoff",
    "interpolation",
    "witten-bell",
    "absolute",
)
_OTHER_NAMES = {
    "kn": "kneser-ney",
    "none": "mle",
    "add-one": "laplace",
    "add-k": "laplace",
    "lidstone": "laplace",
    "katz": "good-turing",
    "stupid": "backoff",
    "stupid-backoff": "backoff",
    "back-off": "backoff",
    "jelinek-mercer": "interpolation",
}
_IMPLIED_SMOOTHING = {"k": "laplace", "alpha": "backoff", "lambdas": "interpolation"}


class Weights(Option):
    @property
    def expects(self) -> str:
        return "numbers with commas between them, such as 0.1,0.3,0.6"

    def convert(self, typed: str, caller: Caller) -> str:
        try:
            return ",".join(str(float(part)) for part in typed.strip("[]()").split(","))
        except ValueError:
            raise self.refuse(typed) from None


MODEL = Choice(
    "model",
    "An n-gram model (the default), the mixture or the GRU",
    choices=("ngram", "mix", "gru"),
    aliases={"n-gram": "ngram", "mixture": "mix", "rnn": "gru"},
)
ORDER = Integer("order", "The n of the n-gram; the default suits the corpus's size", low=1, high=8)
SMOOTHING = Choice(
    "smoothing", "How unseen n-grams get probability", choices=SMOOTHINGS, aliases=_OTHER_NAMES
)
UNIT = Choice(
    "unit",
    "What a token is: a word (the default), a character, or anything between spaces",
    choices=("word", "character", "whitespace"),
    aliases={"words": "word", "char": "character", "characters": "character"},
)
BOUNDARIES = Switch("boundaries", "Off takes the corpus as one unbroken stream, as textbooks do")
SMOOTHING_PARAMETERS = (
    Number("discount", "For kneser-ney and absolute: one discount for every count", low=0, high=1),
    Number("k", "For laplace: what is added to each count", low=0, high=1000),
    Number("alpha", "For backoff: the weight of each step down", low=0, high=1),
    Weights("lambdas", "For interpolation: each order's weight, from unigrams up; fitted if left out"),
)
MODEL_OPTIONS = (MODEL, ORDER, SMOOTHING, UNIT, BOUNDARIES, *SMOOTHING_PARAMETERS)


def model_choice(options: Mapping[str, Any]) -> ModelChoice:
    """The model that a handler's options ask for. One that does not apply is refused, not ignored."""
    given = {o.name: options[o.name] for o in MODEL_OPTIONS if options.get(o.name) is not None}
    model = given.get("model", "ngram")
    if model == "gru" and given.setdefault("unit", "character") != "character":
        raise UsageError("The GRU reads characters. Leave out `unit`, or use `model=ngram`.")
    applicable = {"ngram": set(given), "mix": {"order"}, "gru": set()}[model] | {"model", "unit"}
    if stray := next((name for name in given if name not in applicable), None):
        raise UsageError(f"`{stray}` does not apply to `model={model}`. Leave it out, or use `model=ngram`.")
    for parameter, smoothing in _IMPLIED_SMOOTHING.items():
        if parameter in given:
            given.setdefault("smoothing", smoothing)
    if "lambdas" in given:
        given["lambdas"] = tuple(map(float, given["lambdas"].split(",")))
    return ModelChoice(**given)


def corpus_for(context: Context, choice: ModelChoice) -> ChannelCorpus:
    """The channel's corpus. A GRU says itself where its text is from, so it needs no note on the starter."""
    return context.app.corpora.of(context.caller.channel_id) if choice.model == "gru" else context.corpus


def chosen_model(
    context: Context, choice: ModelChoice, corpus: ChannelCorpus | None = None, *, training_only: bool = False
) -> Fitted:
    """The model, on the channel's corpus unless another is given. Its notes go into the reply."""
    context.progress("Fitting the model…")
    corpus = corpus or corpus_for(context, choice)
    fitted = models.fitted(corpus, choice, context.caller.channel_id, training_only=training_only)
    context.notes.extend(note for note in fitted.notes if note not in context.notes)
    return fitted
