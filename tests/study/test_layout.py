"""Every chip type must fit the layout, and no shift of the layout by one cell may fit better."""

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.cli.main import main
from celweave.errors import InputError
from celweave.simulate.cel_files import write_cel

SIDE, PROBESET_COUNT, PROBESET_SIZE = 102, 400, 11
SHIFTS = [
    (1, 0, "Subtract 1 from x"),
    (0, 1, "Subtract 1 from y"),  # the mismatch probes
    (1, 1, "Subtract 1 from x and subtract 1 from y"),
    (0, -1, "Add 1 to y"),
]


def make_layout(seed=0, in_runs=False):
    """PM probes in odd rows, each with its mismatch probe at y + 1."""
    y, x = np.mgrid[1 : SIDE - 1 : 2, 0:SIDE].reshape(2, -1)
    order = np.arange(x.size) if in_runs else np.random.default_rng(seed).permutation(x.size)
    order = order[: PROBESET_COUNT * PROBESET_SIZE]
    names = np.repeat([f"set{index}_at" for index in range(PROBESET_COUNT)], PROBESET_SIZE)
    return pd.DataFrame({"probeset": names, "x": x[order], "y": y[order]})


def write_arrays(directory, layout, chip, seeds=(0, 1), signal=1.0, grid_offset=0):
    directory.mkdir(exist_ok=True)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        levels = np.repeat(signal * rng.exponential(1.5, PROBESET_COUNT), PROBESET_SIZE)
        logs = rng.normal(7, 0.8, (SIDE, SIDE))
        logs[layout.y, layout.x] += levels
        logs[layout.y + 1, layout.x] += 0.6 * levels
        write_cel(directory / f"scan{seed}.CEL", np.roll(2**logs, grid_offset, axis=1), chip=chip)
    return directory


def write_table(directory, layout):
    layout.to_csv(path := directory / "layout.tsv", sep="\t", index=False)
    return path


@pytest.mark.parametrize("in_runs", [False, True])
@pytest.mark.parametrize(("dx", "dy", "remedy"), SHIFTS)
def test_shifted_layout_is_refused_with_its_correction(tmp_path, in_runs, dx, dy, remedy):
    layout = make_layout(in_runs=in_runs)
    cels = write_arrays(tmp_path / "cel", layout, "ChipA")
    shifted = write_table(tmp_path, layout.assign(x=layout.x + dx, y=layout.y + dy))
    with pytest.raises(InputError, match=rf"off by one cell.*{remedy}\. x and y must count from 0"):
        celweave.rma(cels, layout=shifted)


@pytest.mark.parametrize("in_runs", [False, True])
def test_correct_layout_is_accepted_in_any_row_order(tmp_path, in_runs):
    layout = make_layout(in_runs=in_runs)
    cels = write_arrays(tmp_path / "cel", layout, "ChipA")
    shuffled = write_table(tmp_path, layout.sample(frac=1, random_state=0))
    assert celweave.rma(cels, layout=shuffled).shape == (PROBESET_COUNT, 2)


def test_layout_with_mismatch_probes_is_refused(tmp_path):
    layout = make_layout()
    cels = write_arrays(tmp_path / "cel", layout, "ChipA")
    both = write_table(tmp_path, pd.concat([layout, layout.assign(y=layout.y + 1)]))
    with pytest.raises(InputError, match=r"lists mismatch \(MM\) probes too"):
        celweave.rma(cels, layout=both)


def test_failed_hybridization_does_not_hide_a_shift(tmp_path):
    layout = make_layout()
    write_arrays(tmp_path / "cel", layout, "ChipA", [0], signal=0)
    cels = write_arrays(tmp_path / "cel", layout, "ChipA", [1])
    with pytest.raises(InputError, match="off by one cell"):
        celweave.rma(cels, layout=write_table(tmp_path, layout.assign(y=layout.y + 1)))


