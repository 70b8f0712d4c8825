"""Variance within replicate groups, and its ratio between two methods (Figures 4 and 5)."""

import numpy as np

from celweave.comparison.sampling import Groups

SCALES = ("log2", "natural")
# Quantiles and medians can give replicates one value, apart from rounding.
_ZERO_VARIANCE = 1e-20


def replicate_moments(block: np.ndarray, groups: Groups) -> np.ndarray:
    """[scale, (mean, pooled variance within the groups), probeset] of log2 rows."""
    sizes = np.fromiter(map(len, groups), int)
    starts = np.cumsum(sizes) - sizes
    logged = block.take(np.concatenate(groups), axis=1)
    moments = np.empty((len(SCALES), 2, len(block)))
    for scale, values in enumerate([logged, np.exp2(logged)]):
        moments[scale, 0] = values.mean(axis=1)
        values -= np.repeat(np.add.reduceat(values, starts, axis=1) / sizes, sizes, axis=1)
        moments[scale, 1] = np.einsum("ij,ij->i", values, values) / (sizes - 1).sum()
    return moments


def variance_ratios(
    first: np.ndarray, second: np.ndarray, scale: str
) -> tuple[np.ndarray, np.ndarray]:
    """From two methods' moments: the average log2 mean, and the log2 ratio of the variances."""
    means, variances = np.stack([first, second], axis=2)[SCALES.index(scale)]
    if scale == "natural":
        varies = (variances > _ZERO_VARIANCE * means**2).all(axis=0)
        means = np.log2(means)
    else:
        varies = (variances > _ZERO_VARIANCE).all(axis=0)
    return means[:, varies].mean(axis=0), np.log2(variances[0, varies] / variances[1, varies])


def percent_lower(variances: np.ndarray, reference: np.ndarray) -> float:
    return 100 * float(np.mean(variances < reference))
