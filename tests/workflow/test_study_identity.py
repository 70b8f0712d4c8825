"""A run replaces the results of its own study only, and reuses none whose inputs have changed."""

import shutil

import numpy as np
import pandas as pd
import pytest

import celweave as package
from celweave.cli.main import main
from celweave.simulate.network import simulate_expression
from tests.combination.studies import planted, simulate, write_folder
from tests.commands import BIN, ROOT, call, celweave, files_in, jobs_of
from tests.workflow.odd_studies import make_tissue_matrix

RUN = ["run", "matrix.csv", "--samples", "samples.csv", "--set", "network.correlation=pearson"]


def make_matrix(seed):
    values = simulate_expression(100, 12, seed=seed)[0]
    return pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)


def write_sheet(directory, samples, **columns):
    groups = [["a", "b"][index % 2] for index in range(len(samples))]
    sheet = pd.DataFrame({"sample": samples, "group": groups, **columns})
    sheet.to_csv(directory / "samples.csv", index=False)


@pytest.fixture(scope="module")
def finished_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("finished")
    matrix = make_matrix(1)
    matrix.to_csv(directory / "matrix.csv")
    write_sheet(directory, matrix.columns)
    celweave(*RUN, "--until", "network", cwd=directory)
    return directory


@pytest.fixture
def project(finished_project, tmp_path, monkeypatch):
    """A copy of the finished project without Snakemake's metadata, as the working directory."""
    ignore = shutil.ignore_patterns(".snakemake")
    monkeypatch.chdir(shutil.copytree(finished_project, tmp_path / "project", ignore=ignore))
    return tmp_path / "project"


@pytest.mark.slow
def test_added_batch_outdates_the_network_and_invalidates_loaded_results(project):
    assert jobs_of(celweave(*RUN, "--until", "network")) == {}
    loaded = package.load("results")
    nodes, correlation = loaded.network.nodes, loaded.correlation.matrix()
    loaded.expression.matrix()
    write_sheet(project, make_matrix(1).columns, batch=["x"] * 6 + ["y"] * 6)
    celweave(*RUN, "--until", "expression")
    assert list(project.glob("results/network/*")) == []

    celweave(*RUN, "--until", "network")
    assert not package.load("results").correlation.matrix().equals(correlation)
    assert loaded.network.nodes is nodes
    for read in (
        lambda: loaded.network.edges,
        lambda: loaded.adjusted.values,
        lambda: loaded.provenance,
        loaded.correlation.matrix,
        loaded.expression.matrix,
        lambda: loaded.network.save("copy"),
        lambda: package.combine([loaded, "other"]),
    ):
        with pytest.raises(package.InputError, match=r"celweave\.load"):
            read()
    assert not (project / "copy").exists()


