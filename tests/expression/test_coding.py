import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from celweave.expression.coded import doubled_ranks, intensities, quantiles
from celweave.expression.encode import encode


def check_coding(values):
    array = encode(values)
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    np.testing.assert_array_equal(array.levels, levels)
    np.testing.assert_array_equal(array.counts, counts)
    np.testing.assert_array_equal(array.codes, codes)
    assert array.levels.dtype == np.float64
    assert array.codes.dtype == (np.uint16 if len(levels) <= 65_536 else np.uint32)


@given(arrays(st.sampled_from([np.float32, np.float64, np.uint16]), st.integers(1, 60)))
def test_any_values_are_coded_exactly(values):
    check_coding(values)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("decimals", [0, 1, 3, 12])
def test_scanner_like_values(dtype, decimals):
    check_coding(np.random.default_rng(1).lognormal(5, 1, 70_000).round(decimals).astype(dtype))


@pytest.mark.parametrize("last", [np.nan, -np.nan, -3, 1e30, 5 + 1e-15, 5.5])
def test_one_odd_value_after_many_round_ones(last):
    check_coding(np.append(np.arange(5000.0) % 700, last))


@pytest.mark.parametrize("count", [65_536, 65_537])
def test_codes_widen_just_in_time(count):
    check_coding(np.arange(count, dtype=np.float32)[::-1])


def test_values_that_differ_only_in_their_last_bits():
    check_coding(1 + np.random.default_rng(1).integers(0, 500, 3000) * 2.0**-52)


@given(arrays(np.float64, st.integers(1, 60), elements=st.integers(0, 30)))
def test_ranks_and_quantiles_when_neighbouring_levels_tie(values):
    array = encode(values)
    levels, shares = array.levels // 3, [0, 0.25, 0.5, 0.9, 1]
    ranks = doubled_ranks(levels, array.counts)[array.codes] / 2 + 1
    np.testing.assert_array_equal(ranks, rankdata(intensities(array) // 3))
    np.testing.assert_allclose(
        quantiles(levels, array.counts, shares), np.quantile(values // 3, shares)
    )
