"""A model as a back-off table, the form that ARPA files hold: pruning it, and checking its sums.

Every n-gram has a node with its whole probability, and p(w | h) = backoff(h) p(w | h') for the rest.
"""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Flags, Floats, Ids, offsets_of
from lm.errors import Refusal
from lm.ngram.trie import Trie, parents, suffixes
from lm.ngram.weights import BACK_OFF, INTERPOLATE, Weights
from lm.text import END

SUM_TOLERANCE = 2e-3  # Allows for logarithms rounded to three decimals.
NO_IDS = np.zeros(0, np.int32)


class Table(NamedTuple):
    trie: Trie  # Without tails.
    probabilities: Array
    backoffs: Array  # For the nodes below the highest order.

    @classmethod
    def of(cls, trie: Trie, weights: Weights) -> "Table":
        """An interpolated model is a back-off model whose n-grams include their share of the lower order."""
        table = cls(trie, weights.masses.astype(np.float64), weights.backoffs)
        if weights.rule == INTERPOLATE:
            links = suffixes(trie)
            for order in range(2, table.order + 1):
                nodes = table.nodes(order)
                lower = table.probabilities[links[nodes]]
                table.probabilities[nodes] += weights.backoffs[parents(trie, order)] * lower
        return table

    @property
    def order(self) -> int:
        return len(self.trie.levels) - 2

    @property
    def weights(self) -> Weights:
        masses, unused = self.probabilities.astype(np.float32, copy=False), np.zeros(self.order)
        return Weights(
            BACK_OFF, masses, self.backoffs.astype(np.float32, copy=False), unused, unused, 0.0, 1.0
        )

    def nodes(self, order: int) -> slice:
        return slice(*self.trie.levels[order : order + 2])

    def ngram(self, node: int) -> list[int]:
        ids: list[int] = []
        while node:
            ids.insert(0, int(self.trie.tokens[node]))
            node = int(self.trie.children.searchsorted(node, "right")) - 1
        return ids

    def sums(self) -> Floats:
        """For each context's node, the sum of the probabilities after it. It takes linear time."""
        sums = _context_sums(self.trie, self.probabilities, self.backoffs, suffixes(self.trie))
        sums[self.trie.tokens[: len(sums)] == END] = 1.0  # Nothing is predicted from an end.
        return sums

    def worst_sum(self) -> tuple[list[int], float]:
        """The context whose probabilities sum furthest from 1, and that sum."""
        sums = self.sums()
        node = int(np.abs(sums - 1).argmax())
        return self.ngram(node), float(sums[node])

    def pruned(self, min_count: int, max_ngrams: int | None) -> "Table":
        """Without the n-grams seen too seldom, and then the least useful. Every unigram stays."""
        trie, links = self.trie, suffixes(self.trie)
        unigrams = int(trie.levels[2])
        if min_count > 1 and not len(trie.counts):
            raise Refusal("A model read from a file has no counts. Prune it by max_ngrams instead.")
        if max_ngrams is not None and max_ngrams < unigrams - 1:
            raise Refusal(f"Every unigram is kept, so max_ngrams must be at least {unigrams - 1:,}.")
        worth = self._worth(links)
        if min_count > 1:
            worth[trie.counts < min_count] = -np.inf
        for order in range(self.order, 2, -1):  # An n-gram needs both of its shorter parts.
            nodes = self.nodes(order)
            np.maximum.at(worth, parents(trie, order), worth[nodes].copy())
            np.maximum.at(worth, links[nodes], worth[nodes].copy())
        worth[:unigrams] = np.inf
        kept = worth > -np.inf
        if max_ngrams is not None:  # Of equals the shorter comes first, so the parts are kept first.
            kept[np.argsort(-worth, kind="stable")[max_ngrams + 1 :]] = False
        return self._keeping(kept)._renormalised()

    def _worth(self, links: Ids) -> Floats:
        """How much likelihood is lost when an n-gram is left to back off. (Seymore and Rosenfeld 1996)"""
        worth, joint = np.zeros(len(links)), np.ones(len(links))
        joint[self.nodes(1)] = self.probabilities[self.nodes(1)]
        joint[1] = joint[1 + END]  # Sentences start as often as they end.
        for order in range(2, self.order + 1):
            nodes, contexts = self.nodes(order), parents(self.trie, order)
            own, lower = self.probabilities[nodes], self.backoffs[contexts] * self.probabilities[links[nodes]]
            joint[nodes] = joint[contexts] * own
            # New text has a rare n-gram less often than the corpus had, by about 0.8.
            uses = self.trie.counts[nodes] - 0.8 if len(self.trie.counts) else joint[nodes]
            worth[nodes] = uses * np.abs(np.log(own + 1e-30) - np.log(lower + 1e-30))
        return worth

    def _keeping(self, kept: Flags) -> "Table":
        before = offsets_of(kept)  # A kept node's new number.
        levels = np.unique(before[self.trie.levels])  # An order with nothing left is dropped.
        inner = np.flatnonzero(kept)[: levels[-2]]
        children = np.append(before[self.trie.children[inner]], levels[-1]).astype(np.int32)
        trie = Trie(levels, self.trie.tokens[kept], children, NO_IDS, self.trie.stream)
        return Table(trie, self.probabilities[kept], self.backoffs[inner].astype(np.float64))

    def _renormalised(self) -> "Table":
        """backoff(h) = (1 - Σ p(w | h)) / (1 - Σ p(w | h')), over the w kept after h."""
        links = suffixes(self.trie)
        for order in range(2, self.order + 1):
            contexts, nodes = self.nodes(order - 1), self.nodes(order)
            rows, size = parents(self.trie, order) - contexts.start, contexts.stop - contexts.start
            lower = _backed_off(self.trie, self.probabilities, self.backoffs, links, order)
            left = 1 - np.bincount(rows, self.probabilities[nodes], size)
            self.backoffs[contexts] = np.maximum(left, 0) / np.maximum(
                1 - np.bincount(rows, lower, size), 1e-9
            )
        return self


