"""The part of the network that Cytoscape draws at once, and its files."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.formats.cytoscape_json import write_cytoscape_json
from celweave.formats.xgmml import write_xgmml
from celweave.network.graph import edge_ends, graph_tables, strongest_edges
from celweave.network.tables import NetworkTables
from celweave.numerics.colours import module_colour

MOST_ELEMENTS = 60_000  # nodes and edges; Cytoscape asks before it draws 100,000
_MOST_NODES = 25_000


def write_view(path: Path, network: NetworkTables, module: int | None = None) -> None:
    """XGMML if the name ends in .xgmml, and otherwise Cytoscape.js JSON."""
    nodes, edges = view_tables(network, module)
    if path.suffix.lower() == ".xgmml":
        write_xgmml(path, nodes, edges, [module_colour(number) for number in nodes["module"]])
    else:
        write_cytoscape_json(path, nodes, edges)


def view_tables(network: NetworkTables, module: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All genes, or one module's, with as many of each gene's strongest edges as fit."""
    nodes, edges = graph_tables(network)
    if module is not None:
        nodes = nodes[nodes["module"] == module]
    centrality = nodes["kme"].abs().fillna(0)
    nodes = nodes.iloc[np.sort(np.lexsort((-nodes["degree"], -centrality))[:_MOST_NODES])]
    source, target = edge_ends(nodes, edges)
    edges = edges[(source >= 0) & (target >= 0)]
    return nodes, strongest_edges(nodes, edges, MOST_ELEMENTS - len(nodes))
