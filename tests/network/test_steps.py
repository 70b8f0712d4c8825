"""The network's steps, from an expression file to the report's section."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from celweave.design.roles import INDEPENDENT, Adjustment, StudyDesign, factor
from celweave.errors import InputError
from celweave.formats.results import read_json
from celweave.network.steps.section import write_network_section
from celweave.network.steps.stability import compare_networks
from celweave.network.tables import NetworkTables
from celweave.settings.network import StabilitySettings
from celweave.simulate.network import simulate_expression
from celweave.store.expression import write_expression
from tests.commands import celweave
from tests.network.driver import AWKWARD, SETTINGS, build, choose


def report(folder, values, **options):
    """Every step. Returns the text of the report's findings, and the names of its figures."""
    settings = build(folder, values, **options)
    write_network_section(folder, folder / "page", folder / "figures", settings, StudyDesign())
    findings = " ".join(finding["text"] for finding in read_json(folder / "page")["findings"])
    return findings, {path.stem for path in (folder / "figures").glob("*.png")}


def test_genes_are_chosen_robustly_and_the_rest_get_a_reason(tmp_path):
    values = np.linspace(-1, 1, 14) * np.array([9, 9, 9, 1, 3, 2, 9.0])[:, None]
    values[1, :8], values[2, :8], values[3, 0], values[6] = np.nan, 5, 1000, np.nan
    assert choose(tmp_path, values, keep=2, controls=[0]).genes == AWKWARD[4:]
    assert NetworkTables(tmp_path).genes["status"].tolist() == [
        *["control", "too_many_missing", "no_spread", "less_variable"],
        *["chosen", "chosen", "too_many_missing"],
    ]
    with pytest.raises(InputError, match="fewer than 2 genes"):
        choose(tmp_path, values[:3])


def test_tables_graphml_and_section_agree(tmp_path):
    values, planted = simulate_expression(300, 40, n_modules=3)
    numeric = {"$weight": values[planted == 1].mean(axis=0).tolist()}
    values = values[np.argsort(planted == 0, kind="stable")]  # the awkward names get edges
    values[20, :3] = np.nan
    findings, figures = report(tmp_path, values, numeric=numeric)
    nodes, edges = NetworkTables(tmp_path).nodes, NetworkTables(tmp_path).edges
    significant = NetworkTables(tmp_path).edge_summary.significant
    graph = nx.read_graphml(tmp_path / "graphml")

    assert list(edges)[:5] == ["source", "target", "biweight", "pearson", "q"]
    assert set(AWKWARD) <= {*edges["source"], *edges["target"]}
    assert edges["q"].max() <= 0.05
    assert set(edges["samples"]) == {37, 40}
    pearson = pd.DataFrame(values.T, columns=nodes["gene"]).corr().stack()
    ends = list(zip(edges["source"], edges["target"], strict=True))
    np.testing.assert_allclose(edges["pearson"], pearson[ends], atol=1e-5)
    assert nodes["degree"].sum() == 2 * significant > 2 * len(edges)
    assert f"leaving out {significant - len(edges):,}" in findings

    assert list(graph) == nodes["gene"].tolist()
    assert [graph.edges[pair]["biweight"] for pair in ends] == edges["biweight"].tolist()
    for name in ("module", "submodule", "connectivity", "hub", "x"):
        assert list(nx.get_node_attributes(graph, name).values()) == nodes[name].tolist()
    elements = read_json(tmp_path / "cyjs")["elements"]
    names = {node["data"]["id"]: node["data"]["name"] for node in elements["nodes"]}
    assert [
        (names[e["data"]["source"]], names[e["data"]["target"]]) for e in elements["edges"]
    ] == ends
    assert [node["position"] for node in elements["nodes"]] == nodes[["x", "y"]].to_dict("records")
    assert nodes["kme"].isna().equals(nodes["module"] == 0)
    for module, genes in nodes[nodes["module"] > 0].groupby("module"):
        assert set(genes[genes["hub"]].index) == set(genes["kme"].nlargest(10).index)
        kme = NetworkTables(tmp_path).kme[f"ME{module}"][genes.index]
        np.testing.assert_allclose(genes["kme"], kme, atol=2e-6)
    assert re.search(r"module \d with \$weight \(\+(0\.9|1\.0)", findings)
    assert figures == {"null", "module_stability", "eigengenes", "hubs", "module_traits"}


def test_the_tree_tests_its_members_unless_told_not_to(tmp_path):
    values, planted = simulate_expression(300, 40, n_modules=3)
    findings, figures = report(tmp_path, values, correlation="pearson", method="tree")
    labels = NetworkTables(tmp_path).nodes["module"]
    assert {"soft_threshold", "dendrogram"} < figures
    assert (labels[planted == 0] > 0).mean() <= 0.05 < 0.95 < (labels[planted > 0] > 0).mean()
    assert "barely follow" not in findings
    findings, _ = report(tmp_path, values, correlation="pearson", method="tree", test_members=False)
    loose = (NetworkTables(tmp_path).nodes["kme"] < 0.3).sum()
    assert f"{loose} barely follow their module" in findings


