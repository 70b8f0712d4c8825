"""The whole fit of one pair: location, covariance, and the weight of each sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from celweave.correlation.biweight import exact
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.status import Status
from celweave.correlation.biweight.tuning import tuning_constant
from celweave.numerics.standardize import by_median

# On normal data, at breakdown 0.2, one sample in 6,500 has a lower weight.
SET_ASIDE_BELOW = 0.1


@dataclass(frozen=True)
class PairFit[PerSample: Any]:  # an array, or a Series with the samples' names
    correlation: float
    center: np.ndarray
    covariance: np.ndarray  # consistent at the normal distribution: twice biwt's
    weights: PerSample  # from 1 at the centre to 0 for an outlier; NaN where a value is missing
    status: Status
    iterations: int

    @property
    def set_aside(self) -> PerSample:
        """Which samples have next to no say in the fit."""
        return self.weights < SET_ASIDE_BELOW


def fit_pair(
    x: np.ndarray, y: np.ndarray, breakdown: float = 0.2, max_iterations: int = exact.MAX_ITERATIONS
) -> PairFit[np.ndarray]:
    """Fit two genes in float64, on the samples that they share."""
    method = Estimator("biweight", float(breakdown), max_iterations)
    genes = by_median(np.stack([x, y]))
    rows = np.arange(2)
    (fit,), (status,), (weights,) = exact.exact_fits(
        genes.scores, genes.scores, rows[:1], rows[1:], method.breakdown, max_iterations, True
    )
    r = float(fit[exact.CORRELATION])
    sd = fit[[exact.SPREAD_X, exact.SPREAD_Y]] * genes.scale / tuning_constant(method.breakdown)
    return PairFit(
        correlation=r,
        center=genes.center + genes.scale * fit[[exact.CENTER_X, exact.CENTER_Y]],
        covariance=np.outer(sd, sd) * [[1, r], [r, 1]],
        weights=weights,
        status=Status(status) if genes.usable.all() else Status.UNUSABLE_GENE,
        iterations=int(fit[exact.ITERATIONS]),
    )
