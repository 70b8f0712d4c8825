"""The consensus's modules in each study: eigengenes, membership and traits, and their means."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from celweave.combination.consensus import ConsensusModules
from celweave.combination.study import Study
from celweave.combination.tables import CombinedTables
from celweave.combination.technical import technical_sources
from celweave.combination.traits import combined_tests
from celweave.design.roles import factor
from celweave.formats.results import MATRIX_DECIMALS
from celweave.network import kinds
from celweave.network.eigengenes import eigengene, membership, own_membership
from celweave.network.genes import standardize
from celweave.network.labels import members_of
from celweave.network.steps.export import add_nodes
from celweave.network.steps.traits import add_traits
from celweave.network.tables import (
    ModuleSummary,
    NetworkTables,
    SampleMeasures,
    Subgroup,
    Submodules,
)
from celweave.store.expression import Expression


class _Mean:
    """Over the studies that have a value, each weighted by its samples."""

    def __init__(self) -> None:
        self._total: np.ndarray = np.zeros(())
        self._weight: np.ndarray = np.zeros(())

    def add(self, values: np.ndarray | list[float], weight: int) -> None:
        self._total = self._total + weight * np.nan_to_num(values)
        self._weight = self._weight + weight * np.isfinite(values)

    def value(self) -> np.ndarray:
        return self._total / np.where(self._weight > 0, self._weight, np.nan)


def add_modules_in_studies(
    result: CombinedTables,
    network: NetworkTables,
    studies: Iterable[Study],
    found: ConsensusModules,
    seed: int,
) -> None:
    """Sets every table of the consensus's nodes, modules and traits."""
    kme, inner_kme, explained, inner_explained = (_Mean() for _ in range(4))
    parts: dict[str, list[pd.DataFrame]] = {}
    subjects = Counter[str]()
    for study in studies:
        own, size = _in_study(study, result.pooled, seed), len(study.samples)
        summary = own.module_summary
        kme.add(own.kme.to_numpy(), size)
        explained.add(summary.explained, size)
        inner_kme.add(summary.submodules.kme, size)
        inner_explained.add(summary.submodules.explained, size)
        subjects.update(set(study.subjects))
        for name, table in _tables_of(study, own, result.pooled).items():
            parts.setdefault(name, []).append(table)
    tables = {name: _stacked(frames) for name, frames in parts.items()}

    pooled, clusters = result.pooled, found.clusters
    network.module_summary = ModuleSummary(
        module=clusters.modules.tolist(),
        kme=own_membership(kme.value(), clusters.modules).tolist(),
        connectivity=clusters.connectivity.tolist(),
        explained=explained.value().tolist(),
        stability=found.stability.tolist(),
        submodules=Submodules(
            clusters.submodules.tolist(),
            inner_kme.value().tolist(),
            inner_explained.value().tolist(),
            found.submodule_stability.tolist(),
        ),
        subgroups=[Subgroup(module, own.tolist()) for module, own in clusters.subgroups.items()],
    )
    _add_nodes(network, pooled, tables)
    network.kme = _by_set("gene", pooled.genes, "ME", kme.value())
    network.eigengenes, network.submodule_eigengenes = tables["ME"], tables["SE"]
    result.study_modules, result.study_traits = tables["modules"], tables["traits"]
    repeats, is_inner = subjects.total() / len(subjects), tables["traits"]["submodule"] > 0
    network.module_traits = combined_tests(tables["traits"][~is_inner], ["module"], repeats)
    sets = ["submodule", "module"]
    network.submodule_traits = combined_tests(tables["traits"][is_inner], sets, repeats)


