"""Least squares for every probeset at once, where statsmodels would need one call for each."""

from collections.abc import Sequence

import numpy as np

from celweave.comparison.sampling import Groups
from celweave.comparison.setup import Doses


def log_doses(doses: Doses | Sequence[Doses]) -> np.ndarray:
    """Log2, and NaN for what no regression can use: zero or unknown."""
    values = np.array(doses, dtype=float)
    return np.log2(np.where(values > 0, values, np.nan))


def spike_weights(x: np.ndarray) -> np.ndarray:
    """Rows w such that w @ y is the slope of any probeset y on a spike's log concentrations.

    `x` is spikes x arrays. The last row is for all spikes pooled; NaN means no slope exists.
    """
    return np.array([*(_weights(row[None]) for row in x), _weights(x)])


def _weights(x: np.ndarray) -> np.ndarray:
    used = np.isfinite(x)
    if len(np.unique(x[used])) < 2:
        return np.full(x.shape[1], np.nan)
    centred = np.where(used, x - x[used].mean(), 0)
    return centred.sum(axis=0) / np.sum(centred**2)


def dilution_fits(block: np.ndarray, x: np.ndarray, series: Groups) -> np.ndarray:
    """[(mean, slope, standard error, R²), probeset], with one intercept for each series.

    R² is the share of the variation within the series that the amount explains.
    """
    used = np.concatenate(series)
    centred = np.concatenate([x[members] - x[members].mean() for members in map(np.array, series)])
    parts = [block.take(members, axis=1) for members in series]
    y = np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts])
    slope = y @ centred / (centred @ centred)
    total = np.einsum("ij,ij->i", y, y)
    residual = np.maximum(total - slope**2 * (centred @ centred), 0)
    freedom = len(used) - len(series) - 1
    with np.errstate(invalid="ignore"):
        explained = 1 - residual / total
    error = np.sqrt(residual / (freedom or np.nan) / (centred @ centred))
    return np.array([block.take(used, axis=1).mean(axis=1), slope, error, explained])
