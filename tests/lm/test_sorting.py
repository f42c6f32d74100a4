import numpy as np
import pytest

from lm.sorting import radix_sorted


@pytest.mark.parametrize("size", [0, 1, 2, 5000])
@pytest.mark.parametrize(("low", "high"), [(0, 0), (7, 8), (0, 11), (3, 15), (15, 42), (28, 56), (0, 62)])
def test_it_agrees_with_numpys_stable_sort(size, low, high):
    keys = np.random.default_rng(size).integers(0, 1 << high, size)
    expected = keys[np.argsort(keys >> low, kind="stable")]
    assert radix_sorted(keys, low, high).tolist() == expected.tolist()
