"""A first guess at the topics, from which LDA needs few sweeps and finds more coherent topics.

It is a non-negative matrix factorisation of TF-IDF weights: weights ≈ passages × topics · topics × words.
scikit-learn's NMF would serve, but takes longer to import than all of this takes to run.
"""

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Array
from lm.compiled import kernel

_POWER_ROUNDS, _SPARE_DIRECTIONS = 4, 10
ROUNDS = 25


def tf_idf(counts: csr_array) -> csr_array:
    """(1 + ln count) · ln(passages / passages with the word), smoothed, in rows of length 1."""
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = (1 + np.log((1 + counts.shape[0]) / (1 + found_in))).astype(np.float32)
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(counts.indptr))
    return weights


def main_directions(weights: csr_array, topics: int, seed: int) -> Array:
    """The leading left singular vectors, by power iteration, each cut to its larger side (NNDSVD)."""
    shape = weights.shape[0], topics + _SPARE_DIRECTIONS
    directions = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(_POWER_ROUNDS):
        directions = weights @ (weights.T @ directions)
        lengths, rotation = np.linalg.eigh((directions.T @ directions).astype(np.float64))
        directions = directions @ (rotation / np.sqrt(np.maximum(lengths, lengths[-1] * 1e-6))).astype(
            np.float32
        )
    leading = directions[:, ::-1][:, :topics]
    return np.maximum(leading * np.sign((leading * np.abs(leading)).sum(axis=0)), 0)


def factorize(weights: csr_array, directions: Array, rounds: int = ROUNDS) -> tuple[Array, Array]:
    """Passages' and words' weights in each topic, largest topic first, by alternating least squares."""
    passages = directions.copy()
    words = np.zeros((weights.shape[1], directions.shape[1]), np.float32)
    for _ in range(rounds):
        _improve(words, weights.T @ passages, passages.T @ passages)
        _improve(passages, weights @ words, words.T @ words)
    order = np.argsort(-passages.sum(axis=0) * words.sum(axis=0), kind="stable")
    return passages[:, order], words[:, order]


@kernel(fastmath=True)
def _improve(factor: Array, target: Array, gram: Array) -> None:
    """Set each entry in turn to its best non-negative value, given the others: factor · gram ≈ target."""
    topics = len(gram)
    for k in range(topics):
        step = np.float32(1 / max(gram[k, k], 1e-9))
        for row in range(len(factor)):
            error = target[row, k]
            for other in range(topics):
                error -= factor[row, other] * gram[k, other]
            factor[row, k] = max(factor[row, k] + error * step, np.float32(0))
