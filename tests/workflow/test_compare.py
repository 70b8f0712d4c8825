import os
import re

import numpy as np
import pandas as pd
import pytest

from celweave.cli.main import main
from celweave.formats.cytoscape_json import write_cytoscape_json
from celweave.formats.graphml import write_graphml
from celweave.formats.results import write_json
from celweave.formats.xgmml import write_xgmml
from celweave.store.expression import write_expression
from tests.commands import ROOT

EDGES = "source\ttarget\tbiweight\n001\tb\t0.9\n002\tb\t0.89999\nc\td\tNA\n"


def compare(tmp_path, capsys, actual, name="edges.tsv", *flags):
    for folder, file, text in [("expected", "edges.tsv", EDGES), ("actual", name, actual)]:
        (tmp_path / folder / "network").mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "network" / file).write_text(text)
    with pytest.raises(SystemExit) as ending:
        main(["compare", str(tmp_path / "expected"), str(tmp_path / "actual"), *flags])
    return ending.value.code, capsys.readouterr().out


def test_rows_may_swap_within_the_tolerance(tmp_path, capsys):
    swapped = "source\ttarget\tbiweight\n002\tb\t0.90001\n001\tb\t0.9\nc\td\tNA\n"
    assert compare(tmp_path, capsys, swapped)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.9\n", "0.901\n", "biweight on line 2: 0.901, expected 0.9"),
        ("NA", "0", "biweight on line 4"),
        ("0.9\n", "inf\n", "biweight on line 2"),
        ("001", "1", "source"),
        ("c\td\tNA\n", "", "2 rows, expected 3"),
        ("biweight", "pearson", "other columns"),
    ],
)
def test_a_difference_is_named_and_fails(tmp_path, capsys, old, new, message):
    code, printed = compare(tmp_path, capsys, EDGES.replace(old, new))
    assert code == 1
    assert message in printed


def test_a_missing_table_fails(tmp_path, capsys):
    code, printed = compare(tmp_path, capsys, EDGES, "nodes.tsv")
    assert (code, printed.count("missing from")) == (1, 2)


def test_only_the_kept_files_can_be_compared(tmp_path, capsys):
    code, printed = compare(tmp_path, capsys, EDGES, "nodes.tsv", "--kept")
    assert (code, printed.count("missing from")) == (1, 1)
    assert compare(tmp_path, capsys, EDGES, "edges.tsv", "--kept")[0] == 0
    assert compare(tmp_path, capsys, EDGES)[0] == 1


def compare_single_file(tmp_path, capsys, name, expected, actual):
    """Run `compare --kept` on one file, beside an equal table. `actual` None omits the file."""
    for directory, text in [("expected", expected), ("actual", actual)]:
        if text is not None:
            (tmp_path / directory / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / directory / name).write_text(text)
    return compare(tmp_path, capsys, EDGES, "edges.tsv", "--kept")


@pytest.mark.parametrize("column", ["p", "q", "interaction_p"])
@pytest.mark.parametrize(
    ("expected", "actual", "status"),
    [
        (2e-81, 9e-5, 1),
        (2e-81, 3e-81, 1),
        (1e-6, 1.01e-6, 1),
        (0, 1e-9, 1),
        (0.5, 0.5002, 1),
        (2e-81, 2.01e-81, 0),
        (0.5, 0.50002, 0),
        (0, 1e-320, 0),
    ],
)
def test_probabilities_are_compared_relatively(tmp_path, capsys, column, expected, actual, status):
    texts = (f"gene\teffect\t{column}\ng\t{p / 2}\t{p}\n" for p in (expected, actual))
    assert compare_single_file(tmp_path, capsys, "traits/genes.tsv", *texts)[0] == status


@pytest.mark.parametrize(("actual", "status"), [(1.62367e-06, 0), (2e-06, 1)])
def test_an_edges_p_may_differ_by_one_bin_of_correlation(tmp_path, capsys, actual, status):
    texts = (f"source\ttarget\tp\na\tb\t{p}\n" for p in (1.61146e-06, actual))
    assert (
        compare_single_file(tmp_path, capsys, "conditions/network/edges.tsv", *texts)[0] == status
    )


@pytest.mark.parametrize(
    "name",
    ["trait/comparisons.tsv", "studies.tsv", "notes", "network/figures/hubs.tsv", "work/a.json"],
)
@pytest.mark.parametrize("actual", [None, "[2]\n"])
def test_any_expected_file_that_differs_or_is_missing_fails(tmp_path, capsys, name, actual):
    status, output = compare_single_file(tmp_path, capsys, name, "[1]\n", actual)
    assert status == 1
    assert output.startswith(f"{name}: ")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("provenance.json", "provenance"),
        ("work/logs/ingest/0.log", "logs"),
        ("report.html", "the report and its figures"),
        ("network/biweight_figures/pairs.png", "the report and its figures"),
    ],
)
def test_run_records_are_skipped_and_reported(tmp_path, capsys, name, reason):
    status, output = compare_single_file(tmp_path, capsys, name, "first", "second")
    assert status == 0
    assert f"Skipped: {reason} (1 file)" in output


def test_only_run_records_are_not_agreement(tmp_path):
    (tmp_path / "report.html").touch()
    with pytest.raises(SystemExit, match="holds no celweave results"):
        main(["compare", str(tmp_path), str(tmp_path), "--kept"])


@pytest.mark.parametrize(("actual", "status"), [("TRUE\nFALSE\nNA", 0), ("TRUE\nTRUE\nNA", 1)])
def test_booleans_of_earlier_releases_compare_by_value(tmp_path, capsys, actual, status):
    texts = "hub\nTrue\nFalse\nNA\n", f"hub\n{actual}\n"
    assert compare_single_file(tmp_path, capsys, "network/nodes.tsv", *texts)[0] == status


