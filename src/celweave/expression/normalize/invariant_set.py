"""Åstrand's set of probes whose ranks change little across all the arrays."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray, doubled_ranks, intensities
from celweave.expression.encode import encode
from celweave.parallel import imap

_MAX_ROUNDS = 99


def invariant_set(arrays: Sequence[ProbeArray], threads: int = 1, size: int = 5000) -> np.ndarray:
    """The sorted indices of about `size` probes with no missing value, at all intensities."""
    mean = np.zeros(arrays[0].counts.sum())
    for values in imap(intensities, arrays, threads):
        mean += values * (1 / len(arrays))  # rounded as in affy, since that orders tied probes
    probes = np.argsort(mean, kind="stable")[: np.count_nonzero(~np.isnan(mean))]
    slack, caution, ranges = max(25, round(size / 100)), 1, np.empty(0)
    for _ in range(_MAX_ROUNDS):
        m = len(probes)
        if m <= size + slack:
            break
        if len(ranges) != m:
            ranges = _rank_ranges(arrays, probes, threads)
        share = (caution * m + size) / ((caution + 1) * m)
        first, last = np.quantile(ranges[: m // 5], share), np.quantile(ranges[-(m // 5) :], share)
        keep = ranges < first + (last - first) * np.arange(m) / m
        if keep.all():
            break
        if keep.sum() < size - slack:
            caution += 1
        else:
            probes = probes[keep]
    if len(probes) > 2 * size:  # the arrays agree on nearly every rank, so any probes will do
        probes = probes[np.linspace(0, len(probes) - 1, size).astype(np.intp)]
    return np.sort(probes)


def _rank_ranges(arrays: Sequence[ProbeArray], probes: np.ndarray, threads: int) -> np.ndarray:
    """For each probe, its highest rank among `probes` in any array, less its lowest."""
    order = np.argsort(probes)
    ascending = probes[order]  # reading in order spares the cache

    def rank(array: ProbeArray) -> np.ndarray:
        levels, codes = array.levels, array.codes.take(ascending).astype(np.intp)
        if len(levels) > 2 * len(probes):  # most levels are unused: sorting beats counting
            chosen = encode(levels.take(codes))
            levels, counts, codes = chosen.levels, chosen.counts, chosen.codes
        else:
            counts = np.bincount(codes, minlength=len(levels))
        return doubled_ranks(levels, counts).astype(np.int32).take(codes)

    low, high = np.full(len(probes), 2 * len(probes), np.int32), np.zeros(len(probes), np.int32)
    for ranks in imap(rank, arrays, threads, "Finding the invariant set"):
        np.minimum(low, ranks, out=low)
        np.maximum(high, ranks, out=high)
    ranges = np.empty(len(probes))
    ranges[order] = (high - low) / 2
    return ranges
