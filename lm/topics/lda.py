"""Latent Dirichlet allocation by collapsed variational Bayes (CVB0; Asuncion et al. 2009).

Each distinct word w of a passage d has a responsibility γ: the probability that it came from topic k.

    γ[k] ∝ (N[w, k] + β) · (N[d, k] + α[k]) / (N[k] + words · β)

The N are expected counts, the sums of γ, less the token's own share. It is the Gibbs sampler's formula
with averages in place of draws, so it settles in tens of sweeps rather than hundreds.

While fitting, γ[k] is also multiplied by 1 + LOYALTY · N[w, k] / N[w]. That draws a word to the topics that
already have most of it, so fewer topics share their top words. With a LOYALTY of 0 this is plain CVB0.
"""

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Array, Floats
from lm.compiled import kernel

SWEEPS = 20
LOYALTY = 0.4

_LANES = 8  # Loops over topics are fastest in whole vectors, so rows are padded with topics that stay empty.
_TINY = 1e-12


def priors(counts: csr_array, topics: int) -> tuple[Floats, float]:
    """The Dirichlet priors: α on each of a passage's topics, and β on a topic's words.

    Each adds at most a fourteenth to the average count that it smooths, so small corpora are not drowned.
    """
    alpha, beta = np.clip(0.07 * counts.data.sum() / topics / np.array(counts.shape), 0.01, [0.2, 0.1])
    return np.full(topics, alpha), float(beta)


def fit(
    counts: csr_array, passage_guess: Array, word_guess: Array, sweeps: int = SWEEPS
) -> tuple[Floats, Floats]:
    """Each passage's topic distribution θ and each topic's word distribution φ, from a guess at both."""
    topics = word_guess.shape[1]
    guesses = [_padded(guess + 0.01 * guess.mean() + _TINY) for guess in (passage_guess, word_guess)]
    alpha, beta = priors(counts, topics)
    alphas = _padded(alpha[None])[0]
    responsibilities = np.empty((counts.nnz, len(alphas)), np.float32)
    passage_topics, word_topics = map(np.zeros_like, guesses)
    state = *_arrays(counts), responsibilities, passage_topics, word_topics
    _start(*state, *guesses)
    pulls = (LOYALTY / np.maximum(counts.sum(axis=0), 1)).astype(np.float32)
    for _ in range(sweeps):
        _sweep(*state, passage_topics.sum(axis=0), alphas, np.float32(beta), pulls)
    return _distributions(passage_topics[:, :topics], alpha), _distributions(word_topics[:, :topics].T, beta)


def infer(counts: csr_array, topic_words: Floats, alpha: Floats) -> Floats:
    """The topic distribution θ of each new passage, with the topics held fixed."""
    expected = _fold_in(*_arrays(counts), _padded(topic_words.T + _TINY), _padded(alpha[None])[0], SWEEPS)
    return _distributions(expected[:, : len(topic_words)], alpha)


def _arrays(counts: csr_array) -> tuple[Array, Array, Array]:
    """Unsigned indices spare the kernels a test for negative ones."""
    return counts.indptr.astype(np.uint32), counts.indices.astype(np.uint32), counts.data.astype(np.float32)


def _padded(rows: Array) -> Array:
    return np.pad(np.ascontiguousarray(rows, np.float32), ((0, 0), (0, -rows.shape[1] % _LANES)))


def _distributions(expected: Array, prior: Array | float) -> Floats:
    smoothed = np.maximum(expected, 0, dtype=np.float64, order="C") + prior
    return smoothed / smoothed.sum(axis=1, keepdims=True)


@kernel(fastmath=True)
def _start(
    offsets: Array,
    words: Array,
    counts: Array,
    responsibilities: Array,
    passage_topics: Array,
    word_topics: Array,
    passage_guess: Array,
    word_guess: Array,
) -> None:
    topics = responsibilities.shape[1]
    for passage in range(len(offsets) - 1):
        for pair in range(offsets[passage], offsets[passage + 1]):
            word, total = words[pair], np.float32(0)
            for k in range(topics):
                total += passage_guess[passage, k] * word_guess[word, k]
            for k in range(topics):
                share = passage_guess[passage, k] * word_guess[word, k] / total
                responsibilities[pair, k] = share
                passage_topics[passage, k] += counts[pair] * share
                word_topics[word, k] += counts[pair] * share


@kernel(fastmath=True)
def _sweep(
    offsets: Array,
    words: Array,
    counts: Array,
    responsibilities: Array,
    passage_topics: Array,
    word_topics: Array,
    topic_totals: Array,
    alpha: Array,
    beta: np.float32,
    pulls: Array,
) -> None:
    """Update every responsibility once. N[k] is large and changes slowly, so it is renewed once a passage."""
    topics = len(alpha)
    weights, inverse_totals = np.empty(topics, np.float32), np.empty(topics, np.float32)
    for passage in range(len(offsets) - 1):
        for k in range(topics):
            inverse_totals[k] = 1 / (topic_totals[k] + len(word_topics) * beta)
            topic_totals[k] -= passage_topics[passage, k]
        for pair in range(offsets[passage], offsets[passage + 1]):
            word, count, total = words[pair], counts[pair], np.float32(0)
            pull = pulls[word]
            for k in range(topics):
                own = responsibilities[pair, k]
                others = word_topics[word, k] - own
                in_topic = (others + beta) * inverse_totals[k] * (np.float32(1) + pull * others)
                weights[k] = in_topic * (passage_topics[passage, k] - own + alpha[k])
                total += weights[k]
            scale = np.float32(1) / total
            for k in range(topics):
                share = weights[k] * scale
                change = count * (share - responsibilities[pair, k])
                responsibilities[pair, k] = share
                word_topics[word, k] += change
                passage_topics[passage, k] += change
        for k in range(topics):
            topic_totals[k] += passage_topics[passage, k]


@kernel(fastmath=True)
def _fold_in(
    offsets: Array, words: Array, counts: Array, word_topics: Array, alpha: Array, sweeps: int
) -> Array:
    """N[d, k] by the same update, in which the first factor is now the fixed φ[k, w]."""
    topics = len(alpha)
    expected = np.zeros((len(offsets) - 1, topics), np.float32)
    weights = np.empty(topics, np.float32)
    for passage in range(len(offsets) - 1):
        first, size = np.int64(offsets[passage]), np.int64(offsets[passage + 1] - offsets[passage])
        responsibilities = np.zeros((size, topics), np.float32)
        for sweep in range(sweeps):
            heed = np.float32(
                sweep > 0
            )  # The first sweep ignores the other words, so their order is no bias.
            for pair in range(size):
                word, total = words[first + pair], np.float32(0)
                for k in range(topics):
                    others = heed * (expected[passage, k] - responsibilities[pair, k])
                    weights[k] = word_topics[word, k] * (others + alpha[k])
                    total += weights[k]
                for k in range(topics):
                    share = weights[k] / total
                    expected[passage, k] += counts[first + pair] * (share - responsibilities[pair, k])
                    responsibilities[pair, k] = share
    return expected
