"""What a CEL file holds, whatever its format."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class CelHeader:
    format: str  # "text", "binary" or "command_console"
    rows: int
    cols: int
    chip: str | None
    scan_date: str | None  # ISO 8601 to the second, on the scanner's clock
    channels: int = 1


@dataclass(frozen=True, eq=False)
class Cel:
    header: CelHeader
    intensities: NDArray[np.float32]  # the cell (x, y) is at x + y * cols
