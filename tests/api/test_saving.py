"""A result that is saved and loaded again has all that it had."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.formats.results import read_text
from celweave.report.display import Displayed
from celweave.simulate.network import simulate_expression
from celweave.store.result import Table
from tests.commands import ROOT, files_in
from tests.oracle import run_r
from tests.workflow.odd_studies import make_tissue_matrix

QUICK = {"correlation": "pearson", "min_module_size": 10, "threads": 1}


def network_of(simulation=None, **settings):
    values, planted = simulate_expression(120, 40, n_modules=2, **simulation or {})
    expression = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")
    weight = expression[planted == 1].mean()
    sheet = pd.DataFrame({"weight": weight, "diet": ["fat", "chow"] * 20, "day": list("aabb") * 10})
    return celweave.coexpression(expression, sheet, **QUICK | settings)


def members_of(result, prefix=""):
    """The shape of each table and the texts of each figure, in the result and those within it."""
    found = {}
    for name, member in inspect.getmembers(type(result)):
        if isinstance(member, Table) and result.has(name):
            found[prefix + name] = getattr(result, name).shape
        elif name.startswith("plot_"):
            try:
                figure = getattr(result, name)()
            except celweave.InputError:
                continue
            drawn = figure.findobj()
            texts = [artist.get_text() for artist in drawn if hasattr(artist, "get_text")]
            found[prefix + name] = len(drawn), texts
    for name in ("traits", "adjusted", "correlation", "conditions", "network"):
        if isinstance(inner := getattr(result, name, None), Displayed):
            found |= members_of(inner, f"{prefix}{name}.")
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{"batch": "day", "compare_by": "diet"}, {"method": "tree", "correlation": "biweight"}],
    ids=["graph", "tree"],
)
def test_every_table_and_figure_survives(settings, tmp_path):
    lines = (f"set{k}\tna\t" + "\t".join(f"g{i}" for i in range(k, 120, 4)) for k in range(4))
    planted = np.flatnonzero(simulate_expression(120, 40, n_modules=2)[1] == 1)
    module = "planted\tna\t" + "\t".join(f"g{i}" for i in planted)
    (tmp_path / "sets.gmt").write_text("\n".join([*lines, module]))
    network = network_of(gene_sets=str(tmp_path / "sets.gmt"), **settings)
    network.save(tmp_path / "first")
    expected = members_of(network)
    assert {"plot_module_traits", "plot_enrichment", "traits.plot_volcano"} < set(expected)
    assert members_of(celweave.load(tmp_path / "first").network) == expected
    if network.conditions:
        network.conditions.save(tmp_path / "second")
        assert celweave.load(tmp_path / "second").plot_support().axes


def test_a_saved_network_keeps_its_settings_traits_and_values(tmp_path):
    network = network_of(fdr=0.01)
    network.save(tmp_path)
    loaded = celweave.load(tmp_path).network
    assert (loaded.settings, loaded.design) == (network.settings, network.design)
    assert loaded.plot_module_traits().axes
    assert loaded.expression.equals(network.expression)
    assert loaded.correlation.matrix("g1").equals(network.correlation.matrix("g1"))
    assert loaded.to_anndata().obs.equals(network.to_anndata().obs)
    assert repr(loaded) == repr(network)


def test_save_leaves_no_table_of_the_previous_network(tmp_path):
    network_of(batch="day").save(tmp_path)
    network_of().save(tmp_path)
    assert not (tmp_path / "expression").exists()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(celweave.InputError, match=r"notes\.txt, which is no part"):
        network_of().save(tmp_path)


def test_a_loaded_network_is_saved_whole(tmp_path):
    network = network_of()
    network.save(tmp_path / "first")
    for folder in ("second", "second/../first"):
        celweave.load(tmp_path / "first").network.save(tmp_path / folder)
        loaded = celweave.load(tmp_path / folder).network
        assert loaded.expression.equals(network.expression)
        assert loaded.correlation.matrix("g1").equals(network.correlation.matrix("g1"))
    with pytest.raises(celweave.InputError, match="holds a different saved result"):
        network.traits.save(tmp_path / "first")


@pytest.fixture(scope="module")
def network():
    return network_of()


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("is_saved", [False, True], ids=["user's file", "edited file"])
def test_save_never_overwrites_a_users_file(network, tmp_path, is_saved, replace):
    if is_saved:
        network.save(tmp_path)
    (tmp_path / "network").mkdir(exist_ok=True)
    (tmp_path / "network/modules.tsv").write_text("my modules")
    before = files_in(tmp_path)
    with pytest.raises(celweave.InputError, match=r"modules\.tsv: .* celweave saved it"):
        network.save(tmp_path, replace=replace)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["file", "file/network"])
def test_save_onto_a_file_raises_input_error(network, tmp_path, name):
    (tmp_path / "file").write_text("notes")
    with pytest.raises(celweave.InputError, match="file: is a file"):
        network.save(tmp_path / name)


def test_save_replaces_another_study_only_on_request(network, tmp_path):
    network_of({"seed": 7}, batch="day").save(tmp_path / "saved")
    before = files_in(tmp_path)
    with pytest.raises(celweave.InputError, match="another study"):
        network.save(tmp_path / "saved")
    assert files_in(tmp_path) == before
    network.save(tmp_path / "saved", replace=True)
    network.save(tmp_path / "new")
    assert files_in(tmp_path / "saved") == files_in(tmp_path / "new")


def test_save_replaces_the_same_study_and_invalidates_loaded_results(network, tmp_path):
    network.save(tmp_path)
    loaded = celweave.load(tmp_path).network
    network.save(tmp_path)
    assert len(loaded.nodes) == len(network.nodes)
    network_of(fdr=0.001).save(tmp_path)
    assert celweave.load(tmp_path).network.settings.fdr == 0.001
    with pytest.raises(celweave.InputError, match=r"celweave\.load"):
        loaded.neighbours("g1")


def test_an_edited_table_is_saved_to_the_directory_it_was_loaded_from(network, tmp_path):
    network.save(tmp_path)
    loaded = celweave.load(tmp_path).network
    loaded.modules["label"] = "mine"
    loaded.save(tmp_path)
    assert set(celweave.load(tmp_path).network.modules["label"]) == {"mine"}
    assert loaded.correlation.matrix("g1").equals(network.correlation.matrix("g1"))


def test_booleans_are_written_as_r_spells_them(network, tmp_path):
    network.save(tmp_path)
    assert set(read_text(tmp_path / "network/nodes.tsv")["hub"]) == {"TRUE", "FALSE"}
    assert celweave.load(tmp_path).network.nodes["hub"].tolist() == network.nodes["hub"].tolist()


@pytest.mark.slow
def test_r_reads_booleans_and_escaped_names_as_documented(tmp_path):
    network = network_of()
    network.nodes["symbol"] = "-/-"
    network.save(tmp_path / "results")
    (snippet,) = re.findall(r"```r\n(.*?)```", (ROOT / "docs/from-r.md").read_text(), re.S)
    output = run_r(snippet + "cat(nrow(hubs), unique(nodes$symbol))", tmp_path)
    assert output.split() == [str(network.nodes["hub"].sum()), "-/-"]


def test_saving_a_part_deletes_other_parts_only_on_request(network, tmp_path):
    network.save(tmp_path / "network")
    results = celweave.load(tmp_path / "network")
    results.qc.arrays = pd.DataFrame({"sample": ["s0"]})
    results.save(tmp_path / "all")
    before = files_in(tmp_path / "all")
    with pytest.raises(celweave.InputError, match=r"qc/arrays\.tsv would be deleted"):
        results.network.save(tmp_path / "all")
    assert files_in(tmp_path / "all") == before
    results.network.save(tmp_path / "all", replace=True)
    assert not (tmp_path / "all/qc").exists()


@pytest.mark.slow
def test_save_replaces_a_network_with_conditions(network, tmp_path):
    network_of(compare_by="diet").save(tmp_path)
    network.save(tmp_path)
    assert not (tmp_path / "conditions").exists()


def test_save_refuses_an_independent_study_with_the_same_group_effect(tmp_path):
    first, second = (celweave.coexpression(make_tissue_matrix(seed), **QUICK) for seed in (1, 2))
    first.save(tmp_path)
    with pytest.raises(celweave.InputError, match="another study"):
        second.save(tmp_path)


@pytest.mark.parametrize("replace", [False, True])
def test_save_refuses_a_different_result_without_a_manifest(network, tmp_path, replace):
    network_of(fdr=0.001).save(tmp_path)
    (tmp_path / ".celweave-saved.json").unlink()
    with pytest.raises(celweave.InputError, match="has no record"):
        network.save(tmp_path, replace=replace)


@pytest.mark.parametrize(
    ("method", "name"),
    [("write_graphml", "a.graphml"), ("write_cytoscape", "a.xgmml"), ("write_cytoscape", "a.cyjs")],
)
def test_export_replaces_only_an_empty_file_or_its_own_format(network, tmp_path, method, name):
    write, path = getattr(network, method), tmp_path / name
    path.touch()
    write(path)
    expected = path.read_bytes()
    path.write_bytes(expected.replace(b"g1", b"x1"))
    write(path)
    assert path.read_bytes() == expected
    write("/dev/null")
    for content in (b"notes", b"<html/>", b'{"elements": []}', b"\xff\x00"):
        path.write_bytes(content)
        with pytest.raises(celweave.InputError, match=r"exists and is not .* delete the file"):
            write(path)
        assert path.read_bytes() == content


def test_export_never_replaces_a_file_of_a_saved_result(network, tmp_path):
    network.save(tmp_path / "saved")
    (tmp_path / "link").symlink_to(tmp_path / "saved/network/nodes.tsv")
    for name in ("saved/network/nodes.tsv", "link"):
        with pytest.raises(celweave.InputError, match="is part of the results in"):
            network.write_graphml(tmp_path / name)
