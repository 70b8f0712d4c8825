"""Whole runs that end with symbols and labelled modules."""

import json
from dataclasses import asdict

import pandas as pd
import pytest
import yaml

import celweave
from celweave.comparison.result import Evaluation
from celweave.formats.cel.read import read_cel
from celweave.formats.results import read_result
from celweave.network.result import Network
from celweave.simulate.cel_files import write_cel
from celweave.simulate.network import simulate_expression
from celweave.simulate.study import simulate_study
from tests import commands
from tests.study.genes import made_packages as made
from tests.study.sources.conftest import publish_layout

HOSTILE = '=<b>"$x$" & co'
QUICK = {"correlation": "pearson"}


def publish(server, folder, chip, package, id_form):
    """A simulated series on this chip, and its packages. Return each probeset's truth."""
    study = simulate_study(folder, n_arrays=30, n_probesets=400, faults={})
    truth = read_result(study.truth / "probesets.tsv").query("kind == 'gene'")
    truth = truth.assign(gene=[str(5000 + i) for i in range(len(truth))])
    names = {old: id_form.format(1000 + i) for i, old in enumerate(truth["probeset"])}
    truth.index = pd.Index(names.values())
    read_result(study.layout).replace({"probeset": names}).to_csv(
        study.layout, sep="\t", index=False
    )
    samples = {}
    for i, path in enumerate(sorted(study.cel_folder.iterdir())):
        cel = read_cel(path)
        write_cel(path, cel.intensities.reshape(cel.header.rows, -1), chip=chip)
        samples[f"GSM{1000 + i}"] = path.read_bytes(), [f"age: {i}", f"centre: {'ab'[i % 2]}"]
    server.add_series("GSE1234", {"GPL22945": samples})
    publish_layout(server, study.layout, path, folder, "pd" if "Clariom" in chip else "cdf_xda")

    terms = {f"GO:{module}": part["gene"].tolist() for module, part in truth.groupby("module")}
    server.add_package(*made.chip(package, {name: [gene] for name, gene in truth["gene"].items()}))
    server.add_package(*made.organism({gene: f"G{gene}" for gene in truth["gene"]}, terms))
    server.add_package(*made.ontology({term: f"planted {term[3:]}" for term in terms}))
    return truth


def assert_symbols_and_labels(network, truth):
    nodes = network.nodes[network.nodes["gene"].isin(truth.index)].set_index("gene")
    assert len(nodes) > 200
    assert nodes["symbol"].equals(
        "G" + truth.loc[nodes.index, "gene"].astype(nodes["symbol"].dtype)
    )
    planted = (
        truth.query("module > 0")["module"].groupby(nodes["module"]).agg(lambda m: m.mode()[0])
    )
    labels = network.modules.set_index("module")["top_set"]
    assert len(labels) >= 2
    assert labels.tolist() == [f"planted {planted[module]}" for module in labels.index]


