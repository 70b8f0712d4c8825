from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.cel.model import Cel, CelHeader
from celweave.formats.layouts.fit import check_layout_fits
from celweave.formats.layouts.model import build_layout
from celweave.formats.layouts.variance import compute_explained_variance

ROWS, COLS = 150, 200


def layout_of(cells, size=11):
    owners = np.arange(len(cells)) // size
    names = [f"{index:05}_at" for index in range(owners[-1] + 1)]
    return build_layout("Simulated", names, owners, cells, None, ROWS, COLS)


def scattered(seed, n_sets=2000, size=11):
    return layout_of(np.random.default_rng(seed).permutation(ROWS * COLS)[: n_sets * size], size)


def array_for(layout, share=0.4, seed=0, chip=None, smooth=0.0):
    rng = np.random.default_rng(seed)
    logs = rng.normal(0, np.sqrt(1 - share), ROWS * COLS)
    levels = rng.normal(0, np.sqrt(share), len(layout.probesets))
    logs[layout.cells(COLS)] += np.repeat(levels, np.diff(layout.offsets))
    logs += smooth * np.sin(np.arange(logs.size) / 40)
    return Cel(CelHeader("binary", ROWS, COLS, chip, None), np.exp(logs + 5).astype(np.float32))


def compute_variance(layout, cel):
    return compute_explained_variance(cel.intensities, layout.cells(COLS), layout.offsets)


def check(layout, cel):
    check_layout_fits(layout, Path("layout.cdf"), cel, Path("array.CEL"))


@pytest.mark.parametrize("share", [0.0, 0.1, 0.4, 0.75])
@pytest.mark.parametrize("size", [2, 4, 11])
def test_the_share_is_estimated_whatever_the_size_of_probesets(share, size):
    layout = scattered(1, 22_000 // size, size)
    variance = compute_variance(layout, array_for(layout, share))
    assert variance.fraction == pytest.approx(share, abs=0.03) and variance.upper_bound > share


@pytest.mark.parametrize("chip", [None, "3101_a03"])
def test_the_chip_name_does_not_matter_but_the_grid_does(chip):
    layout = scattered(1)
    cel = array_for(layout, chip=chip)
    check(layout, cel)
    with pytest.raises(InputError, match=r"layout\.cdf: .*200 rows.*array\.CEL has 150 rows"):
        check(replace(layout, rows=COLS, cols=ROWS), cel)
    with pytest.raises(InputError, match="reach x = 201"):
        check(replace(layout, rows=None, cols=None, x=layout.x + 2), cel)


def test_positions_need_only_fit_the_number_of_cells():
    layout = scattered(1)
    cel, owners = array_for(layout), np.arange(layout.x.size) // 11
    check(build_layout("", layout.probesets, owners, layout.cells(COLS), None), cel)
    with pytest.raises(InputError, match="reach cell"):
        check(build_layout("", layout.probesets, owners, layout.cells(COLS) + 99, None), cel)


def test_a_layout_for_another_chip_on_the_same_grid():
    with pytest.raises(InputError, match=r"layout\.cdf: it seems to be for another chip.*array"):
        check(scattered(2), array_for(scattered(1), chip="HG-U133B"))


def test_runs_of_cells_do_not_pass_on_the_likeness_of_neighbours():
    runs = layout_of(np.arange(22_000), size=20)
    check(runs, array_for(runs, smooth=0.6))
    with pytest.raises(InputError, match="neighbouring cells"):
        check(runs, array_for(scattered(1), smooth=0.6))


def select_run_probes(mask):
    """Return the layout of the cells in `mask`, which is probesets x positions in their runs."""
    cells = np.flatnonzero(mask)
    names = [f"{index:05}_at" for index in range(len(mask))]
    return build_layout("Simulated", names, cells // mask.shape[1], cells, None, ROWS, COLS)


def test_runs_with_gaps_do_not_pass_on_spatial_correlation():
    cel = array_for(layout_of(np.arange(30_000), size=20))
    with_gaps = select_run_probes(np.random.default_rng(0).random((1500, 20)) < 0.6)
    check(with_gaps, cel)
    with pytest.raises(InputError, match="neighbouring cells"):
        check(with_gaps, array_for(scattered(1), smooth=0.6))


@pytest.mark.parametrize(("start", "stop"), [(0, 4), (0, 8), (0, 14), (8, 12), (14, 20)])
def test_parts_of_runs_are_accepted(start, stop):
    cel = array_for(layout_of(np.arange(30_000), size=20))
    mask = np.zeros((1500, 20), bool)
    mask[:, start:stop] = True
    check(select_run_probes(mask), cel)
    with pytest.raises(InputError, match="neighbouring cells"):
        check(select_run_probes(mask), array_for(scattered(1), smooth=1.0))


def test_runs_are_accepted_on_an_array_with_a_strong_gradient():
    runs = layout_of(np.arange(30_000), size=20)
    cel = array_for(runs)
    gradient = np.exp(np.arange(ROWS * COLS) / 10_000, dtype=np.float32)
    check(runs, replace(cel, intensities=cel.intensities * gradient))
    with pytest.raises(InputError, match="neighbouring cells"):
        check(runs, replace(cel, intensities=array_for(scattered(1)).intensities * gradient))


def test_scattered_probes_do_not_pass_on_spatial_correlation():
    cells = np.arange(ROWS * COLS).reshape(ROWS, COLS)[:132].T.ravel()  # vertical runs
    cel = array_for(scattered(1))
    gradient = np.exp(np.arange(ROWS * COLS) % COLS / 50, dtype=np.float32)
    with pytest.raises(InputError, match="neighbouring cells"):
        check(layout_of(cells), replace(cel, intensities=cel.intensities * gradient))


@pytest.mark.parametrize(("n_sets", "size"), [(1, 11), (3, 4), (6, 2), (8, 11), (30, 4), (900, 1)])
def test_a_tiny_right_layout_is_never_refused(n_sets, size):
    for seed in range(40):
        for layout in scattered(seed, n_sets, size), layout_of(np.arange(n_sets * size), size):
            cel = array_for(layout, 0.3, seed)
            check(layout, cel)
            assert compute_variance(layout, cel).upper_bound > 0.05


def test_zeros_and_constant_arrays_are_left_to_other_checks():
    layout = scattered(1)
    cel = array_for(layout)
    cel.intensities[::50] = 0
    assert compute_variance(layout, cel).fraction > 0.2
    cel.intensities[:] = 7
    assert compute_variance(layout, cel).upper_bound == 1