def _context_sums(trie: Trie, probabilities: Array, backoffs: Array, links: Ids) -> Floats:
    """sum(h) = Σ p(w | h) + backoff(h) (sum(h') - Σ p(w | h')), over the w listed after h.

    A huge back-off weight could hide mass in the rounding error of that difference, so the largest
    possible error is added.
    """
    sums, rounding = np.empty(len(backoffs)), trie.levels[2] * np.finfo(np.float64).eps
    sums[0] = probabilities[1 : trie.levels[2]].sum(dtype=np.float64)
    for order in range(2, len(trie.levels) - 1):
        first, last, end = trie.levels[order - 1 : order + 2]
        rows = parents(trie, order) - first
        listed = np.bincount(rows, probabilities[last:end], last - first)
        lower = np.bincount(rows, _backed_off(trie, probabilities, backoffs, links, order), last - first)
        sums[first:last] = listed + backoffs[first:last] * (sums[links[first:last]] * (1 + rounding) - lower)
    return sums


def _backed_off(trie: Trie, probabilities: Array, backoffs: Array, links: Ids, order: int) -> Floats:
    """p(w | h') for each n-gram hw of this order. A file may lack h'w, and then that backs off too."""
    nodes = np.arange(trie.levels[order], trie.levels[order + 1])
    found = links[nodes]
    lower = probabilities[found].astype(np.float64)
    pending, contexts = np.arange(len(nodes)), links[parents(trie, order)]
    while len(pending):
        rows = trie.children[contexts], trie.children[contexts + 1]
        lacks = (found[pending] < rows[0]) | (found[pending] >= rows[1])
        pending, contexts = pending[lacks], contexts[lacks]
        lower[pending] *= backoffs[contexts]
        contexts = links[contexts]
    return lower
