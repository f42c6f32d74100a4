"""Sorting packed integer keys. NumPy's sort takes five times as long on some processors, such as Zen 4."""

import numpy as np

from lm.arrays import Array
from lm.compiled import kernel

_DIGIT_BITS = 11  # A digit's buckets then fit the processor's nearest cache.


@kernel
def radix_sorted(keys: Array, low: int, high: int) -> Array:
    """The keys in order of their bits from `low` up to `high`; equals keep their order. `keys` is spoilt."""
    passes = -((low - high) // _DIGIT_BITS)
    width = -((low - high) // max(passes, 1))
    mask, spare, cursors = (1 << width) - 1, np.empty_like(keys), np.empty(1 << width, np.uint32)
    for digit in range(passes):
        shift = low + digit * width
        cursors[:] = 0
        for index in range(len(keys)):
            cursors[np.uint64(keys[index] >> shift & mask)] += 1
        first = 0
        for value in range(len(cursors)):
            cursors[value], first = first, first + cursors[value]
        for index in range(len(keys)):
            bucket = np.uint64(keys[index] >> shift & mask)
            spare[cursors[bucket]] = keys[index]
            cursors[bucket] += 1
        keys, spare = spare, keys
    return keys
