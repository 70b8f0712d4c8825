"""Each part of the method against a plain version."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from celweave.network.clustering.mutual_ranks import mutual_rank_graph, nearest
from celweave.network.clustering.placement import place_genes
from celweave.network.clustering.profiles import centred_units, deviations, profiles
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import members_of, number_by_size
from celweave.simulate.network import simulate_expression


@settings(max_examples=20)
@given(st.integers(2, 500), st.integers(1, 40), st.integers(0, 1000))
def test_the_nearest_are_those_of_a_full_sort_and_the_earlier_wins_a_tie(genes, count, seed):
    positions = np.random.default_rng(seed).integers(-2, 3, (genes, 4)).astype(np.float32) / 4
    likeness = positions @ positions.T
    np.fill_diagonal(likeness, -np.inf)
    plain = np.argsort(-likeness, axis=1, kind="stable")[:, : min(count, genes - 1)]
    assert np.array_equal(nearest(positions, count), plain)


def test_the_graph_has_the_weights_of_mutual_ranks():
    positions = centred_units(np.random.default_rng(1).standard_normal((80, 6)))
    ranks = np.argsort(np.argsort(-positions @ positions.T, axis=1), axis=1)  # itself is 0
    listed = (ranks >= 1) & (ranks <= 30)
    plain = np.exp(-(np.sqrt(ranks * ranks.T) - 1) / 5) * (listed & listed.T)
    found = mutual_rank_graph(nearest(positions, 30), reach=5).toarray()
    np.testing.assert_allclose(found, np.where(plain < 0.02, 0, plain), atol=1e-6)


def test_placement_is_the_matrix_with_its_eigenvalues_levelled():
    genes = centred_units(simulate_expression(300, 21, n_modules=3)[0]).astype(np.float32)
    r = genes @ genes.T
    levelled = r @ np.linalg.inv(r + 2 * (300 / 20) * np.eye(300))
    scale = np.sqrt(levelled.diagonal())
    positions = place_genes(r, genes)
    np.testing.assert_allclose(
        positions @ positions.T, levelled / np.outer(scale, scale), atol=1e-4
    )


def test_a_wild_value_is_damped_in_one_view_and_set_aside_in_the_other():
    values = np.random.default_rng(1).standard_normal((200, 40))
    values[1] = values[0]
    values[1, 0], values[1, 1] = 1e30, np.nan
    found = profiles(deviations(values))
    assert found.trimmed[0] @ found.trimmed[1] > 0.95 > found.damped[0] @ found.damped[1] > 0.2
    assert found.damped[1, 1] == found.trimmed[1, 1] == 0


def test_independent_samples_have_their_degrees_of_freedom():
    genes = centred_units(np.random.default_rng(1).standard_t(3, (50, 30)))
    assert Resampling(30).freedom(genes) == pytest.approx(29, rel=0.02)


def test_sets_are_numbered_by_size():
    labels = number_by_size(np.array([7, 0, 3, 3, 5, 5, 5, 2, 2]), fewest=2)
    assert labels.tolist() == [0, 0, 2, 2, 1, 1, 1, 3, 3]
    assert [genes.tolist() for genes in members_of(labels)] == [[4, 5, 6], [2, 3], [7, 8]]
