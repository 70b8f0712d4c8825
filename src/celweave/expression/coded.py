"""An array as its distinct intensities (levels) and, for each probe, the number of its level.

Real arrays hold only some thousands of levels. Background correction and most normalizations map
levels to levels, so they never touch the probes.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


class ProbeArray(Protocol):
    """The intensities are `levels[codes]`. A stored array may read each part only on demand."""

    @property
    def levels(self) -> np.ndarray:
        """Ascending float64 on the linear scale. Neighbours may tie; a last NaN means missing."""

    @property
    def counts(self) -> np.ndarray:
        """The number of probes at each level, as int64."""

    @property
    def codes(self) -> np.ndarray:
        """Each probe's level: uint16, or uint32 above 65,536 levels."""

    def codes_in(self, probes: slice) -> np.ndarray:
        """`codes[probes]`, without reading the rest."""


@dataclass(frozen=True)
class CodedArray:
    levels: np.ndarray
    counts: np.ndarray
    codes: np.ndarray

    def codes_in(self, probes: slice) -> np.ndarray:
        return self.codes[probes]


def observed(levels: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels and counts without the missing values."""
    return (levels[:-1], counts[:-1]) if np.isnan(levels[-1]) else (levels, counts)


def run_edges(ascending: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and then the length of the whole."""
    changes = np.ones(len(ascending) + 1, bool)
    np.not_equal(ascending[1:], ascending[:-1], out=changes[1:-1])
    return np.flatnonzero(changes)


def doubled_ranks(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Twice the mean rank, from 0, of the probes at each level. Doubling keeps it an integer."""
    ends = np.cumsum(counts)
    if (levels[1:] != levels[:-1]).all():
        return 2 * ends - counts - 1
    edges = run_edges(levels)
    before = np.concatenate([[0], ends])[edges]
    return np.repeat(before[:-1] + before[1:] - 1, np.diff(edges))


def quantiles(levels: np.ndarray, counts: np.ndarray, shares: list[float]) -> np.ndarray:
    """Linearly interpolated sample quantiles (R's type 7) of the probes."""
    ends = np.cumsum(counts)
    position = (ends[-1] - 1) * np.array(shares)
    below = levels[np.searchsorted(ends, np.floor(position).astype(np.int64), side="right")]
    above = levels[np.searchsorted(ends, np.ceil(position).astype(np.int64), side="right")]
    return below + (above - below) * (position % 1)


def intensities(array: ProbeArray) -> np.ndarray:
    return array.levels.take(array.codes)
