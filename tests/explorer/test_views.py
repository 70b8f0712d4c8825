"""Each view in a browser, on the example and on real data, against the tables of the run."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import celweave
from celweave.formats.results import read_result
from celweave.report.exploration import address
from tests import commands
from tests.reader import WAYS, reading

pytestmark = pytest.mark.slow
ROWS = 15
STEP = 0.005  # the page's values are rounded to 1/4,094 of their range


@pytest.fixture(scope="session", params=["example", "golub"])
def results(request, tmp_path_factory):
    out = tmp_path_factory.mktemp(request.param) / "results"
    if request.param == "example":
        commands.celweave("example", "--out", out, "--set", "normalization.methods=[quantile]")
    else:
        data = request.getfixturevalue("data")
        commands.celweave(
            *("run", data / "matrices/golub_expression.tsv.gz", "--out", out),
            *("--samples", data / "matrices/golub_samples.tsv", "--set", "network.genes=2500"),
            *("--annotation", data / "annotation/hu6800.tsv.gz"),
            *("--gene-sets", data / "gene_sets/human_go_cc.gmt.gz"),
        )
    shutil.copy(out / "report.html", out.parent)  # alone, as a mailed copy is
    return celweave.load(out), out


@pytest.fixture(scope="module", params=WAYS)
def opened(request, browser, results):
    with reading(browser, results[1].with_name("report.html"), request.param) as reader:
        yield reader


@pytest.fixture
def reader(opened):
    opened.go("#start")
    return opened


@pytest.fixture
def network(results):
    return results[0].network


@pytest.fixture
def clearest(network):
    """The clearest test of a module against one level of a trait."""
    return next(network.module_traits.query("level != ''").itertuples())


def close(shown, expected, within):
    np.testing.assert_allclose(shown, expected, atol=within)


def members(network, module, level="module", kme="kme"):
    genes = network.nodes[network.nodes[level] == module]
    return genes.set_index("gene")[kme]


def test_the_first_screen_decides_and_names_the_findings(reader, network):
    decisions = reader.find("#decisions strong").all_text_contents()
    assert decisions[0].startswith(("Keep", "Drop", "Check"))
    assert sum("normaliz" in decision for decision in decisions) == 1
    if reader.way != "phone":
        for last in (reader.find("#decisions .cards li").last, reader.find("#highlights li").last):
            assert last.bounding_box()["y"] < 750
    first = reader.find("#highlights li").first
    module = int(first.locator("a").first.get_attribute("href").split("/")[1])
    row = network.modules.set_index("module").loc[module]
    assert row["kind"] != "technical"
    assert f"{row['genes']:,} genes" in first.inner_text()
    reader.follow(first.locator("p a").first)
    assert f"Module {module}" in reader.find(".facts").inner_text()


def test_the_map_is_coloured_by_a_trait_and_leads_to_a_module(reader, network, clearest):
    reader.open("Map of modules")
    name, picture = f"{clearest.trait} = {clearest.level}", reader.figure("map")
    for choice in ("kind", name):
        reader.choose(picture, choice)
    tests = network.module_traits.query("trait == @clearest.trait and level == @clearest.level")
    r = tests.sort_values("module")["pearson"].to_numpy()
    tips = picture.locator(".node title").all_text_contents()
    close([float(tip.rpartition(" = ")[2]) for tip in tips], r, 0.0051)
    close(reader.numbers(reader.table("grid"), name), r[:ROWS], 0.0051)
    assert reader.numbers(reader.table("modules"), "genes") == list(network.modules["genes"][:ROWS])
    for query in ("3", "module 3"):
        reader.table("modules").locator("input").fill(query)
        assert reader.column(reader.table("modules"), "module") == ["3"]
    reader.follow(picture.locator(".node").nth(1))
    assert reader.title.startswith("Module 2")
    reader.back()
    assert reader.figure("map").locator("select").input_value() == name
    assert reader.column(reader.table("modules"), "module") == ["3"]


def test_a_module_shows_its_eigengene_heat_map_and_hubs(reader, network, clearest):
    reader.go(address("module", clearest.module))
    row = network.modules.set_index("module").loc[clearest.module]
    assert f"stability {row['stability']:.2f}" in reader.find(".facts").inner_text()
    trait, labels = list(network.design.categorical.items())[-1]
    reader.choose(reader.figure("eigengene"), trait)
    reader.reload()
    saved = read_result(reader.download(reader.figure("eigengene"), "Values"), ["sample", trait])
    eigengene = network.eigengenes[f"ME{clearest.module}"]
    close(saved.iloc[:, 2], eigengene / eigengene.std(), STEP)
    assert saved[trait].tolist() == [label or "NA" for label in labels]
    assert reader.figure("eigengene").locator(".sample").count() == sum(map(bool, labels))

    reader.use(reader.figure("heat"), "Show the whole module")
    heat = read_result(reader.download(reader.figure("heat"), "Values"), ["gene", "symbol"])
    heat = heat.set_index("gene").drop(columns="symbol")
    assert len(heat) == min(150, row["genes"])
    close(heat, network.expression.loc[heat.index, heat.columns], STEP)

    lines = reader.figure("hubs").locator(".edge")
    drawn = lines.evaluate_all("all => all.map(a => [a.getAttribute('href'), a.textContent])")
    assert len(drawn) >= 30
    for link, tip in drawn[::6]:
        a, b = link.split("/")[1:]
        close(float(tip.rpartition(": ")[2]), network.correlation.matrix([a]).loc[a, b], 0.02)


def test_a_modules_genes_sort_copy_and_download(reader, network):
    reader.go("#module/1")
    table, kme = reader.table("genes"), members(network, 1)
    reader.use(table, "kME")
    close(reader.numbers(table, "kME"), kme.sort_values()[:ROWS], 0.00051)
    reader.use(table, "Show more")
    assert len(reader.column(table, "gene")) == min(len(kme), ROWS + 200)
    saved = read_result(reader.download(table, "Download"), ["gene", "symbol"]).set_index("gene")
    close(saved["kME"][kme.index], kme, 0.00051)

    reader.use(table, "Copy names")
    table.get_by_text("Copied").wait_for()
    nodes = network.nodes.query("module == 1")
    names = nodes["symbol"].where(nodes["symbol"] != "", nodes["gene"]).str.split(" /// ").explode()
    assert set(reader.tab.evaluate("navigator.clipboard.readText()").split("\n")) == set(names)

    graph = ElementTree.parse(reader.download(table, "Cytoscape file"))
    genes = {
        n.get("id"): n.find("{*}att[@name='gene']").get("value") for n in graph.findall("{*}node")
    }
    inside = network.edges[network.edges[["source", "target"]].isin(set(kme.index)).all(axis=1)]
    ends = [
        [genes[edge.get(end)] for end in ("source", "target")] for edge in graph.findall("{*}edge")
    ]
    assert ends == inside[["source", "target"]].to_numpy().tolist()


def test_a_module_has_its_label_terms_and_submodules(reader, network):
    for row in network.modules.head(3).itertuples():
        reader.go(address("module", row.module))
        inner = network.submodules.query("module == @row.module")["submodule"].tolist()
        assert reader.table("submodules").count() == bool(inner)
        if label := getattr(row, "top_set", ""):
            assert reader.title == f"Module {row.module}: {label}"
            terms = network.enrichment.query("module == @row.module and submodule == 0")
            assert reader.numbers(reader.table("terms"), "overlap")[0] == terms["overlap"].iloc[0]
    for row in network.submodules.head(1).itertuples():
        reader.go(address("module", row.module, visit=2))
        reader.follow(reader.table("submodules").locator("td a").first)
        kme = members(network, 1, "submodule", "submodule_kme").sort_values(
            key=abs, ascending=False
        )
        close(reader.numbers(reader.table("genes"), "kME"), kme[:ROWS], 0.00051)


def test_a_gene_shows_its_expression_and_its_neighbours_can_be_walked(reader, network, clearest):
    gene = network.modules["top_hub"][0]
    reader.search(gene)
    reader.choose(reader.figure("expression"), clearest.trait)
    saved = read_result(reader.download(reader.figure("expression"), "Values"), ["sample"])
    close(saved.iloc[:, 2], network.expression.loc[gene, saved["sample"]], STEP)
    for _ in range(2):
        expected, table = network.neighbours(gene)[:ROWS], reader.table("neighbours")
        assert reader.column(table, "gene") == expected["gene"].tolist()
        close(reader.numbers(table, "biweight"), expected["biweight"], 0.00051)
        reader.follow(reader.figure("graph").locator(".node").nth(1))
        gene = expected["gene"][0]
    reader.back()
    reader.back()
    assert reader.figure("expression").locator("select").input_value() == clearest.trait
    reader.follow(reader.table("neighbours").locator("a[href^='#edge']").first)
    strongest = network.neighbours(network.modules["top_hub"][0])["biweight"][0]
    assert f"biweight {strongest:.3f}" in reader.find(".facts").inner_text()


def test_a_pair_shows_the_samples_that_the_biweight_set_aside(reader, network):
    set_aside = 0
    for place, pair in network.correlation.flagged_pairs.head(2).iterrows():
        reader.open("Robust correlation")
        reader.follow(
            reader.table("flagged-pairs-worst-first").locator("a[href^='#edge']").nth(place)
        )
        fit = celweave.biweight_fit(
            *(network.expression.loc[pair[end]] for end in ("source", "target"))
        )
        saved = read_result(reader.download(reader.table("samples"), "Download"), ["sample"])
        close(saved["weight"], fit.weights[saved["sample"]], 0.01)
        assert reader.figure("scatter").locator(".aside").count() == pair["samples_set_aside"]
        set_aside += pair["samples_set_aside"]
    assert set_aside


def test_a_trait_shows_its_volcano_genes_and_modules(reader, results, network, clearest):
    reader.open("Traits")
    reader.follow(reader.table("traits").get_by_role("link", name=clearest.trait, exact=True))
    traits = results[0].traits
    comparison = next(
        traits.comparisons.query("trait == @clearest.trait and level != ''").itertuples()
    )
    reader.choose(reader.figure("volcano"), f"{comparison.level} against {comparison.versus}")
    counts = f"{comparison.higher:,.0f} higher (red) and {comparison.lower:,.0f} lower"
    assert counts in reader.figure("volcano").inner_text()
    saved = read_result(reader.download(reader.table("genes"), "Download"), ["gene", "symbol"])
    expected = traits.genes_of(comparison.Index).query("q <= 0.05")
    assert saved["gene"].tolist() == expected["gene"].tolist()
    close(saved["effect"], expected["effect"], 0.0051)
    np.testing.assert_allclose(saved[["p", "q"]], expected[["p", "q"]], rtol=0.002)
    tests = network.module_traits.query("trait == @clearest.trait")
    np.testing.assert_allclose(
        reader.numbers(reader.table("modules"), "p"), tests["p"][:ROWS], 0.05
    )
    reader.follow(reader.figure("volcano").locator("svg a").first)
    assert reader.tab.url.endswith(address("gene", comparison.top_gene))


def test_samples_are_listed_with_their_traits_and_advice(reader, results, network):
    reader.open("Samples")
    design = network.design
    saved = pd.read_csv(reader.download(reader.table("samples"), "Download"), sep="\t", dtype=str)
    assert saved["sample"].tolist() == design.samples
    for name, labels in design.categorical.items():
        assert saved[name].fillna("").tolist() == [label or "" for label in labels]
    doubtful = {*results[0].qc.flagged["sample"], *network.correlation.suspects}
    assert set(reader.column(reader.table("doubtful"), "sample")) == doubtful


def test_figures_are_saved_for_a_paper(reader):
    reader.go("#module/1")
    figure = reader.figure("hubs")
    drawing = ElementTree.parse(reader.download(figure, "SVG")).getroot()
    assert len(drawing.findall(".//{*}circle")) == len(drawing.findall(".//{*}text")) == 20
    picture = Image.open(reader.download(figure, "PNG"))
    assert picture.width == 4 * int(drawing.get("width"))
    assert np.asarray(picture.convert("L")).std() > 10


def test_written_sections_link_their_genes_and_modules(reader, network):
    reader.open("Co-expression network")
    reader.follow(reader.find(".finding a[href^='#module/']").first)
    assert reader.title.startswith("Module")
    reader.back()
    reader.follow(reader.table("modules").locator("a[href^='#gene/']").first)
    assert reader.tab.url.endswith(address("gene", network.modules["top_hub"][0]))


def test_tab_leads_from_a_new_view_to_its_first_control(reader):
    reader.go("#modules")
    reader.tab.keyboard.press("Tab")
    assert reader.tab.evaluate("document.activeElement.name") == "colour"
