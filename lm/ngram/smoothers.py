"""The smoothers. Each turns counts into masses and back-off weights (see `weights`)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lm.arrays import Floats
from lm.errors import Refusal
from lm.ngram.level import Level, Rows

Shares = tuple[Floats, Floats]  # Each n-gram's mass and each context's back-off weight.

# Each smoothing, and the option that it takes.
SMOOTHINGS = {
    "kneser-ney": "discount",
    "mle": None,
    "laplace": "k",
    "good-turing": None,
    "backoff": "alpha",
    "interpolation": "lambdas",
    "witten-bell": None,
    "absolute": "discount",
}
FIXED_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)  # For counts of 0, 1, 2, and 3 or more.
FEW_NGRAMS = 200
KATZ_LIMIT = 5  # Larger counts are trusted as they are.


@dataclass(frozen=True)
class Smoothing:
    """A smoother's name and its option, checked."""

    name: str = "kneser-ney"
    discount: float | None = None
    k: float | None = None
    alpha: float | None = None
    lambdas: Sequence[float] | None = None

    def checked(self, order: int) -> "Smoothing":
        if self.name not in SMOOTHINGS:
            raise Refusal(f"There is no smoothing called {self.name!r}. Choose from {', '.join(SMOOTHINGS)}.")
        for option in ("discount", "k", "alpha", "lambdas"):
            if getattr(self, option) is not None and SMOOTHINGS[self.name] != option:
                takers = " or ".join(name for name, taken in SMOOTHINGS.items() if taken == option)
                raise Refusal(f"{self.name} takes no {option}. Leave it out, or use smoothing={takers}.")
        for option, value in (("discount", self.discount), ("alpha", self.alpha)):
            if value is not None and not 0 < value <= 1:
                raise Refusal(f"{option} must be above 0 and at most 1.")
        if self.k is not None and not 1e-12 <= self.k <= 1e12:
            raise Refusal("k must be above 0 (from 1e-12 to 1e12). For k=0, use smoothing=mle.")
        return self if self.lambdas is None else replace(self, lambdas=_checked_lambdas(self.lambdas, order))


def _checked_lambdas(given: Sequence[float], order: int) -> tuple[float, ...]:
    """The weights of the uniform distribution and of each order."""
    if len(given) not in (order, order + 1):
        raise Refusal(
            f"Order {order} needs {order} lambdas, the unigram's first, or {order + 1} with the uniform "
            "distribution's before them."
        )
    if not all(weight >= 0 for weight in given) or not math.isclose(sum(given), 1, abs_tol=0.011):
        raise Refusal("The lambdas must be 0 or more, and sum to 1.")
    return (0.0,) * (order + 1 - len(given)) + tuple(weight / sum(given) for weight in given)


def maximum_likelihood(rows: Rows) -> Shares:
    """c(hw) / c(h), with nothing left over."""
    return rows.share_out()


def laplace(rows: Rows, k: float, outcomes: int) -> Shares:
    """(c(hw) + k) / (c(h) + kV)."""
    return rows.share_out(extra=k * outcomes)


def stupid_backoff(rows: Rows, alpha: float) -> Shares:
    """c(hw) / c(h) if that is not zero, else alpha S(w | h'). (Brants et al. 2007)"""
    masses, backoffs = rows.share_out()
    return masses, np.where((backoffs == 0) & (rows.order > 1), alpha, backoffs)


def interpolation(rows: Rows, lambdas: Sequence[float]) -> Shares:
    """The sum of lambda_k c(h_k w) / c(h_k) over the orders, as a recursion. (Jelinek and Mercer 1980)"""
    up_to_here = sum(lambdas[: rows.order + 1])
    own = lambdas[rows.order] / up_to_here if up_to_here else 1.0
    return rows.share_out(kept=own)


def witten_bell(rows: Rows) -> Shares:
    """(c(hw) + N1+(h ·) p(w | h')) / (c(h) + N1+(h ·)): each new follower is evidence of more to come."""
    return rows.share_out(extra=rows.followers)


def discounted(rows: Rows, discounts: Sequence[float]) -> Shares:
    """(c(hw) - D) / c(h), with D by the count. On continuation counts this is Kneser-Ney."""
    return rows.share_out(discounts)


def absolute_discount(level: Level) -> tuple[float, ...] | None:
    """D = n1 / (n1 + 2 n2), or None if the counts cannot give one. (Ney et al. 1994)"""
    n = level.count_of_counts(2)
    return (0.0, n[1] / (n[1] + 2 * n[2])) if n[1] and n[2] else None


def modified_discounts(level: Level) -> tuple[float, ...] | None:
    """D_r = r - (r + 1) Y n_(r+1) / n_r for r up to 3, where Y = n1 / (n1 + 2 n2). (Chen and Goodman 1998)"""
    n = level.count_of_counts(4)
    if not n[1:4].all():
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3)]
    # In a handful of n-grams the estimates are noise, and can leave a count less than a smaller one keeps.
    noise = n.sum() < FEW_NGRAMS and not 1 - discounts[0] < 2 - discounts[1] < 3 - discounts[2]
    return (0.0, *discounts) if min(discounts) > 0 and not noise else None


def good_turing_discounts(level: Level) -> tuple[float, ...] | None:
    """r - d_r r, with d_r = (r*/r - A) / (1 - A), r* = (r + 1) n_(r+1) / n_r, A = 6 n6 / n1. (Katz 1987)"""
    n = level.count_of_counts(KATZ_LIMIT + 1)
    if not n[1:].all() or (trusted := (KATZ_LIMIT + 1) * n[-1] / n[1]) >= 1:
        return None
    r = np.arange(1, KATZ_LIMIT + 1)
    ratios = ((r + 1) * n[r + 1] / (r * n[r]) - trusted) / (1 - trusted)
    return (0.0, *(r - ratios * r), 0.0) if ((ratios > 0) & (ratios <= 1)).all() else None


def katz(rows: Rows, discounts: Sequence[float]) -> Shares:
    """The discounted masses, and what they leave. A context that would leave nothing gets one more count."""
    taken = np.array(discounts).take(rows.counts, mode="clip")
    return rows.share_out(discounts, extra=rows.sum_by_context(taken) == 0)
