"""Colours that can be told apart. Figures and exported networks share them."""

from functools import cache

import numpy as np

# Paul Tol's muted palette, so that a group or a module is not mistaken for a method.
CATEGORY_COLOURS = (
    "#332288",
    "#cc6677",
    "#44aa99",
    "#ddcc77",
    "#88ccee",
    "#882255",
    "#117733",
    "#aa4499",
    "#999933",
)
NO_MODULE = "#bbbbbb"
_MOST = 200
# Björn Ottosson's Oklab, in which distance follows how different two colours look.
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
_TO_LAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def category_colour(index: int) -> str:
    """The colour of a group, counted from 0."""
    return _palette()[index % _MOST]


def module_colour(module: int) -> str:
    """Modules count from 1; 0, for genes in none, is grey."""
    return category_colour(module - 1) if module > 0 else NO_MODULE


def oklab(colours: list[str]) -> np.ndarray:
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    return np.cbrt(rgb**2.2 @ np.transpose(_TO_CONES)) @ np.transpose(_TO_LAB)


@cache
def _palette() -> list[str]:
    """Past the first nine, each is the one that looks least like all before it."""
    digits = "13579bdf"
    offered = [f"#{r * 2}{g * 2}{b * 2}" for r in digits for g in digits for b in digits]
    places = oklab(offered)
    lightness, chroma = places[:, 0], np.hypot(places[:, 1], places[:, 2])
    visible = (lightness > 0.33) & (lightness < 0.92) & (chroma > 0.04) & (chroma < 0.2)
    taken = oklab([*CATEGORY_COLOURS, NO_MODULE])
    nearest = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1) * visible
    palette = list(CATEGORY_COLOURS)
    while len(palette) < _MOST:
        best = nearest.argmax()
        palette.append(offered[best])
        nearest = np.minimum(nearest, np.linalg.norm(places - places[best], axis=1))
    return palette
