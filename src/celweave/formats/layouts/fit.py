"""Checks that a layout is the one for an array."""

from itertools import product
from math import ceil
from pathlib import Path

import numpy as np

from celweave.errors import InputError
from celweave.formats.cel.model import Cel, CelHeader
from celweave.formats.layouts.model import Layout
from celweave.formats.layouts.variance import (
    STANDARD_ERROR_COUNT,
    ExplainedVariance,
    compute_explained_variance,
)

# Probesets explain over 30% of a real array with the right layout, and under 1% with a wrong one.
MIN_EXPLAINED_VARIANCE = 0.05
_MIN_GAIN_OVER_NEIGHBOURS = 1.25
# A run that straddles two probesets keeps half its signal: the gain is 2 if aligned, and 1 if not.
_MIN_GAIN_OVER_STRADDLING = 1.5
_MAX_RUN_LENGTH = 20  # of an ordinary probeset on early chips
_MAX_PROBESET_COUNT = 5000  # bounds the check's time on large chips


class LayoutCoordinateError(InputError):
    """The layout is the array's, but lists the wrong cells. Equal faults have an equal `remedy`."""


class _LayoutSample:
    """Evenly spaced probesets of a layout, each with its cells in ascending order, on one array."""

    def __init__(self, layout: Layout, cel: Cel) -> None:
        stride = ceil(len(layout.probesets) / _MAX_PROBESET_COUNT)
        self.intensities, self.column_count = cel.intensities, cel.header.cols
        self.sizes = np.diff(layout.offsets)[::stride]
        self.offsets = np.concatenate([[0], np.cumsum(self.sizes)])
        self.owners = np.repeat(np.arange(self.sizes.size), self.sizes)
        starts = layout.offsets[:-1:stride] - self.offsets[:-1]
        probes = starts[self.owners] + np.arange(self.owners.size)
        cells = layout.x[probes] + layout.y[probes].astype(np.int64) * self.column_count
        self.cells = cells[np.lexsort((cells, self.owners))]

    def compute_variance(self, dx: int = 0, dy: int = 0) -> ExplainedVariance:
        cells = self.cells + dx + dy * self.column_count
        return compute_explained_variance(self.intensities, cells, self.offsets)

    def exceeds_spatial_baseline(self, variance: ExplainedVariance, dx: int, dy: int) -> bool:
        """Test that `variance`, measured at this shift, is not due to spatial correlation alone."""
        gaps = np.diff(self.cells)[np.diff(self.owners) == 0]
        if not gaps.size:
            return True
        if np.median(gaps) >= self.column_count:  # scattered probes
            baseline = self.compute_variance(dx + 1, dy).fraction
            return not variance.upper_bound < _MIN_GAIN_OVER_NEIGHBOURS * baseline
        # A probeset is a run of cells, or any subset of one. A displaced run still lies mostly
        # within one probeset, so only the displacement that straddles a boundary is a baseline.
        candidates = []
        for distance, sign in product(range(_MAX_RUN_LENGTH // 2, 0, -1), (1, -1)):
            candidate = self.compute_variance(dx + sign * distance, dy)
            if not variance.upper_bound < _MIN_GAIN_OVER_STRADDLING * candidate.fraction:
                return True
            candidates.append(candidate)
        # A gradient adds to both fractions, and so lowers their ratio.
        straddling = min(candidates, key=lambda candidate: candidate.fraction)
        gradient = self.compute_gradient_fraction()
        required_excess = _MIN_GAIN_OVER_STRADDLING * (straddling.fraction - gradient)
        return variance.exceeds(straddling) and variance.fraction - gradient >= required_excess

    def compute_gradient_fraction(self) -> float:
        """Return the fraction explained with each probe of a run moved to its own nearby PM row."""
        ranks = np.arange(self.cells.size) - self.offsets[self.owners]
        row_shifts = 2 * (ranks % _MAX_RUN_LENGTH) - _MAX_RUN_LENGTH
        rows, columns = np.divmod(self.cells, self.column_count)
        last_row = self.intensities.size // self.column_count - 1
        rows = last_row - np.abs(last_row - np.abs(rows + row_shifts))  # reflected at the edges
        cells = columns + rows * self.column_count
        return compute_explained_variance(self.intensities, cells, self.offsets).fraction

    def describe_misfit(self, variance: ExplainedVariance, dx: int = 0, dy: int = 0) -> str | None:
        """Return why `variance`, measured at this shift, is too low; None if it is not."""
        if variance.upper_bound < MIN_EXPLAINED_VARIANCE:
            return "and the right layout explains over 30%"
        if not self.exceeds_spatial_baseline(variance, dx, dy):
            return "about as much as neighbouring cells do"
        return None

    def has_mismatch_probes(self) -> bool:
        """Test whether the probes form vertical pairs whose cell at y + 1 is the dimmer one."""
        keys = self.owners * 2 * self.intensities.size + self.cells
        upper_cells = self.cells[np.isin(keys + self.column_count, keys)]
        lower_cells = upper_cells + self.column_count
        paired_count = np.setxor1d(upper_cells, lower_cells).size  # longer columns are no pairs
        return 2 * paired_count > self.cells.size and self.is_dimmer_than_previous_row(lower_cells)

    def is_dimmer_than_previous_row(self, cells: np.ndarray) -> bool:
        """Sign test of `cells` against the cells at y - 1, as a mismatch probe is to its PM."""
        previous = self.intensities.take(cells - self.column_count, mode="wrap")
        signs = np.sign(previous - self.intensities.take(cells, mode="wrap"))
        return bool(signs.sum() > STANDARD_ERROR_COUNT * np.sqrt(signs.size))


def check_grid_fits(layout: Layout, layout_path: Path, header: CelHeader, cel_path: Path) -> None:
    """The part of the check that needs only the array's header."""
    rows, cols = header.rows, header.cols
    if layout.rows not in (None, rows) or layout.cols not in (None, cols):
        sides = [(layout.rows, "rows"), (layout.cols, "columns")]
        claim = "it is for a chip of " + " and ".join(f"{n:,} {side}" for n, side in sides if n)
    elif layout.positional and layout.x.max() >= rows * cols:
        claim = f"its probes reach cell {layout.x.max() + 1:,}"
    elif not layout.positional and (layout.x.max() >= cols or layout.y.max() >= rows):
        claim = f"its probes reach x = {layout.x.max()} and y = {layout.y.max()}, counted from 0"
    else:
        return
    cause = f"{claim}, but {cel_path} has {rows:,} rows and {cols:,} columns"
    raise InputError(layout_path, cause, _format_remedy(header))


def check_layout_fits(layout: Layout, layout_path: Path, cel: Cel, cel_path: Path) -> None:
    """Refuse a layout that is shifted, off the array's grid, or explains too little variance."""
    sample = _LayoutSample(layout, cel)
    variance = sample.compute_variance()
    # Before the grid check, since coordinates that count from 1 may exceed the grid by one.
    _check_alignment(sample, variance, layout_path, cel_path)
    check_grid_fits(layout, layout_path, cel.header, cel_path)
    if sample.has_mismatch_probes():
        raise LayoutCoordinateError(
            layout_path,
            "it lists mismatch (MM) probes too: its probes form pairs at y and y + 1, "
            f"and the cell at y + 1 is the dimmer one in {cel_path}",
            "Remove the MM probes, and keep one row for each perfect-match (PM) probe.",
        )
    if misfit := sample.describe_misfit(variance):
        raise InputError(
            layout_path,
            f"it seems to be for another chip: its probesets explain "
            f"{max(variance.fraction, 0):.1%} of the variance of log intensity in {cel_path}, "
            f"{misfit}",
            f"{_format_remedy(cel.header)} In a table, check that x and y are not swapped. "
            "If the layout is right, the array holds no signal: leave it out.",
        )


def _check_alignment(
    sample: _LayoutSample, variance: ExplainedVariance, layout_path: Path, cel_path: Path
) -> None:
    """Refuse a layout that fits the array significantly better when shifted by one cell."""
    shifts = (shift for shift in product((-1, 0, 1), repeat=2) if any(shift))
    candidates = {shift: sample.compute_variance(*shift) for shift in shifts}
    improved = [shift for shift, candidate in candidates.items() if candidate.exceeds(variance)]
    # Mismatch probes explain nearly as much as PM probes if few probesets have any signal.
    if candidates[0, -1].fraction > variance.fraction and sample.is_dimmer_than_previous_row(
        sample.cells
    ):
        improved.append((0, -1))
    if not improved:
        return
    dx, dy = max(improved, key=lambda shift: candidates[shift].fraction)
    best = candidates[dx, dy]
    if sample.describe_misfit(best, dx, dy):
        return
    shifted_axes = {axis: step for axis, step in (("x", dx), ("y", dy)) if step}
    correction = " and ".join(
        f"add 1 to {axis}" if step > 0 else f"subtract 1 from {axis}"
        for axis, step in shifted_axes.items()
    )
    coordinates = " and ".join(
        f"{axis} {'+' if step > 0 else '-'} 1" for axis, step in shifted_axes.items()
    )
    raise LayoutCoordinateError(
        layout_path,
        f"its coordinates are off by one cell: its probesets explain "
        f"{max(variance.fraction, 0):.1%} of the variance of log intensity in {cel_path}, "
        f"but {best.fraction:.1%} at {coordinates}",
        f"{correction.capitalize()}. x and y must count from 0, and be those of the "
        "perfect-match probes: a mismatch probe lies at y + 1.",
    )


def _format_remedy(header: CelHeader) -> str:
    return f"Give the layout of {header.chip or 'the chip that was scanned'}."
