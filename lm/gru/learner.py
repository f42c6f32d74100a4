"""One step of gradient descent after another, over a stream of text."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from lm.arrays import Ids
from lm.gru.matrix import ROW_MULTIPLE, Singles
from lm.gru.network import Network, Window
from lm.gru.optimizer import Optimizer
from lm.gru.recipe import Noise, Recipe
from lm.gru.scoring import inputs_for
from lm.gru.tile import HAS_BFLOAT16
from lm.gru.weights import Weights

_SLICES = 65_536


class _Dropout:
    """Masks of 0 and 1 / (1 - rate). Each is a random slice of one long draw, which costs nothing."""

    def __init__(self, shape: tuple[int, ...], layers: int, rng: np.random.Generator) -> None:
        self._shape, self._size, self._layers, self._rng = shape, math.prod(shape), layers, rng
        self.set_rate(0)

    def set_rate(self, rate: float) -> None:
        self._count = self._layers if rate else 0
        kept = self._rng.random(self._size + _SLICES, np.float32) >= rate
        self._draw = kept.astype(np.float32) / np.float32(1 - rate)

    def masks(self) -> list[Singles]:
        starts = self._rng.integers(_SLICES, size=self._count)
        return [self._draw[start : start + self._size].reshape(self._shape) for start in starts]


@dataclass
class _Share:
    """The lanes that one thread reads."""

    places: np.ndarray
    window: Window
    gradient: Weights


class Learner:
    """The text is a ring with the lanes evenly spaced around it. Each lane carries its state on."""

    def __init__(
        self, weights: Weights, targets: Ids, recipe: Recipe, threads: int, rng: np.random.Generator
    ) -> None:
        shape = weights.shape
        threads = max(count for count in range(1, threads + 1) if recipe.lanes % (count * ROW_MULTIPLE) == 0)
        lanes = recipe.lanes // threads
        self.optimizer = Optimizer(weights)
        self._recipe, self._targets, self._inputs = recipe, targets, inputs_for(targets)
        self._network = Network(weights, paired=HAS_BFLOAT16, learning=True)
        starts = np.arange(recipe.lanes) * len(targets) // recipe.lanes + rng.integers(len(targets))
        self._shares = [
            _Share(
                part + np.arange(recipe.window)[:, None], Window(shape, recipe.window, lanes), Weights(shape)
            )
            for part in np.split(starts, threads)
        ]
        self._outputs = _Dropout((recipe.window, lanes, shape.units), shape.layers, rng)
        self._connections = _Dropout(weights.layers[0].state.shape, shape.layers, rng)
        self.set_noise(recipe.noise_for(recipe.expected_steps))

    def set_noise(self, noise: Noise) -> None:
        self._outputs.set_rate(noise.dropout)
        self._connections.set_rate(noise.drop_connect)

    def step(self, rate: float, pool: Executor) -> float:
        """Learn from the next batch. Returns its loss in nats per character, or NaN if that went wrong."""
        self._network.load(self.optimizer.weights, self._connections.masks())
        masks = [self._outputs.masks() for _ in self._shares]
        loss = sum(pool.map(self._read, self._shares, masks))
        gradients = [share.gradient for share in self._shares]
        finite = self.optimizer.step(gradients, self._recipe.batch, rate, self._recipe.decay, pool)
        return loss / self._recipe.batch if finite else np.nan

    def _read(self, share: _Share, masks: list[Singles]) -> float:
        places = share.places % len(self._targets)
        share.places += self._recipe.window
        return share.window.learn(
            self._network, self._inputs[places], self._targets[places], share.gradient, masks
        )
