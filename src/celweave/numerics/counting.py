"""Counting subsets, without the start-up time of scipy.stats."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln


def log_choose(total: int, chosen: ArrayLike) -> np.ndarray:
    """The log of the number of ways to choose so many of `total`."""
    count = np.asarray(chosen)
    return -np.log(total + 1) - betaln(count + 1, total - count + 1)
