"""From CEL files to the report."""

import json

import pytest

from celweave.files import sha256
from celweave.formats.results import read_result
from celweave.simulate.study import simulate_study
from tests.commands import celweave, jobs_of, study_flags, tables_of

PROMISED = """report.html methods.md provenance.json expression/quantile.tsv expression/quantile.h5
qc/arrays.tsv evaluation/summary.tsv evaluation/variance.tsv evaluation/pairwise.tsv
evaluation/baseline_sensitivity.tsv evaluation/network_stability.tsv evaluation/spike_in_slopes.tsv
evaluation/breakdown_study.tsv network/correlation.h5 network/flagged_pairs.tsv
network/eigengenes.tsv network/module_traits.tsv network/network.graphml network/edges.tsv
network/nodes.tsv"""


def test_the_example_writes_every_result_and_then_has_nothing_to_do(tmp_path):
    out = tmp_path / "example"
    assert str(out / "report.html") in celweave("example", cwd=tmp_path)
    assert [
        name for name in [*PROMISED.split(), "expression/genes.tsv"] if not (out / name).exists()
    ] == []
    assert read_result(out / "network/nodes.tsv")["module"].max() > 1
    provenance = json.loads((out / "provenance.json").read_text())
    assert provenance["simulated"]
    first = provenance["inputs"][0]
    assert first["sha256"] == sha256(tmp_path / first["path"])
    assert "Nothing to be done" in celweave("example", cwd=tmp_path)


@pytest.mark.slow
def test_real_arrays_to_a_network(data, tmp_path):
    folder = data / "hgfocus"
    run = [
        "run",
        folder / "cel",
        "--layout",
        folder / "layout.tsv.gz",
        "--samples",
        folder / "pdata.txt",
    ]
    celweave(*run, cwd=tmp_path)
    assert [name for name in PROMISED.split() if not (tmp_path / "results" / name).exists()] == []
    assert "Nothing to be done" in celweave(*run, cwd=tmp_path)


@pytest.mark.slow
def test_cores_and_blocks_never_change_a_table_and_stale_results_go(tmp_path):
    study = simulate_study(tmp_path, "plain", n_arrays=10, n_probesets=300)

    def run(out, more, *flags):
        small = "normalization: {methods: [quantile, cyclic_loess]}\n"
        small += "evaluation: {study_repetitions: 20}"
        (tmp_path / "c.yaml").write_text(f"{small}\n{more}")
        flags = [*study_flags(study), "--config", "c.yaml", "--out", out, *flags]
        return jobs_of(celweave("run", *flags, cwd=tmp_path))

    run("one", "", "--cores", 1)
    assert run("many", "blocks: {values: 20000, pairs: 20000}", "--cores", 2)["ingest"] == 2
    assert tables_of(tmp_path / "one") == tables_of(tmp_path / "many")

    # Even a run that stops before the network withdraws what the new setting has outdated.
    assert run("one", "network: {fdr: 0.01}", "--until", "expression") == {}
    assert not (tmp_path / "one/report.html").exists()
    assert not (tmp_path / "one/network/edges.tsv").exists()
    assert (tmp_path / "one/network/correlation.h5").exists()
    assert (tmp_path / "one/qc/arrays.tsv").exists()


@pytest.mark.slow
@pytest.mark.parametrize("arrays", [1, 2])
def test_the_smallest_studies_get_a_report_that_says_why_there_is_no_network(tmp_path, arrays):
    study = simulate_study(tmp_path, "plain", n_arrays=arrays, n_probesets=200)
    celweave("run", study.cel_folder, "--layout", study.layout, cwd=tmp_path)
    assert "8 samples" in (tmp_path / "results/report.html").read_text()
    assert not (tmp_path / "results/network").exists()
