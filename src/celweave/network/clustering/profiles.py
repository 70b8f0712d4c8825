"""Each gene as a centred vector of length 1, so that a product of two is their correlation."""

from dataclasses import dataclass

import numpy as np

from celweave.numerics.standardize import by_median
from celweave.parallel import spans

_BLOCK_VALUES = 500_000
_LOUDEST_SAMPLE = 1.25  # times the spread of the median sample
_TRUSTED, _WILD = 2.0, 3.5  # standard deviations: the weight of a value falls to 0 between these


@dataclass(frozen=True)
class Profiles:
    """Two views of the genes, as float32, with 0 for a missing value.

    A value far from its gene's others may be a fault, or the most telling of all. `damped` keeps
    it, on a logarithmic scale, and `trimmed` sets it aside.
    """

    damped: np.ndarray
    trimmed: np.ndarray
    present: np.ndarray  # which values are not missing

    @property
    def views(self) -> tuple[np.ndarray, np.ndarray]:
        return self.damped, self.trimmed

    def __getitem__(self, genes: np.ndarray) -> Profiles:
        return Profiles(self.damped[genes], self.trimmed[genes], self.present[genes])


def deviations(values: np.ndarray) -> np.ndarray:
    """Each value's distance from its gene's median, in robust standard deviations, as float32."""
    z = np.empty(values.shape, np.float32)
    for rows in _blocks(values):
        z[rows] = by_median(values[rows]).scores.clip(-1e6, 1e6)
    return z


def profiles(z: np.ndarray) -> Profiles:
    """From `deviations`. A sample that deviates in all genes, like a bad array, is turned down."""
    damped, trimmed = np.arcsinh(z), np.empty_like(z)
    loudness = np.sqrt(_mean(damped * damped, axis=0))
    limit = _LOUDEST_SAMPLE * np.median(loudness)
    volume = np.divide(limit, loudness, out=np.ones_like(loudness), where=loudness > limit)
    for rows in _blocks(z):
        damped[rows] = centred_units(damped[rows] * volume)
        trimmed[rows] = centred_units(_trim(z[rows]) * volume)
    return Profiles(damped, trimmed, np.isfinite(z))


def units(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(rows, rows))[..., None]
    return rows / np.where(lengths > 0, lengths, 1)


def centred_units(rows: np.ndarray) -> np.ndarray:
    return units(np.nan_to_num(rows - _mean(rows, axis=1)))


def _trim(z: np.ndarray) -> np.ndarray:
    # With few samples the MAD is unsteady, so the scale is taken again from the bulk.
    for _ in range(2):
        bulk = np.where(np.abs(z) < 3, z, np.nan)
        centre = _mean(bulk, axis=1)
        count = np.isfinite(bulk).sum(axis=1, keepdims=True, dtype=np.float32)
        scale = np.sqrt(_mean((bulk - centre) ** 2, axis=1) * count / np.maximum(count - 1, 1))
        z = (z - centre) / np.where(scale > 0, scale, 1)
    falling = _TRUSTED * (_WILD - np.abs(z)) / (_WILD - _TRUSTED)
    return np.sign(z) * np.minimum(np.abs(z), np.maximum(falling, 0))


def _mean(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the values that are not missing; 0 if all are."""
    count = np.isfinite(values).sum(axis, keepdims=True, dtype=np.float32)
    return np.nansum(values, axis, keepdims=True) / np.maximum(count, 1)


def _blocks(values: np.ndarray) -> list[slice]:
    return spans(len(values), 1 + _BLOCK_VALUES // values.shape[1])
