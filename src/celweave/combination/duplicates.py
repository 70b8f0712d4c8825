"""Samples that two studies both hold, found by their values: names such as S1 recur anyway."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from celweave.combination.choices import LEAST_SHARED_GENES
from celweave.network.clustering.profiles import centred_units

_MARKERS = 1000
_NEARER = 0.25  # a copy is at most this share as far as any sample of the same study
_ROUNDING = 1e-5


def marker_genes(studies: Iterable[Iterable[str]]) -> list[str]:
    """An arbitrary choice among the genes that the most studies have."""
    counts = Counter(gene for genes in studies for gene in genes)
    return sorted(counts, key=lambda gene: (-counts[gene], crc32(gene.encode())))[:_MARKERS]


def repeated_samples(earlier: np.ndarray, later: np.ndarray) -> dict[int, int]:
    """For each column of `later` that repeats one of `earlier`, that one. Rows are the same genes.

    The values are compared as they are, and less each gene's mean in its study, which finds a
    sample that was normalized in another way or among other samples.
    """
    both = np.isfinite(earlier).any(axis=1) & np.isfinite(later).any(axis=1)
    if both.sum() < LEAST_SHARED_GENES:
        return {}
    given, found = [earlier[both], later[both]], {}
    centred = [values - np.nanmean(values, axis=1, keepdims=True) for values in given]
    for view in (centred, given):
        first, second = (centred_units(values.T) for values in view)
        across = 1 - second @ first.T
        nearest = across.argmin(axis=1)
        within = np.minimum(_nearest_within(first)[nearest], _nearest_within(second))
        for column in np.flatnonzero(across.min(axis=1) <= _NEARER * within + _ROUNDING):
            found[int(column)] = int(nearest[column])
    return found


def _nearest_within(samples: np.ndarray) -> np.ndarray:
    distances = 1 - samples @ samples.T
    np.fill_diagonal(distances, np.inf)
    return distances.min(axis=1)
