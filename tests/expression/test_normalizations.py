"""Each method against R's recorded output, or against a distortion whose undoing is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, trim_mean

from celweave import normalize
from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.normalize.fitted import Options, fit, map_levels
from celweave.expression.normalize.invariant_set import invariant_set
from celweave.settings.methods import METHODS

CURVED = [name for name, method in METHODS.items() if method.uses_subset]


def test_quantile_matches_r_with_ties_and_missing_values(recorded):
    x, expected = recorded("simulated_intensities"), recorded("quantile_missing")
    np.testing.assert_allclose(normalize(x), recorded("quantile"), rtol=1e-11)
    x[np.isnan(expected)] = np.nan
    np.testing.assert_allclose(normalize(x), expected, rtol=1e-11)


@given(st.integers(1, 50), st.integers(1, 4), st.sampled_from([0, 12]))
def test_quantile_matches_the_plain_version(probes, arrays, decimals):
    x = np.random.default_rng(probes).normal(0, 3, (probes, arrays)).round(decimals)
    expected = np.interp(rankdata(x, axis=0) - 1, np.arange(probes), np.sort(x, 0).mean(1))
    np.testing.assert_allclose(normalize(x), expected, atol=1e-12)


def test_quantile_treats_levels_that_became_equal_as_ties():
    tied = CodedArray(np.array([1.0, 1, 2, 3]), np.ones(4, int), np.arange(4))
    model = fit("quantile", [tied, encode(np.array([1.0, 3, 6, 9]))], Options())
    assert map_levels("quantile", model, 0, tied).tolist() == [1.5, 1.5, 4, 6]


def test_invariant_set_matches_r(recorded):
    arrays = [encode(column) for column in recorded("simulated_intensities").T]
    np.testing.assert_array_equal(invariant_set(arrays, size=200), recorded("invariant_set"))


@pytest.mark.parametrize("count", [1, 3])
def test_invariant_set_stays_small_when_all_ranks_agree(signal, count):
    chosen = invariant_set([encode(signal * (i + 1)) for i in range(count)], size=500)
    assert len(chosen) == 500
    assert np.ptp(signal[chosen]) == np.ptp(signal)


@pytest.mark.parametrize("method", ["cyclic_loess", "contrast"])
def test_matches_r_on_the_same_subset(recorded, method):
    subset = recorded("invariant_set").astype(int)
    found = normalize(recorded("simulated_intensities"), method, subset=subset)
    np.testing.assert_allclose(found, recorded(method), rtol=1e-9)


def test_scaling_undoes_factors_and_takes_the_lower_middle_array(signal):
    x = 2 ** signal[:, None] * [3, 0.5, 1, 2]
    np.testing.assert_allclose(normalize(x, "scaling"), x[:, [2] * 4], rtol=1e-12)


@pytest.mark.parametrize("baseline", [1, "probewise_mean", "probewise_median"])
@pytest.mark.parametrize("probes", [None, np.arange(0, 600, 3)])
def test_scaling_equalizes_trimmed_means(recorded, baseline, probes):
    x, rows = recorded("simulated_intensities"), slice(None) if probes is None else probes
    bases = {1: x[:, 1], "probewise_mean": x.mean(1), "probewise_median": np.median(x, 1)}
    expected = x * trim_mean(bases[baseline][rows], 0.02) / trim_mean(x[rows], 0.02)
    found = normalize(x, "scaling", baseline=baseline, scaling_probes=probes)
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@pytest.mark.parametrize("baseline", ["median_array", 1, "probewise_median"])
def test_nonlinear_undoes_a_power_law_exactly(signal, baseline):
    x = 2 ** np.column_stack([0.8 * signal, signal, 1.2 * signal + 1])
    np.testing.assert_allclose(normalize(x, "nonlinear", baseline=baseline), x[:, [1] * 3])


@pytest.mark.parametrize("method", CURVED)
def test_a_bend_is_undone_and_changed_genes_are_kept(signal, method):
    noise = np.random.default_rng(2).normal(0, 0.05, (len(signal), 3))
    changed = np.arange(len(signal)) % 20 == 0
    other = signal + 2 * changed
    logs = np.column_stack([signal, signal + 0.5, other + 0.02 * (other - 5) ** 2]) + noise
    found = np.log2(normalize(2**logs, method, baseline=0))
    m = found[:, 2] - found[:, 0]
    for band in np.array_split(np.argsort(signal), 10):
        assert abs(np.median(m[band])) < 0.03
    assert np.median(m[changed]) == pytest.approx(2, abs=0.2)


@given(st.integers(0, 999))
def test_nonlinear_never_reverses_order_even_if_the_data_do(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(3, 14, 300)
    logs = np.column_stack([8 + 4 * np.sin(x * random.uniform(0.2, 2)), x])
    found = normalize(2**logs, "nonlinear", baseline=0)[:, 1]
    assert (np.diff(found[np.argsort(x)]) > 0).all()


@pytest.mark.parametrize("method", CURVED)
def test_no_wild_extrapolation_far_from_the_subset(signal, method):
    logs = signal[:2000, None] + np.random.default_rng(3).normal(0, 0.1, (2000, 3))
    logs[:, 0] += 0.3 * np.sin(2 * logs[:, 0])
    logs[:2] = [[-20], [40]]
    found = normalize(2**logs, method, baseline=1, subset=(logs[:, 1] > 6) & (logs[:, 1] < 8))
    assert np.abs(np.log2(found) - logs).max() < 2.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("probes", [1, 2, 5, 300])
def test_one_array_or_copies_of_it_are_left_alone(signal, method, probes):
    for copies in (1, 2):
        x = np.tile(2 ** signal[:probes, None], copies)
        np.testing.assert_allclose(normalize(x, method), x, rtol=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("baseline", ["median_array", "probewise_mean", "probewise_median"])
def test_missing_values_stay_missing_and_move_the_rest_little(recorded, method, baseline):
    x = recorded("simulated_intensities")
    whole = normalize(x, method, baseline=baseline)
    x[5], x[[40, 200, 300], [0, 1, 3]], x[x[:, 0].argmax(), 1] = np.nan, np.nan, np.nan
    found = normalize(x, method, baseline=baseline)
    np.testing.assert_array_equal(np.isnan(found), np.isnan(x))
    assert np.nanquantile(np.abs(np.log2(found / whole)), 0.95) < 0.1
