import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.expression import median_polish as polish_module
from celweave.expression.median_polish import median_polish
from celweave.numerics.medians import medians


def plain_polish(z):
    """One probeset, probes x arrays."""
    z, probes, arrays, previous = z.copy(), 0, 0, 0
    for _ in range(10):
        step = np.median(z, axis=1)
        z, probes = z - step[:, None], probes + step
        step = np.median(z, axis=0)
        z, arrays = z - step, arrays + step
        total = np.abs(z).sum()
        if total == 0 or abs(total - previous) < 0.01 * total:
            break
        previous = total
    return arrays + np.median(probes)


@pytest.mark.parametrize("length", [*range(1, 35), 84, 256, 257, 1000])
def test_medians_along_each_axis(length):
    values = np.random.default_rng(length).normal(size=(length, 7, 30)).round(2)
    for axis in range(3):
        turned = np.moveaxis(values, 0, axis).copy()
        found = medians(turned, axis, np.empty(2 * values.size))
        np.testing.assert_array_equal(found, np.median(turned, axis, keepdims=True))


@given(
    arrays=st.sampled_from([1, 2, 3, 6, 32, 33, 300]),
    sizes=st.lists(st.sampled_from([1, 2, 3, 4, 11, 16, 33, 84, 300]), min_size=1, max_size=8),
    decimals=st.sampled_from([0, 9]),
    seed=st.integers(0, 99),
)
def test_matches_the_plain_version(arrays, sizes, decimals, seed):
    offsets = np.cumsum([0, *sizes])
    block = (8 + np.random.default_rng(seed).standard_t(3, (arrays, offsets[-1]))).round(decimals)
    before = block.copy()
    expected = [plain_polish(part) for part in np.split(block.T, offsets[1:-1])]
    np.testing.assert_allclose(median_polish(block, offsets), expected, rtol=0, atol=1e-12)
    np.testing.assert_array_equal(block, before)


@pytest.mark.parametrize("arrays", [5, 40])
def test_tiles_and_threads_change_nothing(arrays, monkeypatch):
    block, offsets = np.random.default_rng(1).normal(size=(arrays, 1100)), np.arange(101) * 11
    whole = median_polish(block, offsets)
    monkeypatch.setattr(polish_module, "_TILE_VALUES", 400)
    np.testing.assert_array_equal(median_polish(block, offsets, threads=3), whole)
