import math
import random
from functools import partial

import numpy as np
import pytest

import lm
from lm.gru import material, recipe, training
from lm.gru.learner import Learner
from lm.gru.material import Material
from lm.gru.recipe import Budget, choose_recipe, choose_shape
from lm.gru.report import Check
from lm.text import END, Tokenized
from tests.support.gru import sentences

TEXT = sentences()
fit = partial(lm.GruModel.fit, seconds=math.inf, units=32, passes=8, threads=1)


@pytest.fixture(scope="module")
def model():
    return fit(TEXT)


def prepared(documents, held_out=None):
    found = Material.prepare(documents, held_out, None, np.random.default_rng(0))
    return [
        sorted("".join(found.vocabulary.decode(stream)).split("</s>")[:-1])
        for stream in (found.train, found.held_out)
    ]


def test_it_learns_a_grammar_nearly_to_its_entropy(model):
    fresh = sentences(seed=1)
    entropy = math.log2(4 * 4 * 4 * 3 * 100) / np.mean([len(text) + 1 for text in fresh])
    assert entropy - 0.01 < model.evaluate(fresh).bits_per_character < entropy + 0.15
    assert model.report.ending == "passes"
    assert model.report.curve[-1].passes == pytest.approx(8, abs=0.1)
    assert lm.GruModel.from_bytes(model.to_bytes()).report == model.report


def test_a_fitted_model_guards_its_text(model):
    assert not {model.generate(seed=seed) for seed in range(200)} & set(lm.split(TEXT)[0])
    assert {model.generate(seed=seed, copy_guard=False) for seed in range(200)} & set(TEXT)


def test_a_seed_fixes_the_model_and_threads_share_the_same_work():
    one, again, other = (fit(TEXT, seed=seed, passes=1).weights.flat for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)
    alone, together = (fit(TEXT, passes=1, threads=count).report.curve[-1] for count in (1, 3))
    assert together.held_out_bits == pytest.approx(alone.held_out_bits, abs=0.05)


