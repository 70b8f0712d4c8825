"""Where the nodes are drawn."""

import numpy as np
from scipy.spatial.distance import pdist

from celweave.network.positions import SPACING, disc_positions, strongest_edge_groups


def test_no_two_nodes_overlap_and_hubs_are_in_the_middle():
    rng = np.random.default_rng(1)
    groups, weight = rng.geometric(0.2, 600) - 1, rng.random(600)
    position = disc_positions(groups, weight, np.zeros(600, int))
    assert pdist(position).min() > 0.999 * SPACING
    disc = position[groups == 1]
    assert np.hypot(*(disc - disc.mean(axis=0)).T).argmin() == weight[groups == 1].argmax()


def test_each_part_of_a_group_gets_a_wedge():
    rng = np.random.default_rng(1)
    parts = rng.integers(4, size=400)
    position = disc_positions(np.ones(400, int), rng.random(400), parts)
    assert pdist(position).min() > 0.999 * SPACING
    assert all(pdist(position[parts == k]).mean() < 0.6 * pdist(position).mean() for k in range(4))


def test_without_modules_a_gene_lies_with_its_strongest_partner():
    source, target = np.array([[0, 1], [2, 3], [1, 2], [4, 3]]).T
    assert strongest_edge_groups(6, source, target).tolist() == [1, 1, 3, 3, 3, 0]
