"""The measures of stability."""

import numpy as np
import pytest

from celweave.network.stability import adjusted_rand_index


def test_adjusted_rand_index():
    a = np.array([0, 0, 1, 2])
    assert adjusted_rand_index(a, np.array([5, 5, 0, 1])) == 1
    assert adjusted_rand_index(a, np.array([0, 0, 1, 1])) == pytest.approx(4 / 7)
    assert adjusted_rand_index(a, np.zeros(4, int)) == 0
