"""Each smoother against NLTK, KenLM's published figures or a worked example."""

import math
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import everygrams
from nltk import lm as nltk_lm

import lm
from lm.ngram import counts as counts_module
from lm.ngram import level, scoring
from lm.ngram.smoothers import SMOOTHINGS
from lm.text import Corpus, Vocabulary
from tests.support.lines import public_lines, tiny_corpora, zipf_lines

TRAIN, TEST = zipf_lines(300, types=25), zipf_lines(25, types=25, seed=1)


def fit(lines, order, smoothing="kneser-ney", **options):
    return lm.NgramModel.fit(lines, order, smoothing, "whitespace", **options)


def events(lines, order):
    for line in lines:
        padded = ["<s>", *line.split(), "</s>"]
        for index in range(1, len(padded)):
            yield tuple(padded[max(index - order + 1, 0) : index]), padded[index]


def fit_nltk(model, order):
    """NLTK's model on our events: one start marker, which is never predicted."""
    padded = [["<s>", *line.split(), "</s>"] for line in TRAIN]
    ngrams = [[ngram for ngram in everygrams(line, max_len=order) if ngram != ("<s>",)] for line in padded]
    model.fit(ngrams, [word for line in padded for word in line])
    return model


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize(
    ("smoothing", "options", "reference"),
    [
        ("mle", {}, nltk_lm.MLE),
        ("backoff", {"alpha": 0.3}, lambda order: nltk_lm.StupidBackoff(0.3, order)),
        ("witten-bell", {}, nltk_lm.WittenBellInterpolated),
        ("absolute", {"discount": 0.6}, lambda order: nltk_lm.AbsoluteDiscountingInterpolated(order, 0.6)),
    ],
)
def test_equals_nltk(order, smoothing, options, reference):
    ours, theirs = fit(TRAIN, order, smoothing, **options), fit_nltk(reference(order), order)
    if hasattr(theirs, "estimator"):
        # NLTK's recursion ends in plain frequencies. Ours goes on to the uniform distribution.
        def unigram(word, frequencies=theirs.counts.unigrams):
            total, types = frequencies.N(), len(frequencies)
            if smoothing == "absolute":
                return (frequencies[word] - 0.6 + 0.6 * types / (types + 1)) / total
            return (frequencies[word] + types / (types + 1)) / (total + types)

        theirs.estimator.unigram_score = unigram
    compared = 0
    for (context, word), probability in zip(
        events(TEST, order), ours.evaluate(TEST).probabilities, strict=True
    ):
        if smoothing != "mle" or theirs.context_counts(context):  # NLTK takes 0 / 0 for 0.
            assert probability == pytest.approx(theirs.score(word, context), rel=1e-6)
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("k", [1, 0.05])
def test_add_k_equals_nltk_on_an_unbroken_stream(order, k):
    words, text = " ".join(TRAIN).split(), [*TEST[0].split(), "new", *" ".join(TEST).split()]
    theirs = nltk_lm.Lidstone(k, order)
    theirs.fit([everygrams(words, max_len=order)], words)
    expected = [theirs.score(word, text[max(i - order + 1, 0) : i]) for i, word in enumerate(text)]
    ours = fit(TRAIN, order, "laplace", k=k, boundaries=False).evaluate(" ".join(text))
    assert ours.probabilities == pytest.approx(expected, rel=1e-6)


def test_kneser_ney_with_one_discount_equals_nltk_above_the_unigrams():
    ours, theirs = fit(TRAIN, 3, discount=0.7), fit_nltk(nltk_lm.KneserNeyInterpolated(3, 0.7), 3)
    left_neighbours = Counter(word for _, word in set(events(TRAIN, 2)))
    types, total = len(left_neighbours), left_neighbours.total()
    theirs.estimator.unigram_score = lambda word: (
        (left_neighbours[word] - 0.7 + 0.7 * types / (types + 1)) / total
    )
    pairs = zip(events(TEST, 3), ours.evaluate(TEST).probabilities, strict=True)
    inner = [
        (probability, theirs.score(word, context))
        for (context, word), probability in pairs
        if len(context) == 2
    ]
    assert [pair[0] for pair in inner] == pytest.approx([pair[1] for pair in inner], rel=1e-6)


