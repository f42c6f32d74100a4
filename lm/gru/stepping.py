"""Reading and writing one character at a time.

One stream multiplies each weight once a character, so its speed is that of fetching the weights. They
are kept as bfloat16, two to a word, which loses nothing: a finished model is rounded to that precision.
"""

from typing import NamedTuple

import numpy as np

from lm.arrays import Array, Floats, Ids
from lm.compiled import kernel
from lm.copy_guard import would_copy
from lm.gru.activations import REORDER, softmax
from lm.gru.cell import advance, copy
from lm.gru.matrix import Singles, zeros
from lm.gru.network import Network
from lm.sampling import NOTHING, Rules, shape, uniform
from lm.text.vocabulary import END, START, UNKNOWN


class Stepper(NamedTuple):
    """The weights as the kernels take them. The first index of the middle four is the layer."""

    table: Singles
    input: Array  # From the second layer on.
    input_bias: Singles
    state: Array
    state_bias: Singles
    output: Array
    output_bias: Singles
    symbols: int

    @classmethod
    def of(cls, network: Network) -> "Stepper":
        weights, layers = network.weights, network.weights.layers
        states = np.array([layer.state for layer in layers])
        inputs = np.array([layer.input for layer in layers[1:]], np.float32).reshape(-1, *states.shape[1:])
        return cls(
            network.table,
            _paired(inputs),
            np.array([layer.input_bias for layer in layers]),
            _paired(states),
            np.array([layer.state_bias for layer in layers]),
            _paired(weights.output),
            network.output_bias,
            weights.shape.symbols,
        )

    def new_state(self) -> Singles:
        return zeros(len(self.state), self.table.shape[1] // 3)


def _paired(matrices: Singles) -> Array:
    """Each even row in the low halves of the words, and the next row in the high halves."""
    bits = matrices.view(np.uint32)
    even, odd = bits[..., 0::2, :], bits[..., 1::2, :]
    return np.bitwise_or(even >> 16, odd, out=zeros(*even.shape).view(np.uint32))


@kernel(fastmath=REORDER, forceinline=True)
def _times(word: np.uint32, even: np.float32, odd: np.float32) -> np.float32:
    return even * np.uint32(word << 16).view(np.float32) + odd * np.uint32(word & 0xFFFF0000).view(np.float32)


@kernel(fastmath=REORDER)
def _add_product(vector: Singles, pairs: Array, total: Singles) -> None:
    """total += vector @ matrix, eight rows at a time."""
    for block in range(len(pairs) // 4):
        k, i = 4 * block, 8 * block
        a, b, c, d = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        e, f, g, h = vector[i + 4], vector[i + 5], vector[i + 6], vector[i + 7]
        for j in range(len(total)):
            total[j] += (
                _times(pairs[k, j], a, b)
                + _times(pairs[k + 1, j], c, d)
                + _times(pairs[k + 2, j], e, f)
                + _times(pairs[k + 3, j], g, h)
            )


@kernel
def read(stepper: Stepper, state: Singles, ids: Ids) -> None:
    """Carry the state through these symbols."""
    x, s = np.empty(stepper.table.shape[1], np.float32), np.empty(stepper.table.shape[1], np.float32)
    for symbol in ids:
        if symbol == START:
            state.fill(0)
        copy(stepper.table[symbol], x)
        for layer in range(len(state)):
            if layer > 0:
                copy(stepper.input_bias[layer], x)
                _add_product(state[layer - 1], stepper.input[layer - 1], x)
            copy(stepper.state_bias[layer], s)
            _add_product(state[layer], stepper.state[layer], s)
            advance(x, s, state[layer])


@kernel
def predict(stepper: Stepper, state: Singles) -> Floats:
    """The probability of each symbol coming next."""
    logits = np.empty((1, len(stepper.output_bias)), np.float32)
    logits.fill(0)
    _add_product(state[-1], stepper.output, logits[0])
    softmax(logits, stepper.output_bias)
    found, total = np.empty(stepper.symbols), 0.0
    for symbol in range(len(found)):
        found[symbol] = 0.0 if symbol == START else logits[0, symbol]
        total += found[symbol]
    for symbol in range(len(found)):
        found[symbol] /= total
    return found


@kernel
def predict_each(stepper: Stepper, state: Singles, ids: Ids) -> Floats:
    """Read these symbols, with a prediction after each."""
    rows = np.empty((len(ids), stepper.symbols))
    for place in range(len(ids)):
        read(stepper, state, ids[place : place + 1])
        for symbol, probability in enumerate(predict(stepper, state)):
            rows[place, symbol] = probability
    return rows


@kernel
def gumbel_max(weights: Floats, random: Array) -> int:
    """A symbol in proportion to its weight: the one whose ln(weight) + Gumbel noise is largest.

    The noise is -ln(-ln u) for a uniform u, so that is the symbol with the largest weight / -ln u.
    As -ln u > 1 - u, most symbols lose before their logarithm is taken.
    """
    chosen, largest = NOTHING, 0.0
    for symbol in range(len(weights)):
        u = uniform(random)
        if weights[symbol] > largest * (1 - u):
            score = weights[symbol] / -np.log(u)
            if score > largest:
                chosen, largest = symbol, score
    return chosen


@kernel
def write(stepper: Stepper, state: Singles, stream: Ids, length: int, rules: Rules) -> int:
    """Continue `stream[:length]`, which the state has read, up to END or its size. Returns the length."""
    shaped = np.empty(stepper.symbols)
    while length < len(stream):
        weights = predict(stepper, state)
        symbol = UNKNOWN
        while symbol == UNKNOWN or would_copy(rules.guard, stream, length, symbol):
            weights[symbol] = 0.0
            for other in range(len(weights)):
                shaped[other] = weights[other]
            shape(shaped, rules.temperature, rules.top_k, rules.top_p)
            symbol = gumbel_max(shaped, rules.random)
            if symbol == NOTHING:
                return length
        stream[length] = symbol
        length += 1
        if symbol == END:
            break
        read(stepper, state, stream[length - 1 : length])
    return length
