"""The measures of correlation: how each prepares its genes, and settles a pair in float64."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.biweight.classical import pairwise, ranks
from celweave.correlation.biweight.exact import CORRELATION, MAX_ITERATIONS, exact_fits
from celweave.correlation.biweight.tuning import check_breakdown
from celweave.errors import InputError
from celweave.numerics.standardize import by_median, by_range, finite_or_nan

ESTIMATORS = ("biweight", "pearson", "spearman")


@dataclass(frozen=True)
class Estimator:
    name: str
    breakdown: float
    max_iterations: int = MAX_ITERATIONS

    def __post_init__(self) -> None:
        if self.name not in ESTIMATORS:
            remedy = f"Choose one of {', '.join(ESTIMATORS)}."
            raise InputError("estimator", f"{self.name!r} is not known", remedy)
        check_breakdown(self.breakdown)
        if self.max_iterations < 1:
            raise InputError("max_iterations", f"is {self.max_iterations}", "Allow at least 1.")

    def prepare(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each gene's scores, and whether it can have a correlation at all."""
        genes = by_median(values) if self.name == "biweight" else by_range(values)
        if self.name == "spearman":
            scores = ranks(finite_or_nan(values))
            scores[~genes.usable] = np.nan
            return scores, genes.usable
        return genes.scores, genes.usable

    def settle(
        self, x: np.ndarray, y: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The scores x[first[k]] against y[second[k]]: the correlations and their status."""
        if not len(first):  # spares loading a kernel
            return np.empty(0), np.empty(0, np.uint8)
        if self.name != "biweight":
            return pairwise(x, y, first, second, rerank=self.name == "spearman")
        fits, status, _ = exact_fits(x, y, first, second, self.breakdown, self.max_iterations)
        return fits[:, CORRELATION], status
