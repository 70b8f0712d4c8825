"""Each statistic, on a case whose answer is known without it."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.comparison.densities import POSITIONS, density
from celweave.comparison.measure import measure_expression, measure_probes
from celweave.comparison.pairwise import ma_distances
from celweave.comparison.sampling import sample_pairs
from celweave.comparison.setup import Setup
from celweave.comparison.slopes import dilution_fits, log_doses
from celweave.comparison.smoothing import GRID, smoothed
from celweave.comparison.spike_in import spike_in_slopes
from celweave.comparison.tabulate import variance_ratio_table
from celweave.comparison.variance import replicate_moments, variance_ratios
from celweave.formats.results import read_result
from tests.oracle import run_r


def setup_of(n, **fields):
    plain = {"groups": [], "spikes": {}, "amounts": [], "series": [], "max_pairs": 100, "seed": 1}
    return Setup(**plain | {"batches": [list(range(n))]} | fields)


def measure(values, **fields):
    names = [f"p{i}" for i in range(len(values))]
    return measure_expression([values], names, setup_of(values.shape[1], **fields))


def test_density_of_a_normal_sample():
    values = np.random.default_rng(0).normal(7, 1.5, 200_000)
    variance = 1.5**2 + 0.15**2  # the kernel adds its own
    expected = np.exp(-((POSITIONS - 7) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
    assert np.abs(density(values) - expected).max() < 0.004
    assert np.trapezoid(density(values), POSITIONS) == pytest.approx(1)


def test_probe_ma_smoother_finds_a_known_line():
    a = np.linspace(2, 12, 500)
    m = 0.1 * a - 0.5
    found = measure_probes({0: a + m / 2, 1: a - m / 2}, setup_of(2))
    curve = found["ma_curves"][0]
    drawn = np.isfinite(curve)
    assert GRID[drawn][[0, -1]].tolist() == [2.25, 11.75]
    assert curve[drawn] == pytest.approx(0.1 * GRID[drawn] - 0.5, abs=1e-9)
    assert found["ma_points"][0] == pytest.approx(np.array([a, m]))


def test_pooled_variance_by_hand():
    values = np.array([[1.0, 4.0, 3.0, 99.0, 5.0, 6.0]])  # the 99 is in no group
    (log_mean, log_variance), (mean, variance) = replicate_moments(values, [[0, 2], [1, 4, 5]])
    assert (log_mean, log_variance) == pytest.approx((19 / 5, (2 + 2) / 3))
    # 2 and 8; 16, 32 and 64
    assert (mean, variance) == pytest.approx((122 / 5, (18 + 5376 - 112**2 / 3) / 3))


def test_variance_ratios_on_both_scales():
    rng = np.random.default_rng(0)
    level, noise = rng.uniform(3, 12, (300, 1)), rng.normal(0, 0.1, (300, 4))
    groups = [[0, 1], [2, 3]]
    # Doubling every value quadruples the natural variance, and leaves that of the logs.
    versions = {"none": level + noise, "doubled": level + noise + 1, "halved": level + noise / 2}
    measured = {name: measure(values, groups=groups) for name, values in versions.items()}
    table = variance_ratio_table(measured, ["a", "b"]).query("reference == 'none'")
    assert set(table.group) == {"(pooled)", "a", "b"}
    known = {("doubled", "natural"): 2, ("doubled", "log2"): 0, ("halved", "log2"): -2}
    for key, ratio in known.items():
        curves = table.groupby(["method", "scale"]).get_group(key)
        assert curves.log2_ratio.to_numpy() == pytest.approx(ratio, abs=1e-6)
    x, _ = variance_ratios(measured["doubled"]["moments"], measured["none"]["moments"], "natural")
    assert x == pytest.approx(np.log2(np.exp2(level + noise).mean(axis=1)) + 0.5)


@pytest.mark.parametrize("scale", ["log2", "natural"])
def test_a_probeset_without_variance_has_no_ratio(scale):
    moments = replicate_moments(np.array([[0.1, 0.1, 0.1], [13.3] * 3, [1, 2, 3]]), [[0, 1, 2]])
    assert variance_ratios(moments, moments, scale)[1].tolist() == [0]


def test_ma_distance_of_shifted_arrays_ignores_a_few_changed_probesets():
    level = np.random.default_rng(0).uniform(3, 12, 1000)
    columns = {0: level, 1: level + 0.3, 2: level - 0.6 + 3 * (np.arange(1000) < 20)}
    pairs = {"all": np.array([[0, 1], [0, 2], [1, 2]]), "replicates": np.array([[0, 1]])}
    found = ma_distances(columns, pairs)
    assert found["distance_all_by_pair"] == pytest.approx([0.3, 0.6, 0.9], abs=1e-6)
    assert found["distance_all"][(GRID > 4) & (GRID < 11)] == pytest.approx(0.6, abs=1e-6)
    assert np.nanmax(found["distance_replicates"]) == pytest.approx(0.3)


def test_ma_distance_does_not_let_opposite_signs_cancel():
    a = np.linspace(4, 12, 2001)
    found = ma_distances({0: a + (a - 8) / 20, 1: a - (a - 8) / 20}, {"all": np.array([[0, 1]])})
    assert found["distance_all_by_pair"] == pytest.approx(0.2, abs=1e-3)
    assert found["distance_all"][np.isin(GRID, [5, 8, 11])] == pytest.approx(
        [0.3, 0, 0.3], abs=1e-9
    )


def slopes_of(values, spikes):
    names = sorted(spikes)
    measured = {"m": measure(values, spikes=spikes)}
    table = spike_in_slopes(names, log_doses([spikes[name] for name in names]), measured)
    return table.set_index("probeset")


def test_spike_regression_by_hand():
    doses = [0, 1, 2, 4, 8, None]  # the first and the last are left out
    x = np.array([0, 0, 1, 2, 3, 0])
    values = np.arange(40)[:, None] / 4 + 0.05 * x  # every probeset drifts with the spike
    values[3] = [50, 1, 3, 2, 6, -50]
    fit = slopes_of(values, {"p3": doses}).loc["p3"]
    # Sxx = 5, Sxy = 7, Syy = 14
    assert (fit.slope, fit.intercept, fit.n_points) == pytest.approx((1.4, 0.9, 4))
    assert (fit.r_squared, fit.standard_error) == pytest.approx((0.7, np.sqrt(4.2 / 2 / 5)))
    assert (fit.other_slope, fit.adjusted_slope) == pytest.approx((0.05, 1.35))


def test_spikes_of_one_concentration_each_have_only_a_pooled_slope():
    spikes = {"p9": [1] * 4, "p10": [4] * 4, "p2": [64] * 4}
    values = np.random.default_rng(0).normal(7, 1, (40, 4))
    values[[9, 10, 2]] = 3 + 0.8 * np.log2(list(spikes.values()))
    table = slopes_of(values, spikes)
    assert table.slope.isna().tolist() == [True, True, True, False]
    pooled = table.loc["pooled"]
    assert (pooled.slope, pooled.other_slope) == pytest.approx((0.8, 0))


def test_pooled_slope_of_the_other_probesets_is_that_of_a_stacked_regression():
    spikes = {"p0": [1, 2, 4, 0], "p1": [8, 8, 2, 16]}
    values = np.random.default_rng(0).normal(7, 1, (41, 4))
    x = np.log2([1, 2, 4, 8, 8, 2, 16])
    expected = np.median(np.polyfit(x, values[2:, [0, 1, 2, 0, 1, 2, 3]].T, 1)[0])
    assert slopes_of(values, spikes).other_slope["pooled"] == pytest.approx(expected)


def test_dilution_fits_equal_statsmodels():
    from statsmodels.regression.linear_model import OLS

    x = log_doses([1, 2, 4, 8, 2, 4, 16, 0])
    tissue = np.array([0, 0, 0, 0, 1, 1, 1])
    values = np.random.default_rng(0).normal(size=(5, 8))
    values[:, :7] += 0.6 * x[:7] + 3 * tissue
    for y, found in zip(values, dilution_fits(values, x, [[0, 1, 2, 3], [4, 5, 6]]).T, strict=True):
        design = np.column_stack([x[:7], tissue, 1 - tissue])
        fit, flat = OLS(y[:7], design).fit(), OLS(y[:7], design[:, 1:]).fit()
        assert found == pytest.approx(
            [y[:7].mean(), fit.params[0], fit.bse[0], 1 - fit.ssr / flat.ssr]
        )


@given(st.lists(st.integers(1, 7), max_size=4), st.integers(1, 30), st.integers(0, 9))
def test_sampled_pairs_are_distinct_and_within_a_group(sizes, most, seed):
    groups = [[10 * g + i for i in range(size)] for g, size in enumerate(sizes)]
    possible = {pair for group in groups for pair in combinations(group, 2)}
    pairs = set(map(tuple, sample_pairs(groups, most, seed).tolist()))
    assert pairs <= possible
    assert len(pairs) == min(most, len(possible))


def test_measurements_do_not_depend_on_the_blocks():
    values = np.random.default_rng(0).normal(7, 1, (90, 6))
    doses = [1, 2, 4, 1, 2, 8]
    fields = {"groups": [[0, 1, 2], [3, 5]], "spikes": {"p70": doses, "p8": doses[::-1]}}
    fields |= {"amounts": doses, "series": [list(range(6))]}
    names = [f"p{i}" for i in range(90)]
    split = measure_expression(np.split(values, [1, 40, 41]), names, setup_of(6, **fields))
    for name, whole in measure(values, **fields).items():
        np.testing.assert_allclose(split[name], whole, atol=1e-12, err_msg=name)


def test_ten_thousand_arrays_leave_as_little_to_keep_as_a_thousand():
    def kept(n):
        values = np.random.default_rng(0).normal(7, 1, (25, n))
        found = measure(values, groups=np.arange(n).reshape(-1, 2).tolist())
        return {name: part.shape for name, part in found.items()}

    assert kept(10_000) == kept(1_000)


@pytest.mark.slow
def test_smoother_and_latin_square_slopes_equal_rs(data, tmp_path):
    folder = data / "latin_square"
    printed = run_r(
        f"""
        e <- as.matrix(read.delim("{folder}/affy_rma.tsv.gz", row.names = 1))
        a <- (e[, 1] + e[, 2]) / 2; m <- e[, 1] - e[, 2]
        curve <- loess(m ~ a, degree = 1, span = 2/3, family = "symmetric")
        cat(sprintf("%.12g", predict(curve, 4:11)))
        s <- read.delim("{folder}/sampleinfo.txt", row.names = 1, check.names = FALSE)
        s <- t(s[sort(rownames(s), method = "radix"), ]); y <- e[rownames(s), ]
        fit <- summary(lm(y[s > 0] ~ log2(s[s > 0])))
        cat("", sprintf("%.12g", c(fit$coefficients[2, 1:2], fit$r.squared)))
        """,
        tmp_path,
    )
    expected = np.array(printed.split(), float)
    table = read_result(folder / "sampleinfo.txt").set_index("filenames").sort_index()
    rma = pd.read_csv(folder / "affy_rma.tsv.gz", sep="\t", index_col=0)
    first, second = rma.to_numpy().T[:2]
    curve = smoothed((first + second) / 2, first - second)
    assert curve[np.isin(GRID, range(4, 12))] == pytest.approx(expected[:8], abs=1e-9)

    spikes = table.to_dict("list")
    found = measure_expression([rma.to_numpy()], rma.index, setup_of(6, spikes=spikes))
    x = log_doses(table[sorted(spikes)].T)
    pooled = spike_in_slopes(sorted(spikes), x, {"quantile": found}).iloc[-1]
    assert (pooled.slope, pooled.standard_error, pooled.r_squared) == pytest.approx(expected[8:])
