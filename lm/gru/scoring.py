"""Scoring a stream of documents, each followed by END. A long one is read in several lanes at once."""

from collections.abc import Iterator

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


def in_lanes(network: Network, targets: Ids, lead_in: int = LEAD_IN) -> Blocks:
    inputs = inputs_for(targets)
    lanes = ROW_MULTIPLE * (4 if len(targets) > _MANY else 1)
    cuts = np.arange(lanes + 1) * len(targets) // lanes
    first, last = cuts[:-1], cuts[1:]
    starts = np.flatnonzero(inputs == START)
    begin = np.maximum(starts[starts.searchsorted(first, "right") - 1], first - lead_in)
    window = Window(network.shape, _STEPS, lanes)
    for step in range(0, (last - begin).max(), _STEPS):
        places = begin + np.arange(step, step + _STEPS)[:, None]
        rows = window.forward(network, inputs.take(places, mode="clip"))
        wanted = ((first <= places) & (places < last)).ravel()
        yield places.ravel()[wanted], rows[wanted, : network.shape.symbols]


def probabilities(blocks: Blocks, targets: Ids) -> Floats:
    """The probability of each symbol, given those before it in its document."""
    found = np.empty(len(targets))
    for places, rows in blocks:
        found[places] = rows[np.arange(len(places)), targets[places]]
    return found
