"""exp, sigmoid, tanh and softmax in plain arithmetic, which the compiler can apply to 16 numbers at once."""

import math

import numpy as np

from lm.compiled import kernel
from lm.gru.matrix import Singles

# Sums may be reordered, but infinity and NaN keep their meaning, so that divergence shows.
REORDER = {"contract", "reassoc", "nsz"}

ONE = np.float32(1)
_TWO = np.float32(2)
_LOG2_E = np.float32(math.log2(math.e))
_LIMIT = np.float32(100)
_SERIES = tuple(np.float32(math.log(2) ** n / math.factorial(n)) for n in range(7))


@kernel(fastmath={"contract"}, forceinline=True)
def exp(x: np.float32) -> np.float32:
    """e^x = 2^whole * 2^rest: the first is written into a float's exponent, the second is a Taylor series."""
    power = x * _LOG2_E
    power = -_LIMIT if power < -_LIMIT else power
    power = _LIMIT if power > _LIMIT else power
    whole = np.rint(power)
    rest = power - whole
    c0, c1, c2, c3, c4, c5, c6 = _SERIES
    series = c0 + rest * (c1 + rest * (c2 + rest * (c3 + rest * (c4 + rest * (c5 + rest * c6)))))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel(fastmath={"contract"}, forceinline=True)
def sigmoid(x: np.float32) -> np.float32:
    return ONE / (ONE + exp(-x))


@kernel(fastmath={"contract"}, forceinline=True)
def tanh(x: np.float32) -> np.float32:
    return _TWO * sigmoid(_TWO * x) - ONE


@kernel(fastmath=REORDER)
def softmax(logits: Singles, bias: Singles) -> None:
    """Turn each row of `logits + bias` into probabilities, in place."""
    for i in range(len(logits)):
        row = logits[i]
        largest = np.float32(-np.inf)
        for j in range(len(row)):
            row[j] += bias[j]
        for j in range(len(row)):
            largest = row[j] if row[j] > largest else largest
        total = np.float32(0)
        for j in range(len(row)):
            row[j] = exp(row[j] - largest)
            total += row[j]
        scale = ONE / total
        for j in range(len(row)):
            row[j] *= scale
