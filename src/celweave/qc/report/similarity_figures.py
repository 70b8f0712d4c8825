"""How alike the arrays are: their correlations and their principal components."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from celweave.numerics.colours import CATEGORY_COLOURS, category_colour
from celweave.qc.scan_dates import scan_days
from celweave.qc.tables import QualityTables
from celweave.report.style import (
    BLUE,
    GREY,
    INK,
    LIGHT_GREY,
    MARKERS,
    RED,
    SEQUENTIAL,
    WIDTH,
    new_figure,
    short,
)

MOST_NAMED = 48
MOST_CLASSES = 16
MOST_COLOURINGS = 4
MOST_CALLED_OUT = 6
_TICKS = np.array([-0.5, 0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9999])


class Colouring(NamedTuple):
    title: str
    numeric: bool
    values: Sequence


def _stretched(r: np.ndarray) -> np.ndarray:
    """Arrays correlate closely, so the scale opens out towards 1."""
    return -np.log10(np.maximum(1 - r, 1e-4))


def can_compare(qc: QualityTables) -> bool:
    """Whether the arrays vary enough for these figures."""
    return "PC2" in qc.pca and bool(qc.correlation.iloc[:, 1:].notna().any(axis=None))


def correlation_figure(qc: QualityTables) -> Figure:
    matrix = qc.correlation.iloc[:, 1:].to_numpy(float)
    arrays = qc.arrays.set_index("sample", drop=False).loc[qc.correlation["sample"]]
    n = len(matrix)
    room = 0.065 * max(
        len(short(name)) for name in arrays["sample" if n <= MOST_NAMED else "group"]
    )
    side = float(np.clip(2.4 + 0.11 * n, 3, 5.8))
    figure, axes = new_figure(width=min(WIDTH, side + room + 1.7), height=side + room + 0.3)
    values = np.where(np.eye(n, dtype=bool), np.nan, _stretched(matrix))
    # With fewer pixels than arrays, picking the nearest would skip some arrays altogether.
    picture = axes.imshow(values, cmap=SEQUENTIAL, interpolation="none" if n < 600 else "hanning")
    bar = figure.colorbar(picture, label="Pearson correlation", shrink=0.7)
    low, high = picture.get_clim()
    ticks = _TICKS[(_stretched(_TICKS) >= low) & (_stretched(_TICKS) <= high)]
    if len(ticks) < 3:
        ticks = np.asarray(MaxNLocator(5).tick_values(1 - 10**-low, 1 - 10**-high))
        ticks = ticks[(_stretched(ticks) >= low) & (_stretched(ticks) <= high)]
    bar.set_ticks(_stretched(ticks).tolist(), labels=[f"{tick:.6g}" for tick in ticks])

    groups, flagged = arrays["group"].to_numpy(), arrays["flagged"].to_numpy(bool)
    edges = np.r_[0, np.flatnonzero(groups[1:] != groups[:-1]) + 1, n]
    if len(edges) <= min(n, MOST_NAMED):
        for draw in (axes.hlines, axes.vlines):
            draw(edges[1:-1] - 0.5, -0.5, n - 0.5, "white", linewidth=1)
    if n <= MOST_NAMED:
        _name_both_axes(axes, np.arange(n), list(arrays["sample"]), np.flatnonzero(flagged))
    else:
        large = np.diff(edges) >= n / MOST_NAMED
        large &= groups[edges[:-1]] != ""
        middles = (edges[:-1] + edges[1:] - 1) / 2
        _name_both_axes(axes, middles[large], list(groups[edges[:-1]][large]), marked=[])
        axes.set_xlabel(f"{n:,} {qc.unit}s")
        marks = np.flatnonzero(flagged)
        axes.plot(marks, np.full(len(marks), -0.5 - n / 70), "v", color=RED, clip_on=False)
    axes.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    return figure


def _name_both_axes(
    axes: Axes, places: np.ndarray, names: list[str], marked: Iterable[int]
) -> None:
    axes.set_xticks(places, [short(name) for name in names], rotation=90)
    axes.set_yticks(places, [short(name) for name in names])
    axes.tick_params(length=0, labelsize=8 if len(names) <= 36 else 7)
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        for k in marked:
            labels[k].set(color=RED, fontweight="bold")


def colourings(qc: QualityTables) -> dict[str, Colouring]:
    """By the name of each column, the most telling first."""
    if not qc.has("summary"):
        return {"group": Colouring("group", False, [group or None for group in qc.arrays["group"]])}
    found, days = {}, scan_days(list(qc.arrays["scan_date"]))
    for name, kind in qc.pca_columns[["column", "kind"]].to_numpy():
        numeric = kind == "number"
        values = qc.summary.numeric[name] if numeric else qc.summary.categorical[name]
        found[name] = Colouring(name, numeric, values)
        if values == days and len(set(days)) > MOST_CLASSES:
            dates = pd.to_datetime(pd.Series(days))
            elapsed = list((dates - dates.min()).dt.days)
            found[name] = Colouring("days after the first scan", True, elapsed)
    return found


def telling(known: Mapping[str, Colouring]) -> list[Colouring]:
    """The first few that are neither constant nor identifiers."""

    def tells(colouring: Colouring) -> bool:
        distinct = len(set(colouring.values))
        return distinct > 1 and (colouring.numeric or distinct < max(len(colouring.values), 5))

    return list(filter(tells, known.values()))[:MOST_COLOURINGS]


def pca_figure(qc: QualityTables, panels: Sequence[Colouring]) -> Figure:
    """With no colouring there is one plain panel. One left over shows the components' sizes."""
    arrays, shares = qc.arrays, qc.summary.variance_shares if qc.has("summary") else []
    labels = [f"PC{k} ({share:.0%})" for k, share in enumerate(shares, 1)] or ["PC1", "PC2"]
    count = max(1, len(panels))
    across, down = min(2, count), (count + 1) // 2
    width, height = (6.5, 4.2) if count == 1 else (WIDTH, 2.9 * down + 0.3)
    figure, grid = new_figure(down, across, width, height, squeeze=False)
    x, y = qc.pca["PC1"].to_numpy(), qc.pca["PC2"].to_numpy()
    size = float(np.clip(1400 / len(x), 5, 40))
    flagged = np.flatnonzero(arrays["flagged"])
    for k, axes in enumerate(grid.flat):
        if k >= count:
            _scree(axes, shares)
            continue
        if not panels:
            axes.scatter(x, y, size, BLUE, linewidths=0)
        else:
            title, numeric, values = panels[k]
            axes.set_title(short(title, 36))
            draw = colour_by_number if numeric else colour_by_class
            draw(axes, x, y, size, values)
        axes.scatter(x[flagged], y[flagged], 2.5 * size + 35, "none", edgecolors=RED, linewidths=1)
        axes.margins(0.1)
        axes.locator_params(nbins=4)
        axes.set(xlabel=labels[0], ylabel=labels[1])
    if len(flagged) <= MOST_CALLED_OUT:
        _call_out(grid[0, 0], x, y, {int(i): arrays["sample"].iloc[i] for i in flagged})
    return figure


