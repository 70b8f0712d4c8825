"""How much of the differences between samples a method keeps.

Squeezing the scale lowers every variance and improves nothing. So noise is judged against the
signal that is left, intensity by intensity: a method may squeeze only the faint probesets.
"""

from collections.abc import Mapping

import numpy as np

from celweave.comparison.smoothing import smoother

_MOST_BANDS, _BAND_SIZE = 10, 200


def specific_differences(profiles: np.ndarray) -> np.ndarray:
    """Probesets x samples, less each probeset's mean and each sample's trend with intensity.

    Normalization is meant to remove the trend, and to leave the rest.
    """
    level = profiles.mean(axis=1)
    deviations = profiles - level[:, None]
    return np.column_stack([d - smoother(level, d, span=0.3)(level) for d in deviations.T])


def signal_kept(
    found: Mapping[str, np.ndarray], unnormalized: Mapping[str, np.ndarray]
) -> np.ndarray:
    """For each probeset, the factor by which a method scales a real difference between samples.

    In each band of intensity, it is the factor by which the method scales the band's width, held
    within what the differences between samples allow. They alone would not do: in a study with
    few real differences they are mostly artefacts, which a good method removes.
    """
    level = unnormalized["level"]
    n_bands = min(_MOST_BANDS, max(1, len(level) // _BAND_SIZE))
    edges = np.linspace(0, 1, n_bands + 1).clip(0.01, 0.99)
    before, after = (np.diff(np.quantile(m["level"], edges)) for m in (unnormalized, found))
    stretches = np.divide(after, before, out=np.ones(n_bands), where=before > 0)
    bands = np.array_split(np.argsort(level, kind="stable"), n_bands)
    factors = [
        np.clip(stretch, *_slopes(unnormalized["differences"][band], found["differences"][band]))
        for stretch, band in zip(stretches, bands, strict=True)
    ]
    return np.interp(level, [level[band].mean() for band in bands], factors)


def _slopes(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """With errors in both, the true slope lies between those of the two regressions."""
    xx, xy, yy = np.sum(x * x), np.sum(x * y), np.sum(y * y)
    if xx == 0:
        return 0, np.inf
    if xy <= 0:
        return 0, 0
    # The cap keeps a method from passing off fresh noise as the signal that it has erased.
    return xy / xx, min(yy / xy, 2 * xy / xx)


def per_signal(noise: np.ndarray | float, kept: np.ndarray | float) -> np.ndarray:
    """Noise over the signal kept; infinite where none is."""
    return np.where(kept > 1e-9, noise / np.maximum(kept, 1e-9), np.inf)
