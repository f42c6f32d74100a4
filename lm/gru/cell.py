"""The gated recurrent unit (Cho et al. 2014), in the form that PyTorch and cuDNN use.

    x = input @ W_input + b_input            three parts: x_r, x_z, x_n
    s = state @ W_state + b_state            likewise

    reset     r = sigmoid(x_r + s_r)
    update    z = sigmoid(x_z + s_z)
    candidate n = tanh(x_n + r * s_n)
    new state   = n + z * (state - n)

Arrays are indexed [time, lane, unit]. A lane is one of the texts that are read side by side.
"""

import numpy as np

from lm.arrays import Ids
from lm.compiled import kernel
from lm.gru.activations import ONE, REORDER, sigmoid, tanh
from lm.gru.matrix import Singles, multiply
from lm.text.vocabulary import START

Index = int | np.uintp  # Unsigned, it needs no test for counting from the end, so loops over it vectorise.


@kernel(fastmath=REORDER, forceinline=True)
def _gates(x: Singles, s: Singles, r: Index, z: Index, n: Index) -> tuple[np.float32, np.float32, np.float32]:
    reset = sigmoid(x[r] + s[r])
    return reset, sigmoid(x[z] + s[z]), tanh(x[n] + reset * s[n])


@kernel(fastmath=REORDER)
def advance(x: Singles, s: Singles, state: Singles) -> None:
    """One step of one lane."""
    units = np.uintp(len(state))
    for j in range(units):
        _, update, candidate = _gates(x, s, j, units + j, units + units + j)
        state[j] = candidate + update * (state[j] - candidate)


@kernel(fastmath=REORDER)
def _retreat(x: Singles, s: Singles, before: Singles, d_state: Singles) -> None:
    """The chain rule through `advance`. `x` and `s` become their own gradients.

    `d_state` comes as the new state's gradient, and leaves as the part that reaches the old state directly.
    """
    units = np.uintp(len(before))
    for j in range(units):
        r, z, n = j, units + j, units + units + j
        reset, update, candidate = _gates(x, s, r, z, n)
        d_candidate = d_state[j] * (ONE - update) * (ONE - candidate * candidate)
        d_update = d_state[j] * (before[j] - candidate) * update * (ONE - update)
        d_reset = d_candidate * s[n] * reset * (ONE - reset)
        x[r], x[z], x[n] = d_reset, d_update, d_candidate
        s[r], s[z], s[n] = d_reset, d_update, d_candidate * reset
        d_state[j] *= update


@kernel(fastmath=REORDER)
def add(values: Singles, total: Singles) -> None:
    for j in range(len(total)):
        total[j] += values[j]


@kernel
def copy(values: Singles, target: Singles) -> None:
    for j in range(len(target)):
        target[j] = values[j]


@kernel
def forward(
    inputs: Ids,
    x: Singles,
    weights: Singles,
    bias: Singles,
    state: Singles,
    s: Singles,
    before: Singles,
    after: Singles,
) -> None:
    """Carry `state` through time, recording `s` and the states before and after each step."""
    for t in range(len(inputs)):
        for lane in range(len(state)):
            if inputs[t, lane] == START:  # A document owes nothing to the last one.
                state[lane].fill(0)
            copy(state[lane], before[t, lane])
        multiply(state, weights, s[t])
        for lane in range(len(state)):
            add(bias, s[t, lane])
            advance(x[t, lane], s[t, lane], state[lane])
            copy(state[lane], after[t, lane])


@kernel
def backward(
    inputs: Ids,
    x: Singles,
    transposed: Singles,
    s: Singles,
    before: Singles,
    d_after: Singles,
    d_bias: Singles,
) -> None:
    """Backpropagation through time. `x` and `s` become their own gradients, and `d_after` is used up."""
    through_gates = np.empty_like(d_after[0])
    d_bias.fill(0)
    for t in range(len(inputs) - 1, -1, -1):
        for lane in range(inputs.shape[1]):
            _retreat(x[t, lane], s[t, lane], before[t, lane], d_after[t, lane])
            add(s[t, lane], d_bias)
        if t == 0:
            break
        multiply(s[t], transposed, through_gates)
        for lane in range(inputs.shape[1]):
            if inputs[t, lane] != START:
                add(d_after[t, lane], d_after[t - 1, lane])
                add(through_gates[lane], d_after[t - 1, lane])


@kernel
def add_rows(rows: Singles, ids: Ids, table: Singles) -> None:
    """table[ids] += rows, with repeated ids adding up: the gradient of a look-up."""
    for i in range(len(ids)):
        add(rows[i], table[ids[i]])
