import gzip
import math
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lm
from lm.ngram.mixture import MixtureModel, panel
from lm.ngram.mixture.passage import Passage
from lm.text import START, Corpus


def story(lines, seed):
    """Lines with a grammar, rare words, and a subject that stays for a while."""
    rng, documents = random.Random(seed), []
    for line in range(lines):
        if line % 12 == 0:
            name = f"name{rng.randrange(40)}"
        verb, thing = rng.choice(["sees", "eats", "paints", "sells"]), int(rng.paretovariate(0.5))
        documents.append(
            f"{name} {verb} {rng.choice(['a', 'the'])} thing{thing}" + " today" * rng.randrange(2)
        )
    return documents


TRAIN, DEV, TEST = story(1200, 0), story(400, 1), story(200, 2)


@cache
def fitted(kind):
    if kind == "guest":  # Its alphabet and the mixture's each have characters that the other lacks.
        guest = lm.NgramModel.fit(
            ["zebras quack? " + line.replace("y", "") for line in TRAIN], 3, tokenizer="character"
        )
        return MixtureModel.fit(TRAIN, DEV[:60], "character", others=[guest])
    if kind == "uncached":
        return MixtureModel.fit(TRAIN, DEV, "word", caches=False)
    return MixtureModel.fit(TRAIN, DEV[:60] if kind == "character" else DEV, kind)


def encoded(model, documents):
    return Corpus.from_documents(documents, model.tokenizer).under(model.vocabulary)


