"""Which sets of genes the samples support. Clustering finds sets in noise too."""

import numpy as np
import pandas as pd

from celweave.network.clustering.profiles import Profiles, units
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import members_of, number_by_size, sum_by_label
from celweave.numerics.counting import log_choose

_FEWEST_GENES = 4
_LOG_ODDS = 5.0  # against the tightest set of noise passing
# The squared distance of two centres, in units of their genes' scatter along it. One cloud of genes
# that is cut into parts gives less.
_DISTINCT = 10.0


def supported_modules(profiles: Profiles, labels: np.ndarray, resampling: Resampling) -> np.ndarray:
    """The labels, without the sets that some choice among unrelated genes could match."""
    kept, freedoms = labels.copy(), resampling.freedoms(profiles.damped)
    for genes in members_of(labels):
        own = profiles[genes]
        if not _beats_chance(own.damped, own.present, len(labels), resampling, freedoms):
            kept[genes] = 0
    return number_by_size(kept)


def supported_submodules(
    profiles: Profiles, modules: np.ndarray, labels: np.ndarray, resampling: Resampling
) -> np.ndarray:
    """Likewise among the genes of a module, for what is left of them once its centre is removed."""
    centres, sizes = units(sum_by_label(profiles.damped, modules)), np.bincount(modules)
    kept, freedoms = labels.copy(), resampling.freedoms(profiles.damped)
    for genes in members_of(labels):
        own, module = profiles[genes], modules[genes[0]]
        left = _without(own.damped, centres[module])
        if not _beats_chance(left, own.present, sizes[module], resampling, freedoms - 1):
            kept[genes] = 0
    return number_by_size(kept)


def without_fragments(profiles: Profiles, labels: np.ndarray, resampling: Resampling) -> np.ndarray:
    """The labels, less each module that could be a chance part of the nearest larger one."""
    centres, sizes = units(sum_by_label(profiles.damped, labels)), np.bincount(labels)
    kept, freedoms = labels.copy(), resampling.freedoms(profiles.damped)
    for module, genes in enumerate(members_of(labels)[1:], 2):  # the largest is 1
        nearest = 1 + np.argmax(centres[1:module] @ centres[module])
        own, pool = profiles[genes], sizes[module] + sizes[nearest]
        left = _without(own.damped, centres[nearest])
        if not _beats_chance(left, own.present, pool, resampling, freedoms - 1):
            kept[genes] = 0
    return number_by_size(kept)


def _without(rows: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return rows - np.outer(rows @ centre, centre)


def _beats_chance(
    rows: np.ndarray, present: np.ndarray, pool: int, resampling: Resampling, freedoms: np.ndarray
) -> bool:
    """Whether the set, or a core of it, is tighter than any set of its size in a pool of noise.

    The log likelihood ratio of equal correlations must exceed the log of the number of such sets.
    It is taken on ranks, and without the sample that the set owes most to. The ratios within
    and between subjects add up.
    """
    if len(rows) < _FEWEST_GENES or not present.any():
        return False
    kept = present & (np.arange(rows.shape[1]) != np.abs(rows.sum(axis=0)).argmax())
    parts = resampling.strata(pd.DataFrame(np.where(kept, rows, np.nan)).rank(axis=1).to_numpy())
    # Genes that lack the same samples correlate more by chance.
    coverage = present.mean(axis=0)
    freedoms = np.maximum(freedoms * coverage.mean() ** 2 / np.mean(coverage**2), 1)
    fits = [
        freedom * ranks @ ranks.sum(axis=0) for ranks, freedom in zip(parts, freedoms, strict=True)
    ]
    order = np.argsort(-np.sum(fits, axis=0), kind="stable")
    size = np.arange(_FEWEST_GENES, len(rows) + 1)
    log_ratio = np.zeros(len(size))
    for ranks, freedom in zip(parts, freedoms, strict=True):
        totals = np.cumsum(ranks[order], axis=0)[_FEWEST_GENES - 1 :]
        # Few samples have few orders, so unrelated genes can have the very same ranks.
        r = _mean_correlation(totals, size).clip(0, max(1 - 3 / freedom**2, 0))
        log_ratio -= (freedom - 1) / 2 * ((size - 1) * np.log1p(-r) + np.log1p((size - 1) * r))
    return bool(np.any(log_ratio > log_choose(pool, size) + _LOG_ODDS))


def merge_indistinct(profiles: Profiles, labels: np.ndarray, freedom: float) -> np.ndarray:
    """Merge the nearest two sets until, in both views, the samples can tell all of them apart."""
    sizes = np.bincount(labels)[1:].astype(float)
    totals = np.array([sum_by_label(view, labels)[1:] for view in profiles.views], float)
    freedom *= profiles.present.mean()  # genes also part by which values they lack
    merged_into = np.arange(len(sizes))
    while len(left := np.unique(merged_into)) > 1:
        distances = np.min([_distances(view[left], sizes[left], freedom) for view in totals], 0)
        np.fill_diagonal(distances, np.inf)
        if distances.min() > _DISTINCT:
            break
        first, second = left[list(divmod(distances.argmin(), len(left)))]
        totals[:, first] += totals[:, second]
        sizes[first] += sizes[second]
        merged_into[merged_into == second] = first
    return number_by_size(np.concatenate([[0], merged_into + 1])[labels])


def _distances(totals: np.ndarray, sizes: np.ndarray, freedom: float) -> np.ndarray:
    r = _mean_correlation(totals, sizes).clip(0.001, 0.999)
    scatter = (1 - r) / r / freedom  # the variance of a gene in any one direction
    centres = units(totals)
    squared = 2 * (1 - centres @ centres.T) / (np.add.outer(scatter, scatter) / 2)
    return squared - freedom * np.add.outer(1 / sizes, 1 / sizes)  # less the centres' own errors


def _mean_correlation(totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Over all pairs in a set, from the sum of its profiles."""
    return (np.vecdot(totals, totals) - sizes) / np.maximum(sizes * (sizes - 1), 1)
