"""Find the modules and submodules, with their eigengenes and stability."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.correlation.stored import Correlations
from celweave.correlation.tables import CorrelationTables
from celweave.design.roles import Dependence
from celweave.formats.results import MATRIX_DECIMALS
from celweave.network.clustering.holdout import stabilities
from celweave.network.clustering.resampling import Resampling
from celweave.network.eigengenes import eigengenes, membership, own_membership
from celweave.network.genes import standardize
from celweave.network.labels import members_of
from celweave.network.modules import Modules, find_modules
from celweave.network.tables import ModuleSummary, NetworkTables, Subgroup, Submodules
from celweave.network.tree.power import choose_power, scale_free_fit
from celweave.settings.network import ModuleSettings


def build_modules(
    folder: Path, to: Path, settings: ModuleSettings, dependence: Dependence, threads: int = 1
) -> None:
    network = NetworkTables(folder)
    add_modules(network, CorrelationTables(folder).stored.values, settings, dependence, threads)
    network.save(to, *NetworkTables.module_parts(settings.method))


def add_modules(
    network: NetworkTables,
    matrix: Correlations,
    settings: ModuleSettings,
    dependence: Dependence,
    threads: int,
) -> None:
    values = network.chosen.values
    resampling = Resampling(values.shape[1], dependence)
    if settings.method == "graph":
        found = find_modules(matrix, values, settings, resampling, threads)
        network.module_summary = _add_eigengenes(network, found, resampling, threads)
        return

    from celweave.network.tree.adjacency import soft_threshold

    network.soft_threshold = soft_threshold(matrix, len(values), settings.signed, threads)
    power, source = choose_power(settings, network.soft_threshold, values.shape[1])
    found = find_modules(matrix, values, settings, resampling, threads, power)
    assert found.tree is not None and found.unmerged is not None
    left, right = found.tree.children.T
    network.dendrogram = pd.DataFrame({"left": left, "right": right, "height": found.tree.heights})
    network.module_summary = replace(
        _add_eigengenes(network, found, resampling, threads),
        power=power,
        power_source=source,
        slope=scale_free_fit(found.clusters.connectivity)[1],
        unmerged=found.unmerged.tolist(),
    )


def _add_eigengenes(
    network: NetworkTables, found: Modules, resampling: Resampling, threads: int
) -> ModuleSummary:
    chosen, modules, submodules = network.chosen, found.clusters.modules, found.clusters.submodules
    stability = stabilities(found.profiles.damped, modules, submodules, resampling, threads)
    z = standardize(chosen.values)
    vectors, explained = eigengenes(z, modules)
    kme = membership(z, vectors)
    network.eigengenes = _by_set("sample", chosen.samples, "ME", vectors.T)
    network.kme = _by_set("gene", chosen.genes, "ME", kme)

    inner_vectors, inner_explained = eigengenes(z, submodules)
    network.submodule_eigengenes = _by_set("sample", chosen.samples, "SE", inner_vectors.T)
    inner_kme = np.full(len(z), np.nan)
    for genes, vector in zip(members_of(submodules), inner_vectors, strict=True):
        inner_kme[genes] = membership(z[genes], vector[None])[:, 0]
    return ModuleSummary(
        module=modules.tolist(),
        kme=own_membership(kme, modules).tolist(),
        connectivity=found.clusters.connectivity.tolist(),
        explained=explained.tolist(),
        stability=stability[0].tolist(),
        submodules=Submodules(
            submodules.tolist(), inner_kme.tolist(), inner_explained.tolist(), stability[1].tolist()
        ),
        subgroups=[Subgroup(m, own.tolist()) for m, own in found.clusters.subgroups.items()],
    )


def _by_set(label: str, rows: list[str], prefix: str, values: np.ndarray) -> pd.DataFrame:
    """Rounded as in the file, so that what is computed from it is the same in memory."""
    columns = [f"{prefix}{number + 1}" for number in range(values.shape[1])]
    table = pd.DataFrame(values.round(MATRIX_DECIMALS), columns=columns)
    table.insert(0, label, rows)
    return table
