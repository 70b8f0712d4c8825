"""Views of the node and edge tables."""

import numpy as np
import pandas as pd

from celweave.network.kinds import TECHNICAL
from celweave.network.tables import NetworkTables


def edge_ends(nodes: pd.DataFrame, edges: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The position in `nodes` of each edge's source and target; -1 if it is not there."""
    genes = pd.Index(nodes["gene"])
    return genes.get_indexer(edges["source"]), genes.get_indexer(edges["target"])


def strongest_edges(nodes: pd.DataFrame, edges: pd.DataFrame, most: int) -> pd.DataFrame:
    """Every gene's strongest edge, then its second, and so on. `edges` has the strongest first."""
    ends = pd.Series(np.column_stack(edge_ends(nodes, edges)).ravel())
    ranks = ends.groupby(ends).cumcount().to_numpy().reshape(-1, 2).min(axis=1)
    return edges.iloc[np.sort(np.argsort(ranks, kind="stable")[:most])]


def node_labels(nodes: pd.DataFrame) -> pd.Series:
    """Each gene's symbol, or its identifier if it has none."""
    return nodes["symbol"].where(nodes["symbol"] != "", nodes["gene"])


def hub_table(nodes: pd.DataFrame) -> pd.DataFrame:
    """The hubs by module, the most central gene first."""
    hubs = nodes[nodes["hub"]].sort_values("kme", key=abs, ascending=False, kind="stable")
    return hubs.sort_values("module", kind="stable").drop(columns=["hub", "x", "y"])


def technical_modules(network: NetworkTables) -> list[int]:
    """Those that follow the samples' quality. They are never offered as findings."""
    modules = network.modules
    return modules["module"][modules["kind"] == TECHNICAL].tolist() if "kind" in modules else []


def graph_tables(network: NetworkTables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes and edges with the attributes that Cytoscape gets."""
    nodes = network.nodes
    if "kind" in network.modules:
        kinds = dict(zip(network.modules["module"], network.modules["kind"], strict=True))
        nodes = nodes.assign(kind=[kinds.get(module, "") for module in nodes["module"]])
    if "top_set" in network.modules:  # a folder of release 0.1.0 has none
        for table, level in (network.modules, "module"), (network.submodules, "submodule"):
            labels = table.set_index(level)["top_set"]
            if labels.ne("").any():
                nodes = nodes.assign(**{f"{level}_label": nodes[level].map(labels).fillna("")})
    edges = network.edges.drop(columns=["source_symbol", "target_symbol"])
    # A column that is 1 throughout was read from its file as integers.
    fractions = edges.columns.intersection(["biweight", "pearson", "spearman", "q", "p"])
    return nodes.assign(label=node_labels(nodes)), edges.astype(dict.fromkeys(fractions, float))
