"""Reads celweave's GraphML, XGMML and Cytoscape.js exports back as tables."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import pandas as pd

from celweave.formats.results import read_json

GRAPH_SUFFIXES = (".graphml", ".xgmml", ".cyjs")
_PARSERS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "integer": int,
    "double": float,
    "real": float,
}

type _Rows = dict[str, list[dict[str, Any]]]


def read_graph_tables(path: Path) -> dict[str, pd.DataFrame]:
    """The tables `graphs` (the graph's own attributes), `nodes` and `edges`.

    Gene names replace the file's serial IDs.
    """
    rows = _read_json_rows(path) if path.suffix == ".cyjs" else _read_xml_rows(path)
    genes = {node["id"]: node.get("gene", node["id"]) for node in rows["node"]}
    for node in rows["node"]:
        node["id"] = genes[node["id"]]
    for edge in rows["edge"]:
        if edge.pop("id", None) == edge.get("label"):
            edge.pop("label", None)
        edge.update(source=genes[edge["source"]], target=genes[edge["target"]])
    return {f"{kind}s": pd.DataFrame(rows[kind]).sort_index(axis=1) for kind in rows}


def _read_json_rows(path: Path) -> _Rows:
    content = read_json(path)
    elements = content["elements"]
    graph = pd.json_normalize({key: v for key, v in content.items() if key != "elements"})
    return {"graph": [{name: graph[name].iloc[0] for name in graph}]} | {
        kind: [
            item["data"] | {f"position_{axis}": v for axis, v in item.get("position", {}).items()}
            for item in elements[f"{kind}s"]
        ]
        for kind in ("node", "edge")
    }


def _read_xml_rows(path: Path) -> _Rows:
    rows: _Rows = {"graph": [], "node": [], "edge": []}
    keys: dict[str, tuple[str, str]] = {}  # GraphML declares each attribute's name and type
    for _, element in iterparse(path):
        tag = element.tag.rpartition("}")[2]
        if tag == "key":
            keys[element.attrib["id"]] = element.attrib["attr.name"], element.attrib["attr.type"]
        elif tag in rows:
            row: dict[str, Any] = dict(element.attrib)
            for child in element:
                if child.tag.rpartition("}")[2] not in rows:
                    row |= _parse_attributes(child, keys)
            rows[tag].append(row)
            element.clear()
    return rows


def _parse_attributes(element: Element, keys: dict[str, tuple[str, str]]) -> dict[str, Any]:
    attributes = element.attrib
    if element.tag.endswith("graphics"):
        return {f"graphics_{k}": float(v) if k in ("x", "y") else v for k, v in attributes.items()}
    if "key" in attributes:
        (name, kind), text = keys[attributes["key"]], element.text or ""
    else:
        name, kind, text = attributes["name"], attributes["type"], attributes["value"]
    return {name: _PARSERS.get(kind, str)(text)}
