"""Fitting the weights of linear interpolation by expectation-maximisation on held-out text."""

import numpy as np

from lm.arrays import Flags, Floats, Ids
from lm.ngram.counts import NgramCounts
from lm.ngram.estimation import Estimation
from lm.ngram.scoring import explain
from lm.ngram.smoothers import Smoothing
from lm.text import START

MAX_EVENTS = 100_000  # Ample for nine numbers.
FEWEST_EVENTS = 20
ROUNDS = 100
_STRETCH = 50  # Tokens. An unbroken stream is held out in pieces of this length.


def fit_lambdas(counts: NgramCounts, order: int, held_out: Ids | None) -> tuple[float, ...] | None:
    """The weights of the uniform distribution and of each order, or None for want of text.

    Without a held-out stream, a tenth of the counted text is set aside and the rest counted again.
    """
    if held_out is None:
        stream = counts.trie.stream
        aside = _set_aside(stream[:-1], counts.boundaries)
        held_out, rest = stream[:-1][aside], stream[np.append(~aside, True)]
        if min(len(held_out), len(rest)) < FEWEST_EVENTS:
            return None
        counts = NgramCounts.of_stream(rest, counts.vocabulary, counts.tokenizer, order, counts.boundaries)
    held_out = held_out[:MAX_EVENTS]
    if not (held_out != START).any():
        return None
    weights = Estimation(counts, order, Smoothing("mle")).weights()
    explanation = explain(counts.trie, weights, order, held_out)
    return _maximise(explanation.probabilities, explanation.context_counts > 0, weights.uniform)


def _maximise(estimates: Floats, seen: Flags, uniform: float) -> tuple[float, ...]:
    """`own[k]` is the chance that order k + 1 explains an event that no higher order has explained."""
    own = np.full(len(estimates), 0.5)
    for _ in range(ROUNDS):
        # E: each order's part in each event's probability.
        stops = own[:, None] * seen
        reached = np.cumprod(1 - stops[::-1], axis=0)[::-1]
        parts = stops * estimates
        parts[:-1] *= reached[1:]
        up_to = np.cumsum(parts, axis=0) + reached[0] * uniform
        # M: the events that an order explained, over those that reached it.
        scale = 1 / up_to[-1]
        previous, own = own, (parts @ scale + 0.5) / ((up_to * seen) @ scale + 1)
        if np.abs(own - previous).max() < 1e-4:
            break
    passed = np.cumprod(1 - own[::-1])[::-1]
    return (float(passed[0]), *(own * np.append(passed[1:], 1.0)).tolist())


def _set_aside(stream: Ids, boundaries: bool) -> Flags:
    """A tenth of the sentences, up to MAX_EVENTS tokens, by content so that duplicates stay together."""
    starts = np.flatnonzero(stream == START) if boundaries else np.arange(0, len(stream), _STRETCH)
    if len(starts) < FEWEST_EVENTS:
        return np.arange(len(stream)) >= (starts[-1] if len(starts) > 1 else len(stream) * 0.9)
    pairs = (stream * np.int32(40503) ^ np.roll(stream, 1)).astype(np.uint32) * np.uint32(2654435761)
    hashes = np.add.reduceat(pairs ^ pairs >> 15, starts, dtype=np.uint32) * np.uint32(2654435761)
    return np.repeat(hashes < 2**32 * min(0.1, MAX_EVENTS / len(stream)), np.diff(starts, append=len(stream)))
