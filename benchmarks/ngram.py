"""N-gram models beside KenLM and markovify: `python -m benchmarks.ngram [peers|smoothers|growth]`.

`lmplz` is looked for on PATH. A peer that is missing leaves its rows without a verdict.
"""

import gc
import json
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.report import best_of, heading, read_lines, row
from lm import NgramCounts, NgramModel, Score
from lm.ngram.smoothers import SMOOTHINGS

SENTENCES = 200
MISSING = "not installed"


def fit(lines: list[str], order: int = 5) -> NgramModel:
    return NgramModel.fit(lines, order=order, tokenizer="whitespace")


def score(model: NgramModel, lines: list[str]) -> Score:
    result = model.evaluate(lines)
    _ = result.perplexity if result.normalized else result.bits
    return result


def sentences(model: NgramModel, count: int = SENTENCES) -> list[str]:
    return [model.generate(seed=seed, copy_guard=True) for seed in range(count)]


def memory(build: Callable[[], NgramModel]) -> tuple[float, float]:
    """The megabytes kept by a model that has generated, copy guard and all, and the peak on the way."""
    gc.collect()
    tracemalloc.start()
    model = build()
    model.generate("Hello zzzz")
    gc.collect()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept / 1e6, peak / 1e6


def lmplz(lines: list[str], order: int, folder: Path) -> tuple[float, Path]:
    text, arpa = folder / "train.txt", folder / "kenlm.arpa"
    text.write_text("\n".join([*lines, ""]), encoding="utf-8")
    command = [
        "lmplz",
        "-o",
        str(order),
        "-S",
        "1G",
        "-T",
        f"{folder}/",
        "--text",
        str(text),
        "--arpa",
        str(arpa),
    ]
    return best_of(2, lambda: subprocess.run(command, check=True, capture_output=True))[0], arpa


def load_kenlm(arpa: Path) -> Callable[[list[str]], float]:
    """A function from lines to the sum of their log10 probabilities."""
    kenlm = import_module("kenlm")
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    model = kenlm.Model(str(arpa), config)
    return lambda lines: sum(map(model.score, lines))


def speed_row(
    measure: str, ours: float, peer: float | None, name: str, times: int, unit: Callable[[float], str]
) -> None:
    beside = f"{name} {MISSING}" if peer is None else f"{name} {unit(peer)} (ours is {peer / ours:.1f}×)"
    row(measure, unit(ours), beside, f"{times}× {name}", None if peer is None else peer / ours >= times)


def beside_peers() -> None:
    heading("Modified Kneser-Ney on whitespace tokens (chat 5-grams unless stated)")
    has_kenlm = bool(shutil.which("lmplz") and find_spec("kenlm"))
    with tempfile.TemporaryDirectory() as name:
        for corpus, order in [("ptb", 3), ("ptb", 5), ("chat", 5)]:
            train, test = read_lines(f"{corpus}.train.txt.gz"), read_lines(f"{corpus}.test.txt.gz")
            building, model = best_of(3, partial(fit, train, order))
            scoring, result = best_of(20, partial(score, model, test))
            peer_building = peer_scoring = met = None
            peer = f"KenLM {MISSING}"
            if has_kenlm:
                peer_building, arpa = lmplz(train, order, Path(name))
                peer_scoring, log10 = best_of(20, partial(load_kenlm(arpa), test))
                expected = 10 ** (-log10 / result.tokens)
                peer, met = f"KenLM {expected:.3f}", abs(result.perplexity / expected - 1) <= 1e-4
            row(f"Perplexity, {corpus} {order}-grams", f"{result.perplexity:.3f}", peer, "within 0.01%", met)

        speed_row("Strings to a queryable model", building, peer_building, "lmplz", 4, "{:.2f} s".format)
        speed_row(
            "Scoring, from strings (ours on up to 4 threads)",
            scoring,
            peer_scoring,
            "KenLM",
            2,
            lambda s: f"{result.tokens / s / 1e6:.1f}M tokens/s",
        )
        beside_markovify(train, model)
        kept, peak = memory(partial(fit, train))
        row(
            "Memory kept, with vocabulary and copy guard",
            f"{kept:.0f} MB (peak {peak:.0f})",
            "",
            "≤ 90 MB",
            kept <= 90,
        )

        ours = Path(name) / "ours.arpa"
        row("Writing an ARPA file", f"{best_of(1, partial(model.save_arpa, ours))[0]:.1f} s")
        peer = f"KenLM {best_of(1, partial(load_kenlm, ours))[0]:.1f} s" if has_kenlm else ""
        row(
            "Reading it, and checking its sums",
            f"{best_of(1, partial(NgramModel.load_arpa, ours))[0]:.1f} s",
            peer,
        )


