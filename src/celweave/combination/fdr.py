"""The false discovery rate where only some of the tests are at hand."""

import numpy as np

from celweave.numerics.fdr import q_values


def q_among(p: np.ndarray, tests: int) -> np.ndarray:
    """Benjamini and Hochberg's q among so many `tests`, of which the rest count as p = 1."""
    return q_values(np.append(p, 1), np.append(np.ones(len(p), int), tests - len(p)))[:-1]
