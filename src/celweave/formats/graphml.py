"""GraphML, with the attribute types that Cytoscape reads.

It is written as text: building networkx's element tree takes longer than finding the edges.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pandas as pd

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPES = {"b": "boolean", "i": "int", "f": "double"}


def write_graphml(path: Path, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """`nodes` starts with a column of names, and `edges` with two. The rest become attributes."""
    quoted = cache(lambda name: quoteattr(xml_safe(name)))
    node_data, edge_data = nodes.iloc[:, 1:], edges.iloc[:, 2:]
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        stream.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        stream.writelines([*_keys("node", node_data), *_keys("edge", edge_data)])
        stream.write('<graph id="celweave" edgedefault="undirected">\n')
        for name, *data in zip(nodes.iloc[:, 0].tolist(), *_data("node", node_data), strict=True):
            stream.write(f"<node id={quoted(name)}>{''.join(data)}</node>\n")
        ends = [map(quoted, edges.iloc[:, end].tolist()) for end in (0, 1)]
        for source, target, *data in zip(*ends, *_data("edge", edge_data), strict=True):
            stream.write(f"<edge source={source} target={target}>{''.join(data)}</edge>\n")
        stream.write("</graph>\n</graphml>\n")


def _keys(owner: str, table: pd.DataFrame) -> Iterator[str]:
    for index, (name, column) in enumerate(table.items()):
        kind = _TYPES.get(column.dtype.kind, "string")
        name = quoteattr(str(name))
        yield f'<key id="{owner[0]}{index}" for="{owner}" attr.name={name} attr.type="{kind}"/>\n'


def _data(owner: str, table: pd.DataFrame) -> list[Iterator[str]]:
    return [_cells(f"{owner[0]}{i}", column) for i, (_, column) in enumerate(table.items())]


def _cells(key: str, column: pd.Series) -> Iterator[str]:
    """An element for each value; none for a missing one."""
    kind = column.dtype.kind
    for value, known in zip(column.tolist(), column.notna().tolist(), strict=True):
        if not known:
            yield ""
        elif kind == "f":
            yield f'<data key="{key}">{value:.6g}</data>'
        elif kind in _TYPES:
            yield f'<data key="{key}">{str(value).lower()}</data>'
        else:
            text = escape(xml_safe(value), {"\r": "&#13;"})
            yield f'<data key="{key}">{text}</data>'


def xml_safe(text: str) -> str:
    """XML cannot hold most control characters, even escaped."""
    return _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
