"""The fraction of an array's log-intensity variance that a layout's probesets explain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

STANDARD_ERROR_COUNT = 4
_MIN_DEGREES_OF_FREEDOM = 5


@dataclass(frozen=True)
class ExplainedVariance:
    """The intraclass correlation of a one-way ANOVA, which is 0 for random groups of any size."""

    fraction: float  # NaN if there are too few probes, or their intensities are constant
    lower_bound: float  # with log F lowered by STANDARD_ERROR_COUNT standard errors
    upper_bound: float  # likewise, raised
    r_squared: float
    influence: NDArray[np.float64]  # each probeset's first-order contribution to r_squared's error

    def exceeds(self, other: ExplainedVariance) -> bool:
        """Test that `r_squared` is significantly higher than `other`'s, paired by probeset."""
        if self.lower_bound <= 0:  # the first-order standard error is too small for a tiny layout
            return False
        standard_error = np.linalg.norm(self.influence - other.influence)
        return bool(self.r_squared - other.r_squared > STANDARD_ERROR_COUNT * standard_error)


def compute_explained_variance(
    intensities: NDArray[np.float32], cells: NDArray[np.int64], offsets: NDArray[np.int64]
) -> ExplainedVariance:
    """Probeset i has `cells[offsets[i]:offsets[i + 1]]`. Out-of-range indices wrap around."""
    sizes = np.diff(offsets)
    df_between, df_within = sizes.size - 1, cells.size - sizes.size
    values = intensities.take(cells, mode="wrap").astype(np.float64)
    min_positive = values.min(initial=np.inf, where=values > 0)
    if min(df_between, df_within) < _MIN_DEGREES_OF_FREEDOM or not min_positive < values.max():
        return ExplainedVariance(np.nan, 0.0, 1.0, np.nan, np.zeros(sizes.size))
    values = np.log(np.maximum(values, min_positive, out=values), out=values)
    values -= values.mean()
    between_squares = np.add.reduceat(values, offsets[:-1]) ** 2 / sizes
    total_squares = np.add.reduceat(np.square(values, out=values), offsets[:-1])
    between, total = float(between_squares.sum()), float(total_squares.sum())
    f_ratio = (between / df_between) / (max(total - between, 1e-12) / df_within)
    margin = float(np.exp(STANDARD_ERROR_COUNT * np.sqrt(2 / df_between + 2 / df_within)))
    mean_size = cells.size / sizes.size
    f_ratios = f_ratio, f_ratio / margin, f_ratio * margin
    fraction, lower_bound, upper_bound = ((f - 1) / (f - 1 + mean_size) for f in f_ratios)
    influence = (between_squares - between / total * total_squares) / total
    return ExplainedVariance(fraction, lower_bound, upper_bound, between / total, influence)
