"""ComBat (Johnson, Li and Rabinovic 2007), with covariates removed in the same model.

Its priors need only each gene's mean and variance in each batch. So one pass over the genes fits
it, and a second applies it, and neither holds the matrix.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from celweave.design import columns
from celweave.design.roles import Adjustment
from celweave.numerics.linear_model import LinearModel, membership, ratio, tiles
from celweave.parallel import imap

_MOST_ROUNDS, _SETTLED = 200, 1e-4  # the relative change at which sva stops too
_NO_SPREAD = 1e-12  # a smaller share of the gene's variance is rounding error


@dataclass(frozen=True)
class Correction:
    """What was learnt of each gene. Arrays are genes x terms, or genes x batches."""

    terms: np.ndarray  # samples x terms: the protected ones, then the covariates
    protected: int  # how many terms are
    batches: np.ndarray  # of each sample
    effects: np.ndarray
    scales: np.ndarray
    offsets: np.ndarray

    def apply(self, values: np.ndarray, genes: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The adjusted values of these genes."""
        effects, kept = self.effects[genes], slice(self.protected)
        adjusted = values - effects @ self.terms.T
        adjusted *= self.scales[genes].take(self.batches, axis=1)
        adjusted += self.offsets[genes].take(self.batches, axis=1)
        adjusted += effects[:, kept] @ self.terms[:, kept].T
        return adjusted

    def apply_to_all(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        start = 0
        for values in tiles(blocks):
            yield self.apply(values, slice(start, start + len(values)))
            start += len(values)


def adjust(values: np.ndarray, adjustment: Adjustment, threads: int = 1) -> np.ndarray:
    """Genes x samples, without the batch and the covariates."""
    if not adjustment.removed:
        return values
    correction = fit_correction([values], adjustment, threads)
    return np.concatenate([*correction.apply_to_all([values])])


def fit_correction(
    blocks: Iterable[np.ndarray], adjustment: Adjustment, threads: int = 1
) -> Correction:
    samples = len(adjustment.removed[0].values)
    protected = columns.filled(adjustment.protected, samples)
    terms = np.hstack([protected, columns.filled(adjustment.covariates, samples)])
    batches = columns.groups(adjustment.batch, samples)
    model = LinearModel(terms, np.empty((samples, 0)), batches) if terms.size else None
    members = membership(batches)

    def summarize(values: np.ndarray) -> tuple[np.ndarray, ...]:
        effects = model.fit(values).effects if model else np.empty((len(values), 0))
        rest = np.ascontiguousarray(values.T) - terms @ effects.T
        missing = ~np.isfinite(rest)
        rest[missing] = 0
        counts = members @ ~missing
        means = members @ rest / np.maximum(counts, 1)
        rest -= means[batches]
        rest[missing] = 0
        return effects, counts.T, means.T, (members @ rest**2).T

    summaries = zip(*imap(summarize, tiles(blocks), threads), strict=True)
    effects, counts, means, squares = map(np.concatenate, summaries)
    if adjustment.batch:
        scales, offsets = _shrunk(counts, means, squares, np.bincount(batches))
    else:
        scales, offsets = np.ones(means.shape), np.zeros(means.shape)
    return Correction(terms, protected.shape[1], batches, effects, scales, offsets)


def _shrunk(
    counts: np.ndarray, means: np.ndarray, squares: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The scale and offset that bring each batch of each gene to the gene's own."""
    weights = sizes * (counts > 0)
    grand = ratio(np.vecdot(means, weights), weights.sum(axis=1))[:, None]
    # As in sva, which divides by one less in a matrix that lacks any value.
    pooled = ratio(squares.sum(axis=1), counts.sum(axis=1) - (counts < sizes).any())[:, None]
    # A gene that varies between batches alone has no scale to shrink on: it loses their means.
    varies = pooled[:, 0] > _NO_SPREAD * np.vecdot(means, means) / len(sizes)
    shifts, variances = means - grand, np.ones(means.shape)
    unit, counts = np.sqrt(pooled[varies]), counts[varies]
    standard_shifts, standard_squares = shifts[varies] / unit, squares[varies] / unit**2
    informs = ((standard_squares > _NO_SPREAD) | (counts < 2)).all(axis=1)
    for batch, n in enumerate(counts.T):
        shift, variance = _posterior(
            standard_shifts[:, batch], standard_squares[:, batch], n, informs
        )
        shifts[varies, batch], variances[varies, batch] = shift * unit[:, 0], variance
    scales = 1 / np.sqrt(variances)
    return scales, grand - (grand + shifts) * scales


def _posterior(
    shifts: np.ndarray, squares: np.ndarray, counts: np.ndarray, informs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One batch's shift and variance in each standardized gene, which depend on each other.

    The priors are normal and inverse gamma, with the moments of the genes that `inform` them.
    """
    seen, replicated = informs & (counts > 0), informs & (counts > 1)
    variances = np.ones(len(shifts))
    if np.count_nonzero(seen) < 2:
        return shifts, variances
    centre, spread = shifts[seen].mean(), shifts[seen].var(ddof=1)

    def shrink(variances: np.ndarray) -> np.ndarray:
        return centre + (shifts - centre) * counts * spread / (counts * spread + variances)

    if np.count_nonzero(replicated) < 2:  # a batch of one sample has no variance to match
        return shrink(variances), variances
    observed = squares[replicated] / (counts[replicated] - 1)
    shape = 2 + observed.mean() ** 2 / max(observed.var(ddof=1), _NO_SPREAD)
    scale = observed.mean() * (shape - 1)
    estimates = np.array([shifts, squares / np.maximum(counts - 1, 1)])
    estimates[1, estimates[1] == 0] = 1
    for _ in range(_MOST_ROUNDS):
        shrunk = shrink(estimates[1])
        around = squares + counts * (shifts - shrunk) ** 2
        previous, estimates = (
            estimates,
            np.array([shrunk, (scale + around / 2) / (counts / 2 + shape - 1)]),
        )
        if np.allclose(estimates, previous, rtol=_SETTLED, atol=0):
            break
    return estimates[0], estimates[1]
