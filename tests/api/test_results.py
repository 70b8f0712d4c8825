"""`celweave.run` and `celweave.load`, also on a folder that the first release wrote."""

import shutil
import sys

import h5py
import pandas as pd
import pytest

import celweave
from celweave.store.result import Table
from tests.commands import ROOT, call, files_in, jobs_of
from tests.commands import celweave as command

RELEASED = ROOT / "tests/store/version1/simulated-project.tar.xz"  # see write_folder.sh


@pytest.fixture
def project(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path, filter="data")
    return tmp_path


def tables_in(results):
    for name in ("expression", "qc", "evaluation", "network", "correlation", "breakdown"):
        stage = getattr(results, name)
        for part in (getattr(type(stage), name) for name in dir(type(stage))):
            if isinstance(part, Table) and stage.has(part.name):
                yield part.path, getattr(stage, part.name)


@pytest.mark.parametrize("has_work", [True, False])
def test_a_released_folder_opens_whole_and_unchanged(project, has_work):
    out = project / "results"
    if not has_work:
        shutil.rmtree(out / "work")
    before = files_in(out)
    results = celweave.load(out)

    rows = {name: text.count(b"\n") - 1 for name, text in before.items() if name.endswith(".tsv")}
    del rows["expression/quantile.tsv"]
    assert {path: len(table) for path, table in tables_in(results)} == rows
    written = pd.read_csv(out / "expression/quantile.tsv", sep="\t", index_col=0).iloc[:, 1:]
    pd.testing.assert_frame_equal(results.expression.matrix(), written, atol=1e-6, rtol=0)
    edge = results.network.edges.iloc[0]
    stored = results.correlation.matrix(edge["source"])[edge["target"]].item()
    assert stored == pytest.approx(edge["biweight"], abs=1e-5)
    assert edge["target"] in results.network.neighbours(edge["source"])["gene"].tolist()
    assert results.network.to_anndata().obs_names.tolist() == results.expression.samples
    assert "Co-expression network of" in repr(results)
    assert files_in(out) == before


@pytest.mark.slow
def test_a_run_carries_on_in_a_released_folder(project):
    table = project / "results/expression/quantile.tsv"
    before = table.read_bytes()
    command("run", "--config", "config.yaml", cwd=project)
    assert table.read_bytes() == before
    assert (project / "results/report.html").exists()
    assert jobs_of(command("run", "--config", "config.yaml", cwd=project)) == {}


def test_run_raises_what_the_command_would_print(project):
    with pytest.raises(celweave.InputError, match=r"nowhere\.tsv: does not exist"):
        celweave.run(project / "cel", project / "new", layout=project / "nowhere.tsv")
    with pytest.raises(celweave.InputError, match=r"network\.fdr"):
        celweave.run(project / "cel", project / "new", fdr=2)
    with pytest.raises(celweave.InputError, match="holds no celweave results"):
        celweave.load(project / "cel")


def test_a_result_saves_its_tables(project):
    celweave.load(project / "results").network.save(project / "copy")
    name = "network/modules.tsv"
    assert (project / "copy" / name).read_bytes() == (project / "results" / name).read_bytes()


def test_every_export_is_documented():
    assert [name for name in celweave.__all__ if not getattr(celweave, name).__doc__] == []


@pytest.mark.slow
def test_a_checker_sees_the_type_of_every_export(tmp_path):
    reveals = [f"reveal_type(celweave.{name})" for name in celweave.__all__]
    reveals.append("reveal_type(celweave.load().network)")
    (tmp_path / "use.py").write_text("\n".join(["import celweave", *reveals]))
    printed = call(sys.executable, "-m", "mypy", tmp_path / "use.py", cwd=ROOT)
    assert printed.count("Revealed type") == len(reveals)
    assert 'Revealed type is "Any"' not in printed


def test_tables_are_saved_under_the_home_but_never_over_a_runs(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project / "home"))
    monkeypatch.chdir(project)
    results = celweave.load("results")
    results.save("~/copy")
    assert celweave.load("~/copy").network.nodes.equals(results.network.nodes)
    with pytest.raises(celweave.InputError, match="holds the results of a run"):
        results.network.save("results")
    with pytest.raises(celweave.InputError, match="holds no celweave results"):
        celweave.load("~copy")


@pytest.mark.parametrize("locking", [None, True, False, "best-effort"])
def test_a_result_that_is_open_in_h5py_can_be_loaded(project, locking):
    (path,) = project.rglob("expression/quantile.h5")
    expected = celweave.load(path.parents[1]).expression.matrix()
    with h5py.File(path, locking=locking):
        assert celweave.load(path.parents[1]).expression.matrix().equals(expected)
