"""The exact median of absolute values, found by counting rather than by moving them.

A counting pass runs in the vector lanes, and a refit barely moves the median of its residuals,
so from the last median a few passes are enough.
"""

import numpy as np

from celweave.numerics.jit import kernel

_MAGNITUDE = 2**63 - 1


@kernel
def absolute_median(values: np.ndarray, guess: float) -> float:
    """The median of |values|, which are finite and contiguous. `guess` only affects the time."""
    n = len(values)
    bits = values.view(np.int64)
    half = n // 2
    # The value of rank `half` (from 0) lies in [low, high], and `n_low` values lie below low.
    low, high, n_low, n_high, under_low = 0.0, np.inf, -1, n, 0.0
    cut, passes = guess, 0
    while True:
        count, below, above = _split(bits, cut)
        if count <= half:
            low, n_low, under_low = above, count, below
        else:
            high, n_high = below, count
        if n_low == half or not low < high:
            return (under_low + low) / 2 if 2 * n_low == n else low
        passes += 1
        if high == np.inf:
            cut = low * (1 + (half - n_low - 0.5) / n * 2.5 * passes**2)
        elif passes > 6 and passes % 2:
            cut = (low + high) / 2  # ties and heavy tails defeat interpolation
        else:
            cut = low + (high - low) * (half - n_low - 0.5) / max(n_high - n_low - 1, 1)
        if cut >= high:
            cut = low


@kernel
def _split(bits: np.ndarray, cut: float) -> tuple[int, float, float]:
    """How many magnitudes are at most `cut`, the largest of those, and the smallest of the rest."""
    # Magnitudes order as their bits do, and integer extremes vectorize where floats' do not.
    limit = np.float64(cut).view(np.int64)
    count, below, above = 0, 0, _MAGNITUDE
    for i in range(len(bits)):
        size = bits[i] & _MAGNITUDE
        inside = size <= limit
        count += inside
        below = max(below, size if inside else 0)
        above = min(above, _MAGNITUDE if inside else size)
    return count, np.int64(below).view(np.float64), np.int64(above).view(np.float64)
