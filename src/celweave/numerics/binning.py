"""Histograms on an even grid, from which densities are made."""

import numpy as np


def linear_bins(positions: np.ndarray, weights: np.ndarray | int, size: int) -> np.ndarray:
    """The weight at each of the points 0 to `size - 1`, between which the positions lie.

    A position's weight is shared between its two neighbours, or whole numbers would leave ripples.
    """
    below = positions.astype(np.intp)
    upper = weights * (positions - below)
    binned = np.bincount(below, weights - upper, size + 1) + np.bincount(below + 1, upper, size + 1)
    return binned[:size]
