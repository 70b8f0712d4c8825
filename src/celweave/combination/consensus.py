"""The modules of the consensus, found as a single study's are."""

from dataclasses import dataclass

import numpy as np

from celweave.combination.pooling import Evidence
from celweave.network.clustering.find import Clusters, cluster_positions
from celweave.network.clustering.holdout import stabilities
from celweave.network.clustering.placement import place_profiles
from celweave.network.clustering.profiles import profiles
from celweave.network.clustering.resampling import Resampling
from celweave.settings.network import ModuleSettings


@dataclass(frozen=True)
class ConsensusModules:
    clusters: Clusters
    stability: np.ndarray
    submodule_stability: np.ndarray


def consensus_modules(
    evidence: Evidence, settings: ModuleSettings, threads: int = 1
) -> ConsensusModules:
    """All the evidence places the genes. The pooled samples test the sets and their members."""
    pooled, dependence = evidence.pooled, evidence.dependence
    genes, resampling = profiles(pooled.values), Resampling(len(pooled.samples), dependence)
    positions = place_profiles(evidence.positions)  # the mean has broad factors of its own
    found = cluster_positions(positions, pooled.values, genes, settings, resampling, threads)
    held = stabilities(genes.damped, found.modules, found.submodules, resampling, threads)
    return ConsensusModules(found, *held)
