"""Streaming over a correlation matrix, which may lie on disk."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from celweave.correlation.biweight.tiles import TILE
from celweave.correlation.stored import Correlations
from celweave.parallel import imap, spans

_PIECE_VALUES = 200_000


def strips(genes: int) -> list[slice]:
    """Rows as they are stored, which is how they are quickest to read."""
    return spans(genes, TILE)


def pieces(strip: np.ndarray, first_row: int) -> Iterator[tuple[np.ndarray, slice]]:
    """A strip in parts that stay in the cache, each with its rows in the whole matrix."""
    for part in spans(len(strip), max(1, _PIECE_VALUES // strip.shape[1])):
        yield strip[part], slice(first_row + part.start, first_row + part.stop)


def map_rows[Result](
    function: Callable[[np.ndarray, slice], Result],
    matrix: Correlations,
    genes: int,
    threads: int,
    label: str,
) -> list[Result]:
    """`function(correlations, rows)` for consecutive pieces of whole rows."""

    def over_strip(rows: slice) -> list[Result]:
        return [function(*piece) for piece in pieces(matrix[rows, :], rows.start)]

    return list(chain.from_iterable(imap(over_strip, strips(genes), threads, label)))
