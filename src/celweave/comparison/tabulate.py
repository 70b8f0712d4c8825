"""The methods' measurements side by side, as tidy tables."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil

import numpy as np
import pandas as pd

from celweave.comparison.densities import POSITIONS
from celweave.comparison.pairwise import PAIR_KINDS
from celweave.comparison.smoothing import GRID, smoothed
from celweave.comparison.variance import SCALES, variance_ratios

Measured = Mapping[str, Mapping[str, np.ndarray]]  # by method, `none` first
ALL_GROUPS = "(pooled)"
_FITTED_PROBESETS = 4_000  # for each of up to 480 smoothers


def stacked(columns: Sequence[str], parts: Iterable[Sequence[object]]) -> pd.DataFrame:
    """Each part has a vector or a constant for each column."""
    cells = [np.broadcast_arrays(*map(_cells, part)) for part in parts]
    if not cells:
        return pd.DataFrame(columns=columns)
    joined = map(np.concatenate, zip(*cells, strict=True))
    return pd.DataFrame(dict(zip(columns, joined, strict=True)))


def _cells(value: object) -> np.ndarray:
    return np.asarray(value, dtype=object if isinstance(value, str | list) else None)


def density_table(measured: Measured, samples: Sequence[str]) -> pd.DataFrame:
    table = stacked(
        ["method", "sample", "log2_intensity", "density"],
        (
            (method, samples[array], POSITIONS, curve)
            for method, found in measured.items()
            for array, curve in zip(found["density_arrays"], found["densities"], strict=True)
        ),
    )
    return table[table.density > 0]


def probe_ma_table(measured: Measured, samples: Sequence[str]) -> pd.DataFrame:
    return stacked(
        ["method", "first", "second", "a", "m"],
        (
            (method, samples[i], samples[j], GRID, curve)
            for method, found in measured.items()
            for (i, j), curve in zip(found["ma_pairs"], found["ma_curves"], strict=True)
        ),
    ).dropna()


def variance_table(measured: Measured, probesets: list[str]) -> pd.DataFrame:
    return stacked(
        ["method", "probeset", "mean_log2", "variance_log2", "mean_natural", "variance_natural"],
        (
            (method, probesets, *found["moments"].reshape(4, -1))
            for method, found in measured.items()
            if "moments" in found
        ),
    )


def variance_ratio_table(measured: Measured, groups: Sequence[str]) -> pd.DataFrame:
    """A smoother for each pair of methods and scale: over all groups, and in the largest ones."""
    columns = ["group", "scale", "method", "reference", "mean", "log2_ratio"]
    if not groups:
        return pd.DataFrame(columns=columns)
    parts = []
    for reference, method in combinations(measured, 2):
        names = [ALL_GROUPS, *(groups[i] for i in measured[method]["shown_groups"])]
        moments = (_moments_by_group(measured[name]) for name in (method, reference))
        for group, first, second in zip(names, *moments, strict=True):
            for scale in SCALES:
                curve = smoothed(*variance_ratios(first, second, scale))
                parts.append((group, scale, method, reference, GRID, curve))
    return stacked(columns, parts).dropna()


def _moments_by_group(found: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    step = ceil(found["group_moments"].shape[-1] / _FITTED_PROBESETS)
    return [found["moments"][..., found["sampled"]], *found["group_moments"][..., ::step]]


def pairwise_table(measured: Measured) -> pd.DataFrame:
    return stacked(
        ["method", "pairs", "a", "distance", "n_pairs"],
        (
            (method, kind, GRID, found[f"distance_{kind}"], len(found[f"distance_{kind}_by_pair"]))
            for method, found in measured.items()
            for kind in PAIR_KINDS
            if f"distance_{kind}" in found
        ),
    ).dropna()


def dilution_table(measured: Measured, probesets: list[str]) -> pd.DataFrame:
    return stacked(
        ["method", "probeset", "mean", "slope", "standard_error", "r_squared"],
        (
            (method, probesets, *found["dilution"])
            for method, found in measured.items()
            if "dilution" in found
        ),
    )


def dilution_curves(measured: Measured) -> pd.DataFrame:
    return stacked(
        ["method", "mean", "slope"],
        (
            (method, GRID, smoothed(*found["dilution"][:2, found["sampled"]]))
            for method, found in measured.items()
            if "dilution" in found
        ),
    ).dropna()
