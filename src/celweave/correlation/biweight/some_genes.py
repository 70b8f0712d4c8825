"""Some genes against all: rows of the whole matrix, without computing the rest of it."""

from collections.abc import Callable
from math import ceil

import numpy as np

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.status import Status
from celweave.correlation.biweight.tiles import TILE
from celweave.parallel import each, spans


def correlate_rows(
    values: np.ndarray, rows: np.ndarray, correlator_of: Callable[[np.ndarray], Correlator]
) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    """Those rows of the correlations and of the status, and how many pairs have each problem.

    A pair's last digits depend on which gene comes first, and the matrix puts the earlier one
    first. So the chosen genes are stacked above all genes, to meet the later ones, and again
    below them, to meet the earlier ones.
    """
    chosen, order = np.unique(rows, return_inverse=True)
    count, genes = len(chosen), len(values)
    # Each of the three starts on the solver's grid, so that no block straddles two of its cells.
    middle = ceil(count / TILE) * TILE
    bottom = middle + ceil(genes / TILE) * TILE
    stack = np.full((bottom + count, values.shape[1]), np.nan)
    stack[:count] = stack[bottom:] = values[chosen]
    stack[middle : middle + genes] = values
    correlator = correlator_of(stack)
    r, status = np.empty((count, genes), np.float32), np.empty((count, genes), np.uint8)

    def meet(start: int, group: slice, columns: slice, wanted: np.ufunc) -> None:
        if columns.start < columns.stop:
            values, codes = correlator.tile((_moved(group, start), _moved(columns, middle)))
            where = wanted(np.arange(columns.start, columns.stop), chosen[group, None])
            np.copyto(r[group, columns], values, where=where)
            np.copyto(status[group, columns], codes, where=where)

    def fill(tile: tuple[slice, slice]) -> None:
        group, columns = tile
        first, last = int(chosen[group][0]), int(chosen[group][-1])
        meet(0, group, slice(max(columns.start, first + 1), columns.stop), np.greater)
        meet(bottom, group, slice(columns.start, min(columns.stop, last)), np.less)

    height = correlator.solver.height
    width = TILE * correlator.tile_width // height  # as many pairs as in one of the matrix's tiles
    tiles = [(group, columns) for group in spans(count, height) for columns in spans(genes, width)]
    each(fill, tiles, min(correlator.threads, len(tiles)), "Correlating")

    own, usable = (np.arange(count), chosen), correlator.usable[:count]
    r[own] = np.where(usable, 1, np.nan)
    status[own] = np.where(usable, Status.OK, Status.UNUSABLE_GENE)
    counts = _problems(status, chosen)
    if np.array_equal(rows, chosen):  # spares a copy
        return r, status, counts
    return r[order], status[order], counts


def _moved(span: slice, by: int) -> slice:
    return slice(span.start + by, span.stop + by)


def _problems(status: np.ndarray, chosen: np.ndarray) -> dict[str, int]:
    """A pair of two chosen genes stands twice in their rows, and is counted once."""
    repeated = np.tril(status[:, chosen])
    return {
        problem.label: int(
            np.count_nonzero(status == problem.value) - np.count_nonzero(repeated == problem.value)
        )
        for problem in Status
        if problem != Status.OK
    }
