"""The look that all figures share. Colours are safe for colour-blind readers."""

import functools
import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogFormatter, LogLocator, NullLocator

from celweave.numerics.colours import CATEGORY_COLOURS

WIDTH = 9.0  # inches; the report shows a figure this wide at its full text width
INK, GREY, LIGHT_GREY = "#222222", "#777777", "#bbbbbb"
# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
METHOD_COLOURS = {
    "quantile": BLUE,
    "cyclic_loess": GREEN,
    "contrast": SKY,
    "scaling": ORANGE,
    "nonlinear": PINK,
    "none": GREY,
}
MARKERS = "osD^vP<X>*"
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a sample may be called $x$
    "text.usetex": False,
    "text.hinting": "no_hinting",  # as in the PDF; hinting takes a fifth of the drawing's time
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    "figure.dpi": 150,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # spares a search, at every draw, for room above the axes
    "axes.labelcolor": INK,
    "axes.edgecolor": "#555555",
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=list(CATEGORY_COLOURS)),
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.color": "#555555",
    "ytick.color": "#555555",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "image.interpolation": "nearest",
    "pdf.compression": 3,
}


def styled[**Arguments, Value](function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Decorates whatever makes figures, so that it runs in the report's style.

    The user's own matplotlib settings do not change a figure, and are left as they were.
    """

    @functools.wraps(function)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        with matplotlib.style.context(["default", _SETTINGS]):
            return function(*args, **kwargs)

    return in_style


class ReportFigure(Figure):
    """A figure that keeps its style whenever it is drawn, and shows in a notebook."""

    @styled
    def draw(self, renderer: RendererBase) -> None:
        # Ticks and their labels are only made now.
        for axes in self.axes:
            _plain_log_labels(axes)
        super().draw(renderer)

    @styled
    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=100)
        return picture.getvalue()


def new_figure(
    rows: int = 1,
    cols: int = 1,
    width: float = WIDTH,
    height: float | None = None,
    **options: Any,
) -> tuple[ReportFigure, Any]:
    """A figure and its axes, as from `Figure.subplots`, which takes the `options`.

    Sizes are in inches. Labels, colour bars and `figure.legend(loc="outside ...")` get room.
    Call it, and draw, within a function that is `styled`.
    """
    height = height or rows * min(3.6, 0.7 * width / cols + 0.5)
    figure = ReportFigure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, cols, **options)


def method_colour(method: str) -> str:
    return METHOD_COLOURS.get(method, INK)


def short(label: object, length: int = 24) -> str:
    """A label on one line, cut in the middle, since names often differ only at one end."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    if len(text) <= length:
        return text
    tail = (length - 1) // 2
    return f"{text[: length - 1 - tail]}…{text[len(text) - tail :]}"


def must_stand_upright(labels: Sequence[str]) -> bool:
    """Whether tick labels are too many or too long to lie side by side across a figure."""
    return len(labels) * (2 + max(map(len, labels))) > 120


def legend_above(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    """One legend for all panels. Labels are passed in, or one that starts with _ would vanish."""
    inches, room = [0.6 + 0.07 * len(label) for label in labels], figure.get_figwidth()
    columns = len(labels) if sum(inches) <= room else max(1, int(room / max(inches)))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def _plain_log_labels(axes: Axes) -> None:
    """matplotlib writes a log scale's labels as mathtext, which is switched off."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatter):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            low, high = sorted(axis.get_view_interval())
            if axis.get_scale() == "log" and high < 30 * low:
                axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 4 * low else "all"))
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_locator(NullLocator())
