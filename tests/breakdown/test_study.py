import numpy as np
import pandas as pd
import pytest

from celweave.breakdown.study import simulate_estimates, summarize_estimates
from celweave.breakdown.trials import relative_precision

KEYS = ["rho", "distribution", "n", "estimator"]
HER_REPETITIONS, OURS = 500, 2000


@pytest.fixture(scope="module")
def compared(data):
    """Each printed cell, with its distance from ours in standard errors of the difference."""
    printed = pd.read_csv(data.parent / "papers/owen_tables.tsv", sep="\t", dtype={"n": str})
    printed["estimator"] = printed["estimator"].str.replace("biwt_r", "biweight_")
    ours = summarize_estimates(simulate_estimates(OURS, seed=1))
    cells = printed.merge(ours, on=KEYS, validate="many_to_one")
    assert len(cells) == 216
    cells = cells[(cells["table"] == "A.1") | (cells["estimator"] != "pearson")]
    is_bias = cells["table"] == "A.1"
    # An efficiency is a ratio, so its error is nearer to normal on a log scale.
    difference = np.log(cells["printed"].abs() / cells["efficiency"])
    difference = difference.mask(is_bias, cells["printed"] - cells["bias"])
    error = (cells["efficiency_se"] / cells["efficiency"]).mask(is_bias, cells["bias_se"])
    return cells.assign(
        z=difference / (error * np.sqrt(1 + OURS / HER_REPETITIONS)),
        misprint=cells["note"].str.startswith("misprint", na=False),
    )


@pytest.mark.parametrize(("table", "count"), [("A.1", 104), ("A.2", 81)])
def test_owens_tables_are_reproduced_within_monte_carlo_error(compared, table, count):
    z = compared.loc[(compared["table"] == table) & ~compared["misprint"], "z"]
    assert len(z) == count
    assert z.abs().max() < 3.5  # the largest of 185 normal errors stays below this 9 times in 10
    assert 0.6 < np.sqrt((z**2).mean()) < 1.4


def test_the_four_misprints_stand_out(compared):
    assert (compared.loc[compared["misprint"], "z"].abs() > 10).tolist() == [True] * 4


def test_her_conclusions_hold():
    study = summarize_estimates(simulate_estimates(200, seed=2)).set_index(KEYS).loc[0.8]
    bias, efficiency = study["bias"], study["efficiency"]
    assert efficiency["normal", "all", "biweight_0.1"] > 0.97
    assert efficiency["normal", "all", "biweight_0.4"] < 0.8
    assert bias["one_wild", "500", "pearson"] < -0.3
    assert abs(bias["one_wild", "20", "biweight_0.1"]) < 0.03
    assert bias["random20", "20", "biweight_0.2"] < -0.45
    assert abs(bias["random20", "500", "biweight_0.2"]) < 0.05
    assert abs(bias["random20", "20", "biweight_0.4"]) < 0.05


def test_a_studys_own_size_and_threads_change_no_other_row():
    plain = summarize_estimates(simulate_estimates(20, seed=1))
    extended = summarize_estimates(simulate_estimates(20, seed=1, own_size=12, threads=2))
    assert (extended["n"] == "12").sum() == 36
    pd.testing.assert_frame_equal(extended[extended["n"] != "12"].reset_index(drop=True), plain)
    assert not plain.equals(summarize_estimates(simulate_estimates(20, seed=2)))


def test_the_error_of_a_precision_matches_its_spread():
    pearson, noise = np.random.default_rng(1).standard_normal((2, 1000, 400))
    ratios, errors = np.transpose([*map(relative_precision, pearson + noise, pearson, strict=True)])
    assert ratios.mean() == pytest.approx(0.5, abs=0.01)
    assert errors.mean() == pytest.approx(ratios.std(), rel=0.1)
