import json
import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import lm
from lm.gru import scoring, storage
from lm.gru.model import STARTER_FILE
from lm.text import END, UNKNOWN
from tests.support.gru import random_model, textbook

ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=40)


@pytest.fixture(scope="module")
def model():
    return random_model()


def documents(lengths):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list("abcdefg é"), length)) for length in lengths]


def encoded(model, texts):
    return lm.Corpus.from_documents(texts, "character").under(model.vocabulary)


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("lengths", [[0], [3], [40, 0, 1, 300, 7], [2000]])
@pytest.mark.parametrize("short", [0, scoring.SHORT])
def test_batches_single_steps_and_the_textbook_agree(layers, lengths, short, monkeypatch):
    monkeypatch.setattr(scoring, "SHORT", short)
    model = random_model(layers=layers)
    corpus = encoded(model, documents(lengths))
    targets = corpus.with_markers(start=False)
    rows = textbook(model.weights.arrays, len(model.vocabulary), scoring.inputs_for(targets)[:, None])[:, 0]
    expected = rows[np.arange(len(targets)), targets]
    found, entropies = model.predictions(corpus)
    for probabilities in (found, model.probabilities(corpus), lm.LanguageModel.probabilities(model, corpus)):
        np.testing.assert_allclose(probabilities, expected, rtol=1e-3)
    np.testing.assert_allclose(entropies, -(rows[:, 1:] * np.log2(rows[:, 1:])).sum(1), atol=1e-3)


def test_a_long_document_is_scored_in_lanes_as_if_in_one(model):
    corpus = encoded(model, documents([12_000]))
    one_stream = lm.LanguageModel.probabilities(model, corpus)
    np.testing.assert_allclose(model.probabilities(corpus), one_stream, rtol=1e-3)


def test_pytorch_gives_our_probabilities_from_our_file(model):
    torch = pytest.importorskip("torch")
    peer = torch.nn.Module()
    peer.embedding, peer.gru, peer.output = (
        torch.nn.Embedding(11, 64),
        torch.nn.GRU(64, 32, 2),
        torch.nn.Linear(32, 11),
    )
    arrays = safetensors.numpy.load(model.to_bytes())
    peer.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    states, _ = peer.gru(peer.embedding(torch.tensor([0, *model.vocabulary.encode("bad egg")])))
    theirs = peer.output(states[-1]).softmax(0).tolist()
    assert dict(model.next("bad egg", None)) == pytest.approx(
        dict(zip(model.vocabulary.tokens[1:], theirs[1:], strict=True)), abs=1e-5
    )


@given(ANY_TEXT)
def test_any_text_is_prompted_and_scored(model, text):
    assert math.isfinite(model.evaluate([text]).bits_per_character)
    assert sum(probability for _, probability in model.next(text, None)) == pytest.approx(1, abs=1e-9)
    written = model.generate(text, length=20, temperature=3, seed=0)
    assert written.startswith(text)
    assert set(written[len(text) :]) <= set(model.vocabulary.words)


@pytest.mark.parametrize(("temperature", "top_k"), [(1, 0), (0.6, 0), (2, 4)])
def test_gumbel_max_draws_from_the_scored_distribution(model, temperature, top_k):
    history = np.int32([0, 3, 4])
    rules = model.sample(length=0, temperature=temperature, top_k=top_k, seed=0).options.rules(model)
    counts = Counter(model.draw(history, 1, rules)[0] for _ in range(4000))
    weights = model.distribution(history) ** (1 / temperature)
    weights[UNKNOWN] = 0
    possible = np.argsort(-weights)[: top_k or np.count_nonzero(weights)]
    assert set(counts) <= set(possible)
    expected = 4000 * weights[possible] / weights[possible].sum()
    assert chisquare([counts[symbol] for symbol in possible], expected).pvalue > 0.001


def test_greedy_text_carries_the_state_and_stops_at_the_end_or_the_length():
    model = lm.GruModel.starter()
    written = model.sample("IAGO:\nWhat", length=60, temperature=0, min_length=0)
    text = "IAGO:\nWhat"
    while len(text) < 70 and (best := model.next(text, 1)[0][0]) != "</s>":
        text += best
    assert (written.text, written.finished) == (text, len(text) < 70)
    assert len(model.generate("moon", length=3, seed=0)) == 7


