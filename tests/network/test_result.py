"""`Network`, as it opens a results folder."""

import shutil

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from celweave.errors import InputError
from celweave.formats.design import Design
from celweave.formats.results import read_json
from celweave.network.neighbours import find_genes
from celweave.network.result import Network
from celweave.simulate.network import simulate_expression
from tests.network.driver import AWKWARD, build

FIGURES = ["null", "module_stability", "eigengenes", "hubs", "module_traits"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    values, planted = simulate_expression(150, 30, n_modules=2)
    numeric = {"weight": values[planted == 1].mean(axis=0).tolist()}
    values = values[np.argsort(planted == 0, kind="stable")]  # the awkward names get edges
    build(folder, values, numeric, correlation="pearson", fdr=0.01, min_module_size=10)
    return folder


@pytest.fixture
def without_work(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("work"))
    return Network(str(tmp_path / "copy"))


def test_neighbours_are_the_edges_at_either_end(without_work):
    edges, nodes = without_work.edges, without_work.nodes.set_index("gene")
    for gene in [*AWKWARD, "g20", "g140"]:
        own = [row for row in edges.itertuples() if gene in (row.source, row.target)]
        others = [row.target if row.source == gene else row.source for row in own]
        found = without_work.neighbours(gene)
        assert found["gene"].tolist() == others
        assert found["pearson"].tolist() == [row.pearson for row in own]
        assert found["module"].tolist() == nodes.loc[others, "module"].tolist()
        assert (found["neighbour_of"] == gene).all()
    assert len(without_work.neighbours("G1")) >= 5


def test_the_correlation_is_read_on_demand(folder, without_work):
    row = without_work.correlation.matrix("g20").loc["g20"]
    pd.testing.assert_series_equal(
        row,
        Network(folder).expression.T.corr()["g20"],
        check_dtype=False,
        check_names=False,
        atol=1e-6,
    )


def test_a_gene_is_found_by_identifier_or_symbol():
    genes = pd.DataFrame(
        [
            ("1_at", "TP53", "chosen"),
            ("2_at", "PIG3 /// TP53", "chosen"),
            ("3_at", "TP53", "less_variable"),
            ("4_at", "Pig3", "chosen"),
            ("5_at", "XIST", "no_spread"),
            ("6_at", "", "chosen"),
        ],
        columns=["gene", "symbol", "status"],
    )
    assert find_genes(genes, "tp53") == ["1_at", "2_at"]
    assert find_genes(genes, "Pig3") == find_genes(genes, "4_AT") == ["4_at"]
    for name, message in [("XIST", "no spread"), ("TP5", "Did you mean 'TP53'"), ("", "not a")]:
        with pytest.raises(InputError, match=message):
            find_genes(genes, name)


@pytest.mark.parametrize("name", FIGURES)
def test_figures_need_nothing_from_work(without_work, name):
    assert getattr(without_work, f"plot_{name}")().axes[0].has_data()


def test_only_the_tree_has_a_soft_threshold_and_a_dendrogram(without_work, tmp_path):
    values = simulate_expression(100, 30, n_modules=2)[0]
    build(tmp_path, values, correlation="pearson", method="tree")
    shutil.rmtree(tmp_path / "work")
    for name in ("plot_soft_threshold", "plot_dendrogram"):
        assert getattr(Network(tmp_path), name)().axes[0].has_data()
        with pytest.raises(InputError, match=r"network\.method set to tree"):
            getattr(without_work, name)()


def test_what_is_absent_is_named(without_work):
    with pytest.raises(InputError, match=r"has no evaluation/network_stability\.tsv"):
        without_work.plot_stability()
    without_work.modules = without_work.modules[:0]
    with pytest.raises(InputError, match="has no modules to draw"):
        without_work.plot_hubs()


def test_the_display_counts_what_was_found(folder, without_work, tmp_path):
    significant = Network(folder).edge_summary.significant
    assert repr(without_work).startswith("Co-expression network of 150 genes in 30 samples")
    assert f"{significant:,} significant pairs" in repr(without_work)
    assert "variance_explained" in without_work._repr_html_()
    assert "not been built" in repr(Network(tmp_path))
    assert without_work.settings.fdr == 0.01


def test_exports_are_those_of_the_run(folder, without_work, tmp_path):
    without_work.write_graphml(tmp_path / "graphml")
    without_work.write_cytoscape(tmp_path / "cyjs")
    ours, theirs = (nx.read_graphml(place / "graphml") for place in (tmp_path, folder))
    assert nx.utils.graphs_equal(ours, theirs)
    ours, theirs = (read_json(place / "cyjs")["elements"] for place in (tmp_path, folder))
    assert ours["edges"] == theirs["edges"]


def test_anndata_holds_the_network_and_can_be_saved(folder, without_work, tmp_path):
    network, sex = Network(folder), ["f", None, "m"] * 10
    network.design = Design([], [], [], {"sex": sex}, {"age": [None, *range(29)]}, {}, [])
    network.to_anndata().write_h5ad(tmp_path / "network.h5ad")
    data = anndata.read_h5ad(tmp_path / "network.h5ad")
    assert data.to_df().T.equals(network.expression)
    assert data.var["module"].tolist() == network.nodes["module"].tolist()
    assert data.obs["sex"].value_counts().to_dict() == {"f": 10, "m": 10}
    assert data.obs["age"].max() == 28
    assert data.obsm["eigengenes"]["ME1"].tolist() == network.eigengenes["ME1"].tolist()
    edges = pd.DataFrame(data.varp["edges"].toarray(), data.var_names, data.var_names)
    first = network.edges.iloc[0]
    assert edges.loc[first["target"], first["source"]] == first["pearson"]
    assert np.count_nonzero(edges) == 2 * len(network.edges)
    assert (without_work.to_anndata().X, without_work.to_anndata().shape) == (None, (30, 150))


def test_anndata_can_be_saved_with_any_trait_name(folder, tmp_path):
    network, names = Network(folder), ["glucose (mg/dl)", "a/b", "a_b", "_index", "sample"]
    numeric = {name: [float(index)] * 30 for index, name in enumerate(names)}
    network.design = Design([], [], [], {}, numeric, {}, [])
    network.to_anndata().write_h5ad(tmp_path / "network.h5ad")
    first_row = anndata.read_h5ad(tmp_path / "network.h5ad").obs.iloc[0].to_dict()
    assert first_row == {"glucose (mg_dl)": 0, "a_b_": 1, "a_b": 2, "_index_": 3, "sample_": 4}