def beside_markovify(train: list[str], model: NgramModel) -> None:
    seconds, peer = best_of(3, partial(sentences, model))[0], None
    if find_spec("markovify"):
        chain = import_module("markovify").NewlineText("\n".join(train), state_size=2)
        peer = best_of(1, lambda: [chain.make_sentence() for _ in range(SENTENCES)])[0]
    speed_row(
        "A sentence, copy guard on", seconds, peer, "markovify", 20, lambda s: f"{s / SENTENCES * 1e3:.2f} ms"
    )


def every_smoother() -> None:
    train, test = read_lines("chat.train.txt.gz"), read_lines("chat.test.txt.gz")
    for tokenizer, order in [("whitespace", 5), ("character", 8)]:
        heading(f"Every smoother on chat: {tokenizer} tokens, order {order}")
        seconds, counts = best_of(2, partial(NgramCounts.count, train, order, tokenizer))
        row("Counting, once for all", f"{seconds:.2f} s")
        for smoothing in SMOOTHINGS:
            smoothing_time, model = best_of(1, partial(NgramModel.from_counts, counts, order, smoothing))
            scoring, result = best_of(2, partial(score, model, test))
            sentence = best_of(2, partial(sentences, model, 10))[0] / 10
            quality = (
                f"{result.bits_per_character:.3f} bits a character" if result.normalized else "not normalised"
            )
            row(
                smoothing,
                f"{smoothing_time:.2f} s to smooth, {result.tokens / scoring / 1e6:.1f}M tokens/s, "
                f"{sentence * 1e3:.2f} ms a sentence, {model.nbytes / 1e6:.0f} MB, {quality}",
            )


def repeated_build(lines: list[str], runs: int = 3) -> float:
    """A small model is rebuilt in the memory of the last; a large one gets new pages from the system."""
    fit(lines[:100])  # Load the kernels.
    return best_of(runs, partial(fit, lines))[0]


def first_build(lines: list[str]) -> float:
    """The best of three new processes, where models of every size need new pages."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        return min(processes.submit(repeated_build, lines, 1).result() for _ in range(3))


def growth() -> None:
    heading("Large corpora")
    raw = [json.loads(line)["text"] for line in read_lines("ubuntu-chat.jsonl.gz")]
    seconds = best_of(2, lambda: NgramModel.fit(raw).generate())[0]
    row("Raw chat (2.6M tokens) to a first sentence, all defaults", f"{seconds:.2f} s")

    # Copies would add no n-grams, so each has its own permutation of the vocabulary.
    train = read_lines("chat.train.txt.gz")
    lines = [line.split() for line in train]
    words = sorted({word for line in lines for word in line})
    large, random = list(train), np.random.default_rng(0)
    for _ in range(9):
        by_length = np.lexsort((random.random(len(words)), np.array([len(word) for word in words])))
        spelling = dict(zip(sorted(words, key=len), (words[index] for index in by_length), strict=True))
        large += [" ".join(map(spelling.__getitem__, line)) for line in lines]
    del lines
    for manner, timer in [("a first build", first_build), ("built again and again", repeated_build)]:
        small_time, large_time = timer(train), timer(large)
        ours = f"{large_time:.1f} s against {small_time:.2f} s, {large_time / small_time:.1f}×"
        row(f"Ten times the corpus (27M tokens), {manner}", ours, "", "≤ 13×", large_time <= 13 * small_time)
    (kept, peak), (large_kept, large_peak) = memory(partial(fit, train)), memory(partial(fit, large))
    ours = (
        f"{large_kept:.0f} MB, {large_kept / kept:.1f}× (peak {large_peak:.0f} MB, {large_peak / peak:.1f}×)"
    )
    row("Ten times the corpus, memory", ours, "", "≤ 11×", max(large_kept / kept, large_peak / peak) <= 11)


PARTS = {"peers": beside_peers, "smoothers": every_smoother, "growth": growth}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
