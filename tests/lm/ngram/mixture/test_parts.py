import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from lm.ngram.mixture import clustering
from lm.ngram.mixture.caches import Caches
from lm.ngram.mixture.gate import Gate
from lm.ngram.mixture.passage import Passage
from lm.ngram.mixture.skipgrams import SkipGrams
from lm.text import Corpus


def stream_of(*documents):
    return Corpus.from_documents(documents, "whitespace").with_markers()


def test_a_cache_fades_with_distance():
    opinion = Caches(((2, 10),)).read(Passage(stream_of("a b a c a b")))
    far, near = np.exp(-4 / 10), np.exp(-2 / 10)  # The last b follows a; so did b and then c.
    assert opinion.probabilities[0][5] == pytest.approx(far / (far + near))
    assert opinion.priors[0][1] == 0  # Nothing has followed a yet.


def test_a_skip_gram_ignores_the_word_in_its_gap():
    corpus = Corpus.from_documents(["a x b", "a y b", "a z c", "a b b"], "whitespace")
    stream = corpus.with_markers()
    skips = SkipGrams.count(stream[:15], len(corpus.vocabulary), (2,))
    assert skips.read(Passage(stream[15:])).probabilities[0][2] == pytest.approx((2 - 0.85) / (3 - 2 * 0.85))


def test_clustering_finds_planted_classes():
    rng = random.Random(0)
    kinds = [[f"{kind}{n}" for n in range(6)] for kind in "abc"]
    corpus = Corpus.from_documents([" ".join(map(rng.choice, kinds)) for _ in range(300)], "whitespace")
    (classes,) = clustering.cluster(corpus, [3])
    found = [set(classes[corpus.vocabulary.encode(words)]) for words in kinds]
    assert sorted(map(len, found)) == [1, 1, 1] and len(set.union(*found)) == 3


def test_no_single_move_improves_a_finished_clustering(monkeypatch):
    monkeypatch.setattr(clustering, "_PASSES", 30)
    rng = random.Random(1)
    lines = [" ".join(rng.choices("abcdefghij", range(1, 11), k=8)) for _ in range(40)]
    corpus = Corpus.from_documents(lines, "whitespace")
    (classes,) = clustering.cluster(corpus, [3])

    def likelihood(classes):
        text = classes[corpus.with_markers()].tolist()
        pairs, singles = Counter(pairwise(text)).values(), Counter(text).values()
        return sum(n * np.log(n) for n in pairs) - 2 * sum(n * np.log(n) for n in singles)

    for word in range(3, len(classes)):
        for home in range(3, 6):
            moved = classes.copy()
            moved[word] = home
            assert likelihood(moved) <= likelihood(classes) + 1e-9


def test_the_gates_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers = tuple(rng.normal(size=shape) for shape in ((4, 5), 5, (5, 3), 3))
    gate = Gate(np.zeros(4), np.ones(4), layers)
    clues, priors, probabilities = rng.normal(size=(9, 4)), rng.normal(size=(9, 3)), rng.random((9, 3))
    priors[0, 0] = -np.inf

    def loss(index, change):
        changed = replace(gate, layers=tuple(w + change if i == index else w for i, w in enumerate(layers)))
        return -np.log((changed.weights(clues, priors) * probabilities).sum(axis=1)).mean()

    for index, gradient in enumerate(gate.gradients(clues, priors, probabilities)):
        step = rng.normal(size=gradient.shape) * 1e-6
        assert (loss(index, step) - loss(index, -step)) / 2 == pytest.approx(
            (gradient * step).sum(), rel=1e-4
        )


def test_the_gate_learns_which_component_a_clue_favours():
    clues = np.random.default_rng(0).choice([0.0, 1.0], (8000, 1)).astype(np.float32)
    probabilities = np.hstack([clues, 1 - clues]) * 0.5 + 0.01
    gate = Gate.fit(clues, np.zeros_like(probabilities), probabilities)
    assert gate.weights(np.array([[1.0], [0.0]]), np.zeros((2, 2))) == pytest.approx(np.eye(2), abs=0.05)
