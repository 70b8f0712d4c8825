"""Figures of the edges against chance, and of their stability across normalizations."""

import numpy as np
from matplotlib.figure import Figure

from celweave.network.tables import NetworkTables
from celweave.report.method_names import method_label
from celweave.report.style import BLUE, GREY, MARKERS, RED, legend_above, method_colour, new_figure

AGREEMENTS = {
    "correlation_agreement": "All correlations",
    "edge_jaccard": "Significant edges",
    "strongest_jaccard": "Strongest 1% of pairs",
    "module_ari": "Modules",
}


def null_figure(network: NetworkTables) -> Figure:
    null = network.null
    figure, axes = new_figure(width=6.5, height=3.2)
    seen = null[null["pairs"] > 0]
    axes.plot(seen["strength"], seen["pairs"], color=BLUE, label="Observed")
    axes.plot(null["strength"], null["by_chance"], "--", color=GREY, label="Expected by chance")
    if network.has("edge_summary") and (cutoff := network.edge_summary.cutoff) is not None:
        axes.axvline(cutoff, color=RED, linewidth=1, label="Threshold for an edge")
    axes.set(yscale="log", xlim=(0, 1), ylim=(0.5, 2 * max(1, null["pairs"].max())))
    axes.set(xlabel="Absolute correlation", ylabel="Pairs at least this strong")
    legend_above(figure, *axes.get_legend_handles_labels())
    return figure


def stability_figure(network: NetworkTables) -> Figure:
    summary, random_pairs = network.stability, network.random_pairs
    others = len(summary) - 1  # the first row is the reference
    panels, width = (2, 9) if others else (1, 5)
    figure, grid = new_figure(1, panels, width, 3.3, squeeze=False)
    first, last = grid[0, 0], grid[0, -1]
    shown = [name for name in AGREEMENTS if summary[name].iloc[1:].notna().any()]
    lines = []
    for index, row in enumerate(summary.to_dict("records")):
        method = row["method"]
        look = {"color": method_colour(method), "marker": MARKERS[index % len(MARKERS)]}
        lines += last.plot(random_pairs["correlation"], random_pairs[method], markevery=4, **look)
        if index:
            y = np.arange(len(shown)) + 0.7 * ((index - 0.5) / others - 0.5)
            first.plot([row[name] for name in shown], y, linestyle="", markersize=5, **look)
    if others:
        first.set_yticks(range(len(shown)), [AGREEMENTS[name] for name in shown])
        first.set_yticks(np.arange(len(shown) - 1) + 0.5, minor=True)
        first.tick_params("y", which="both", length=0)
        first.grid(axis="y", which="minor")
        first.set(xlim=(-0.05, 1.05), ylim=(len(shown) - 0.5, -0.5))
        first.set_xlabel(f"Agreement with {method_label(summary['method'].iloc[0])}")
    last.axvline(0, color=GREY, linewidth=0.7)
    last.set(xlabel="Correlation of a random pair", ylabel="Share of pairs", xticks=[-1, 0, 1])
    legend_above(figure, lines, summary["method"].map(method_label).tolist())
    return figure
