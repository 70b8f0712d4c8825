"""Cyclic loess's loops over all pairs of arrays, on a tile [arrays x probes] of log2 values.

Pairs come in the order of `itertools.combinations`. Probes lie in the vector lanes.
"""

import numpy as np

from celweave.numerics.jit import kernel

Piece = tuple[float, float, float, float, float]
_FINITE = {"contract", "nnan", "nsz"}


@kernel
def _piece(pieces: np.ndarray, pair: int, k: int) -> Piece:
    row = pieces[pair, min(k, pieces.shape[1] - 1)]
    return row[0], row[1], row[2], row[3], row[4]


@kernel(fastmath=_FINITE)
def _overlay(piece: Piece, a: float, previous: float) -> float:
    """The piece's value if `a` is past its knot."""
    t = a - piece[0]
    cubic = piece[1] + t * (piece[2] + t * (piece[3] + t * piece[4]))
    return cubic if t >= 0 else previous


@kernel(fastmath=_FINITE)
def pair_shifts(tile: np.ndarray, pieces: np.ndarray, limits: np.ndarray, out: np.ndarray) -> None:
    """Take each pair's curve of M against A from its first array, and add it to its second."""
    arrays, width = tile.shape
    a, m = np.empty(width), np.empty(width)
    pair = 0
    for i in range(arrays):
        for j in range(i + 1, arrays):
            start = pieces[pair, 0, 1]
            for p in range(width):
                a[p] = (tile[i, p] + tile[j, p]) * 0.5
                m[p] = start
            # Evaluating every piece in every lane is quicker than looking up each lane's own.
            for k in range(0, pieces.shape[1], 3):
                one, two = _piece(pieces, pair, k), _piece(pieces, pair, k + 1)
                three = _piece(pieces, pair, k + 2)
                for p in range(width):
                    m[p] = _overlay(three, a[p], _overlay(two, a[p], _overlay(one, a[p], m[p])))
            low, high = limits[pair, 0], limits[pair, 1]
            for p in range(width):
                m[p] = min(max(m[p], low), high)
                out[i, p] -= m[p]
            for p in range(width):
                out[j, p] += m[p]
            pair += 1


@kernel
def update_anchors(tile: np.ndarray, anchors: np.ndarray) -> None:
    """Keep in anchors[pair, (dimmest, brightest), (A, M)] the first probes of extreme A."""
    arrays, width = tile.shape
    pair = 0
    for i in range(arrays):
        for j in range(i + 1, arrays):
            low, high = anchors[pair, 0, 0], anchors[pair, 1, 0]
            records = 0
            for p in range(width):
                a = (tile[i, p] + tile[j, p]) * 0.5
                records += (a < low) | (a > high)
            # That count is vectorized, and nearly always spares this loop, which is not.
            for p in range(width if records else 0):
                a, m = (tile[i, p] + tile[j, p]) * 0.5, tile[i, p] - tile[j, p]
                if a < anchors[pair, 0, 0]:
                    anchors[pair, 0, 0], anchors[pair, 0, 1] = a, m
                if a > anchors[pair, 1, 0]:
                    anchors[pair, 1, 0], anchors[pair, 1, 1] = a, m
            pair += 1
