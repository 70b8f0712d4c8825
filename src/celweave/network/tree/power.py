"""The choice of the soft threshold: the power to which correlations are raised."""

import numpy as np
import pandas as pd

from celweave.network.tables import PowerSource
from celweave.settings.network import ModuleSettings

POWERS = np.array([*range(1, 11), *range(12, 21, 2)])
GOOD_FIT = 0.85
_BINS = 10


def choose_power(
    settings: ModuleSettings, fits: pd.DataFrame, samples: int
) -> tuple[float, PowerSource]:
    if settings.power != "auto":
        return float(settings.power), "set"
    good = POWERS[(fits["r_squared"] > GOOD_FIT) & (fits["slope"] < 0)]
    if len(good):
        return float(good[0]), "fit"
    return float(default_power(samples, settings.signed)), "default"


def default_power(samples: int, signed: bool) -> int:
    """For data that no power fits. Fewer samples give larger chance correlations to suppress."""
    unsigned = 9 if samples < 20 else 8 if samples < 30 else 7 if samples < 40 else 6
    return 2 * unsigned if signed else unsigned


def scale_free_fit(k: np.ndarray) -> tuple[float, float]:
    """R² and slope of log frequency against log connectivity, over ten equal bins."""
    low, high = k.min(), k.max()
    if high - low <= 1e-9 * high:
        return np.nan, np.nan
    edges = np.linspace(low, high, _BINS + 1)
    bins = np.searchsorted(edges[1:-1], k)
    counts = np.bincount(bins, minlength=_BINS)
    means = np.bincount(bins, k, _BINS) / np.maximum(counts, 1)
    x = np.log10(np.where(means > 0, means, (edges[:-1] + edges[1:]) / 2))
    covariance = np.cov(x, np.log10(counts / len(k) + 1e-9))
    (xx, xy), (_, yy) = covariance.tolist()
    return xy**2 / (xx * yy) if yy else 0.0, xy / xx
