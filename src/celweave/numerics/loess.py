"""Loess of one predictor, with the numbers of R's `loess`."""

from dataclasses import replace

import numpy as np

from celweave.numerics.curve import Curve
from celweave.numerics.jit import kernel
from celweave.numerics.local_regression import local_fits, local_quadratics, radii
from celweave.parallel import imap, spans

_ROBUST_FITS = 4
_DIRECT_POINTS = 96  # at once: enough for threads not to queue for the GIL


def loess(
    x: np.ndarray,
    y: np.ndarray,
    span: float = 2 / 3,
    degree: int = 1,
    robust: bool = True,
    anchored: bool = False,
) -> Curve:
    """Fit at the vertices of R's k-d tree, and join them with cubics. The degree is 1 or 2.

    Points that are not finite are left out. If `anchored`, the last two points have no weight:
    they only stretch the curve, in log2 units, over the range on which it will be used.
    """
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    prior = np.isfinite(x + y)
    order = np.argsort(x)
    order = order[prior[order]]
    if anchored:
        prior[-2:] = False
    x, y, prior = x[order], y[order], prior[order]
    if not prior.any():
        raise ValueError("there are no finite points to fit a curve to")

    knots = _vertices(x, span)
    radius = radii(x, knots, span)
    weights = prior.astype(np.float64)
    for remaining in reversed(range(_ROBUST_FITS if robust else 1)):
        # Amid heavy ties, a vertex may have no point inside its radius.
        fits, held = local_fits(x, y, weights, knots, radius, degree)
        if not held.any():
            return Curve.hermite(knots[:1], np.median(y[prior])[None], np.zeros(1))
        curve = Curve.hermite(knots[held], fits[held, 0], (fits[:, 1] / radius)[held])
        if remaining:
            weights = prior * _robustness(np.abs(y - _along(curve, x)))
    return _limited(curve, x[prior]) if anchored else curve


def direct_loess(x: np.ndarray, y: np.ndarray, threads: int = 1) -> np.ndarray:
    """Robust quadratic fits of y[points x responses] at every one of the ascending x.

    The responses share robustness weights, from the length of each point's vector of residuals.
    """
    x = np.ascontiguousarray(x, np.float64)
    radius, weights = radii(x, x, span=2 / 3), np.ones(len(x))
    fitted = np.empty(y.shape)

    def smooth(tile: slice) -> np.ndarray:
        fitted[tile] = local_quadratics(x, y, weights, x[tile], radius[tile])
        return np.linalg.norm(y[tile] - fitted[tile], axis=1)

    tiles = spans(len(x), _DIRECT_POINTS)
    for _ in range(_ROBUST_FITS):
        weights = _robustness(np.concatenate(list(imap(smooth, tiles, threads, "Fitting curves"))))
    return fitted


def _along(curve: Curve, ascending: np.ndarray) -> np.ndarray:
    """The same as calling a curve that has no limits, but quicker, for ascending values."""
    knots, values = curve.pieces[:, 0], np.empty(len(ascending))
    inside = np.maximum(ascending, knots[0])
    _fill_pieces(curve.pieces, inside, np.append(inside.searchsorted(knots), len(inside)), values)
    return values


@kernel
def _fill_pieces(pieces: np.ndarray, x: np.ndarray, ends: np.ndarray, values: np.ndarray) -> None:
    for piece in range(len(pieces)):
        start, a, b, c, d = pieces[piece]
        run = slice(ends[piece], ends[piece + 1])
        own, found = x[run], values[run]
        for i in range(len(own)):
            t = own[i] - start
            found[i] = a + t * (b + t * (c + t * d))


def _vertices(x: np.ndarray, span: float) -> np.ndarray:
    """The widened ends of the ascending x, and cuts that halve it until the runs are short."""
    margin = 0.005 * max(x[-1] - x[0], 1e-10 * max(abs(x[0]), abs(x[-1])) + 1e-30)
    longest = max(1, int(len(x) * (span * 0.2)))
    vertices, runs = [x[0] - margin, x[-1] + margin], [(0, len(x) - 1)]
    while runs:
        first, last = runs.pop()
        if last - first < longest:
            continue
        cut = (first + last) // 2
        if x[cut] == x[cut + 1]:
            cut = _end_of_ties(x, cut, first, last)
        if x[cut] not in vertices:
            vertices.append(x[cut])
            runs += [(first, cut), (cut + 1, last)]
    return np.sort(vertices)


def _end_of_ties(x: np.ndarray, middle: int, first: int, last: int) -> int:
    """The nearest point whose successor differs; the middle, if the run ends before one is met."""
    above = int(x.searchsorted(x[middle], "right")) - 1
    below = int(x.searchsorted(x[middle])) - 1
    nearest = above if above - middle <= middle - below else below
    return nearest if first <= nearest < last else middle


def _robustness(distances: np.ndarray) -> np.ndarray:
    """Bisquare weights for absolute residuals."""
    half = len(distances) // 2
    parted = np.partition(distances, half)
    scale = 3 * (parted[half] + parted[: len(distances) - half].max())  # six medians
    if scale < 1e-300:
        return np.ones(len(distances))
    u = np.minimum(distances, scale) / scale
    weights = np.square(1 - u * u)
    weights[u <= 0.001] = 1
    weights[u > 0.999] = 1e-30  # as good as none, yet a neighbourhood of outliers still has a fit
    return weights


def _limited(curve: Curve, x: np.ndarray) -> Curve:
    """Stop a far anchor from drawing the curve much past all that it does among the data."""
    fitted = _along(curve, x)
    low, high = float(fitted.min()), float(fitted.max())
    margin = 1 + high - low
    return replace(curve, limits=(low - margin, high + margin))