def _scree(axes: Axes, shares: Sequence[float]) -> None:
    axes.bar([f"PC{k + 1}" for k in range(len(shares))], 100 * np.array(shares), color=GREY)
    axes.set(title="Size of the components", ylabel="Variance (%)")
    axes.locator_params(axis="y", nbins=4)


def colour_by_number(
    axes: Axes, x: np.ndarray, y: np.ndarray, size: float, values: Sequence
) -> None:
    numbers = np.array(values, dtype=float)
    known = ~np.isnan(numbers)
    axes.scatter(x[~known], y[~known], size, LIGHT_GREY, linewidths=0)
    points = axes.scatter(x[known], y[known], size, numbers[known], cmap=SEQUENTIAL, linewidths=0)
    axes.figure.colorbar(points, cax=axes.inset_axes((1.04, 0.1, 0.04, 0.8)))


def colour_by_class(
    axes: Axes, x: np.ndarray, y: np.ndarray, size: float, values: Sequence
) -> None:
    sizes = Counter(value for value in values if value is not None)
    classes = sorted(name for name, _ in sizes.most_common(MOST_CLASSES))
    codes = np.array([classes.index(value) if value in classes else -1 for value in values])
    looks = [
        (k, short(name, 22), category_colour(k % len(CATEGORY_COLOURS)), MARKERS[k % 7])
        for k, name in enumerate(classes)
    ]
    rest = [(-1, "(other)" if len(sizes) > len(classes) else "(blank)", LIGHT_GREY, ".")]
    rest = rest if (codes < 0).any() else []
    keys = {}
    for code, _, colour, marker in rest + looks:
        style: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "linestyle": "",
            "markeredgewidth": 0,
        }
        axes.plot(x[codes == code], y[codes == code], markersize=size**0.5, **style)
        keys[code] = Line2D([], [], markersize=6, **style)
    axes.legend(
        [keys[look[0]] for look in looks + rest],
        [look[1] for look in looks + rest],
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        fontsize=8 if len(keys) <= 10 else 7,
        labelspacing=0.25,
        handletextpad=0.1,
        borderaxespad=0,
    )


def _call_out(axes: Axes, x: np.ndarray, y: np.ndarray, names: Mapping[int, str]) -> None:
    """Name points, on the side towards the middle; a name moves a line to clear another."""
    across, up = (x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)
    line = 0.075  # of the points' height
    taken: list[float] = []
    for i, name in names.items():
        inwards = 1 if up[i] < 0.5 else -1
        lift = 0
        while any(abs(up[i] + lift * line - other) < line for other in taken):
            lift += inwards
        taken.append(up[i] + lift * line)
        side, offset = ("right", -9) if across[i] > 0.5 else ("left", 9)
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 6}
        leader["relpos"] = (float(side == "right"), 0.5)
        axes.annotate(
            short(name, 18),
            (x[i], y[i]),
            (offset, 11 * lift),
            textcoords="offset points",
            ha=side,
            va="center",
            size=8,
            color=INK,
            in_layout=False,
            arrowprops=leader if lift else None,
        )
