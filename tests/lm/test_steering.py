import re
from functools import cache

import pytest

import lm
from lm.ngram.blend import Blend
from lm.steering import sample_with
from tests.support.games import manual


@cache
def model(kind):
    if kind == "gru":
        return lm.GruModel.starter()
    if kind == "blend":
        return Blend.of([model("word"), lm.NgramModel.fit(["we bake bread", "we bake pies"])])
    if kind == "mix":
        return lm.MixtureModel.fit(manual()[:150])
    if kind == "stream":
        return lm.NgramModel.fit(manual(), boundaries=False)
    return lm.NgramModel.fit(manual(), tokenizer=kind)


@pytest.mark.parametrize("kind", ["word", "whitespace", "character", "stream", "blend", "mix", "gru"])
@pytest.mark.parametrize(("word", "prompt"), [("loop", ""), ("pizza", "It is"), ("the list", "Done.")])
def test_any_model_includes_the_whole_word(kind, word, prompt):
    written = sample_with(model(kind), word, prompt, seed=1)
    assert written.text.startswith(prompt)
    assert re.search(rf"\b{word}\b", written.text, re.IGNORECASE)
    assert sample_with(model(kind), word, prompt, seed=1).text == written.text


def test_the_word_stands_where_the_corpus_would_have_it_and_nothing_is_copied():
    guard = model("word").copy_guard
    written = [sample_with(model("word"), "dictionary", seed=seed) for seed in range(20)]
    places = [each.tokens.index("dictionary") for each in written]
    pairs = [" ".join(each.tokens[at - 1 : at + 1]) for each, at in zip(written, places, strict=True)]
    assert min(places) > 0 and len(set(places)) > 3
    assert sum(pair in guard for pair in pairs) >= 18
    assert max(guard.longest_run(each.text) for each in written) < guard.window


def test_an_unknown_word_is_noted():
    assert "“quokkas” is not in the corpus" in sample_with(model("word"), "quokkas", seed=0).notes[0]


@pytest.mark.parametrize("options", [{"length": 1}, {"length": 3}, {"temperature": 0}, {"top_k": 2}])
def test_other_options_hold(options):
    written = sample_with(model("word"), "loop", seed=0, **options)
    assert "loop" in written.tokens and len(written.tokens) <= options.get("length", 60)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(lm.Refusal, match="Raise `length`"):
        sample_with(model("word"), "the empty list", length=2)
    with pytest.raises(lm.Refusal, match="never seen the character"):
        sample_with(model("character"), "猫")


def test_the_model_keeps_its_own_temperature():
    plain, steered = model("gru").sample(seed=1), sample_with(model("gru"), "king", seed=1)
    assert steered.options.temperature == plain.options.temperature == 0.6
