import numpy as np
import pytest

import celweave
from celweave.expression.report.preparation import preparation_notes
from celweave.formats.matrix import read_matrix
from celweave.simulate.counts import simulate_counts
from celweave.simulate.network import simulate_expression
from tests.expression.matrix.test_scale import prepared

RNG = np.random.default_rng(0)
LOGS, _ = simulate_expression(1200, 20)
SHIFTS = RNG.normal(0, 0.4, 20)
CENTRED = LOGS - LOGS.mean(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "values", [LOGS + SHIFTS, (LOGS + SHIFTS) / 3.32, 8 + (LOGS - 8) * 2**SHIFTS]
)
def test_samples_that_plainly_differ_get_quantiles_and_it_is_said_first(values):
    values = np.where(RNG.random(values.shape) < 0.01, np.nan, values)
    result = prepared(values)
    np.testing.assert_allclose(result.expression.values, celweave.normalize(values))
    assert "normalized by quantiles" in preparation_notes(result.record)[0]
    untouched = prepared(values, normalization="none")
    np.testing.assert_array_equal(untouched.expression.values, values)
    assert "were not normalized" in preparation_notes(untouched.record)[0]


@pytest.mark.parametrize("values", [LOGS, CENTRED + SHIFTS, (LOGS + SHIFTS)[:300]])
def test_normalized_data_log_ratios_and_panels_are_left_alone(values):
    result = prepared(values)
    np.testing.assert_array_equal(result.expression.values, values)
    assert preparation_notes(result.record) == []
    assert np.ptp(prepared(values, normalization="quantile").expression.values.mean(axis=0)) < 1e-9


def test_logs_of_raw_counts_are_normalized_and_their_zeros_stay():
    counts = simulate_counts(RNG.lognormal(0, 4, 3000), np.geomspace(0.5, 2, 20), 0.1)
    result = prepared(np.log2(counts + 1))
    assert result.record.quantiles
    assert not result.expression.values[counts == 0].any()


@pytest.mark.parametrize(
    ("name", "normalized"),
    [("golub", True), ("bladder", False), ("flu", False), ("liver", False)],
)
def test_real_matrices(data, name, normalized):
    matrix = read_matrix(data / f"matrices/{name}_expression.tsv.gz")
    assert prepared(matrix.values).record.quantiles == normalized
