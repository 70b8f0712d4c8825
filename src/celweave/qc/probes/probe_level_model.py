"""The robust probe-level model: log2 intensity = array effect + probe effect, by Huber's loss.

Each refit is a weighted two-way analysis of variance. In its normal equations the effects of
the longer side (usually the arrays) form a diagonal block. Eliminating that leaves a system the
size of the shorter side, so time is linear in the number of arrays.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from celweave.numerics.absolute_median import absolute_median
from celweave.numerics.jit import kernel
from celweave.parallel import each

HUBER = 1.345
NORMAL_MAD = 0.6745
MAX_REFITS = 20
TOLERANCE = 1e-4
SMALLEST_SCALE = 1e-10
_TILE_VALUES = 400_000
_FAST = {"reassoc", "contract"}


@dataclass(frozen=True)
class ProbeLevelFit:
    effects: np.ndarray  # probesets x arrays
    errors: np.ndarray  # their standard errors; NaN with a single probe or a single array
    probe_effects: np.ndarray  # they sum to zero in each probeset


def fit_probe_level_model(
    block: np.ndarray, offsets: np.ndarray, threads: int = 1
) -> ProbeLevelFit:
    """Fit each probeset of `block` (arrays x probes, log2, finite). `offsets` bound the sets."""
    block = np.ascontiguousarray(block, dtype=np.float64)
    offsets = np.ascontiguousarray(offsets, dtype=np.int64)
    n_arrays, n_probes = block.shape
    if offsets[0] != 0 or offsets[-1] != n_probes or (np.diff(offsets) < 1).any():
        raise ValueError("offsets must rise from 0 to the number of probes")
    shape = (len(offsets) - 1, n_arrays)
    fit = ProbeLevelFit(np.empty(shape), np.empty(shape), np.empty(n_probes))

    def fit_tile(sets: slice) -> None:
        bounds = offsets[sets.start : sets.stop + 1]
        _fit_probesets(block, bounds, fit.effects[sets], fit.errors[sets], fit.probe_effects)

    each(fit_tile, probeset_tiles(offsets, n_arrays), threads)
    return fit


def probeset_tiles(offsets: np.ndarray, n_arrays: int) -> list[slice]:
    """Runs of whole probesets that are small enough to stay in the processor's cache."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], max(1, _TILE_VALUES // n_arrays)))
    return [slice(*ends) for ends in pairwise(sorted({*cuts.tolist(), len(offsets) - 1}))]


@kernel
def _fit_probesets(
    block: np.ndarray,
    offsets: np.ndarray,
    effects: np.ndarray,
    errors: np.ndarray,
    probe_effects: np.ndarray,
) -> None:
    n_arrays = len(block)
    for probeset in range(len(offsets) - 1):
        first = offsets[probeset]
        n_probes = offsets[probeset + 1] - first
        # The longer side runs along the rows, in the vector lanes.
        wide = n_probes <= n_arrays
        table = np.empty((min(n_probes, n_arrays), max(n_probes, n_arrays)))
        for j in range(n_arrays):
            values = block[j, first : first + n_probes]
            for i in range(n_probes):
                table[(i, j) if wide else (j, i)] = values[i]
        by_row, by_column, shares, inverse_totals, system, variance = _fit_table(table)
        by_probe, by_array = (by_row, by_column) if wide else (by_column, by_row)
        centre = _sum(by_probe) / n_probes
        for i in range(n_probes):
            probe_effects[first + i] = by_probe[i] - centre
        spread = _unscaled_variances(shares, inverse_totals, system, wide)
        for j in range(n_arrays):
            effects[probeset, j] = by_array[j] + centre
            errors[probeset, j] = np.sqrt(spread[j] * variance)


@kernel(fastmath=_FAST)
def _fit_table(residuals: np.ndarray) -> tuple:
    """Turn a table into its residuals, by one least-squares fit and then reweighted ones.

    Returns the row and column effects; from the last fit, each weight as a share of its column's
    total, the inverses of those totals and the factored system; and the residual variance.
    """
    rows, columns = residuals.shape
    flat = residuals.reshape(-1)
    weights, shares = np.empty((rows, columns)), np.empty((rows, columns))
    system = np.empty((rows, rows))
    by_row, row_step = np.zeros(rows), np.empty(rows)
    by_column, column_step = np.zeros(columns), np.empty(columns)
    inverse_totals = np.empty(columns)
    bound, median = 1e300, 0.1  # no residual reaches this bound, so the first fit is unweighted
    for refit in range(MAX_REFITS + 1):
        if refit:
            median = absolute_median(flat, median)
            if median / NORMAL_MAD < SMALLEST_SCALE:
                break
            bound = HUBER * median / NORMAL_MAD
        _weigh(residuals, bound, weights, inverse_totals, column_step)
        for i in range(rows):
            total = 0.0
            for j in range(columns):
                total += weights[i, j] * (residuals[i, j] - column_step[j])
            row_step[i] = total
            for j in range(columns):
                shares[i, j] = weights[i, j] * inverse_totals[j]
        _reduce(weights, shares, system)
        _solve(system, row_step)
        for i in range(rows):
            step = row_step[i]
            by_row[i] += step
            for j in range(columns):
                column_step[j] -= step * shares[i, j]
        for j in range(columns):
            by_column[j] += column_step[j]
        before, change = 0.0, 0.0
        for i in range(rows):
            step = row_step[i]
            for j in range(columns):
                before += residuals[i, j] ** 2
                change += (step + column_step[j]) ** 2
            for j in range(columns):
                residuals[i, j] -= step + column_step[j]
        if refit and change < TOLERANCE**2 * before:
            break
    squares = 0.0
    for i in range(rows):
        for j in range(columns):
            squares += weights[i, j] * residuals[i, j] ** 2
    variance = squares / ((rows - 1) * (columns - 1)) if rows > 1 else np.nan
    return by_row, by_column, shares, inverse_totals, system, variance


