"""Figures of the modules: the soft threshold, the tree, eigengenes, traits and hubs."""

from itertools import count
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from celweave.correlation.stored import Correlations
from celweave.network.graph import edge_ends, hub_table, node_labels, technical_modules
from celweave.network.kinds import COEXPRESSION, SUBGROUP, TECHNICAL
from celweave.network.tables import NetworkTables
from celweave.network.tree.dendrogram import Tree
from celweave.network.tree.power import GOOD_FIT, POWERS
from celweave.numerics.colours import category_colour, module_colour
from celweave.report.style import (
    BLUE,
    DIVERGING,
    GREY,
    INK,
    LIGHT_GREY,
    RED,
    SEQUENTIAL,
    WIDTH,
    legend_above,
    new_figure,
    short,
)

MOST_RINGS = 36
HOLDS = 0.2  # the stability below which a set seldom recurs
LINKED = 0.5  # the least correlation of two hubs that a ring draws
_MOST_TICKS, _MOST_STRIPS, _MOST_KEYED = 60, 4, 8
Traits = dict[str, list[Any]]  # each sample's label or number, or None
_HUB_COLUMNS = 3


def soft_threshold_figure(network: NetworkTables) -> Figure:
    fits = network.soft_threshold
    figure, (fit, mean) = new_figure(1, 2, height=3)
    fit.plot(fits["power"], -np.sign(fits["slope"]) * fits["r_squared"], "o-", color=BLUE)
    fit.axhline(GOOD_FIT, color=GREY, linestyle=":")
    fit.set(ylabel="Scale-free fit (signed R²)", ylim=(-1.03, 1.03))
    mean.plot(fits["power"], fits["mean_connectivity"], "o-", color=BLUE)
    connected = fits["mean_connectivity"].any()  # not if every correlation is undefined
    mean.set(ylabel="Mean connectivity", yscale="log" if connected else "linear")
    used = [network.module_summary.power] if network.has("module_summary") else []
    for axes in (fit, mean):
        for power in used:
            axes.axvline(power, color=RED, linewidth=1)
        axes.set(xlabel="Power", xticks=range(0, int(max(*POWERS, *used)) + 1, 4))
    return figure


def dendrogram_figure(network: NetworkTables) -> Figure:
    children = network.dendrogram[["left", "right"]].to_numpy()
    heights, labels = network.dendrogram["height"].to_numpy(), network.nodes["module"].to_numpy()
    genes, order = len(labels), Tree(children, heights).leaf_order()
    x = np.argsort(order).tolist()
    for left, right in children.tolist():
        x.append((x[left] + x[right]) / 2)
    # Leaves hang a little below their merge, or they would blacken the whole panel.
    hanging = heights[:, None] - 0.04 * (np.ptp(heights) or 0.1)
    feet = np.where(children < genes, hanging, heights[np.maximum(children - genes, 0)])
    ends, gap = np.array(x)[children], np.full(genes - 1, np.nan)
    path_x = np.column_stack([ends[:, 0], ends[:, 0], ends[:, 1], ends[:, 1], gap])
    path_y = np.column_stack([feet[:, 0], heights, heights, feet[:, 1], gap])

    figure, (top, bands) = new_figure(2, 1, height=4.2, sharex=True, height_ratios=[6, 1])
    width = float(np.clip(300 / genes, 0.15, 0.8))
    top.plot(path_x.ravel(), path_y.ravel(), color=INK, linewidth=width, rasterized=True)
    top.set(ylabel="1 − topological overlap", xticks=[])
    top.spines["bottom"].set_visible(False)
    rows = {"Modules": labels}
    if network.has("module_summary"):
        rows = {"Tree cut": _recoloured(np.array(network.module_summary.unmerged), labels), **rows}
        bands.axhline(0.5, color="white", linewidth=2)
    bands.imshow(_colours(np.array(list(rows.values()))[:, order]), aspect="auto")
    bands.set_yticks(range(len(rows)), list(rows))
    bands.set_xlabel(f"{genes:,} genes")
    bands.spines[:].set_visible(False)
    return figure


