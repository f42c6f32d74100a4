"""Small networks, a text with a pattern, and the GRU written out in plain float64."""

import random

import numpy as np

from lm.gru.model import GruModel
from lm.gru.weights import Shape, Weights
from lm.text import START, Vocabulary

ENGLISH = ("the cat|a dog|my owl|this fox", "sees|likes|finds|hides", "red|green|tiny|odd", "hats|pies|maps")


def sentences(count=400, parts=ENGLISH, seed=0):
    rng = random.Random(seed)
    return [
        " ".join(rng.choice(part.split("|")) for part in parts) + f" {rng.randrange(100)}"
        for _ in range(count)
    ]


def random_weights(symbols=11, layers=2, seed=0):
    weights = Weights(Shape(symbols, 32, layers))
    weights.flat[:] = np.random.default_rng(seed).normal(0, 0.25, len(weights.flat))
    return weights


def random_model(alphabet="abcdefg ", layers=2):
    vocabulary = Vocabulary(alphabet)
    return GruModel(vocabulary, random_weights(len(vocabulary), layers))


def textbook(arrays, symbols, inputs, masks=None, state_masks=None):
    """The distributions after `inputs[time, lane]`, from arrays in the order of `Weights.arrays`."""
    embedding, *middle, output, bias = (np.asarray(array, np.float64) for array in arrays)
    below = embedding[inputs]
    for layer in range(len(middle) // 4):
        w_input, b_input, w_state, b_state = middle[4 * layer : 4 * layer + 4]
        w_state = w_state * state_masks[layer] if state_masks else w_state
        state, states = np.zeros((inputs.shape[1], len(w_state))), []
        for read, x in zip(inputs, below @ w_input + b_input, strict=True):
            state = state * (read != START)[:, None]
            (x_r, x_z, x_n), (s_r, s_z, s_n) = np.split(x, 3, 1), np.split(state @ w_state + b_state, 3, 1)
            reset, update = 1 / (1 + np.exp(-x_r - s_r)), 1 / (1 + np.exp(-x_z - s_z))
            state = (1 - update) * np.tanh(x_n + reset * s_n) + update * state
            states.append(state)
        below = np.array(states) * (masks[layer] if masks else 1)
    odds = np.exp(below @ output + bias)[..., :symbols]
    odds[..., START] = 0
    return odds / odds.sum(-1, keepdims=True)
