"""What the modules promise, on simulated studies."""

import numpy as np
import pytest

from celweave.network.clustering.holdout import stabilities
from celweave.network.clustering.leiden import communities
from celweave.network.clustering.mutual_ranks import mutual_rank_graph, nearest
from celweave.network.clustering.placement import place_profiles
from celweave.network.clustering.profiles import deviations, profiles
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import number_by_size
from celweave.network.stability import adjusted_rand_index
from celweave.simulate.network import simulate_expression
from tests.network.clustering.planted import modules_of, nested


def test_both_levels_are_found_whatever_the_threads():
    values, modules, submodules = nested(100)
    one, three = (modules_of(values, threads=threads).clusters for threads in (1, 3))
    assert adjusted_rand_index(one.modules[:300], modules[:300]) == 1
    assert (one.modules[300:] > 0).mean() <= 0.05
    assert adjusted_rand_index(one.submodules[:36], submodules[:36]) > 0.9
    assert one.submodules.max() == 3
    assert np.array_equal(one.modules, three.modules)
    assert np.array_equal(one.submodules, three.submodules)


@pytest.mark.parametrize("samples", [12, 24])
def test_a_uniform_module_is_not_cut_into_chance_parts(samples):
    values, _ = simulate_expression(1500, samples, n_modules=2)
    found = modules_of(values).clusters
    assert (found.modules.max(), found.submodules.max()) == (2, 0)


@pytest.mark.parametrize("genes", [40, 100])
def test_a_module_is_found_among_few_genes(genes):
    values, planted = simulate_expression(genes, 40, n_modules=1)
    assert adjusted_rand_index(modules_of(values).clusters.modules, planted) > 0.8


@pytest.mark.parametrize("samples", [8, 24, 60])
@pytest.mark.parametrize("fault", ["none", "wild", "noisy", "shifted", "missing", "floor"])
def test_noise_gives_no_module(samples, fault):
    rng = np.random.default_rng(samples)
    values = rng.standard_normal((500, samples))
    if fault == "wild":
        values += (rng.random(values.shape) < 0.05) * rng.choice([-8, 8], values.shape)
    elif fault == "noisy":
        values[:, 3] *= 8
    elif fault == "shifted":
        values[:200, 3] += 10
    elif fault == "missing":
        values[:200, : samples // 4] = np.nan
    elif fault == "floor":
        values = np.maximum(values, -0.6)
    assert not modules_of(values).clusters.modules.any()


@pytest.mark.parametrize("signed", [True, False])
def test_the_tree_keeps_only_members_that_belong(signed):
    values, planted = simulate_expression(600, 40, n_modules=3)
    if not signed:
        values[::2] *= -1
    labels = modules_of(values, method="tree", signed=signed).clusters.modules
    assert (labels[planted == 0] > 0).mean() <= 0.05
    assert (labels[planted > 0] > 0).mean() > 0.97
    assert not modules_of(values[planted == 0], method="tree").clusters.modules.any()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_subtype_smaller_than_the_breakdown_gets_a_module(sign):
    values, planted = simulate_expression(500, 60, n_modules=2)
    genes, samples = np.flatnonzero(planted == 0)[:30], [5, 17, 30, 44]
    values[np.ix_(genes, samples)] += sign * 6 * values[genes].std(axis=1, keepdims=True)
    found = modules_of(values, "biweight").clusters
    assert {module: own.tolist() for module, own in found.subgroups.items()} == {3: samples}
    assert (found.modules == 3).sum() == (found.modules[genes] == 3).sum() >= 27


@pytest.mark.parametrize("arrays", [1, 3])
def test_bad_arrays_are_not_a_subtype(arrays):
    values, planted = simulate_expression(1500, 40, n_modules=2)
    values[:, :arrays] += np.random.default_rng(1).normal(0, 4, (1500, arrays))
    found = modules_of(values).clusters
    assert (found.modules.max(), found.subgroups) == (2, {})
    assert adjusted_rand_index(found.modules[planted > 0], planted[planted > 0]) > 0.9


def test_a_module_with_a_long_tail_is_not_taken_for_a_subgroup():
    rng = np.random.default_rng(1)
    values, activity = rng.standard_normal((400, 60)), rng.standard_normal(60)
    activity[:4] = 4.5
    values[:100] += 2 * activity
    found = modules_of(values).clusters
    assert (found.modules[:100] == 1).all()
    assert not found.subgroups


def test_stability_is_high_for_planted_modules_and_nil_for_clusters_of_noise():
    values, modules, submodules = nested(60)
    genes = profiles(deviations(values)).damped
    outer, inner = stabilities(genes, modules, submodules, Resampling(60))
    assert min(*outer, *inner) > 0.55

    noise = profiles(deviations(np.random.default_rng(1).standard_normal((600, 12)))).damped
    graph = mutual_rank_graph(nearest(place_profiles(noise), 50), reach=10)
    clusters = number_by_size(communities(graph, 0.05), fewest=15)
    own = noise[clusters == 1]
    assert (own @ own.T).mean() > 0.3  # they look tight
    assert stabilities(noise, clusters, 0 * clusters, Resampling(12))[0].mean() < 0.05
