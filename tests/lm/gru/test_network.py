import numpy as np
import pytest

from lm.gru.network import Network, Window
from lm.gru.tile import HAS_BFLOAT16
from lm.gru.weights import Weights
from lm.text import START
from tests.support.gru import random_weights, textbook

SYMBOLS, STEPS, LANES = 11, 6, 8


def batch(steps=STEPS):
    rng = np.random.default_rng(1)
    inputs, targets = (rng.integers(low, SYMBOLS, (steps, LANES), np.int32) for low in (START, START + 1))
    assert (inputs[1:] == START).any()
    return inputs, targets


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_windows_carry_the_state_and_equal_the_textbook(layers):
    weights, (inputs, _) = random_weights(SYMBOLS, layers), batch(2 * STEPS)
    network, window = Network(weights), Window(weights.shape, STEPS, LANES)
    found = np.concatenate(
        [window.forward(network, half)[:, :SYMBOLS].copy() for half in np.split(inputs, 2)]
    )
    np.testing.assert_allclose(
        found, textbook(weights.arrays, SYMBOLS, inputs).reshape(found.shape), atol=1e-5
    )


@pytest.mark.parametrize("paired", sorted({False, HAS_BFLOAT16}))
@pytest.mark.parametrize(("layers", "noisy"), [(1, False), (2, False), (3, True)])
def test_gradients_equal_finite_differences(layers, noisy, paired):
    rng, weights, (inputs, targets) = np.random.default_rng(2), random_weights(SYMBOLS, layers), batch()
    masks, state_masks = (
        [(rng.random(shape) > 0.2) / np.float32(0.8) for _ in range(layers * noisy)]
        for shape in ((STEPS, LANES, 32), (32, 96))
    )

    def loss(arrays):
        distributions = textbook(arrays, SYMBOLS, inputs, masks, state_masks)
        return -np.log(np.take_along_axis(distributions, targets[..., None], 2)).sum()

    network = Network(weights, paired, learning=True)
    gradient = Weights(weights.shape, np.full_like(weights.flat, np.nan))
    network.load(weights, state_masks)
    found = Window(weights.shape, STEPS, LANES).learn(network, inputs, targets, gradient, masks)
    tolerance = 0.04 if paired else 1e-4
    assert found == pytest.approx(loss(weights.arrays), rel=tolerance / 10)
    for index, slopes in enumerate(gradient.arrays):
        for _ in range(3):  # Along a random direction, so that every weight counts.
            direction, sides = rng.normal(size=slopes.shape), []
            for step in (1e-6, -1e-6):
                moved = list(weights.arrays)
                moved[index] = moved[index] + step * direction
                sides.append(loss(moved))
            expected = (sides[0] - sides[1]) / 2e-6
            assert abs((slopes * direction).sum() - expected) < tolerance * np.linalg.norm(slopes)
