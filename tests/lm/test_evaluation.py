import math

import numpy as np
import pytest

import lm
from lm.text import Tokenized


def test_the_end_is_an_event():
    score = lm.NgramModel.fit(["rain falls"], order=1, smoothing="mle").evaluate(["rain falls"])
    assert (score.tokens, score.spellings) == (3, ["rain", "falls", "</s>"])
    assert score.perplexity == pytest.approx(3)
    assert score.bits_per_character == pytest.approx(3 * math.log2(3) / len("rain falls\n"))


def test_an_unknown_word_is_finite_and_reported():
    score = lm.NgramModel.fit(["dogs dig holes"]).evaluate(["dogs dig tunnels"])
    assert (score.unknown, score.unknown_words) == (1, ["tunnels"])
    assert score.perplexity_known < score.perplexity < math.inf


@pytest.mark.parametrize(
    ("text", "ngram"),
    [("a b d", "a b d"), ("b", "<s> b"), ("a b c. b", "<s> b"), ("a zebra", "zebra"), ("a b", "a b </s>")],
)
def test_mle_names_the_ngram_that_makes_it_infinite(text, ngram):
    score = lm.NgramModel.fit(["a b c.", "d b d."], order=3, smoothing="mle").evaluate(text)
    assert score.perplexity == math.inf
    assert f"“{ngram}”" in score.notes[0]


@pytest.mark.parametrize(
    "measure", ["perplexity", "perplexity_known", "bits_per_token", "bits_per_character"]
)
def test_an_unnormalised_score_has_no_perplexity(measure):
    score = lm.NgramModel.fit(["a b"], smoothing="backoff").evaluate("a b")
    with pytest.raises(lm.Refusal, match="do not sum to 1"):
        getattr(score, measure)


def test_a_small_vocabulary_wins_nothing():
    ignorant = lm.NgramModel.fit(["a"]).evaluate("owls hunt mice")
    lines = ["owls fly at night", "cats hunt birds and rats", "we saw two mice in the barn"]
    informed = lm.NgramModel.fit(lines).evaluate("owls hunt mice")
    assert ignorant.perplexity < informed.perplexity
    assert ignorant.bits_per_character > 2 * informed.bits_per_character


def test_words_and_characters_are_charged_for_the_same_characters():
    text = [Tokenized("`` no , '' he said"), "yes"]
    for tokenizer in ("word", "character"):
        score = lm.NgramModel.fit(text, tokenizer=tokenizer).evaluate(text)
        assert score.bits.sum() / score.bits_per_character == pytest.approx(len('"no," he said\nyes\n'))


def test_documents_add_up():
    model, documents = lm.NgramModel.fit(["a b. c d."]), ["a b. c", "", "d z"]
    expected = [model.evaluate(text).bits.sum() if text else 0 for text in documents]
    assert model.evaluate(documents).document_bits == pytest.approx(expected)


def test_random_digits_have_perplexity_ten_and_phone_numbers_less():
    random = np.random.default_rng(0)

    def digits(count):
        return "".join(map(str, random.integers(0, 10, count)))

    def perplexity(make):
        return lm.NgramModel.fit(make(), order=3, tokenizer="character").evaluate(make()).perplexity

    assert perplexity(lambda: [digits(100_000)]) == pytest.approx(10, rel=0.02)
    assert perplexity(lambda: [f"555-01{digits(2)}" for _ in range(1000)]) < 3


def test_nothing_is_refused():
    with pytest.raises(lm.Refusal, match="no text to learn"):
        lm.NgramModel.fit([" ", ""])
    with pytest.raises(lm.Refusal, match="no text to score"):
        lm.NgramModel.fit(["a"]).evaluate([])
