import math
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lm
from lm import generation
from lm.ngram.smoothers import SMOOTHINGS
from lm.prompt import Prompt
from lm.text import TOKENIZERS, Vocabulary
from tests.support.lines import tiny_corpora, zipf_lines

BAKING = ["we bake bread", "we bake pies"]
STORY = [
    "The old man walked to the river and sat on a stone in the sun.",
    "The young dog walked to the house and slept on a mat in the hall.",
    "A tall woman sat on a chair in the house and read to the dog.",
]


class Alphabet(lm.LanguageModel):
    """The least that a model can be: each letter is nearly always followed by the next."""

    vocabulary, tokenizer, nbytes = Vocabulary("abcdef"), "character", 0

    def distribution(self, history):
        weights = np.array([0, 0.001, 0] + [0.001] * 6)
        weights[{0: 3, 8: 1}.get(history[-1], history[-1] + 1)] += 0.993
        return weights


def test_known_and_unknown_prompts_both_continue():
    model = lm.NgramModel.fit(BAKING)
    for seed in range(20):
        known, unknown = model.sample("bake", seed=seed), model.sample("zeppelin", seed=seed)
        assert known.text.startswith("bake ") and not known.notes
        assert unknown.text.startswith("zeppelin ") and unknown.notes == ["Unknown to the model: “zeppelin”."]


def test_a_prompt_matches_whatever_its_case():
    sample = lm.NgramModel.fit(["hello there crew"]).sample("Hello", temperature=0)
    assert (sample.text, sample.notes) == ("Hello there crew", [])


def test_brackets_and_quotes_are_learned_and_spaced():
    lines = ["tea (green) wins", '"soup" is fine']
    model = lm.NgramModel.fit(lines, order=3, smoothing="mle")
    assert {model.generate(seed=seed) for seed in range(30)} == set(lines)


def test_a_prompt_may_open_a_quotation():
    assert (
        lm.NgramModel.fit(['we say "hi" there'], order=2).generate('I say "', temperature=0)
        == 'I say "hi" there'
    )


def test_verse_gets_its_line_breaks_back():
    speech = "IAGO:\nGood name in man and woman, dear my lord,\nIs the immediate jewel of their souls."
    assert lm.NgramModel.fit([speech], order=4).generate(temperature=0) == speech


@pytest.mark.parametrize("options", [{}, {"temperature": 0}, {"temperature": 1, "copy_guard": False}])
@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_continuing_a_finished_text_gives_new_text(tokenizer, options):
    model = lm.NgramModel.fit(STORY, order=3, smoothing="mle", tokenizer=tokenizer)
    text = model.generate(STORY[0], min_length=8, seed=1, **options)
    assert text.startswith(STORY[0]) and len(text) > len(STORY[0]) + 3


def test_a_model_that_ends_at_once_says_so():
    sample = lm.NgramModel.fit(BAKING).sample("we bake pies", temperature=0)
    assert sample.text == "we bake pies" and "chose to end" in sample.notes[0]


def test_a_default_sample_is_not_one_word():
    model = lm.NgramModel.fit(["ok", "no", "yes"] * 2 + zipf_lines(40))
    assert min(len(model.sample(seed=seed).tokens) for seed in range(100)) >= 3


@pytest.mark.parametrize("temperature", [0, 0.1])
def test_a_short_sentence_is_not_said_twice_to_fill_the_length(temperature):
    model = lm.NgramModel.fit(["We bake bread.", "They bake pies.", "We sell pies."], order=2)
    first, *rest = model.generate(temperature=temperature, copy_guard=True, seed=0).split(".")
    assert first not in map(str.strip, rest)


def test_a_longer_length_gives_more_sentences():
    assert 60 <= len(lm.NgramModel.fit(STORY).sample(length=100, seed=0).tokens) <= 100


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(
    lines=tiny_corpora,
    prompt=st.text('abZ ."(\n\u00a0', max_size=8),
    smoothing=st.sampled_from(list(SMOOTHINGS)),
    order=st.integers(1, 8),
    boundaries=st.booleans(),
    length=st.integers(0, 15),
    options=st.fixed_dictionaries(
        {"temperature": st.sampled_from([None, 0, 1e-9, 1, 50]), "copy_guard": st.booleans()},
        optional={"top_k": st.integers(1, 3), "top_p": st.floats(0.01, 1), "rivals": st.just(2)},
    ),
)
def test_every_prompt_gets_text_or_a_reason(
    tokenizer, lines, prompt, smoothing, order, boundaries, length, options
):
    model = lm.NgramModel.fit(lines, order, smoothing, tokenizer, boundaries=boundaries)
    try:
        sample = model.sample(prompt, length, seed=0, **options)
    except lm.Refusal as refusal:
        assert options["copy_guard"] and "copy_guard=off" in str(refusal)
    else:
        assert sample.text.startswith(prompt) or not prompt.strip()
        assert len(sample.tokens) <= length
        assert sample.tokens or sample.notes or not length


def test_a_seed_repeats_its_text_on_any_thread():
    model = lm.NgramModel.fit(zipf_lines(300))
    with ThreadPoolExecutor(4) as threads:
        samples = list(threads.map(lambda _: model.sample(), range(40)))
    assert [model.generate(seed=sample.seed) for sample in samples] == [sample.text for sample in samples]
    assert len({sample.text for sample in samples}) > 30


