"""A change re-runs what depends on it and nothing else, and leaves nothing stale behind."""

import os
import shutil

import pandas as pd
import pytest

from celweave import read_cel
from celweave.simulate.cel_files import write_cel
from celweave.simulate.network import simulate_expression
from tests.commands import BIN, ROOT, call, celweave, editable_copy, jobs_of, study_flags

AFTER_NORMALIZING = {"summarize": 1, "expression_matrix": 1, "expression_table": 1}


@pytest.fixture
def run(study, tmp_path):
    def until_expression(*flags, methods="[quantile]", more="", **options):
        config = tmp_path / "config.yaml"
        config.write_text(f"normalization: {{methods: {methods}}}\n{more}")
        common = ["--config", config, "--out", tmp_path / "out", "--until", "expression"]
        return celweave("run", *study_flags(study), *common, "--", *flags, **options)

    return until_expression


@pytest.mark.slow
def test_methods_come_and_go_without_touching_others(run, tmp_path):
    run()
    assert "Nothing to be done" in run()
    assert jobs_of(run(methods="[quantile, none]")) == {"normalize": 1, **AFTER_NORMALIZING}
    assert jobs_of(run(methods="[none]")) == {}
    assert {path.name for path in (tmp_path / "out/expression").iterdir()} == {
        "none.tsv",
        "none.h5",
    }


@pytest.mark.slow
def test_changed_inputs_rerun_only_their_dependants(run, study, tmp_path):
    three_blocks = "blocks: {values: 5000}"
    assert jobs_of(run(more=three_blocks))["ingest"] == 3
    cel = study.cel_folder / "sim06.CEL.gz"
    cel.touch()
    assert "Nothing to be done" in run(more=three_blocks)

    before = cel.stat()
    scan = read_cel(cel)
    write_cel(cel, scan.intensities.reshape(scan.header.rows, -1) * 2, chip=scan.header.chip)
    os.utime(cel, ns=(before.st_atime_ns, before.st_mtime_ns))
    jobs = jobs_of(run(more=three_blocks))
    assert (jobs["ingest"], jobs["background"], jobs["normalize"]) == (1, 1, 1)

    rows = study.samples.read_text().splitlines()
    marks = ["exclude", "yes", *[""] * 5]
    study.samples.write_text("".join(f"{r}\t{m}\n" for r, m in zip(rows, marks, strict=True)))
    assert jobs_of(run(more=three_blocks)).keys() == {"normalize", *AFTER_NORMALIZING}
    with (tmp_path / "out/expression/quantile.tsv").open() as table:
        assert table.readline().split()[1:] == [f"sim0{i}" for i in range(2, 7)]


@pytest.mark.slow
def test_a_library_edit_reruns_the_steps_that_use_it(run, tmp_path):
    package, env = editable_copy(tmp_path)
    options = {"methods": "[quantile, none]", "env": env}
    run(**options)
    with (package / "expression/normalize/quantile.py").open("a") as module:
        module.write("EDITED = True\n")
    assert jobs_of(run("--dry-run", **options)) == {"normalize": 1, **AFTER_NORMALIZING}


def test_a_file_of_the_users_is_never_replaced(run, tmp_path):
    theirs = tmp_path / "out/expression/quantile.tsv"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("from affy")
    assert f"{theirs}: is not celweave's" in run(ok=False)
    assert theirs.read_text() == "from affy"


@pytest.mark.slow
def test_work_may_be_deleted_but_results_without_their_ledger_are_not_trusted(run, tmp_path):
    run()
    shutil.rmtree(tmp_path / "out/work")
    assert "Nothing to be done" in run()
    for hidden in (".celweave", ".snakemake"):
        shutil.rmtree(tmp_path / "out" / hidden)
    assert "is not celweave's" in run(ok=False)


@pytest.mark.slow
def test_plain_snakemake_sees_what_the_command_made_and_what_has_changed(run, study, tmp_path):
    run()
    table = tmp_path / "out/expression/quantile.tsv"
    first = table.read_bytes()

    def snakemake(sheet):
        (tmp_path / "plain.yaml").write_text(
            f"source: {study.cel_folder}\nlayout: {study.layout}\nsamples: {sheet}\nout: out\n"
            "normalization: {methods: [quantile]}"
        )
        flags = ["--snakefile", ROOT / "workflow/Snakefile", "--cores", 1]
        flags += ["--configfile", "plain.yaml"]
        return call(BIN / "snakemake", "until_expression", *flags, cwd=tmp_path)

    assert jobs_of(snakemake(study.samples)) == {}
    renamed = tmp_path / "renamed.csv"
    renamed.write_text("file,sample\n" + "".join(f"sim0{i},s{i}\n" for i in range(1, 7)))
    assert jobs_of(snakemake(renamed)) == AFTER_NORMALIZING
    assert table.read_bytes() == first.replace(b"\tsim0", b"\ts")


@pytest.mark.slow
def test_a_result_cannot_be_the_source_of_its_own_folder(run, tmp_path):
    run()
    table = tmp_path / "out/expression/quantile.tsv"
    assert "another results folder" in celweave("run", table, "--out", tmp_path / "out", ok=False)
    assert table.exists()


@pytest.mark.slow
def test_a_project_may_move_and_an_archive_be_touched(study, tmp_path):
    project = tmp_path / "project"
    shutil.make_archive(project / "cel", "tar", study.cel_folder)
    (project / "c.yaml").write_text(f"layout: {study.layout}\nnormalization: {{methods: none}}")
    command = ["run", "cel.tar", "--config", "c.yaml", "--until", "expression"]
    celweave(*command, cwd=project)
    moved = project.rename(tmp_path / "moved")
    (moved / "cel.tar").touch()
    assert jobs_of(celweave(*command, cwd=moved)) == {}


@pytest.mark.slow
def test_new_names_repeat_no_correlation_but_new_values_do(tmp_path):
    matrix = pd.DataFrame(simulate_expression(100, 12, seed=1)[0]).add_prefix("s")
    matrix = matrix.add_prefix("g", axis=0).assign(symbol=[f"SYM{i}" for i in range(100)])

    def is_reused(table):
        table.to_csv(tmp_path / "matrix.csv")
        celweave("run", "matrix.csv", "--until", "network", cwd=tmp_path)
        return "reused" in (tmp_path / "results/work/logs/correlate.log").read_text()

    assert not is_reused(matrix)
    first = (tmp_path / "results/network/correlation.h5").read_bytes()
    renamed = matrix.rename(columns={"s0": "control"}).replace({"SYM0": "TP53"})
    assert is_reused(renamed)
    assert (tmp_path / "results/network/correlation.h5").read_bytes() == first
    assert "TP53" in (tmp_path / "results/network/nodes.tsv").read_text()
    renamed.loc["g1", "s1"] += 1
    assert not is_reused(renamed)


@pytest.mark.slow
def test_an_edited_result_is_not_built_on(tmp_path):
    matrix = (
        pd.DataFrame(simulate_expression(100, 12, seed=1)[0])
        .add_prefix("s")
        .add_prefix("g", axis=0)
    )
    matrix.to_csv(tmp_path / "matrix.csv")
    command = ["run", "matrix.csv", "--until", "network"]
    celweave(*command, cwd=tmp_path)
    edges = tmp_path / "results/network/edges.tsv"
    edges.write_text(edges.read_text() + "\n")
    assert "edges.tsv: was edited" in celweave(*command, cwd=tmp_path, ok=False)
