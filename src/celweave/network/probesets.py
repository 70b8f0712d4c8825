"""Probesets that measure no gene, since they never leave the background."""

import numpy as np

ABOVE_FLOOR = 1.0  # in log2: a probeset is expressed from twice the background
_FLOOR_QUANTILE = 0.01
_PILED_UP = 0.08  # the least share of the genes near the floor, if it is one
_LEAST_RANGE = 5.0
_FLATTER = 0.85  # the spread of the genes near the floor, over that of the others


def high_values(block: np.ndarray) -> np.ndarray:
    """What each row reaches in a few samples: 3, or 3% of a large study."""
    count = min(max(3, round(0.03 * block.shape[1])), block.shape[1])
    return np.partition(np.where(np.isfinite(block), block, -np.inf), -count, axis=1)[:, -count]


def background(medians: np.ndarray, spreads: np.ndarray) -> float:
    """The value that an expressed row must reach; -inf unless the rows show a floor.

    Log intensities pile up against a floor, and vary less there. Log ratios, and tables from which
    such rows were removed, do not.
    """
    if len(medians) < 100:
        return -np.inf
    floor, top = np.quantile(medians, [_FLOOR_QUANTILE, 1 - _FLOOR_QUANTILE])
    low = medians < floor + ABOVE_FLOOR
    has_floor = (
        top - floor >= _LEAST_RANGE
        and low.mean() >= _PILED_UP
        and np.median(spreads[low]) < _FLATTER * np.median(spreads[~low])
    )
    return float(floor + ABOVE_FLOOR) if has_floor else -np.inf
