"""Pairs on which Pearson and the biweight disagree, and the samples responsible."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from celweave.report.style import GREY, INK, RED, WIDTH, must_stand_upright, new_figure, short

SHOWN_PAIRS, COLUMNS = 8, 4
NAMED_SAMPLES = 40  # more bars than this would leave no room for their names


def pairs_figure(points: pd.DataFrame) -> Figure:
    pairs = [pair for _, pair in points.groupby("rank")][:SHOWN_PAIRS]
    cols = min(len(pairs), COLUMNS)
    rows = ceil(len(pairs) / cols)
    figure, grid = new_figure(rows, cols, WIDTH * cols / COLUMNS, 2.35 * rows, squeeze=False)
    for axes in grid.flat[len(pairs) :]:
        axes.remove()
    for axes, pair in zip(grid.flat, pairs, strict=False):
        first, responsible = pair.iloc[0], pair["responsible"].to_numpy(bool)
        kept, culprits = pair[~responsible], pair[responsible]
        spread = (kept[["x", "y"]].max() - kept[["x", "y"]].min()).clip(lower=1e-12)
        distance = ((culprits[["x", "y"]] - kept[["x", "y"]].median()) / spread).abs().sum(axis=1)
        furthest_first = list(culprits["sample"].iloc[np.argsort(-distance.to_numpy())])
        size = 4 if len(pair) < 100 else 2.5
        axes.plot(kept["x"], kept["y"], "o", color=INK, ms=size, mew=0, alpha=0.6)
        axes.plot(culprits["x"], culprits["y"], "x", color=RED, ms=6, mew=1.5)
        values = f"Pearson {first['pearson']:.2f}, biweight {first['biweight']:.2f}"
        axes.set_title(f"{values.replace('-', '−')}\n{_names(furthest_first)}", size=8)
        axes.set_xlabel(short(first["source_symbol"] or first["source"], 22), size=8)
        axes.set_ylabel(short(first["target_symbol"] or first["target"], 22), size=8)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.margins(0.08)
    return figure


def _names(samples: list[str]) -> str:
    if len(samples) > 1:
        return f"× {short(samples[0], 14)} and {len(samples) - 1} more"
    return f"× {short(samples[0], 24)}" if samples else "No single sample stands out"


def samples_figure(arrays: pd.DataFrame) -> Figure:
    """In a large study, the samples that are most often responsible."""
    shown = arrays if len(arrays) <= NAMED_SAMPLES else arrays.nlargest(NAMED_SAMPLES, "pairs")
    names = [short(name) for name in shown["sample"]]
    upright = must_stand_upright(names)
    room_for_names = 0.06 * max(map(len, names)) if upright else 0
    figure, axes = new_figure(height=2.4 + room_for_names)
    axes.bar(range(len(shown)), shown["share"], 0.7, color=np.where(shown["suspect"], RED, GREY))
    axes.set_xticks(range(len(shown)), names, rotation=90 if upright else 0)
    axes.set(ylabel="Share of flagged pairs", xlim=(-0.7, len(shown) - 0.3))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
