"""Pearson's and Spearman's correlations, on pairwise-complete samples as R takes them."""

import math
from itertools import product

import numpy as np

from celweave.correlation.biweight.exact import COLLINEAR_BELOW
from celweave.correlation.biweight.status import Status
from celweave.numerics.jit import kernel
from celweave.numerics.standardize import FEWEST_SAMPLES
from celweave.parallel import spans

# BLAS may sum in an order that depends on the shapes, so products are taken on a fixed grid.
_TILE = 256


def ranks(values: np.ndarray) -> np.ndarray:
    """Twice the average rank within each row, from 0: always a whole number. NaN stays."""
    order = np.argsort(values, axis=1)
    ordered, places = np.take_along_axis(values, order, 1), np.arange(values.shape[1])
    edge = np.pad(ordered[:, 1:] != ordered[:, :-1], ((0, 0), (1, 1)), constant_values=True)
    lowest = np.maximum.accumulate(np.where(edge[:, :-1], places, 0), axis=1)
    highest = np.minimum.accumulate(np.where(edge[:, 1:], places, places[-1])[:, ::-1], axis=1)
    result = np.empty_like(values)
    np.put_along_axis(result, order, lowest + highest[:, ::-1], 1)
    return np.where(np.isnan(values), np.nan, result)


class ProductSolver:
    """Correlations by matrix products. NaN is a pair that is left to `pairwise`."""

    height = _TILE

    def __init__(self, scores: np.ndarray) -> None:
        centered = scores - scores.mean(axis=1, keepdims=True)
        self.units = centered / np.linalg.norm(centered, axis=1, keepdims=True)

    def block(self, rows: slice, columns: slice) -> np.ndarray:
        top, left = rows.start // _TILE * _TILE, columns.start // _TILE * _TILE
        bottom, right = (math.ceil(span.stop / _TILE) * _TILE for span in (rows, columns))
        down, across = self.units[top:bottom], self.units[left:right]
        out = np.empty((len(down), len(across)), np.float32)
        for i, j in product(spans(len(down), _TILE), spans(len(across), _TILE)):
            x, y = down[i], across[j]
            out[i, j] = x @ y.T if top + i.start <= left + j.start else (y @ x.T).T
        out[np.abs(out) >= 1] = np.nan
        return out[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]


def pairwise(
    x: np.ndarray, y: np.ndarray, first: np.ndarray, second: np.ndarray, rerank: bool
) -> tuple[np.ndarray, np.ndarray]:
    """x[first[k]] against y[second[k]], and the status. With `rerank`, both hold `ranks`."""
    r, status = np.full(len(first), np.nan), np.zeros(len(first), np.uint8)
    first, second = (np.array(rows, np.int64) for rows in (first, second))
    _pairwise(x, y, first, second, rerank, r, status, np.empty((3, 2 * x.shape[1])))
    return r, status


@kernel(fastmath={"reassoc", "contract"})
def _pairwise(
    x: np.ndarray,
    y: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    rerank: bool,
    r: np.ndarray,
    status: np.ndarray,
    work: np.ndarray,
) -> None:
    n = x.shape[1]
    for pair in range(len(first)):
        a, b = x[first[pair]], y[second[pair]]
        if rerank:
            _rerank(a, b, work[2], work[0])
            _rerank(b, a, work[2], work[1])
            a, b = work[0], work[1]
        shared = mean_a = mean_b = aa = bb = ab = 0.0
        for i in range(n):
            both = not math.isnan(a[i] + b[i])
            shared += 1.0 if both else 0.0
            mean_a += a[i] if both else 0.0
            mean_b += b[i] if both else 0.0
        mean_a, mean_b = mean_a / shared, mean_b / shared
        for i in range(n):
            both = not math.isnan(a[i] + b[i])
            da, db = (a[i] - mean_a) if both else 0.0, (b[i] - mean_b) if both else 0.0
            aa, bb, ab = aa + da * da, bb + db * db, ab + da * db
        rounding = shared * (shared * 2.3e-16) ** 2  # what the mean of tied values can leave
        if shared < FEWEST_SAMPLES:
            status[pair] = Status.TOO_FEW_SAMPLES.value
        elif aa <= rounding * mean_a**2 or bb <= rounding * mean_b**2:
            status[pair] = Status.NO_SPREAD.value
        else:
            r[pair] = ab / math.sqrt(aa) / math.sqrt(bb)
            if 1 - r[pair] ** 2 < COLLINEAR_BELOW:
                r[pair], status[pair] = math.copysign(1.0, ab), Status.COLLINEAR.value


@kernel
def _rerank(own: np.ndarray, other: np.ndarray, tally: np.ndarray, out: np.ndarray) -> None:
    """Ranks among the samples that the other gene has too, by counting."""
    for rank in range(len(tally)):
        tally[rank] = 0
    for i in range(len(own)):
        if not math.isnan(own[i] + other[i]):
            tally[int(own[i])] += 1
    below = 0.0
    for rank in range(len(tally)):
        below, tally[rank] = below + tally[rank], below + tally[rank] / 2
    for i in range(len(own)):
        out[i] = math.nan if math.isnan(own[i] + other[i]) else tally[int(own[i])]
