"""The tables of nodes, modules and submodules, and the files that Cytoscape opens."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.enrichment.tables import top_sets
from celweave.formats.graphml import write_graphml
from celweave.network import kinds
from celweave.network.cytoscape import write_view
from celweave.network.genes import chosen_genes
from celweave.network.graph import edge_ends, graph_tables
from celweave.network.positions import disc_positions, strongest_edge_groups
from celweave.network.tables import NetworkTables
from celweave.qc.tables import QualityTables

HUBS_PER_MODULE, HUBS_PER_SUBMODULE = 10, 3


def export_network(
    folder: Path,
    to: Path,
    graphml: Path,
    cytoscape: Path,
    xgmml: Path,
    numeric: kinds.Numbers,
    categorical: kinds.Levels,
    measures: kinds.Numbers,
    from_cel: bool = False,
    enriched: bool = False,
) -> None:
    network = NetworkTables(folder)
    if from_cel:
        measures = QualityTables(folder).arrays[kinds.PROBE_MEASURES].to_dict("list")
    add_nodes(network, numeric, categorical, measures)
    add_labels(network, enriched)
    network.save(to, *NetworkTables.NODES)
    write_graphml(graphml, *graph_tables(network))
    write_view(cytoscape, network)
    write_view(xgmml, network)


def add_nodes(
    network: NetworkTables,
    numeric: kinds.Numbers,
    categorical: kinds.Levels,
    measures: kinds.Numbers,
) -> None:
    """`measures` are those of the samples' quality that the expression no longer shows."""
    found, inner = network.module_summary, network.module_summary.submodules
    nodes = network.nodes = _node_table(network)
    modules = _set_table(nodes, "module", "kme", found.explained, found.stability)
    submodules = _set_table(nodes, "submodule", "submodule_kme", inner.explained, inner.stability)
    parents = submodules["module"].to_numpy() - 1
    modules["submodules"] = np.bincount(parents, minlength=len(modules))

    quality = pd.DataFrame({**network.sample_measures.by_name, **measures}, dtype=float)

    def followed(eigengenes: pd.DataFrame, level: str) -> np.ndarray:
        vectors, labels = eigengenes.iloc[:, 1:].to_numpy(float).T, nodes[level].to_numpy()
        traits, values = (numeric, categorical), network.chosen.values
        return np.array(kinds.quality_followed(vectors, labels, values, quality, traits), str)

    notes = pd.DataFrame("", modules.index, ["subgroup_samples", "subgroup_levels"])
    for subgroup in found.subgroups:
        names = [network.chosen.samples[sample] for sample in subgroup.samples]
        levels = kinds.shared_levels(subgroup.samples, categorical)
        notes.loc[subgroup.module - 1] = "; ".join(names), "; ".join(levels)
    notes.insert(0, "quality_measure", followed(network.eigengenes, "module"))
    # A submodule is what its module is, unless it alone follows a quality measure.
    inherited = notes.iloc[parents].reset_index(drop=True)
    own = followed(network.submodule_eigengenes, "submodule")
    inherited.loc[own != "", "quality_measure"] = own[own != ""]
    network.modules = _with_kinds(modules, notes)
    network.submodules = _with_kinds(submodules, inherited)


def add_labels(network: NetworkTables, enriched: bool) -> None:
    """Name each module and submodule after its leading gene set, if it has one."""
    for table, level in (network.modules, "module"), (network.submodules, "submodule"):
        labels = top_sets(network.enrichment, level) if enriched else {}
        names = pd.Series([labels.get(number, "") for number in table[level]], dtype=str)
        table.insert(table.columns.get_loc("top_hub_symbol") + 1, "top_set", names)


def _node_table(network: NetworkTables) -> pd.DataFrame:
    found = network.module_summary
    nodes = chosen_genes(network.genes)[["gene", "symbol"]].reset_index(drop=True)
    nodes = nodes.assign(
        module=found.module,
        kme=found.kme,
        connectivity=found.connectivity,
        degree=network.edge_summary.degree,
    )
    nodes["hub"] = _centrality_ranks(nodes["kme"], nodes["module"]) <= HUBS_PER_MODULE
    groups, parts = nodes["module"].to_numpy(), np.array(found.submodules.submodule)
    if not groups.any():
        groups = strongest_edge_groups(len(nodes), *edge_ends(nodes, network.edges))
    weight = nodes["kme"].abs().fillna(nodes["connectivity"]).to_numpy()
    nodes[["x", "y"]] = disc_positions(groups, weight, parts).round()
    nodes = nodes.assign(submodule=parts, submodule_kme=found.submodules.kme)
    ranks = _centrality_ranks(nodes["submodule_kme"], nodes["submodule"])
    return nodes.assign(submodule_hub=ranks <= HUBS_PER_SUBMODULE)


def _centrality_ranks(kme: pd.Series, labels: pd.Series) -> pd.Series:
    """1 for each set's most central gene; NaN for a gene in none."""
    return kme.abs().groupby(labels).rank(method="first", ascending=False)


def _set_table(
    nodes: pd.DataFrame, level: str, kme: str, explained: list[float], stability: list[float]
) -> pd.DataFrame:
    is_top = _centrality_ranks(nodes[kme], nodes[level]) == 1
    top = nodes[is_top].sort_values(level, ignore_index=True)
    return pd.DataFrame(
        {
            level: top[level],
            "module": top["module"],
            "genes": np.bincount(nodes[level])[1:],
            "variance_explained": explained,
            "top_hub": top["gene"],
            "top_hub_symbol": top["symbol"],
            "stability": np.round(stability, 3),
        }
    )


def _with_kinds(sets: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    marks = [notes["quality_measure"] != "", notes["subgroup_samples"] != ""]
    kind = np.select(marks, [kinds.TECHNICAL, kinds.SUBGROUP], kinds.COEXPRESSION)
    return pd.concat([sets.assign(kind=kind), notes], axis=1)
