"""The null for samples that share subjects, or have been adjusted."""

import numpy as np
import pytest

from celweave.adjustment.combat import adjust
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.matrix import Correlator
from celweave.design.resolve import resolve_design
from celweave.design.roles import INDEPENDENT, Dependence
from celweave.formats.design import Design
from celweave.network.clustering.resampling import Resampling
from celweave.network.modules import find_modules
from celweave.network.null import Effort
from celweave.network.shuffles import Shuffles
from celweave.network.significance import assess_pairs
from celweave.settings.design import DesignSettings
from celweave.settings.network import ModuleSettings
from celweave.simulate.network import simulate_expression


def assess(values, dependence):
    r, measure = Correlator(values, "biweight", 0.2).matrix(), Estimator("biweight", 0.2)
    return assess_pairs(r, values, measure, 0.05, 1, 1, Effort.QUICK, dependence)


def modules(values, dependence):
    r, resampling = np.corrcoef(values).astype(np.float32), Resampling(values.shape[1], dependence)
    return find_modules(r, values, ModuleSettings(), resampling).clusters.modules


def edges(tests):
    return tests.counts[tests.q <= 0.05].sum()


def test_every_permutation_keeps_subjects_whole_and_all_such_occur():
    subjects, rng = np.array([7, 2, 7, 4, 2, 9, 9, 9]), np.random.default_rng(1)
    shuffles, together = Shuffles(subjects), subjects[:, None] == subjects
    stirred = np.tile(np.arange(8), (2000, 1))
    for _ in range(30):
        moved = shuffles.swap_samples(shuffles.swap_subjects(stirred, rng), rng)
        stirred = np.where(rng.random((2000, 1)) < 0.5, moved, stirred)
    for orders in (shuffles.draw(2000, rng), stirred):
        orders = np.unique(orders, axis=0)
        assert all(np.array_equal(together[np.ix_(order, order)], together) for order in orders)
        assert (np.sort(orders) == np.arange(8)).all()
        assert len(orders) > 20
    assert len(np.unique(shuffles.draw(2000, rng), axis=0)) == 2 * 2 * 2 * 6


@pytest.mark.parametrize(
    ("sizes", "missing"),
    [
        ([4] * 6, 0),
        pytest.param([2] * 12, 0, marks=pytest.mark.slow),
        pytest.param([2, 3, 4, 5, 6, 7, 8], 0, marks=pytest.mark.slow),
        pytest.param([4] * 6, 0.05, marks=pytest.mark.slow),
    ],
)
def test_unrelated_genes_that_differ_between_subjects_give_no_edges(sizes, missing):
    rng = np.random.default_rng(1)
    subjects = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = rng.normal(0, rng.uniform(0, 3, (800, 1)), (800, len(sizes)))[:, subjects]
    values += rng.normal(size=values.shape)
    values[rng.random(values.shape) < missing] = np.nan
    assert edges(assess(values, INDEPENDENT)) > 5
    tests = assess(values, Dependence(subjects.tolist()))
    assert edges(tests) == 0
    for level in (1e-2, 1e-3):
        share = tests.counts[tests.p <= level].sum() / tests.counts.sum()
        assert share == pytest.approx(level, rel=0.3)


def test_a_block_that_makes_no_difference_costs_few_edges():
    values, _ = simulate_expression(400, 24, n_modules=2)
    blocked = Dependence([i // 4 for i in range(24)])
    assert edges(assess(values, blocked)) > 0.7 * edges(assess(values, INDEPENDENT)) > 1000


def test_adjusting_noise_for_unbalanced_batches_gives_no_edges_and_no_module():
    sheet = {"batch": [*"x" * 20, *"y" * 20], "group": [*"a" * 19, *"ba", *"b" * 19]}
    described = Design([*map(str, range(40))], [False] * 40, sheet["group"], sheet, {}, {}, [])
    design, rng = resolve_design(described, DesignSettings()), np.random.default_rng(1)
    values = rng.normal(size=(600, 40)) + rng.normal(size=(600, 2)).repeat(20, axis=1)
    adjusted = adjust(values, design.adjustment)
    plain, fitting = assess(adjusted, INDEPENDENT), assess(adjusted, design.dependence)
    expected = 1e-3 * plain.counts.sum()
    assert fitting.counts[fitting.p <= 1e-3].sum() == pytest.approx(expected, rel=0.3)
    assert plain.counts[plain.p <= 1e-3].sum() > 2 * expected
    assert edges(fitting) == 0
    assert modules(adjusted, INDEPENDENT).any()
    assert not modules(adjusted, design.dependence).any()


@pytest.mark.parametrize("sizes", [[4] * 6, pytest.param([15] * 8, marks=pytest.mark.slow)])
def test_unrelated_genes_that_differ_between_subjects_give_no_module(sizes):
    rng, subjects = np.random.default_rng(1), np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(0, rng.uniform(0, 3, (800, 1)), (800, len(sizes)))[:, subjects]
    values += rng.normal(size=values.shape)
    assert modules(values, INDEPENDENT).max() > 2
    assert not modules(values, Dependence(subjects.tolist())).any()
    values[:100] += 3 * rng.normal(size=len(subjects))
    found = modules(values, Dependence(subjects.tolist()))
    assert found.max() == 1
    assert found[:100].mean() > 0.8 > 0.06 > found[100:].mean()


def test_the_parts_that_are_held_out_keep_subjects_whole():
    folds = Resampling(12, Dependence([i // 2 for i in range(12)])).folds(3)
    assert np.array_equal(folds[::2], folds[1::2])
    assert np.bincount(folds).tolist() == [4, 4, 4]
