"""Topological overlap, computed in the adjacency matrix's own memory."""

import numpy as np

from celweave.parallel import each, imap, spans

TILE = 1024  # fixed, so that every sum is taken in the same order whatever the threads


def to_overlap(matrix: np.ndarray, k: np.ndarray, threads: int = 1, tile: int = TILE) -> None:
    """Replace a float32 adjacency matrix, whose row sums are `k`, by its topological overlap.

    A strip of the lower triangle needs only its own rows of the adjacency and those above.
    So, going upward, each strip can overwrite its rows.
    """
    k = k.astype(np.float32)
    tiles = spans(len(matrix), tile)
    strip = np.empty((min(tile, len(matrix)), len(matrix)), np.float32)

    def overlap(corner: tuple[slice, slice]) -> np.ndarray:
        rows, columns = corner
        direct = matrix[rows, columns]
        shared = matrix[rows] @ matrix[columns].T
        shared += direct
        shared /= np.minimum(k[rows, None], k[columns]) + (1 - direct)
        return shared

    corners = [(rows, columns) for i, rows in enumerate(tiles) for columns in tiles[: i + 1]][::-1]
    blocks = imap(overlap, corners, threads, "Topological overlap")
    for (rows, columns), block in zip(corners, blocks, strict=True):
        strip[: len(block), columns] = block
        if columns.start == 0:
            matrix[rows, : rows.stop] = strip[: len(block), : rows.stop]

    def mirror(rows: slice) -> None:
        for columns in spans(rows.start, 128):
            matrix[columns, rows] = matrix[rows, columns].T

    each(mirror, tiles, threads)
    np.fill_diagonal(matrix, 1)
