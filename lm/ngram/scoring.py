"""Scoring a whole text, one order at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.ngram.trie import UNSEEN, Trie, as_contexts, extend, occurrences
from lm.ngram.weights import ADD, Weights, raise_order
from lm.text import START


def walk(trie: Trie, weights: Weights, order: int, stream: Ids) -> Iterator[tuple[Ids, Ids, Floats]]:
    """For each order: the context before each position, the n-gram that ends there, and its probability.

    The probabilities are one array, updated in place. Those of START mean nothing.
    """
    contexts, nodes = np.zeros(len(stream), np.int32), stream + np.int32(1)
    probabilities = weights.masses.take(nodes).astype(np.float64)
    yield contexts, nodes, probabilities
    reach = _context_lengths(stream) if weights.rule == ADD else None
    for size in range(1, order):
        contexts = np.zeros(len(stream), np.int32)
        contexts[1:] = nodes[:-1]
        as_contexts(trie, contexts)
        nodes = extend(trie, contexts, stream)
        if reach is None:
            raise_order(weights, size, contexts, nodes, probabilities)
        else:
            raised = probabilities.copy()
            raise_order(weights, size, contexts, nodes, raised)
            np.copyto(probabilities, raised, where=reach >= size)
        yield contexts, nodes, probabilities


def _context_lengths(stream: Ids) -> Array:
    """How many tokens of its own sentence, START included, stand before each position."""
    positions = np.arange(len(stream))
    return positions - np.maximum.accumulate(np.where(stream == START, positions, 0))


class Explanation(NamedTuple):
    """How a text was scored. Each array has a row for each order, from 1, and a column for each event."""

    probabilities: Floats  # Using no more than that order. The last row is the model's answer.
    counts: Array  # c(hw). A model read from a file has no counts: these are then 1 where it has an entry.
    context_counts: Array  # c(h), or 0 if nothing was seen after h.
    followers: Array  # The number of different tokens seen after h.
    backoffs: Floats  # 1 if nothing was.

    @property
    def orders(self) -> Array:
        """For each event, the order of the longest n-gram that was seen: 0 for an unknown word."""
        return _highest(self.counts > 0)

    @property
    def context_orders(self) -> Array:
        """For each event, the highest order whose context was seen."""
        return _highest(self.context_counts > 0)


def _highest(seen: Array) -> Array:
    return (seen * np.arange(1, len(seen) + 1)[:, None]).max(axis=0)


def explain(trie: Trie, weights: Weights, order: int, stream: Ids) -> Explanation:
    events, rows = stream != START, []
    for size, (contexts, nodes, probabilities) in enumerate(walk(trie, weights, order, stream)):
        contexts, nodes = contexts[events], nodes[events]
        inner = np.maximum(contexts, 0)
        followers = np.where(contexts < 0, 1, trie.children[inner + 1] - trie.children[inner])
        backoffs = np.where(contexts < 0, weights.tail_backoffs[size], weights.backoffs[inner])
        totals = occurrences(trie, contexts)
        if size == 0:
            totals[:] = (
                trie.counts[0] - occurrences(trie, np.array([1 + START]))[0] if len(trie.counts) else 1
            )
        else:
            followers[contexts == UNSEEN], backoffs[contexts == UNSEEN] = 0, 1.0
        rows.append((probabilities[events], occurrences(trie, nodes), totals, followers, backoffs))
    return Explanation(*map(np.array, zip(*rows, strict=True)))
