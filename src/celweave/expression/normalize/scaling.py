"""Scaling: one factor for each array, which gives it the baseline's trimmed mean."""

from collections.abc import Sequence

import numpy as np

from celweave.errors import InputError
from celweave.expression.coded import ProbeArray, observed
from celweave.expression.normalize.baseline import choose_baseline
from celweave.expression.normalize.options import Model, Options
from celweave.parallel import imap

_TRIM_PERCENT = 2


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    index, baseline = choose_baseline(arrays, options.baseline, threads)
    probes = options.scaling_probes
    means = np.array(list(imap(lambda array: _trimmed_mean(array, probes), arrays, threads)))
    if not (means > 0).all():
        raise InputError(
            f"array {np.argmin(means > 0) + 1} of {len(arrays)}",
            "its trimmed mean is not positive, so no factor can scale it",
            "Give intensities on the linear scale, and scaling probes that have values.",
        )
    return {"factors": _trimmed_mean(baseline, probes) / means, "baseline": np.array(index)}


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    return array.levels * model["factors"][index]


def _trimmed_mean(array: ProbeArray, probes: np.ndarray | None) -> float:
    counts = array.counts
    if probes is not None:
        counts = np.bincount(array.codes[probes], minlength=len(counts))
    levels, counts = observed(array.levels, counts)
    n = int(counts.sum())
    dropped = n * _TRIM_PERCENT // 100
    kept = np.diff(np.cumsum(counts).clip(dropped, n - dropped), prepend=dropped)
    return float(np.sum(levels * kept)) / max(n - 2 * dropped, 1)
