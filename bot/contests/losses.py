"""An entry's bits on a test, by block of documents, and when one entry is really better than another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats

PUBLIC_DIGITS = 4
SAME_SCORE = 1e-4  # Perplexities closer than this share differ by rounding alone.
RESAMPLES = 2000
CONFIDENCE = 0.95


class Losses(NamedTuple):
    bits: Floats
    events: Floats

    @classmethod
    def of(cls, bits: Floats, blocks: Array) -> "Losses":
        return cls(np.bincount(blocks, bits).astype(float), np.bincount(blocks).astype(float))

    @classmethod
    def unpack(cls, packed: bytes) -> "Losses":
        return cls(*np.frombuffer(packed, "<f8").reshape(2, -1))

    def pack(self) -> bytes:
        return np.array(self, "<f8").tobytes()

    @property
    def perplexity(self) -> float:
        return float(2 ** (self.bits.sum() / self.events.sum()))

    @property
    def rounded(self) -> float:
        return float(f"{self.perplexity:.{PUBLIC_DIGITS}g}")


def beats(score: float, other: float) -> bool:
    return score < other * (1 - SAME_SCORE)


def is_real_gain(new: Losses, best: Losses) -> bool:
    """The Ladder (Blum and Hardt 2015): the gain must exceed its own standard error, and show in the rounded
    score. Entries that only probe the public test then learn next to nothing of it."""
    gains, blocks = best.bits - new.bits, len(new.bits)
    residuals = gains - new.events * gains.sum() / new.events.sum()
    error = math.sqrt(residuals @ residuals * blocks / max(blocks - 1, 1))
    return gains.sum() > error and new.rounded < best.rounded and beats(new.perplexity, best.perplexity)


def ranks_with_ties(ordered: Sequence[Losses], seed: int) -> list[int]:
    """For entries from the best down. An entry shares the rank of the first of its group unless that one
    wins a paired bootstrap over the blocks (Koehn 2004)."""
    if not ordered:
        return []
    blocks = len(ordered[0].bits)
    draws = np.random.default_rng(seed).integers(blocks, size=(blocks, RESAMPLES))
    uses = np.bincount((draws * RESAMPLES + np.arange(RESAMPLES)).ravel(), minlength=draws.size)
    totals = np.array([losses.bits for losses in ordered]) @ uses.reshape(draws.shape).astype(float)
    ranks, leader = [], 0
    for index, losses in enumerate(ordered):
        wins = (totals[leader] < totals[index]).mean()
        if wins >= CONFIDENCE and beats(ordered[leader].perplexity, losses.perplexity):
            leader = index
        ranks.append(leader + 1)
    return ranks
