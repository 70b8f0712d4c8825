import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.cel.read import read_cel
from celweave.formats.layouts.read import read_layout
from celweave.formats.results import read_result
from celweave.simulate.study import simulate_study
from celweave.store.expression import read_expression


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def log_pm(study):
    """Probesets x probes x arrays."""
    layout = read_layout(study.layout)
    cels = [read_cel(path) for path in sorted(study.cel_folder.iterdir())]
    values = np.log2([cel.intensities[layout.cells(cel.header.cols)] for cel in cels]).T
    return values.reshape(len(layout.probesets), -1, len(cels))


def test_the_seed_alone_decides_every_byte(tmp_path):
    for name, seed, threads in [("a", 1, 1), ("b", 1, 3), ("c", 2, 1)]:
        simulate_study(tmp_path / name, seed=seed, n_arrays=6, n_probesets=100, threads=threads)
    a, b, c = (contents(tmp_path / name) for name in "abc")
    assert a == b
    assert all(a[path] != c[path] for path in a if path.parent.name == "cel")


@pytest.mark.parametrize("cel_format", ["binary", "text", "command_console"])
def test_files_are_labelled_simulated_and_follow_the_truth(tmp_path, cel_format):
    study = simulate_study(
        tmp_path, "plain", n_arrays=3, n_probesets=200, grid=(40, 70), cel_format=cel_format
    )
    header = read_cel(study.cel_folder / "sim01.CEL.gz").header
    assert header.chip.startswith("Simulated")
    assert (header.rows, header.cols) == (40, 70)
    assert header.scan_date.startswith(read_result(study.truth / "arrays.tsv").scan_date[0])
    truth = read_expression(study.truth / "expression.h5").values
    detectable = truth[:, 0] > 6
    measured = log_pm(study).mean(axis=1)
    assert np.corrcoef(truth[detectable, 0], measured[detectable, 0])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("design", "sizes"), [("dilution", [5] * 15), ("spike_in", [27]), ("triplicates", [3, 3])]
)
def test_the_papers_designs(tmp_path, design, sizes):
    sheet = read_result(simulate_study(tmp_path, design, n_probesets=120).samples)
    assert sheet.group.value_counts().tolist() == sizes
    spikes = sheet.filter(like="AFFX-")
    if design == "spike_in":
        assert spikes.shape[1] == 11
        assert (spikes.nunique() == 14).all()
        assert ((spikes == 0).sum() == 1).all()
    if design == "triplicates":
        folds = np.log2(spikes.iloc[0] / spikes.iloc[-1])
        assert (folds.abs() > 2).all()
        assert (folds > 0).sum() in (5, 6)


def test_the_examples_first_module_follows_its_trait(tmp_path):
    study = simulate_study(tmp_path, n_probesets=600, probes_per_set=2)
    modules = read_result(study.truth / "probesets.tsv").module
    values = read_expression(study.truth / "expression.h5").values
    weight = read_result(study.samples).weight
    r = [np.corrcoef(values[modules == m].mean(axis=0), weight)[0, 1] for m in range(1, 9)]
    assert r[0] > 0.7
    assert np.argmax(np.abs(r)) == 0
    assert len(read_result(study.truth / "outliers.tsv")) > 0


@pytest.mark.parametrize("fault", ["scratch", "bubble", "degraded", "mislabelled"])
def test_a_fault_changes_its_own_array_in_its_own_way(tmp_path, fault):
    size = {"design": "plain", "n_arrays": 6, "n_probesets": 400}
    clean = log_pm(simulate_study(tmp_path / "clean", **size))
    study = simulate_study(tmp_path / "faulty", faults={1: fault}, **size)
    faulty = log_pm(study)
    change = faulty - clean
    assert not np.delete(change, 1, axis=2).any()
    change = change[:, :, 1]
    if fault == "scratch":
        assert 0.01 < (change > 0.5).mean() < 0.04
    elif fault == "bubble":
        assert 0.02 < (change < -0.3).mean() < 0.08
    elif fault == "degraded":
        assert change[:, 0].mean() < change[:, -1].mean() - 0.4
    else:
        between = clean[:, :, 3:].mean(axis=(1, 2)) - clean[:, :, [0, 2]].mean(axis=(1, 2))
        assert np.corrcoef(between, change.mean(axis=1))[0, 1] > 0.7
    assert read_result(study.truth / "arrays.tsv").fault[1] == fault


@pytest.mark.parametrize(("side", "n_probesets"), [(448, 8000), (1164, 54675)])
def test_arrays_of_real_size_are_as_hard_to_process_as_real_ones(tmp_path, side, n_probesets):
    study = simulate_study(
        tmp_path, "plain", n_arrays=1, n_probesets=n_probesets, grid=(side, side)
    )
    assert 4_000 < len(np.unique(log_pm(study))) < 13_000
    assert 0.33 < (study.cel_folder / "sim01.CEL.gz").stat().st_size / (10 * side**2) < 0.48


@pytest.mark.parametrize(
    "arguments",
    [
        {"design": "other"},
        {"design": "triplicates", "n_arrays": 7},
        {"grid": (10, 10)},
        {"faults": {99: "scratch"}},
        {"faults": {0: "dust"}},
    ],
)
def test_impossible_requests_write_nothing(tmp_path, arguments):
    with pytest.raises(ValueError):
        simulate_study(tmp_path / "study", n_probesets=100, **arguments)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize("name", ["samples.tsv", "README.txt", "cel/sim04.CEL.gz"])
def test_simulation_never_replaces_or_deletes_an_edited_file(tmp_path, name):
    simulate_study(tmp_path, "plain", n_arrays=4, n_probesets=100)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + b"edit")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name}: was edited"):
        simulate_study(tmp_path, "plain", n_arrays=3, n_probesets=100)
    assert contents(tmp_path) == before


def test_simulation_replaces_a_previous_one_but_no_users_file(tmp_path):
    (tmp_path / "samples.tsv").write_text("my sheet")
    with pytest.raises(InputError, match=r"samples\.tsv: exists"):
        simulate_study(tmp_path, "plain", n_arrays=4, n_probesets=100)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my sheet"]
    for array_count in (4, 3):
        study = simulate_study(tmp_path / "new", "plain", n_arrays=array_count, n_probesets=100)
        assert len(list(study.cel_folder.iterdir())) == array_count