@pytest.mark.parametrize(
    ("corpus", "order", "perplexity", "known"),
    [("ptb", 3, 148.281, 148.281), ("ptb", 5, 141.186, 141.186), ("chat", 5, 156.604, 105.369)],
)
def test_modified_kneser_ney_equals_kenlm(data_folder, corpus, order, perplexity, known):
    model = fit(public_lines(data_folder, f"{corpus}.train"), order)
    score = model.evaluate(public_lines(data_folder, f"{corpus}.test"))
    assert (score.perplexity, score.perplexity_known) == pytest.approx((perplexity, known), rel=1e-5)
    assert not model.notes


def test_katz_worked_example():
    # After "the": 60 words once, 20 twice, 10 three times, then 6, 4 and 2. Nothing else is followed twice.
    tally = {1: 60, 2: 20, 3: 10, 4: 6, 5: 4, 6: 2}
    lines = [
        f"the w{count}.{word}"
        for count, words in tally.items()
        for word in range(words)
        for _ in range(count)
    ]
    model = fit(lines, 2, "good-turing")
    after = dict(model.next("the", None))
    # Each word is also followed by </s> as often, which doubles every n_r and changes no ratio.
    trusted = 6 * 2 / 60
    d1, d2 = (2 * 20 / 60 - trusted) / (1 - trusted), (3 * 10 / (2 * 20) - trusted) / (1 - trusted)
    assert (after["w1.0"], after["w2.0"], after["w6.0"]) == pytest.approx((d1 / 186, 2 * d2 / 186, 6 / 186))
    unseen = [after[token] for token in ("the", "</s>", "<unk>")]
    assert sum(unseen) == pytest.approx(60 / 186)  # Good-Turing's n1 / N.
    assert unseen == pytest.approx(np.array([186, 186, 60]) / 432 * 60 / 186)


def test_interpolation_worked_example():
    lines = ["a b c", "a b d", "b c"]
    model = fit(lines, 3, "interpolation", lambdas=[0.1, 0.3, 0.6])
    assert dict(model.next("a b"))["c"] == pytest.approx(0.1 * 2 / 11 + 0.3 * 2 / 3 + 0.6 * 1 / 2)
    assert dict(model.next("d b"))["c"] == pytest.approx((0.1 * 2 / 11 + 0.3 * 2 / 3) / 0.4)


def test_fitted_lambdas_beat_their_neighbours():
    held_out = [*zipf_lines(200, seed=2), "new"]
    model = fit(TRAIN, 3, "interpolation", held_out=held_out)
    for index in range(4):
        for factor in (0.6, 1.6):
            lambdas = np.array(model.smoothing.lambdas)
            lambdas[index] *= factor
            other = fit(TRAIN, 3, "interpolation", lambdas=lambdas / lambdas.sum())
            assert model.evaluate(held_out).perplexity < other.evaluate(held_out).perplexity * 1.0005


def test_lambdas_are_not_fitted_on_the_counted_text():
    noise = [" ".join(map(str, row)) for row in np.random.default_rng(0).integers(0, 50, (300, 10))]
    assert fit(noise * 2, 4, "interpolation").smoothing.lambdas[-1] < 0.2


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@given(
    tiny_corpora, st.integers(1, 8), st.booleans(), st.lists(st.sampled_from("abcdz"), min_size=1, max_size=9)
)
def test_distributions_sum_to_one_and_agree_with_scores(smoothing, lines, order, boundaries, text):
    model = fit(lines, order, smoothing, boundaries=boundaries)
    corpus = Corpus.from_documents([" ".join(text), *lines[:2]], "whitespace").under(model.vocabulary)
    assert model.probabilities(corpus) == pytest.approx(
        lm.LanguageModel.probabilities(model, corpus), rel=1e-6
    )
    for distribution in model.distributions(corpus):
        assert distribution.min() >= 0
        assert distribution.sum() == pytest.approx(1, abs=1e-5) or smoothing == "backoff"


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_shared_counts_and_small_batches_change_nothing(smoothing, monkeypatch):
    expected = fit(TRAIN, 3, smoothing).evaluate(TEST).probabilities
    monkeypatch.setattr(counts_module, "_BATCH", 16)
    monkeypatch.setattr(counts_module, "_LARGE", 0)
    monkeypatch.setattr(counts_module, "usable_cores", lambda: 3)
    monkeypatch.setattr(level, "_BLOCK", 7)
    monkeypatch.setattr(scoring, "_PIECE", 5)
    counts = lm.NgramCounts.count(TRAIN, 8, "whitespace")
    assert lm.NgramModel.from_counts(counts, 3, smoothing).evaluate(TEST).probabilities == pytest.approx(
        expected
    )


