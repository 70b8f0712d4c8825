"""What the figures of the evaluation share."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from celweave.report.method_names import method_label
from celweave.report.style import INK, LIGHT_GREY, WIDTH, legend_above, method_colour, new_figure

MOST_POINTS = 1_900  # in one cloud


def panels(count: int, x_label: str, y_label: str, height: float = 2.3) -> tuple[Figure, list[Any]]:
    """Panels on common axes, in the fullest grid of at most five columns."""
    rows = 1 if count <= 3 else 2
    cols = ceil(count / rows)
    width = min(WIDTH, 4.5 * cols + 1)
    figure, grid = new_figure(
        rows, cols, width, max(3.2, rows * height), sharex=True, sharey=True, squeeze=False
    )
    for spare in range(count, rows * cols):
        grid.flat[spare].remove()
        grid.flat[spare - cols].tick_params(labelbottom=True)
    grid[0, 0].locator_params(nbins=4)
    figure.supxlabel(x_label, fontsize=9)
    figure.supylabel(y_label, fontsize=9)
    return figure, list(grid.flat[:count])


def cloud(axes: Any, x: np.ndarray, y: np.ndarray, most: int = MOST_POINTS) -> None:
    """Evenly thinned points about a line at zero."""
    step = max(1, ceil(len(x) / most))
    style = {"markersize": 1.6, "markeredgewidth": 0, "alpha": 0.7, "color": LIGHT_GREY}
    axes.plot(x[::step], y[::step], "o", **style)
    zero_line(axes)


def zero_line(axes: Any) -> None:
    axes.axhline(0, color=INK, linewidth=0.6)


def about_zero(axes: Any, values: Iterable[np.ndarray], share: float = 0.99) -> None:
    """Limits that hold this share of the values, with zero in the middle."""
    sizes = np.abs(np.concatenate([np.ravel(part) for part in values]))
    sizes = sizes[np.isfinite(sizes)]
    reach = max(0.01, 1.1 * np.quantile(sizes, share)) if len(sizes) else 1
    axes.set_ylim(-reach, reach)


def method_legend(figure: Figure, methods: Sequence[str]) -> None:
    handles = [Line2D([], [], color=method_colour(method), linewidth=2.5) for method in methods]
    legend_above(figure, handles, [method_label(method) for method in methods])
