"""A network's sizes and its numbers."""

import math
from typing import NamedTuple

import numpy as np

from lm.gru.matrix import Singles, round_up, zeros
from lm.text.vocabulary import START, UNKNOWN

EMBEDDING = 64
MOST_UNITS = 1024
MOST_LAYERS = 4
NEVER = -16_384.0  # The output bias of START and of the padding, which are never predicted.


class Shape(NamedTuple):
    symbols: int  # The size of the vocabulary, markers included.
    units: int
    layers: int

    @property
    def padded_symbols(self) -> int:
        return round_up(self.symbols)

    @property
    def arrays(self) -> list[tuple[int, ...]]:
        """The shape of each array, in the order of `Weights`."""
        gates = 3 * self.units
        shapes: list[tuple[int, ...]] = [(self.padded_symbols, EMBEDDING)]
        for inputs in [EMBEDDING] + [self.units] * (self.layers - 1):
            shapes += [(inputs, gates), (gates,), (self.units, gates), (gates,)]
        return [*shapes, (self.units, self.padded_symbols), (self.padded_symbols,)]

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.arrays))

    @property
    def products(self) -> int:
        """The multiplications that predicting one character takes."""
        return self.units * (3 * self.units * (2 * self.layers - 1) + self.padded_symbols)


class Layer(NamedTuple):
    input: Singles
    input_bias: Singles
    state: Singles
    state_bias: Singles


class Weights:
    """Named views of one flat array, which is all that the optimiser sees. A gradient has the same form."""

    def __init__(self, shape: Shape, values: Singles | None = None) -> None:
        self.shape = shape
        self.flat = zeros(shape.size)
        if values is not None:
            self.flat[:] = values
        ends = np.cumsum([math.prod(sizes) for sizes in shape.arrays])
        parts = np.split(self.flat, ends[:-1])
        self.arrays = [part.reshape(sizes) for part, sizes in zip(parts, shape.arrays, strict=True)]
        self.embedding, *middle, self.output, self.output_bias = self.arrays
        self.layers = [Layer(*middle[i : i + 4]) for i in range(0, len(middle), 4)]

    def __reduce__(self) -> tuple[type, tuple[Shape, Singles]]:
        return Weights, (self.shape, self.flat)

    @classmethod
    def random(cls, shape: Shape, frequencies: np.ndarray, rng: np.random.Generator) -> "Weights":
        """Small random weights that predict each symbol by its frequency."""
        weights = cls(shape)
        for array in weights.arrays:
            if array.ndim == 2:
                array[:] = rng.uniform(-1, 1, array.shape) / math.sqrt(shape.units)
        weights.embedding[:] = rng.standard_normal(weights.embedding.shape)
        weights.output_bias[: shape.symbols] = np.log((frequencies + 1) / (frequencies + 1).sum())
        return weights

    def widened(self, symbols: int) -> "Weights":
        """A copy for an alphabet with new symbols at its end. Each starts out as UNKNOWN does."""
        wider = Weights(self.shape._replace(symbols=symbols))
        like = np.where(np.arange(symbols) < self.shape.symbols, np.arange(symbols), UNKNOWN)
        for source, target in zip(self.arrays[1:-2], wider.arrays[1:-2], strict=True):
            target[:] = source
        wider.embedding[:symbols] = self.embedding[like]
        wider.output[:, :symbols] = self.output[:, like]
        # They share its probability, so the old symbols keep theirs.
        wider.output_bias[:symbols] = self.output_bias[like] - np.log(np.bincount(like)[like])
        wider.output_bias[START] = 0
        return wider

    def prediction_bias(self) -> Singles:
        """The output bias, with the symbols that cannot come next ruled out."""
        bias = self.output_bias.copy()
        bias[START] = bias[self.shape.symbols :] = NEVER
        return bias

    def rounded(self) -> "Weights":
        """The nearest weights that both bfloat16 and float16 hold exactly.

        The sampler reads the first and files hold the second, so neither changes a probability.
        """
        bits = (self.flat.view(np.uint32) + np.uint32(0x8000)) & np.uint32(0xFFFF0000)
        weights = Weights(self.shape, bits.view(np.float32).astype(np.float16))
        weights.output_bias[START] = NEVER
        return weights
