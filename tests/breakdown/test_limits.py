import numpy as np
import pytest

from celweave.breakdown import limits
from celweave.breakdown.trials import Candidate, clustered_outliers, scattered_outliers


@pytest.mark.parametrize(
    ("breakdown", "known"), [(0.1, 0.98), (0.2, 0.91), (0.4, 0.58), (0.5, 0.38)]
)
def test_precision_tends_to_the_asymptotic_efficiency(breakdown, known):
    limit = limits.precision_limit(breakdown)
    assert limit == pytest.approx(known, abs=0.005)
    simulated, error = limits.precision(Candidate("biweight", breakdown), 400, 1000, seed=1)
    assert abs(simulated - limit) < 3 * error


@pytest.mark.parametrize("draw", [scattered_outliers, clustered_outliers])
@pytest.mark.parametrize("estimator", [Candidate("biweight", 0.3), Candidate("spearman")])
def test_bisection_finds_what_trying_every_count_finds(estimator, draw):
    n, rng = 24, np.random.default_rng([1, 2, 24])
    points = limits.normal_pairs(rng, 200, n, limits.RHO)
    outliers = draw(rng, 200, n // 2)
    clean, count = estimator(points).mean(), -1
    while abs(estimator(points).mean() - clean) <= limits.TOLERATED_SHIFT:
        count += 1
        points[:, :, count] = outliers[:, :, count]
    assert limits.outliers_withstood(estimator, draw, n, 100, seed=1) == count


def test_the_practical_breakdown_rises_to_the_nominal_one():
    table = limits.simulate_limits(100, seed=1, own_size=12, own_breakdown=0.25)
    rows = table[table["estimator"] == "biweight_0.2"].set_index("n")
    assert rows["scattered_outliers"][[10, 12, 20, 50]].tolist() == [1, 2, 3, 9]
    assert rows["scattered_share"][500] == pytest.approx(0.2, abs=0.02)
    assert rows["clustered_share"][500] < 0.15
    own = table[table["n"] == 12].set_index("estimator")
    assert {"biweight_0.25", "biweight_0.5", "spearman"} < set(own.index)
    assert own.loc["pearson", "scattered_outliers"] == 0
