"""Quantile normalization: every array gets the mean of the sorted arrays as its distribution."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray, doubled_ranks, observed
from celweave.expression.normalize.options import Model, Options
from celweave.parallel import imap


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    # A sorted array is a staircase. Adding up the steps costs one addition a level, not a probe.
    rises = np.zeros(arrays[0].counts.sum())
    for where, heights in imap(_steps, arrays, threads):
        rises[where] += heights
    return {"target": np.cumsum(rises) / len(arrays)}


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    """Ties get the target at their mean rank, not the mean of their targets."""
    target = model["target"]
    levels, counts = observed(array.levels, array.counts)
    if len(levels) == len(target) and (levels[1:] != levels[:-1]).all():
        return target
    ranks, n = doubled_ranks(levels, counts), counts.sum()
    if n == len(target):
        return (target[ranks >> 1] + target[(ranks + 1) >> 1]) / 2
    shares = ranks / (2 * (n - 1)) if n > 1 else np.array([0.5])
    mapped = np.full(len(array.levels), np.nan)
    mapped[: len(levels)] = np.interp(shares * (len(target) - 1), np.arange(len(target)), target)
    return mapped


def _steps(array: ProbeArray) -> tuple[np.ndarray | slice, np.ndarray]:
    """Where the sorted array rises, and by how much. One with missing values is stretched."""
    levels, counts = observed(array.levels, array.counts)
    n, length = counts.sum(), array.counts.sum()
    if n < length:
        levels = np.interp(np.linspace(0, n - 1, length), np.arange(n), np.repeat(levels, counts))
    where = slice(None) if len(levels) == length else np.cumsum(counts) - counts
    heights = levels.copy()
    heights[1:] -= levels[:-1]
    return where, heights
