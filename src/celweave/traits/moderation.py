"""Smyth's (2004) moderated statistics: each gene's variance borrows from all the others."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, fdtrc, polygamma, stdtr

from celweave.numerics.linear_model import Fit, ratio

_LEAST_VARIANCE = 1e-5  # of the median: the log of 0 would swamp the prior


@dataclass(frozen=True)
class Variances:
    """Each gene's residual variance, and its degrees of freedom."""

    values: np.ndarray
    df: np.ndarray


def ordinary(fit: Fit) -> Variances:
    return Variances(ratio(fit.residual, fit.df), fit.df)


def moderated(fit: Fit) -> Variances:
    """The posterior under a scaled inverse chi-square prior that is fitted to all genes."""
    informed = fit.df > 0
    if not fit.residual[informed].any():
        return ordinary(fit)
    variance, df = _prior(fit.residual[informed] / fit.df[informed], fit.df[informed])
    own_weight = 1 / np.maximum(fit.df + df, np.finfo(float).tiny)
    posterior = variance + own_weight * (fit.residual - fit.df * variance)
    # The prior cannot know more than the genes that it was fitted to.
    return Variances(posterior, np.minimum(fit.df + df, fit.df.sum()))


def t_test(fit: Fit, term: int, variances: Variances) -> tuple[np.ndarray, np.ndarray]:
    """Student's t for one term, and its two-sided p-value."""
    t = ratio(fit.effects[:, term], np.sqrt(fit.variances[:, term] * variances.values))
    return t, 2 * stdtr(variances.df, -np.abs(t))


def f_test(fit: Fit, variances: Variances) -> tuple[np.ndarray, np.ndarray]:
    """F for all terms together, and its p-value."""
    f = ratio(fit.explained, fit.rank * variances.values)
    return f, fdtrc(fit.rank, variances.df, f)


def _prior(variances: np.ndarray, df: np.ndarray) -> tuple[float, float]:
    """The prior's variance and degrees of freedom, from the moments of the variances' logs."""
    if len(variances) == 1:
        return variances[0], 0
    variances = np.maximum(variances, _LEAST_VARIANCE * (np.median(variances) or 1))
    halves, of_gene = np.unique(df / 2, return_inverse=True)
    logs = np.log(variances) + (np.log(halves) - digamma(halves))[of_gene]
    excess = logs.var(ddof=1) - polygamma(1, halves)[of_gene].mean()
    if excess <= 0:  # the genes differ no more than chance would make them
        return variances.mean(), np.inf
    half = _inverse_trigamma(excess)
    return np.exp(logs.mean() + digamma(half) - np.log(half)), 2 * half


def _inverse_trigamma(value: float) -> float:
    """Newton's method on the reciprocal, which is nearly a line (Smyth 2004, appendix)."""
    x = 0.5 + 1 / value
    for _ in range(100):
        trigamma = polygamma(1, x)
        step = trigamma * (1 - trigamma / value) / polygamma(2, x)
        x += step
        if abs(step) < 1e-10 * x:
            break
    return float(x)
