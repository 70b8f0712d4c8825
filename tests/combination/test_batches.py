"""An adjustment uses up some of the samples' worth, also in a consensus and its conditions."""

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.simulate.network import simulate_expression


def conditions_of(values, batches, groups):
    values = values + np.random.default_rng(9).normal(0, 2, (len(values), 24))[:, batches]
    sheet = pd.DataFrame({"group": groups, "batch": [f"b{b}" for b in batches]})
    expression = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    settings = {"compare_by": "group", "correlation": "pearson", "permutations": 20, "threads": 1}
    return celweave.coexpression(expression, sheet.add_prefix("s", axis=0), **settings).conditions


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3])
def test_noise_in_small_batches_has_no_modules(size):
    values = np.random.default_rng(0).normal(8, 1, (1000, 24))
    found = conditions_of(values, np.arange(24) // size, ["a", "b"] * 12)
    assert found.network.modules.empty
    assert found.studies["modules"].tolist() == [0, 0]


@pytest.mark.slow
def test_modules_are_found_though_each_batch_has_one_sample_of_each_condition():
    values, _ = simulate_expression(300, 48, n_modules=3)
    found = conditions_of(values, np.arange(48) // 2, ["a", "b"] * 24)
    assert len(found.network.modules) == 3
    assert found.studies["modules"].tolist() == [3, 3]
