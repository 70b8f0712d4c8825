"""The null distribution, the false discovery rate and the edge budget."""

import numpy as np
import pytest
from scipy import stats

from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.matrix import Correlator
from celweave.network.edges import select_edges
from celweave.network.null import Effort, null_p_values
from celweave.network.null_tail import bin_edges, strength_bin
from celweave.network.significance import Strata, assess_pairs
from celweave.simulate.network import simulate_expression

BIWEIGHT, PEARSON = Estimator("biweight", 0.2), Estimator("pearson", 0.2)


def assess(values, measure=BIWEIGHT, seed=1, **options):
    r = Correlator(values, measure.name, measure.breakdown).matrix()
    return r, assess_pairs(r, values, measure, 0.05, seed, **options)


def student_p(r, samples):
    return 2 * stats.t.sf(r * np.sqrt((samples - 2) / (1 - r**2)), samples - 2)


@pytest.mark.parametrize(
    "samples", [12, *(pytest.param(n, marks=pytest.mark.slow) for n in (24, 100))]
)
def test_pearsons_null_for_normal_genes_is_students_down_to_1e_10(samples):
    values = np.random.default_rng(1).standard_normal((20_000, samples))
    p = null_p_values(values, np.array([samples]), PEARSON, 1e-11, seed=1)[0]
    ratio = p / student_p(bin_edges(), samples)
    np.testing.assert_allclose(ratio[p > 1e-3], 1, rtol=0.15)
    assert 0.5 < ratio[p > 1e-10].min() < ratio[p > 1e-10].max() < 3


def test_sizes_between_calibrated_ones_are_interpolated():
    values, sizes = np.random.default_rng(1).standard_normal((5000, 60)), np.arange(46, 61)
    p = null_p_values(values, sizes, PEARSON, 1e-8, seed=1)
    ratio = p / student_p(bin_edges(), sizes[:, None])
    assert 0.6 < ratio[p > 1e-6].min() < ratio[p > 1e-6].max() < 1.6


def test_no_rank_correlation_is_rarer_than_a_perfect_one():
    values = np.random.default_rng(1).standard_normal((500, 8))
    p = null_p_values(values, np.array([8]), Estimator("spearman", 0.2), 1e-12, seed=1)[0]
    assert p[-1] == pytest.approx(2 / 40_320, rel=0.3)


@pytest.mark.parametrize(
    ("measure", "samples", "missing"),
    [
        (BIWEIGHT, 12, 0),
        (Estimator("biweight", 0.4), 20, 0),
        (PEARSON, 24, 0),
        (BIWEIGHT, 24, 0.05),
    ],
)
def test_heavy_tailed_noise_reaches_each_p_value_as_often_as_it_should(measure, samples, missing):
    rng = np.random.default_rng(2)
    values = rng.standard_t(3, (1200, samples))
    values[rng.random(values.shape) < missing] = np.nan
    _, tests = assess(values, measure, effort=Effort.QUICK)
    for level in (1e-2, 1e-3, 2e-4):
        share = tests.counts[tests.p <= level].sum() / tests.counts.sum()
        assert share == pytest.approx(level, rel=0.3)


def test_streamed_edges_are_those_of_the_plain_method():
    values, _ = simulate_expression(700, 20, n_modules=3)
    values[:6] = values[0]  # ties
    values[6, :10] = values[7, 10:] = np.nan  # nothing shared
    values[8:100, 0] = np.nan
    r, tests = assess(values, effort=Effort.QUICK)
    present = np.isfinite(values).astype(int)
    shared = present @ present.T
    tested = np.triu(shared >= 6, 1) & np.isfinite(r)
    p = tests.p[np.searchsorted(tests.strata.sizes, shared), strength_bin(r)]
    q = np.ones(r.shape)
    q[tested] = stats.false_discovery_control(p[tested])
    q = np.minimum(q, q.T)
    strength = np.where(q <= 0.05, np.abs(r), 0)
    best = np.argsort(-strength, axis=1, kind="stable")[:, :3]
    plain = {(min(i, j), max(i, j)) for i in range(700) for j in best[i] if strength[i, j]}

    edges = select_edges(r, 700, tests, per_gene=3, threads=2)
    assert tests.counts.sum() == tested.sum() < 700 * 699 / 2
    assert sorted(zip(edges.source, edges.target, strict=True)) == sorted(plain)
    assert 500 < len(plain) < edges.degree.sum() / 2
    assert np.array_equal(edges.degree, (q <= 0.05).sum(axis=1))
    np.testing.assert_allclose(edges.q, q[edges.source, edges.target])
    assert (np.diff(np.abs(edges.r)) <= 0).all()
    again = assess(values, effort=Effort.QUICK, threads=3)[1]
    assert np.array_equal(again.q, tests.q)


def test_large_sample_counts_are_rounded_down_a_little():
    values = np.zeros((3, 5000))
    values[0, :1234] = values[1, 1000:2001] = np.nan
    strata = Strata(values)
    shared = np.array([[3766, 2999, 3766], [2999, 3999, 3999], [3766, 3999, 5000]])
    ratio = strata.sizes[strata.of(slice(0, 3))] / shared
    assert len(strata.sizes) < 150
    assert 0.995 <= ratio.min() <= ratio.max() == 1


@pytest.mark.parametrize("samples", [12, 24])
def test_planted_modules_give_edges_in_few_samples(samples):
    values, planted = simulate_expression(600, samples, n_modules=2)
    r, tests = assess(values, effort=Effort.QUICK)
    called = tests.mask(r, slice(0, 600))
    true = (planted[:, None] == planted) & (planted > 0)
    assert (called & true).any(axis=1)[planted > 0].mean() > 0.5
    assert (called & ~true).sum() < 0.1 * called.sum()


@pytest.mark.slow
def test_about_one_noise_seed_in_twenty_gives_an_edge():
    """benchmarks/recovery.py has more seeds, genes and samples."""
    seeds = [
        (n, freedom, seed) for n in (12, 24, 100) for freedom in (3, 1000) for seed in range(8)
    ]
    hits = 0
    for samples, freedom, seed in seeds:
        values = np.random.default_rng([samples, freedom, seed]).standard_t(freedom, (300, samples))
        r, tests = assess(values, seed=seed, effort=Effort.QUICK)
        hits += tests.mask(r, slice(0, 300)).any()
    assert hits <= stats.binom.ppf(0.99, len(seeds), 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("samples", [12, 24, 100])
def test_the_false_share_of_edges_is_at_most_the_rate(samples):
    shares = []
    for seed in range(8):
        values, planted = simulate_expression(500, samples, seed, n_modules=3)
        r, tests = assess(values, seed=seed)
        called = tests.mask(r, slice(0, 500))
        false = called & ((planted[:, None] != planted) | (planted == 0))
        shares.append(false.sum() / max(called.sum(), 1))
    assert np.mean(shares) <= 0.05 + 2 * stats.sem(shares)
