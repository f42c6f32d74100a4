import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm.gru import activations
from lm.gru.matrix import Packed, sum_outer_products, zeros
from lm.gru.tile import HAS_BFLOAT16


@pytest.mark.parametrize("paired", sorted({False, HAS_BFLOAT16}))
@given(st.integers(1, 70), st.integers(1, 4), st.integers(1, 4))
def test_products_equal_numpys(paired, rows, depth, columns):
    """Small whole numbers are exact in bfloat16 too."""
    rows, depth, columns = 8 * rows, 32 * depth, 32 * columns
    rng = np.random.default_rng(rows)
    left, matrix, right = (
        rng.integers(-9, 10, shape).astype(np.float32)
        for shape in ((rows, depth), (depth, columns), (rows, columns))
    )
    packed = Packed(matrix.shape, paired, both_ways=True)
    packed.load(matrix)
    forwards, backwards, outer = (np.full_like(array, np.nan) for array in (right, left, matrix))
    packed.apply(left, forwards)
    packed.apply_transposed(right, backwards)
    sum_outer_products(left, right, outer, paired)
    assert np.array_equal(forwards, left @ matrix)
    assert np.array_equal(backwards, right @ matrix.T)
    assert np.array_equal(outer, left.T @ right)


def test_arrays_start_on_a_cache_line():
    assert all(zeros(size).ctypes.data % 64 == 0 for size in range(1, 40))


def test_softmax_is_accurate_and_never_zero():
    logits = np.random.default_rng(0).normal(0, 8, (20, 64)).astype(np.float32)
    exact = np.exp(logits.astype(float))
    found = logits.copy()
    activations.softmax(found, np.full(64, 3, np.float32))
    np.testing.assert_allclose(found, exact / exact.sum(1, keepdims=True), rtol=2e-5)
    extreme = np.float32([[1e4, -1e4]])
    activations.softmax(extreme, np.zeros(2, np.float32))
    assert extreme[0, 0] == 1
    assert 0 < extreme[0, 1] < 1e-29
