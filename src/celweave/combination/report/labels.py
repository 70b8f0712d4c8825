"""Numbers beside the dots of a scatter plot, none on top of another."""

import numpy as np
from matplotlib.axes import Axes

from celweave.report.style import GREY

# Lengths are in points.
_FONT, _DIGIT, _DOT = 7, 4.5, 2.6
_GAPS = (0.3, 6, 12)  # between a dot and its number; past the first, a line joins them
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def label_dots(axes: Axes, dots: np.ndarray, labels: list[str]) -> None:
    """Earlier dots choose first, and one that finds no room gets no label.

    The figure must have been laid out.
    """
    scale = 72 / axes.figure.dpi
    centres, frame = axes.transData.transform(dots) * scale, axes.bbox.get_points() * scale
    taken, halves = centres, np.full(centres.shape, _DOT)
    for dot, centre, label in zip(dots, centres, labels, strict=True):
        half = np.array([_DIGIT * len(label) + 1, _FONT + 0.5]) / 2
        offsets = np.vstack([_SIDES * (half + _DOT + gap) for gap in _GAPS])
        places = centre + offsets
        hits = (np.abs(places[:, None] - taken) < half + halves).all(axis=2).any(axis=1)
        inside = ((places - half >= frame[0]) & (places + half <= frame[1] + _FONT)).all(axis=1)
        for choice in np.flatnonzero(inside & ~hits)[:1]:
            line = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": _DOT}
            axes.annotate(
                label,
                tuple(dot),
                tuple(offsets[choice]),
                textcoords="offset points",
                arrowprops=line if choice >= len(_SIDES) else None,
                bbox={"pad": 0, "visible": False},  # or the line would stop well short
                fontsize=_FONT,
                ha="center",
                va="center_baseline",
                in_layout=False,
            )
            taken, halves = np.vstack([taken, places[choice]]), np.vstack([halves, half])
