"""AdamW in a rotated basis, with gradient clipping and a running average of the weights.

Adam gives each weight its own step size, but cannot see that a matrix's inputs are correlated, as a
GRU's units strongly are. So each matrix's gradient G is first turned to the eigenvectors of G @ G.T,
Adam runs there, and its step is turned back. This is one-sided SOAP (Vyas et al. 2024).
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import nullcontext

import numpy as np
from threadpoolctl import ThreadpoolController

from lm.compiled import kernel
from lm.gru.activations import ONE, REORDER
from lm.gru.cell import add
from lm.gru.matrix import Packed, Singles, multiply, zeros
from lm.gru.tile import HAS_BFLOAT16
from lm.gru.weights import Weights

_MEAN_MEMORY = np.float32(0.9)
_SQUARE_MEMORY = np.float32(0.99)
_COVARIANCE_MEMORY = np.float32(0.95)
_EPSILON = np.float32(1e-8)
_LARGEST_NORM = 1.0
_AVERAGED_SHARE = 0.1  # The average reaches back over about this share of the steps so far.
_OBSERVE_EVERY = 8  # Steps.
_TURN_EVERY = 128


def _is_turn(step: int) -> bool:
    """The eigenvectors change fast at first, and slowly later."""
    return step % _TURN_EVERY == 0 or step.bit_count() == 1


class _Moments:
    """Adam's running mean and mean square for one array."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mean, self.square = zeros(*shape), zeros(*shape)

    def direct(self, gradient: Singles, scale: np.float32, step: int) -> None:
        """Replace the gradient by the direction to move against."""
        _adam(gradient.ravel(), self.mean.ravel(), self.square.ravel(), scale)


class _RotatedMoments(_Moments):
    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__(shape)
        self._covariance = zeros(shape[0], shape[0])
        self._basis = self._inverse = np.eye(shape[0], dtype=np.float32)
        self._packed = Packed(shape, HAS_BFLOAT16)

    def direct(self, gradient: Singles, scale: np.float32, step: int) -> None:
        if step < 2 * _OBSERVE_EVERY or step % _OBSERVE_EVERY == 0:
            self._covariance *= _COVARIANCE_MEMORY
            self._covariance += self._product(gradient, np.ascontiguousarray(gradient.T)) * scale**2
        if _is_turn(step):
            self._turn()
        self._rotate(self._inverse, gradient)
        super().direct(gradient, scale, step)
        self._rotate(self._basis, gradient)

    def _turn(self) -> None:
        """Move to the present eigenvectors, and take the moments along."""
        basis = np.ascontiguousarray(np.linalg.eigh(self._covariance).eigenvectors)
        self._inverse = np.ascontiguousarray(basis.T)
        change, self._basis = self._product(self._inverse, self._basis), basis
        self._rotate(change, self.mean)
        self._rotate(change * change, self.square)

    def _rotate(self, rotation: Singles, matrix: Singles) -> None:
        self._packed.load(matrix)
        multiply(rotation, self._packed.panels, matrix)

    @staticmethod
    def _product(left: Singles, right: Singles) -> Singles:
        packed, out = Packed(right.shape, HAS_BFLOAT16), zeros(len(left), right.shape[1])
        packed.load(right)
        packed.apply(left, out)
        return out


class Optimizer:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.average = Weights(weights.shape, weights.flat)
        self.steps = 0
        self._moments = [
            (_RotatedMoments if array.ndim == 2 and array is not weights.embedding else _Moments)(array.shape)
            for array in weights.arrays
        ]
        self._blas = ThreadpoolController()

    def step(
        self, gradients: Sequence[Weights], characters: int, rate: float, decay: float, pool: Executor
    ) -> bool:
        """Move against the sum of the gradients, taken over so many characters. False if it is not finite."""
        total, *others = gradients
        for gradient in others:
            add(gradient.flat, total.flat)
        norm = math.sqrt(_sum_of_squares(total.flat)) / characters
        if not math.isfinite(norm):
            return False
        self.steps += 1
        # Both moments start at zero, and this undoes the bias that it gives them.
        unbias = math.sqrt(1 - float(_SQUARE_MEMORY) ** self.steps) / (1 - float(_MEAN_MEMORY) ** self.steps)
        scale = np.float32(1 / characters / max(1, norm / _LARGEST_NORM))
        stride, shrink = np.float32(rate * unbias), np.float32(1 - rate * decay)
        blend = np.float32(1 / (1 + _AVERAGED_SHARE * self.steps))

        def update(indices: range) -> None:
            for index in indices:
                direction = total.arrays[index]
                self._moments[index].direct(direction, scale, self.steps)
                weights, average = self.weights.arrays[index].ravel(), self.average.arrays[index].ravel()
                _move(direction.ravel(), weights, average, stride, shrink, blend)

        # LAPACK finds the eigenvectors, and its own threads would fight the pool's.
        with self._blas.limit(limits=1, user_api="blas") if _is_turn(self.steps) else nullcontext():
            list(pool.map(update, self._parts))
        return True

    @property
    def _parts(self) -> list[range]:
        """The arrays in groups of one large matrix each."""
        units = self.weights.shape.units
        starts = [i for i, array in enumerate(self.weights.arrays) if array.ndim == 2 and len(array) == units]
        return list(map(range, [0, *starts[1:]], [*starts[1:], len(self._moments)]))


@kernel(fastmath=REORDER)
def _sum_of_squares(values: Singles) -> np.float32:
    total = np.float32(0)
    for i in range(len(values)):
        total += values[i] * values[i]
    return total


@kernel(fastmath=REORDER)
def _adam(gradient: Singles, mean: Singles, square: Singles, scale: np.float32) -> None:
    for i in range(len(gradient)):
        slope = gradient[i] * scale
        mean[i] += (ONE - _MEAN_MEMORY) * (slope - mean[i])
        square[i] += (ONE - _SQUARE_MEMORY) * (slope * slope - square[i])
        gradient[i] = mean[i] / (np.sqrt(square[i]) + _EPSILON)


@kernel(fastmath=REORDER)
def _move(
    direction: Singles,
    weights: Singles,
    average: Singles,
    rate: np.float32,
    shrink: np.float32,
    blend: np.float32,
) -> None:
    for i in range(len(weights)):
        weights[i] = weights[i] * shrink - rate * direction[i]
        average[i] += blend * (weights[i] - average[i])
