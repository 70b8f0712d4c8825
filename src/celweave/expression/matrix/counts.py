"""Read counts: the genes that have enough, size factors, and a transform that evens the variance.

The last two are those of Anders and Huber (2010). All arrays are genes x samples.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from celweave.parallel import each, imap, spans

_BLOCK_VALUES = 200_000  # stays in the cache
_FEWEST_REFERENCE_GENES = 100
_FITTED_GENES = 2000
_LEAST_DISPERSION = 1e-3  # without any, the transform is a square root and has no log2 scale
_USUAL_RESIDUALS = (1e-4, 15)  # a gene's dispersion over the trend's
_ROUNDS = 20


def row_blocks(values: np.ndarray) -> Iterator[np.ndarray]:
    return (values[rows] for rows in spans(len(values), 1 + _BLOCK_VALUES // values.shape[1]))


def library_sizes(counts: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's total, and its number of genes with any reads."""

    def tally(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.fmax(block, 0).sum(axis=0), (block > 0).sum(axis=0, dtype=np.int32)

    totals, detected = zip(*imap(tally, row_blocks(counts), threads), strict=True)
    return np.sum(totals, axis=0), np.sum(detected, axis=0)


def expressed(values: np.ndarray, least: np.ndarray, in_samples: int) -> np.ndarray:
    """The genes that reach each sample's `least` in that many samples."""
    reached = [(block >= least).sum(axis=1, dtype=np.int32) for block in row_blocks(values)]
    return np.concatenate(reached) >= in_samples


def size_factors(counts: np.ndarray, kept: np.ndarray, threads: int = 1) -> tuple[np.ndarray, bool]:
    """Each sample's median ratio to the genes' geometric means; and whether zeros were met.

    Genes without a zero are used. If there are few, as in sparse data, the `kept` genes are, and
    each zero is passed over: DESeq2's `poscounts`.
    """
    rows = np.flatnonzero(counts.min(axis=1) > 0)
    has_zeros = len(rows) < min(_FEWEST_REFERENCE_GENES, kept.sum() / 2)
    if has_zeros:
        rows = np.flatnonzero(kept)
    ratios = np.empty((counts.shape[1], len(rows)))

    def fill(some: slice) -> None:
        block = counts[rows[some]]
        logs = np.log(np.where(block > 0, block, np.nan) if has_zeros else block)
        centre = np.nansum(logs, axis=1) / logs.shape[1] if has_zeros else logs.mean(axis=1)
        ratios[:, some] = (logs - centre[:, None]).T

    def median(logs: np.ndarray) -> float:
        logs = logs[~np.isnan(logs)] if has_zeros else logs
        return np.median(logs, overwrite_input=True) if logs.size else 0  # or nothing to scale

    each(fill, spans(len(rows), 1 + _BLOCK_VALUES // counts.shape[1]), threads)
    medians = np.array([*imap(median, ratios, threads)])
    return np.exp(medians - medians.mean() if has_zeros else medians), has_zeros


@dataclass(frozen=True)
class Trend:
    """A gene with the mean m has the variance `poisson` m + `dispersion` m²."""

    dispersion: float
    poisson: float

    @property
    def bend(self) -> float:
        """The mean at which biology adds as much variance as counting does."""
        return float(f"{self.poisson / self.dispersion:.3g}")


def fit_trend(counts: np.ndarray, factors: np.ndarray) -> Trend:
    """Regress the genes' dispersions, by moments, on 1 / mean, as a gamma GLM without outliers."""
    scaled = counts[:: 1 + len(counts) // _FITTED_GENES] / factors
    scaled = scaled[(scaled > 0).sum(axis=1) > 1]
    if len(scaled) < 3:
        return Trend(0.1, 1)  # usual in human samples
    means = np.nanmean(scaled, axis=1)
    relative = np.nanvar(scaled, axis=1, ddof=1) / means**2
    design = np.column_stack([np.ones(len(means)), 1 / means])
    floor = np.array([_LEAST_DISPERSION, 1])
    fit = np.maximum([np.median(relative), 1], floor)
    for _ in range(_ROUNDS):
        expected = design @ fit
        residuals = relative / expected
        usual = (residuals > _USUAL_RESIDUALS[0]) & (residuals < _USUAL_RESIDUALS[1])
        weighted = design[usual] / expected[usual, None]
        fit = np.maximum(np.linalg.lstsq(weighted, residuals[usual])[0], floor)
    return Trend(*fit.tolist())


def stabilize(counts: np.ndarray, factors: np.ndarray, bend: float, threads: int) -> str:
    """Divide by the size factors and transform, in place. Return the formula.

    It is the integral of 1 / SD over the mean, scaled so that it approaches log2 for large counts.
    """

    def transform(block: np.ndarray) -> None:
        block /= 4 * factors
        shifted = np.sqrt(block + bend / 4)
        np.sqrt(block, out=block)
        block += shifted
        np.log2(block, out=block)
        block *= 2

    each(transform, row_blocks(counts), threads)
    return f"2 log2((sqrt(x) + sqrt(x + {bend:g})) / 2)"
