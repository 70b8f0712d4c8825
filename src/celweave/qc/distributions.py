"""Summaries of one array's raw intensities, RLE or NUSE."""

import numpy as np

from celweave.expression.coded import quantiles
from celweave.numerics.binning import linear_bins
from celweave.numerics.percentiles import PERCENTILES

_SHARES = [percent / 100 for percent in PERCENTILES]
DENSITY_STEP = 0.1
DENSITY_GRID = DENSITY_STEP * np.arange(201)  # log2 intensity


def percentiles(values: np.ndarray) -> np.ndarray:
    """Of the values that are not missing."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.full(len(PERCENTILES), np.nan)
    return quantiles(ordered, np.ones(len(ordered), np.int64), _SHARES)


def raw_distribution(levels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The percentiles of log2 intensity, and its density on `DENSITY_GRID`.

    `levels` are the distinct intensities, ascending. Those below 1 count as 1.
    """
    logs = np.log2(np.maximum(levels, 1))
    place = np.minimum(logs, DENSITY_GRID[-1]) / DENSITY_STEP
    binned = linear_bins(place, counts, len(DENSITY_GRID))
    return quantiles(logs, counts, _SHARES), binned / (counts.sum() * DENSITY_STEP)
