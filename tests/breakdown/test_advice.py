import numpy as np
import pytest

from celweave.breakdown.advice import outlying, weigh_estimators
from celweave.breakdown.limits import simulate_limits
from celweave.breakdown.report.section import advise
from celweave.correlation.tables import Summary

N = 20


@pytest.fixture(scope="module")
def limits():
    return simulate_limits(50, seed=1, own_size=N)


def genes_with(outliers):
    values = np.random.default_rng(3).standard_normal((300, N))
    values[:100, :outliers] += 100
    return values


@pytest.mark.parametrize("n", [8, 20, 200])
def test_clean_genes_rarely_have_an_outlier_at_any_size(n):
    values = np.random.default_rng(2).standard_normal((3000, n))
    assert 0.003 < outlying(values, seed=1).any(axis=1).mean() < 0.02


def test_pairs_are_counted_as_a_plain_loop_counts_them(limits):
    values = np.random.default_rng(4).standard_cauchy((40, N))
    values[0], values[1, :3] = 7, np.nan
    far = outlying(values, seed=1)
    counts = np.array([(a | b).sum() for i, a in enumerate(far) for b in far[:i]])
    choices = weigh_estimators(limits, values, seed=1)
    assert len(far) == 39
    assert list(choices["pairs_beyond"]) == [
        np.mean(counts > m) for m in choices["scattered_outliers"]
    ]


@pytest.mark.parametrize(
    ("outliers", "measure", "breakdown", "group", "warning", "phrase"),
    [
        (0, "biweight", 0.2, None, False, "up to 3 wild samples"),
        (0, "biweight", 0.2, 3, False, "just one group of 3 can be set aside too"),
        (0, "pearson", 0.2, None, False, "have one, but their correlations cannot be trusted"),
        (0, "biweight", 0.2, None, False, "That suits these data"),
        (5, "biweight", 0.3, None, False, "That suits these data"),
        (0, "biweight", 0.5, None, True, "costs edges. Consider network.breakdown: 0.1"),
        (5, "biweight", 0.5, None, True, "costs edges. Consider network.breakdown: 0.3"),
        (
            5,
            "biweight",
            0.2,
            None,
            True,
            "Consider network.breakdown: 0.3, which withstands up to 5",
        ),
        (5, "biweight", 0.2, 10, True, "Consider network.breakdown: 0.3"),
        (5, "biweight", 0.2, 5, False, "could discard a whole group of 5 replicates"),
        (
            1,
            "pearson",
            0.2,
            None,
            True,
            "network.correlation: biweight with network.breakdown: 0.1",
        ),
    ],
)
def test_advice_follows_the_data(limits, outliers, measure, breakdown, group, warning, phrase):
    choices = weigh_estimators(limits, genes_with(outliers), seed=1)
    finding = advise(choices, Summary(measure, breakdown, N, {}, {}), group)
    assert phrase in finding.text
    assert finding.warning == warning


def test_outliers_in_other_samples_of_each_gene_can_be_too_many(limits):
    values = np.random.default_rng(5).permuted(genes_with(7)[:100], axis=1)
    choices = weigh_estimators(limits, values, seed=1)
    finding = advise(choices, Summary("biweight", 0.2, N, {}, {}), None)
    assert finding.warning
    assert "No breakdown covers them" in finding.text


def test_a_breakdown_that_hides_a_subgroup_is_not_said_to_suit(limits):
    choices = weigh_estimators(limits, genes_with(0), seed=1)
    text = advise(choices, Summary("biweight", 0.2, N, {}, {}), None, [3, 4, 5]).text
    assert "3 to 4 samples stand out together in 2 modules" in text
    assert "suits" not in text
    assert "stand out" not in advise(choices, Summary("pearson", 0.2, N, {}, {}), None, [3]).text
