"""Choosing the number of topics by coherence. LDA's own perplexity bound is no guide to that."""

import math
import threading

import numpy as np
from scipy.sparse import csr_array

from lm.arrays import Floats
from lm.stats.summary import largest
from lm.topics import lda, nmf
from lm.topics.quality import affinities, top_words

_LADDER = (2, 3, 4, 6, 8, 10, 12, 16, 20)
_BAR = 0.75  # A further topic must be this good, beside the average one.
_TRIAL_WORDS, _TRIAL_PAIRS, _TRIAL_SWEEPS = 2500, 60_000, 8
# A trial makes hundreds of short calls. Several at once would starve other threads of the interpreter lock.
_one_trial = threading.Lock()


def choose_number(counts: csr_array, seed: int) -> int:
    """Fit quick trials to a sample, up a ladder of numbers and then around the best one."""
    most = max(2, min(_LADDER[-1], math.isqrt(counts.shape[0]), counts.shape[1] // 4))
    counts = counts[:, np.sort(largest(np.bincount(counts.indices), _TRIAL_WORDS))]
    sample = sample_rows(counts, _TRIAL_PAIRS, seed)
    guesser = nmf.Guesser(sample, most, seed)

    merits: dict[int, float] = {}
    untried = {min(number, most) for number in _LADDER}
    while untried:
        for number in sorted(untried):
            with _one_trial:
                _, topic_words = lda.fit(sample, *guesser.guess(number, _TRIAL_SWEEPS), _TRIAL_SWEEPS)
            merits[number] = _distinct_coherence(affinities(counts, top_words(topic_words))) / number**_BAR
        best = max(merits, key=merits.__getitem__)
        untried = {number for number in (best - 1, best + 1) if 2 <= number <= most} - merits.keys()
    return best


def sample_rows(counts: csr_array, pairs: int, seed: int) -> csr_array:
    """Random passages with about this many passage-word pairs among them, or all if there are no more."""
    if counts.nnz <= pairs:
        return counts
    order = np.random.default_rng(seed).permutation(counts.shape[0])
    enough = np.cumsum(np.diff(counts.indptr)[order]).searchsorted(pairs) + 1
    return counts[np.sort(order[:enough])]


def _distinct_coherence(affinity: Floats) -> float:
    """The topics' summed coherence, less what they have in common.

    A topic whose words go as well with another's as with each other is half of a split, and counts as 0.
    """
    own = affinity.diagonal()
    nearest = np.where(np.eye(len(own), dtype=np.bool_), -1, affinity).max(axis=1)
    likeness = np.clip(nearest / np.maximum(own, 1e-9), 0, 1)
    return float(np.minimum(own, own * (1 - likeness**3)).sum())
