import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.numerics.curve import stack_curves, stacked_curve
from celweave.numerics.local_regression import local_fits, local_quadratics, radii
from celweave.numerics.loess import direct_loess, loess


def test_matches_r(recorded):
    logs, expected = np.log2(recorded("simulated_intensities")), recorded("loess")
    a, m = logs[:, 0], logs[:, 3] - logs[:, 0]
    np.testing.assert_allclose(loess(a, m)(a), expected[:, 0], atol=1e-10)
    np.testing.assert_allclose(loess(a, m, 0.3, 2, robust=False)(a), expected[:, 1], atol=1e-10)
    order = np.argsort(a)
    fitted = direct_loess(a[order], m[order, None])[:, 0]
    np.testing.assert_allclose(fitted, expected[order, 2], atol=1e-10)


@pytest.mark.parametrize("degree", [1, 2])
def test_recovers_a_polynomial_despite_outliers(signal, degree):
    truth = np.polyval([0.1, -1, 3][-degree - 1 :], signal)
    y = truth + np.where(np.arange(len(signal)) % 50 == 0, 30, 0)
    np.testing.assert_allclose(loess(signal, y, degree=degree)(signal), truth, atol=1e-8)


@given(
    x=st.lists(st.integers(0, 4), min_size=1, max_size=40),
    degree=st.sampled_from([1, 2]),
    span=st.sampled_from([0.1, 2 / 3, 1]),
)
def test_few_points_and_heavy_ties_give_a_sane_curve(x, degree, span):
    y = np.random.default_rng(1).uniform(10, 11, len(x))
    fitted = loess(x, y, span, degree)(np.array(x))
    assert ((fitted > 9) & (fitted < 12)).all()


@pytest.mark.parametrize("seed", range(4))
def test_local_fits_are_those_of_plain_weighted_least_squares(seed):
    rng, degree = np.random.default_rng(seed), 1 + seed % 2
    x, y, weights = np.sort(rng.normal(size=203)), rng.normal(size=(203, 3)), rng.random(203)
    at = np.sort(rng.uniform(-2, 2, 7))
    radius = radii(x, at, span=0.4)

    def plain(degree):
        distances = (x - at[:, None]) / radius[:, None]
        roots = np.sqrt(weights * (1 - np.abs(distances).clip(0, 1) ** 3) ** 3)
        fits = [np.polyfit(d, y, degree, w=w) for d, w in zip(distances, roots, strict=True)]
        return np.array(fits)[:, ::-1]

    fits, held = local_fits(x, y[:, 0].copy(), weights, at, radius, degree)
    assert held.all()
    np.testing.assert_allclose(fits, plain(degree)[:, :, 0], atol=1e-9)
    fitted = local_quadratics(x, y, weights, at, radius)
    np.testing.assert_allclose(fitted, plain(2)[:, 0], atol=1e-9)


def test_points_that_are_not_finite_are_left_out(signal):
    x, y = np.append(signal, [np.nan, 7, np.inf]), np.append(np.sin(signal), [1, np.nan, 1])
    np.testing.assert_array_equal(loess(x, y).pieces, loess(signal, np.sin(signal)).pieces)
    with pytest.raises(ValueError, match="no finite points"):
        loess([np.nan], [1])


def test_the_curve_is_flat_beyond_the_data_and_survives_stacking(signal):
    curves = [loess(signal, np.sin(signal), span) for span in (0.2, 1)]
    x = np.append(np.linspace(-50, 50, 999), np.nan)
    for index, curve in enumerate(curves):
        assert curve(-50) == curve(0)
        assert curve(50) == curve(20)
        np.testing.assert_array_equal(stacked_curve(stack_curves(curves), index)(x), curve(x))
