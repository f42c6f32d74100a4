"""What the games are made of: lookalikes, gaps and a keyboard's offers."""

from itertools import islice

import numpy as np
import pytest

import lm
from benchmarks.play import best_accuracy
from lm.cloze import Cloze, Gap, model_answer
from lm.lookalikes import Lookalikes
from lm.offers import offers
from tests.support.games import manual


@pytest.fixture(scope="module")
def corpus():
    return lm.Corpus.from_documents(manual())


def test_a_fake_is_new_and_has_the_shape_of_its_real_double(corpus):
    lookalikes, model = Lookalikes(corpus), lm.NgramModel.fit(corpus, 3)
    random, shown, pairs = np.random.default_rng(0), set(), []
    for _ in range(100):
        pairs.append(pair := lookalikes.pair(model, model.copy_guard, random, shown))
        shown.update(pair[:2])
        assert pair.fake not in model.copy_guard
        assert pair.real in lm.CopyGuard([manual()[pair.document]])
    assert len(shown) == 200
    reals = [pair.real for pair in pairs]
    assert best_accuracy(reals, [pair.fake for pair in pairs]) < 0.6
    assert best_accuracy(reals, [model.generate(seed=seed) for seed in range(100)]) > 0.7


def test_lines_name_nobody():
    lines = [f"ada: we could meet at the pier on day {day}" for day in range(30)]
    lines += [f"ask <@42> to meet us at the pier on day {day}" for day in range(30)]
    corpus = lm.Corpus.from_documents([*lines, "we could sail at the weekend or on day 3"])
    model, random = lm.NgramModel.fit(corpus, 2), np.random.default_rng(0)
    shown = " ".join(
        text for _ in range(5) for text in Lookalikes(corpus).pair(model, model.copy_guard, random)[:2]
    )
    assert "ada" not in shown and "<@" not in shown


def test_a_gap_is_filled_by_the_word_that_the_passage_has():
    gaps = list(islice(Cloze(manual()).gaps(np.random.default_rng(0)), 200))
    for gap in gaps:
        assert gap.context + gap.choices[gap.answer] in manual()[gap.passage]
        assert len(set(gap.choices)) == 4 and len({choice[0].isupper() for choice in gap.choices}) == 1
    assert len({gap.passage for gap in gaps}) == 200
    assert np.bincount([gap.answer for gap in gaps]).min() > 30


@pytest.mark.parametrize("tokenizer", ["word", "character"])
def test_a_model_chooses_the_likeliest_whole_word(tokenizer):
    model = lm.NgramModel.fit(
        ["we bake bread daily", "we sail boats daily", "a bre"] * 5, 6, tokenizer=tokenizer
    )
    choices = ["boats", "bre", "bread", "daily"]
    assert model_answer(model, Gap(0, "we bake ", False, choices, 2)) == 2
    assert model_answer(model, Gap(0, "we sail ", False, choices, 0)) == 0


def test_offers_carry_the_model_s_probabilities(corpus):
    model = lm.NgramModel.fit(corpus)
    offered = offers(model, "The value", ["of"], 5, np.random.default_rng(0))
    chances = model.next("The value of", top=None)
    assert len(offered) == 5 and offered[0] == chances[0]
    assert all(offer in chances for offer in offered)


def test_a_keyboard_cannot_be_made_to_recite():
    secret = [
        "my",
        "password",
        "for",
        "the",
        "bank",
        "is",
        "seven",
        "blue",
        "herons",
        "and",
        "one",
        "small",
        "duck",
    ]
    model, random = lm.NgramModel.fit([" ".join(secret), "it is mine."], 4), np.random.default_rng(0)

    def offered(words):
        return [offer.token for offer in offers(model, "", words, 50, random)]

    assert offered(secret[:7])[0] == secret[7]
    assert secret[8] not in offered(secret[:8])
    assert "." not in offered(["it", "is", "mine"])


def test_words_with_vowel_signs_can_be_asked_for():
    words, random = ["किताब", "पानी", "रोटी", "नदी", "हवा", "माला", "तारा", "गाना"], np.random.default_rng(0)
    cloze = Cloze([" ".join(random.permutation(words)) for _ in range(20)])
    assert set(next(cloze.gaps(random)).choices) < set(words)
