"""What a whole CEL file shows: that it is sound, and whether another holds the same scan."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.errors import InputError
from celweave.formats.cel.model import Cel
from celweave.formats.cel.read import read_cel

_BANDS, _CELLS_PER_BAND = 8, 4
_TEXT_ROUNDING = 0.05  # a text CEL keeps one decimal
_MOST_DIFFERING = 0.05  # of the cells; two real scans differ in nearly all


@dataclass(frozen=True)
class Scan:
    sample: list[float]  # the intensities of a few cells, spread over the chip
    sha256: str = ""


def sample_cells(cel: Cel) -> list[float]:
    shares = (np.arange(1, _BANDS * _CELLS_PER_BAND + 1) * 0.6180339887) % 1
    return cel.intensities[(shares * len(cel.intensities)).astype(int)].tolist()


def duplicates(scans: Mapping[Path, Scan]) -> Iterator[InputError]:
    """One error for each file that repeats an earlier one, even with a few cells changed.

    The sampled cells are cut into bands, and only files that agree in two whole bands are read
    again. Bands are looked up, so the time grows with the number of files and not its square.
    """
    first_with: dict[tuple[float, ...], Path] = {}
    for path, scan in scans.items():
        # The whole part that each value would have in a text CEL.
        bands = np.floor(np.reshape(scan.sample, (_BANDS, -1)) + _TEXT_ROUNDING).tolist()
        shared = Counter(first_with.setdefault((k, *band), path) for k, band in enumerate(bands))
        alike = (other for other, count in shared.most_common() if other != path and count > 1)
        if twin := next((other for other in alike if _same_scan(other, path)), None):
            remedy = "Remove one of them, or exclude it in the sample sheet."
            yield InputError(path, f"holds the same scan as {twin}", remedy)


def _same_scan(first: Path, second: Path) -> bool:
    one, other = read_cel(first).intensities, read_cel(second).intensities
    if len(one) != len(other):
        return False
    differing = np.count_nonzero(np.abs(one - other) > 1.2 * _TEXT_ROUNDING)
    # Cells that a file fills with one constant say nothing about its scan.
    measured = np.count_nonzero(one != np.median(one))
    return bool(differing <= _MOST_DIFFERING * measured)
