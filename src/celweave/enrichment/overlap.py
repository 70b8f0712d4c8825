"""Tests every group of genes against every gene set."""

from dataclasses import dataclass
from math import lgamma

import numpy as np
from scipy import sparse

from celweave.numerics.fdr import q_values

FDR = 0.05
FEWEST_SHARED = 3
P_AMONG_ALL = 0.01
_CHUNK_PAIR_COUNT = 1_000_000  # of a group and a set


@dataclass(frozen=True)
class Overlaps:
    """The significant pairs of a group and a set, by group and then from the strongest."""

    group: np.ndarray
    set: np.ndarray
    shared: np.ndarray
    fold: np.ndarray
    log_p: np.ndarray
    q: np.ndarray


def significant_overlaps(
    groups: sparse.csr_array, sets: sparse.csr_array, whole_groups: sparse.csr_array
) -> Overlaps:
    """The first two have a column for each annotated gene, and `whole_groups` for every gene."""
    total, group_sizes, set_sizes = sets.shape[1], np.diff(groups.indptr), np.diff(sets.indptr)
    group, found, shared, log_p = _find_candidates(groups, sets)
    small = np.lexsort([found, log_p, group])
    p, tests = np.exp(log_p[small]), np.count_nonzero(group_sizes) * len(set_sizes)
    q = q_values(np.append(p, 1), np.append(np.ones(len(p)), tests - len(p)))[:-1]
    # Where most groups have many true sets, the threshold for q is so mild that the others would
    # get false ones. So a group must also pass as a whole, by Simes' test.
    rank = 1 + np.arange(len(p)) - np.searchsorted(group[small], group[small])
    simes = np.ones(len(group_sizes))
    np.minimum.at(simes, group[small], p * len(set_sizes) / rank)

    significant = (q <= FDR) & (simes[group[small]] <= FDR) & (shared[small] >= FEWEST_SHARED)
    # Where other groups fill the other sets, a group's annotated genes are left to lie in one set,
    # however few they are. So the overlap must stand out among all genes too.
    kept, whole_sizes = small[significant], np.diff(whole_groups.indptr)
    among_all = shared[kept], set_sizes[found[kept]], whole_sizes[group[kept]]
    significant[significant] = _stands_out(*among_all, whole_groups.shape[1])
    kept = small[significant]
    fold = shared[kept] / (group_sizes[group[kept]] / max(total, 1) * set_sizes[found[kept]])
    return Overlaps(group[kept], found[kept], shared[kept], fold, log_p[kept], q[significant])


def _find_candidates(groups: sparse.csr_array, sets: sparse.csr_array) -> list[np.ndarray]:
    """Return the group index, set index, overlap and log p of each pair with p <= FDR."""
    total, group_sizes, set_sizes = sets.shape[1], np.diff(groups.indptr), np.diff(sets.indptr)
    chunk_size = 1 + _CHUNK_PAIR_COUNT // max(len(group_sizes), 1)
    chunks = []
    for start in range(0, max(len(set_sizes), 1), chunk_size):
        counts = (groups @ sets[start : start + chunk_size].T).tocoo()
        pairs = np.array([counts.row, counts.col + start, counts.data])
        # At or below the expected count p is over a half, and cannot bear on a q below that.
        expected = group_sizes[pairs[0]] / max(total, 1) * set_sizes[pairs[1]]
        pairs = pairs[:, pairs[2] > expected]
        log_p = log_tail(pairs[2], set_sizes[pairs[1]], group_sizes[pairs[0]], total)
        passing = log_p <= np.log(FDR)
        chunks.append((*pairs[:, passing], log_p[passing]))
    return [np.concatenate(column) for column in zip(*chunks, strict=True)]


def log_tail(shared: np.ndarray, in_set: np.ndarray, drawn: np.ndarray, total: int) -> np.ndarray:
    """The log of the hypergeometric chance of `shared` or more, which is above the mean."""
    log_factorial = np.array([lgamma(n + 1) for n in range(total + 1)])

    def log_choose(n: np.ndarray | int, k: np.ndarray) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    first = log_choose(in_set, shared) + log_choose(total - in_set, drawn - shared)
    first -= log_choose(total, drawn)
    # Each term follows from the one before, and they soon vanish. `sums` is in units of the first.
    sums, terms, live = np.ones(len(shared)), np.ones(len(shared)), np.arange(len(shared))
    k, in_set, drawn = (counts.astype(float) for counts in (shared, in_set, drawn))
    while len(live):
        terms *= (in_set - k) * (drawn - k) / ((k + 1) * (total - in_set - drawn + k + 1))
        sums[live] += terms
        going = np.flatnonzero(terms > 1e-13)
        live, terms, k = live[going], terms[going], k[going] + 1
        in_set, drawn = in_set[going], drawn[going]
    return first + np.log(sums)


def _stands_out(
    shared: np.ndarray, in_set: np.ndarray, drawn: np.ndarray, total: int
) -> np.ndarray:
    above = shared > in_set / max(total, 1) * drawn
    above[above] = log_tail(shared[above], in_set[above], drawn[above], total) <= np.log(
        P_AMONG_ALL
    )
    return above
