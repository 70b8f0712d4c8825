"""Cytoscape.js JSON. Unlike GraphML it has a place for positions, so it opens laid out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pandas as pd


def write_cytoscape_json(path: Path, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """`nodes` has `gene`, `x` and `y` among its columns; `edges` has `source` and `target`."""
    # Nodes and edges share one set of identifiers.
    ids = {gene: str(index) for index, gene in enumerate(nodes["gene"])}
    points = nodes.assign(id=list(ids.values()), name=nodes["gene"])
    links = edges.assign(
        id=[str(len(nodes) + index) for index in range(len(edges))],
        source=edges["source"].map(ids),
        target=edges["target"].map(ids),
    )
    elements = {
        "nodes": [
            {"data": data, "position": {"x": data["x"], "y": data["y"]}}
            for data in _records(points)
        ],
        "edges": [{"data": data} for data in _records(links)],
    }
    path.write_bytes(orjson.dumps({"data": {"name": "celweave"}, "elements": elements}))


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row, less its missing numbers."""
    names = list(table)
    for row in zip(*(table[name].tolist() for name in names), strict=True):
        yield {name: value for name, value in zip(names, row, strict=True) if value == value}
