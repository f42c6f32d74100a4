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
_ROTATIONS = 10


class Guesser:
    """Makes first guesses for any number of topics up to `most`."""

    def __init__(self, counts: csr_array, most: int, seed: int) -> None:
        self.weights = tf_idf(counts)
        self.directions = _singular_vectors(self.weights, most, seed)

    def guess(self, topics: int, rounds: int = ROUNDS) -> tuple[Array, Array]:
        """Passages' and words' weights in each topic, by alternating least squares."""
        passages = _untangled(self.directions[:, :topics].copy())
        words = np.zeros((self.weights.shape[1], topics), np.float32)
        for _ in range(rounds):
            _improve(words, self.weights.T @ passages, _cross(passages, passages))
            _improve(passages, self.weights @ words, _cross(words, words))
        return passages, words


def tf_idf(counts: csr_array) -> csr_array:
    """(1 + ln count) · ln(passages / passages with the word), smoothed, in rows of length 1."""
    found_in = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = (1 + np.log((1 + counts.shape[0]) / (1 + found_in))).astype(np.float32)
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(counts.indptr))
    return weights


def _singular_vectors(weights: csr_array, topics: int, seed: int) -> Array:
    """The leading left singular vectors, by power iteration."""
    shape = weights.shape[0], topics + _SPARE_DIRECTIONS
    directions = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(_POWER_ROUNDS):
        directions = weights @ (weights.T @ directions)
        lengths, rotation = np.linalg.eigh(_cross(directions, directions).astype(np.float64))
        directions = _times(directions, rotation / np.sqrt(np.maximum(lengths, lengths[-1] * 1e-6)))
    return directions[:, ::-1][:, :topics]


def _untangled(directions: Array) -> Array:
    """Singular vectors mix topics of like size. Rotate them until each passage loads on few (varimax).

    Each then keeps its larger side, as in NNDSVD.
    """
    rotated = directions
    for _ in range(_ROTATIONS):
        squares = rotated * rotated
        left, _, right = np.linalg.svd(_cross(directions, rotated * (squares - squares.mean(axis=0))))
        rotated = _times(directions, left @ right)
    return np.maximum(rotated * np.sign((rotated * np.abs(rotated)).sum(axis=0)), 0)


def _times(tall: Array, small: Array) -> Array:
    return _cross(tall.T.copy(), small.astype(np.float32, order="C"))


@kernel(fastmath=True)
def _cross(left: Array, right: Array) -> Array:
    """leftᵀ · right. On a busy machine, BLAS's threads would wait far longer than this takes."""
    product = np.zeros((left.shape[1], right.shape[1]), np.float32)
    for row in range(len(left)):
        for i in range(left.shape[1]):
            value = left[row, i]
            for j in range(right.shape[1]):
                product[i, j] += value * right[row, j]
    return product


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
