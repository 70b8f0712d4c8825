"""Preservation, support and change."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from celweave.combination.choices import STRONG, WEAK
from celweave.combination.report.labels import label_dots
from celweave.combination.tables import CombinedTables
from celweave.network.report.module_figures import module_map
from celweave.network.report.trait_figures import MOST_NUMBERED, MOST_TRAITS
from celweave.network.tables import NetworkTables
from celweave.numerics.colours import module_colour
from celweave.report.style import (
    BLUE,
    GREY,
    INK,
    LIGHT_GREY,
    RED,
    SEQUENTIAL,
    WIDTH,
    new_figure,
    short,
)

MOST_PANELS = 12
_MOST_TICKS = 50  # modules along a side of the overlaps


def preservation_figure(result: CombinedTables) -> Figure:
    """A panel for each study in each other; with many, a row of dots for each."""
    pair = ["study", "tested_in"]
    groups = result.preservation.dropna(subset="z_summary").groupby(pair, sort=False)
    if len(groups) > MOST_PANELS:
        return _preservation_rows(result.preservation)
    figure, panels = _panels(len(groups), sharey=True)
    for axes, ((study, other), modules) in zip(panels, groups, strict=False):
        inner = result.submodule_preservation
        inner = inner[(inner["study"] == study) & (inner["tested_in"] == other)]
        axes.scatter(inner["genes"], inner["z_summary"], 6, LIGHT_GREY, linewidths=0)
        colours = [*map(module_colour, modules["module"])]
        axes.scatter(modules["genes"], modules["z_summary"], 24, colours, linewidths=0)
        for level in (WEAK, STRONG):
            axes.axhline(level, color=GREY, linestyle=":")
        axes.set(xscale="log", xlabel="Genes", ylabel="Zsummary")
        axes.set_title(f"{short(study, 16)} in {short(other, 16)}")
    weakest_first = [own.sort_values("z_summary") for _, own in groups]
    _number(figure, weakest_first, ["genes", "z_summary"])
    return figure


def _preservation_rows(table: pd.DataFrame) -> Figure:
    names = table["study"].map(short) + " in " + table["tested_in"].map(short)
    rows, labels = pd.factorize(names)
    figure, axes = new_figure(height=min(1 + 0.15 * len(labels), 18))
    axes.scatter(table["z_summary"], rows, 8, BLUE, alpha=0.5, linewidths=0)
    for level in (WEAK, STRONG):
        axes.axvline(level, color=GREY, linestyle=":")
    step = ceil(len(labels) / 110)
    axes.set_yticks(range(len(labels))[::step], labels[::step])
    axes.set(xlabel="Zsummary of each module", ylim=(len(labels) - 0.5, -0.5))
    return figure


def overlap_figure(result: CombinedTables, study: str, other: str) -> Figure:
    table = result.overlap
    table = table[(table["study"] == study) & (table["tested_in"] == other)]
    sizes = result.preservation.groupby("study")["module"].max()
    shares = np.zeros((sizes.get(study, 1), max(sizes.get(other, 1), *table["match"], 1)))
    shares[table["module"] - 1, table["match"] - 1] = table["jaccard"]
    figure, axes = new_figure(
        width=np.clip(2 + 0.15 * shares.shape[1], 5, WIDTH),
        height=np.clip(1 + 0.14 * len(shares), 4, 8),
    )
    colours = colormaps[SEQUENTIAL].reversed().with_extremes(bad="white")
    shares[shares == 0] = np.nan
    edges = (0.5, shares.shape[1] + 0.5, len(shares) + 0.5, 0.5)
    image = axes.imshow(shares, colours, aspect="auto", vmin=0, vmax=1, extent=edges)
    figure.colorbar(image, label="Jaccard index")
    axes.set(xlabel=f"Module of {short(other)}", ylabel=f"Module of {short(study)}")
    for axis, count in zip((axes.yaxis, axes.xaxis), shares.shape, strict=True):
        axis.set_ticks(range(1, count + 1, ceil(count / _MOST_TICKS)))
    axes.tick_params(labelsize=7)
    axes.grid(linewidth=0.4)
    image.set_zorder(1)  # above the grid
    return figure


def support_figure(network: NetworkTables, studies: int, nouns: str = "studies") -> Figure:
    counts = np.bincount(network.edges["support"].astype(int), minlength=studies + 1)
    figure, axes = new_figure(width=min(WIDTH, 4 + 0.1 * studies), height=2.6)
    axes.bar(range(len(counts)), counts, color=BLUE)
    axes.set(xlabel=f"{nouns.capitalize()} that support the edge", ylabel="Edges")
    axes.locator_params("x", integer=True)
    return figure


def tightness_figure(result: CombinedTables, network: NetworkTables) -> Figure:
    table = result.study_modules.pivot(index="module", columns="study", values="variance_explained")
    names = result.studies["study"].tolist()
    values, sizes = table[names].to_numpy(float), network.modules["genes"]
    figure, axes = module_map(values, sizes, names, 1, "Variance explained")
    axes.images[0].set(cmap=SEQUENTIAL, clim=(0, 1))
    if len(sizes) <= MOST_NUMBERED and len(names) <= MOST_TRAITS:
        for row, column in np.argwhere(np.isfinite(values)):
            text, colour = f"{values[row, column]:.2f}", INK if values[row, column] > 0.55 else "w"
            axes.text(
                column, row, text, ha="center", va="center", size=6.5, color=colour, in_layout=False
            )
    return figure


def changes_figure(result: CombinedTables, technical: list[int]) -> Figure:
    """The comparisons with the most change come first. The `technical` modules are hollow."""
    groups = result.changed_modules.groupby(["study", "versus"], sort=False)
    shown = sorted(groups, key=lambda group: -group[1]["changed"].sum())[:MOST_PANELS]
    figure, panels = _panels(len(shown))
    for axes, ((study, versus), modules) in zip(panels, shown, strict=False):
        axes.axline((0.5, 0.5), slope=1, color=GREY, linestyle=":")
        colours = np.where(modules["changed"], RED, GREY)
        faces = np.where(modules["module"].isin(technical), "white", colours)
        axes.scatter(modules["kme"], modules["kme_versus"], 18, faces, edgecolors=[*colours])
        axes.set(xlabel=f"Mean kME in {short(study)}", ylabel=f"Mean kME in {short(versus)}")
    _number(figure, [own.sort_values("p") for _, own in shown], ["kme", "kme_versus"])
    return figure


def _panels(count: int, sharey: bool = False) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(max(count, 1), 3)
    rows, width = ceil(max(count, 1) / columns), min(WIDTH, 4.5 * columns)
    height = rows * min(3.6, width / columns)
    figure, grid = new_figure(rows, columns, width, height, squeeze=False, sharey=sharey)
    for spare in grid.flat[count:]:
        spare.set_visible(False)
    return figure, list(grid.flat)


def _number(figure: Figure, tables: list[pd.DataFrame], place: list[str]) -> None:
    """The modules at the top of each table are the first to get room."""
    figure.draw_without_rendering()  # only the layout tells how far apart the dots are
    for axes, table in zip(figure.axes, tables, strict=False):
        drawn = table.dropna(subset=place)
        label_dots(axes, drawn[place].to_numpy(float), [*map(str, drawn["module"])])
