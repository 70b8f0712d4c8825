"""Simulated RNA-seq counts of unrelated genes."""

import numpy as np


def simulate_counts(
    means: np.ndarray, depths: np.ndarray, dispersion: float, seed: int = 1
) -> np.ndarray:
    """Negative binomial counts, genes x samples, with the variance mean + `dispersion` mean²."""
    rng = np.random.default_rng(seed)
    expected = np.outer(means, depths)
    return rng.poisson(expected * rng.gamma(1 / dispersion, dispersion, expected.shape))
