"""The estimator as it is defined, in float64: an exact scale, then one reweighting, in turn.

It fits single pairs, and settles those that the fast path gives up on.
"""

import math

import numpy as np

from celweave.correlation.biweight.status import Status
from celweave.correlation.biweight.tuning import check_breakdown
from celweave.numerics.jit import kernel

MAX_ITERATIONS = 10_000
TOLERANCE = 1e-9
COLLINEAR_BELOW = 1e-12  # of 1 - r²
_TIED_BELOW = 1e-20  # a variance, in squared MADs
_FIRST_SCALE, _SCALE_TOLERANCE, _FURTHEST = 0.05, 1e-7, 1e250
# The columns of a fit. Centre and spread are in the units of the scores, and the spreads are
# the half-widths of the ellipse outside which samples have no weight.
CORRELATION, CENTER_X, CENTER_Y, SPREAD_X, SPREAD_Y, ITERATIONS = range(6)
_SUMS_IN_ANY_ORDER = {"reassoc", "contract"}


def exact_fits(
    x: np.ndarray,
    y: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    breakdown: float,
    max_iterations: int = MAX_ITERATIONS,
    keep_weights: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit the scores x[first[k]] against y[second[k]]: the fits, their status and weights."""
    fits = np.full((len(first), ITERATIONS + 1), np.nan)
    status = np.empty(len(first), np.uint8)
    weights = np.full((len(first) if keep_weights else 0, x.shape[1]), np.nan)
    first, second = (np.array(rows, np.int64) for rows in (first, second))
    breakdown, work = check_breakdown(breakdown), np.empty((4, x.shape[1]))
    _fit_all(x, y, first, second, breakdown, max_iterations, fits, status, weights, work)
    return fits, status, weights


@kernel
def _fit_all(
    x: np.ndarray,
    y: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    breakdown: float,
    max_iterations: int,
    fits: np.ndarray,
    status: np.ndarray,
    weights: np.ndarray,
    work: np.ndarray,
) -> None:
    for pair in range(len(first)):
        i, j, shared = first[pair], second[pair], 0
        for sample in range(x.shape[1]):
            if not math.isnan(x[i, sample] + y[j, sample]):
                work[0, shared], work[1, shared] = x[i, sample], y[j, sample]
                shared += 1
        status[pair] = _fit(work, shared, (1 - breakdown) * shared, max_iterations, fits[pair])
        if len(weights) and not math.isnan(fits[pair, CORRELATION]):
            shared = 0
            for sample in range(x.shape[1]):
                if not math.isnan(x[i, sample] + y[j, sample]):
                    weights[pair, sample] = work[3, shared] ** 2
                    shared += 1


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _fit(work: np.ndarray, n: int, mass: float, max_iterations: int, fit: np.ndarray) -> int:
    x, y, distance, v = work[0], work[1], work[2], work[3]
    fit[ITERATIONS] = 0
    if mass <= 2 + 1e-9:  # any two points are an exact fit
        return Status.TOO_FEW_SAMPLES.value
    for i in range(n):
        distance[i], v[i] = x[i] ** 2 + y[i] ** 2, -1.0
    scale, status = _FIRST_SCALE, Status.NOT_CONVERGED.value
    center_x = center_y = slope = 0.0
    var_x = var_y = 1.0
    for iteration in range(max_iterations + 1):
        scale = _solve_scale(distance, n, mass, scale)
        if scale == 0:
            return Status.NO_SPREAD.value
        change = total = sum_x = sum_y = 0.0
        for i in range(n):
            new = max(1 - scale * distance[i], 0.0)
            change += (new - v[i]) ** 2
            v[i] = new
            total += new * new
            sum_x += new * new * x[i]
            sum_y += new * new * y[i]
        if change <= TOLERANCE**2:
            status = Status.OK.value
        if status == Status.OK.value or iteration == max_iterations:
            break
        fit[ITERATIONS] = iteration + 1
        center_x, center_y = sum_x / total, sum_y / total
        var_x = var_y = covariance = var_residual = 0.0
        for i in range(n):
            weight = v[i] * v[i] / total
            var_x += weight * (x[i] - center_x) ** 2
            var_y += weight * (y[i] - center_y) ** 2
            covariance += weight * (x[i] - center_x) * (y[i] - center_y)
        if min(var_x, var_y) < _TIED_BELOW:
            return Status.NO_SPREAD.value
        slope = covariance / var_x
        # From the residuals themselves: 1 - r² would lose its digits near a line.
        for i in range(n):
            distance[i] = (y[i] - center_y - slope * (x[i] - center_x)) ** 2
            var_residual += v[i] * v[i] / total * distance[i]
        if var_residual < COLLINEAR_BELOW * var_y:
            status = Status.COLLINEAR.value
            break
        for i in range(n):
            squared = distance[i] / var_residual + (x[i] - center_x) ** 2 / var_x
            distance[i] = min(squared, _FURTHEST)
    r = slope * math.sqrt(var_x / var_y)
    fit[CORRELATION] = math.copysign(1.0, r) if status == Status.COLLINEAR.value else r
    fit[CENTER_X], fit[CENTER_Y] = center_x, center_y
    fit[SPREAD_X], fit[SPREAD_Y] = math.sqrt(var_x / scale), math.sqrt(var_y / scale)
    return status


@kernel(fastmath=_SUMS_IN_ANY_ORDER)
def _solve_scale(distance: np.ndarray, n: int, mass: float, scale: float) -> float:
    """The s at which the sum of max(1 - s·distance, 0)³ is `mass`, or 0 if there is none.

    The sum is convex in s, so Newton's steps rise to the root once they are below it.
    """
    for _ in range(1000):
        # Terms near 1 are summed as their distance from 1, which keeps their digits.
        whole, excess, slope = 0, 0.0, 0.0
        for i in range(n):
            d = min(scale * distance[i], 1.0)
            whole += d < 0.5
            excess += -d * (3 - d * (3 - d)) if d < 0.5 else (1 - d) ** 3
            slope += 3 * (1 - d) ** 2 * d
        excess += whole - mass if abs(whole - mass) > 1e-13 * mass else 0.0
        if slope == 0 and excess >= 0:
            return 0.0
        step = max(excess / slope, -0.9)  # the scale stays positive
        scale *= 1 + step
        if abs(step) < _SCALE_TOLERANCE:
            break
    return scale
