import numpy as np
import pytest

from celweave.comparison.baseline import (
    between_groups,
    log_ratios,
    mean_densities,
    most_different,
    sensitivity_table,
)
from celweave.comparison.slopes import log_doses

GROUPS = [[0, 1], [2, 3]]
DOSES = log_doses([[8, 8, 2, 2], [1, 1, 8, 8], [0, 0, 4, 4]])  # ratios 2, -3 and unknown
FOLDS = log_ratios(DOSES, *GROUPS)


def run(spreads, ratios):
    """Three spikes with these ratios, then probesets whose replicates differ by `spreads`."""
    return 7 + np.array([[r, r, 0, 0] for r in ratios] + [[0, s, 5, 5 + s] for s in spreads], float)


RUNS = {
    ("nonlinear", "a"): run([1, 3, 1, 9], [1.9, -1, 9]),
    ("quantile", ""): run([2, 2, 2, 6], [1.5, -2.75, 9]),
    ("none", ""): run([4, 4, 4, 4], [1, -2, 9]),
}


def test_table_two_by_hand():
    table = sensitivity_table(RUNS, GROUPS, [0, 1, 2], FOLDS)
    expected = [
        [75, 50, 2.1, 1, 1, 2],
        [75, np.nan, 0.75, 2, np.nan, 2],
        [np.nan, np.nan, 2, np.nan, np.nan, 2],
    ]
    np.testing.assert_allclose(table.iloc[:, 2:8], expected)


def test_the_columns_are_the_papers(data):
    header = (data.parent / "papers/bolstad_table2.tsv").read_text().splitlines()[0]
    assert set(header.split("\t")) <= set(sensitivity_table(RUNS, GROUPS, [0, 1, 2], FOLDS))


def test_without_spikes_bias_is_missing_not_zero():
    table = sensitivity_table(RUNS, GROUPS, [], np.empty(0))
    assert table.filter(like="bias").isna().all(axis=None)
    assert table.pct_lower_var_than_unnormalized[:2].notna().all()


def test_figures_seven_and_eight_by_hand():
    values = RUNS["quantile", ""]
    points = between_groups(values, list("abcdefg"), GROUPS, [0, 1, 2], FOLDS)
    assert points.m.tolist() == [1.5, -2.75, 9, -5, -5, -5, -5]
    assert points.a[3] == 10.5
    assert points.spike.sum() == 3
    assert points.expected_m.dropna().tolist() == [2, -3]
    curve = mean_densities({("quantile", ""): values})
    assert np.average(curve["mean"], weights=curve.density) == pytest.approx(values.mean())


def test_the_default_groups_differ_most():
    groups, together = [[0, 1], [2, 3], [4, 5]], [list(range(6))]
    differences, no_spikes = np.array([[0.0, 1, -3]]), np.empty((0, 6))
    assert most_different(groups, no_spikes, differences, together) == (1, 2)
    spikes = log_doses([[1, 1, 64, 64, 8, 8]])
    assert most_different(groups, spikes, differences, together) == (0, 1)
    assert most_different(groups, spikes, differences, [[0, 1, 4, 5], [2, 3]]) == (0, 2)
