"""The ranking, variance ratios and MA distances (Bolstad's Figures 4 to 6)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.comparison.report.panels import about_zero, cloud, method_legend, panels
from celweave.comparison.tabulate import ALL_GROUPS, Measured
from celweave.comparison.variance import variance_ratios
from celweave.report.method_names import method_label
from celweave.report.style import method_colour, new_figure

_SCORES = {
    "noise": "Noise per signal\n(lower is better)",
    "ma_distance_per_signal": "MA distance per signal\n(lower is better)",
    "signal_kept": "Signal kept\n(1 is all of it)",
    "adjusted_spike_slope": "Spike slope, adjusted\n(1 is unbiased)",
}
_NATURAL_PAIRS = [
    ("quantile", "none"),
    ("cyclic_loess", "quantile"),
    ("contrast", "quantile"),
    ("contrast", "cyclic_loess"),
]


def ranking(summary: pd.DataFrame) -> Figure:
    scores = [score for score in _SCORES if np.isfinite(summary[score]).any()]
    height = 1 + 0.28 * len(summary)
    figure, grid = new_figure(1, len(scores), height=height, sharey=True, squeeze=False)
    names, colours = summary.method.map(method_label), summary.method.map(method_colour)
    for axes, score in zip(grid.flat, scores, strict=True):
        values = summary[score].replace(np.inf, np.nan)
        bars = axes.barh(names, values, color=colours, height=0.7)
        axes.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
        axes.set(title=_SCORES[score], xticks=[])
        axes.margins(x=0.3)
        axes.spines["bottom"].set_visible(False)
    grid[0, 0].invert_yaxis()
    return figure


def _pairs_to_draw(methods: list[str], scale: str) -> list[tuple[str, str]]:
    """Each is a method and its reference, as in the paper. `methods` starts with `none`."""
    natural = [pair for pair in _NATURAL_PAIRS if set(pair) <= set(methods)]
    _, first, *others = methods
    logged = [*((method, first) for method in others), (first, "none")]
    if {"scaling", "nonlinear"} <= set(others):
        logged.append(("nonlinear", "scaling"))
    return logged if scale == "log2" else natural or logged[-1:]


def ratios(measured: Measured, curves: pd.DataFrame, scale: str) -> Figure:
    pairs = _pairs_to_draw(list(measured), scale)
    figure, grid = panels(len(pairs), "Average log2 mean", "log2 variance ratio")
    curves = curves[(curves.group == ALL_GROUPS) & (curves.scale == scale)]
    heights = []
    for axes, (method, reference) in zip(grid, pairs, strict=True):
        x, y = variance_ratios(measured[method]["moments"], measured[reference]["moments"], scale)
        cloud(axes, x, y)
        curve = curves[(curves.method == method) & (curves.reference == reference)]
        axes.plot(curve["mean"], curve.log2_ratio, color=method_colour(method), linewidth=2)
        axes.set_title(f"{method_label(method)} : {method_label(reference)}")
        heights.append(y)
    about_zero(grid[0], heights, share=0.995)
    return figure


def distances(table: pd.DataFrame) -> Figure:
    titles = {"all": "Any two arrays", "replicates": "Two replicates"}
    figure, grid = new_figure(1, table.pairs.nunique(), height=3.4, squeeze=False)
    for axes, (kind, rows) in zip(grid.flat, table.groupby("pairs", sort=False), strict=True):
        for method, curve in rows.groupby("method", sort=False):
            axes.plot(curve.a, curve.distance, color=method_colour(str(method)))
        axes.set(title=titles[str(kind)], xlabel="A: mean log2 expression")
        axes.set_ylim(bottom=0)
    grid[0, 0].set_ylabel("Mean distance of the smoother from 0")
    method_legend(figure, table.method.unique().tolist())
    return figure
