"""Many separate pairs at once, as simulations and edge lists need them."""

import numpy as np

from celweave.correlation.biweight.cpu import solve_paired
from celweave.correlation.biweight.estimators import Estimator
from celweave.parallel import spans

_VALUES_AT_ONCE = 65_536  # stays in the cache


def paired(
    x: np.ndarray, y: np.ndarray, estimator: str = "biweight", breakdown: float = 0.2
) -> np.ndarray:
    """The correlation of each row of x with the same row of y: float64, NaN where undefined."""
    if x.ndim != 2 or x.shape != y.shape:
        raise ValueError(f"x and y must be pairs x samples, not {x.shape} and {y.shape}")
    method = Estimator(estimator, float(breakdown))
    r = np.empty(len(x))
    for rows in spans(len(x), max(256, _VALUES_AT_ONCE // x.shape[1])):
        r[rows] = paired_scores(method, method.prepare(x[rows])[0], method.prepare(y[rows])[0])
    return r


def paired_scores(method: Estimator, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`paired` for rows that have been through `method.prepare`."""
    first, second = np.ascontiguousarray(first), np.ascontiguousarray(second)
    r = np.full(len(first), np.nan)
    if method.name == "biweight":
        r[:] = solve_paired(first, second, method.breakdown)
    left = np.flatnonzero(np.isnan(r))
    r[left] = method.settle(first, second, left, left)[0]
    return r
