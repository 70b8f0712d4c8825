"""Spikes, dilutions and the choice of a baseline (Bolstad's Table 1, Figures 7 and 8)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.comparison.baseline import SYNTHETIC
from celweave.comparison.report.panels import cloud, method_legend, zero_line
from celweave.comparison.spike_in import POOLED
from celweave.report.method_names import method_label
from celweave.report.style import INK, RED, legend_above, method_colour, new_figure, short

MOST_SPIKES = 24  # named in one figure


def spikes(values: pd.DataFrame, slopes: pd.DataFrame, method: str) -> Figure:
    slopes = slopes.dropna(subset="slope")
    names = [*slopes.probeset[slopes.probeset != POOLED].unique()[:MOST_SPIKES], POOLED]
    figure, (left, right) = new_figure(1, 2, height=max(3.8, 1.2 + 0.19 * len(names)))

    points = values[(values.method == method) & (values.concentration > 0)]
    x = np.log2(points.concentration.to_numpy())
    left.plot(x, points.expression, "o", color=method_colour(method), alpha=0.5, markeredgewidth=0)
    fit = slopes[(slopes.method == method) & (slopes.probeset == POOLED)].iloc[0]
    ends = np.array([x.min(), x.max()])
    left.plot(ends, fit.intercept + fit.slope * ends, color=INK, label=f"slope {fit.slope:.3f}")
    ideal = points.expression.mean() + ends - x.mean()
    left.plot(ends, ideal, ":", color=INK, label="slope 1")
    left.set(title=f"All spikes, {method_label(method)}", xlabel="log2 concentration")
    left.set_ylabel("log2 expression")
    left.legend(loc="upper left")

    methods = slopes.method.unique().tolist()
    for number, name in enumerate(methods):
        rows = slopes[slopes.method == name].set_index("probeset").reindex(names)
        heights = np.arange(len(names)) + 0.1 * (number - (len(methods) - 1) / 2)
        right.plot(rows.slope, heights, "o", color=method_colour(name), markersize=3.5)
    right.axvline(1, color=INK, linestyle=":")
    right.set_yticks(range(len(names)), [short(name, 22) for name in names])
    right.set(title="Each spike", xlabel="Slope", ylim=(len(names) - 0.4, -0.6))
    right.grid(axis="y")
    method_legend(figure, methods)
    return figure


def dilution(curves: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=3.2)
    zero_line(axes)
    for method, curve in curves.groupby("method", sort=False):
        axes.plot(curve["mean"], curve.slope, color=method_colour(str(method)))
    axes.set(xlabel="Mean log2 expression", ylabel="Slope on log2 amount")
    method_legend(figure, curves.method.unique().tolist())
    return figure


def baseline_densities(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=3.4)
    handles = {}
    for (method, baseline), curve in table.groupby(["method", "baseline"], sort=False):
        name = method_label(str(method))
        style = {"linewidth": 2, "color": method_colour(str(method))}
        if baseline in SYNTHETIC:
            name = f"baseline: {method_label(str(baseline))}"
            dashes = "--" if baseline == SYNTHETIC[0] else ":"
            style = {"linewidth": 1.3, "color": INK, "linestyle": dashes, "zorder": 3}
        elif baseline:
            name, style["linewidth"] = "baseline: one array", 0.9
        (handles[name],) = axes.plot(curve["mean"], curve.density, **style)
    axes.set(xlabel="A probeset's mean log2 expression", ylabel="Density")
    axes.set_ylim(bottom=0)
    legend_above(figure, list(handles.values()), list(handles))
    return figure


def between_groups(table: pd.DataFrame, groups: list[str]) -> Figure:
    figure, axes = new_figure(height=3.8)
    others, spiked = table[~table.spike], table[table.spike]
    # Thinning would hide the very points that might be mistaken for spikes.
    cloud(axes, others.a.to_numpy(), others.m.to_numpy(), most=max(1, len(others)))
    axes.lines[0].set(markersize=2.2, color="#999999")
    if len(spiked):
        axes.vlines(spiked.a, spiked.m, spiked.expected_m, color=RED, linewidth=0.6)
        handles = axes.plot(spiked.a, spiked.m, "o", color=RED)
        handles += axes.plot(spiked.a, spiked.expected_m, "_", color=INK, markersize=8)
        legend_above(figure, handles, ["spike, measured", "spike, true ratio"])
    axes.set(
        title="  against  ".join(short(name, 40) for name in groups),
        xlabel="A: mean log2 expression",
    )
    axes.set_ylabel("M: log2 ratio")
    return figure
