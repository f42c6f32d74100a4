"""One order's counts, in the shape that a smoother's formula wants."""

from dataclasses import dataclass

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.ngram.counts import NgramCounts
from lm.text import START


@dataclass(frozen=True)
class Level:
    """The n-grams of one order, in one row for each context.

    The last row stands for every tail: a context seen once, with one token after it.
    """

    order: int
    counts: Ids
    rows: Ids  # Row i's n-grams are those from rows[i] up to rows[i + 1].
    in_tails: int  # How many n-grams the last row stands for.

    @classmethod
    def of(cls, counts: NgramCounts, order: int, continuations: bool = False) -> "Level":
        trie = counts.trie
        before, first, last = trie.levels[order - 1 : order + 2]
        values = np.append((counts.continuations if continuations else trie.counts)[first:last], np.int32(1))
        if order == 1:
            values[values < 0] = 1
            values[START] = 0  # It is never predicted.
        else:
            np.maximum(values, 1, out=values)
        rows = np.append(trie.children[before : first + 1] - np.int32(first), np.int32(len(values)))
        return cls(order, values, rows, counts.in_tails[order])

    @property
    def totals(self) -> Floats:
        """c(h): how often each context was followed by anything."""
        return self.sum_by_context(self.counts)

    @property
    def followers(self) -> Array:
        """N1+(h ·): how many different tokens followed each context."""
        return self.sum_by_context(self.counts > 0) if self.order == 1 else np.diff(self.rows)

    def count_of_counts(self, largest: int) -> Array:
        """Item r is n_r, the number of n-grams seen r times."""
        counts = self.counts[:-1]
        tally = np.array([0, *(np.count_nonzero(counts == r) for r in range(1, largest + 1))])
        tally[1] += self.in_tails
        return tally

    def sum_by_context(self, values: Array) -> Floats:
        return _row_sums(values.astype(np.float64, copy=False), self.rows)

    def for_each_ngram(self, values: Array) -> Array:
        """A value for each context, repeated for each of its n-grams."""
        return np.repeat(values, np.diff(self.rows))

    def share_out(self, discounts: Array | float, extra: Array | float = 0.0) -> tuple[Floats, Floats]:
        """The masses and back-off weights that come of moving counts to the shorter context.

        mass(hw) = (c(hw) - discount(hw)) / (c(h) + extra(h))
        backoff(h) = (the sum of discount(h ·) + extra(h)) / (c(h) + extra(h))
        """
        masses = np.subtract(self.counts, discounts, dtype=np.float64)
        backoffs = np.empty(len(self.rows) - 1)
        backoffs[:] = extra
        _share_out(self.counts, self.rows, masses, backoffs)
        return masses, backoffs


@kernel
def _row_sums(values: Floats, rows: Ids) -> Floats:
    sums = np.zeros(len(rows) - 1)
    for row in range(len(sums)):
        for index in range(rows[row], rows[row + 1]):
            sums[row] += values[index]
    return sums


@kernel
def _share_out(counts: Ids, rows: Ids, masses: Floats, backoffs: Floats) -> None:
    """On entry `masses` holds the discounted counts and `backoffs` the extra counts."""
    for row in range(len(backoffs)):
        total = moved = backoffs[row]
        for index in range(rows[row], rows[row + 1]):
            total += counts[index]
            moved += counts[index] - masses[index]
        for index in range(rows[row], rows[row + 1]):
            masses[index] /= total
        backoffs[row] = moved / total if total > 0 else 1.0