def module_stability_figure(network: NetworkTables) -> Figure:
    modules, inner = network.modules, network.submodules
    figure, axes = new_figure(width=min(WIDTH, 3.5 + 0.25 * len(modules)), height=3)
    for kind, colour in {COEXPRESSION: BLUE, SUBGROUP: RED, TECHNICAL: GREY}.items():
        if len(own := modules[modules["kind"] == kind]):
            axes.bar(own["module"], own["stability"], color=colour, alpha=0.6, label=kind)
    axes.plot(inner["module"], inner["stability"], ".", color=INK, markersize=3)
    axes.axhline(HOLDS, color=GREY, linestyle=":")
    axes.set(xlabel="Module", ylabel="Stability", ylim=(0, 1), xlim=(0.2, len(modules) + 0.8))
    axes.locator_params("x", integer=True, min_n_ticks=1)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def followed_traits(network: NetworkTables, traits: Traits) -> Traits:
    """The few of these that the modules follow most clearly, the clearest first."""
    tested = network.module_traits.sort_values("p", kind="stable")["trait"].unique()
    return {name: traits[name] for name in [n for n in tested if n in traits][:_MOST_STRIPS]}


def eigengene_figure(network: NetworkTables, traits: Traits) -> Figure:
    """The samples are in the order of the first strip of traits."""
    table, strips = network.eigengenes, pd.DataFrame(followed_traits(network, traits))
    if len(strips):
        strips = strips.sort_values(list(strips), kind="stable")
        table = table.loc[strips.index]
    names = table["sample"].tolist()
    values = table.drop(columns="sample").to_numpy().T * np.sqrt(len(names) - 1)
    figure, axes = module_map(values, network.modules["genes"], names, 3, "Standard deviations")
    axes.set_xlabel(f"{len(names):,} samples")
    if len(strips):
        _add_strips(figure, axes, strips)
    return figure


def _add_strips(figure: Figure, axes: Axes, strips: pd.DataFrame) -> None:
    """A row of colours above the heat map for each trait, and the key to them."""
    rows, key, used = [], [], 0
    for name, column in strips.items():
        if pd.api.types.is_numeric_dtype(column):
            low, high, shades = column.min(), column.max(), colormaps[SEQUENTIAL]
            rows.append(shades(((column - low) / (high - low)).to_numpy()))
            entries = [(f"{low:.3g}", shades(0.0)), (f"{high:.3g}", shades(1.0))]
        else:
            codes, levels = pd.factorize(column, sort=True)
            colours = to_rgba_array([*(category_colour(used + i) for i in range(len(levels))), "w"])
            rows.append(colours[codes])
            used += len(levels)
            entries = list(zip(levels, colours, strict=False)) if len(levels) <= _MOST_KEYED else []
        key += [(f"{short(name, 14)}: {short(text, 16)}", colour) for text, colour in entries]
    figure.set_figheight(figure.get_figheight() + 0.17 * len(rows) + 0.2 * ceil(len(key) / 4))
    share = 0.17 * len(rows) / max(0.6, figure.get_figheight() - 2)
    above = axes.inset_axes((0, 1.02, 1, share))
    above.imshow(np.array(rows), aspect="auto")
    above.set_yticks(range(len(rows)), [short(name, 16) for name in strips])
    above.tick_params(length=0, labelbottom=False)
    above.spines[:].set_visible(False)
    if key:
        legend_above(figure, [Patch(color=colour) for _, colour in key], [text for text, _ in key])