def test_the_clock_ends_it(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(training, "time", type("Clock", (), {"perf_counter": lambda: next(ticks)}))
    statuses = []
    model = fit(TEXT, seconds=30, progress=statuses.append)
    assert (model.report.ending, model.report.seconds) == ("time", 30)
    assert [round(status.seconds_left) for status in statuses] == list(range(29, -1, -1))
    assert statuses[-1].check == model.report.curve[-1]
    assert statuses[-1].sample


def test_progress_can_cancel():
    def cancel(status):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(TEXT, progress=cancel)


def test_it_stops_when_it_overfits_and_keeps_the_best_weights():
    rng = random.Random(0)
    noise = ["".join(rng.choices("abcdefgh", k=20)) + " and so on" for _ in range(110)]
    model = fit(noise, units=64, passes=100)
    curve = model.report.curve
    assert model.report.ending == "overfitting"
    assert model.report.kept == min(curve, key=lambda check: check.held_out_bits) != curve[-1]
    score = model.evaluate(lm.split(noise)[1]).bits_per_token
    assert score == pytest.approx(model.report.kept.held_out_bits, abs=0.005)


def test_a_rise_in_both_losses_is_not_overfitting():
    assert not training.is_overfitting([Check(i, i, 2 + i, 2 + i) for i in range(6)])


def test_divergence_from_the_start_is_refused(monkeypatch):
    monkeypatch.setattr(recipe, "_RATE", 1e4)
    with pytest.raises(lm.Refusal, match="diverged"):
        fit(TEXT)


def test_later_divergence_keeps_the_best_weights(monkeypatch):
    step = Learner.step

    def poisoned(self, rate, pool):
        if self.optimizer.steps == 80:
            self.optimizer.weights.layers[0].state[0, 0] = np.nan
        return step(self, rate, pool)

    monkeypatch.setattr(Learner, "step", poisoned)
    model = fit(TEXT)
    assert model.report.ending == "divergence"
    assert model.evaluate(TEXT).bits_per_character < 3


def test_it_continues_in_any_script(model):
    other = sentences(parts=("кот|ёж|猫", "видит|любит|見る", "😀|👩‍🚀|שלום", "\0|\ud800"))
    before = model.weights.flat.copy()
    further = fit(TEXT + other, units=None, start_from=model, passes=12)
    assert np.array_equal(model.weights.flat, before)
    assert further.vocabulary.tokens[: len(model.vocabulary)] == model.vocabulary.tokens
    assert (
        5 * further.evaluate(other).bits_per_character < model.evaluate(other).bits_per_character < math.inf
    )
    assert further.report.total_seconds == model.report.seconds + further.report.seconds
    assert further.next("кот вид", 1)[0][0] == "и"
    assert all(further.generate(seed=seed, temperature=2).encode() for seed in range(20))


def test_a_wider_alphabet_changes_no_old_probability(model):
    wider = lm.GruModel(
        lm.text.Vocabulary([*model.vocabulary.words, *"αβγ"]),
        model.weights.widened(len(model.vocabulary) + 3),
    )
    assert wider.evaluate(TEXT).bits_per_token == pytest.approx(model.evaluate(TEXT).bits_per_token, abs=1e-4)


def test_continuing_never_makes_it_worse(model):
    further = fit([text[::-1] for text in TEXT], units=None, held_out=TEXT, start_from=model, passes=2)
    assert further.report.kept is None
    assert np.array_equal(further.evaluate(TEXT).probabilities, model.evaluate(TEXT).probabilities)


@pytest.mark.parametrize(
    ("documents", "options", "words"),
    [
        (["ok then"], {}, "at least 2,000 characters.*has 7"),
        ([], {}, "at least 2,000"),
        ([b"bytes" * 999], {}, "must be a string"),
        (TEXT, {"seconds": 0}, "above 0"),
        (TEXT, {"seconds": math.nan}, "above 0"),
        (TEXT, {"passes": -1}, "above 0"),
        (TEXT, {"units": 100}, "multiple of 32"),
        (TEXT, {"layers": 0}, "from 1 to 4"),
    ],
)
def test_refusals(documents, options, words):
    with pytest.raises(lm.Refusal, match=words):
        fit(documents, **options)


@pytest.mark.parametrize(
    "documents",
    [
        "a" * 2000,
        [next(text for text in TEXT if lm.held_out.is_held_out(text))] * 100,
        [next(text for text in TEXT if not lm.held_out.is_held_out(text))] * 100,
        ["".join(map(chr, range(0x4E00, 0x4E00 + 2000)))],
        [" " * 3000, "", "\n"],
        [Tokenized("a b .\n" * 500)],
        lm.Corpus.from_documents(TEXT),
    ],
    ids=["one letter", "all held out", "none held out", "no repeats", "blank", "tokenised", "encoded"],
)
def test_odd_corpora_train_and_score(documents):
    assert math.isfinite(fit(documents, passes=1).evaluate(["any text é"]).bits_per_character)


def test_it_holds_out_what_the_one_split_does():
    assert prepared(TEXT) == list(map(sorted, lm.split(TEXT)))


def test_a_long_documents_passages_are_joined_again_on_each_side():
    book = "\n\n".join(TEXT)
    assert prepared([book]) == [["\n\n".join(side)] for side in lm.split([book])]


def test_a_huge_text_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(material, "MOST_CHARACTERS", 3000)
    found = Material.prepare(TEXT, None, None, np.random.default_rng(0))
    assert np.count_nonzero(found.train != END) == 3000
    assert "random 3,000" in found.notes[0]


def test_more_text_and_time_give_a_larger_network_and_repetition_gives_noise():
    def units(characters, products):
        return choose_shape(70, Budget(characters, products, None), None, None).units

    assert units(30_000, 1e14) < units(1_000_000, 5e12) < units(1_000_000, 5e13) < units(10**8, 1e15)
    budget = Budget(1_000_000, 5e13, None)
    chosen = choose_recipe(choose_shape(70, budget, None, None), budget)
    assert chosen.noise_for(400) == (0, 0) < chosen.noise_for(4000) < chosen.noise_for(40_000)


def test_it_joins_the_character_mixture(model):
    alone, mixed = (
        lm.MixtureModel.fit(TEXT, tokenizer="character", order=2, caches=False, others=others)
        for others in ([], [model])
    )
    fresh = sentences(50, seed=1)
    assert mixed.evaluate(fresh).bits_per_character < alone.evaluate(fresh).bits_per_character