def test_without_modules_there_are_still_edges_connectivity_and_positions(tmp_path):
    values = simulate_expression(100, 30, n_modules=2)[0]
    _, figures = report(tmp_path, values, correlation="spearman", modules=False)
    nodes, edges = NetworkTables(tmp_path).nodes, NetworkTables(tmp_path).edges
    assert figures == {"null"}
    assert not nodes["module"].any()
    assert (nodes["connectivity"] > 0).all()
    assert len(nodes.drop_duplicates(["x", "y"])) == 100
    assert edges[["biweight", "pearson", "spearman"]].notna().all(axis=None)
    assert nx.read_graphml(tmp_path / "graphml").number_of_edges() == len(edges) > 100


@pytest.mark.parametrize("batch_effect", [0, 3])
def test_a_network_that_one_difference_fills_says_so(tmp_path, batch_effect):
    values = simulate_expression(100, 30, n_modules=4)[0]
    values[:, :15] += batch_effect
    findings, _ = report(tmp_path, values, modules=False)
    assert ("a single edge says little" in findings) == bool(batch_effect)


def test_the_summary_accounts_for_what_missing_values_cost(tmp_path):
    rng = np.random.default_rng(1)
    values = rng.standard_normal((200, 20))
    values[:80] += 3 * rng.standard_normal(20)
    values[rng.random(values.shape) < 0.5] = np.nan
    findings, _ = report(tmp_path, values, correlation="pearson")
    present = np.isfinite(values).astype(int)
    kept = present[present.sum(axis=1) >= 10]
    shared, lost = (kept @ kept.T)[np.triu_indices(len(kept), 1)], 200 - len(kept)
    assert f"{lost} of 200 genes cannot enter the network: {lost} with too many" in findings
    assert f"The other {(shared < 6).sum():,} of all {len(shared):,} pairs were not" in findings
    assert NetworkTables(tmp_path).nodes["kme"].min() > 0.3


def test_two_unrelated_genes_give_an_empty_network_and_say_so(tmp_path):
    findings, _ = report(tmp_path, np.random.default_rng(1).standard_normal((2, 8)))
    assert "No pair of genes" in findings
    assert "No module was found" in findings
    assert NetworkTables(tmp_path).edges.empty
    assert NetworkTables(tmp_path).module_traits.empty
    assert len(nx.read_graphml(tmp_path / "graphml")) == 2


def test_stability_exposes_a_method_that_leaves_array_effects(tmp_path):
    values = simulate_expression(400, 30, n_modules=3)[0]
    rng = np.random.default_rng(1)
    chosen = choose(tmp_path, values)
    methods = {
        "none": values + rng.normal(0, 1, 30),
        "quantile": values,
        "scaling": values + rng.normal(0, 0.01, values.shape),
    }
    for name, matrix in methods.items():
        write_expression(tmp_path / name, chosen.genes, chosen.samples, [matrix])
    settings = StabilitySettings(list(methods), "quantile", 300, SETTINGS, SETTINGS, seed=1)
    compare_networks(
        tmp_path,
        tmp_path,
        [tmp_path / name for name in methods],
        settings,
        Adjustment(),
        INDEPENDENT,
    )
    table = NetworkTables(tmp_path).stability.set_index("method")
    agreement = table.loc[:, "correlation_agreement":"module_ari"]
    assert (agreement.loc["quantile"] == 1).all()
    assert agreement.loc["scaling"].min() > 0.8
    # The modules withstand an effect on all genes better than the pairs do.
    assert agreement.loc["none"].drop("module_ari").max() < 0.8
    assert agreement.loc["none", "module_ari"] < agreement.loc["scaling", "module_ari"]
    assert table.loc["none", "random_pairs_mean"] > 0.5
    assert abs(table.loc["quantile", "random_pairs_median"]) < 0.1
    assert len(NetworkTables(tmp_path).stability_pairs) == 3


@pytest.mark.slow
def test_liver_modules_follow_body_weight(data, tmp_path):
    matrix, sheet = data / "matrices/liver_expression.tsv.gz", data / "matrices/liver_traits.tsv"
    celweave("run", matrix, "--samples", sheet, "--out", tmp_path, "--until", "network")
    weight = NetworkTables(tmp_path).module_traits.query("trait == 'weight_g'")
    assert weight["correlation"].abs().max() > 0.5
    assert weight["q"].min() < 1e-6


def test_every_normalization_is_adjusted_before_it_is_compared(tmp_path):
    values, batch = simulate_expression(200, 30, n_modules=2)[0], factor("batch", [*"xy"] * 15)
    chosen, shifts = choose(tmp_path, values), np.random.default_rng(1).normal(0, 5, (200, 2))
    methods = {"quantile": values, "scaling": values + np.tile(shifts, 15)}
    for name, matrix in methods.items():
        write_expression(tmp_path / name, chosen.genes, chosen.samples, [matrix])
    settings = StabilitySettings(list(methods), "quantile", 150, SETTINGS, SETTINGS, seed=1)
    paths = [tmp_path / name for name in methods]
    compare_networks(tmp_path, tmp_path, paths, settings, Adjustment(batch), INDEPENDENT)
    assert NetworkTables(tmp_path).stability["correlation_agreement"].min() > 0.95
