"""What one array's residuals show: their spread, their place on the chip, and their trend."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from celweave.numerics.absolute_median import absolute_median
from celweave.numerics.jit import kernel
from celweave.qc.probes.probe_level_model import NORMAL_MAD

PROBES_PER_SQUARE = 16
MOST_SQUARES = 128  # along the chip's longer side
CLIP = 2.0  # log2; one wild probe must not colour its square
BLEMISH_DEPTH = 0.5  # log2
BLEMISH_ERRORS = 4.0
# Some layouts list probes by their place on the chip. A trend along those says nothing of RNA.
_MOST_DRIFT = 0.25
_EXON_PROBES = 4  # so few cover one short stretch, not a transcript


@dataclass(frozen=True)
class ResidualSummary:
    spread: float  # a standard deviation, from the median absolute residual
    blemished_percent: float  # of the probes, those in touching squares far from zero
    degradation: float  # the rise from a probeset's first probe to its last; NaN if meaningless
    image: np.ndarray  # the mean in each square; NaN in those without probes


class Chip:
    """Cuts a chip into squares of cells, and places each probe along its probeset."""

    def __init__(
        self, probesets: Sequence[str], offsets: np.ndarray, cells: np.ndarray, rows: int, cols: int
    ) -> None:
        self._offsets = offsets
        y, x = np.divmod(cells, cols)
        wanted = round((PROBES_PER_SQUARE * rows * cols / len(cells)) ** 0.5)
        self.side = max(wanted, ceil(max(rows, cols) / MOST_SQUARES))
        self.shape = (ceil(rows / self.side), ceil(cols / self.side))
        self._squares = (y // self.side * self.shape[1] + x // self.side).astype(np.uint16)
        self.probes = np.bincount(self._squares, minlength=self.shape[0] * self.shape[1])

        sizes = np.diff(offsets)
        from_middle = np.arange(len(cells)) - np.repeat(offsets[:-1] + (sizes - 1) / 2, sizes)
        self._positions = from_middle / np.repeat(np.maximum(sizes - 1, 1), sizes)
        self._leverage = float(np.sum(self._positions**2))
        drift = max(
            abs(np.sum(self._positions * x)) / cols, abs(np.sum(self._positions * y)) / rows
        )
        self.ordered = _is_three_prime(probesets, sizes) and drift < _MOST_DRIFT * self._leverage

    def summarize(
        self, values: np.ndarray, typical: np.ndarray, rle: np.ndarray
    ) -> ResidualSummary:
        """Summarize one array's log2 `values`, which are overwritten with its residuals."""
        totals = np.zeros(len(self.probes))
        trend = _residuals(
            values, typical, rle, self._offsets, self._squares, self._positions, totals
        )
        # A sample puts the first guess within a few ranks.
        guess = absolute_median(values[::16].copy(), 0.1)
        spread = absolute_median(values, guess) / NORMAL_MAD
        image = totals / np.where(self.probes, self.probes, np.nan)
        chance = BLEMISH_ERRORS * spread / np.sqrt(np.maximum(self.probes, 1))
        far = np.sign(image) * (abs(image) > np.maximum(BLEMISH_DEPTH, chance))
        blemished = _touching(far.reshape(self.shape)).ravel()
        return ResidualSummary(
            spread,
            100 * self.probes[blemished].sum() / len(values),
            trend / self._leverage if self.ordered else np.nan,
            image.reshape(self.shape),
        )


def _is_three_prime(probesets: Sequence[str], sizes: np.ndarray) -> bool:
    """Only these designs list probes from 5' to 3'. Gene and exon arrays number their probesets."""
    named = sum(name.endswith("_at") for name in probesets)
    return bool(2 * named > len(probesets) and np.median(sizes) > _EXON_PROBES)


def _touching(signs: np.ndarray) -> np.ndarray:
    """The squares of +1 or -1 that touch another like them. One alone is a few odd probes."""
    rows, cols = signs.shape
    padded = np.pad(signs, 1)
    alike = sum(padded[i : i + rows, j : j + cols] == signs for i in range(3) for j in range(3))
    return (alike > 1) & (signs != 0)


@kernel
def _residuals(
    values: np.ndarray,
    typical: np.ndarray,
    rle: np.ndarray,
    offsets: np.ndarray,
    squares: np.ndarray,
    positions: np.ndarray,
    totals: np.ndarray,
) -> float:
    trend = 0.0
    for probeset in range(len(rle)):
        for probe in range(np.uint64(offsets[probeset]), np.uint64(offsets[probeset + 1])):
            residual = values[probe] - typical[probe] - rle[probeset]
            values[probe] = residual
            clipped = min(max(residual, -CLIP), CLIP)
            totals[squares[probe]] += clipped
            trend += clipped * positions[probe]
    return trend
