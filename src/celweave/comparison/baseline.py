"""How the non-linear method depends on its baseline (Table 2, Figures 7 and 8)."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from celweave.comparison.densities import POSITIONS, density
from celweave.comparison.sampling import Group, Groups
from celweave.comparison.smoothing import ma
from celweave.comparison.tabulate import stacked
from celweave.comparison.variance import percent_lower, replicate_moments

MOST_ARRAYS = 5  # from each of the two groups
SYNTHETIC = ("probewise_mean", "probewise_median")
QUANTILE, UNNORMALIZED = ("quantile", ""), ("none", "")
COLUMNS = [
    *("method", "baseline", "pct_lower_var_than_unnormalized", "pct_lower_var_than_quantile"),
    *("total_abs_bias", "n_lower_bias_than_unnormalized", "n_lower_bias_than_quantile"),
    *("n_spikes", "mean_expression", "replicate_sd"),
]
DENSITY_COLUMNS = ["method", "baseline", "mean", "density"]
MA_COLUMNS = ["probeset", "a", "m", "spike", "expected_m"]

Run = tuple[str, str]  # method, baseline


def log_ratios(x: np.ndarray, first: Group, second: Group) -> np.ndarray:
    """Each row of log2 values compared between two groups; NaN if an array lacks a value."""
    return x[:, list(first)].mean(axis=1) - x[:, list(second)].mean(axis=1)


def most_different(
    groups: Groups, x: np.ndarray, differences: np.ndarray, batches: Groups
) -> tuple[int, int]:
    """Two groups, from one batch if possible, that differ most in spikes or else in expression."""
    batch = {array: number for number, arrays in enumerate(batches) for array in arrays}

    def apart(pair: tuple[int, int]) -> tuple[bool, float, float]:
        i, j = pair
        together = len({batch[array] for array in [*groups[i], *groups[j]]}) == 1
        folds = np.nansum(np.abs(log_ratios(x, groups[i], groups[j])))
        return together, round(folds, 6), np.sum((differences[:, i] - differences[:, j]) ** 2)

    return max(combinations(range(len(groups)), 2), key=apart)


def sensitivity_table(
    runs: Mapping[Run, np.ndarray], groups: Groups, spike_rows: Sequence[int], folds: np.ndarray
) -> pd.DataFrame:
    """Table 2, from each run's expression of the two groups' arrays."""
    known = np.isfinite(folds)
    moments, biases = {}, {}
    for run, expression in runs.items():
        moments[run] = replicate_moments(np.delete(expression, spike_rows, axis=0), groups)[0]
        observed = log_ratios(expression[list(spike_rows)], *groups)
        biases[run] = np.abs(folds - observed)[known]

    rows = []
    for run, (mean, variance) in moments.items():
        row = {"method": run[0], "baseline": run[1], "n_spikes": int(known.sum())}
        row |= {"mean_expression": mean.mean(), "replicate_sd": np.median(np.sqrt(variance))}
        if known.any():
            row["total_abs_bias"] = biases[run].sum()
        for name, other in [("unnormalized", UNNORMALIZED), ("quantile", QUANTILE)]:
            if run not in (other, UNNORMALIZED):
                row[f"pct_lower_var_than_{name}"] = percent_lower(variance, moments[other][1])
                if known.any():
                    row[f"n_lower_bias_than_{name}"] = np.sum(biases[run] < biases[other])
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def mean_densities(runs: Mapping[Run, np.ndarray]) -> pd.DataFrame:
    """Figure 7: the distribution of the probesets' means over the arrays."""
    parts = ((*run, POSITIONS, density(values.mean(axis=1))) for run, values in runs.items())
    table = stacked(DENSITY_COLUMNS, parts)
    return table[table.density > 0]


def between_groups(
    expression: np.ndarray,
    probesets: Sequence[str],
    groups: Groups,
    spike_rows: Sequence[int],
    folds: np.ndarray,
) -> pd.DataFrame:
    """Figure 8: M against A for the means of the two groups."""
    a, m = ma(*(expression[:, list(group)].mean(axis=1) for group in groups))
    table = pd.DataFrame(
        {"probeset": probesets, "a": a, "m": m, "spike": False, "expected_m": np.nan}
    )
    table.loc[list(spike_rows), "spike"] = True
    table.loc[list(spike_rows), "expected_m"] = folds
    return table
