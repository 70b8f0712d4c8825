from xml.etree import ElementTree

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.results import read_json
from celweave.network import cytoscape
from celweave.network.report.module_figures import hub_figure
from celweave.network.result import Network
from celweave.simulate.network import simulate_expression
from tests.network.driver import AWKWARD, build


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    values, planted = simulate_expression(200, 40, n_modules=2)
    build(folder, values[np.argsort(planted == 0, kind="stable")], edges_per_gene=3)
    return Network(folder)


def attributes(element):
    kinds = {"string": str, "integer": int, "real": float, "boolean": lambda text: text == "1"}
    return {a.get("name"): kinds[a.get("type")](a.get("value")) for a in element.findall("{*}att")}


def test_xgmml_has_types_positions_colours_and_undirected_edges(network):
    graph = ElementTree.parse(network.folder / "network.xgmml").getroot()
    nodes, edges = graph.findall("{*}node"), graph.findall("{*}edge")
    first, expected = attributes(nodes[0]), network.nodes.iloc[0]
    for name, kind in {"gene": str, "module": int, "kme": float, "hub": bool}.items():
        assert (first[name], type(first[name])) == (expected[name], kind)
    genes = {node.get("id"): attributes(node)["gene"] for node in nodes}
    assert list(genes.values())[: len(AWKWARD)] == AWKWARD
    looks = [node.find("{*}graphics") for node in nodes]
    assert [float(look.get("x")) for look in looks] == network.nodes["x"].tolist()
    assert len({look.get("fill") for look in looks}) == network.nodes["module"].nunique()
    assert [genes[edge.get("source")] for edge in edges] == network.edges["source"].tolist()
    assert [attributes(edge)["biweight"] for edge in edges] == network.edges["biweight"].tolist()
    assert {edge.get("{http://www.cytoscape.org}directed") for edge in edges} == {"0"}


def test_a_large_view_keeps_each_genes_strongest_edge(network, monkeypatch, tmp_path):
    monkeypatch.setattr(cytoscape, "MOST_ELEMENTS", 400)
    assert len(network.edges) > 200
    network.write_cytoscape(tmp_path / "view.cyjs")
    assert sum(map(len, read_json(tmp_path / "view.cyjs")["elements"].values())) == 400
    kept = cytoscape.view_tables(network, None)[1].index
    ends = network.edges[["source", "target"]].stack()
    assert set(ends.drop_duplicates().index.get_level_values(0)) <= set(kept)


def test_one_module_has_a_file_of_its_own(network, tmp_path):
    network.write_cytoscape(tmp_path / "two.xgmml", module=2)
    nodes = ElementTree.parse(tmp_path / "two.xgmml").findall("{*}node")
    assert [attributes(node)["module"] for node in nodes] == [2] * network.modules["genes"][1]
    with pytest.raises(InputError, match="has no module 9"):
        network.write_cytoscape(tmp_path / "nine.xgmml", module=9)


def test_hubs_that_all_correlate_are_all_joined(network):
    lines = hub_figure(network, np.full((200, 200), 0.9)).axes[0].collections[0]
    assert len(lines.get_segments()) == 45 * len(network.modules)
