"""A sparse graph of genes that are among each other's nearest."""

import numpy as np
from scipy import sparse

from celweave.parallel import imap, spans

_ROWS = 128  # at once; fixed, so that the products do not depend on the threads
_LEAST_WEIGHT = 0.02


def nearest(
    positions: np.ndarray, count: int, genes: np.ndarray | None = None, threads: int = 1
) -> np.ndarray:
    """The `count` nearest others of each of `genes` (by default all), the nearest first."""
    asked = np.arange(len(positions)) if genes is None else genes
    count = min(count, len(positions) - 1)

    def search(part: slice) -> np.ndarray:
        likeness = positions[asked[part]] @ positions.T
        likeness[np.arange(len(likeness)), asked[part]] = -2
        return _greatest(likeness, count)

    return np.vstack(list(imap(search, spans(len(asked), _ROWS), threads)))


def _greatest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's greatest values, in order. The earlier column wins a tie."""
    rows, columns = values.shape
    # The maxima of some groups bound a row's greatest, far more cheaply than a selection does.
    groups = min(columns, 3 * count + 100)
    maxima = values[:, : columns - columns % groups].reshape(rows, -1, groups).max(axis=1)
    bound = np.partition(maxima, -count, axis=1)[:, -count, None]
    row, column = np.divmod(np.flatnonzero(values >= bound), columns)
    order = np.argsort(4.0 * row - values[row, column], kind="stable")  # values lie in [-2, 1]
    first = np.searchsorted(row, np.arange(rows))
    return column[order[first[:, None] + np.arange(count)]].astype(np.int32)


def mutual_rank_graph(neighbours: np.ndarray, reach: float) -> sparse.csr_array:
    """Genes that list each other get exp(-(m - 1) / reach); m is their ranks' geometric mean."""
    genes, count = neighbours.shape
    roots = np.tile(np.sqrt(np.arange(1, count + 1, dtype=np.float32)), genes)
    starts = np.arange(genes + 1, dtype=np.int32) * count
    ranks = sparse.csr_array((roots, neighbours.flatten(), starts), shape=(genes, genes))
    ranks.sort_indices()
    graph = ranks.multiply(ranks.T).tocsr()
    graph.data = np.exp((1 - graph.data.astype(float)) / reach)
    graph.data[graph.data < _LEAST_WEIGHT] = 0
    graph.eliminate_zeros()
    return graph


def within_sets(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """The graph with only the links between genes of one set."""
    own = np.repeat(labels, np.diff(graph.indptr))
    inner = graph.copy()
    inner.data *= (own > 0) & (own == labels[graph.indices])
    inner.eliminate_zeros()
    return inner