@pytest.mark.parametrize("command", ["check", "run", "rma"])
def test_pooled_chip_that_does_not_fit_is_refused(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write_arrays(tmp_path / "cel", make_layout(0), "ChipA", [0, 1, 2])
    write_arrays(tmp_path / "cel", make_layout(1), "ChipB", [3, 4, 5])
    flags = ["--layout", str(write_table(tmp_path, make_layout(0)))]
    flags += ["-o", "expression.tsv"] if command == "rma" else []
    with pytest.raises(SystemExit, match="fits the arrays of ChipA but not those of ChipB"):
        main([command, "cel", *flags, "--chip", "ChipA", "--chip", "ChipB"])


def test_arrays_without_a_chip_name_must_fit_too(tmp_path):
    write_arrays(tmp_path / "cel", make_layout(0), "ChipA", [0, 1, 2])
    cels = write_arrays(tmp_path / "cel", make_layout(1), None, [3])
    with pytest.raises(InputError, match=r"scan3\.CEL: its header names no chip.*does not fit"):
        celweave.rma(cels, layout=write_table(tmp_path, make_layout(0)))


@pytest.mark.parametrize("misgridded_index", range(4))
def test_one_misgridded_array_does_not_decide(tmp_path, misgridded_index):
    layout = make_layout()
    cels = write_arrays(tmp_path / "cel", layout, "ChipA", range(4))
    write_arrays(cels, layout, "ChipA", [misgridded_index], grid_offset=1)
    assert celweave.rma(cels, layout=write_table(tmp_path, layout)).shape == (PROBESET_COUNT, 4)
    with pytest.raises(InputError, match="Subtract 1 from x"):  # fits only the misgridded array
        celweave.rma(cels, layout=write_table(tmp_path, layout.assign(x=layout.x + 1)))


def test_file_names_do_not_decide_which_arrays_are_tested(tmp_path):
    layout = make_layout()
    cels = write_arrays(tmp_path / "cel", layout, "ChipA", range(5))
    write_arrays(cels, layout, "ChipA", range(5, 10), grid_offset=1)
    table = write_table(tmp_path, layout)

    def is_accepted():
        try:
            celweave.rma(cels, layout=table)
        except InputError:
            return False
        return True

    expected = is_accepted()
    for seed in range(5, 10):
        (cels / f"scan{seed}.CEL").rename(cels / f"first{seed}.CEL")
    assert is_accepted() == expected


@pytest.mark.parametrize("other_seeds", [[0, 1, 2], [3, 4, 5], [5]])
def test_each_unnamed_array_of_another_chip_is_listed(tmp_path, other_seeds):
    cels = write_arrays(tmp_path / "cel", make_layout(0), None, range(6))
    write_arrays(cels, make_layout(1), None, other_seeds)
    with pytest.raises(InputError, match="cannot be pooled") as caught:
        celweave.rma(cels, layout=write_table(tmp_path, make_layout(0)))
    assert [seed for seed in range(6) if f"scan{seed}.CEL" in str(caught.value)] == other_seeds


def test_shifted_layout_is_reported_once_for_unnamed_arrays(tmp_path):
    layout = make_layout()
    cels = write_arrays(tmp_path / "cel", layout, None, range(3))
    with pytest.raises(InputError, match=r"^\S*layout\.tsv: its coordinates are off by one cell"):
        celweave.rma(cels, layout=write_table(tmp_path, layout.assign(x=layout.x + 1)))


def test_failed_unnamed_array_gets_the_exclusion_remedy(tmp_path):
    cels = write_arrays(tmp_path / "cel", make_layout(), "ChipA")
    write_arrays(cels, make_layout(), None, [2], signal=0)
    with pytest.raises(InputError, match=r"scan2\.CEL: .*holds no signal.*exclude it"):
        celweave.rma(cels, layout=write_table(tmp_path, make_layout()))


@pytest.mark.parametrize(
    ("chips", "suggests_pooling"),
    [(["HG-U133A", "HG-U133B"], False), (["HG_U95A", "HG_U95Av2"], True)],
)
def test_pooling_is_suggested_only_for_versions_of_one_chip(tmp_path, chips, suggests_pooling):
    for seed, chip in enumerate(chips):
        cels = write_arrays(tmp_path / "cel", make_layout(), chip, [seed])
    layout = write_table(tmp_path, make_layout())
    with pytest.raises(InputError, match="mixes chip types") as caught:
        celweave.rma(cels, layout=layout)
    assert ("pool" in caught.value.remedy) == suggests_pooling
    assert celweave.rma(cels, layout=layout, chip=chips).shape == (PROBESET_COUNT, 2)


def test_pooling_is_not_suggested_for_different_grids(tmp_path):
    cels = write_arrays(tmp_path / "cel", make_layout(), "Gene-st-v1")
    write_cel(cels / "other.CEL", np.arange(1.0, 7).reshape(2, 3), chip="Gene-st-v2")
    with pytest.raises(InputError, match=r"mixes chip types.*in a config\)\.$"):
        celweave.rma(cels, layout=write_table(tmp_path, make_layout()))
