"""The smoother behind every curve of the evaluation."""

from collections.abc import Callable

import numpy as np

from celweave.numerics.loess import loess

GRID = np.arange(-16, 24.01, 0.25)  # log2 intensities at which curves are tabulated
_FEWEST_POINTS = 20


def smoother(x: np.ndarray, y: np.ndarray, span: float = 2 / 3) -> Callable[..., np.ndarray]:
    """Robust loess; a flat line at the median where there is too little to fit."""
    if span * len(np.unique(x)) >= _FEWEST_POINTS:
        return loess(x, y, span=span)
    level = np.median(y) if len(y) else np.nan
    return lambda at: np.full(len(at), level)


def central_range(x: np.ndarray) -> np.ndarray:
    """Which of `GRID` lie in the central 99% of `x`. Outside it, few points hold a curve."""
    low, high = np.quantile(x, [0.005, 0.995]) if len(x) else (np.inf, -np.inf)
    return (low <= GRID) & (high >= GRID)


def on_grid(curve: Callable[..., np.ndarray], inside: np.ndarray) -> np.ndarray:
    """The curve at `GRID`, and NaN where that is not `inside`."""
    return np.where(inside, curve(GRID), np.nan)


def smoothed(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The smoother of `y` on `x`, at `GRID`."""
    return on_grid(smoother(x, y), central_range(x))


def ma(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A and M of two vectors of log2 values."""
    return (first + second) / 2, first - second
