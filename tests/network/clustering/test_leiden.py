"""The Leiden kernels, against a search of every partition."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from celweave.network.clustering.leiden import communities
from celweave.network.stability import adjusted_rand_index


def random_graph(rng, chances):
    upper = np.triu((rng.random(chances.shape) < chances) * rng.random(chances.shape), 1)
    return upper + upper.T


def quality(weights, labels, density):
    together = labels[..., :, None] == labels[..., None, :]
    return (together * np.triu(weights - density, 1)).sum(axis=(-2, -1))


def all_partitions(nodes):
    found = [[0]]
    for _ in range(nodes - 1):
        found = [[*labels, label] for labels in found for label in range(max(labels) + 2)]
    return np.array(found)


def test_small_graphs_nearly_always_get_their_best_partition():
    rng, partitions, shares = np.random.default_rng(1), all_partitions(8), []
    for _ in range(60):
        weights, density = random_graph(rng, np.full((8, 8), 0.5)), rng.uniform(0.05, 0.4)
        found = communities(sparse.csr_array(weights), density)
        shares.append(
            quality(weights, found, density) / quality(weights, partitions, density).max()
        )
    assert np.mean(np.isclose(shares, 1)) >= 0.8
    assert min(shares) > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_sets_are_connected_and_dense_and_no_two_gain_by_merging(seed):
    rng, density = np.random.default_rng(seed), 0.02
    weights = random_graph(rng, np.full((300, 300), 0.02))
    labels = communities(sparse.csr_array(weights), density)
    members = labels == np.arange(1, labels.max() + 1)[:, None]
    assert members.any(axis=1).all()
    for inside in members:
        assert connected_components(weights[np.ix_(inside, inside)])[0] == 1
    surplus = members @ (weights - density * (1 - np.eye(300))) @ members.T
    assert (surplus.diagonal() >= 0).all()
    assert (np.triu(surplus, 1) <= 1e-9).all()


def test_planted_sets_are_found():
    planted = np.repeat(np.arange(6), [150, 80, 40, 30, 20, 20])
    chances = np.where(planted[:, None] == planted, 0.6, 0.02)
    graph = sparse.csr_array(random_graph(np.random.default_rng(2), chances))
    assert adjusted_rand_index(communities(graph, 0.1), planted) == 1


def test_a_gene_without_links_stays_alone():
    assert communities(sparse.csr_array((3, 3)), 0.1).tolist() == [1, 2, 3]
