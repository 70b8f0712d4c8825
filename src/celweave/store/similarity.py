"""Tests whether two expression matrices hold the same study."""

from collections.abc import Iterable

import numpy as np

from celweave.store.expression import Expression

# A match must leave less than a fifth of the variance unexplained: unrelated studies with the same
# design and sample names correlate positively too.
_MIN_CORRELATION = 0.9
# Differences between replicates correlate at 0 in independent studies, and at 1 in a copy.
_MIN_REPLICATE_CORRELATION = 0.5
_MAX_GENE_COUNT = 2000


def has_majority_overlap(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether more than half of the smaller set is in the larger one."""
    smaller, larger = sorted([set(first), set(second)], key=len)
    return 2 * len(smaller & larger) > len(smaller)


def align_genes(first: Expression, second: Expression) -> tuple[Expression, Expression] | None:
    """Restrict both matrices to a sample of their shared genes; None unless most are shared."""
    if not has_majority_overlap(first.genes, second.genes):
        return None
    shared = sorted(set(first.genes) & set(second.genes))
    genes = shared[:: 1 + len(shared) // _MAX_GENE_COUNT]

    def select_rows(matrix: Expression) -> Expression:
        row_indices = {gene: index for index, gene in enumerate(matrix.genes)}
        return Expression(genes, matrix.samples, matrix.values[[row_indices[g] for g in genes]])

    return select_rows(first), select_rows(second)


def has_correlated_values(first: Expression, second: Expression) -> bool:
    """Whether most genes and samples have the same names, and their values correlate.

    Gene and sample means are subtracted first, since unrelated studies of one tissue share them.
    They may share group effects too, so the variation among replicates must also correlate.
    """
    import pandas as pd

    aligned = align_genes(first, second)
    if not aligned or not has_majority_overlap(first.samples, second.samples):
        return False
    left, right = (pd.DataFrame(matrix.values, columns=matrix.samples) for matrix in aligned)
    centred = (table.sub(table.mean(axis=1), axis=0) for table in left.align(right, join="inner"))
    residuals = [table - table.mean() for table in centred]
    flattened = [pd.Series(table.to_numpy().ravel()) for table in residuals]
    with np.errstate(invalid="ignore", divide="ignore"):  # constant values have no correlation
        if not flattened[0].corr(flattened[1]) > _MIN_CORRELATION:
            return False
    old, new = (table.to_numpy().T for table in residuals)
    # If only one matrix has a batch effect, its nearest neighbours are the ones that share a batch.
    return _has_same_replicate_differences(old, new) or _has_same_replicate_differences(new, old)


def _has_same_replicate_differences(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether most samples (rows) differ from their nearest neighbour in `first` alike in both.

    The difference cancels what the two share: their group's effect, and any offset that another
    normalization or a batch adjustment adds.
    """
    filled = np.nan_to_num(first)
    distances = np.vecdot(filled, filled) - 2 * filled @ filled.T  # less a constant in each row
    np.fill_diagonal(distances, np.inf)
    neighbours = distances.argmin(axis=1)
    left, right = first - first[neighbours], second - second[neighbours]
    is_missing = np.isnan(left + right)
    left[is_missing] = right[is_missing] = 0
    norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
    is_match = np.vecdot(left, right) > _MIN_REPLICATE_CORRELATION * norms
    return 2 * int(is_match.sum()) > len(is_match)
