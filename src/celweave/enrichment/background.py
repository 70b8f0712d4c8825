"""Gene sets, cut down to the genes of one network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from celweave.store.gene_sets import GeneSets

# Sets that hold a smaller share of the network are lists of markers, not an annotation.
LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class Background:
    """The network's annotated genes, each once, however many of its nodes measure it."""

    genes: list[str]
    gene_of_node: np.ndarray  # a place in `genes`, or -1
    sets: sparse.csr_array  # 1 where a set has a gene; the sets are in the order of the `GeneSets`
    any_gene_of_node: np.ndarray  # a number for each gene, annotated or not; or -1

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.sets.indptr)

    def members(self, labels: np.ndarray) -> sparse.csr_array:
        """Row i has a 1 for each gene with a node whose label is i + 1."""
        return _members(labels, self.gene_of_node)

    def all_members(self, labels: np.ndarray) -> sparse.csr_array:
        """As `members`, with a column for each gene of the network, annotated or not."""
        return _members(labels, self.any_gene_of_node)


def _members(labels: np.ndarray, genes: np.ndarray) -> sparse.csr_array:
    kept = (labels > 0) & (genes >= 0)
    shape = (int(labels.max(initial=0)), int(genes.max(initial=-1)) + 1)
    return incidence(labels[kept] - 1, genes[kept], shape)


def background_of(gene_sets: GeneSets, nodes: Sequence[str]) -> Background:
    gene_of = dict(zip(gene_sets.rows, gene_sets.gene_of_row.tolist(), strict=True))
    genes = np.array([gene_of[node] for node in nodes], int)
    present = np.unique(genes[genes >= 0])
    ones = np.ones(len(gene_sets.members), np.int32)
    shape = (len(gene_sets.ids), len(gene_sets.genes))
    sets = sparse.csr_array((ones, gene_sets.members, gene_sets.offsets), shape)
    annotated = present[np.bincount(sets.indices, minlength=shape[1])[present] > 0]
    kept = annotated if len(annotated) >= LEAST_COVERAGE * len(present) else present
    places = np.full(shape[1] + 1, -1)  # the last is for the nodes without a gene
    places[kept] = np.arange(len(kept))
    numbers = np.where(genes >= 0, np.searchsorted(present, genes), -1)
    return Background([gene_sets.genes[g] for g in kept], places[genes], sets[:, kept], numbers)


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """1 at each of these places, also at one that is listed twice."""
    matrix = sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix
