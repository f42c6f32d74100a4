"""The character GRU beside PyTorch, JAX and ONNX Runtime. It takes about six minutes on two cores."""

import json
import math
import time
from itertools import accumulate, takewhile

import numpy as np
import safetensors.torch

import lm
from benchmarks import gru_peers as peers
from benchmarks.report import best_of, heading, read_lines, read_text, row
from lm.arrays import Floats, Ids
from lm.gru import storage
from lm.gru.weights import Shape, Weights
from lm.text import Vocabulary

TRAINING_CHARACTERS = 1_003_854
CHECKED_CHARACTERS = (
    40_000  # The start of the training text, which picks the best weights and fits the mixture.
)
USUAL_BASELINE_BITS = 2.17  # The score to reach, if the baseline does worse in this run.
THREE_MINUTES = 180
MIXING_SECONDS = 6  # Of the three minutes, left for fitting the mixture.
SAMPLED_CHARACTERS = 20_000
TEMPERATURE = 0.8


def main() -> None:
    text = read_text("tinyshakespeare.txt")
    train, test = text[:TRAINING_CHARACTERS], text[TRAINING_CHARACTERS:]
    warm_up(train)
    heading("GRU (tinyshakespeare, bits per character on the last tenth)")
    baseline, vocabulary = race_the_baseline(train, test)
    sampling(baseline, vocabulary, test)
    model = three_minutes(train, test)
    agreement(model, test)
    heading("GRU on other text (bits per character on the held-out tenth)")
    other_text()


def warm_up(text: str) -> None:
    """Compile every kernel, and let PyTorch make its first call."""
    model = lm.GruModel.fit([text[:20_000]], passes=0.1)
    model.generate(length=10)
    lm.MixtureModel.fit([text[:20_000]], tokenizer="character", others=[model])
    peers.train_baseline(encoded(text, model.vocabulary), len(model.vocabulary), steps=2)


def race_the_baseline(train: str, test: str) -> tuple[peers.TorchGru, Vocabulary]:
    """Ours runs with its defaults, so it learns from nine tenths of what the baseline does."""
    vocabulary = Vocabulary(sorted(set(train)))
    ids = encoded(train, vocabulary)
    allowed, baseline = best_of(1, lambda: peers.train_baseline(ids, len(vocabulary)))
    theirs = bits(baseline.probabilities(encoded(test, vocabulary)))
    wanted = min(theirs, USUAL_BASELINE_BITS)
    for share in (0.25, 0.47):
        seconds, model = best_of(1, lambda share=share: lm.GruModel.fit([train], share * allowed))
        if (reached := model.evaluate([test]).bits_per_character) <= wanted:
            break
    row(
        "Time to the baseline's score",
        f"{reached:.3f} in {seconds:.1f} s ({size(model)})",
        f"PyTorch {theirs:.3f} in {allowed:.1f} s",
        f"{wanted:.3f} in half its time",
        reached <= wanted and seconds <= allowed / 2,
    )
    return baseline, vocabulary


def sampling(baseline: peers.TorchGru, vocabulary: Vocabulary, test: str) -> None:
    """All four sample from the baseline's weights."""
    tensors = {name: tensor.numpy() for name, tensor in baseline.state_dict().items()}
    weights = Weights(Shape(len(vocabulary), peers.UNITS, 1))
    for name, view in storage.tensors(weights).items():
        view[:] = tensors[name]
    model = lm.GruModel(vocabulary, weights)
    samplers = {
        "JAX": peers.jax_sampler(tensors, SAMPLED_CHARACTERS, TEMPERATURE),
        "ONNX Runtime": peers.onnx_sampler(tensors, SAMPLED_CHARACTERS, TEMPERATURE),
        "PyTorch": peers.torch_sampler(baseline, SAMPLED_CHARACTERS, TEMPERATURE),
    }
    rates = {name: SAMPLED_CHARACTERS / best_of(3, sample)[0] for name, sample in samplers.items()}
    seconds, text = best_of(
        3, lambda: model.generate(length=SAMPLED_CHARACTERS, temperature=TEMPERATURE, min_length=0, seed=0)
    )
    rate, fastest = len(text) / seconds, max(rates.values())
    row(
        "Sampling, one stream, 256 units",
        f"{rate / 1000:.0f}k characters/s ({rate / fastest:.1f}×)",
        "; ".join(f"{name} {rate / 1000:.0f}k" for name, rate in rates.items()),
        "2× the fastest",
        rate >= 2 * fastest,
    )
    corpus = lm.Corpus.from_documents([test], "character").under(vocabulary)
    ours = bits(lm.LanguageModel.probabilities(model, corpus))  # One step at a time, as the sampler goes.
    exact = bits(baseline.probabilities(encoded(test, vocabulary)))
    row(
        "The sampler's bfloat16 weights",
        f"{ours:.4f}",
        f"float32 {exact:.4f}",
        "≤ 0.01 worse",
        ours <= exact + 0.01,
    )