def _in_study(study: Study, pooled: Study, seed: int) -> NetworkTables:
    """The consensus's modules as the network of one study, which may lack some of the genes."""
    rows = study.rows(pooled.genes)
    measured, z = rows >= 0, np.full((len(rows), len(study.samples)), np.nan)
    z[measured] = standardize(study.values[rows[measured]])
    vectors, explained = _eigengenes(z, pooled.modules, measured)
    inner_vectors, inner_explained = _eigengenes(z, pooled.submodules, measured)
    kme, inner_kme = np.full((len(z), len(vectors)), np.nan), np.full(len(z), np.nan)
    kme[measured] = membership(z[measured], vectors)
    for genes, vector in zip(members_of(pooled.submodules), inner_vectors, strict=True):
        inner_kme[genes[measured[genes]]] = membership(z[genes[measured[genes]]], vector[None])[
            :, 0
        ]

    own = NetworkTables()
    own.kme = pd.DataFrame(kme)
    own.eigengenes = _by_set("sample", study.samples, "ME", vectors.T)
    own.submodule_eigengenes = _by_set("sample", study.samples, "SE", inner_vectors.T)
    inner = Submodules(pooled.submodules.tolist(), inner_kme.tolist(), inner_explained)
    fits = own_membership(kme, pooled.modules).tolist()
    own.module_summary = ModuleSummary(pooled.modules.tolist(), fits, [], explained, [], inner)
    # With one order of levels, every study tests the same one of two.
    traits = [factor(v.name, v.values) if v.levels else v for v in study.design.traits]
    unadjusted = study if study.unadjusted is None else replace(study, values=study.unadjusted)
    values = np.where(measured[:, None], unadjusted.aligned(pooled.genes), 0)
    add_traits(own, values, replace(study.design, traits=traits), seed)
    return own


def _eigengenes(
    z: np.ndarray, labels: np.ndarray, measured: np.ndarray
) -> tuple[np.ndarray, list[float]]:
    """A set of which the study has no gene gets zeros, and no share of variance."""
    sets, absent = [genes[measured[genes]] for genes in members_of(labels)], np.zeros(z.shape[1])
    found = [eigengene(z[genes]) if len(genes) else (absent, np.nan) for genes in sets]
    return np.reshape([vector for vector, _ in found], (-1, z.shape[1])), [e for _, e in found]


def _tables_of(study: Study, own: NetworkTables, pooled: Study) -> dict[str, pd.DataFrame]:
    summary = own.module_summary
    counts = np.bincount(summary.module, np.isfinite(summary.kme))[1:].astype(int)
    modules = {"study": study.name, "module": np.arange(len(counts)) + 1, "genes": counts}
    described = pd.DataFrame(modules).assign(variance_explained=summary.explained)
    traits = _stacked([own.module_traits.assign(submodule=0), own.submodule_traits])
    first = ["study", "module", "submodule"]
    traits = traits.assign(study=study.name)[[*first, *traits.columns.drop(first[1:])]]
    # Standardized, so that the studies' own levels do not pass for a tie with a module.
    quality = kinds.distribution_measures(study.values[kinds.measured_rows(len(study.genes))])
    numbers = pd.DataFrame(study.design.numeric, quality.index, dtype=float)
    levels = pd.DataFrame(study.design.categorical, quality.index, dtype=object)
    return {
        "ME": own.eigengenes,
        "SE": own.submodule_eigengenes,
        "modules": described.join(technical_sources(study, pooled)),
        "traits": traits,
        "quality": (quality - quality.mean()) / quality.std().where(quality.std() > 1e-9),
        "numbers": (numbers - numbers.mean()) / numbers.std(),
        "levels": levels,
    }


def _add_nodes(network: NetworkTables, pooled: Study, tables: dict[str, pd.DataFrame]) -> None:
    """Each module's kind is judged on the pooled samples, whose values are at hand."""
    rows = pd.Index(tables["ME"]["sample"]).get_indexer(pooled.samples)
    some = {name: tables[name].iloc[rows] for name in ("ME", "SE", "quality", "numbers", "levels")}
    network.chosen = Expression(pooled.genes, pooled.samples, pooled.values)
    network.eigengenes, network.submodule_eigengenes = some["ME"], some["SE"]
    network.sample_measures = SampleMeasures(some["quality"].to_dict("list"))
    add_nodes(network, some["numbers"].to_dict("list"), some["levels"].to_dict("list"), {})
    del network.held["chosen"]


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)


def _by_set(label: str, rows: list[str], prefix: str, values: np.ndarray) -> pd.DataFrame:
    columns = [f"{prefix}{number + 1}" for number in range(values.shape[1])]
    table = pd.DataFrame(values.round(MATRIX_DECIMALS), columns=columns)
    table.insert(0, label, rows)
    return table
