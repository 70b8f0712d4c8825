"""Benjamini and Hochberg's q-values for all pairs of genes, from one streamed histogram."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.stored import Correlations
from celweave.design.roles import INDEPENDENT, Dependence
from celweave.network.genes import MIN_SHARED_SAMPLES
from celweave.network.null import Effort, null_p_values
from celweave.network.null_tail import BINS, strength_bin
from celweave.network.rows import pieces, strips
from celweave.numerics.fdr import q_values
from celweave.parallel import imap

_FAR_TAIL = 1e-7


class Strata:
    """Sorts pairs of genes by the number of samples in which both have a value."""

    def __init__(self, values: np.ndarray) -> None:
        present = np.isfinite(values)
        samples = values.shape[1]
        fewest = max(MIN_SHARED_SAMPLES, np.sort(present.sum(axis=1))[:2].sum() - samples)
        sizes = [samples]
        while sizes[-1] > fewest:  # above 400, rounding down by 0.5% keeps the tables small
            sizes.append(max(fewest, sizes[-1] - max(1, sizes[-1] // 200)))
        self.sizes = np.array([0, *sizes[::-1]])  # stratum 0 holds the pairs that are not tested
        self._of_count = np.searchsorted(self.sizes, np.arange(samples + 1), "right") - 1
        self._present = None if present.all() else present.astype(np.float32)

    def of(self, rows: slice, columns: slice = slice(None)) -> np.ndarray:
        """The stratum of each pair in a block; a single one if nothing is missing."""
        if self._present is None:
            return self._of_count[-1:, None]
        return self._of_count[(self._present[rows] @ self._present[columns].T).astype(np.intp)]


@dataclass(frozen=True)
class Significance:
    """Tables of strata x strength bins."""

    strata: Strata
    counts: np.ndarray  # of the pairs that were tested
    p: np.ndarray
    q: np.ndarray
    cutoffs: np.ndarray  # the first significant bin of each stratum; `BINS` if there is none

    def mask(self, r: np.ndarray, rows: slice) -> np.ndarray:
        """Which pairs in these rows of the correlation matrix are significant."""
        passing = strength_bin(r) >= self.cutoffs[self.strata.of(rows)]
        np.fill_diagonal(passing[:, rows.start :], False)
        return passing


def assess_pairs(
    matrix: Correlations,
    values: np.ndarray,
    measure: Estimator,
    fdr: float,
    seed: int,
    threads: int = 1,
    effort: Effort = Effort.USUAL,
    dependence: Dependence = INDEPENDENT,
) -> Significance:
    """`values` holds the genes x samples that `matrix` correlates.

    If few pairs are significant, the result rests on the null's far tail, and the usual effort
    is followed by a thorough one.
    """
    strata = Strata(values)
    counts = _histogram(matrix, len(values), strata, threads)
    p = np.ones(counts.shape)
    q, used, tested = p, np.flatnonzero(counts.any(axis=1)), counts.sum()
    if tested:
        # Deep enough for one lone edge to pass with room to spare.
        depth = min(fdr, 0.05) / (10 * max(tested, 10**5))
        calibrate = partial(
            null_p_values, values, strata.sizes[used], measure, depth, seed, threads
        )
        p[used] = calibrate(effort, dependence)
        q = q_values(p, counts)
        deciding = fdr * max(counts[q <= fdr].sum(), 1) / tested
        if effort is Effort.USUAL and deciding < _FAR_TAIL:
            p[used] = calibrate(Effort.THOROUGH, dependence)
            q = q_values(p, counts)
    return Significance(strata, counts, p, q, np.count_nonzero(q > fdr, axis=1).astype(np.int16))


def _histogram(matrix: Correlations, genes: int, strata: Strata, threads: int) -> np.ndarray:
    """How many pairs fall in each stratum and bin, less those that cannot be tested."""

    def cells(strip: slice) -> np.ndarray:
        columns = slice(strip.start, None)
        found = np.zeros(len(strata.sizes) * BINS, np.int64)
        for r, rows in pieces(matrix[strip, columns], strip.start):
            cell = strata.of(rows, columns) * BINS + strength_bin(r)
            cell[np.isnan(r)] = 0
            width = rows.stop - strip.start
            cell[:, :width][np.tri(len(r), width, rows.start - strip.start, bool)] = 0
            np.add.at(found, cell.ravel(), 1)
        return found

    counts = np.zeros((len(strata.sizes), BINS), np.int64)
    for found in imap(cells, strips(genes), threads, "Counting pairs"):
        counts += found.reshape(counts.shape)
    counts[0] = 0
    return counts
