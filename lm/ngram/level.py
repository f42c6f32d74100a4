"""Counts in the shape that a smoother's formula wants."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.ngram.counts import NgramCounts
from lm.text import START

_BLOCK = 1 << 15  # Contexts smoothed together, so that working arrays stay small.


class Rows(NamedTuple):
    """Some contexts of one order, each with the counts of the n-grams that extend it."""

    order: int
    counts: Ids
    offsets: Ids  # Context i's n-grams are those from offsets[i] up to offsets[i + 1].

    @classmethod
    def tail(cls, order: int) -> "Rows":
        """What every tail is: a context seen once, with one token after it."""
        return cls(order, np.ones(1, np.int32), np.arange(2, dtype=np.int32))

    @property
    def followers(self) -> Array:
        """N1+(h ·): how many different tokens followed each context."""
        return self.sum_by_context(self.counts > 0)

    def sum_by_context(self, values: Array) -> Floats:
        return _row_sums(values.astype(np.float64, copy=False), self.offsets)

    def share_out(
        self, discounts: Sequence[float] = (0.0,), kept: float = 1.0, extra: Array | float = 0.0
    ) -> tuple[Floats, Floats]:
        """The masses and back-off weights that come of moving counts to the shorter context.

            mass(hw) = kept (c(hw) - D) / (c(h) + extra(h))
            backoff(h) = 1 - the sum of mass(h ·)

        D is `discounts[c(hw)]`, or the last discount for a larger count.
        """
        masses, backoffs = np.empty(len(self.counts)), np.full(len(self.offsets) - 1, extra, np.float64)
        _share_out(self.counts, self.offsets, np.array(discounts, np.float64), float(kept), masses, backoffs)
        return masses, backoffs


class Level(NamedTuple):
    """All the n-grams of one order, by their counts or by their continuation counts."""

    source: NgramCounts
    order: int
    continuations: bool

    def blocks(self) -> Iterator[tuple[slice, slice, Rows]]:
        """The nodes of some contexts, the nodes of their n-grams, and their rows."""
        trie = self.source.trie
        start, stop = trie.levels[self.order - 1 : self.order + 1]
        for first in range(start, stop, _BLOCK):
            contexts = slice(first, min(first + _BLOCK, stop))
            children = trie.children[first : contexts.stop + 1]
            nodes = slice(children[0], children[-1])
            counts = (self.source.continuations if self.continuations else trie.counts)[nodes]
            counts = np.maximum(counts, counts != 0)  # A tail counts 1.
            if self.order == 1:
                counts[START] = 0  # It is never predicted.
            yield contexts, nodes, Rows(self.order, counts, children - children[0])

    def count_of_counts(self, largest: int) -> Array:
        """Item r, from 1, is n_r: the number of n-grams seen r times."""
        tally = np.zeros(largest + 1, np.int64)
        tally[1] = self.source.in_tails[self.order]
        for _, _, rows in self.blocks():
            tally[1:] += [np.count_nonzero(rows.counts == r) for r in range(1, largest + 1)]
        return tally


@kernel
def _row_sums(values: Floats, offsets: Ids) -> Floats:
    sums = np.zeros(len(offsets) - 1)
    for row in range(len(sums)):
        for index in range(offsets[row], offsets[row + 1]):
            sums[row] += values[index]
    return sums


@kernel
def _share_out(
    counts: Ids, offsets: Ids, discounts: Floats, kept: float, masses: Floats, backoffs: Floats
) -> None:
    """On entry `backoffs` holds the extra counts."""
    for row in range(len(backoffs)):
        total = moved = backoffs[row]
        for index in range(offsets[row], offsets[row + 1]):
            masses[index] = kept * (counts[index] - discounts[min(counts[index], len(discounts) - 1)])
            total += counts[index]
            moved += counts[index] - masses[index]
        for index in range(offsets[row], offsets[row + 1]):
            masses[index] /= total
        backoffs[row] = moved / total if total > 0 else 1.0
