"""RMA's background correction: the expected signal, given exponential signal plus normal noise."""

import math

import numpy as np

from celweave.errors import InputError
from celweave.expression.coded import ProbeArray, quantiles
from celweave.expression.encode import encode
from celweave.numerics.binning import linear_bins

_GRID = 16_384
_MOST_AT_FLOOR, _MOST_AT_ONE_LEVEL = 0.0005, 0.1  # shares of the probes, on a sound array


def corrected_levels(array: ProbeArray, file: object) -> np.ndarray:
    try:
        return correct_background(array.levels, array.counts)
    except ValueError as error:
        cause = f"its background cannot be estimated ({error})"
        raise InputError(file, cause, "The scan has failed: remove it, or exclude it.") from error


def check_background(intensities: np.ndarray, file: object) -> None:
    """Raise what `corrected_levels` would. Only an array with heavy ties can fail, so most skip."""
    sampled = intensities[:: max(1, len(intensities) // 500)]
    at_one_level = np.unique(sampled, return_counts=True)[1].max() / len(sampled)
    at_floor = np.count_nonzero(intensities == intensities.min()) / len(intensities)
    if at_floor > _MOST_AT_FLOOR or at_one_level > _MOST_AT_ONE_LEVEL:
        corrected_levels(encode(intensities), file)


def correct_background(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The corrected value of each level, positive and ascending."""
    mean, sd, rate = background_parameters(levels, counts)
    corrected = sd * _truncated_mean((levels - mean - rate * sd**2) / sd)
    return np.maximum.accumulate(corrected)  # rounding must not swap close levels


def background_parameters(levels: np.ndarray, counts: np.ndarray) -> tuple[float, float, float]:
    """The mean and standard deviation of the noise, and the rate of the signal."""
    if not np.isfinite(levels).all():
        raise ValueError("some intensities are missing or infinite")
    dim = _below(_mode(levels, counts), levels, counts)
    mean = _mode(levels[dim], counts[dim])
    noise = _below(mean, levels, counts)
    squares = np.sum(counts[noise] * (levels[noise] - mean) ** 2)
    sd = math.sqrt(2 * squares / (counts[noise].sum() - 1))
    signal = slice(np.searchsorted(levels, mean, side="right"), None)
    typical = _mode(levels[signal] - mean, counts[signal]) if counts[signal].any() else 0
    if typical <= 0:
        raise ValueError("no intensities rise above the background")
    return mean, sd, 1 / typical


def _below(limit: float, levels: np.ndarray, counts: np.ndarray) -> slice:
    part = slice(np.searchsorted(levels, limit))
    if counts[part].sum() < 2:
        raise ValueError("fewer than two probes are dimmer than the commonest intensity")
    return part


def _mode(levels: np.ndarray, counts: np.ndarray) -> float:
    """The peak of an Epanechnikov density estimate, on the same grids as affy's."""
    width = _bandwidth(levels, counts)
    low, high = levels[0] - 7 * width, levels[-1] + 7 * width
    step = (high - low) / (_GRID - 1)
    mass = linear_bins((levels - low) / step, counts, _GRID)

    spacing = 2 * (high - low) / (2 * _GRID - 1)
    reach = int(math.sqrt(5) * width / spacing)
    weights = 1 - (np.arange(-reach, reach + 1) * spacing) ** 2 / (5 * width**2)
    # The margins of 7 widths are wider than the kernel, so nothing wraps around.
    smooth = np.fft.irfft(np.fft.rfft(mass) * np.fft.rfft(weights, _GRID))
    density = np.roll(smooth, -reach)

    points = np.linspace(low + 4 * width, high - 4 * width, _GRID)
    return float(points[np.argmax(np.interp(points, np.linspace(low, high, _GRID), density))])


def _bandwidth(levels: np.ndarray, counts: np.ndarray) -> float:
    """Silverman's rule, with R's substitutes where the spread is zero."""
    n = int(counts.sum())
    shifted = levels - levels[0]
    sd = math.sqrt(np.sum(counts * (shifted - np.sum(counts * shifted) / n) ** 2) / max(n - 1, 1))
    lower, upper = quantiles(levels, counts, [0.25, 0.75])
    return 0.9 * (min(sd, (upper - lower) / 1.34) or sd or abs(levels[0]) or 1) * n**-0.2


def _truncated_mean(z: np.ndarray) -> np.ndarray:
    """z + φ(z)/Φ(z) for ascending z. Above 9 the ratio is lost in rounding."""
    start, stop = np.searchsorted(z, [-6, 9])
    result = z.copy()
    middle = z[start:stop]
    # The standard library's erfc serves these few values without the wait for SciPy's import.
    twice_cdf = np.fromiter(map(math.erfc, (-middle / math.sqrt(2)).tolist()), float)
    result[start:stop] += math.sqrt(2 / math.pi) * np.exp(-(middle**2) / 2) / twice_cdf
    if start:
        # Far below the noise the terms cancel and Φ underflows; Laplace's continued fraction holds.
        fraction = np.zeros(start)
        for term in range(30, 0, -1):
            fraction = term / (fraction - z[:start])
        result[:start] = fraction
    return result
