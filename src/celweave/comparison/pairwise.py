"""How far the MA smoothers of pairs of arrays lie from zero (Figure 6)."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from celweave.comparison.smoothing import central_range, ma, on_grid, smoother

PAIR_KINDS = ("all", "replicates")


def ma_distances(
    columns: Mapping[int, np.ndarray], pairs: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """For each kind of pairs: the mean absolute distance, by intensity and over all probesets."""

    # One range for all pairs, or the mean would jump wherever a pair's curve ends.
    level = np.mean(list(columns.values()), axis=0) if columns else np.empty(0)
    held = central_range(level)

    @cache  # in a small study, the replicate pairs are among all pairs
    def distance(i: int, j: int) -> tuple[np.ndarray, float]:
        a, m = ma(columns[i], columns[j])
        curve = smoother(a, m)
        return np.abs(on_grid(curve, held)), np.abs(curve(np.sort(a))).mean()

    found = {}
    for kind, rows in pairs.items():
        if len(rows):
            curves, overall = zip(*(distance(*row) for row in rows), strict=True)
            found[f"distance_{kind}"] = np.mean(curves, axis=0)
            found[f"distance_{kind}_by_pair"] = np.array(overall)
    return found
