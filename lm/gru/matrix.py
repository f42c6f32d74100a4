"""Matrix products for the recurrence.

A GRU multiplies a few states by the same weights at every character. A BLAS would copy those weights
into its own layout each time; here they are packed once, into panels of 32 columns. Where the processor
multiplies bfloat16 (a float32 cut to its upper half), training packs two numbers into each word, which
doubles its speed. Sums are always float32.

Every matrix has a multiple of 8 rows and of 32 columns.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lm.compiled import kernel
from lm.gru.tile import COLUMNS, ROWS, float_tile, pair_tile

Singles = NDArray[np.float32]

ROW_MULTIPLE = 8
_BLOCK_ROWS = 64  # Rows of the left matrix that stay in the cache while the panels stream past.
_BLOCK_DEPTH = 256
_CACHE_LINE = 64


def round_up(count: int, multiple: int = COLUMNS) -> int:
    return -(-count // multiple) * multiple


def zeros(*shape: int) -> Singles:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(shape)


class Packed:
    """A weight matrix in panels and, if `both_ways`, its transpose too."""

    def __init__(self, shape: tuple[int, ...], paired: bool, both_ways: bool = False) -> None:
        rows, columns = shape
        per_word = 2 if paired else 1
        self.paired = paired
        self.panels = zeros(columns // COLUMNS, rows // per_word, COLUMNS)
        self.transposed = zeros(rows // COLUMNS if both_ways else 0, columns // per_word, COLUMNS)

    def load(self, matrix: Singles) -> None:
        pack(matrix, self.panels)
        if len(self.transposed):
            pack_transposed(matrix, self.transposed)

    def apply(self, rows: Singles, out: Singles) -> None:
        multiply(rows, self.panels, out)

    def apply_transposed(self, rows: Singles, out: Singles) -> None:
        multiply(rows, self.transposed, out)


@kernel(inline="always")
def _pair(first: np.float32, second: np.float32) -> np.float32:
    """One word that holds both numbers, rounded to bfloat16."""
    low = np.uint32(np.float32(first).view(np.uint32) + 0x8000) >> 16
    high = np.uint32(np.float32(second).view(np.uint32) + 0x8000) & 0xFFFF0000
    return np.uint32(low | high).view(np.float32)


@kernel
def pack(matrix: Singles, panels: Singles) -> None:
    """Lay `matrix` out as the right-hand side of `multiply`."""
    paired = panels.shape[1] < len(matrix)
    for k in range(panels.shape[1]):
        for panel in range(len(panels)):
            start = np.uintp(panel * COLUMNS)
            for j in range(np.uintp(panels.shape[2])):
                if paired:
                    panels[panel, k, j] = _pair(matrix[2 * k, start + j], matrix[2 * k + 1, start + j])
                else:
                    panels[panel, k, j] = matrix[k, start + j]


@kernel
def _pair_neighbours(rows: Singles, pairs: Singles) -> None:
    for i in range(len(rows)):
        for k in range(pairs.shape[1]):
            pairs[i, k] = _pair(rows[i, 2 * k], rows[i, 2 * k + 1])


@kernel
def pack_transposed(matrix: Singles, panels: Singles) -> None:
    """Lay `matrix.T` out as the right-hand side of `multiply`."""
    depth = panels.shape[1]
    pairs = np.empty((COLUMNS, depth), np.float32)
    for panel in range(len(panels)):
        rows = matrix[panel * COLUMNS : (panel + 1) * COLUMNS]
        if depth < matrix.shape[1]:
            _pair_neighbours(rows, pairs)
            rows = pairs
        for start in range(0, depth, 16):  # A cache line of each row at a time.
            for j in range(COLUMNS):
                for k in range(np.uintp(start), np.uintp(start + 16)):
                    panels[panel, k, j] = rows[j, k]


@kernel
def multiply(left: Singles, panels: Singles, out: Singles) -> None:
    """out = left @ the packed matrix."""
    paired = panels.shape[1] < left.shape[1]
    pairs = np.empty((min(len(left), _BLOCK_ROWS) if paired else 0, panels.shape[1]), np.float32)
    for start in range(0, len(left), _BLOCK_ROWS):
        block = left[start : start + _BLOCK_ROWS]
        if paired:
            _pair_neighbours(block, pairs)
        for panel in range(len(panels)):
            for row in range(0, len(block), ROWS):
                if paired:
                    pair_tile(pairs, row, panels, panel, out, start + row, False)
                else:
                    float_tile(block, row, panels, panel, out, start + row, False)


@kernel
def sum_outer_products(left: Singles, right: Singles, out: Singles, paired: bool) -> None:
    """out = left.T @ right: the gradient of a weight matrix, from its inputs and its outputs' gradients."""
    for start in range(0, len(left), _BLOCK_DEPTH):
        stop = min(start + _BLOCK_DEPTH, len(left))
        depth = (stop - start) // 2 if paired else stop - start
        left_panels = _empty_panels(left.shape[1], depth)
        right_panels = _empty_panels(right.shape[1], depth)
        pack(left[start:stop], left_panels)
        pack(right[start:stop], right_panels)
        for left_panel in range(len(left_panels)):
            block = left_panels[left_panel].T
            for panel in range(len(right_panels)):
                for row in range(0, COLUMNS, ROWS):
                    out_row = left_panel * COLUMNS + row
                    if paired:
                        pair_tile(block, row, right_panels, panel, out, out_row, start > 0)
                    else:
                        float_tile(block, row, right_panels, panel, out, out_row, start > 0)


@kernel
def _empty_panels(columns: int, depth: int) -> Singles:
    spare = np.empty(columns * depth + _CACHE_LINE, np.float32)
    start = -np.intp(spare.ctypes.data) % _CACHE_LINE // spare.itemsize
    return spare[start : start + columns * depth].reshape(columns // COLUMNS, depth, COLUMNS)
