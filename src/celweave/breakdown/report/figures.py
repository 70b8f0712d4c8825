"""The figures of Owen's study, and of the questions that it left open."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from celweave.numerics.colours import CATEGORY_COLOURS
from celweave.report import style
from celweave.report.style import GREY, INK, LIGHT_GREY, RED, new_figure

DISTRIBUTIONS = {"normal": "No outliers", "one_wild": "One outlier", "random20": "20% outliers"}
# name: label, colour, marker
ESTIMATORS = {
    "biweight_0.1": ("Biweight 0.1", CATEGORY_COLOURS[2], "o"),
    "biweight_0.2": ("Biweight 0.2", CATEGORY_COLOURS[0], "s"),
    "biweight_0.4": ("Biweight 0.4", CATEGORY_COLOURS[1], "D"),
    "pearson": ("Pearson", INK, "x"),
}
BIWEIGHTS = list(ESTIMATORS)[:3]
OWEN_SIZES = [20, 50, 100, 500]
SHOWN_RHO = 0.8
_CELL = 0.88  # of a unit square; the rest is the gap between cells


def estimates_figure(estimates: pd.DataFrame, distribution: str) -> Figure:
    """Her figures 3.1 to 3.9, three at a time: all sizes, the smallest and the largest."""
    shown = (estimates["distribution"] == distribution) & (estimates["rho"] == SHOWN_RHO)
    figure, axes = new_figure(1, 3, height=3.1, sharey=True, gridspec_kw={"wspace": 0.08})
    panels = {"All four sizes": OWEN_SIZES, "20 samples": [20], "500 samples": [500]}
    for panel, (title, sizes) in zip(axes, panels.items(), strict=True):
        values = estimates.loc[shown & estimates["n"].isin(sizes), list(ESTIMATORS)].to_numpy().T
        low = np.floor(10 * min(values.min(), SHOWN_RHO - 0.05)) / 10
        high = np.ceil(10 * max(values.max(), SHOWN_RHO + 0.05)) / 10
        _scatter_matrix(panel, (values - low) / (high - low), (SHOWN_RHO - low) / (high - low))
        panel.set_title(f"{title}: cells span {low:zg} to {high:g}".replace("-", "−"), size=9)
    return figure


def _scatter_matrix(axes: Axes, values: np.ndarray, truth: float) -> None:
    """Sixteen cells in one panel, which draws ten times as fast as sixteen panels."""
    count = len(values)
    agreement = np.corrcoef(values)
    for row, column in product(range(count), repeat=2):
        left, bottom = column, count - 1 - row
        if row > column:
            x, y = left + _CELL * values[column], bottom + _CELL * values[row]
            axes.plot(x, y, "o", ms=1.2, mew=0, color=INK, alpha=0.4, rasterized=True)
        elif row < column:
            text = f"{agreement[row, column]:z.2f}".replace("-", "−")
            axes.text(left + _CELL / 2, bottom + _CELL / 2, text, ha="center", va="center")
        else:
            heights, edges = np.histogram(values[row], bins=24, range=(0, 1))
            tops = bottom + 0.95 * _CELL * heights / heights.max()
            colour = list(ESTIMATORS.values())[row][1]
            axes.stairs(tops, left + _CELL * edges, baseline=bottom, fill=True, color=colour)
    corners = np.arange(count)
    axes.vlines(corners + _CELL * truth, corners[::-1], corners[::-1] + _CELL, color=RED, lw=0.9)
    square = _CELL * np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [np.nan, np.nan]])
    frames = np.concatenate([square + corner for corner in product(corners, repeat=2)])
    axes.plot(*frames.T, color=LIGHT_GREY, lw=0.5, zorder=0)
    labels = [label.replace(" ", "\n") for label, _, _ in ESTIMATORS.values()]
    axes.set_xticks(corners + _CELL / 2, labels)
    axes.set_yticks(corners + _CELL / 2, labels[::-1])
    axes.set(xlim=(-0.03, count - 0.09), ylim=(-0.03, count - 0.09), frame_on=False)
    axes.tick_params(length=0)


def bias_figure(study: pd.DataFrame) -> Figure:
    """Her figures 3.10 to 3.12: bias on a common scale, and magnified below."""
    rows = study[study["n"].isin(map(str, OWEN_SIZES))]
    figure, axes = new_figure(2, 3, height=5.0, sharex=True)
    close = {"normal": list(ESTIMATORS), "one_wild": BIWEIGHTS, "random20": BIWEIGHTS[1:]}
    for column, (distribution, title) in enumerate(DISTRIBUTIONS.items()):
        whole, magnified = axes[:, column]
        part = rows[rows["distribution"] == distribution]
        _biases(whole, part, list(ESTIMATORS))
        _biases(magnified, part, close[distribution])
        whole.set(title=title, ylim=(min(-0.9, rows["bias"].min() - 0.05), 0.1))
        magnified.set_xticks(range(len(OWEN_SIZES)), map(str, OWEN_SIZES))
        magnified.set_xlabel("Samples")
    axes[0, 0].set_ylabel("Bias")
    axes[1, 0].set_ylabel("Bias, on each panel's own scale")
    style.legend_above(figure, *axes[0, 0].get_legend_handles_labels())
    return figure


def _biases(axes: Axes, rows: pd.DataFrame, names: list[str]) -> None:
    axes.axhline(0, color=LIGHT_GREY, lw=0.8)
    for name in names:
        label, colour, marker = ESTIMATORS[name]
        part = rows[rows["estimator"] == name]
        x = np.searchsorted(OWEN_SIZES, part["n"].astype(int))
        shift = 0.16 * (list(ESTIMATORS).index(name) - 1.5)
        axes.plot(x + shift, part["bias"], marker, color=colour, ms=3.5, label=label)
    axes.yaxis.set_major_locator(MaxNLocator(4))


def limits_figure(limits: pd.DataFrame, own_size: int | None = None) -> Figure:
    figure, (scattered, clustered, precision) = new_figure(1, 3, height=3.5, sharex=True)
    for name in BIWEIGHTS:
        label, colour, marker = ESTIMATORS[name]
        part = limits[limits["estimator"] == name]
        look = {"color": colour, "marker": marker, "ms": 3.5}
        scattered.plot(part["n"], part["scattered_share"], label=label, clip_on=False, **look)
        clustered.plot(part["n"], part["clustered_share"], clip_on=False, **look)
        errors = 2 * part["precision_se"]
        precision.errorbar(part["n"], part["precision"], errors, elinewidth=0.8, **look)
        dotted = {"color": colour, "lw": 0.8, "ls": ":"}
        scattered.axhline(part["breakdown"].iloc[0], **dotted)
        clustered.axhline(part["breakdown"].iloc[0], **dotted)
        precision.axhline(part["precision_limit"].iloc[0], **dotted)
    scattered.set(title="Scattered outliers", ylabel="Share of samples withstood", ylim=(0, 0.5))
    clustered.set(title="Clustered outliers", ylabel="Share of samples withstood", ylim=(0, 0.5))
    precision.set(title="No outliers", ylabel="Precision, relative to Pearson", ylim=(0, 1.1))
    scattered.set_xscale("log")
    ticks = [n for n in (10, 20, 50, 100, 500, 2000, 10_000) if n <= limits["n"].max()]
    scattered.set_xticks(ticks, [f"{n:,}" for n in ticks])
    for axes in (scattered, clustered, precision):
        axes.set_xlabel("Samples")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if own_size:
            label = f"This study ({own_size:,} samples)"
            axes.axvline(own_size, color=GREY, lw=5, alpha=0.25, zorder=0, label=label)
    style.legend_above(figure, *scattered.get_legend_handles_labels())
    return figure
