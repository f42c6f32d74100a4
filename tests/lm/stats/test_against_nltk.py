import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramCollocationFinder, TrigramCollocationFinder
from nltk.metrics import BigramAssocMeasures, TrigramAssocMeasures

from lm.stats import conditional
from lm.stats.collocations import collocations
from lm.stats.search import find
from lm.stats.summary import mattr, most_common, summarize, zipf_fit
from lm.text import Corpus

WORDS = ["tea", "Tea", "cup", "of", "milk", "pot", "brewing"]
sentences = st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=12)


def encode(lists):
    return Corpus.from_documents(map(" ".join, lists), "whitespace")


@given(sentences)
def test_frequencies(lists):
    counts, corpus = nltk.FreqDist(word for words in lists for word in words), encode(lists)
    summary = summarize(corpus)
    assert (summary.tokens, summary.types, summary.hapaxes) == (counts.N(), counts.B(), len(counts.hapaxes()))
    assert most_common(corpus, 4) == counts.most_common(4)


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=40), st.integers(1, 50))
def test_mattr_is_the_mean_over_windows(words, window):
    size = min(window, len(words))
    ratios = [len(set(words[i : i + size])) / size for i in range(len(words) - size + 1)]
    assert mattr(encode([words]), window) == pytest.approx(np.mean(ratios))


def test_an_ideal_zipf_corpus_has_slope_minus_one():
    slope, first = zipf_fit(encode([[f"w{rank}"] * (2520 // rank) for rank in range(1, 11)]))
    assert (slope, first) == pytest.approx((-1, 2520))


@pytest.mark.parametrize("measure", ["likelihood", "pmi"])
@pytest.mark.parametrize(
    ("size", "finder", "measures"),
    [(2, BigramCollocationFinder, BigramAssocMeasures), (3, TrigramCollocationFinder, TrigramAssocMeasures)],
)
def test_collocations(size, finder, measures, measure):
    rng = np.random.default_rng(0)
    lists = [[f"w{n % 60}" for n in rng.zipf(1.3, rng.integers(0, 15))] for _ in range(400)]
    corpus = encode(lists)
    reference = finder.from_documents(lists)
    reference.apply_freq_filter(2)
    reference.apply_ngram_filter(lambda *words: "w1" in (words[0], words[-1]))
    expected = reference.score_ngrams(measures.pmi if measure == "pmi" else measures.likelihood_ratio)

    allowed = np.array([token != "w1" for token in corpus.vocabulary.tokens])
    found = collocations(corpus, 10_000, size=size, measure=measure, allowed=allowed)
    assert len(found) > 10
    assert {item.words: item.score for item in found} == pytest.approx(dict(expected), abs=1e-6)
    assert all(item.occurrences == reference.ngram_fd[item.words] for item in found)
    assert collocations(corpus, 5, size=size, measure=measure, allowed=allowed) == found[:5]


@given(sentences, st.sampled_from([2, 3]), st.sampled_from(["likelihood", "pmi"]))
def test_collocations_of_any_corpus_are_finite(lists, size, measure):
    assert all(np.isfinite(item.score) for item in collocations(encode(lists), size=size, measure=measure))


@given(sentences, st.lists(st.sampled_from(WORDS), min_size=1, max_size=3))
def test_a_phrase_is_found_in_any_case_and_within_documents(lists, phrase):
    wanted = tuple(word.lower() for word in phrase)
    expected = [
        i
        for i, words in enumerate(lists)
        for gram in nltk.ngrams(map(str.lower, words), len(phrase))
        if gram == wanted
    ]
    assert find(encode(lists), " ".join(phrase)).documents.tolist() == expected


@given(sentences)
def test_conditional_frequencies(lists):
    corpus, groups = encode(lists), np.arange(len(lists)) % 3 - 1
    pairs = [(group, word) for group, words in zip(groups, lists, strict=True) for word in words]
    by_word = nltk.ConditionalFreqDist(pairs)
    by_length = nltk.ConditionalFreqDist((group, min(len(word), 4)) for group, word in pairs)
    assert conditional.word_counts(corpus, groups, 2, WORDS).tolist() == [
        [by_word[g][w] for w in WORDS] for g in (0, 1)
    ]
    assert conditional.length_counts(corpus, groups, 2, 4).tolist() == [
        [by_length[g][n] for n in (1, 2, 3, 4)] for g in (0, 1)
    ]
    assert conditional.group_sizes(corpus, groups, 2).tolist() == [by_word[g].N() for g in (0, 1)]
