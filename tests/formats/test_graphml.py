import networkx as nx
import pandas as pd

from celweave.formats.graphml import write_graphml


def test_graphml_survives_characters_that_xml_forbids(tmp_path):
    nodes = pd.DataFrame({"gene": ["a\x01", "a\x02"], "symbol": ["x\r\n]]>", "\x00"]})
    write_graphml(tmp_path / "g", nodes, pd.DataFrame({"a": ["a\x01"], "b": ["a\x02"]}))
    graph = nx.read_graphml(tmp_path / "g")
    assert list(graph.edges) == [("a\\u0001", "a\\u0002")]
    assert graph.nodes["a\\u0001"]["symbol"] == "x\r\n]]>"