def three_minutes(train: str, test: str) -> lm.GruModel:
    checked, learned = [train[:CHECKED_CHARACTERS]], [train[CHECKED_CHARACTERS:]]
    seconds, model = best_of(
        1, lambda: lm.GruModel.fit(learned, THREE_MINUTES - MIXING_SECONDS, held_out=checked)
    )
    alone = model.evaluate([test]).bits_per_character
    met = alone <= 2.08 and seconds <= THREE_MINUTES
    row("GRU alone", f"{alone:.3f} in {seconds:.0f} s ({size(model)})", "", "≤ 2.08 in 3 minutes", met)
    for caches in (True, False):
        start = time.perf_counter()
        mixture = lm.MixtureModel.fit(learned, checked, "character", others=[model], caches=caches)
        total = seconds + time.perf_counter() - start
        mixed = mixture.evaluate([test]).bits_per_character
        ours = f"{mixed:.3f} in {total:.0f} s"
        if caches:
            met = mixed <= 1.95 and total <= THREE_MINUTES
            row("GRU mixed with n-grams and caches", ours, "", "≤ 1.95 in 3 minutes", met)
        else:
            row("The same without caches", ours)
    return model


def agreement(model: lm.GruModel, test: str) -> None:
    """PyTorch loads our file, and reads the test text in one stream."""
    peer = peers.TorchGru(*model.shape)
    peer.load_state_dict(safetensors.torch.load(model.to_bytes()))
    their_seconds, theirs = best_of(1, lambda: peer.probabilities(encoded(test, model.vocabulary)))
    seconds, score = best_of(1, lambda: model.evaluate([test]))
    gap = np.abs(score.probabilities - theirs).max()
    row("Largest difference from PyTorch's probabilities", f"{gap:.1e}", "", "≤ 1e-4", gap <= 1e-4)
    rates = [len(test) / spent / 1000 for spent in (seconds, their_seconds)]
    row("Scoring one long text", f"{rates[0]:.0f}k characters/s", f"PyTorch {rates[1]:.0f}k")


def other_text() -> None:
    chat = [json.loads(line)["text"] for line in read_lines("ubuntu-chat.jsonl.gz")]
    speeches = read_text("tinyshakespeare.txt").split("\n\n")
    count = len(list(takewhile(lambda total: total <= 30_000, accumulate(map(len, speeches)))))
    for name, documents in (("Chat, 221,592 messages", chat), ("30 KB of speeches", speeches[:count])):
        train, held_out = lm.split(documents)
        held_out = held_out[:: math.ceil(len(held_out) / 5000)]
        seconds, model = best_of(1, lambda documents=documents: lm.GruModel.fit(documents, 30))
        ngram = lm.NgramModel.fit(train, tokenizer="character")
        row(
            name,
            f"{model.evaluate(held_out).bits_per_character:.3f} in {seconds:.0f} s ({size(model)})",
            f"our character {ngram.order}-gram {ngram.evaluate(held_out).bits_per_character:.3f}",
        )


def encoded(text: str, vocabulary: Vocabulary) -> Ids:
    return lm.Corpus.from_documents([text], "character").under(vocabulary).with_markers(start=False)


def bits(probabilities: Floats) -> float:
    return -float(np.log2(probabilities).mean())


def size(model: lm.GruModel) -> str:
    return f"{model.shape.layers} × {model.shape.units}"


if __name__ == "__main__":
    main()
