"""A partition of the genes is an array of labels: 1, 2, ... for its sets, and 0 for none."""

import numpy as np
from scipy import sparse


def number_by_size(labels: np.ndarray, fewest: int = 1) -> np.ndarray:
    """Renumber by decreasing size, then by first gene. Sets of under `fewest` genes become 0."""
    labels = np.where(np.bincount(labels)[labels] < fewest, 0, labels)
    names, first, codes, sizes = np.unique_all(labels)
    ranks = np.argsort(np.lexsort((first, -sizes, names != 0)))
    return ranks[codes] if names[0] == 0 else ranks[codes] + 1


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """The genes of the sets 1, 2, ..."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels)))[1:-1]


def sum_by_label(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The sum of each label's rows, from label 0 on."""
    genes = np.arange(len(labels))
    return sparse.csr_array((np.ones(len(labels), rows.dtype), (labels, genes))) @ rows
