"""Each array's raw intensities, RLE and NUSE, side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from celweave.numerics.percentiles import PERCENTILES
from celweave.qc.flags import NUSE_LIMIT
from celweave.qc.tables import QualityTables
from celweave.report.style import (
    BLUE,
    GREY,
    INK,
    LIGHT_GREY,
    RED,
    SKY,
    legend_above,
    must_stand_upright,
    new_figure,
    short,
)

MOST_NAMED = 60
MOST_BOXES = 120


def raw_figure(qc: QualityTables) -> Figure:
    density, distributions, flagged = qc.raw_density, qc.distributions, _flagged(qc)
    figure, (curves, boxes) = new_figure(2, 1, height=4.6 + _name_room(distributions["sample"]))
    grid, heights = density.iloc[:, 0].to_numpy(float), density.iloc[:, 1:].to_numpy(float).T
    occupied = np.flatnonzero(heights.max(axis=0) > 0.002)
    span = slice(max(0, occupied[0] - 1), occupied[-1] + 2)
    for chosen, colour in ((~flagged, BLUE), (flagged, RED)):
        lines = [np.column_stack([grid[span], height[span]]) for height in heights[chosen]]
        alpha = float(np.clip(3 / np.sqrt(max(1, len(lines))), 0.08, 0.9))
        curves.add_collection(LineCollection(lines, colors=colour, linewidths=1, alpha=alpha))
    curves.autoscale_view()
    curves.set(xlabel="Raw intensity (log2)", ylabel="Density", ylim=(0, None))
    _boxes(boxes, distributions, "raw", flagged)
    boxes.set_ylabel("Raw intensity (log2)")
    _finish(figure, boxes, qc)
    return figure


def given_figure(qc: QualityTables) -> Figure:
    """A matrix's samples before normalization."""
    figure, axes = new_figure(height=2.5 + _name_room(qc.distributions["sample"]))
    _boxes(axes, qc.distributions, "given", _flagged(qc))
    axes.set_ylabel("Value as given (log2)")
    _finish(figure, axes, qc)
    return figure


def has_nuse(qc: QualityTables) -> bool:
    measured = "nuse_median" in qc.arrays and qc.arrays["nuse_median"].notna().any()
    return bool(measured) and len(qc.arrays) > 2


def model_figure(qc: QualityTables) -> Figure:
    """RLE, and NUSE where the arrays can differ in it."""
    distributions, flagged = qc.distributions, _flagged(qc)
    rows = 2 if has_nuse(qc) else 1
    height = 0.4 + 2.1 * rows + _name_room(distributions["sample"])
    figure, grid = new_figure(rows, 1, height=height, sharex=True, squeeze=False)
    panels = (("rle", "RLE (log2)", 0, 0.05), ("nuse", "NUSE", 1, NUSE_LIMIT - 0.99))
    for axes, (name, label, ideal, least) in zip(grid[:, 0], panels, strict=False):
        axes.axhline(ideal, color=LIGHT_GREY, linewidth=0.8, zorder=0)
        _boxes(axes, distributions, name, flagged)
        low, high = axes.get_ylim()
        axes.set(ylabel=label, ylim=(min(low, ideal - least / 2), max(high, ideal + least)))
    if rows > 1:
        grid[1, 0].axhline(NUSE_LIMIT, color=GREY, linewidth=0.8, linestyle="--", zorder=3)
    _finish(figure, grid[-1, 0], qc)
    return figure


def _flagged(qc: QualityTables) -> np.ndarray:
    return qc.arrays["flagged"].to_numpy(bool)


def _boxes(axes: Axes, distributions: pd.DataFrame, name: str, flagged: np.ndarray) -> None:
    least, lower, median, upper, most = (
        distributions[f"{name}_p{percent}"].to_numpy(float) for percent in PERCENTILES
    )
    n = len(median)
    x = np.arange(1, n + 1)
    if n <= MOST_BOXES:
        width = min(36, 380 / n)  # points
        axes.vlines(x, least, most, np.where(flagged, RED, BLUE).tolist(), linewidth=0.8)
        axes.vlines(x, lower, upper, np.where(flagged, RED, SKY).tolist(), linewidth=width)
        axes.plot(x, median, "_", color=INK, markersize=width, markeredgewidth=1.2)
    else:
        axes.fill_between(x, least, most, step="mid", color=SKY, alpha=0.35, linewidth=0)
        axes.fill_between(x, lower, upper, step="mid", color=SKY, linewidth=0)
        axes.plot(x, median, ".", color=INK, markersize=1.5)
        axes.vlines(x[flagged], lower[flagged], upper[flagged], RED, linewidth=1)
        axes.plot(x[flagged], median[flagged], "D", color=RED, markersize=3.5)
    axes.set_xlim(0.4 - n / 200, n + 0.6 + n / 200)
    axes.locator_params(axis="y", nbins=5)


def _name_room(samples: pd.Series) -> float:
    """Inches below the axes."""
    names = [short(name) for name in samples]
    if len(names) > MOST_NAMED or not must_stand_upright(names):
        return 0.3
    return 0.07 * max(map(len, names))


def _finish(figure: Figure, axes: Axes, qc: QualityTables) -> None:
    samples, flagged = qc.arrays["sample"], _flagged(qc)
    if len(samples) <= MOST_NAMED:
        names = [short(name) for name in samples]
        rotation = 90 if must_stand_upright(names) else 0
        axes.set_xticks(np.arange(len(names)) + 1, names, rotation=rotation)
        for label, marked in zip(axes.get_xticklabels(), flagged, strict=True):
            label.set(color=RED if marked else INK, fontweight="bold" if marked else "normal")
    else:
        axes.set_xlabel(f"{qc.unit.title()}, by its row in the table")
    if flagged.any():
        keys = [Line2D([], [], color=colour, linewidth=5) for colour in (SKY, RED)]
        legend_above(figure, keys, ["Not flagged", "Flagged by any rule"])
