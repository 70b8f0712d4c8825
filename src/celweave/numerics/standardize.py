"""Each gene is centred and scaled once, so that every pair starts from the same fit."""

from dataclasses import dataclass

import numpy as np

MAD_TO_SD = 1.4826
FEWEST_SAMPLES = 3
_LARGEST = 1e100  # sums of squares stay finite


@dataclass(frozen=True)
class Standardized:
    """Genes in rows. NaN marks a missing value, and fills the row of a gene with no scale."""

    scores: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    usable: np.ndarray


def finite_or_nan(values: np.ndarray) -> np.ndarray:
    """A float64 copy, in which infinite values, such as the log of zero, count as missing."""
    copy = np.array(values, dtype=np.float64, order="C")
    copy[np.isinf(copy)] = np.nan
    return copy


def by_median(values: np.ndarray) -> Standardized:
    """Subtract each row's median and divide by its MAD."""
    scores = finite_or_nan(values)
    counts = np.count_nonzero(~np.isnan(scores), axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        center = _medians(scores, counts)
        scores -= center[:, None]
        scale = MAD_TO_SD * _medians(np.abs(scores), counts)
        usable = (scale > 0) & np.isfinite(scale) & (counts >= FEWEST_SAMPLES)
        scores /= np.where(usable, scale, np.nan)[:, None]
    return Standardized(scores.clip(-_LARGEST, _LARGEST, out=scores), center, scale, usable)


def by_range(values: np.ndarray) -> Standardized:
    """Subtract each row's median and divide by its largest deviation: only constants fail."""
    scores = finite_or_nan(values)
    counts = np.count_nonzero(~np.isnan(scores), axis=1)
    center = _medians(scores, counts)
    scores -= center[:, None]
    scale = np.fmax.reduce(np.abs(scores), axis=1)
    usable = (scale > 0) & (counts >= FEWEST_SAMPLES)
    scores /= np.where(usable, scale, np.nan)[:, None]
    return Standardized(scores, center, scale, usable)


def _medians(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # Sorting is vectorized and puts NaN last; nanmedian would take ten times as long.
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    return ordered[rows, (counts - 1) // 2] / 2 + ordered[rows, counts // 2] / 2
