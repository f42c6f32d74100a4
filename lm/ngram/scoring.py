"""Scoring a whole text, one order at a time."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.cores import usable_cores
from lm.ngram.trie import UNSEEN, Trie, advance, extend, occurrences
from lm.ngram.weights import ADD, Weights, raise_order
from lm.text import START

_PIECE = 1 << 16  # The most tokens scored together: their working arrays stay in the processor's cache.


def walk(trie: Trie, weights: Weights, order: int, text: Ids) -> Iterator[tuple[Ids, Ids, Ids, Floats]]:
    """For each order: the positions whose context was seen, those contexts and the n-grams they make.

    With them comes every position's probability so far, in one array. Those of START mean nothing.
    """
    positions, nodes = np.arange(len(text), dtype=np.int32), text + np.int32(1)
    probabilities = weights.masses.take(nodes).astype(np.float64)
    yield positions, np.zeros(len(text), np.int32), nodes, probabilities
    reach = _context_lengths(text) if weights.rule == ADD or weights.unseen_backoff != 1 else None
    for size in range(1, order):
        positions, contexts, following = advance(trie, text, positions, nodes)
        nodes = extend(trie, contexts, following)
        if reach is not None and weights.rule == ADD:
            probabilities[reach >= size] = weights.uniform
        elif reach is not None:
            unseen = reach >= size
            unseen[positions] = contexts == UNSEEN
            probabilities[unseen] *= weights.unseen_backoff
        raise_order(weights, size, positions, contexts, nodes, probabilities)
        yield positions, contexts, nodes, probabilities


def score(trie: Trie, weights: Weights, order: int, text: Ids) -> Floats:
    """The probability of everything in the text but START."""

    def score_piece(start: int, stop: int) -> Floats:
        context = min(start, order - 1)
        piece = text[start - context : stop]
        *_, (_, _, _, probabilities) = walk(trie, weights, order, piece)
        return probabilities[context:][piece[context:] != START]

    if len(text) <= _PIECE // 2:
        return score_piece(0, len(text))
    cores = min(usable_cores(), 4)
    pieces = cores * math.ceil(len(text) / _PIECE / cores)  # Equal ones, so that no thread waits.
    cuts = [len(text) * piece // pieces for piece in range(pieces + 1)]
    with ThreadPoolExecutor(cores) as threads:
        return np.concatenate(list(threads.map(score_piece, cuts[:-1], cuts[1:])))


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
    backoffs: Floats

    @property
    def orders(self) -> Array:
        """For each event, the order of the longest n-gram that was seen: 0 for an unknown word."""
        return _highest(self.counts > 0)


def _highest(seen: Array) -> Array:
    return (seen * np.arange(1, len(seen) + 1)[:, None]).max(axis=0)


def explain(trie: Trie, weights: Weights, order: int, stream: Ids) -> Explanation:
    events, rows = stream != START, []
    for size, (positions, *seen, probabilities) in enumerate(walk(trie, weights, order, stream)):
        everywhere = np.zeros((2, len(stream)), np.int32)
        everywhere[:, positions] = seen
        contexts, nodes = everywhere[:, events]
        inner = np.maximum(contexts, 0)
        followers = np.where(contexts < 0, 1, trie.children[inner + 1] - trie.children[inner])
        backoffs = np.where(contexts < 0, weights.tail_backoffs[size], weights.backoffs[inner])
        totals = occurrences(trie, contexts)
        if size == 0:
            totals[:] = (
                trie.counts[0] - occurrences(trie, np.array([1 + START]))[0] if len(trie.counts) else 1
            )
        else:
            followers[contexts == UNSEEN], backoffs[contexts == UNSEEN] = 0, weights.unseen_backoff
        rows.append((probabilities[events], occurrences(trie, nodes), totals, followers, backoffs))
    return Explanation(*map(np.array, zip(*rows, strict=True)))
