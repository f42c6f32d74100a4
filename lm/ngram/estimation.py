"""From counts and a smoothing to a model's weights."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lm.arrays import Floats
from lm.ngram import smoothers
from lm.ngram.counts import NgramCounts
from lm.ngram.level import Level, Rows
from lm.ngram.smoothers import FIXED_DISCOUNTS, Shares, Smoothing
from lm.ngram.trie import suffixes
from lm.ngram.weights import ADD, BACK_OFF, INTERPOLATE, Weights
from lm.text import END, START

_RULES = {"laplace": ADD, "good-turing": BACK_OFF, "backoff": BACK_OFF}
_ESTIMATORS = {
    "kneser-ney": smoothers.modified_discounts,
    "absolute": smoothers.absolute_discount,
    "good-turing": smoothers.good_turing_discounts,
}


@dataclass
class Estimation:
    """One smoothing of one set of counts. Katz's method needs counts without tails."""

    counts: NgramCounts
    order: int
    smoothing: Smoothing
    discounts: dict[int, tuple[float, ...]] = field(default_factory=dict)  # By order, for counts from 1.
    fixed: list[int] = field(default_factory=list)  # The orders whose counts gave no discounts.

    @property
    def outcomes(self) -> int:
        return len(self.counts.vocabulary) - (1 if self.counts.boundaries else 2)

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.fixed:
            return ()
        orders = ("order " if len(self.fixed) == 1 else "orders ") + ", ".join(map(str, self.fixed))
        values = ", ".join(f"{discount:g}" for discount in self.discounts[self.fixed[0]])
        return (f"The counts of {orders} give no usable discounts, so fixed ones are used: {values}.",)

    def weights(self) -> Weights:
        levels, name = self.counts.trie.levels, self.smoothing.name
        rule = _RULES.get(name, INTERPOLATE)
        precision = np.float64 if name == "good-turing" else np.float32
        masses, backoffs = (
            np.zeros(levels[self.order + 1], precision),
            np.ones(levels[self.order], np.float32),
        )
        tail_masses, tail_backoffs = np.zeros(self.order), np.ones(self.order)
        links = suffixes(self.counts.trie) if name == "good-turing" else None
        for order in range(1, self.order + 1):
            level = Level(self.counts, order, continuations=name == "kneser-ney" and order < self.order)
            smooth = self._smoother(level)
            for contexts, nodes, rows in level.blocks():
                mass, backoff = smooth(rows)
                if order == 1:
                    mass = self._unigrams(mass, backoff[0])
                elif links is not None:
                    # Katz's alpha: what is left over, divided among the tokens not seen after h.
                    backoff /= np.maximum(1 - rows.sum_by_context(masses[links[nodes]]), 1e-12)
                masses[nodes], backoffs[contexts] = mass, backoff
            tail_masses[order - 1], tail_backoffs[order - 1] = np.concatenate(smooth(Rows.tail(order)))
        masses = masses.astype(np.float32, copy=False)
        likeliest = float(masses[: levels[2]].max())
        unseen = float(tail_backoffs[-1]) if name == "backoff" and self.order > 1 else 1.0
        return Weights(
            rule, masses, backoffs, tail_masses, tail_backoffs, 1 / self.outcomes, likeliest, unseen
        )

    def _unigrams(self, masses: Floats, left_over: float) -> Floats:
        """The recursion ends in the uniform distribution, which gives unknown words their share."""
        sharers = np.ones(len(masses), np.bool_)
        sharers[[START] if self.counts.boundaries else [START, END]] = False
        if self.smoothing.name == "good-turing" and (masses[sharers] == 0).any():
            sharers &= masses == 0
        return masses + sharers * (left_over / sharers.sum())

    def _smoother(self, level: Level) -> Callable[[Rows], Shares]:
        smoothing = self.smoothing
        match smoothing.name:
            case "mle":
                return smoothers.maximum_likelihood
            case "laplace":
                return partial(smoothers.laplace, k=smoothing.k or 1.0, outcomes=self.outcomes)
            case "backoff":
                return partial(smoothers.stupid_backoff, alpha=smoothing.alpha or 0.4)
            case "interpolation":
                return partial(smoothers.interpolation, lambdas=smoothing.lambdas or ())
            case "witten-bell":
                return smoothers.witten_bell
            case "good-turing":
                return partial(smoothers.katz, discounts=self._discounts(level))
            case _:
                return partial(smoothers.discounted, discounts=self._discounts(level))

    def _discounts(self, level: Level) -> tuple[float, ...]:
        name, given = self.smoothing.name, self.smoothing.discount
        discounts = _ESTIMATORS[name](level) if given is None else (0.0, given)
        if discounts is None:
            self.fixed.append(level.order)
            discounts = FIXED_DISCOUNTS if name == "kneser-ney" else FIXED_DISCOUNTS[:2]
        self.discounts[level.order] = tuple(map(float, discounts[1:]))
        return discounts
