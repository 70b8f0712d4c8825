"""From a correlation matrix to modules: one tree over all genes."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.stored import Correlations
from celweave.network.eigengenes import eigengenes
from celweave.network.genes import standardize
from celweave.network.labels import number_by_size
from celweave.network.tree.adjacency import connectivity
from celweave.network.tree.cut import cut_tree
from celweave.network.tree.dendrogram import Tree
from celweave.network.tree.linkage import average_linkage
from celweave.network.tree.overlap import to_overlap
from celweave.network.tree.pruning import prune_modules
from celweave.settings.network import ModuleSettings


@dataclass(frozen=True)
class TreeModules:
    labels: np.ndarray  # 1 is the largest module, 0 is none
    unmerged: np.ndarray
    connectivity: np.ndarray
    tree: Tree


def tree_modules(
    matrix: Correlations,
    values: np.ndarray,
    power: float,
    settings: ModuleSettings,
    threads: int = 1,
) -> TreeModules:
    """`values` holds the genes x samples that `matrix` correlates."""
    genes = len(values)
    if not settings.modules:  # connectivity alone needs no matrix in memory
        none, empty = np.zeros(genes, np.int64), Tree(np.empty((0, 2), np.int64), np.empty(0))
        return TreeModules(
            none, none, connectivity(matrix, genes, power, settings.signed, threads), empty
        )
    overlap = np.empty((genes, genes), np.float32)
    k = connectivity(matrix, genes, power, settings.signed, threads, adjacency=overlap)
    to_overlap(overlap, k, threads)
    tree = average_linkage(overlap)
    unmerged = cut_tree(tree, overlap, settings.smallest_module, settings.deep_split, threads)
    del overlap
    z = standardize(values)
    merged = merge_modules(z, unmerged, settings.merge_height)
    labels = prune_modules(z, merged, settings.signed, settings.smallest_module)
    return TreeModules(labels, unmerged, k, tree)


def merge_modules(z: np.ndarray, labels: np.ndarray, height: float) -> np.ndarray:
    """Merge by average linkage on 1 - the eigengenes' correlation, until no more are that near."""
    while labels.max() > 1:
        # Linkage takes no negative similarity. This scale halves every distance.
        similarity = (1 + np.nan_to_num(np.corrcoef(eigengenes(z, labels)[0]))) / 2
        groups = average_linkage(similarity).groups(height / 2)
        if len(set(groups)) == len(groups):
            break
        labels = number_by_size(np.concatenate([[0], groups + 1])[labels])
    return labels
