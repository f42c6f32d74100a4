import math
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer

from lm.topics import lda, nmf, quality
from lm.topics.model import fit_counts


def sampled(passages, seed=0, topics=4, words=60, length=50):
    """Counts drawn from LDA's own story, and the true topics."""
    truth = np.random.default_rng(0).dirichlet(np.full(words, 0.1), topics)
    rng = np.random.default_rng(seed)
    mixtures = rng.dirichlet(np.full(topics, 0.3), passages)
    return csr_array(rng.multinomial(length, mixtures @ truth).astype(np.float32)), truth


def test_the_sweep_follows_the_formula():
    counts, _ = sampled(12, length=15)
    rng = np.random.default_rng(1)
    guesses = rng.random((12, 3)), rng.random((60, 3))
    alpha, beta = lda.priors(counts, 3)

    rows, columns = counts.nonzero()
    gamma = np.prod([(g + 0.01 * g.mean())[i] for g, i in zip(guesses, (rows, columns), strict=True)], axis=0)
    gamma /= gamma.sum(axis=1, keepdims=True)
    for _ in range(3):
        for pair, (row, column) in enumerate(zip(rows, columns, strict=True)):
            expected = gamma * counts.data[:, None]
            if pair == counts.indptr[row]:
                totals = expected.sum(axis=0)
            of_word = expected[columns == column].sum(axis=0) - gamma[pair]
            loyalty = 1 + lda.LOYALTY * of_word / expected[columns == column].sum()
            of_passage = expected[rows == row].sum(axis=0) - gamma[pair] + alpha
            weights = loyalty * (of_word + beta) * of_passage / (totals + 60 * beta)
            gamma[pair] = weights / weights.sum()
    phi = np.array([(gamma * counts.data[:, None])[columns == word].sum(axis=0) + beta for word in range(60)])

    assert lda.fit(counts, *guesses, sweeps=3)[1] == pytest.approx((phi / phi.sum(axis=0)).T, abs=1e-5)


@pytest.mark.parametrize(("loyalty", "tolerance"), [(0, 0.06), (lda.LOYALTY, 0.08)])
def test_the_true_distributions_are_found_and_predict_unseen_text(monkeypatch, loyalty, tolerance):
    monkeypatch.setattr(lda, "LOYALTY", loyalty)
    counts, truth = sampled(600)
    fit = fit_counts(counts, 4)
    distances = np.abs(truth[:, None] - fit.topic_words).sum(axis=2) / 2
    assert distances.min(axis=1).max() < tolerance
    unseen, _ = sampled(200, seed=9)
    best = quality.completion_perplexity(unseen, truth, np.full(4, 0.3))
    assert quality.completion_perplexity(unseen, fit.topic_words, fit.alpha) == pytest.approx(best, rel=0.02)


def test_topics_that_know_nothing_have_the_vocabulary_as_perplexity():
    counts, _ = sampled(20)
    assert quality.completion_perplexity(counts, np.full((3, 60), 1 / 60), np.ones(3)) == pytest.approx(60)


def test_the_first_guess_matches_scikit_learn():
    counts, _ = sampled(200)
    weights = nmf.tf_idf(counts)
    dense = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    assert weights.toarray() == pytest.approx(dense, abs=1e-6)
    passages, words = nmf.Guesser(counts, 4, 0).guess(4)
    reference = NMF(4, random_state=0, max_iter=500).fit(dense).reconstruction_err_
    assert np.linalg.norm(dense - passages @ words.T) == pytest.approx(reference, rel=0.01)


def test_coherence_is_the_mean_npmi_of_pairs():
    counts, truth = sampled(80, length=10)
    present, tops = counts.toarray() > 0, quality.top_words(truth, 5)

    def npmi(a, b):
        both = (present[:, a] & present[:, b]).mean()
        return math.log(both / present[:, a].mean() / present[:, b].mean()) / -math.log(both) if both else -1

    expected = [np.mean([npmi(a, b) for a, b in combinations(top, 2)]) for top in tops]
    assert quality.coherence(counts, tops) == pytest.approx(expected)