def flags(tmp_path, downloads, methods):
    config = {
        "downloads": asdict(downloads),
        "normalization": {"methods": methods},
        "network": QUICK,
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    return ["GSE1234", "--config", tmp_path / "config.yaml", "--out", tmp_path / "out"]


@pytest.mark.slow
def test_a_3_prime_chip_filed_under_brainarray_after_fetch(server, downloads, tmp_path):
    truth = publish(server, tmp_path / "study", "HG_U95A", "hgu95a.db", "{}_at")
    server.add_platform("GPL22945", dict.fromkeys(truth.index, "CDH2"), curated=False)
    words, out = flags(tmp_path, downloads, ["quantile", "none"]), tmp_path / "out"
    assert "gene symbols and gene sets" in commands.celweave("fetch", *words)
    server.stop()
    commands.celweave("run", *words, "--set", "design.batch=centre")

    network = Network(out)
    assert_symbols_and_labels(network, truth)
    assert network.score["above_chance"].item()
    assert Evaluation(out).method_scores["method"].tolist() == ["quantile", "none"]
    label, report = network.modules["top_set"][0], (out / "report.html").read_text()
    assert label in (out / "network/network.graphml").read_text()
    assert label in (out / "network/network.cyjs").read_text()
    for text in label, "The network knows biology", "Known biology under each normalization":
        assert text in report
    for text in "hgu95a.db 3.13.0", "GO.db 3.16.0", "hypergeometric", "Ashburner M":
        assert text in (out / "methods.md").read_text()
    inputs = json.loads((out / "provenance.json").read_text())["inputs"]
    versions = {entry["package"]: entry["version"] for entry in inputs if "package" in entry}
    assert versions == {"hgu95a.db": "3.13.0", "org.Hs.eg.db": "3.16.0", "GO.db": "3.16.0"}


@pytest.mark.slow
def test_clariom_s_goes_on_without_its_packages_and_gets_them_next_time(
    server, downloads, tmp_path
):
    package = "clariomshumantranscriptcluster.db"
    truth = publish(server, tmp_path / "study", "Clariom_S_Human", package, "TC010000{}.hg.1")
    words = flags(tmp_path, downloads, ["quantile"])
    faults = server.faults[server.path(f"{package}_3.13.0.tar.gz")]
    faults += [503] * 4  # a download is given up after two
    printed = commands.celweave("run", *words, "--until", "expression")
    assert printed.count("goes on without gene symbols and GO terms") == 1
    assert len(faults) == 2
    faults.clear()
    commands.celweave("run", *words, "--until", "network")
    assert_symbols_and_labels(Network(tmp_path / "out"), truth)


@pytest.fixture
def matrix(tmp_path):
    """Three planted modules, of which the GMT file knows two."""
    values, modules = simulate_expression(300, 40, n_modules=3)
    expression = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    sets = {
        HOSTILE: modules == 1,
        "007": modules == 2,
        "every third": expression.index.str[1:].astype(int) % 3 == 0,
    }
    lines = ("\t".join([name, "na", *expression.index[inside]]) for name, inside in sets.items())
    (tmp_path / "mine.gmt").write_text("\n".join(lines))
    return expression


def test_in_python(matrix, tmp_path):
    network = celweave.coexpression(matrix, gene_sets=tmp_path / "mine.gmt", **QUICK)
    assert network.modules["top_set"].tolist() == [HOSTILE, "007", ""]
    assert "are in the 3 sets of mine.gmt" in repr(network)
    assert network.plot_enrichment().axes[0].get_yticklabels()[0].get_text().startswith(HOSTILE)
    assert network.plot_score()._repr_png_()
    without = celweave.coexpression(matrix, **QUICK)
    assert without.modules["top_set"].tolist() == [""] * 3
    with pytest.raises(celweave.InputError, match="enrichment"):
        without.plot_enrichment()


@pytest.mark.slow
def test_a_changed_file_of_sets_repeats_only_the_labelling(matrix, tmp_path):
    matrix.to_csv(tmp_path / "matrix.csv")
    words = ["run", "matrix.csv", "--set", "network.correlation=pearson", "--until", "network"]
    commands.celweave(*words, "--gene-sets", "mine.gmt", cwd=tmp_path)
    in_memory = celweave.coexpression(matrix, gene_sets=tmp_path / "mine.gmt", **QUICK)
    for name in "enrichment", "score", "set_scores", "modules":
        part = getattr(Network, name)
        in_memory.save(tmp_path / "saved", part)
        saved, ran = (tmp_path / folder / part.path for folder in ("saved", "results"))
        assert saved.read_bytes() == ran.read_bytes()
    assert Network(tmp_path / "results").modules["top_set"].tolist() == [HOSTILE, "007", ""]

    (tmp_path / "mine.gmt").write_text((tmp_path / "mine.gmt").read_text().replace("007", "two"))
    printed = commands.celweave(*words, "--gene-sets", "mine.gmt", cwd=tmp_path)
    assert commands.jobs_of(printed) == {"enrichment": 1, "network_export": 1}
    assert Network(tmp_path / "results").modules["top_set"][1] == "two"
    commands.celweave(*words, cwd=tmp_path)
    assert not (tmp_path / "results/network/enrichment.tsv").exists()
    assert "two" not in (tmp_path / "results/network/modules.tsv").read_text()