def test_the_copy_guard_turns_it_away_from_the_corpus():
    model = lm.GruModel.starter()
    recited = model.generate("IAGO:\nIf", length=40, temperature=0)
    guard = lm.CopyGuard([recited], "character", window=12)
    assert guard.longest_run(recited) >= 12
    assert guard.longest_run(model.generate("IAGO:\nIf", length=40, temperature=0, copy_guard=guard)) < 12


def test_threads_share_a_model(model):
    def work(seed):
        return model.generate(seed=seed % 4, length=200), model.evaluate(documents([50])).bits_per_token

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(16))) == list(map(work, range(4))) * 4


def test_bytes_and_pickles_give_the_same_model():
    model, texts = random_model('a"\\\n\0é😀'), ['a"😀\0 z']
    for copy in (lm.GruModel.from_bytes(model.to_bytes()), pickle.loads(pickle.dumps(model))):
        assert copy.vocabulary.tokens == model.vocabulary.tokens
        assert np.array_equal(copy.evaluate(texts).probabilities, model.evaluate(texts).probabilities)


def rewritten(model, arrays=(), **changes):
    data = model.to_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    ((key, description),) = header["__metadata__"].items()
    metadata = {key: json.dumps({**json.loads(description), **changes})}
    return safetensors.numpy.save({**safetensors.numpy.load(data), **dict(arrays)}, metadata)


def test_a_newer_format_is_refused_by_name(model):
    with pytest.raises(lm.Refusal, match=r"format 2.*Upgrade"):
        lm.GruModel.from_bytes(rewritten(model, format=storage.FORMAT + 1))


@pytest.mark.parametrize(
    "changes",
    [
        {"units": 10**9},
        {"units": 64},
        {"layers": 3},
        {"layers": 1},
        {"layers": "2"},
        {"alphabet": "aacdefg "},
        {"alphabet": "\ud800bcdefg "},
        {"report": None},
        {"arrays": {"output.bias": np.full(11, np.nan, np.float16)}},
    ],
)
def test_a_file_that_contradicts_itself_is_refused(model, changes):
    with pytest.raises(lm.Refusal, match="damaged"):
        lm.GruModel.from_bytes(rewritten(model, **changes))


@given(st.integers(0, 2500), st.binary(max_size=4), st.booleans())
def test_damaged_bytes_are_refused_or_still_a_model(model, place, junk, cut):
    data = model.to_bytes()
    try:
        copy = lm.GruModel.from_bytes(data[:place] + junk + (b"" if cut else data[place + len(junk) :]))
    except lm.Refusal:
        return
    assert not cut
    assert math.isfinite(copy.evaluate(["abc"]).bits_per_token)


def test_the_starter_is_small_and_writes_a_play():
    assert len(resources.files("lm.gru").joinpath(STARTER_FILE).read_bytes()) <= 4_000_000
    model = lm.GruModel.starter()
    assert all(model.generate("IAGO", seed=seed).startswith("IAGO:\n") for seed in range(5))
    assert model.next("HAMLET:\nMy good lor", 1)[0][0] == "d"
    assert model.distribution(np.int32([0, *model.vocabulary.encode("IAGO:\nFarewell.")]))[END] > 0.2


def test_the_starter_writes_real_words_and_never_saw_the_held_out_speeches(data_folder):
    from bot.corpora import library

    train, held_out = lm.split([document.text for document in library.read("shakespeare")])
    model = lm.GruModel.starter()
    assert model.report.characters == sum(len(speech) + 1 for speech in train)
    assert model.evaluate(held_out[::5]).bits_per_character < 1.9
    known = set(" ".join(train).split())
    words = " ".join(model.generate(seed=seed) for seed in range(30)).split()
    assert sum(word in known for word in words) > 0.9 * len(words)


def test_the_score_is_the_same_on_any_number_of_cores(model, monkeypatch):
    monkeypatch.setattr(scoring, "_MANY", 0)
    targets = encoded(model, documents([5000, 40, 3000])).with_markers(start=False)
    one, *others = (
        scoring.probabilities(scoring.in_lanes(model._network, targets, cores=cores), targets)
        for cores in (1, 2, 3, 64)
    )
    assert all(np.array_equal(one, other) for other in others)
