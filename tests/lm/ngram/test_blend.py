import numpy as np
import pytest

import lm
from lm.ngram.blend import Blend
from tests.support.games import manual

BAKING = ["we bake bread in the oven", "we bake pies in the morning", "the oven is hot"]
SAILING = ["we sail boats in the bay", "we sail home in the evening", "the bay is cold"]


@pytest.fixture(scope="module")
def parts():
    return [lm.NgramModel.fit(texts, 3) for texts in (BAKING, SAILING)]


@pytest.mark.parametrize("context", ["", "we", "in the", "we bake", "zeppelin"])
def test_it_is_the_weighted_mean_of_its_parts(parts, context):
    blended = dict(Blend.of(parts, [3, 1]).next(context, top=None))
    first, second = (dict(part.next(context, top=None)) for part in parts)
    assert sum(blended.values()) == pytest.approx(1)
    for token, probability in blended.items():
        assert probability == pytest.approx(0.75 * first.get(token, 0) + 0.25 * second.get(token, 0))


def test_scoring_agrees_with_the_distributions(parts):
    blend = Blend.of(parts, [1, 2])
    corpus = lm.Corpus.from_documents(["we bake boats in the zeppelin", "the bay"]).under(blend.vocabulary)
    one_by_one = lm.LanguageModel.probabilities(blend, corpus)
    np.testing.assert_allclose(blend.probabilities(corpus), one_by_one, rtol=1e-5)


def test_weights_set_each_voice_s_share(parts):
    blend = Blend.of(parts, [4, 1])
    verbs = [blend.sample("we", length=1, seed=seed, copy_guard=False).tokens for seed in range(300)]
    assert 0.72 < verbs.count(["bake"]) / (verbs.count(["bake"]) + verbs.count(["sail"])) < 0.92


def test_the_guard_covers_every_part():
    halves = manual()[:300], manual()[-300:]
    blend = Blend.of([lm.NgramModel.fit(half, 5) for half in halves])
    guards = [lm.CopyGuard(half) for half in halves]
    for guarded in (True, False):
        texts = [blend.generate(seed=seed, copy_guard=guarded) for seed in range(40)]
        assert [max(map(guard.longest_run, texts)) < guard.window for guard in guards] == [guarded] * 2


def test_parts_and_weights_must_agree(parts):
    with pytest.raises(lm.Refusal, match="same tokeniser"):
        Blend.of([parts[0], lm.NgramModel.fit(SAILING, tokenizer="character")])
    for weights in ([1], [1, 0], [1, float("nan")]):
        with pytest.raises(lm.Refusal, match="one weight above 0"):
            Blend.of(parts, weights)