def test_counts_are_right_where_one_token_begins_very_many_contexts():
    words = np.random.default_rng(0).integers(0, 3000, (300_000, 3)).tolist()
    lines = [f"{a} {b} {c % 3}" for a, b, c in words]
    counts = lm.NgramCounts.count(lines, 5, "whitespace").without_tails(5)
    assert np.diff(counts.trie.levels)[5] + counts.in_tails[5] == len(set(lines))
    assert fit(lines, 5, "mle").evaluate(lines).probabilities.min() > 0


@pytest.mark.parametrize("smoothing", ["kneser-ney", "good-turing", "interpolation"])
@pytest.mark.parametrize("order", [2, 8])
def test_the_memory_estimate_is_enough(smoothing, order):
    words = np.random.default_rng(0).integers(0, 500, (2000, 50)).tolist()
    corpus = Corpus.from_documents([" ".join(map(str, line)) for line in words], "whitespace")
    fit(TRAIN, order, smoothing)  # Loading the kernels is not part of it.
    tracemalloc.start()
    fit(corpus, order, smoothing)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= lm.NgramCounts.estimate_bytes(corpus, order, smoothing) <= 5 * peak


def test_explanation_and_rows_give_the_counts():
    model = fit(["a b c", "a b d", "b c"], 3)
    explanation = model.explain("a b c z")
    assert explanation.counts.T.tolist() == [[2, 2, 0], [3, 2, 2], [2, 2, 1], [0, 0, 0], [3, 0, 0]]
    assert explanation.context_counts.T.tolist() == [
        [11, 3, 0],
        [11, 2, 2],
        [11, 3, 2],
        [11, 2, 2],
        [11, 0, 0],
    ]
    assert explanation.orders.tolist() == [2, 3, 3, 0, 1]
    rows = model.rows(model.vocabulary.encode(["a", "b"]))
    assert [dict(zip(model.vocabulary.decode(row.ids), row.counts, strict=True)) for row in rows] == [
        {"</s>": 3, "a": 2, "b": 3, "c": 2, "d": 1},
        {"c": 2, "d": 1},
        {"c": 1, "d": 1},
    ]


def test_in_a_tiny_corpus_the_commoner_follower_is_likelier():
    model = lm.NgramModel.fit(["We bake bread.", "We bake pies.", "They bake bread and sell pies."], 2)
    assert [token for token, _ in model.next("We bake", 2)] == ["bread", "pies"]


def test_a_frozen_vocabulary_keeps_its_outcomes():
    model = fit(["a b rare"], 2, "laplace", vocabulary=Vocabulary(["a", "b", "unused"]))
    assert dict(model.next("b", None)) == pytest.approx(
        {"<unk>": 2 / 6, **dict.fromkeys(["</s>", "a", "b", "unused"], 1 / 6)}
    )


@pytest.mark.parametrize("smoothing", ["kneser-ney", "absolute", "good-turing"])
def test_degenerate_counts_fall_back_and_say_so(smoothing):
    model = fit(["red fox runs", "blue owl naps"], 3, smoothing)
    assert "fixed ones are used: 0.5" in model.notes[0]
    assert math.isfinite(model.evaluate("red owl digs").perplexity)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "from 1 to 8"),
        ({"order": 9}, "from 1 to 8"),
        ({"smoothing": "magic"}, "Choose from kneser-ney"),
        ({"discount": 1.5}, "at most 1"),
        ({"discount": math.nan}, "at most 1"),
        ({"k": 1}, "use smoothing=laplace"),
        ({"smoothing": "laplace", "k": 0}, "above 0"),
        ({"smoothing": "interpolation", "order": 3, "lambdas": [1]}, "needs 3 lambdas"),
        ({"smoothing": "interpolation", "order": 2, "lambdas": [0.9, 0.9]}, "sum to 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(lm.Refusal, match=message):
        lm.NgramModel.fit(["a b"], **options)
