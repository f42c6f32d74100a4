"""The work of `train`: from a snapshot of text to a GRU and its scores. It can run on any machine."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import lm
from bot.progress import Progress

if TYPE_CHECKING:
    from lm.gru.report import Report, Status
    from lm.gru.weights import Shape

MOST_SCORED = 500_000  # Characters.
MOST_COUNTED = 15_000_000  # By the n-gram model.


class Snapshot(NamedTuple):
    texts: list[str]
    seconds: float
    seed: int
    start_from: bytes | None  # A stored GRU.


class Comparison(NamedTuple):
    """Bits per character on the same held-out text."""

    characters: int
    gru_bits: float
    ngram_bits: float
    order: int
    ngram_saw_all: bool


class Result(NamedTuple):
    data: bytes
    shape: Shape
    report: Report
    sample: str
    comparison: Comparison | None  # None if the split holds out none of the text, or most of it.


def train(snapshot: Snapshot, progress: Progress) -> Result:
    sample = ""

    def show(status: Status) -> None:
        nonlocal sample
        sample = status.sample
        progress(describe(status), status.fraction)

    progress("Getting ready… The first time on a machine, this compiles for some seconds.")
    start_from = lm.GruModel.from_bytes(snapshot.start_from) if snapshot.start_from else None
    model = lm.GruModel.fit(
        snapshot.texts, snapshot.seconds, snapshot.seed, start_from=start_from, progress=show
    )
    progress("Scoring it beside an n-gram model…", 1.0)
    return Result(model.to_bytes(), model.shape, model.report, sample, _compare(model, snapshot.texts))


def describe(status: Status) -> str:
    minutes, seconds = divmod(math.ceil(status.seconds_left), 60)
    score = f" · {status.check.held_out_bits:.2f} bits per character" if status.check else ""
    return f"{minutes}:{seconds:02} left{score}\n\n{status.sample}".rstrip()


def thinned(texts: list[str], most_characters: int) -> list[str]:
    """Documents from all over the text, with about so many characters at most."""
    return texts[:: max(1, math.ceil(sum(map(len, texts)) / most_characters))]


def _compare(model: lm.GruModel, texts: list[str]) -> Comparison | None:
    learned, held_out = lm.split(texts)
    if not 0 < sum(map(len, held_out)) < sum(map(len, learned)):
        return None
    counted, scored = thinned(learned, MOST_COUNTED), thinned(held_out, MOST_SCORED)
    ngram = lm.NgramModel.fit(counted, tokenizer="character")
    return Comparison(
        sum(map(len, scored)),
        model.evaluate(scored).bits_per_character,
        ngram.evaluate(scored).bits_per_character,
        ngram.order,
        len(counted) == len(learned),
    )