def write_export(path, correlation=0.5, p=1e-20, target="c"):
    nodes = pd.DataFrame({"gene": list("abc"), "label": list("ABC"), "x": 1.0, "y": 2.0})
    edges = pd.DataFrame(
        {"source": "a", "target": ["b", target], "biweight": [0.5, correlation], "p": p}
    ).sort_values("biweight", ascending=False, kind="stable")
    match path.suffix:
        case ".graphml":
            write_graphml(path, nodes, edges)
        case ".xgmml":
            write_xgmml(path, nodes, edges, ["#000000"] * 3)
        case ".cyjs":
            write_cytoscape_json(path, nodes, edges)
        case ".json":
            write_json(path, {"edges": [{"target": target, "r": correlation, "p": p}]})
        case ".h5":
            write_expression(path, [target], ["r", "p"], [np.array([[correlation, np.log(p)]])])


@pytest.mark.parametrize("suffix", [".graphml", ".xgmml", ".cyjs", ".json", ".h5"])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"correlation": 0.50001}, 0),
        ({"correlation": 0.6}, 1),
        ({"p": 1e-9}, 1),
        ({"target": "a"}, 1),
    ],
)
def test_other_formats_are_compared_within_the_tolerance(tmp_path, capsys, suffix, change, status):
    for directory, arguments in [("expected", {}), ("actual", change)]:
        (tmp_path / directory).mkdir()
        write_export(tmp_path / directory / f"network{suffix}", **arguments)
    actual_status, output = compare(tmp_path, capsys, EDGES, "edges.tsv", "--kept")
    assert actual_status == status
    assert "cannot be read" not in output


@pytest.mark.parametrize(
    ("name", "template", "expected", "actual"),
    [
        ("traits/comparisons.tsv", "top_gene\n{}\n", "7892501", "7893102"),
        ("traits/comparisons.tsv", "top_gene\n{}\n", "7.10", "7.1"),
        ("conditions/network/modules.tsv", "top_hub\n{}\n", "0100287102", "100287102"),
        ("network/null.tsv", "pairs\n{}\n", "2000000", "2000150"),
        ("counts.tsv", "count\n{}\nNA\n", "2000000", "2000150"),
        ("counts.json", '{{"count": {}}}', "2000000", "2000150"),
    ],
)
def test_names_and_integers_must_be_equal(tmp_path, capsys, name, template, expected, actual):
    texts = map(template.format, (expected, actual))
    status, output = compare_single_file(tmp_path, capsys, name, *texts)
    assert status == 1
    assert expected in output


def test_numeric_row_labels_keep_the_tolerance(tmp_path, capsys):
    texts = (f"log2_intensity\ts1\n{label}\t0.5\n" for label in (7.12345, 7.12346))
    assert compare_single_file(tmp_path, capsys, "qc/raw_density.tsv", *texts)[0] == 0


@pytest.mark.parametrize(
    ("expected", "actual", "status"),
    [
        *((1e-200, 9e-200, 1), (1e-200, 1.17e-200, 1), (1e-200, 1.16e-200, 0)),
        *((1e-6, 1.08e-6, 1), (1e-6, 1.07e-6, 0)),
    ],
)
def test_edge_p_tolerance_has_the_documented_bound(tmp_path, capsys, expected, actual, status):
    texts = (f"source\ttarget\tp\na\tb\t{p}\n" for p in (expected, actual))
    assert (
        compare_single_file(tmp_path, capsys, "conditions/network/edges.tsv", *texts)[0] == status
    )


@pytest.mark.parametrize("name", ["my_figures/x.png", "trait/figures/x.pdf", "figures/x.png"])
def test_figures_in_other_directories_are_compared(tmp_path, capsys, name):
    status, output = compare_single_file(tmp_path, capsys, name, "figure", None)
    assert status == 1
    assert output.startswith(f"{name}: missing")


def test_every_figure_directory_of_the_rules_is_skipped(tmp_path, capsys):
    rules = "".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    templates = re.findall(r'directory\(out\(f?"(.*figures)"', rules)
    directories = {name.format(ROOT=root) for name in templates for root in ("", "conditions/")}
    compare_single_file(tmp_path, capsys, "studies.tsv", "study\na\n", "study\na\n")
    results = [compare_single_file(tmp_path, capsys, f"{d}/x.png", "a", "b") for d in directories]
    assert results[-1][0] == 0
    assert f"figures ({len(directories)} files)" in results[-1][1]


@pytest.mark.parametrize("byte_count", [0, 100])
def test_truncated_npz_is_reported(tmp_path, capsys, byte_count):
    for directory in ("expected", "actual"):
        (tmp_path / directory).mkdir()
        np.savez(tmp_path / directory / "model.npz", values=np.arange(100))
    os.truncate(tmp_path / "actual/model.npz", byte_count)
    status, output = compare(tmp_path, capsys, EDGES, "edges.tsv", "--kept")
    assert status == 1
    assert output.startswith("model.npz: cannot be read")


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".graphml", '"undirected"', '"directed"'),
        (".xgmml", ' directed="0"', ' directed="1"'),
        (".cyjs", '"celweave"', '"other"'),
    ],
)
def test_graph_attributes_are_compared(tmp_path, capsys, suffix, old, new):
    write_export(tmp_path / f"network{suffix}")
    text = (tmp_path / f"network{suffix}").read_text()
    texts = text, text.replace(old, new)
    status, output = compare_single_file(tmp_path, capsys, f"network{suffix}", *texts)
    assert status == 1
    assert "graphs: 1 cells differ" in output