def hub_figure(network: NetworkTables, matrix: Correlations | None = None) -> Figure:
    """A ring for each of the largest modules. A consensus has no `matrix`, only its edges."""
    hubs = hub_table(network.nodes).query(f"module <= {MOST_RINGS}")
    modules = hubs.groupby("module")
    cell = hubs["module"].to_numpy() - 1
    columns = min(_HUB_COLUMNS, modules.ngroups)
    rows = ceil(modules.ngroups / columns)
    turn = (modules.cumcount() + 0.5) / modules["gene"].transform("size")
    ring = 1j * np.exp(-2j * np.pi * turn.to_numpy())
    # In inches: wide enough for a name on either side.
    centres = (cell % columns + 0.5) * WIDTH / _HUB_COLUMNS - 1j * (cell // columns + 0.55) * 1.3
    places = centres + 0.33 * ring.real + 0.44j * ring.imag

    figure, axes = new_figure(width=columns * WIDTH / _HUB_COLUMNS, height=1.3 * rows)
    figure.set_layout_engine("none")
    axes.set_position((0, 0, 1, 1))
    axes.set(xlim=(0, figure.get_figwidth()), ylim=(-1.3 * rows, 0))
    axes.set_axis_off()
    if matrix is None:
        a, b = edge_ends(hubs, network.edges)
        inside = (a >= 0) & (b >= 0) & (cell[a] == cell[b])
        a, b = a[inside], b[inside]
    else:
        a, b = _linked(hubs.index.to_numpy(), cell, matrix)
    points = np.column_stack([places.real, places.imag])
    lines = np.stack([points[a], points[b]], axis=1)
    axes.add_collection(LineCollection(list(lines), colors=LIGHT_GREY, linewidths=0.5, zorder=1))
    axes.scatter(*points.T, 50 * hubs["kme"] ** 4 + 4, _colours(cell + 1))
    for (x, y), side, label in zip(points, ring.real, node_labels(hubs), strict=True):
        offset, align = (0.07, "left") if side > 0 else (-0.07, "right")
        axes.text(x + offset, y, short(label, 15), ha=align, va="center", size=7)
    technical = technical_modules(network)
    for module, first in zip(*np.unique(cell + 1, return_index=True), strict=True):
        centre = centres[first]
        title = f"Module {module}" + (" (technical)" if module in technical else "")
        axes.text(centre.real, centre.imag + 0.53, title, ha="center", weight="bold")
    return figure


def _linked(genes: np.ndarray, rings: np.ndarray, matrix: Correlations) -> tuple[np.ndarray, ...]:
    """The pairs within a ring that correlate. Few are edges, which list only a gene's strongest."""
    linked = np.zeros((len(genes), len(genes)), bool)
    order = np.argsort(genes)  # a file's rows are read in order
    for hub, gene in enumerate(genes):
        if len(others := order[(rings[order] == rings[hub]) & (order > hub)]):
            linked[hub, others] = np.abs(matrix[genes[others], gene : gene + 1][:, 0]) >= LINKED
    return np.nonzero(linked)


def module_map(
    values: np.ndarray, sizes: pd.Series, names: list[str], limit: float, unit: str
) -> tuple[Figure, Axes]:
    """A heat map with a row for each module."""
    ticks = [short(name) for name in names] if len(names) <= _MOST_TICKS else []
    height = (1.9 if ticks else 1.2) + 0.17 * min(len(values), _MOST_TICKS)
    figure, axes = new_figure(width=min(WIDTH, 3.5 + 0.45 * len(names)), height=height)
    image = axes.imshow(values, DIVERGING, aspect="auto", vmin=-limit, vmax=limit)
    figure.colorbar(image, label=unit, ticks=[-limit, 0, limit], aspect=6 * height)
    rows = np.arange(len(values))
    shown = rows[:: ceil(len(rows) / _MOST_TICKS)]
    axes.set_yticks(shown, [f"{row + 1} ({sizes.iloc[row]:,})" for row in shown])
    axes.set_ylabel("Module (genes)")
    axes.set_xticks(range(len(ticks)), ticks)
    axes.tick_params("x", labelrotation=90)
    axes.tick_params("y", length=0, pad=12)
    axes.spines[:].set_visible(False)
    beside, left = axes.get_yaxis_transform(), np.full(len(rows), -0.015)
    axes.scatter(left, rows, 40, _colours(rows + 1), marker="s", transform=beside, clip_on=False)
    return figure, axes


def _colours(modules: np.ndarray) -> np.ndarray:
    """The RGBA colour of each of these module numbers."""
    return to_rgba_array([module_colour(module) for module in range(modules.max() + 1)])[modules]


def _recoloured(unmerged: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Numbers for the branches, such that the largest in each module shares its colour."""
    numbers, spare = [0], count(labels.max() + 1)
    for branch in range(1, unmerged.max() + 1):
        module = labels[unmerged == branch].max()  # pruning leaves some of its genes with 0
        numbers.append(next(spare) if module in numbers else module)
    return np.array(numbers)[unmerged]
