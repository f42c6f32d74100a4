import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import LatentDirichletAllocation

import lm
from lm.topics import model as model_module
from lm.topics.examples import text_about, typical_sentences
from tests.support.subjects import BAKING, BAKING_WORDS, SAILING, SAILING_WORDS, planted, subject_of


def recovered(model, truth):
    return sorted(
        next((i for i, own in enumerate(truth) if set(top) <= own), -1) for top in model.top_words()
    )


@pytest.mark.parametrize(
    ("topics", "documents", "length"), [(2, 100, 10), (3, 300, 8), (5, 200, 60), (7, 500, 30), (13, 800, 25)]
)
def test_planted_topics_and_their_number_are_recovered(topics, documents, length):
    texts, truth = planted(topics, documents, length)
    assert recovered(lm.TopicModel.fit(texts), truth) == list(range(topics))


def test_a_corpus_too_large_to_hold_is_learned_from_a_sample(monkeypatch):
    monkeypatch.setattr(model_module, "_MOST_RESPONSIBILITIES", 16_000)
    texts, truth = planted(4, 600, 30)
    model = lm.TopicModel.fit(texts, topics=4)
    assert recovered(model, truth) == [0, 1, 2, 3]
    assert model.passage_topics.shape == (600, 4)
    assert np.median(model.passage_topics.max(axis=1)) > 0.8


@pytest.mark.parametrize("shuffle", [None, 0, 1, 2, 3])
def test_twenty_lines_on_baking_and_twenty_on_sailing_are_two_topics(shuffle):
    lines = BAKING + SAILING
    if shuffle is not None:
        random.Random(shuffle).shuffle(lines)
    assert sorted(map(subject_of, lm.TopicModel.fit(lines).top_words(8)), key=str) == ["baking", "sailing"]


def test_the_same_seed_gives_the_same_topics():
    texts, _ = planted(4, 200, 20)
    first, again, other = (lm.TopicModel.fit(texts, 9, seed) for seed in (5, 5, 6))
    assert np.array_equal(first.topic_words, again.topic_words)
    assert not np.array_equal(first.topic_words, other.topic_words)


def test_the_textbook_method_equals_a_notebook():
    model = lm.TopicModel.fit(BAKING + SAILING, 3, seed=7, method="sklearn")
    notebook = LatentDirichletAllocation(n_components=3, random_state=7)
    mixtures = notebook.fit_transform(model.counts.toarray().astype(int))
    assert model.topic_words == pytest.approx(
        notebook.components_ / notebook.components_.sum(1, keepdims=True)
    )
    assert model.passage_topics == pytest.approx(mixtures)


@given(
    st.lists(
        st.lists(st.sampled_from([*sorted(BAKING_WORDS)[:5], "the", ".", "猫"]), max_size=30), max_size=30
    ),
    st.none() | st.integers(1, 12),
)
def test_any_corpus_gives_distributions_or_a_refusal(documents, topics):
    try:
        model = lm.TopicModel.fit(map(" ".join, documents), topics)
    except lm.Refusal as refusal:
        assert "too little text" in str(refusal)
        return
    assert model.topic_words.sum(axis=1) == pytest.approx(1)
    assert model.passage_topics.sum(axis=1) == pytest.approx(1)
    assert model.shares.sum() == pytest.approx(1)
    assert np.all(np.abs(model.coherence) <= 1 + 1e-9)
    assert all(
        len(text_about(model, topic).ids) and typical_sentences(model, topic) for topic in range(len(model))
    )


def test_too_little_text_is_told_how_much_is_needed():
    with pytest.raises(lm.Refusal, match=r"500 content words.*Ask for \d+ or fewer"):
        lm.TopicModel.fit(BAKING + SAILING, 50)


@pytest.mark.parametrize("options", [{"topics": 0}, {"seed": -1}, {"method": "gibbs"}, {"times": [1]}])
def test_bad_options_are_refused(options):
    with pytest.raises(lm.Refusal):
        lm.TopicModel.fit(BAKING + SAILING, **options)


@pytest.fixture(scope="module")
def two():
    model = lm.TopicModel.fit(BAKING + SAILING, 2)
    return model, [subject_of(words) for words in model.top_words(5)].index("sailing")


def test_a_text_is_placed_among_the_topics(two):
    model, sailing = two
    assert model.topics_of("The Captain's boat lost its mast")[sailing] > 0.95
    assert model.topics_of("bread and butter for the crew on deck")[sailing] == pytest.approx(0.5, abs=0.1)
    with pytest.raises(lm.Refusal, match="None of that text's words"):
        model.topics_of("the zeppelin")


def test_typical_sentences_are_about_the_topic(two):
    model, sailing = two
    corpus = model.passages.corpus
    quotes = {corpus.text(corpus.sentence(i)) for i in typical_sentences(model, sailing, 3)}
    assert len(quotes) == 3
    assert quotes <= set(SAILING)


def test_a_model_of_a_topics_text_writes_about_it(two):
    model, sailing = two
    writer = lm.NgramModel.fit(text_about(model, sailing))
    words = [word for seed in range(20) for word in model.known_words(writer.generate(seed=seed))]
    assert (
        sum(word in SAILING_WORDS for word in words) > 10 * sum(word in BAKING_WORDS for word in words) + 20
    )


@pytest.mark.parametrize("options", [{"topics": 2.5}, {"seed": None}])
def test_numbers_must_be_whole(options):
    with pytest.raises(lm.Refusal, match="whole number"):
        lm.TopicModel.fit(BAKING + SAILING, **options)
