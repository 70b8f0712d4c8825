"""XGMML: the one format in which Cytoscape reads types, positions, colours and undirected edges."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pandas as pd

from celweave.formats.graphml import xml_safe

_TYPES = {"b": "boolean", "i": "integer", "f": "real"}
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graph label="celweave" directed="0" xmlns="http://www.cs.rpi.edu/XGMML" '
    'xmlns:cy="http://www.cytoscape.org">\n'
)


def write_xgmml(
    path: Path, nodes: pd.DataFrame, edges: pd.DataFrame, colours: Sequence[str]
) -> None:
    """`nodes` has `gene`, `label`, `x` and `y`, and `edges` has `source` and `target`."""
    ids = {gene: f"n{index}" for index, gene in enumerate(nodes["gene"])}
    looks = zip(nodes["label"], nodes["x"], nodes["y"], colours, strict=True)
    ends = zip(edges["source"].map(ids), edges["target"].map(ids), strict=True)
    node_data = _attributes(nodes.drop(columns=["label", "x", "y"]))
    edge_data = _attributes(edges.drop(columns=["source", "target"]))
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(_HEAD)
        for index, ((label, x, y, colour), data) in enumerate(zip(looks, node_data, strict=True)):
            stream.write(
                f'<node id="n{index}" label={_quoted(label)}>{data}'
                f'<graphics x="{x}" y="{y}" fill="{colour}"/></node>\n'
            )
        for index, ((source, target), data) in enumerate(zip(ends, edge_data, strict=True)):
            stream.write(
                f'<edge id="e{index}" label="e{index}" source="{source}" target="{target}" '
                f'cy:directed="0">{data}</edge>\n'
            )
        stream.write("</graph>\n")


def _attributes(table: pd.DataFrame) -> Iterator[str]:
    """Each row's elements."""
    return map("".join, zip(*(_cells(column) for _, column in table.items()), strict=True))


def _cells(column: pd.Series) -> list[str]:
    """An element for each value; none for a missing one."""
    kind = _TYPES.get(column.dtype.kind, "string")
    start = f'<att name={_quoted(str(column.name))} type="{kind}" value='
    if kind == "string":
        return [f"{start}{_quoted(text)}/>" if text else "" for text in column.tolist()]
    form = ".6g" if kind == "real" else "d"  # a boolean is 1 or 0
    return [f'{start}"{value:{form}}"/>' if value == value else "" for value in column.tolist()]


def _quoted(text: str) -> str:
    return quoteattr(xml_safe(text))
