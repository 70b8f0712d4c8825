"""The false discovery rate."""

import numpy as np


def q_values(p: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, where each p-value stands for `counts` tests."""
    order = np.argsort(p, axis=None)
    ranks = np.cumsum(counts.ravel()[order])
    ratios = np.where(ranks > 0, p.ravel()[order] * ranks[-1] / np.maximum(ranks, 1), 1)
    q = np.empty(p.size)
    q[order] = np.minimum.accumulate(np.minimum(ratios, 1)[::-1])[::-1]
    return q.reshape(p.shape)
