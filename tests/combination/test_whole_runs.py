"""`celweave combine` and `network.compare_by`, as a user runs them."""

import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

import celweave as package
from celweave.combination.tables import CONSENSUS_NETWORK, CombinedTables
from tests.combination.studies import gene_names, planted, simulate, write_folder
from tests.commands import ROOT, celweave, files_in, jobs_of

pytestmark = pytest.mark.slow
LABELS = planted(300)


def everything_in(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def write_sets(path):
    genes = np.array(gene_names(len(LABELS)))
    path.write_text("".join(f"set{m}\t\t" + "\t".join(genes[m == LABELS]) + "\n" for m in range(5)))
    return path


def test_studies_are_combined_added_to_and_looked_after(tmp_path):
    inputs, out = tmp_path / "inputs", tmp_path / "out"
    names = ["a", "b {$x$}", "c", "d", "e"]
    a, b, c, d, e = (
        write_folder(inputs / name, simulate(LABELS, 24, seed), LABELS)
        for seed, name in enumerate(names)
    )
    before, flags = everything_in(inputs), ["--out", out, "--until", "network"]
    result = package.combine([a, b], out, gene_sets=write_sets(tmp_path / "sets.gmt"))
    assert list(result.preservation.columns[:6]) == [
        *("study", "module", "tested_in", "genes", "z_summary", "median_rank")
    ]
    assert result.preservation["z_summary"].min() > 2
    assert list(result.network.modules["top_set"]) == ["set1", "set2", "set3", "set4"]
    assert "a; b {$x$}" in set(result.network.edges["supported_by"])
    assert "Langfelder et al. 2011" in (out / "methods.md").read_text()
    html = result.report.read_text()
    assert "Simulated data" in html and "In more detail" not in html
    assert "The studies share 300 genes, matched by identifiers." in html
    assert "Comparison of a and" in repr(package.load(out))
    assert all(getattr(result, name)().axes for name in dir(result) if name.startswith("plot_"))

    added = jobs_of(celweave("combine", a, b, c, *flags))
    assert (added["study_null"], added["preserve"]) == (1, 2)
    assert "Nothing to be done" in celweave("combine", a, b, c, *flags)

    kept = files_in(out)
    assert "holds the results of another study" in celweave("combine", d, e, *flags, ok=False)
    assert "never changed" in celweave("combine", a, b, "--out", a, "--replace", ok=False)
    (out / "preservation.tsv").write_text("my notes")
    assert "was edited" in celweave("combine", a, b, *flags, ok=False)
    (out / "preservation.tsv").write_bytes(kept["preservation.tsv"])
    assert files_in(out) == kept

    shutil.rmtree(out / "work")
    celweave("combine", a, b, c, "--out", out, "--set", "combine.all_pairs_up_to=2")
    many = package.load(out)
    assert set(many.preservation.query("study == 'consensus'")["tested_in"]) == set(names[:3])
    assert set(many.preservation.query("study != 'consensus'")["tested_in"]) == {"consensus"}
    assert set(many.changed_modules["versus"]) == {"all others"}
    assert everything_in(inputs) == before


def test_the_levels_of_a_column_are_compared_alike_in_a_run_and_in_memory(tmp_path):
    sides = [simulate(LABELS, 30, seed) for seed in (1, 2)]
    sides[1][LABELS == 2] = np.random.default_rng(3).permuted(sides[1][LABELS == 2], axis=1)
    sides[1] += (sides[0].mean(axis=1) - sides[1].mean(axis=1))[:, None]
    samples = [f"S{i}" for i in range(60)]
    matrix = pd.DataFrame(np.hstack(sides).round(4), gene_names(300), samples)
    sheet = pd.DataFrame({"sample": samples, "diet": ["lean"] * 30 + ["rich"] * 30})
    sheet = sheet.assign(weight=matrix[LABELS == 1].mean().to_numpy(), batch=["x", "y"] * 30)
    matrix.to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv", index=False)

    given = {"samples": tmp_path / "sheet.csv", "compare_by": "diet"}
    results = package.run(tmp_path / "matrix.csv", tmp_path / "out", **given)
    run, memory = results.network.conditions, package.coexpression(matrix, **given).conditions
    lost = run.preservation.query("study == 'lean' and z_summary < 2")
    assert list(lost["module"]) == [2] and list(lost["kind"]) == ["coexpression"]
    assert list(run.changed_modules.query("changed")["module"]) == [2]
    assert run.network.module_traits.iloc[0][["trait", "agreeing"]].tolist() == ["weight", 2]
    assert 'The levels of "diet"' in (tmp_path / "out/methods.md").read_text()
    own = [*CombinedTables.PRESERVATION, *CombinedTables.CONSENSUS, *CombinedTables.CHANGES]
    memory.save(tmp_path / "memory", *own)
    memory.network.save(tmp_path / "memory", *CONSENSUS_NETWORK)
    for part in (*own, *CONSENSUS_NETWORK):
        written = (tmp_path / "out/conditions" / part.path).read_text()
        assert (tmp_path / "memory" / part.path).read_text() == written, part.path


def test_a_folder_of_the_first_release_can_be_combined(tmp_path):
    with tarfile.open(ROOT / "tests/store/version1/simulated-project.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    [old] = (path.parent for path in (tmp_path / "old").rglob("provenance.json"))
    released = package.load(old)
    genes, modules = list(released.network.genes["gene"]), released.network.modules
    labels = planted(len(genes))
    new = write_folder(tmp_path / "new", simulate(labels, 20, 1), labels, ids=genes)
    result = package.combine([old, new], tmp_path / "out", until="network")
    tested = result.preservation[result.preservation["study"] == old.name]
    assert list(tested["genes"]) == list(modules["genes"])
    assert set(tested["kind"]) == {""}
