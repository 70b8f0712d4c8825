"""From transcript abundances to the intensities that a scanner reports for one array."""

from dataclasses import dataclass

import numpy as np

from celweave.simulate.chip import Chip

FAULTS = ("scratch", "bubble", "degraded", "mislabelled")
SATURATION = 30_000  # a probe has only so many binding sites
BRIGHTEST = 65_535
PIVOT = 8  # the log2 signal about which an array's response bends


@dataclass(frozen=True)
class ArrayEffect:
    """With d = log2 signal - PIVOT, the array adds gain + tilt d + bend tanh²(d / 4)."""

    gain: float
    tilt: float
    bend: float
    optical: float  # mean background, linear


def draw_effect(rng: np.random.Generator) -> ArrayEffect:
    gain, tilt, bend, optical = np.clip(rng.standard_normal(4), -2.5, 2.5).tolist()
    return ArrayEffect(0.35 * gain, 0.04 * tilt, 0.25 * bend, 65 * 2 ** (0.2 * optical))


def scan(
    chip: Chip,
    abundance: np.ndarray,
    effect: ArrayEffect,
    fault: str | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Intensities, rows x cols, for each probeset's log2 abundance."""

    def noise(sd: float, size: int = len(chip.target)) -> np.ndarray:
        return sd * rng.standard_normal(size, np.float32)

    labelled = abundance.astype(np.float32) + noise(0.06, len(abundance))
    bound = labelled[chip.target] + chip.affinity
    if fault == "degraded":  # each transcript decays at its own rate, from its 5' end
        decay = rng.gamma(3, 0.7, len(abundance)).astype(np.float32)
        bound -= decay[chip.target] * chip.distance
    signal = np.exp2(bound) + chip.unspecific
    d = np.log2(signal / (1 + signal / SATURATION)) - PIVOT
    d += effect.gain + effect.tilt * d + effect.bend * np.tanh(d / 4) ** 2 + noise(0.13)
    image = (np.exp2(d + PIVOT) + effect.optical * (1 + noise(0.09))).reshape(chip.grid)
    if fault == "scratch":
        inside = _scratch(chip.grid, rng)
        image[inside] += rng.lognormal(np.log(900), 0.6, inside.sum())
    if fault == "bubble":  # the sample never reached these cells
        inside = _bubble(chip.grid, rng)
        image[inside] = effect.optical + 0.15 * (image[inside] - effect.optical)
    return _as_reported(np.clip(image, 1, BRIGHTEST), rng)


def _as_reported(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A cell's value is the upper quartile of whole-numbered pixels.

    On the older, smaller chips it often falls between two pixels, and is kept to one decimal.
    """
    if image.size > 600_000:
        return image.round()
    between = rng.random(image.shape, np.float32) < 0.4
    return np.where(between, ((4 * image).round() / 4 + 0.001).round(1), image.round())


def _unit_square(grid: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(0, 1, grid[0])[:, None], np.linspace(0, 1, grid[1])[None, :]


def _scratch(grid: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A curved band over about 3% of the chip."""
    y, x = _unit_square(grid)
    start, end = rng.uniform(0.2, 0.8, 2)
    path = start + (end - start) * x + 0.3 * x * (1 - x)
    return (np.abs(y - path) < 0.018) & (x > 0.08) & (x < 0.92)


def _bubble(grid: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A disc over about 6% of the chip."""
    y, x = _unit_square(grid)
    return np.hypot(y - rng.uniform(0.25, 0.75), x - rng.uniform(0.25, 0.75)) < 0.14
