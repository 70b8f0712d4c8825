"""Genes against traits."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from celweave.report.style import BLUE, LIGHT_GREY, RED, WIDTH, new_figure, short
from celweave.traits.tables import FDR, TraitTables

MOST_PANELS = 6
_ACROSS = 3


def comparison_name(row: pd.Series) -> str:
    return (
        f"{row['trait']}: {row['level']} against {row['versus']}" if row["level"] else row["trait"]
    )


def clearest(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Those with the most significant genes first."""
    return comparisons.sort_values("significant", ascending=False, kind="stable")


def volcano_figure(traits: TraitTables, comparisons: pd.DataFrame) -> Figure:
    """A panel for each of the clearest among these rows of `traits.comparisons`."""
    shown = clearest(comparisons).head(MOST_PANELS)
    across, down = min(len(shown), _ACROSS), ceil(len(shown) / _ACROSS)
    width = min(WIDTH, 4.5 * across)
    figure, grid = new_figure(down, across, width, 3 * down, squeeze=False)
    for axes, (row, comparison) in zip(grid.flat, shown.iterrows(), strict=False):
        _volcano(axes, traits.genes_of(row), comparison)
    for axes in grid.flat[len(shown) :]:
        axes.set_axis_off()
    return figure


def _volcano(axes: Axes, genes: pd.DataFrame, comparison: pd.Series) -> None:
    effect = genes["effect"].to_numpy(float)
    height = -np.log10(np.maximum(genes["p"].to_numpy(float), np.finfo(float).tiny))
    kind = np.where(genes["q"] <= FDR, np.sign(effect), 0)
    for sign, colour in [(0, LIGHT_GREY), (-1, BLUE), (1, RED)]:
        x, y = effect[kind == sign], height[kind == sign]
        axes.plot(x, y, ".", color=colour, markersize=3, markeredgewidth=0, rasterized=True)
    if comparison["level"]:
        meaning = f"{short(comparison['level'], 18)} less {short(comparison['versus'], 18)}"
    else:
        meaning = "Highest level less lowest" if genes["t"].isna().all() else "Change for each unit"
    axes.set(title=short(comparison["trait"], 32), xlabel=meaning, ylabel="−log10 p")
    axes.locator_params(nbins=4)