def test_steps_give_the_scored_probabilities():
    model = lm.NgramModel.fit(zipf_lines(300), tokenizer="whitespace")
    sample = model.sample(seed=3, rivals=4)
    assert [step.probability for step in sample.steps] == pytest.approx(
        model.evaluate(sample.text).probabilities
    )
    assert sample.steps[0].rivals == model.next(top=4)


@pytest.mark.parametrize("options", [{}, {"temperature": 0}, {"top_k": 2}, {"temperature": 1.2}])
def test_the_guard_lets_no_window_and_no_sentence_through(options):
    model = lm.NgramModel.fit(STORY, order=3, tokenizer="whitespace")
    guard = model.copy_guard
    assert any(model.generate(seed=seed, copy_guard=False) in STORY for seed in range(50))
    for seed in range(50):
        text = model.generate(seed=seed, copy_guard=True, **options)
        assert text not in STORY and guard.longest_run(text) < guard.window


def test_a_long_prompt_does_not_draw_out_the_rest_of_its_line():
    model = lm.NgramModel.fit(STORY, order=5)
    prompt = STORY[0].removesuffix(" stone in the sun.")
    assert not any(model.sample(prompt, seed=seed).tokens[0] == "stone" for seed in range(30))


def test_when_nothing_new_can_be_said_the_reason_is_given():
    model = lm.NgramModel.fit(["hello there crew"], smoothing="mle")
    with pytest.raises(lm.Refusal, match=r"nothing new to say.*copy_guard=off"):
        model.generate("Hello", copy_guard=True)
    assert model.generate("Hello", copy_guard=False) == "Hello there crew"


@given(tiny_corpora, st.lists(st.sampled_from("abcdz"), min_size=1, max_size=12))
def test_longest_run_is_exact(lines, words):
    guard = lm.CopyGuard(lines, "whitespace")
    longest = max(SequenceMatcher(None, line.split(), words).find_longest_match().size for line in lines)
    assert guard.longest_run(" ".join(words)) == longest
    assert (" ".join(words) in guard) == (longest == len(words))


def test_a_model_needs_only_a_distribution_and_takes_any_guard():
    model = Alphabet()
    assert model.generate(temperature=0) == "abcdef"
    assert model.evaluate("abcdef").perplexity == pytest.approx(1 / 0.994)
    guard = lm.CopyGuard(["XYZ bcde"], "character", window=4)
    assert not any("bcde" in model.generate(seed=seed, copy_guard=guard) for seed in range(10))
    with pytest.raises(lm.Refusal, match="does not keep its training text"):
        model.generate(copy_guard=True)
    with pytest.raises(lm.Refusal, match="character tokeniser"):
        model.generate(copy_guard=lm.CopyGuard(["words"]))


@pytest.mark.parametrize(
    "options", [{"temperature": -1}, {"temperature": math.nan}, {"top_k": -1}, {"top_p": 0}, {"length": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(lm.Refusal, match=f"{next(iter(options))} must be"):
        Alphabet().generate(**options)


ASIDES = [
    "We ask that you return the (computed) value or raise an error at once today.",
    "Then return the computed value or raise an error at once (see the notes).",
    "See the computed) value first.",
    "They read the notes.",
]


@pytest.mark.parametrize("rewrites", [0, 4])
def test_mending_brackets_makes_no_copy(monkeypatch, rewrites):
    monkeypatch.setattr(generation, "REWRITES", rewrites)
    model = lm.NgramModel.fit(ASIDES, order=2)
    for seed in range(300):
        text = model.generate(seed=seed, min_length=0)
        assert text not in ASIDES and model.copy_guard.longest_run(text) < 9, text


@pytest.mark.parametrize("temperature", [0.7, 1.5])
def test_drawing_for_many_histories_equals_drawing_for_each(temperature):
    model = lm.NgramModel.fit(ASIDES, order=3)
    options = model.sample(temperature=temperature, copy_guard=False, seed=1).options
    histories = [Prompt.read(model, text).history for text in ("", "We ask that", "the", "See the")]
    rules = options.rules(model)
    one_by_one = [model.draw(history, 6, rules).tolist() for history in histories]
    assert [ids.tolist() for ids in model.draw_each(histories, 6, options.rules(model))] == one_by_one
    assert model.draw_each([], 6, rules) == []


def test_a_cold_draw_takes_the_next_best_word_when_the_best_would_copy():
    """Rejection sampling gives up here, since the guard refuses the only token that it would keep."""
    opening = "one two three four five six seven eight"
    model = lm.NgramModel.fit([f"{opening} nine"] * 50 + ["seven eight ten"] * 5, order=3)
    assert [token for token, _ in model.next(opening, top=2)] == ["nine", "ten"]
    for seed in range(10):
        rules = model.sample("eight", temperature=0.02, copy_guard=True, seed=seed).options.rules(model)
        drawn = model.draw(Prompt.read(model, opening).history, 1, rules)
        assert model.vocabulary.decode(drawn) == ["ten"]
