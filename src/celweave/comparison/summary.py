"""Ranks the methods on variance and on bias, and says what the ranks mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from celweave.comparison.signal import per_signal, signal_kept
from celweave.comparison.spike_in import POOLED
from celweave.comparison.tabulate import Measured
from celweave.comparison.variance import percent_lower

# Smaller gaps than these are put into words as a draw.
NOISE_MARGIN, DISTANCE_MARGIN, SLOPE_MARGIN, SIGNAL_MARGIN = 0.03, 0.01, 0.02, 0.05
COLUMNS = [
    *("method", "rank_variance", "rank_bias", "rank_pairwise"),
    *("noise", "replicate_sd", "signal_kept", "pct_lower_var_than_unnormalized"),
    *("ma_distance", "ma_distance_replicates", "ma_distance_per_signal"),
    *("spike_slope", "adjusted_spike_slope", "bias", "mean_spike_r_squared", "dilution_slope"),
    "verdict",
]


def summary_table(measured: Measured, slopes: pd.DataFrame) -> pd.DataFrame:
    """One row for each method, the best first. NA marks what the design does not allow."""
    rows = [
        {"method": method}
        | _variance_scores(found, measured["none"])
        | _bias_scores(slopes[slopes.method == method])
        for method, found in measured.items()
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    ranked = {"variance": "noise", "bias": "bias", "pairwise": "ma_distance_per_signal"}
    for rank, score in ranked.items():
        table[f"rank_{rank}"] = table[score].round(9).rank(method="min").astype("Int64")
    table["verdict"] = [_verdict(row, table) for row in table.itertuples()]
    return table.sort_values(["rank_variance", "rank_pairwise"], kind="stable", ignore_index=True)


def _variance_scores(
    found: Mapping[str, np.ndarray], unnormalized: Mapping[str, np.ndarray]
) -> dict[str, Any]:
    kept = signal_kept(found, unnormalized)
    scores: dict[str, Any] = {"signal_kept": np.median(kept)}
    if "distance_all" in found:
        distance = scores["ma_distance"] = found["distance_all_by_pair"].mean()
        scores["ma_distance_per_signal"] = float(per_signal(distance, np.median(kept)))
    if "moments" in found:
        variance, before = found["moments"][0, 1], unnormalized["moments"][0, 1]
        scores["ma_distance_replicates"] = found["distance_replicates_by_pair"].mean()
        scores["replicate_sd"] = np.median(np.sqrt(variance))
        scores["noise"] = np.median(per_signal(np.sqrt(variance[found["sampled"]]), kept))
        if found is not unnormalized:
            scores["pct_lower_var_than_unnormalized"] = percent_lower(variance, before)
    if "dilution" in found:
        scores["dilution_slope"] = np.median(found["dilution"][1])
    return scores


def _bias_scores(slopes: pd.DataFrame) -> dict[str, float]:
    if slopes.empty:
        return {}
    pooled = slopes[slopes.probeset == POOLED].iloc[0]
    return {
        "spike_slope": pooled.slope,
        "adjusted_spike_slope": pooled.adjusted_slope,
        "bias": abs(1 - pooled.adjusted_slope),
        "mean_spike_r_squared": slopes.r_squared[slopes.probeset != POOLED].mean(),
    }


def level_with_best(table: pd.DataFrame, score: str) -> pd.Series:
    """Which methods are best on a score, or too close to the best to matter."""
    best = table[score].min()
    margins = {"noise": NOISE_MARGIN * best, "bias": SLOPE_MARGIN}
    return table[score] <= best + margins.get(score, DISTANCE_MARGIN)


def _verdict(row: Any, table: pd.DataFrame) -> str:
    if len(table) == 1:
        return "No other method to compare with."

    def standing(score: str, best: str, level: str, worse: str) -> str:
        if getattr(row, score) == table[score].min():
            return best
        return level if level_with_best(table, score)[row.Index] else worse

    if not np.isnan(row.noise):
        excess = per_signal(row.noise, table.noise.min()) - 1
        worse = f"{excess:.0%} more noise than the best" if excess < np.inf else "Far more noise"
        words = [standing("noise", "Least noise", "About as little noise as the best", worse)]
    elif not np.isnan(row.ma_distance):
        agree = "Arrays agree best", "Arrays agree nearly best", "Arrays agree less well"
        words = [standing("ma_distance_per_signal", *agree)]
    else:
        words = ["Not ranked on variance"]
    if not np.isnan(row.bias):
        words.append(standing("bias", "least bias", "bias close to the least", "more bias"))
    if abs(row.signal_kept - 1) > SIGNAL_MARGIN:
        change = "shrinks" if row.signal_kept < 1 else "stretches"
        words.append(f"{change} differences by {abs(row.signal_kept - 1):.0%}")
    return "; ".join(words) + "."
