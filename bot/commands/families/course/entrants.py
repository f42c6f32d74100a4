"""The models that `compare` fits: one at a time, so that only one is in memory."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import lm
from bot.commands.context import Context
from bot.commands.model_options import SMOOTHING_PARAMETERS, SMOOTHINGS, model_choice
from bot.corpora import models
from bot.corpora.corpus import ChannelCorpus
from bot.corpora.models import ModelChoice

if TYPE_CHECKING:
    from lm.comparison import Result, Trial

BASELINE = "kneser-ney"
HIGHEST_ORDER = {"word": 5, "whitespace": 5, "character": 8}
CHARACTER_ORDERS = (5, 8)  # Beside a table of word models.
_SLOWNESS = 15  # About how many n-gram models take as long as a mixture or the GRU.


class Plan(NamedTuple):
    """What the options ask for. The first unit gets every order; Kneser-Ney is always there."""

    choice: ModelChoice
    units: tuple[str, ...]
    smoothings: tuple[str, ...]
    mixtures: bool
    gru: bool

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Plan:
        choice = model_choice(options)
        one_smoothing = bool(options["smoothing"] or _parameters(choice))
        kind = options["model"] or ("ngram" if one_smoothing else None)
        units = (choice.unit,) if options["unit"] or one_smoothing or kind == "gru" else ("word", "character")
        smoothings = (choice.smoothing,) if one_smoothing else SMOOTHINGS if kind in (None, "ngram") else ()
        return cls(choice, units, smoothings, kind in (None, "mix"), kind != "ngram" and "character" in units)


class Entrant(NamedTuple):
    kind: str  # A smoothing, or the name of a model that has no order.
    unit: str
    order: int | None = None

    @property
    def family(self) -> str:
        return self._named(self.kind)

    @property
    def name(self) -> str:
        return self._named(f"{self.order}-gram {self.kind}" if self.order else self.kind)

    def _named(self, name: str) -> str:
        return f"char {name}" if self.unit == "character" and self.kind != "GRU" else name


class Comparison(NamedTuple):
    results: dict[Entrant, Result]  # The first is Kneser-Ney's.
    train_tokens: int
    held_out_tokens: int
    share: float


def compared(context: Context, plan: Plan, tokens: int) -> Comparison:
    corpus = context.corpus
    gru = models.fitted(corpus, ModelChoice("gru"), context.caller.channel_id) if plan.gru else None

    def build(this: ChannelCorpus) -> Comparison:
        from lm.comparison import Trial

        context.progress("Splitting the corpus…")
        trial = Trial(this.texts(), tokens)
        if lm.MixtureModel.estimate_bytes(trial.corpus(plan.units[-1])) > this.cache.max_bytes:
            fewer = max(trial.train_tokens // 4, 1000)
            raise lm.Refusal(f"That needs more memory than the bot has for models. Try `tokens={fewer}`.")
        fits = dict(_ngrams(trial, plan)) | dict(_others(trial, plan, gru and gru.model))
        costs, results = [1 if entrant.order else _SLOWNESS for entrant in fits], {}
        for index, (entrant, fit) in enumerate(fits.items()):
            context.progress(f"Trying {entrant.name}…", sum(costs[:index]) / sum(costs))
            results[entrant] = trial.measure(fit())
        return Comparison(results, trial.train_tokens, trial.held_out_tokens, trial.share)

    comparison = corpus.derived((plan, tokens, gru and weakref.ref(gru.model)), build)
    if gru:
        context.notes.extend(gru.notes)
        if comparison.share < 1 and not gru.is_starter_gru:
            context.notes.append("The GRU could learn from all the training text, not just the sample.")
    return comparison


Fits = Iterator[tuple[Entrant, Callable[[], "lm.LanguageModel"]]]


def _parameters(choice: ModelChoice) -> dict[str, Any]:
    return {o.name: value for o in SMOOTHING_PARAMETERS if (value := getattr(choice, o.name)) is not None}


def _ngrams(trial: Trial, plan: Plan) -> Fits:
    @lru_cache(maxsize=1)
    def counts(unit: str, order: int) -> lm.NgramCounts:
        return lm.NgramCounts.count(trial.corpus(unit), order)

    def fit(unit: str, order: int, smoothing: str = BASELINE, **parameters: Any) -> lm.NgramModel:
        return lm.NgramModel.from_counts(counts(unit, order), order, smoothing, **parameters)

    choice, unit, parameters = plan.choice, plan.units[0], _parameters(plan.choice)
    settings = "".join(f" {name}={value:g}" for name, value in parameters.items() if name != "lambdas")
    highest = choice.order or min(len(choice.lambdas or ()), 8) or HIGHEST_ORDER[unit]
    for order in range(1, highest + 1):
        yield Entrant(BASELINE, unit, order), partial(fit, unit, order)
        for name in plan.smoothings if order == highest or not choice.lambdas else ():
            yield Entrant(name + settings, unit, order), partial(fit, unit, order, name, **parameters)
    for other in plan.units[1:]:
        for order in CHARACTER_ORDERS:
            yield Entrant(BASELINE, other, order), partial(fit, other, order)


def _others(trial: Trial, plan: Plan, gru: lm.LanguageModel | None) -> Fits:
    if gru:
        yield Entrant("GRU", "character"), lambda: gru
    for unit in plan.units if plan.mixtures else ():
        guests = [gru] if gru and unit == "character" else []
        order = plan.choice.order if unit == plan.units[0] else None
        fit = partial(lm.MixtureModel.fit, trial.train, tokenizer=unit, order=order, others=guests)
        yield Entrant("mixture + GRU" if guests else "mixture", unit), fit
