from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.numerics.absolute_median import absolute_median
from celweave.qc.probes.probe_level_model import fit_probe_level_model
from celweave.qc.probes.relative import fit_relative
from tests.oracle import run_r
from tests.qc.r_model import R_FITS, read_r_fits, write_for_r
from tests.qc.studies import real_arrays

FITS = Path(__file__).parents[1] / "fixtures/qc/simulated_fits.tsv"


def plain_fit(values):
    """The textbook form, with the whole design matrix. `values` is arrays x probes."""
    arrays, probes = values.shape
    sum_to_zero = np.vstack([np.eye(probes - 1), -np.ones(probes - 1)])
    x = np.hstack([np.repeat(np.eye(arrays), probes, axis=0), np.tile(sum_to_zero, (arrays, 1))])
    y, weights = values.ravel(), np.ones(values.size)
    estimates = np.linalg.lstsq(x, y)[0]
    residuals = y - x @ estimates
    for _ in range(20):
        scale = np.median(abs(residuals)) / 0.6745
        if scale < 1e-10:
            break
        weights = 1.345 * scale / np.maximum(abs(residuals), 1.345 * scale)
        estimates = np.linalg.solve(x.T * weights @ x, x.T * weights @ y)
        before, residuals = residuals, y - x @ estimates
        if np.linalg.norm(residuals - before) < 1e-4 * np.linalg.norm(before):
            break
    variance = weights @ residuals**2 / (len(y) - x.shape[1])
    errors = np.sqrt(np.diag(np.linalg.inv(x.T * weights @ x)) * variance)
    return estimates[:arrays], errors[:arrays], sum_to_zero @ estimates[arrays:]


def simulated(seed, arrays, probes):
    rng = np.random.default_rng(seed)
    noise = 0.2 * rng.standard_t(2, (arrays, probes))
    return 8 + rng.normal(size=(arrays, 1)) + rng.normal(size=probes) + noise


def fit_one(values):
    fit = fit_probe_level_model(values, np.array([0, values.shape[1]]))
    return fit.effects[0], fit.errors[0], fit.probe_effects


@given(st.integers(0, 10**6), st.integers(2, 70), st.integers(2, 40), st.sampled_from([1, 12]))
def test_agrees_with_the_plain_version(seed, arrays, probes, decimals):
    values = simulated(seed, arrays, probes).round(decimals)
    for ours, plain in zip(fit_one(values), plain_fit(values), strict=True):
        np.testing.assert_allclose(ours, plain, rtol=0, atol=1e-9)


def test_agrees_with_stored_fits_from_r():
    lines = [line.split("\t")[2] for line in FITS.read_text().splitlines()]
    assert len(lines) == 28
    for start in range(0, len(lines), 4):
        values, *expected = (np.array(line.split(), float) for line in lines[start : start + 4])
        for ours, theirs in zip(
            fit_one(values.reshape(len(expected[0]), -1)), expected, strict=True
        ):
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("study", ["hgfocus", "latin_square"])
def test_agrees_with_r_on_every_real_probeset(data, tmp_path, study):
    arrays = real_arrays(data / study)
    write_for_r(tmp_path, arrays.values, arrays.layout.offsets)
    run_r(R_FITS, tmp_path)
    effects, errors = read_r_fits(tmp_path, len(arrays.values))
    fit = fit_probe_level_model(arrays.values, arrays.layout.offsets)
    np.testing.assert_allclose(fit.effects, effects, rtol=0, atol=1e-6)
    np.testing.assert_allclose(fit.errors, errors, rtol=0, atol=1e-6)


def test_one_probe_or_one_array_has_effects_and_no_errors():
    values = simulated(1, 5, 4)
    effects, errors, _ = fit_one(values[:, :1])
    np.testing.assert_allclose(effects, values[:, 0])
    assert np.isnan(errors).all()
    effects, errors, _ = fit_one(values[:1])
    np.testing.assert_allclose(effects, [values[0].mean()])
    assert np.isnan(errors).all()


def test_a_perfect_fit_has_no_nuse():
    values = np.add.outer([7.1, 8.3, 9.2], [0.3, 0.1, -0.4])
    fit = fit_relative(values, np.array([0, 3]))
    np.testing.assert_allclose(fit.rle[:, 0], [-1.2, 0, 0.9], atol=1e-6)
    assert np.isnan(fit.nuse).all()


def test_rle_and_nuse_follow_their_definitions():
    values = simulated(2, 6, 11)
    effects, errors, probe_effects = plain_fit(values)
    fit = fit_relative(values, np.array([0, 11]))
    np.testing.assert_allclose(fit.rle[:, 0], effects - np.median(effects), atol=1e-6)
    np.testing.assert_allclose(fit.nuse[:, 0], errors / np.median(errors), atol=1e-6)
    np.testing.assert_allclose(fit.typical + fit.rle, effects[:, None] + probe_effects, atol=1e-6)


def test_a_probeset_has_the_same_bits_in_any_company_and_on_any_threads():
    offsets = np.r_[0, np.cumsum(np.random.default_rng(3).integers(1, 120, 200))]
    values = simulated(3, 75, offsets[-1])
    whole = fit_probe_level_model(values, offsets, threads=3)
    for i in range(0, 200, 7):
        effects, errors, _ = fit_one(values[:, offsets[i] : offsets[i + 1]])
        np.testing.assert_array_equal(whole.effects[i], effects)
        np.testing.assert_array_equal(whole.errors[i], errors)


@pytest.mark.parametrize("offsets", [[0, 5], [1, 4], [0, 2, 2, 4]])
def test_offsets_must_cover_the_block(offsets):
    with pytest.raises(ValueError, match="offsets"):
        fit_probe_level_model(np.ones((3, 4)), np.array(offsets))


@pytest.mark.parametrize("guess", [0.0, 1e-300, 0.7, 1e300])
def test_absolute_median_is_exact(guess):
    rng = np.random.default_rng(4)
    for n in [*range(1, 40), 1000, 1001]:
        tails = rng.standard_cauchy(n) ** 3
        for values in (tails, tails.round(), tails * (rng.random(n) < 0.5), np.full(n, -2.0)):
            assert absolute_median(values, guess) == np.median(abs(values))
