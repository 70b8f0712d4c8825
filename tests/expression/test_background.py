import numpy as np
import pytest
from scipy.special import erfcx

from celweave.errors import InputError
from celweave.expression.background import (
    background_parameters,
    check_background,
    correct_background,
    corrected_levels,
)
from celweave.expression.encode import encode


def test_matches_r(recorded):
    for values, expected in zip(
        recorded("simulated_intensities").T, recorded("background").T, strict=True
    ):
        array = encode(values)
        corrected = correct_background(array.levels, array.counts)[array.codes]
        np.testing.assert_allclose(corrected, expected, rtol=1e-10)


def test_probes_far_below_the_noise_stay_positive_and_in_order():
    random = np.random.default_rng(1)
    bulk = random.normal(5000, 10, 100_000) + random.exponential(50, 100_000)
    array = encode(np.append(bulk, [0, 4500, 4800, 4850, 4880]))
    mean, sd, rate = background_parameters(array.levels, array.counts)
    z = (array.levels - mean - rate * sd**2) / sd
    assert z[0] < -40  # where Φ underflows
    corrected = correct_background(array.levels, array.counts)
    expected = sd * (z + np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2)))
    np.testing.assert_allclose(corrected, expected, rtol=1e-9)
    assert corrected[0] > 0
    assert (np.diff(corrected) >= 0).all()


@pytest.mark.parametrize("values", [[0] * 50, [7] * 50, [5], [1, 2], [*range(50), np.nan]])
def test_arrays_with_no_background_to_measure_are_refused(values):
    array = encode(np.array(values, float))
    with pytest.raises(ValueError, match=r"probes|intensities"):
        correct_background(array.levels, array.counts)


def test_the_quick_check_refuses_exactly_the_scans_that_the_correction_refuses():
    def refuses(function, values):
        try:
            function(values, "a.CEL")
        except InputError:
            return True
        return False

    rng, refused = np.random.default_rng(1), 0
    for _ in range(150):
        values = rng.normal(100, 15, 5000) + rng.exponential(rng.choice([1, 200]), 5000)
        values = np.round(values * rng.choice([0.01, 0.1, 1, 10]))
        stuck = rng.random(5000) < rng.choice([0, 0.001, 0.01, 0.2, 0.9, 1])
        values[stuck] = rng.choice([0, values.min(), np.median(values), 65_535])
        expected = refuses(corrected_levels, encode(values))
        assert refuses(check_background, values) == expected
        refused += expected
    assert 15 < refused < 135