@pytest.mark.slow
@pytest.mark.parametrize("gene_prefix", ["", "other_"])
def test_other_study_with_same_path_and_sample_names_is_refused(
    project, finished_project, gene_prefix
):
    plan = project / "results/.celweave/plan.json"  # as if the study had been run in this copy
    plan.write_text(plan.read_text().replace(str(finished_project), str(project)))
    make_matrix(2).add_prefix(gene_prefix, axis=0).to_csv("matrix.csv")
    with pytest.raises(SystemExit, match=r"another study .* different data now at that path"):
        main(["check", "matrix.csv"])
    main(["check", "matrix.csv", "--replace"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit",
    [
        lambda matrix: matrix.add_prefix("mouse_"),
        lambda matrix: matrix.rename(columns={"s0": "s1", "s1": "s0", "s2": "s3", "s3": "s2"}),
        lambda matrix: matrix.iloc[:70, 3:],
        lambda matrix: matrix.join(make_matrix(2).add_prefix("new_")),
        lambda matrix: matrix + np.random.default_rng(0).normal(0, 0.05, matrix.shape),
    ],
    ids=["sample names", "swapped labels", "subset", "added samples", "reprocessed"],
)
def test_edited_matrix_is_the_same_study(project, edit, capsys):
    edit(make_matrix(1)).to_csv("matrix.csv")
    main(["check", "matrix.csv"])
    assert "No problems" in capsys.readouterr().out


@pytest.mark.slow
def test_combination_is_replaced_only_if_a_majority_of_its_studies_remains(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = planted(300)
    for seed, name in enumerate("abc"):
        write_folder(tmp_path / name, simulate(labels, 12, seed), labels)
    flags = ["--out", "out", "--until", "network", "--set", "network.correlation=pearson"]
    celweave("combine", "a", "b", *flags)
    before = files_in(tmp_path / "out")
    assert "another study" in celweave("combine", "a", "c", *flags, ok=False)
    assert files_in(tmp_path / "out") == before

    def check(*studies):
        main(["check", "--out", "out", "--set", f"combine.studies=[{', '.join(studies)}]"])

    check("a", "b", "c")
    (tmp_path / "b").rename("moved")
    check("a", "moved")
    (tmp_path / "c").rename("b")
    with pytest.raises(SystemExit, match="another study"):
        check("a", "b")


@pytest.mark.slow
def test_shared_group_effect_or_matrix_file_does_not_identify_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrix = pd.concat(map(make_tissue_matrix, (1, 3)), axis=1)
    matrix.columns = [f"s{index}" for index in range(24)]
    matrix.to_csv("matrix.csv")
    flags = ["--samples", "samples.csv", "--set", "subset=true"]
    write_sheet(tmp_path, matrix.columns[:12])
    celweave("run", "matrix.csv", *flags, "--until", "expression")
    write_sheet(tmp_path, matrix.columns[3:15])
    main(["check", "matrix.csv", *flags])
    write_sheet(tmp_path, matrix.columns[12:])
    with pytest.raises(SystemExit, match="another study"):
        main(["check", "matrix.csv", *flags])

    make_tissue_matrix(2).to_csv("independent.csv")
    with pytest.raises(SystemExit, match="another study"):
        main(["check", "independent.csv"])
    original, rng = make_tissue_matrix(1), np.random.default_rng(0)
    for edited in [
        original + rng.normal(0, 0.25, original.shape),
        original + rng.normal(0, 0.7, (200, 1)) * np.tile([0, 1], 6),  # a batch effect
        1.5 * original + rng.normal(0, 1, (200, 1)),
        original.mask(rng.random(original.shape) < 0.05),
        original.iloc[:, 2:9],
        original.add_prefix("mouse_"),
        matrix,
    ]:
        edited.to_csv("edited.csv")
        main(["check", "edited.csv"])


@pytest.mark.parametrize("has_manifest", [True, False])
def test_run_into_a_saved_result_is_refused_and_writes_nothing(tmp_path, monkeypatch, has_manifest):
    monkeypatch.chdir(tmp_path)
    package.coexpression(make_matrix(1), correlation="pearson", threads=1).save("saved")
    if not has_manifest:
        (tmp_path / "saved/.celweave-saved.json").unlink()
    make_matrix(2).to_csv("matrix.csv")
    before = sorted(tmp_path.glob("saved/**"))
    for command in ("run", "check"):
        with pytest.raises(SystemExit, match="holds a saved result"):
            main([command, "matrix.csv", "--out", "saved", "--replace"])
    if has_manifest:
        config = ["--config", "source=matrix.csv", "out=saved"]
        command = [BIN / "snakemake", "-s", ROOT / "Snakefile", "--cores", 1, *config]
        assert "holds a saved result" in call(*command, ok=False)
    assert sorted(tmp_path.glob("saved/**")) == before


@pytest.mark.slow
def test_refused_run_saves_no_plan(tmp_path):
    make_matrix(1).to_csv(tmp_path / "matrix.csv")
    (tmp_path / "input_record.tsv").write_text("my notes")
    command = ["run", "matrix.csv", "--out", ".", "--until", "expression"]
    assert "input_record.tsv" in celweave(*command, cwd=tmp_path, ok=False)
    assert not (tmp_path / ".celweave/plan.json").exists()


@pytest.mark.slow
def test_export_into_a_run_replaces_no_result(project):
    network = package.load("results").network
    for _ in range(2):
        network.write_graphml("results/network/mine.graphml")
    with pytest.raises(package.InputError, match="is part of the results in"):
        network.write_graphml("results/network/network.graphml")
    shutil.rmtree("results/.celweave")
    with pytest.raises(package.InputError, match="is part of the results in"):
        network.write_graphml("results/network/network.graphml")


MODULE = """
module arrays:
    snakefile: "{snakefile}"
    config: {{"source": "matrix.csv"}}
use rule * from arrays as arrays_*
"""
USER_RULE = """
rule user_target:
    output: touch("user.txt")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("snakefile", "user_rule", "expected"),
    [
        ("Snakefile", USER_RULE + "    default_target: True\n", "user_target"),
        ("workflow/Snakefile", USER_RULE, "user_target"),
        ("Snakefile", "", "arrays_all"),
    ],
)
def test_module_keeps_the_users_default_target(tmp_path, snakefile, user_rule, expected):
    make_matrix(1).to_csv(tmp_path / "matrix.csv")
    (tmp_path / "Snakefile").write_text(user_rule + MODULE.format(snakefile=ROOT / snakefile))
    assert expected in jobs_of(call(BIN / "snakemake", "--dry-run", cwd=tmp_path))
