"""The size and settings that suit a text and a time."""

import math
import time
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lm.errors import Refusal
from lm.gru.matrix import Packed, zeros
from lm.gru.tile import COLUMNS, HAS_BFLOAT16
from lm.gru.weights import MOST_LAYERS, MOST_UNITS, Shape

_UNITS = (96, 128, 160, 192, 256, 320, 384, 448, 512)
_LAYERS = 2
_READ_PER_WEIGHT = 15  # A network that reads fewer characters than this loses to a smaller one.
_MOST_PASSES = 40
_EFFICIENCY = 0.5  # The share of the processor's best rate of multiplying that a whole step reaches.
_RATE = 0.006
_WARM_UP = 0.03
_COOL_DOWN = 0.7


@dataclass(frozen=True)
class Budget:
    characters: int  # In the training text.
    products: float  # The multiplications that there is time for.
    passes: float | None

    @property
    def most_read(self) -> float:
        return self.characters * (self.passes or _MOST_PASSES)

    def read_by(self, shape: Shape) -> float:
        """Characters. Learning from one takes three times the multiplications of predicting it."""
        return min(self.most_read, self.products / (3 * shape.products))


class Noise(NamedTuple):
    dropout: float  # Of each layer's outputs.
    drop_connect: float  # Of the recurrent weights.


@dataclass(frozen=True)
class Recipe:
    shape: Shape
    characters: int
    lanes: int  # A step reads `window` characters in each of `lanes` places.
    window: int
    most_steps: int
    expected_steps: int  # In the time allowed.
    rate: float
    decay: float

    @property
    def batch(self) -> int:
        return self.lanes * self.window

    def rate_at(self, fraction: float) -> float:
        """The learning rate rises, holds, and falls to nothing at the end."""
        return self.rate * max(0.01, min(fraction / _WARM_UP, 1, (1 - fraction) / _COOL_DOWN))

    def noise_for(self, steps: float) -> Noise:
        """The larger the network and the more often it reads the text, the more it could learn by heart."""
        passes = steps * self.batch / self.characters
        risk = math.log2(max(1.0, passes * min(passes, self.shape.products / self.characters)))
        return Noise(min(0.2, 0.02 * risk), min(0.3, 0.03 * risk))


def choose_shape(symbols: int, budget: Budget, units: int | None, layers: int | None) -> Shape:
    """The largest network that the budget can train."""
    if units is not None and not (0 < units <= MOST_UNITS and units % COLUMNS == 0):
        raise Refusal(f"units must be a multiple of {COLUMNS}, at most {MOST_UNITS:,}. Try 256.")
    if layers is not None and not 1 <= layers <= MOST_LAYERS:
        raise Refusal(f"layers must be from 1 to {MOST_LAYERS}.")
    smallest, *larger = (Shape(symbols, size, layers or _LAYERS) for size in ([units] if units else _UNITS))
    fitting = [shape for shape in larger if budget.read_by(shape) >= _READ_PER_WEIGHT * shape.products]
    return fitting[-1] if fitting else smallest


def choose_recipe(shape: Shape, budget: Budget) -> Recipe:
    """A short run takes small batches, so that it still has some thousands of steps."""
    read = budget.read_by(shape)
    lanes, window = (32, 64) if read > 4e6 else (16, 64) if read > 1e6 else (16, 32)
    batch = lanes * window
    # Weight decay forgets an update after about this many steps.
    memory = max(1000, min(read / 2, 2 * budget.characters) / batch)
    steps = math.ceil(budget.most_read / batch), math.ceil(read / batch)
    return Recipe(shape, budget.characters, lanes, window, *steps, _RATE, 1 / (_RATE * memory))


@cache
def products_per_second() -> float:
    """The multiplications that one thread of this processor does in a second of training."""
    units, lanes, repeats = 256, 16, 20
    weights = Packed((units, 3 * units), HAS_BFLOAT16)
    states, out = zeros(lanes, units), zeros(lanes, 3 * units)
    weights.load(zeros(units, 3 * units))
    fastest = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        weights.apply(states, out)
        fastest = min(fastest, time.perf_counter() - start)
    return _EFFICIENCY * lanes * 3 * units**2 / fastest
