"""How much more often things occur together than chance would have it (Manning and Schütze, chapter 5)."""

import numpy as np

from lm.arrays import Array, Floats


def likelihood_ratio(table: Array) -> Floats:
    """Dunning's G² = 2 Σ observed · ln(observed / expected).

    `table` has an axis of length 2 (present, absent) for each word, then one for the candidates.
    """
    # With a word beside itself ("ha ha ha"), NLTK's marginals can leave the last cell below 0.
    observed = table.astype(np.float64).clip(0)
    words = tuple(range(observed.ndim - 1))
    total = observed.sum(words, keepdims=True)
    expected = total
    for word in words:
        others = tuple(axis for axis in words if axis != word)
        expected = expected * (observed.sum(others, keepdims=True) / total)
    ratio = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return 2 * (observed * np.log(ratio)).sum(words)


def pmi(table: Array) -> Floats:
    """Pointwise mutual information of such a table: log₂ P(all the words) / Π P(word)."""
    words = tuple(range(table.ndim - 1))
    total = table.sum(words)
    singly = [table.take(0, word).sum(words[:-1]) / total for word in words]
    return np.log2(table[(0,) * len(words)] / total / np.prod(singly, axis=0))


def contingency(at_least: Array) -> Array:
    """The table of a set of marginals, in which index 1 means "any word" and not "another word"."""
    table = at_least.copy()
    for axis in range(table.ndim - 1):
        view = np.moveaxis(table, axis, 0)
        view[1] -= view[0]
    return table


def pair_table(both: Array, first: Array | int, second: Array | int, total: int) -> Array:
    marginals = np.array(np.broadcast_arrays(both, first, second, total))
    return contingency(marginals.reshape(2, 2, len(both)))
