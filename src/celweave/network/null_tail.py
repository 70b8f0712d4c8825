"""The chance that two unrelated genes correlate strongly, down to one in many billions.

A null pair is two of the user's genes, one with its samples permuted. Plain sampling gives the
body of the distribution. The tail comes from multilevel splitting: the most extreme pairs are
copied and stirred by Markov moves that keep them above a level; the share that then passes the
next level is a conditional probability, and these multiply.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from celweave.network.shuffles import Shuffles, nearby

Correlate = Callable[[np.ndarray, np.ndarray], np.ndarray]  # row by row

BINS = 8192
_RESOLUTION = 1e-5  # correlations nearer than this to 1 are not told apart
_BATCH, _SHIFTS = 4096, 16  # a batch of permuted genes is paired with itself at each shift
_CHAINS_PER_BATCH = 256
_SURVIVING = 0.25
_LEAST_ACCEPTED = 0.04  # below this share of moves, the chains no longer explore


def strength_bin(r: np.ndarray) -> np.ndarray:
    """The test statistic: |r| in bins that narrow toward 1. Undefined gives 0."""
    gap = np.abs(r, dtype=np.float32)
    np.subtract(1, gap, out=gap)
    np.clip(np.fmin(gap, 1, out=gap), _RESOLUTION, 1, out=gap)
    np.sqrt(gap, out=gap)
    gap *= -BINS
    gap += BINS
    return gap.astype(np.int16)


def bin_edges() -> np.ndarray:
    """The least |r| of each bin."""
    return 1 - np.maximum((1 - np.arange(BINS) / BINS) ** 2, _RESOLUTION)


@dataclass
class _Pairs:
    """Gene `first` in ascending order, against gene `second` with its values at `ranks`."""

    first: np.ndarray
    second: np.ndarray
    ranks: np.ndarray
    bins: np.ndarray
    ancestor: np.ndarray  # the pair of the plain sample from which each descends

    def take(self, rows: np.ndarray) -> _Pairs:
        return _Pairs(*(column[rows] for column in vars(self).values()))


def null_tail(
    pool: np.ndarray,
    shuffles: Shuffles,
    correlate: Correlate,
    depth: float,
    exponent: float,
    chains: int,
    steps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """P(bin >= b) for each b, but never below `depth`.

    `pool` has each gene's values as `shuffles` sorts them, and genes of like shape in nearby rows.
    Near |r| = 1, P is taken to fall no faster than (1 - r²) ** `exponent`.
    """
    counts, pairs = _plain_sample(pool, shuffles, correlate, chains, rng)
    tail, margin = np.ones(BINS), np.ones(BINS)
    level, accepted = 0, 1.0
    next_level = int(pairs.bins.min()) + 1
    while True:
        passing = np.cumsum(counts[::-1])[::-1] / counts.sum()
        if level:
            next_level = int(np.count_nonzero(passing > _SURVIVING))
        survivors = np.flatnonzero(pairs.bins >= next_level)
        if len(survivors) < chains // 64:
            # Nearly all share one top value, as ranks and ties allow: nothing can be rarer.
            tail[level:] = tail[level] * np.maximum(passing[level:], passing[next_level - 1])
            break
        tail[level:] = tail[level] * passing[level:]
        # An unbiased estimate is too small more often than not, by about its relative variance.
        # That is the chance that two survivors share their ancestor.
        kinship = ((np.bincount(pairs.ancestor[survivors]) / len(survivors)) ** 2).sum()
        margin[level + 1 :] = max(margin[level], 1 + kinship)
        level = next_level
        if tail[level] <= depth or accepted < _LEAST_ACCEPTED:
            _extend(tail, level, exponent)
            break
        pairs = pairs.take(np.resize(rng.permutation(survivors), chains))
        counts, accepted = _stir(pairs, level, steps, pool, shuffles, correlate, rng)
    return np.maximum(np.minimum.accumulate(tail * margin), depth)


def _plain_sample(
    pool: np.ndarray,
    shuffles: Shuffles,
    correlate: Correlate,
    chains: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, _Pairs]:
    """The histogram of random null pairs, and the strongest of them."""
    total = chains // _CHAINS_PER_BATCH
    count = _BATCH * total
    genes = np.resize(rng.permutation(len(pool)), count)
    rng.shuffle(genes)
    ranks = shuffles.draw(count, rng)
    bins = np.empty((total, _SHIFTS, _BATCH), np.int16)
    for batch, rows in enumerate(np.arange(count).reshape(total, _BATCH)):
        rows = np.concatenate([rows, rows[:_SHIFTS]])
        values = pool[genes[rows, None], ranks[rows]]
        for shift in range(1, _SHIFTS + 1):
            other = slice(shift, shift + _BATCH)
            found = strength_bin(correlate(values[:_BATCH], values[other]))
            bins[batch, shift - 1] = np.where(genes[rows[:_BATCH]] == genes[rows[other]], -1, found)
    top = np.argsort(bins, axis=None, kind="stable")[-chains:]
    batches, shifts, within = np.unravel_index(top, bins.shape)
    x, y = batches * _BATCH + within, batches * _BATCH + (within + shifts + 1) % _BATCH
    aligned = np.take_along_axis(ranks[y], np.argsort(ranks[x], axis=1), axis=1)
    strongest = _Pairs(genes[x], genes[y], aligned, bins.ravel()[top], np.arange(chains))
    return np.bincount(bins[bins >= 0], minlength=BINS), strongest


def _stir(
    pairs: _Pairs,
    level: int,
    steps: int,
    pool: np.ndarray,
    shuffles: Shuffles,
    correlate: Correlate,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Move the pairs by symmetric proposals, refusing those that fall below `level`.

    Returns the histogram of the states visited, and the share of moves accepted.
    """
    genes, samples = pool.shape
    counts, accepted = np.zeros(BINS, np.int64), []
    for step in range(steps):
        first, second, ranks = pairs.first, pairs.second, pairs.ranks
        within_subjects = shuffles.blocked and step % 4 == 2
        if step % 4 == 1:
            first = nearby(first, genes, rng)
        elif step % 4 == 3:
            second = nearby(second, genes, rng)
        elif within_subjects:
            ranks = shuffles.swap_samples(ranks, rng)
        else:
            ranks = shuffles.swap_subjects(ranks, rng)
        bins = strength_bin(correlate(pool[first], pool.take(second[:, None] * samples + ranks)))
        keep = (bins >= level) & (first != second)
        pairs.first[keep], pairs.second[keep] = first[keep], second[keep]
        pairs.ranks[keep], pairs.bins[keep] = ranks[keep], bins[keep]
        counts += np.bincount(pairs.bins, minlength=BINS)
        # Where subjects differ much, moves within them pass easily, and explore nothing.
        if not within_subjects and (step % 2 or shuffles.has_peers):
            accepted.append(keep.mean())
    return counts, float(np.mean(accepted))


def _extend(tail: np.ndarray, level: int, exponent: float) -> None:
    """Continue as a power of 1 - r²: the last hundredfold fall's, if that is the slower."""
    x = np.log(1 - bin_edges() ** 2)
    start = max(int(np.count_nonzero(tail[:level] >= 100 * tail[level])) - 1, 0)
    measured = np.log(tail[level] / tail[start]) / (x[level] - x[start])
    tail[level:] = tail[level] * np.exp(min(measured, exponent) * (x[level:] - x[level]))
