"""The models that `compare` fits, one at a time, so that only one is in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import lm
from bot.commands.context import Context
from bot.commands.model_options import SMOOTHING_PARAMETERS, SMOOTHINGS, model_choice
from bot.corpora import models
from bot.corpora.models import ModelChoice

if TYPE_CHECKING:
    from lm.comparison import Result, Trial

BASELINE = "kneser-ney"
HIGHEST_ORDER = {"word": 5, "whitespace": 5, "character": 8}
_SLOWNESS = 15  # About how many n-gram models take as long as a mixture or the GRU.


class Entrant(NamedTuple):
    family: str
    unit: str
    order: int | None
    smoothing: str
    fit: Callable[[], lm.LanguageModel]


class Row(NamedTuple):
    family: str  # The name without the order.
    unit: str
    order: int | None  # None unless it is an n-gram model.
    smoothing: str
    result: Result

    @property
    def name(self) -> str:
        return (
            f"{'char ' * (self.unit == 'character')}{self.order}-gram {self.smoothing}"
            if self.order
            else self.family
        )


def measured(context: Context, trial: Trial, options: Mapping[str, Any]) -> list[Row]:
    """A row for each model that the options ask for. The first is a Kneser-Ney model."""
    entrants = list(_entrants(context, trial, options))
    costs = [1 if entrant.order else _SLOWNESS for entrant in entrants]
    rows = []
    for index, (family, unit, order, smoothing, fit) in enumerate(entrants):
        context.progress(f"Trying {family}…", sum(costs[:index]) / sum(costs))
        rows.append(Row(family, unit, order, smoothing, trial.measure(fit())))
    return rows


def _entrants(context: Context, trial: Trial, options: Mapping[str, Any]) -> Iterator[Entrant]:
    choice = model_choice(options)
    parameters = {
        o.name: value for o in SMOOTHING_PARAMETERS if (value := getattr(choice, o.name)) is not None
    }
    one_smoothing = bool(options["smoothing"] or parameters)
    kinds = (
        [options["model"]] if options["model"] else ["ngram"] if one_smoothing else ["ngram", "mix", "gru"]
    )
    units = (
        [choice.unit] if options["unit"] or one_smoothing or choice.model == "gru" else ["word", "character"]
    )

    @lru_cache(maxsize=1)
    def counts(unit: str, order: int) -> lm.NgramCounts:
        return lm.NgramCounts.count(trial.corpus(unit), order)

    def ngram(unit: str, order: int, smoothing: str, given: Mapping[str, Any]) -> Entrant:
        label = smoothing + "".join(
            f" {name}={value:g}" for name, value in given.items() if name != "lambdas"
        )
        family = "char " * (unit == "character") + label
        return Entrant(
            family,
            unit,
            order,
            label,
            lambda: lm.NgramModel.from_counts(counts(unit, order), order, smoothing, **given),
        )

    for unit in units:
        highest = choice.order or min(len(choice.lambdas or ()), 8) or HIGHEST_ORDER[unit]
        orders = range(1, highest + 1) if unit == units[0] else (5, HIGHEST_ORDER[unit])
        for order in orders:
            yield ngram(unit, order, BASELINE, {})
            if one_smoothing:
                if (parameters or choice.smoothing != BASELINE) and (order == highest or not choice.lambdas):
                    yield ngram(unit, order, choice.smoothing, parameters)
            elif "ngram" in kinds and unit == units[0]:
                yield from (ngram(unit, order, name, {}) for name in SMOOTHINGS if name != BASELINE)

    guests = []
    if "character" in units and kinds != ["ngram"]:
        gru = models.fitted(context.corpus, ModelChoice("gru", "character"), context.caller.channel_id)
        context.notes.extend(gru.notes)
        if trial.share < 1 and not gru.is_starter_gru:
            context.notes.append("The GRU could learn from all the training text, not just the sample.")
        guests.append(gru.model)
        yield Entrant("GRU", "character", None, "", lambda: gru.model)
    for unit in units if "mix" in kinds else ():
        others = guests if unit == "character" else []
        its_order = choice.order if unit == units[0] else None
        fit = partial(lm.MixtureModel.fit, trial.train, tokenizer=unit, order=its_order, others=others)
        yield Entrant("char mixture + GRU" if others else "mixture", unit, None, "", fit)
