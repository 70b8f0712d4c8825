"""Installed copies, far from the clone."""

import os
import shlex
import shutil
import subprocess

import pandas as pd
import pytest

from tests.commands import ROOT, call, celweave, study_flags

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def from_wheel(install, wheel):
    return install(wheel)


def test_the_example_runs_from_a_read_only_wheel_and_from_a_git_url(from_wheel, install, tmp_path):
    venv = shlex.quote(str(from_wheel.parent))
    read_only = f"mount --bind -o ro {venv} {venv} && {venv}/bin/celweave example --out wheel"
    printed = call("unshare", "--mount", "sh", "-c", read_only, cwd=tmp_path)
    assert str(tmp_path / "wheel/report.html") in printed

    from_git = install(f"git+{ROOT.as_uri()}", "with a space")
    call(from_git / "celweave", "example", "--out", "git", cwd=tmp_path)
    # With flags, Snakemake itself starts the job, through that path with a space.
    as_script = ["--", "until_expression", "--forcerun", "provenance"]
    assert "provenance" in call(
        from_git / "celweave", "example", "--out", "git", *as_script, cwd=tmp_path
    )
    assert "agree" in celweave("compare", tmp_path / "wheel", tmp_path / "git", "--tolerance", 0)


def test_it_is_a_module_of_a_users_workflow(from_wheel, study, local_results, tmp_path):
    page = (ROOT / "docs/cluster.md").read_text()
    (tmp_path / "Snakefile").write_text(page.split("```python\n")[1].split("```")[0])
    (tmp_path / "cel").symlink_to(study.cel_folder)
    (tmp_path / "layout.tsv").symlink_to(study.layout)
    call(from_wheel / "snakemake", "--cores", 2, cwd=tmp_path)
    expected = (local_results / "expression/quantile.tsv").read_text().splitlines(keepends=True)
    assert (tmp_path / "first_genes.tsv").read_text() == "".join(expected[:10])
    assert "Nothing to be done" in call(from_wheel / "snakemake", "--cores", 2, cwd=tmp_path)


def test_snakemakes_own_report(from_wheel, study, tmp_path):
    (tmp_path / "c.yaml").write_text("normalization: {methods: quantile}")
    run = [from_wheel / "celweave", "run", *study_flags(study), "--config", "c.yaml"]
    call(*run, cwd=tmp_path)
    call(*run, "--", "--report", tmp_path / "snakemake.html", cwd=tmp_path)
    assert "data:image/png" in (tmp_path / "snakemake.html").read_text()


def test_real_arrays_reach_their_report_from_a_wheel(from_wheel, data, tmp_path):
    study = data / "hgfocus"
    inputs = [study / "cel", "--layout", study / "layout.tsv.gz", "--samples", study / "pdata.txt"]
    call(from_wheel / "celweave", "run", *inputs, cwd=tmp_path)
    assert (tmp_path / "results/report.html").exists()
    actual = pd.read_table(tmp_path / "results/expression/quantile.tsv", index_col=0)
    expected = pd.read_table(study / "affy_rma.tsv.gz", index_col=0)
    assert (actual - expected).abs().to_numpy().max() < 1e-5


def test_make_names_the_python_version_that_it_cannot_find(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".python-version").write_text("3.99\n")
    (tmp_path / ".uv").symlink_to(ROOT / ".uv")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "UV_PYTHON_DOWNLOADS": "never"}
    process = subprocess.run(["make"], cwd=tmp_path, env=env, capture_output=True, text=True)
    message, status_line = (process.stdout + process.stderr).splitlines()
    assert message.startswith("celweave needs Python 3.99: install it")
    assert status_line.startswith("make: ***")
