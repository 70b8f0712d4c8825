"""The percentiles that sum up a sample's distribution, as in a box plot."""

from collections.abc import Sequence

import numpy as np

PERCENTILES = (5, 25, 50, 75, 95)


def column_percentiles(values: np.ndarray, percents: Sequence[int] = PERCENTILES) -> np.ndarray:
    """Columns x percents, of the values that are not missing. np.nanpercentile is far slower."""
    ordered = np.sort(values.T)
    last = np.maximum(np.isfinite(ordered).sum(axis=1) - 1, 0)
    places = np.outer(last, percents) / 100
    below = np.take_along_axis(ordered, np.floor(places).astype(int), axis=1)
    above = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=1)
    return below + (above - below) * (places % 1)
