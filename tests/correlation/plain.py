"""The estimator as its definition reads, for checking the kernels against."""

import numpy as np
from scipy.optimize import brentq


def tuning(breakdown):
    def loss(t):
        return 3 / t - 6 / t**2 + 6 * (1 - np.exp(-t)) / t**3

    return np.sqrt(2 * brentq(lambda t: loss(t) - breakdown, 1, 1e6, xtol=1e-13))


def biweight(x, y, breakdown):
    """The correlation, the centre, the covariance and the weights of the shared samples."""
    c, points = tuning(breakdown), np.column_stack([x, y])
    center = np.nanmedian(points, axis=0)
    covariance = np.diag(1.4826 * np.nanmedian(abs(points - center), axis=0)) ** 2
    points, last = points[~np.isnan(points).any(axis=1)], 0
    for _ in range(10_000):
        offsets = points - center
        u2 = np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1) / c**2

        def excess(log_k, u2=u2):
            return np.mean(1 - (1 - np.minimum(u2 / np.exp(log_k), 1)) ** 3) - breakdown

        k = np.exp(brentq(excess, -60, 60, xtol=1e-13))
        weights = (1 - np.minimum(u2 / k, 1)) ** 2
        if abs(weights - last).max() < 1e-9:
            r = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
            return r, center, k * covariance, weights
        last, center = weights, np.average(points, axis=0, weights=weights)
        covariance = np.cov(points.T, aweights=weights)
    raise AssertionError("did not converge")


def messy(genes, samples, seed=1, missing=0.05):
    """Simulated genes with shared signal, outliers and gaps."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(genes, samples)) + rng.normal(size=(genes, 1)) * rng.normal(size=samples)
    x += np.where(rng.random(x.shape) < 0.04, rng.normal(0, 12, x.shape), 0)
    x[rng.random(x.shape) < missing] = np.nan
    return x
