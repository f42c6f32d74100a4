"""How good topics are: coherence for people, perplexity for prediction."""

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Array, Floats
from lm.stats.summary import largest
from lm.topics import lda
from lm.topics.passages import count_words

TOP_WORDS = 10


def top_words(topic_words: Floats, top: int = TOP_WORDS) -> Array:
    """The indices of each topic's likeliest words."""
    return np.array([largest(topic, top) for topic in topic_words])


def npmi(counts: csr_array, words: Array) -> Floats:
    """For each pair of these words, ln(P(a, b) / P(a) P(b)) / -ln P(a, b), by the passages that they are in.

    It is -1 for words that never meet, 0 for independent ones and 1 for inseparable ones (Bouma 2009).
    """
    distinct, places = np.unique(words, return_inverse=True)
    present = counts[:, distinct].sign()
    together = (present.T @ present).toarray().astype(np.float64) / counts.shape[0]
    alone = together.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(together / np.outer(alone, alone)) / -np.log(together)
    scores[together == 0], scores[together == 1] = -1, 0
    return scores[np.ix_(places, places)]


def coherence(counts: csr_array, tops: Array) -> Floats:
    """Each topic's mean NPMI over the pairs of its top words, which are a row of `tops`."""
    return affinities(counts, tops).diagonal().copy()


def affinities(counts: csr_array, tops: Array) -> Floats:
    """The mean NPMI between the top words of each two topics. A word counts as 1 with its copy in another."""
    topics, size = tops.shape
    scores = npmi(counts, tops.ravel())
    np.fill_diagonal(scores, 0)
    pairs = np.maximum(size * size - size * np.eye(topics), 1)
    return scores.reshape(topics, size, topics, size).sum(axis=(1, 3)) / pairs


def completion_perplexity(counts: csr_array, topic_words: Floats, alpha: Floats) -> float:
    """Perplexity of half of each unseen passage's words, given the topics inferred from its other half."""
    stream = np.repeat(counts.indices, counts.data.astype(np.int64))
    offsets = np.concatenate([[0], np.cumsum(counts.sum(axis=1), dtype=np.int64)])
    shown = np.random.default_rng(0).random(len(stream)) < 0.5
    mixtures = lda.infer(
        count_words(np.where(shown, stream, -1), offsets, counts.shape[1]), topic_words, alpha
    )
    passages = np.repeat(np.arange(counts.shape[0]), np.diff(offsets))
    probabilities = np.einsum("ik,ki->i", mixtures[passages[~shown]], topic_words[:, stream[~shown]])
    return float(np.exp(-np.log(probabilities).mean()))
