"""Piecewise cubic curves, kept as plain arrays so that a model can be stored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Curve:
    """Flat beyond its first and last knots, and never outside its limits."""

    pieces: np.ndarray  # a row for each knot: its position, then the coefficients of 1, t, t², t³
    limits: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def hermite(cls, knots: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> Curve:
        """The curve with these values and slopes at the ascending knots."""
        widths = knots[1:] - knots[:-1]
        chords = (values[1:] - values[:-1]) / widths
        pieces = np.zeros((len(knots), 5))
        pieces[:, 0], pieces[:, 1], pieces[:-1, 2] = knots, values, slopes[:-1]
        pieces[:-1, 3] = (3 * chords - 2 * slopes[:-1] - slopes[1:]) / widths
        pieces[:-1, 4] = (slopes[:-1] + slopes[1:] - 2 * chords) / widths**2
        return cls(pieces)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        knots = self.pieces[:, 0]
        inside = np.clip(np.asarray(x, np.float64), knots[0], knots[-1])
        piece = np.searchsorted(knots[1:], inside, side="right")
        start, *terms = self.pieces.T.take(piece, axis=1)
        t = inside - start
        return (terms[0] + t * (terms[1] + t * (terms[2] + t * terms[3]))).clip(*self.limits)


def stack_curves(curves: Sequence[Curve]) -> dict[str, np.ndarray]:
    """All pieces and limits as two arrays. A curve with fewer knots repeats its last."""
    pieces = np.empty((len(curves), max((len(curve.pieces) for curve in curves), default=1), 5))
    for row, curve in zip(pieces, curves, strict=True):
        row[: len(curve.pieces)], row[len(curve.pieces) :] = curve.pieces, curve.pieces[-1]
    return {"pieces": pieces, "limits": np.reshape([curve.limits for curve in curves], (-1, 2))}


def stacked_curve(stack: dict[str, np.ndarray], index: int) -> Curve:
    return Curve(stack["pieces"][index], tuple(stack["limits"][index]))
