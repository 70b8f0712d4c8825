"""Everything that is measured on an array's own probes, gathered one array at a time."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.qc.distributions import percentiles, raw_distribution
from celweave.qc.probes.residuals import Chip

MOST_IMAGES = 24


@dataclass(frozen=True)
class ArrayMeasures:
    numbers: dict[str, float | np.ndarray]
    image: np.ndarray


def measure_array(
    chip: Chip,
    raw: ProbeArray,
    values: np.ndarray,
    typical: np.ndarray,
    rle: np.ndarray,
    nuse: np.ndarray,
) -> ArrayMeasures:
    """`values` (log2, normalized) are overwritten; the last three are from a `RelativeFit`."""
    residuals = chip.summarize(values, typical, rle)
    raw_percentiles, density = raw_distribution(raw.levels, raw.counts)
    numbers: dict[str, float | np.ndarray] = {
        "raw": raw_percentiles,
        "density": density,
        "rle": percentiles(rle),
        "nuse": percentiles(nuse),
        "residual_sd": residuals.spread,
        "blemished_percent": residuals.blemished_percent,
        "degradation": residuals.degradation,
    }
    return ArrayMeasures(numbers, residuals.image)


def gather(chip: Chip, arrays: Iterable[ArrayMeasures]) -> dict[str, np.ndarray]:
    """Each number with arrays along its first axis, and the images of the most blemished."""
    numbers = []
    worst: list[tuple[float, float, int, np.ndarray]] = []
    for index, array in enumerate(arrays):
        numbers.append(array.numbers)
        blemished = float(array.numbers["blemished_percent"])
        heapq.heappush(worst, (blemished, float(np.nansum(array.image**2)), -index, array.image))
        if len(worst) > MOST_IMAGES:
            heapq.heappop(worst)
    worst.sort(reverse=True)
    return {name: np.array([row[name] for row in numbers]) for name in numbers[0]} | {
        "imaged": np.array([-entry[2] for entry in worst]),
        "images": np.array([entry[3] for entry in worst], np.float32),
        "square_side": np.array(chip.side),
    }
