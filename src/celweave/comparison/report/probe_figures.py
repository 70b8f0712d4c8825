"""Probe intensities before and after normalization (Bolstad's Figures 1 to 3)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from celweave.comparison.report.panels import about_zero, cloud, panels, zero_line
from celweave.comparison.smoothing import GRID
from celweave.comparison.tabulate import Measured
from celweave.report.method_names import method_label
from celweave.report.style import method_colour, short

A_LABEL, M_LABEL = "A: mean log2 intensity", "M: log2 ratio"


def densities(table: pd.DataFrame) -> Figure:
    figure, grid = panels(table.method.nunique(), "log2 intensity, less background", "Density", 2)
    for axes, (method, rows) in zip(grid, table.groupby("method", sort=False), strict=True):
        points = rows[["log2_intensity", "density"]].to_numpy()
        _lines(axes, [points[i] for i in rows.groupby("sample").indices.values()], str(method))
    visible = table.log2_intensity[table.density > 0.002]
    grid[0].set(xlim=(visible.min(), visible.max()), ylim=(0, 1.05 * table.density.max()))
    return figure


def ma_plots(measured: Measured, method: str, samples: Sequence[str]) -> Figure:
    found = measured[method]
    figure, grid = panels(len(found["ma_pairs"]), A_LABEL, M_LABEL, 2)
    length = 11 if len(grid) > 6 else 18
    for axes, pair, points, curve in zip(
        grid, found["ma_pairs"], found["ma_points"], found["ma_curves"], strict=True
    ):
        cloud(axes, points[0], points[1], most=1000 if len(grid) > 6 else 2000)
        axes.plot(GRID, curve, color=method_colour(method), linewidth=2)
        axes.set_title(" / ".join(short(samples[i], length) for i in pair), fontsize=8)
    about_zero(grid[0], [measured["none"]["ma_points"][:, 1]])  # the same before and after
    return figure


def ma_curves(measured: Measured) -> Figure:
    figure, grid = panels(len(measured), A_LABEL, "Smoothed M", 1.9)
    for axes, (method, found) in zip(grid, measured.items(), strict=True):
        zero_line(axes)
        _lines(axes, [np.column_stack([GRID, curve]) for curve in found["ma_curves"]], method)
    grid[0].autoscale_view()
    about_zero(grid[0], [found["ma_curves"] for found in measured.values()], share=1)
    return figure


def _lines(axes: Axes, lines: list[np.ndarray], method: str) -> None:
    drawn = [line[np.isfinite(line[:, 1])] for line in lines]
    axes.add_collection(
        LineCollection(drawn, color=method_colour(method), linewidth=0.8, alpha=0.8)
    )
    axes.set_title(method_label(method))
