"""From a correlation matrix to modules and submodules, with no matrix in memory."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.stored import Correlations
from celweave.network.clustering.choices import (
    MODULE_DENSITY,
    MODULE_REACH,
    NEIGHBOURS,
    SMALLEST_SUBMODULE,
    SUBMODULE_DENSITY,
    SUBMODULE_REACH,
)
from celweave.network.clustering.leiden import communities
from celweave.network.clustering.members import confirmed_members
from celweave.network.clustering.mutual_ranks import mutual_rank_graph, nearest, within_sets
from celweave.network.clustering.placement import place_genes
from celweave.network.clustering.profiles import Profiles
from celweave.network.clustering.resampling import Resampling
from celweave.network.clustering.subgroups import find_subgroups
from celweave.network.clustering.support import (
    merge_indistinct,
    supported_modules,
    supported_submodules,
    without_fragments,
)
from celweave.network.labels import number_by_size
from celweave.settings.network import ModuleSettings


@dataclass(frozen=True)
class Clusters:
    modules: np.ndarray
    submodules: np.ndarray  # each lies within one module
    subgroups: dict[int, np.ndarray]  # the samples of each module that is a subgroup's
    connectivity: np.ndarray  # each gene's summed weight in the graph


def find_clusters(
    matrix: Correlations,
    z: np.ndarray,
    genes: Profiles,
    settings: ModuleSettings,
    resampling: Resampling,
    threads: int = 1,
    divide: bool = True,
) -> Clusters:
    """`z` and `genes` are the deviations and profiles of the genes that `matrix` correlates."""
    positions = place_genes(matrix, genes.damped, threads)
    return cluster_positions(positions, z, genes, settings, resampling, threads, divide)


def cluster_positions(
    positions: np.ndarray,
    z: np.ndarray,
    genes: Profiles,
    settings: ModuleSettings,
    resampling: Resampling,
    threads: int = 1,
    divide: bool = True,
) -> Clusters:
    neighbours = nearest(positions, NEIGHBOURS, threads=threads)
    # Among few genes, a long reach would link them all.
    graph = mutual_rank_graph(neighbours, reach=min(MODULE_REACH, max(len(z) / 20, 5)))
    if not settings.modules:
        none = np.zeros(len(z), np.int64)
        return Clusters(none, none, {}, graph.sum(axis=1))
    density = min(MODULE_DENSITY * graph.sum() / len(z) ** 2, SUBMODULE_DENSITY)
    labels = communities(graph, density)
    labels = number_by_size(labels, SMALLEST_SUBMODULE)

    subgroups = find_subgroups(z, genes.damped, labels, settings.smallest_module, resampling)
    genes = resampling.net(genes)
    modules, freedom = np.zeros_like(labels), resampling.freedom(genes.damped)
    for number, subgroup in enumerate(subgroups, 1):
        modules[subgroup.genes] = number
    rest = np.flatnonzero(modules == 0)
    if len(rest):
        settled = _settle(genes[rest], labels[rest], settings, freedom, resampling)
        modules[rest] = np.where(settled > 0, settled + len(subgroups), 0)
    modules = number_by_size(modules)
    samples = {int(modules[subgroup.genes[0]]): subgroup.samples for subgroup in subgroups}
    submodules = np.zeros_like(modules)
    if divide:
        submodules = _submodules(neighbours, genes, modules, settings, resampling)
    return Clusters(modules, submodules, samples, graph.sum(axis=1))


def _submodules(
    neighbours: np.ndarray,
    genes: Profiles,
    modules: np.ndarray,
    settings: ModuleSettings,
    resampling: Resampling,
) -> np.ndarray:
    inner = within_sets(mutual_rank_graph(neighbours, SUBMODULE_REACH), modules)
    labels = number_by_size(communities(inner, SUBMODULE_DENSITY), SMALLEST_SUBMODULE)
    labels = supported_submodules(genes, modules, labels, resampling)
    if settings.test_members:
        labels = confirmed_members(genes, labels, resampling)
    return _in_order_of_modules(labels, modules)


def _settle(
    genes: Profiles,
    labels: np.ndarray,
    settings: ModuleSettings,
    freedom: float,
    resampling: Resampling,
) -> np.ndarray:
    """From communities, which hold every gene, to modules whose genes belong."""
    labels, fewest = supported_modules(genes, labels, resampling), settings.smallest_module
    if not settings.test_members:
        return number_by_size(merge_indistinct(genes, labels, freedom), fewest)
    labels = number_by_size(confirmed_members(genes, labels, resampling), SMALLEST_SUBMODULE)
    for _ in range(2):  # adopted genes move the centres
        labels = number_by_size(merge_indistinct(genes, labels, freedom), fewest)
        labels = without_fragments(genes, labels, resampling)
        labels = number_by_size(confirmed_members(genes, labels, resampling, adopt=True), fewest)
    return labels


def _in_order_of_modules(submodules: np.ndarray, modules: np.ndarray) -> np.ndarray:
    """Numbered module by module, and within each from the largest. A whole module is not one."""
    whole = np.bincount(submodules)[submodules] == np.bincount(modules)[modules]
    by_size = number_by_size(np.where(whole, 0, submodules), SMALLEST_SUBMODULE)
    keys = np.where(by_size > 0, modules * len(modules) + by_size, 0)
    return np.searchsorted(np.union1d(keys, [0]), keys)
