"""Soft threshold, overlap, tree, cut and eigengenes: against plain versions, and WGCNA."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from celweave.correlation.biweight.matrix import Correlator
from celweave.network.eigengenes import eigengenes, membership
from celweave.network.genes import standardize
from celweave.network.labels import number_by_size
from celweave.network.stability import adjusted_rand_index
from celweave.network.tree import adjacency
from celweave.network.tree.cut import cut_tree
from celweave.network.tree.find import merge_modules, tree_modules
from celweave.network.tree.linkage import average_linkage
from celweave.network.tree.overlap import to_overlap
from celweave.network.tree.power import choose_power, default_power
from celweave.network.tree.pruning import prune_modules
from celweave.settings.network import ModuleSettings
from celweave.simulate.network import simulate_expression
from tests.oracle import run_r

WGCNA = dict(np.load(Path(__file__).parents[1] / "fixtures/network/wgcna.npz"))
VALUES = WGCNA["values"].astype(float)
R = np.corrcoef(VALUES).astype(np.float32)
TREE = ModuleSettings(method="tree")
KINDS = ["signed", "unsigned"]


def overlap(r, power, signed, **options):
    matrix = np.empty_like(r)
    k = adjacency.connectivity(r, len(r), power, signed, adjacency=matrix)
    to_overlap(matrix, k, **options)
    return matrix


@pytest.mark.parametrize(("signed", "power"), [(True, 12), (False, 2.5), (False, 50), (True, 1)])
def test_overlap_is_the_formula_and_undefined_pairs_count_as_unconnected(signed, power):
    r = R.copy()
    r[3, :] = r[:, 3] = r[7, 9] = r[9, 7] = np.nan
    a = np.nan_to_num((1 + r.astype(float)) / 2 if signed else np.abs(r.astype(float))) ** power
    np.fill_diagonal(a, 0)
    plain = (a @ a + a) / (np.minimum.outer(a.sum(0), a.sum(0)) + 1 - a)
    np.fill_diagonal(plain, 1)
    found = overlap(r, power, signed, tile=37)
    np.testing.assert_allclose(found, plain, atol=1e-6)
    assert np.array_equal(found, found.T)
    assert np.array_equal(found, overlap(r, power, signed, tile=37, threads=3))


@pytest.mark.parametrize("kind", KINDS)
def test_soft_threshold_matches_wgcna(kind):
    fit = adjacency.soft_threshold(R, len(R), kind == "signed")
    found = fit[["r_squared", "slope", "mean_connectivity"]]
    np.testing.assert_allclose(found, WGCNA[f"{kind}_fit"], rtol=1e-4, atol=1e-6)


def test_a_good_fit_with_a_rising_slope_is_not_scale_free():
    fits = pd.DataFrame({"r_squared": 0.9, "slope": np.ones(15)})
    assert choose_power(ModuleSettings(), fits, samples=25) == (16, "default")
    fits.loc[11:, "slope"] = -1
    assert choose_power(ModuleSettings(), fits, samples=25) == (14, "fit")
    assert choose_power(ModuleSettings(power=3), fits, samples=25) == (3, "set")


@pytest.mark.parametrize("kind", KINDS)
def test_overlap_cuts_and_merging_match_wgcna(kind):
    tom = overlap(R, 6, kind == "signed")
    np.testing.assert_allclose(tom[:4], WGCNA[f"{kind}_tom"], atol=1e-6)
    tree = average_linkage(tom)
    for size, split, *labels in WGCNA[f"{kind}_cuts"].astype(int):
        assert np.array_equal(cut_tree(tree, tom, size, split), number_by_size(np.array(labels)))
    before, after = WGCNA[f"{kind}_merged"].astype(int).T
    assert len(set(after)) < len(set(before))
    assert np.array_equal(merge_modules(standardize(VALUES), before, 0.7), number_by_size(after))


def test_eigengenes_match_wgcna():
    vectors, explained = eigengenes(standardize(VALUES), WGCNA["labels"].astype(int))
    np.testing.assert_allclose(vectors, WGCNA["eigengenes"], atol=1e-8)
    np.testing.assert_allclose(explained, WGCNA["explained"], atol=1e-8)


def test_missing_values_barely_move_eigengenes_and_kme_is_pairwise():
    values, labels = simulate_expression(300, 30, n_modules=2)
    whole = eigengenes(standardize(values), labels)[0]
    values[np.random.default_rng(1).random(values.shape) < 0.1] = np.nan
    vectors = eigengenes(standardize(values), labels)[0]
    assert np.vecdot(whole, vectors).min() > 0.995
    plain = pd.DataFrame(np.vstack([vectors, values]).T).corr().to_numpy()[2:, :2]
    np.testing.assert_allclose(membership(standardize(values), vectors), plain, atol=1e-10)


@given(st.integers(2, 70), st.integers(0, 1000))
def test_linkage_is_scipys_and_leaves_the_matrix_alone(n, seed):
    condensed = np.random.default_rng(seed).random(n * (n - 1) // 2, np.float32)
    similarity = squareform(condensed)
    tree, plain = average_linkage(similarity), hierarchy.average(1 - condensed.astype(float))
    assert np.array_equal(tree.children, plain[:, :2])
    np.testing.assert_allclose(tree.heights, plain[:, 2], atol=1e-6)
    assert np.array_equal(tree.leaf_order(), hierarchy.leaves_list(plain))
    assert np.array_equal(similarity, squareform(condensed))


@given(st.integers(2, 60), st.integers(1, 3), st.integers(0, 1000))
def test_linkage_of_ties_is_still_average_linkage(n, levels, seed):
    similarity = squareform(np.random.default_rng(seed).integers(levels, size=n * (n - 1) // 2)) / 3
    tree, members = average_linkage(similarity), {i: [i] for i in range(n)}
    for merge, (left, right) in enumerate(tree.children):
        a, b = members.pop(left), members.pop(right)
        assert tree.heights[merge] == pytest.approx(1 - similarity[np.ix_(a, b)].mean(), abs=1e-6)
        members[n + merge] = a + b
    assert (np.diff(tree.heights) >= 0).all()


@pytest.mark.parametrize("genes", [2, 30, 100])
def test_identical_genes_give_no_module(genes):
    values, r = np.tile(VALUES[0], (genes, 1)), np.ones((genes, genes), np.float32)
    assert not tree_modules(r, values, 6, TREE).labels.any()


def test_planted_modules_are_found_whatever_the_threads():
    values, planted = simulate_expression(1200, 60, n_modules=4)
    r = np.corrcoef(values).astype(np.float32)
    one, three = (tree_modules(r, values, 12, TREE, n) for n in (1, 3))
    assert adjusted_rand_index(one.labels[planted > 0], planted[planted > 0]) > 0.99
    assert np.array_equal(one.tree.heights, three.tree.heights)
    assert np.array_equal(one.labels, three.labels)


@pytest.mark.slow
def test_liver_overlap_and_modules_match_wgcna(data, tmp_path):
    values = pd.read_csv(data / "matrices/liver_expression.tsv.gz", sep="\t", index_col=0).values
    r = Correlator(values, threads=2).matrix()
    r.tofile(tmp_path / "r.bin")
    np.ascontiguousarray(values).tofile(tmp_path / "x.bin")
    run_r(
        f"""
        suppressMessages(library(WGCNA))
        x <- matrix(readBin("x.bin", "double", {values.size}), ncol={len(r)})
        x[is.nan(x)] <- NA
        s <- matrix(readBin("r.bin", "double", {r.size}, size=4), {len(r)})
        tom <- TOMsimilarity(adjacency.fromSimilarity(s, type="signed", power=12), verbose=0)
        writeBin(as.vector(tom), "tom.bin")
        tree <- hclust(as.dist(1 - tom), "average")
        cut <- cutreeDynamic(tree, distM=1 - tom, deepSplit=2, minClusterSize=30, verbose=0)
        merged <- mergeCloseModules(x, cut, cutHeight=0.2, verbose=0)$colors
        write.table(cbind(cut, merged), "labels.txt", row.names=FALSE, col.names=FALSE)
        """,
        tmp_path,
    )
    difference = np.abs(overlap(r, 12, True).ravel() - np.fromfile(tmp_path / "tom.bin")).max()
    found = tree_modules(r, values, 12, TREE)
    cut, merged = np.loadtxt(tmp_path / "labels.txt", int).T
    indices = adjusted_rand_index(found.unmerged, cut), adjusted_rand_index(found.labels, merged)
    print(difference, indices)
    assert difference < 1e-5
    assert min(indices) >= 0.99


@pytest.mark.parametrize(("signed", "missing"), [(True, 0.15), (True, 0.5), (False, 0.3)])
def test_missing_values_do_not_draw_noise_into_a_module(signed, missing):
    rng = np.random.default_rng(1)
    values, planted = rng.standard_normal((300, 20)), np.arange(300) < 120
    signs = np.ones(120) if signed else rng.choice([-1, 1], 120)
    values[planted] += 3 * np.outer(signs, rng.standard_normal(20))
    values[rng.random(values.shape) < missing] = np.nan
    usable = np.isfinite(values).sum(axis=1) >= 10
    values, planted = values[usable], planted[usable]
    r, power = Correlator(values).matrix(), default_power(20, signed)
    labels = tree_modules(r, values, power, ModuleSettings(method="tree", signed=signed)).labels
    assert (labels[planted] == 1).mean() > 0.97
    assert (labels[~planted] > 0).mean() < 0.12


def test_in_a_nearly_complete_study_only_genes_with_large_gaps_are_pruned():
    activity, other = np.tile([1.0, -1], 10), np.tile([1.0, 1, -1, -1], 5)
    values = np.array([activity] * 20 + [other] * 3)
    values[0, :8] = values[20, :8] = values[21, :4] = np.nan
    z, labels = standardize(values), np.ones(23, int)
    assert prune_modules(z, labels, True, 22).tolist() == [1] * 20 + [0, 1, 1]
    assert not prune_modules(z, labels, True, 23).any()
