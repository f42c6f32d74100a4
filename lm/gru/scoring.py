"""Scoring a stream of documents, each followed by END. A long one is read in several lanes at once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from lm.arrays import Array, Floats, Ids, Offsets
from lm.gru.matrix import ROW_MULTIPLE
from lm.gru.network import Network, Window
from lm.gru.stepping import Stepper, predict_each
from lm.text.vocabulary import END, START

# A lane that starts within a document first reads this much of what came before, or all of it.
LEAD_IN = 2048
SHORT = 3 * LEAD_IN  # Characters up to which one stream is faster.
_STEPS = 32
_BLOCK = 256
_MANY = 200_000  # Characters from which more lanes repay their lead-ins.

# Places in the stream, each once, with the distributions that were predicted for them.
Blocks = Iterator[tuple[Offsets, Array]]


def inputs_for(targets: Ids) -> Ids:
    """What the network has just read when it predicts each symbol of a stream of ended documents."""
    inputs = np.roll(targets, 1)
    inputs[inputs == END] = START
    inputs[:1] = START
    return inputs


def in_one_stream(stepper: Stepper, targets: Ids) -> Blocks:
    """For a text that is too short to fill the lanes."""
    inputs, state = inputs_for(targets), stepper.new_state()
    for start in range(0, len(inputs), _BLOCK):
        block = inputs[start : start + _BLOCK]
        yield start + np.arange(len(block)), predict_each(stepper, state, block)


def in_lanes(network: Network, targets: Ids, lead_in: int = LEAD_IN, cores: int = 1) -> Blocks:
    """The lanes do not depend on the number of cores, so neither does the score."""
    inputs, groups = inputs_for(targets), 4 if len(targets) > _MANY else 1
    lanes = ROW_MULTIPLE * groups
    cuts = np.arange(lanes + 1) * len(targets) // lanes
    first, last = cuts[:-1], cuts[1:]
    starts = np.flatnonzero(inputs == START)
    begin = np.maximum(starts[starts.searchsorted(first, "right") - 1], first - lead_in)
    shares = np.split(np.arange(lanes), min(groups, 4 if cores >= 4 else 2 if cores >= 2 else 1))
    windows = [Window(network.shape, _STEPS, len(share)) for share in shares]

    def read(step: int, window: Window, share: Array) -> tuple[Offsets, Array]:
        places = begin[share] + np.arange(step, step + _STEPS)[:, None]
        rows = window.forward(network, inputs.take(places, mode="clip"))
        wanted = ((first[share] <= places) & (places < last[share])).ravel()
        return places.ravel()[wanted], rows[wanted, : network.shape.symbols]

    with ThreadPoolExecutor(len(shares)) as threads:
        each = threads.map if len(shares) > 1 else map
        for step in range(0, (last - begin).max(), _STEPS):
            yield from each(partial(read, step), windows, shares)


def probabilities(blocks: Blocks, targets: Ids) -> Floats:
    """The probability of each symbol, given those before it in its document."""
    found = np.empty(len(targets))
    for places, rows in blocks:
        found[places] = rows[np.arange(len(places)), targets[places]]
    return found