KINDS = ["word", "whitespace", "character", "guest", "uncached"]
WORDS = st.sampled_from(
    ["name1", "name2", "sees", "the", "thing1", "today", "zeppelin", "<s>", "é", "?", "."]
)
TEXTS = st.lists(st.lists(WORDS, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=3)


@pytest.mark.parametrize("kind", KINDS)
@given(documents=TEXTS)
def test_every_distribution_sums_to_one_and_gives_the_scores(kind, documents):
    model = fitted(kind)
    corpus = encoded(model, documents)
    distributions = np.array(list(model.distributions(corpus)))
    assert distributions.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (distributions[:, START] == 0).all() and (distributions[:, START + 1 :] > 0).all()
    chosen = distributions[np.arange(len(distributions)), corpus.with_markers(start=False)]
    assert model.evaluate(documents).probabilities == pytest.approx(chosen, rel=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_scores_come_from_the_text_before_them_alone(kind):
    """`distribution` is never given the token, so scores that equal it cannot have seen it either."""
    model = fitted(kind)
    corpus = encoded(model, [*TEST[:4], "zeppelin zeppelin y z", *TEST[:2]])
    stream = corpus.with_markers()
    blind = [model.distribution(stream[:i])[token] for i, token in enumerate(stream) if token != START]
    assert model.probabilities(corpus) == pytest.approx(blind, rel=1e-5)


@pytest.mark.parametrize("kind", ["word", "guest"])
def test_the_scores_of_every_possible_token_sum_to_one(kind):
    """A scorer that peeked would favour whichever token was put there, and the sum would pass 1."""
    model = fitted(kind)
    corpus = encoded(model, TEST[:6])
    place = len(corpus.ids) - 3
    event = place + corpus.sentence_count - 1
    total = next(d for index, d in enumerate(model.distributions(corpus)) if index == event)[lm.text.END]
    before = model.probabilities(corpus)[:event]
    for token in range(lm.text.UNKNOWN, len(model.vocabulary)):
        corpus.ids[place] = token
        scores = model.probabilities(corpus)
        assert scores[:event] == pytest.approx(before, rel=1e-9)
        total += scores[event]
    assert total == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("kind", ["word", "character"])
def test_each_component_is_a_distribution_by_itself(kind):
    model = fitted(kind)
    stream = encoded(model, [*TEST[:2], "zeppelin the", TEST[0]]).with_markers()
    checked = set()
    for expert in model.panel.experts:
        passage = Passage(stream)
        opinion = expert.read(passage)
        for name, weights, priors in zip(
            expert.names, np.eye(len(expert.names)), opinion.priors, strict=True
        ):
            for event in np.flatnonzero(priors):
                distribution = np.zeros(len(model.vocabulary))
                opinion.add(distribution, event, weights)
                assert distribution.sum() == pytest.approx(1, abs=1e-4), name
                checked.add(name)
    assert checked == set(model.components)


@pytest.mark.parametrize("kind", ["word", "guest"])
def test_long_texts_are_scored_in_blocks_that_agree_with_generation(kind, monkeypatch):
    monkeypatch.setattr(panel, "BLOCK", 16)
    monkeypatch.setattr(panel, "MEMORY", 20)
    model = fitted(kind)
    corpus = encoded(model, TEST[: 12 if kind == "word" else 3])
    stepwise = lm.LanguageModel.probabilities(model, corpus)
    assert model.probabilities(corpus) == pytest.approx(stepwise, rel=1e-5)
    events = corpus.with_markers(start=False)
    assert [d[e] for d, e in zip(model.distributions(corpus), events, strict=True)] == pytest.approx(
        stepwise, rel=1e-5
    )


def test_caches_beat_kneser_ney_on_text_that_repeats_itself():
    plain = lm.NgramModel.fit(TRAIN, order=5).evaluate(TEST).perplexity
    cached, uncached = (fitted(kind).evaluate(TEST).perplexity for kind in ("word", "uncached"))
    assert cached < 0.8 * uncached and uncached < plain


def test_it_beats_kneser_ney_on_real_text(data_folder):
    lines = gzip.decompress((data_folder / "ptb.dev.txt.gz").read_bytes()).decode().splitlines()
    mixture = MixtureModel.fit(lines[:2500], held_out=lines[2500:3000], tokenizer="whitespace")
    plain = lm.NgramModel.fit(lines[:2500], order=5, tokenizer="whitespace")
    assert (
        mixture.evaluate(lines[3000:]).perplexity_known < 0.75 * plain.evaluate(lines[3000:]).perplexity_known
    )


def test_a_forgetful_mixture_scores_each_document_alone():
    model = fitted("word")
    alone = [model.evaluate([line]).document_bits[0] for line in TEST[:8]]
    assert model.forgetting().evaluate(TEST[:8]).document_bits == pytest.approx(alone, rel=1e-6)
    assert model.evaluate(TEST[:8]).bits.sum() < sum(alone)


def test_unknown_words_do_not_predict_each_other():
    score = fitted("word").evaluate([" ".join(f"gibberish{n}" for n in range(50))])
    assert score.perplexity > len(fitted("word").vocabulary)


def test_a_better_guest_improves_the_mixture():
    guest = lm.NgramModel.fit(TRAIN, 8, tokenizer="character")
    scores = [
        MixtureModel.fit(TRAIN[:15], DEV[:100], "character", caches=False, others=others).evaluate(TEST)
        for others in ([], [guest])
    ]
    assert scores[1].bits_per_character < 0.8 * scores[0].bits_per_character


def test_a_guest_must_share_the_tokeniser():
    with pytest.raises(lm.Refusal, match="character tokens"):
        MixtureModel.fit(TRAIN, tokenizer="character", others=[fitted("word")])


@pytest.mark.parametrize("prepare", [list, iter, Corpus.from_documents, lambda docs: lm.split(docs)[0]])
def test_without_held_out_text_it_learns_its_weights_and_then_counts_everything(prepare):
    documents = prepare(TRAIN)
    counted = documents if isinstance(documents, list) else TRAIN
    model = MixtureModel.fit(documents)
    assert not model.notes
    assert model.evaluate(counted).unknown == 0


@pytest.mark.parametrize("tokenizer", ["word", "character"])
@pytest.mark.parametrize(
    "documents", [["a"], ["rain falls"], ["red fox runs", "blue owl naps", ""], ["hi"] * 50]
)
def test_tiny_corpora_work_and_say_that_the_weights_are_fixed(documents, tokenizer):
    model = MixtureModel.fit(documents, tokenizer=tokenizer)
    assert "fixed" in model.notes[0]
    assert math.isfinite(model.evaluate(["red owl runs"]).perplexity)
    assert sum(p for _, p in model.next("red", top=None)) == pytest.approx(1, abs=1e-5)
    assert model.generate(seed=1, copy_guard=False)


def test_no_text_is_refused():
    with pytest.raises(lm.Refusal, match="no text"):
        MixtureModel.fit([""])


def test_fitting_and_generation_repeat_exactly_on_any_thread():
    def write(model):
        return model.generate("name3 sees", seed=5, copy_guard=False)

    models = [fitted("word")] * 3 + [MixtureModel.fit(TRAIN, DEV)]
    with ThreadPoolExecutor(4) as pool:
        (text,) = set(pool.map(write, models))
    assert text.startswith("name3 sees ")


@pytest.mark.parametrize("tokenizer", ["word", "character"])
def test_one_long_held_out_document_is_cut_to_the_limit(tokenizer, monkeypatch):
    monkeypatch.setattr("lm.ngram.mixture.model.MOST_HELD_OUT", 500)
    models = [MixtureModel.fit(TRAIN, [". ".join(DEV[:size])], tokenizer) for size in (200, 400)]
    assert not models[0].notes
    assert models[0].evaluate(TEST).perplexity == models[1].evaluate(TEST).perplexity


def test_a_tiny_mixture_names_no_component_after_zero_classes():
    assert "0 classes" not in lm.MixtureModel.fit(["we bake bread", "we bake pies"]).components
