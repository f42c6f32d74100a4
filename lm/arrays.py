"""Names for the kinds of array that pass between modules, and helpers for ragged ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]  # Item i of a ragged array is values[offsets[i] : offsets[i + 1]].
Floats = NDArray[np.float64]
Array = NDArray[Any]


def offsets_of(lengths: Array | Iterable[int]) -> Offsets:
    sizes = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets
