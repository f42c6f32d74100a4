"""The size and settings that suit a text and a time."""

import math
import time
from dataclasses import dataclass
from functools import cache

from lm.errors import Refusal
from lm.gru.matrix import Packed, zeros
from lm.gru.tile import COLUMNS, HAS_BFLOAT16
from lm.gru.weights import MOST_LAYERS, MOST_UNITS, Shape

_UNITS = (64, 96, 128, 160, 192, 256, 320, 384, 448, 512)
_LAYERS = 2
_READ_PER_WEIGHT = 15  # A network that reads fewer characters than this loses to a smaller one.
_WEIGHTS_PER_CHARACTER = 1.0  # More than this only learn the text by heart...
_FEWEST_WEIGHTS = 100_000  # ...but even a short text needs so many.
_MOST_PASSES = 40
_EFFICIENCY = 0.5  # The share of the processor's best rate of multiplying that a whole step reaches.
_WARM_UP = 0.03
_COOL_DOWN = 0.7


@dataclass(frozen=True)
class Recipe:
    shape: Shape
    lanes: int  # A step reads `window` characters in each of `lanes` places.
    window: int
    most_steps: int
    expected_steps: int  # In the time allowed.
    rate: float
    decay: float
    dropout: float  # Of each layer's outputs.
    drop_connect: float  # Of the recurrent weights.

    @property
    def batch(self) -> int:
        return self.lanes * self.window

    def rate_at(self, fraction: float) -> float:
        """The learning rate rises, holds, and falls to nothing at the end."""
        return self.rate * max(0.01, min(fraction / _WARM_UP, 1, (1 - fraction) / _COOL_DOWN))


def choose_shape(
    symbols: int, characters: int, products: float, units: int | None, layers: int | None
) -> Shape:
    """The largest network that so much text, and so many multiplications, can train."""
    if units is not None and not (0 < units <= MOST_UNITS and units % COLUMNS == 0):
        raise Refusal(f"units must be a multiple of {COLUMNS}, at most {MOST_UNITS:,}. Try 256.")
    if layers is not None and not 1 <= layers <= MOST_LAYERS:
        raise Refusal(f"layers must be from 1 to {MOST_LAYERS}.")
    smallest, *larger = (Shape(symbols, size, layers or _LAYERS) for size in ([units] if units else _UNITS))
    most_weights = max(_FEWEST_WEIGHTS, _WEIGHTS_PER_CHARACTER * characters)
    fitting = [
        shape
        for shape in larger
        if shape.products <= most_weights and _readable(shape, products) >= _READ_PER_WEIGHT * shape.products
    ]
    return fitting[-1] if fitting else smallest


def choose_recipe(shape: Shape, characters: int, products: float, passes: float | None) -> Recipe:
    """The more often the text will be read, the more noise is added against learning it by heart."""
    most = characters * (passes or _MOST_PASSES)
    expected = min(most, _readable(shape, products))
    lanes, window = (32, 64) if expected > 4e6 else (16, 64) if expected > 1e6 else (16, 32)
    batch, rate = lanes * window, 0.006
    repetition = max(0.0, math.log2(expected / characters * min(1, shape.products / characters)))
    # Weight decay forgets an update after about this many steps.
    memory = max(1000, min(expected / 2, 2 * characters) / batch)
    return Recipe(
        shape=shape,
        lanes=lanes,
        window=window,
        most_steps=math.ceil(most / batch),
        expected_steps=math.ceil(expected / batch),
        rate=rate,
        decay=1 / (rate * memory),
        dropout=min(0.25, 0.04 * repetition),
        drop_connect=min(0.35, 0.06 * repetition),
    )


def _readable(shape: Shape, products: float) -> float:
    """Characters. Learning from one takes three times the multiplications of predicting it."""
    return products / (3 * shape.products)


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
