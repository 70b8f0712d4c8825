"""From a correlation matrix to modules, by the method that the settings name."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.stored import Correlations
from celweave.network.clustering.find import Clusters, find_clusters
from celweave.network.clustering.members import confirmed_members
from celweave.network.clustering.profiles import Profiles, deviations, profiles
from celweave.network.clustering.resampling import Resampling
from celweave.network.clustering.support import supported_modules
from celweave.network.eigengenes import eigengenes, membership, own_membership
from celweave.network.genes import standardize
from celweave.network.labels import number_by_size
from celweave.network.tree.dendrogram import Tree
from celweave.network.tree.find import tree_modules
from celweave.settings.network import ModuleSettings


@dataclass(frozen=True)
class Modules:
    clusters: Clusters
    profiles: Profiles  # of the genes, each signed like its module
    tree: Tree | None = None
    unmerged: np.ndarray | None = None  # as the tree was cut


def find_modules(
    matrix: Correlations,
    values: np.ndarray,
    settings: ModuleSettings,
    resampling: Resampling,
    threads: int = 1,
    power: float | None = None,
    divide: bool = True,
) -> Modules:
    """`values` holds the genes x samples that `matrix` correlates. The tree needs a `power`.

    Unless `divide`, no submodules are looked for.
    """
    z = deviations(values)
    if settings.method == "graph":
        genes = profiles(z)
        clusters = find_clusters(matrix, z, genes, settings, resampling, threads, divide)
        return Modules(clusters, genes)

    assert power is not None
    found = tree_modules(matrix, values, power, settings, threads)
    labels = found.labels
    if not settings.signed:
        standard = standardize(values)
        kme = own_membership(membership(standard, eigengenes(standard, labels)[0]), labels)
        z[kme < 0] *= -1
    genes = profiles(z)
    if settings.test_members:
        net = resampling.net(genes)
        labels = supported_modules(net, labels, resampling)
        labels = confirmed_members(net, labels, resampling, signed=settings.signed)
        labels = number_by_size(labels, settings.smallest_module)
    clusters = Clusters(labels, np.zeros_like(labels), {}, found.connectivity)
    return Modules(clusters, genes, found.tree, found.unmerged)
