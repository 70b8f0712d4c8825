"""Densities of log2 values (Figures 1 and 7)."""

import numpy as np

from celweave.numerics.binning import linear_bins

_STEP = 0.1
POSITIONS = np.arange(-160, 241) * _STEP
_KERNEL = np.exp(-0.5 * (np.arange(-8, 9) * _STEP / 0.15) ** 2)


def density(values: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate at `POSITIONS`. One bandwidth, 0.15, keeps curves comparable."""
    places = np.clip((values - POSITIONS[0]) / _STEP, 0, len(POSITIONS) - 1)
    counts = linear_bins(places, 1, len(POSITIONS))
    return np.convolve(counts, _KERNEL, "same") / (_KERNEL.sum() * len(values) * _STEP)
