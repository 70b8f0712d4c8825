"""The edge budget: of the significant pairs, each gene keeps its strongest."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.stored import Correlations
from celweave.network.null_tail import strength_bin
from celweave.network.rows import map_rows
from celweave.network.significance import Significance


@dataclass(frozen=True)
class Edges:
    """The kept edges, strongest first, with source < target."""

    source: np.ndarray
    target: np.ndarray
    r: np.ndarray
    p: np.ndarray
    q: np.ndarray
    degree: np.ndarray  # each gene's significant edges, kept or not


def select_edges(
    matrix: Correlations, genes: int, tests: Significance, per_gene: int, threads: int = 1
) -> Edges:
    """An edge is kept if it is among the `per_gene` strongest of either of its genes."""
    groups = 32 * per_gene

    def strongest(r: np.ndarray, rows: slice) -> tuple[np.ndarray, ...]:
        passing = tests.mask(r, rows)
        degree = np.count_nonzero(passing, axis=1)
        if degree.max() > per_gene and genes >= groups:
            # The best of some groups bound a row's strongest, far more cheaply than a selection.
            strength = (np.abs(r) * passing)[:, : genes - genes % groups]
            best = np.fmax.reduce(strength.reshape(len(r), -1, groups), axis=1, initial=0)
            passing &= np.abs(r) >= np.sort(best, axis=1)[:, -per_gene, None]
        i, j = np.divmod(np.flatnonzero(passing), genes)
        # Among equally strong edges, those to earlier genes are kept.
        order = np.lexsort((-np.abs(r[i, j]), i))
        order = order[np.arange(len(i)) - np.searchsorted(i, i) < per_gene]
        i, j = i[order], j[order]
        stratum = np.broadcast_to(tests.strata.of(rows), r.shape)[i, j]
        return i + rows.start, j, r[i, j], stratum, degree

    blocks = map_rows(strongest, matrix, genes, threads, "Choosing edges")
    i, j, r, stratum, degree = map(np.concatenate, zip(*blocks, strict=True))
    source, target = np.minimum(i, j), np.maximum(i, j)
    once = np.unique(source * genes + target, return_index=True)[1]
    once = once[np.argsort(-np.abs(r[once]), kind="stable")]
    cell = stratum[once], strength_bin(r[once])
    return Edges(source[once], target[once], r[once], tests.p[cell], tests.q[cell], degree)
