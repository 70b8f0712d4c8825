import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.numerics.binning import linear_bins


@given(st.lists(st.tuples(st.floats(0, 9), st.integers(1, 50)), min_size=1))
def test_each_weight_is_shared_by_nearness(points):
    positions, weights = np.array(points).T
    nearness = np.maximum(0, 1 - abs(positions[:, None] - np.arange(10)))
    assert linear_bins(positions, weights, 10) == pytest.approx(weights @ nearness, abs=1e-9)
