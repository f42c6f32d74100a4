from collections import Counter

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import lm
from lm.copy_guard import NO_FILTER
from lm.prompt import Prompt
from lm.sampling import Rules, shape
from lm.text import UNKNOWN, Tokenized
from tests.support.lines import zipf_lines

LINES = zipf_lines(400, types=400)


def assert_fits(observed, weights):
    """Pearson's test, with the rare outcomes pooled."""
    observed, expected = np.array(observed), np.array(weights) / np.sum(weights) * np.sum(observed)
    assert not observed[expected == 0].any()
    bins = np.where(expected >= 8, np.arange(len(expected)), np.argmax(expected > 0))
    observed, expected = np.bincount(bins, observed), np.bincount(bins, expected)
    assert chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-3


@pytest.mark.parametrize("smoothing", ["kneser-ney", "mle", "good-turing"])
def test_plain_sampling_is_the_scored_distribution_less_the_unknown(smoothing):
    model = lm.NgramModel.fit(LINES, 3, smoothing, "whitespace")
    texts = Counter(
        model.generate("w2 w3", length=1, temperature=1, copy_guard=False, seed=seed) for seed in range(2000)
    )
    outcomes = {
        f"w2 w3 {token}".removesuffix(" </s>"): p
        for token, p in model.next("w2 w3", None)
        if token != "<unk>"
    }
    assert texts.keys() <= outcomes.keys()
    assert_fits([texts[text] for text in outcomes], list(outcomes.values()))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "laplace"])
@pytest.mark.parametrize("temperature", [0.3, 0.7, 1.6])
@pytest.mark.parametrize("focused", [False, True])
def test_temperature_raises_probabilities_to_a_power(smoothing, temperature, focused):
    model = lm.NgramModel.fit([*LINES, *map(str, range(300))], 4, smoothing, "whitespace")
    model = model.focused if focused else model
    history = Prompt.read(model, "w2 w2 w2").history
    rules = Rules(temperature, 0, 1.0, NO_FILTER, np.array([1], np.uint64))
    drawn = [model.draw(history, 1, rules)[0] for _ in range(4000)]
    weights = model.distribution(history) ** (1 / temperature)
    weights[UNKNOWN] = 0
    assert_fits(np.bincount(drawn, minlength=len(weights)), weights)


@given(
    st.lists(st.integers(0, 6), min_size=1, max_size=30).filter(any), st.integers(0, 30), st.floats(0.01, 1)
)
def test_truncation_equals_sorting(counts, top_k, top_p):
    weights = np.array(counts, float)
    kept = np.argsort(-weights, kind="stable")[: top_k or None]
    if top_p < 1:
        kept = kept[np.cumsum(weights[kept]) - weights[kept] < top_p * weights[kept].sum()]
    expected = np.where(np.isin(np.arange(len(weights)), kept), weights, 0)
    shape(weights, 1.0, top_k, top_p)
    assert weights.tolist() == expected.tolist()


def test_greedy_ties_go_to_the_token_first_seen_after_the_context():
    model = lm.NgramModel.fit(["a b x b x a x a x b"], 2, "mle", boundaries=False)
    assert model.generate("x", length=1, temperature=0) == "x b"
    assert [token for token, _ in model.next("x")] == ["b", "a"]


@pytest.mark.parametrize("order", [2, 3])
def test_greedy_equals_nltk_on_brown_news(data_folder, monkeypatch, order):
    monkeypatch.setattr(nltk.data, "path", [str(data_folder / "nltk_data")])
    sentences = list(nltk.corpus.brown.sents(categories="news"))
    words = [word for sentence in sentences for word in sentence]
    table = nltk.ConditionalFreqDist((ngram[:-1], ngram[-1]) for ngram in nltk.ngrams(words, order))
    documents = [Tokenized(" ".join(sentence)) for sentence in sentences]
    model = lm.NgramModel.fit(documents, order, "mle", boundaries=False)
    for start in range(0, 100_000, 2500):
        expected = words[start : start + order - 1]
        prompt = Tokenized(" ".join(expected))
        for _ in range(12):
            expected.append(table[tuple(expected[1 - order :])].max())
        assert model.sample(prompt, length=12, temperature=0).tokens == expected[order - 1 :]
    if order == 2:
        text = model.generate("living", length=9, temperature=0)
        assert text == "living in the first time. The President Kennedy,"
