"""The kernels against the plain definition, and the properties of a correlation."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.correlation.biweight.cpu import solve_paired
from celweave.correlation.biweight.estimators import ESTIMATORS
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.pair import fit_pair
from celweave.correlation.biweight.paired import paired
from celweave.numerics.standardize import by_median
from tests.correlation import plain
from tests.correlation.support import distance, errors_against_float64

seeds, samples = st.integers(0, 10**6), st.integers(14, 60)
breakdowns, estimators = st.floats(0.01, 0.5), st.sampled_from(ESTIMATORS)


@given(seeds, samples, breakdowns)
def test_both_solvers_follow_the_definition(seed, n, breakdown):
    x, y = plain.messy(2, n, seed)
    r, center, covariance, weights = plain.biweight(x, y, breakdown)
    fit = fit_pair(x, y, breakdown)
    assert fit.correlation == pytest.approx(r, abs=1e-6)
    assert fit.center == pytest.approx(center, abs=1e-6)
    assert fit.covariance == pytest.approx(covariance, rel=1e-5, abs=1e-6)
    assert np.array_equal(np.isnan(fit.weights), np.isnan(x + y))
    assert fit.weights[~np.isnan(x + y)] == pytest.approx(weights, abs=1e-6)
    assert paired(x[None], y[None], breakdown=breakdown)[0] == pytest.approx(r, abs=1e-4)


def test_the_covariance_is_consistent_at_the_normal():
    truth = np.array([[4, 1.2], [1.2, 1]])
    x, y = np.random.default_rng(1).multivariate_normal([5, -2], truth, 40_000).T
    assert fit_pair(x, y, 0.33).covariance == pytest.approx(truth, rel=0.03)


@pytest.mark.parametrize("breakdown", [1e-6, 0.01, 0.2, 0.4])
@pytest.mark.parametrize("kind", ["messy", "heavy tails", "huge", "ties", "tight", "two groups"])
def test_the_fast_path_holds_on_hard_data(kind, breakdown):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(110, 20))
    x = {
        "messy": plain.messy(110, 20, missing=0.2),
        "heavy tails": rng.standard_cauchy(noise.shape),
        "huge": noise * 10 ** (rng.uniform(0, 40, noise.shape) * (rng.random(noise.shape) < 0.1)),
        "ties": np.round(1.5 * noise),
        "tight": noise[0] + noise * 10 ** rng.uniform(-7, -1, (110, 1)),
        "two groups": noise + rng.normal(0, 20, (110, 1)) * (np.arange(20) < 7),
    }[kind]
    assert np.mean(errors_against_float64(x, breakdown) <= 1e-4) >= 0.999


def test_missing_values_stay_on_the_fast_path():
    scores = by_median(plain.messy(2000, 40, missing=0.2)).scores
    assert not np.isnan(solve_paired(scores[:1000], scores[1000:], 0.2)).any()


@pytest.mark.parametrize("estimator", ["pearson", "spearman"])
def test_classical_measures_use_pairwise_complete_samples(estimator):
    x = np.round(plain.messy(300, 15, missing=0.02), 1)
    expected = pd.DataFrame(x.T).corr(estimator).to_numpy()
    assert Correlator(x, estimator).matrix() == pytest.approx(expected, abs=2e-7)
    assert paired(x[:-1], x[1:], estimator) == pytest.approx(np.diag(expected, 1), abs=1e-12)


@given(seeds, samples, breakdowns, estimators)
def test_symmetry_range_and_invariance(seed, n, breakdown, estimator):
    def correlate(values):
        return Correlator(values, estimator, breakdown).matrix()

    rng, x = np.random.default_rng(seed), plain.messy(6, n, seed)
    r = correlate(x)
    assert np.array_equal(r, r.T)
    assert (abs(r) <= 1).all()
    assert (np.diag(r) == 1).all()
    signs = rng.choice([-1, 1], (6, 1))
    moved = (x + rng.normal(0, 1000, (6, 1))) * signs * 10 ** rng.uniform(-30, 30, (6, 1))
    assert correlate(moved) * signs * signs.T == pytest.approx(r, abs=1e-4)
    assert correlate(x[:, rng.permutation(n)]) == pytest.approx(r, abs=1e-4)
    assert correlate(x[::-1])[::-1, ::-1] == pytest.approx(r, abs=1e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_threads_and_blocks_change_no_bit(estimator):
    x = plain.messy(560, 12, missing=0.01)
    x[100], x[530] = 3, -x[7]
    r = Correlator(x, estimator, 0.4).matrix()
    threaded = Correlator(x, estimator, 0.4, threads=3)
    assert np.array_equal(r, r.T, equal_nan=True)
    assert np.array_equal(threaded.matrix(), r, equal_nan=True)
    for tile in [np.s_[3:4, 0:560], np.s_[250:555, 5:271], np.s_[553:560, 1:560]]:
        assert np.array_equal(threaded.tile(tile)[0], r[tile], equal_nan=True)


@pytest.mark.parametrize("n", [12, 37])
def test_paired_gives_the_bits_of_the_matrix(n):
    x = plain.messy(130, n)
    i, j = np.triu_indices(len(x), 1)
    r = paired(x[i], x[j], breakdown=0.4).astype(np.float32)
    assert np.array_equal(r, Correlator(x, breakdown=0.4).matrix()[i, j], equal_nan=True)


def test_more_pairs_than_float32_can_number_are_solved_in_parts(monkeypatch):
    x = plain.messy(70, 12)
    expected = Correlator(x).matrix()
    monkeypatch.setattr("celweave.correlation.biweight.cpu._MOST_PLACES", 1024)
    assert np.array_equal(Correlator(x).matrix(), expected, equal_nan=True)


@pytest.mark.slow
def test_a_cpu_without_vector_shuffles_agrees(tmp_path):
    x = plain.messy(50, 20)
    np.save(tmp_path / "x.npy", x)
    code = "import celweave, numpy as np; np.save('r', celweave.biweight_cor(np.load('x.npy')))"
    plainest = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=plainest, check=True)
    assert distance(np.load(tmp_path / "r.npy"), Correlator(x).matrix()).max() < 1e-4