@kernel(fastmath={"contract"})
def _weigh(
    residuals: np.ndarray,
    bound: float,
    weights: np.ndarray,
    inverse_totals: np.ndarray,
    means: np.ndarray,
) -> None:
    """Huber's weights, the inverse of their total in each column, and its weighted mean."""
    rows, columns = residuals.shape
    for j in range(columns):
        inverse_totals[j] = means[j] = 0.0
    for i in range(rows):
        for j in range(columns):
            residual = residuals[i, j]
            weight = bound / (abs(residual) if abs(residual) > bound else bound)
            weights[i, j] = weight
            inverse_totals[j] += weight
            means[j] += weight * residual
    for j in range(columns):
        inverse_totals[j] = 1.0 / inverse_totals[j]
        means[j] *= inverse_totals[j]


@kernel(fastmath=_FAST)
def _reduce(weights: np.ndarray, shares: np.ndarray, system: np.ndarray) -> None:
    """The row effects' equations once the column effects are eliminated: the upper triangle."""
    rows, columns = weights.shape
    last = rows - 1
    for i in range(last):
        # Four sums at once share their loads. Past the last row they repeat it.
        for k0 in range(i + 1, rows, 4):
            k1, k2, k3 = min(k0 + 1, last), min(k0 + 2, last), min(k0 + 3, last)
            a = b = c = d = 0.0
            for j in range(columns):
                share = shares[i, j]
                a += share * weights[k0, j]
                b += share * weights[k1, j]
                c += share * weights[k2, j]
                d += share * weights[k3, j]
            system[i, k0], system[i, k1], system[i, k2], system[i, k3] = a, b, c, d


@kernel(fastmath={"contract"})
def _solve(links: np.ndarray, values: np.ndarray) -> None:
    """Solve in place, with the last row's effect fixed at zero.

    The system is a graph Laplacian: minus `links` off the diagonal, and rows that sum to zero.
    Elimination keeps it so, and never subtracts. It leaves the inverse pivots on the diagonal.
    """
    rows = len(links)
    for i in range(rows - 1):
        pivot = 0.0
        for k in range(i + 1, rows):
            pivot += links[i, k]
        links[i, i] = 1.0 / pivot
        for k in range(i + 1, rows):
            factor = links[i, k] * links[i, i]
            values[k] += factor * values[i]
            for m in range(k + 1, rows):
                links[k, m] += factor * links[i, m]
    values[rows - 1] = 0.0
    for i in range(rows - 2, -1, -1):
        total = values[i]
        for k in range(i + 1, rows):
            total += links[i, k] * values[k]
        values[i] = total * links[i, i]


@kernel(fastmath={"contract"})
def _unscaled_variances(
    shares: np.ndarray, inverse_totals: np.ndarray, system: np.ndarray, wide: bool
) -> np.ndarray:
    """The arrays' part of the diagonal of (X'WX)^-1.

    An array's effect is a weighted mean of the data plus a contrast of the row effects. The two
    are uncorrelated, so their variances add.
    """
    rows, columns = shares.shape
    n_arrays = columns if wide else rows
    contrasts, variances = np.empty((rows, n_arrays)), np.empty(n_arrays)
    of_mean = _sum(inverse_totals) / columns**2
    for j in range(n_arrays):
        variances[j] = inverse_totals[j] if wide else of_mean
    for i in range(rows):
        if wide:
            for j in range(n_arrays):
                contrasts[i, j] = 1.0 / rows - shares[i, j]
        else:
            mean_share = _sum(shares[i]) / columns
            for j in range(n_arrays):
                contrasts[i, j] = (i == j) - mean_share
    for i in range(rows - 1):
        contrast, inverse_pivot = contrasts[i], system[i, i]
        for j in range(n_arrays):
            variances[j] += inverse_pivot * contrast[j] ** 2
        for k in range(i + 1, rows - 1):
            later, factor = contrasts[k], system[i, k] * inverse_pivot
            for j in range(n_arrays):
                later[j] += factor * contrast[j]
    return variances


@kernel(fastmath=_FAST)
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
